"""Restricts arithmetic on a data column of test rows, since any numeric column may hold a model's scores."""

from collections.abc import Mapping, Sequence

from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.ast import Expression, NameExpr, OperationExpr
from tallybook.expressions.functions import REDUCERS
from tallybook.lesson.model.results import ResolvedValue
from tallybook.lesson.model.table import Vector

_ARITHMETIC_OPERATORS = ("+", "-", "*", "/")
"""Every other elementwise operation can make a step or a kink at a threshold, as `x >= t` and `abs(x - t)` do."""

type _Operands = Mapping[NameExpr, Sequence[ResolvedValue | Vector]]


def reject_test_column_thresholds(tree: Expression, operands: _Operands) -> NameExpr | None:
    """Return the data column of test rows from which the elements of `tree` derive, or None once they are reduced."""
    if not isinstance(tree, OperationExpr):
        return tree if isinstance(tree, NameExpr) and any(map(_is_test_column, operands[tree])) else None
    columns = [reject_test_column_thresholds(operand, operands) for operand in tree.operands]
    column = next(filter(None, columns), None)
    if column is None or tree.operator in _ARITHMETIC_OPERATORS:
        return column
    has_other_operands = len(columns) > 1 or len(operands[column]) > 1  # `quantile(x, p)`, `max(x, t)`, a wildcard
    if tree.operator in REDUCERS and not has_other_operands:
        return None
    raise ContentError(
        f"`{tree.operator}` can apply any threshold to {quote_code(column.text)}, which holds a column of test rows",
        "Any column may hold scores, and trying thresholds on test rows is data leakage. Use validation rows, "
        "a measure, or a dataset with `where`. To teach this mistake, add `peek: true` to the dataset; "
        "its results are then stamped.",
        offset=tree.start,
    )


def _is_test_column(operand: ResolvedValue | Vector) -> bool:
    """A table's column is not one: the guard has validated each of its cells."""
    return isinstance(operand, Vector) and operand.dataset is not None and operand.provenance.is_from_test_rows
