"""Evaluates an expression with vector operands: elementwise, until a reducer makes one number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.ast import Expression, LiteralExpr, NameExpr, OperationExpr, find_names
from tallybook.expressions.evaluator import apply_operator
from tallybook.expressions.functions import REDUCERS
from tallybook.expressions.numbers import Number
from tallybook.lesson.model.table import VectorValues
lazy from tallybook.stats import float_vectors

type Operand = Number | VectorValues


@dataclass(frozen=True)
class _OperandsKey:
    """Compares operands by identity. It holds them, so that their ids are not reused."""

    ids: tuple[int, ...]
    operands: Mapping[NameExpr, Sequence[Operand]] = field(compare=False)


def evaluate_vector_tree(tree: Expression, operands: Mapping[NameExpr, Sequence[Operand]]) -> Operand:
    """`operands` has one item for a name, or one for each match of a wildcard path."""
    if isinstance(tree, NameExpr):
        return operands[tree][0]
    if isinstance(tree, LiteralExpr):
        return tree.value
    if tree.operator in REDUCERS:
        inputs = {name: operands[name] for name in find_names(tree)}
        values = [value for matches in inputs.values() for value in matches]
        if not all(isinstance(value, Number) for value in values):
            return _evaluate_cached_reduction(tree, _OperandsKey(tuple(map(id, values)), inputs))
    return _evaluate_operation(tree, operands)


@lru_cache(maxsize=8)  # each row of a table may have the same `mean(other.column)`
def _evaluate_cached_reduction(tree: OperationExpr, key: _OperandsKey) -> Operand:
    return _evaluate_operation(tree, key.operands)


def _evaluate_operation(tree: OperationExpr, operands: Mapping[NameExpr, Sequence[Operand]]) -> Operand:
    values: list[Operand] = []
    for operand in tree.operands:
        values += operands[operand] if isinstance(operand, NameExpr) else [evaluate_vector_tree(operand, operands)]
    try:
        return _apply_vector_operator(tree.operator, values)
    except ContentError as error:
        error.offset = tree.start
        raise


def _apply_vector_operator(symbol: str, values: list[Operand]) -> Operand:
    scalars = [value for value in values if isinstance(value, Number)]
    if len(scalars) == len(values):
        return apply_operator(symbol, scalars)
    vectors = [value for value in values if not isinstance(value, Number)]
    first = vectors[0]
    if symbol in REDUCERS and first is values[0] and len(vectors) == 1 and len(scalars) == (symbol == "quantile"):
        if isinstance(first, list):
            return apply_operator(symbol, [*first, *scalars])
        return float_vectors.reduce_vector(symbol, first, scalars)
    if symbol in ("sd", "median", "quantile"):
        example = "quantile(x, 0.9)" if symbol == "quantile" else f"{symbol}(x)"
        raise ContentError(f"{quote_code(symbol)} reduces one vector", f"Write `{example}`, with the vector as `x`.")
    if len(sizes := sorted({len(vector) for vector in vectors})) > 1:
        message = f"{quote_code(symbol)} needs vectors of one length; got {sizes[0]:,} and {sizes[-1]:,}"
        raise ContentError(message, "Use columns of the same table or dataset, or reduce one, as in `mean(x)`.")
    if not all(isinstance(vector, list) for vector in vectors):
        return float_vectors.apply_elementwise(symbol, values)
    columns = [[value] * len(first) if isinstance(value, Number) else value for value in values]
    return [apply_operator(symbol, row) for row in zip(*columns, strict=True)]
