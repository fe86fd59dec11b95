"""The expression tree of metrics, values, claims and rule constraints."""

from collections.abc import Iterator
from typing import NamedTuple

from tallybook.expressions.numbers import Number

WILDCARD = None
"""The `*` in a path."""


class LiteralExpr(NamedTuple):
    value: Number
    text: str
    start: int = 0
    """The offset in the source text, for diagnostics."""

    def __hash__(self) -> int:
        return hash(self.text)  # hashing a `Fraction` is slow


class NameExpr(NamedTuple):
    path: tuple[str | None, ...]
    text: str
    start: int = 0


class OperationExpr(NamedTuple):
    """A binary `+ - * / ^`, a unary `-`, or a function call."""

    operator: str
    operands: tuple[Expression, ...]
    start: int = 0


Expression = LiteralExpr | NameExpr | OperationExpr


def walk_expression(tree: Expression) -> Iterator[Expression]:
    yield tree
    for operand in tree.operands if isinstance(tree, OperationExpr) else ():
        yield from walk_expression(operand)


def find_names(tree: Expression) -> list[NameExpr]:
    return [node for node in walk_expression(tree) if isinstance(node, NameExpr)]


def match_operands(tree: Expression, operator: str) -> tuple[Expression, ...]:
    """Return the operands of `tree` if its root is `operator`, or else an empty tuple."""
    return tree.operands if isinstance(tree, OperationExpr) and tree.operator == operator else ()
