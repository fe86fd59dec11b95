"""Evaluates expressions in a lesson, and formats `{{ }}` references."""

import re
from functools import lru_cache
from typing import NamedTuple

from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.ast import WILDCARD, Expression, LiteralExpr, NameExpr, OperationExpr, find_names
from tallybook.expressions.functions import REDUCERS
from tallybook.expressions.numbers import DefinedNumber, Number, Undefined, assign_unit, find_equal_integer
from tallybook.expressions.parser import NAME_PATTERN, parse_expression
from tallybook.expressions.quantities import Quantity, infer_literal_quantity, infer_quantity
from tallybook.lesson.formatting import number_formats
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.base import Provenance
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import ResolvedValue
from tallybook.lesson.model.table import Vector
from tallybook.lesson.resolution.paths import resolve_path_operands
from tallybook.lesson.resolution.value_intervals import DeferredBootstrap
from tallybook.schema import parsers
from tallybook.schema.parsers import NumberFormat, SourceSpan
from tallybook.stats.intervals import ConfidenceInterval
lazy from tallybook.lesson.leakage.vector_operations import reject_test_column_thresholds
lazy from tallybook.lesson.resolution.vectors import Operand, evaluate_vector_tree

ROUNDING_HINT = "Round it, as in `round(x, 4)`."
_DOTTED_PATH_PATTERN = re.compile(rf"(?<![\w-]){NAME_PATTERN}\.\S")


class FormattedReference(NamedTuple):
    text: str
    peeked: bool
    undefined_expression: str = ""
    """The expression, without its format, if its value is undefined."""
    bootstrap_interval: ConfidenceInterval | Undefined | None = None
    """Set if `text` is one, so that its paragraph states the method and caveats."""


def evaluate_expression(lesson: Lesson, tree: Expression) -> ResolvedValue:
    """A bare path keeps its owner and confidence interval. Errors carry their offset in the expression."""
    resolved = evaluate_value_or_vector(lesson, tree)
    if isinstance(resolved, Vector):
        subject = quote_code(tree.text) if isinstance(tree, NameExpr) else "this expression"
        hint = "Reduce it with `mean`, `median`, `sum`, `min`, `max`, `sd` or `quantile`."
        raise ContentError(f"{subject} is a vector of {resolved.size:,} values, not one value", hint, offset=tree.start)
    if resolved.provenance.is_from_sample and not (resolved.compute_interval or isinstance(resolved.value, str)):
        return resolved._replace(compute_interval=DeferredBootstrap(lesson, tree))
    return resolved


def evaluate_value_or_vector(lesson: Lesson, tree: Expression) -> ResolvedValue | Vector:
    if isinstance(tree, NameExpr):
        return _resolve_operands(lesson, tree, allows_wildcard=False)[0]
    if isinstance(tree, LiteralExpr):
        return _evaluate_literal(tree)
    operands = {name: _resolve_operands(lesson, name, is_reduced) for name, is_reduced in _list_operand_names(tree)}
    value = evaluate_vector_tree(tree, {name: _get_numbers(name, matches) for name, matches in operands.items()})
    quantities = [(name, tuple([match.quantity for match in matches])) for name, matches in operands.items()]
    quantity = _infer_cached_quantity(tree, *quantities)
    provenance = Provenance.merge_all([match.provenance for matches in operands.values() for match in matches])
    if provenance.is_from_test_rows and not provenance.peeked:
        reject_test_column_thresholds(tree, operands)
    if isinstance(value, Number):
        return ResolvedValue(assign_unit(value, quantity.unit), provenance, inferred_quantity=quantity)
    datasets = (each.dataset for matches in operands.values() for each in matches if isinstance(each, Vector))
    return Vector("", "", value, quantity, provenance, dataset=next(filter(None, datasets), None))


@lru_cache(maxsize=256)
def _evaluate_literal(literal: LiteralExpr) -> ResolvedValue:
    quantity = infer_literal_quantity(literal)
    return ResolvedValue(assign_unit(literal.value, quantity.unit), inferred_quantity=quantity)


@lru_cache(maxsize=256)  # a table's column has the same operand quantities in every row
def _infer_cached_quantity(tree: Expression, *operands: tuple[NameExpr, tuple[Quantity, ...]]) -> Quantity:
    return infer_quantity(tree, dict(operands).__getitem__)


@lru_cache(maxsize=256)
def _list_operand_names(tree: Expression, is_reduced: bool = False) -> list[tuple[NameExpr, bool]]:
    """Return each name, and whether it is an argument of a reducer, where it may have a wildcard."""
    if not isinstance(tree, OperationExpr):
        return [(tree, is_reduced)] if isinstance(tree, NameExpr) else []
    names = []
    for index, operand in enumerate(tree.operands):
        names += _list_operand_names(operand, tree.operator in REDUCERS and (tree.operator, index) != ("quantile", 1))
    return names


def _get_numbers(name: NameExpr, matches: list[ResolvedValue | Vector]) -> list[Operand]:
    values = [match.values if isinstance(match, Vector) else match.value for match in matches]
    numbers = [value for value in values if not isinstance(value, str)]
    if len(numbers) < len(values):
        raise ContentError(f"{quote_code(name.text)} is text, not a number", "Leave it out.", offset=name.start)
    return numbers


def evaluate_span(lesson: Lesson, span: SourceSpan) -> ResolvedValue:
    with span.locate_errors():
        return evaluate_expression(lesson, parse_expression(span.text))


def evaluate_number(lesson: Lesson, span: SourceSpan) -> tuple[DefinedNumber, ResolvedValue]:
    """Return the number that `span` gives, and its resolved value. Text and an undefined value are errors."""
    resolved = evaluate_span(lesson, span)
    if isinstance(resolved.value, str):
        raise make_span_error(span, "is text, not a number", "Give a number.")
    if isinstance(resolved.value, Undefined):
        reason = explain_undefined(resolved.value, lesson.translations)
        raise make_span_error(span, f"is undefined: {reason}", "Give a number.")
    return resolved.value, resolved


def make_span_error(span: SourceSpan, predicate: str, hint: str) -> ContentError:
    """The message is the text of `span`, then `predicate`."""
    return ContentError(f"{quote_code(span.text)} {predicate}", hint, span.node.get_position(span.start))


def compute_value_interval(resolved: ResolvedValue, source: str) -> ConfidenceInterval | Undefined:
    if resolved.compute_interval is None:
        message = (
            f"{quote_code(source.strip())} does not come from rows or typed counts, so it has no confidence interval"
        )
        raise ContentError(message, "Typed numbers and expected counts are not a sample. Remove the interval.")
    return resolved.compute_interval()


def format_reference(lesson: Lesson, source: str) -> FormattedReference:
    """Evaluate and format `source`, the text between `{{` and `}}`."""
    expression, explicit = parsers.split_reference(source)
    resolved = evaluate_expression(lesson, parse_expression(expression))
    owners = [resolved.owner] if resolved.owner and isinstance(resolved.value, float) else []
    formatter = lesson.create_formatter(owners, in_figure=False)
    expression = expression.strip()
    text = (
        _apply_explicit_format(resolved, expression, explicit, formatter)
        if explicit
        else formatter.format_value(resolved.value)
    )
    if isinstance(resolved.value, Undefined):
        return FormattedReference(text, resolved.provenance.peeked, expression)
    if explicit and explicit.name == "interval" and isinstance(resolved.compute_interval, DeferredBootstrap):
        interval = compute_value_interval(resolved, expression)
        return FormattedReference(text, resolved.provenance.peeked, bootstrap_interval=interval)
    return FormattedReference(text, resolved.provenance.peeked)


def is_reference_in_math(lesson: Lesson | None, source: str) -> bool:
    r"""Return whether `{{source}}` in math is a reference, and not LaTeX braces as in `\frac{{a}}{b}`."""
    if re.search(r"[{}\\]", source):
        return False
    if _DOTTED_PATH_PATTERN.search(source):
        return True
    try:
        names = find_names(parse_expression(source.partition("|")[0]))
    except ContentError:
        return False
    return lesson is not None and bool(names) and all(name.text in lesson.spec.values for name in names)


def _resolve_operands(lesson: Lesson, name: NameExpr, allows_wildcard: bool) -> list[ResolvedValue | Vector]:
    if WILDCARD in name.path and not allows_wildcard:
        hint = f"Give it to `mean`, `sum`, `min`, `max` or `sd`, as in `mean({name.text})`."
        raise ContentError(f"{quote_code(name.text)} stands for many values", hint, offset=name.start)
    return resolve_path_operands(lesson, name)


def _apply_explicit_format(
    resolved: ResolvedValue, source: str, explicit: NumberFormat, formatter: NumberFormatter
) -> str:
    value, translations = resolved.value, formatter.translations
    if isinstance(value, str):
        raise ContentError(f"`{source}` is text, so `| {explicit.name}` does not apply", "Remove the format.")
    if isinstance(value, Undefined):
        return formatter.format_value(value)
    if explicit.name == "interval":
        return formatter.format_interval(compute_value_interval(resolved, source), value, explicit.decimal_places)
    if explicit.name == "unreduced":
        return translations.localize_numbers(number_formats.format_fraction(value, translations, reduced=False))
    if explicit.name in parsers.DEFAULT_FORMATS:
        return formatter.apply_format(value, explicit)
    if (integer := find_equal_integer(value)) is None:
        actual = number_formats.format_value(value, translations)
        message = f"`| {explicit.name}` needs a whole number, but `{source}` is {actual}"
        raise ContentError(message, f"Remove it, or write `round({source}, 0) | {explicit.name}`.")
    spelled = translations.spell_number(integer)
    return number_formats.capitalize_first_letter(spelled) if explicit.name == "Words" else spelled
