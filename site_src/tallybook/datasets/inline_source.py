"""Load a dataset from the rows or lists that are inline in the lesson."""

from array import array
from collections.abc import Hashable, Sequence
from typing import Any

from tallybook.datasets import arrays, filters
from tallybook.datasets.categorical import CategoricalColumn, describe_mixed_scales, normalize_category
from tallybook.datasets.errors import DatasetError
from tallybook.datasets.labels import LabelConfig, get_filter_matcher
from tallybook.datasets.matching import Matcher
from tallybook.datasets.roles import CLASS_SCORE_PREFIX, ROLES, build_rows
from tallybook.datasets.row_identity import InlineRowIds, RowIds, RowKeys, require_unique_ids
from tallybook.datasets.rows import RowSet, SampleColumns
from tallybook.diagnostics import ContentError, HasLocation, format_suggestion, quote_code
from tallybook.documents.nodes import MappingNode, Node, ScalarNode, SequenceNode
from tallybook.schema import parsers
from tallybook.schema.dataset_columns import RowSpec
from tallybook.schema.datasets import DatasetSpec


def read_inline_rows(spec: DatasetSpec, config: LabelConfig, matcher: Matcher) -> RowSet:
    source, document = _InlineRoleSource(spec, matcher, "inline"), spec.node.document
    labels = source.get_categories("actual")
    keys: Sequence[int]
    if spec.rows:
        _reject_partial_columns(spec.rows)
        keys = [row.node.start for row in spec.rows]
    else:
        start = spec.get_node("scores" if spec.scores else "predicted" if spec.predicted else "actual").start
        keys = range(start, start + len(labels.codes))  # unique, since a list has more characters than items
    samples = SampleColumns(RowKeys(document.path, len(document.text), keys), labels, matcher=matcher)
    return build_rows(source, samples, None, config, spec.ranked)


def apply_inline_columns(spec: DatasetSpec, config: LabelConfig, rows: RowSet) -> RowSet:
    """Override the columns of `rows` with the inline lists of the derived dataset `spec`."""
    if not any(role.list_key and getattr(spec, role.list_key) for role in ROLES.values()):
        return rows
    spec.require_list_lengths(rows.row_count, f"this takes {rows.row_count:,} rows from {quote_code(spec.from_ or '')}")
    samples, predictions = rows.sample_columns, rows.predictions
    model_key: Hashable = tuple(spec.scores or map(config.matcher.get_key, spec.predicted or ()))
    if isinstance(spec.scores, dict):
        model_key = tuple(map(tuple, spec.scores.values()))
    elif spec.scores and predictions.scores is not None and arrays.are_equal(spec.scores, predictions.scores):
        model_key = predictions.model_key
    return build_rows(_InlineRoleSource(spec, samples.matcher, model_key), samples, predictions, config)


class _InlineRoleSource:
    def __init__(self, spec: DatasetSpec, matcher: Matcher, model_key: Hashable) -> None:
        self._spec, self._matcher, self._model_key = spec, matcher, model_key

    def _get_values(self, role: str) -> list[Any]:
        if role not in ROLES:
            name = role.removeprefix(CLASS_SCORE_PREFIX)
            scores: list[Any] = [row.scores for row in self._spec.rows or ()]
            return [each[name] for each in scores] if scores else self._get_class_scores()[name]
        if self._spec.rows:
            return [getattr(row, role) for row in self._spec.rows]
        if role == "score" and self._get_class_scores():
            return []
        return getattr(self._spec, ROLES[role].list_key or "", None) or []

    def _get_class_scores(self) -> dict[Any, Any]:
        """Return the mapping under `scores` in the first row or in the dataset, or else an empty one."""
        scores = self._spec.rows[0].scores if self._spec.rows else self._spec.scores
        return scores if isinstance(scores, dict) else {}

    def list_score_classes(self) -> list[str]:
        return list(map(str, self._get_class_scores()))

    def __contains__(self, role: str) -> bool:
        return any(value is not None for value in self._get_values(role))

    def get_categories(self, role: str) -> CategoricalColumn:
        return CategoricalColumn.from_values(self._get_values(role))

    def get_numbers(self, role: str, indexes: Sequence[int] | None = None) -> Sequence[float]:
        """As in a data file, a percent sign must be on every non-zero number or on none."""
        numbers = array("d", self._get_values(role))
        cells = (self.locate_cell(role, row) for row, number in enumerate(numbers) if number)
        nodes = [cell for cell in cells if isinstance(cell, ScalarNode)]
        for node in nodes:
            if ("%" in node) != ("%" in nodes[0]):
                raise ContentError(*describe_mixed_scales(role if role in ROLES else "score", node, nodes[0]), node)
        return numbers if indexes is None else arrays.take(numbers, indexes)

    def get_ids(self) -> RowIds:
        ids = [str(row_id or "") for row_id in self._get_values("id")]
        require_unique_ids([row_id or str(number) for number, row_id in enumerate(ids, 1)])
        return InlineRowIds(ids)

    def get_matcher(self, role: str) -> Matcher:
        return self._matcher

    def get_model_key(self, role: str) -> Hashable:
        return self._model_key if role in ROLES else (role, self._model_key)

    def locate_cell(self, role: str, row: int) -> Node | None:
        if role not in ROLES:
            mapping = (self._spec.rows[row] if self._spec.rows else self._spec).get_node("scores")
            assert isinstance(mapping, MappingNode)
            cell = next(value for name, value in mapping.items() if CLASS_SCORE_PREFIX + name == role)
            return cell[row] if isinstance(cell, SequenceNode) else cell
        if self._spec.rows:
            return self._spec.rows[row].get_node(role)
        node = self._spec.field_nodes.get(ROLES[role].list_key or "")
        return node[row] if isinstance(node, SequenceNode) else node


def _reject_partial_columns(rows: list[RowSpec]) -> None:
    for name in (role for role in ROLES if role != "id"):
        for row in rows:
            if (name in row.field_nodes) != (name in rows[0].field_nodes):
                raise ContentError(f"some rows have a `{name}` and some have none", "Give every row one.", row.node)
    for row in rows:
        if set(row.scores or ()) != set(rows[0].scores or ()):
            message = "this row's `scores` has other classes than the first row's"
            raise ContentError(message, "Give every row a score for each class.", row.get_node("scores"))


def filter_inline_rows(spec: DatasetSpec, config: LabelConfig, rows: RowSet) -> RowSet:
    source = _InlineColumnSource(quote_code(spec.from_ or ""), rows)
    for column in spec.where or ():
        if column not in source.columns:
            message = f"{source.display_name} has no column {quote_code(column)}"
            raise ContentError(message, format_suggestion(column, source.columns), column)

    def get_matcher(column: str) -> Matcher:
        if column in ("actual", "predicted"):
            return get_filter_matcher(config, source.get_normalized_categories(column))
        is_numeric = column in ("score", "rank")  # its text is not stored
        return Matcher("normalized") if is_numeric else rows.sample_columns.matcher

    conditions = filters.build_filters(spec.where)
    return rows.take(filters.apply_filters(source, range(rows.row_count), conditions, get_matcher))


class _InlineColumnSource:
    """Inline rows as columns for `where`, named by role."""

    def __init__(self, display_name: str, rows: RowSet) -> None:
        self.display_name = display_name
        self.columns = {
            "actual": rows.sample_columns.labels,
            "id": CategoricalColumn.from_values(map(rows.get_row_id, range(rows.row_count))),
        }
        if rows.sample_columns.groups:
            self.columns["group"] = rows.sample_columns.groups
        if rows.predicted_classes:
            self.columns["predicted"] = rows.predicted_classes.get_predicted_cells()
        else:
            self.columns["rank" if rows.is_ranked else "score"] = CategoricalColumn.from_values(map(repr, rows.scores))

    def get_categorical_column(self, column: str) -> CategoricalColumn:
        return self.columns[column]

    def get_normalized_categories(self, column: str) -> Sequence[str]:
        return list(map(normalize_category, self.columns[column].categories))

    def get_numeric_column(self, column: str, rows: Sequence[int], noun: str) -> Sequence[float]:
        try:
            return [parsers.parse_float(self.columns[column].get_value(row)) for row in rows]
        except ContentError as error:
            raise DatasetError(error.message, error.hint, ("where",)) from None

    def locate_cell(self, column: str, row: int) -> HasLocation | None:
        return None
