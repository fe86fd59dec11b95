"""The schema of an inline row, of a file's `columns`, and of a `where` condition on a column."""

from typing import Literal

from tallybook.diagnostics import ContentError, Diagnostics, quote_code
from tallybook.documents.nodes import Node, ScalarNode
from tallybook.schema.records import Record, key
from tallybook.schema.validators import (
    ANY_SCALAR,
    COUNT,
    FLOAT,
    ListValidator,
    MappingOrValidator,
    MappingValidator,
    ScalarValidator,
)


def _parse_count_column(text: ScalarNode) -> str | Literal[False]:
    return False if text.lower() == "false" else text


def _parse_score_pattern(text: ScalarNode) -> ScalarNode:
    if text.count("*") != 1:
        hint = "Write a pattern such as `p_*`, or map each class to its column. For a single column, write `score:`."
        raise ContentError(f"a `scores` pattern needs one `*`; got {quote_code(text)}", hint)
    return text


class _CellValidator(ScalarValidator):
    """A scalar. A quoted `""` is the empty string, rather than a missing value."""

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> object:
        is_quoted_empty = node.is_empty and node.source_text[:1] in ('"', "'")
        return node if is_quoted_empty else super().validate_node(node, diagnostics)


CELL = _CellValidator(ANY_SCALAR.expected, **ANY_SCALAR.to_json_schema())
_CELL_LIST = ListValidator(CELL, allow_single=True)


class _CellValuesValidator(ScalarValidator):
    """One cell or a list of them. It is a `ScalarValidator` so that a record does not take `""` for an omitted key."""

    def validate_node(self, node: Node, diagnostics: Diagnostics) -> list[ScalarNode]:
        return _CELL_LIST.validate_node(node, diagnostics)


CELL_VALUES = _CellValuesValidator(CELL.expected, **_CELL_LIST.to_json_schema())


class RowSpec(Record):
    id: ScalarNode | None = key(ANY_SCALAR, "The row's ID. Defaults to its 1-based position.")
    actual: ScalarNode = key(CELL, "The row's true class.", required=True)
    score: float | None = key(
        FLOAT, "The row's score. The row is predicted positive if this is at least the threshold."
    )
    predicted: ScalarNode | None = key(CELL, "The row's predicted class, instead of a score.")
    scores: dict[ScalarNode, float] | None = key(
        MappingValidator(FLOAT, key=ANY_SCALAR), "The row's score for each class, instead of one score."
    )
    confidence: float | None = key(FLOAT, "The model's confidence in `predicted`.")
    group: ScalarNode | None = key(ANY_SCALAR, "The row's group.")
    count: int | None = key(COUNT, "The number of identical observations that this row stands for.")
    weight: float | None = key(FLOAT, "The row's case weight, from 0.")

    def validate_fields(self) -> None:
        if self.predicted is not None or self.scores is not None:
            self.require_one_of("score", "predicted", "scores")


class ColumnsSpec(Record):
    actual: str = key(ANY_SCALAR, "The column of true classes.", "actual")
    score: str = key(ANY_SCALAR, "The column of scores.", "score")
    predicted: str | None = key(ANY_SCALAR, "The column of predicted classes, instead of scores.")
    group: str | None = key(ANY_SCALAR, "The column of group labels.")
    scores: dict[ScalarNode, ScalarNode] | ScalarNode | None = key(
        MappingOrValidator(
            MappingValidator(ANY_SCALAR, key=ANY_SCALAR),
            ScalarValidator("a pattern such as `p_*`, or a mapping", _parse_score_pattern, type="string"),
        ),
        "The column of scores for each class, or a pattern whose `*` is the class.",
    )
    confidence: str | None = key(ANY_SCALAR, "The column of the model's confidence in `predicted`.")
    id: str | None = key(CELL, 'The column of row IDs, which are otherwise not read. `""` is an unnamed column.')
    count: str | Literal[False] | None = key(
        ScalarValidator("a column name, or false", _parse_count_column, **ANY_SCALAR.to_json_schema()),
        "The column of frequencies, or `false` if each line is one row.",
    )
    weight: str | None = key(ANY_SCALAR, "The column of case weights.")

    def validate_fields(self) -> None:
        if self.predicted or self.scores is not None:
            self.require_one_of("score", "predicted", "scores")


BOUND_OPERATORS = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}


class ConditionSpec(Record):
    is_: list[ScalarNode] | None = key(CELL_VALUES, "Keep rows with this value, or one of these.")
    not_: list[ScalarNode] | None = key(CELL_VALUES, 'Exclude rows with this value, or one of these. `""` is empty.')
    at_least: float | None = key(FLOAT, "Keep rows whose value is >= this.")
    above: float | None = key(FLOAT, "Keep rows whose value is > this.")
    at_most: float | None = key(FLOAT, "Keep rows whose value is <= this.")
    below: float | None = key(FLOAT, "Keep rows whose value is < this.")
    shorthand_key = "is"

    def validate_fields(self) -> None:
        if not self.field_nodes:
            raise ContentError("this condition is empty", "Give a value, a list, or a bound such as `{at_least: 25}`.")
