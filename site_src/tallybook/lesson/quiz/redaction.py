"""Finds the fields that a figure inside a quiz must hide. `NumberFormatter` redacts them in every output format."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from tallybook.diagnostics import AlreadyReportedError, ContentError
from tallybook.expressions.ast import Expression, LiteralExpr, NameExpr, OperationExpr, match_operands
from tallybook.expressions.parser import parse_expression
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import NamedValue
from tallybook.lesson.resolution.values import evaluate_expression
from tallybook.stats.averages import AVERAGING_METHODS
from tallybook.stats.metric_registry import CELLS, Metric

CELL_FIELDS = frozenset([*CELLS, *(f"cell {cell}" for cell in CELLS)])
"""Only a key such as `cell tp` hides a cell of a matrix, which is otherwise the question's input."""
_REFERENCED_EXPRESSION = re.compile(r"\{\{([^{}|]*)")
_EQUAL_FIELDS = (
    {"accuracy", "micro precision", "micro recall", "micro f1", "weighted recall"},
    {"balanced_accuracy", "macro recall"},
)
"""Multiclass fields that always have the same value."""


def get_answer_fields(lesson: Lesson, answers: Iterable[str], hides_cells: Callable[[Result], bool]) -> frozenset[str]:
    """Return the fields that the expressions `answers` ask for, such as `precision` for `m.ppv`.

    An answer that is a cell hides it only if `hides_cells` is true of its measure.
    """
    fields = set()
    for answer in answers:
        with suppress(ContentError, AlreadyReportedError):  # reported where the answer or the option is checked
            tree = parse_expression(answer.strip("{} "))
            tree = next(iter(match_operands(tree, "round")), tree)
            resolved = evaluate_expression(lesson, tree)
            field = get_field_key(resolved.metric, resolved.average_kind) if resolved.metric else resolved.field_name
            fields.add(field)
            if field in CELLS and resolved.owner and hides_cells(resolved.owner):
                fields.add(f"cell {field}")
            fields.update(_find_fields_with_formula(lesson, tree))
    return frozenset(fields - {""}).union(*(group for group in _EQUAL_FIELDS if group & fields))


def find_referenced_expressions(markdown: str) -> list[str]:
    return _REFERENCED_EXPRESSION.findall(markdown)


def get_field_key(metric: Metric, average: str = "") -> str:
    """Return one key for all aliases of `metric`, such as `recall`, or `macro recall` for an `average`."""
    return f"{average} {metric.canonical_name or metric.name}".strip()


def _find_fields_with_formula(lesson: Lesson, answer: Expression) -> Iterator[str]:
    """Yield the key of each metric and table column that has the formula of `answer`, on any measure."""
    definition = _get_definition(lesson, answer)
    answer_formula = _normalize_formula(lesson, definition, {})
    for metric in filter(None, lesson.metrics.values()) if isinstance(definition, OperationExpr) else ():
        if metric.formula and _normalize_formula(lesson, metric.formula, {}) == answer_formula:
            yield get_field_key(metric)
    for table in (table for table in lesson.spec.tables.values() if table and table.is_valid):
        columns = {str(name): column.formula.tree for name, column in table.columns.items()}
        for name, tree in columns.items():
            formula = _get_definition(lesson, tree)
            if isinstance(formula, OperationExpr) and _normalize_formula(lesson, formula, columns) == answer_formula:
                yield f"column {name}"


def _get_definition(lesson: Lesson, tree: Expression) -> Expression:
    """Return the formula of the value or metric that `tree` names, or else `tree`."""
    if not isinstance(tree, NameExpr):
        return tree
    if isinstance(named_value := lesson.results.get(tree.text), NamedValue):
        return named_value.formula
    metric = lesson.metrics.get(_get_field_name(tree))
    return (metric and metric.formula) or tree


def _normalize_formula(lesson: Lesson, tree: Expression, columns: Mapping[str, Expression]) -> str:
    """Return one text for `a.ppv + a.recall` and `b.recall + b.precision`. A name in `columns` may alias a path."""
    if isinstance(tree, LiteralExpr):
        return tree.text
    if isinstance(tree, NameExpr):
        field = _get_field_name(alias if isinstance(alias := columns.get(tree.text), NameExpr) else tree)
        return get_field_key(metric) if (metric := lesson.metrics.get(field)) else field
    operands = [_normalize_formula(lesson, operand, columns) for operand in tree.operands]
    return f"{tree.operator}({', '.join(sorted(operands) if tree.operator in ('+', '*') else operands)})"


def _get_field_name(name: NameExpr) -> str:
    """Return `recall` for `m.recall`, and `macro recall` for `m.macro.recall`."""
    *parents, field = map(str, name.path)
    return f"{parents[-1]} {field}" if len(parents) > 1 and parents[-1] in AVERAGING_METHODS else field
