"""Rows with a score for each class: the predicted class, and the rank and score of the actual class."""

from collections.abc import Sequence
from operator import mul

lazy import numpy as np

from tallybook import limits
from tallybook.datasets import arrays
from tallybook.datasets import category_validation as validation
from tallybook.datasets.categorical import CategoricalColumn
from tallybook.datasets.errors import DatasetError
from tallybook.datasets.labels import LabelConfig, make_invalid_label_error, read_labels
from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.diagnostics import format_quoted_list, format_suggestion
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE

type ScoreColumns = Sequence[Sequence[float]]
"""One column for each class, in class order."""

_ROUNDING_ERROR_PER_CLASS, _MAX_ROUNDING_ERROR = 0.005, 0.05
"""A row's probabilities may have been rounded to two decimal places."""


def order_score_classes(names: Sequence[str], config: LabelConfig) -> tuple[list[str], LabelConfig]:
    """Return `names` in class order, and `config` with those classes. `classes`, if given, sets the order."""
    matcher = config.matcher
    if not config.classes:
        matcher = matcher._replace(distinct=matcher.distinct.union(matcher.find_ambiguous_pairs(names)))
        matcher = matcher.allow_values(names).resolve_values(names)
    names_by_key, classes = {matcher.get_key(name): name for name in names}, config.classes or tuple(names)
    if len(names_by_key) < len(names) or not 2 <= len(names) <= limits.MAX_CLASSES:
        message = f"`scores` must name 2 to {limits.MAX_CLASSES} distinct classes; got {format_quoted_list(names)}"
        raise DatasetError(message, "Give each class one column of scores.", ("columns", "scores"))
    keys = list(map(matcher.get_key, classes))
    if names_by_key.keys() != set(keys):
        message = f"`scores` has {format_quoted_list(names)}, but the classes are {format_quoted_list(classes)}"
        raise DatasetError(message, "List the same classes in `scores` and `classes`.", ("classes",))
    return [names_by_key[key] for key in keys], LabelConfig(classes=classes, matcher=matcher)


def encode_class_scores(label_cells: CategoricalColumn, columns: ScoreColumns, config: LabelConfig) -> PredictedClasses:
    """Predict the class with the highest score. A tie goes to the first of `config.classes`."""
    labels = read_labels(label_cells, config)
    codes = {config.matcher.get_key(name): code for code, name in enumerate(config.classes)}
    if invalid_keys := labels.row_counts.keys() - codes.keys():
        suggestion = format_suggestion(label_cells.get_value(labels.find_first_row(invalid_keys)), config.classes)
        hint = f"{suggestion} If it is a class, add it to `scores`, or exclude its rows with `where`."
        raise make_invalid_label_error(labels, invalid_keys, "has no scores", hint)
    validation.reject_ambiguous_spellings(labels, "label")
    predicted, top_scores = _find_top_classes(columns)
    actual = bytes(labels.recode_rows(codes))
    return PredictedClasses(config.classes, actual, predicted, False, scores=tuple(columns), confidence=top_scores)


def _find_top_classes(columns: ScoreColumns) -> tuple[bytes, Sequence[float]]:
    if len(columns[0]) <= MAX_PURE_PYTHON_SIZE:
        rows = list(zip(*columns, strict=True))
        return bytes(row.index(max(row)) for row in rows), list(map(max, rows))
    top_scores, predicted = arrays.as_numpy(columns[0]).copy(), np.zeros(len(columns[0]), "uint8")
    for code, column in enumerate(map(arrays.as_numpy, columns[1:]), 1):
        np.maximum(predicted, (column > top_scores) * np.uint8(code), out=predicted)
        np.maximum(top_scores, column, out=top_scores)
    return predicted.tobytes(), top_scores.data


def compute_top_tie_mask(classes: PredictedClasses) -> bytes:
    """Return 1 for each row in which several classes have the highest score."""
    assert classes.confidence is not None
    return arrays.map_to_bytes(
        lambda top_score, *row: sum(score == top_score for score in row) > 1, classes.confidence, *classes.scores
    )


def select_actual_scores(classes: PredictedClasses) -> Sequence[float]:
    """Return each row's score for its actual class."""
    return arrays.map_columns(_select_score, classes.actual, *classes.scores)


def _select_score(actual: int, *row: float) -> float:
    """`row[actual]`, in operators that also apply to arrays."""
    return sum((actual == code) * score for code, score in enumerate(row))


def compute_actual_ranks(classes: PredictedClasses) -> bytes:
    """Return the zero-based rank of each row's actual class. Tied classes rank in class order."""

    def compute_rank(actual: int, *row: float) -> int:
        own = _select_score(actual, *row)
        return sum((score > own) | ((score == own) & (code < actual)) for code, score in enumerate(row))

    return arrays.map_to_bytes(compute_rank, classes.actual, *classes.scores)


def find_unnormalized_row(columns: ScoreColumns) -> int | None:
    """Return the index of the first row that is not a probability distribution, apart from rounding."""
    tolerance = min(_ROUNDING_ERROR_PER_CLASS * len(columns), _MAX_ROUNDING_ERROR) + 1e-9

    def is_unnormalized(*row: float) -> bool:
        are_valid = [(score >= 0) & (score <= 1) for score in row]
        total = sum(map(mul, row, are_valid, strict=True))  # an invalid score could overflow
        return (sum(are_valid) < len(row)) | (abs(total - 1) > tolerance)

    mask = arrays.map_to_bytes(is_unnormalized, *columns)
    return mask.index(1) if 1 in mask else None


def compute_clipped_likelihoods(actual: bytes, scores: Sequence[float], clip: float) -> Sequence[float]:
    """Return `score` where `actual` is 1 and 1 - `score` elsewhere, clipped to [`clip`, 1 - `clip`]."""
    if len(actual) <= MAX_PURE_PYTHON_SIZE:
        pairs = zip(actual, scores, strict=True)
        return [min(max(score if is_positive else 1 - score, clip), 1 - clip) for is_positive, score in pairs]
    values = arrays.as_numpy(scores)
    likelihoods: Sequence[float] = np.where(arrays.as_numpy(actual), values, 1 - values).clip(clip, 1 - clip).data
    return likelihoods
