"""Column roles (actual, score, group...), and how each becomes part of a `RowSet`, for file and inline data alike."""

import math
from array import array
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from tallybook import limits
from tallybook.datasets import arrays
from tallybook.datasets import category_validation as validation
from tallybook.datasets.categorical import CategoricalColumn, CategoryIndex
from tallybook.datasets.errors import DatasetError, InvalidRowError, locate_row_errors
from tallybook.datasets.labels import LabelConfig, binarize_labels, is_known_pair
from tallybook.datasets.matching import Matcher
from tallybook.datasets.predicted_classes import PredictedClasses, encode_predicted_classes
from tallybook.datasets.row_identity import RowIds
from tallybook.datasets.rows import Predictions, RowSet, SampleColumns
from tallybook.diagnostics import ContentError, HasLocation, quote_code
lazy from tallybook.datasets.class_scores import encode_class_scores, order_score_classes
lazy from tallybook.datasets.label_sets import encode_label_sets
lazy from tallybook.datasets.row_weights import encode_counts, encode_weights


class ColumnRole(NamedTuple):
    list_key: str | None
    """The dataset key that holds the column as an inline list."""
    is_numeric: bool = False


ROLES = {
    "actual": ColumnRole("actual"),
    "score": ColumnRole("scores", is_numeric=True),
    "predicted": ColumnRole("predicted"),
    "confidence": ColumnRole("confidence", is_numeric=True),
    "group": ColumnRole("groups"),
    "id": ColumnRole(None),
    "count": ColumnRole("counts", is_numeric=True),
    "weight": ColumnRole("weights", is_numeric=True),
}
"""Each name is a key of `ColumnsSpec` and of `RowSpec`."""
CLASS_SCORE_PREFIX = "scores."
"""Followed by a class name, it is the role of that class's numeric column under `scores`."""


class RoleSource(Protocol):
    """The columns that one dataset declares, by role, restricted to its rows."""

    def __contains__(self, role: str) -> bool: ...

    def get_categories(self, role: str) -> CategoricalColumn: ...

    def get_numbers(self, role: str, indexes: Sequence[int] | None = None) -> Sequence[float]:
        """Return the numbers in the rows at `indexes`, or in all rows."""

    def list_score_classes(self) -> list[str]:
        """Return the classes that have a column of scores."""

    def get_ids(self) -> RowIds: ...

    def get_matcher(self, role: str) -> Matcher: ...

    def get_model_key(self, role: str) -> Hashable: ...

    def locate_cell(self, role: str, row: int) -> HasLocation | None: ...


def build_rows(
    source: RoleSource,
    samples: SampleColumns,
    predictions: Predictions | None,
    config: LabelConfig,
    is_ranked: bool = False,
) -> RowSet:
    """Validate the columns of `source`, which override those of `samples` and `predictions`."""
    locate_errors = partial(locate_row_errors, source.locate_cell, rows=range(len(samples.row_keys.keys)))
    if "count" in source or "weight" in source:
        _reject_conflicting_weights(source, samples, predictions)
    if "count" in source:
        with locate_errors("count"):
            samples = samples._replace(counts=encode_counts(source.get_numbers("count")))
    if "weight" in source:
        with locate_errors("weight"):
            samples = samples._replace(weights=encode_weights(source.get_numbers("weight")))
    category_rows = _map_to_observed_rows(samples)
    samples = samples._replace(labels=samples.labels.take(category_rows))
    with locate_errors("actual"):
        if "score" in source:
            scores, labels = source.get_numbers("score"), binarize_labels(samples.labels, config)
            predictions = Predictions(source.get_model_key("score"), config, labels, scores, None)
        elif names := source.list_score_classes():
            names, config = order_score_classes(names, config)
            roles = [CLASS_SCORE_PREFIX + name for name in names]
            classes = encode_class_scores(samples.labels, list(map(source.get_numbers, roles)), config)
            predictions = Predictions(tuple(map(source.get_model_key, roles)), config, None, None, classes)
        elif "predicted" in source and config.separator:
            sets = encode_label_sets(samples.labels, source.get_categories("predicted").take(category_rows), config)
            predictions = Predictions(source.get_model_key("predicted"), config, None, None, sets)
        elif "predicted" in source:
            predicted = source.get_categories("predicted").take(category_rows)
            classes, binary = encode_predicted_classes(samples.labels, predicted, config)
            predictions = Predictions(source.get_model_key("predicted"), config, binary, None, classes)
    if "id" in source:
        with locate_errors("id"):
            samples = samples._replace(ids=source.get_ids())
    if "group" in source:
        with locate_errors("group"):
            groups = _encode_groups(source.get_categories("group").take(category_rows), source.get_matcher("group"))
        samples = samples._replace(groups=groups)
    if is_ranked:
        ranks = arrays.rank_within_codes(samples.groups.codes if samples.groups else bytes(len(category_rows)))
        with locate_errors("actual"):
            predictions = Predictions(
                "rank", config, binarize_labels(samples.labels, config), ranks, None, is_ranked=True
            )
    assert predictions
    if "confidence" in source:
        predictions = predictions._replace(predicted_classes=_add_confidence(source, predictions))
    return RowSet(samples, predictions)


def _add_confidence(source: RoleSource, predictions: Predictions) -> PredictedClasses:
    """An abstention's confidence may be missing, and is then NaN."""
    classes = predictions.predicted_classes
    if not isinstance(classes, PredictedClasses) or classes.scores:
        message, hint = "`confidence` does not apply to scores or label sets", "Remove it, or give `predicted`."
        raise DatasetError(message, hint, ("columns", "confidence"), source.locate_cell("confidence", 0))
    try:
        return classes._replace(confidence=source.get_numbers("confidence"))
    except ContentError:
        if not classes.can_abstain:
            raise
    cells, is_missing = source.get_categories("confidence"), Matcher().is_missing
    codes = enumerate(classes.predicted)
    indexes = [row for row, code in codes if code < len(classes.class_names) or not is_missing(cells.get_value(row))]
    confidence = array("d", [math.nan]) * len(classes.predicted)
    for row, value in zip(indexes, source.get_numbers("confidence", indexes) if indexes else (), strict=True):
        confidence[row] = value
    return classes._replace(confidence=confidence)


def _reject_conflicting_weights(source: RoleSource, samples: SampleColumns, predictions: Predictions | None) -> None:
    role = "weight" if "weight" in source else "count"
    has_counts, has_weights = samples.counts is not None, samples.weights.scale.is_weighted
    if role == "count" and has_counts:
        message, hint = "these rows already have a `count`", "Use `file` or typed lists instead of `from`."
    elif has_counts or ("count" in source and (has_weights or role == "weight")):
        message, hint = "rows cannot have both a `count` and a `weight`", "Give their product as the `weight`."
    elif role == "count" and predictions and predictions.is_ranked:
        message, hint = "a ranked list cannot have a `count`: each rank is one row", "Remove the counts."
    else:
        return
    raise DatasetError(message, hint, ("columns", role), source.locate_cell(role, 0))


def _map_to_observed_rows(samples: SampleColumns) -> Sequence[int]:
    """Return the row whose categories each row takes.

    That is itself, unless its count is 0. Such a row is not in the expanded file, so it must add no class or group.
    """
    rows = range(len(samples.row_keys.keys))
    is_observed = b"" if samples.counts is None else arrays.compare_elementwise(samples.counts, ">", 0)
    if 0 not in is_observed or 1 not in is_observed:
        return rows
    return arrays.replace_where_zero(rows, is_observed, is_observed.index(1))


def _encode_groups(cells: CategoricalColumn, matcher: Matcher) -> CategoricalColumn:
    """Assign one code to each group, in natural order, merging its spellings."""
    categories = CategoryIndex(cells, matcher)
    validation.reject_missing_values(categories, "group")
    if len(categories.row_counts) > limits.MAX_GROUPS:
        message = f"these rows are in {len(categories.row_counts):,} groups, over the limit of {limits.MAX_GROUPS:,}"
        hint = f"Check that values such as {quote_code(cells.get_value(0))} are groups, or merge some of them."
        raise InvalidRowError(0, message, hint, ("columns", "group"))
    if not is_known_pair(categories.row_counts.keys()):
        validation.reject_ambiguous_spellings(categories, "group")
    validation.reject_punctuation_variants(categories, "group")
    keys = categories.list_sorted_categories()
    codes = categories.recode_rows({key: code for code, key in enumerate(keys)})
    return CategoricalColumn(codes, list(map(categories.get_display_name, keys)))
