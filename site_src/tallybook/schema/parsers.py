"""Parsers for scalar values: numbers, requirements, preferences, claims and number formats."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from tallybook import limits
from tallybook.diagnostics import ContentError, format_suggestion, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.ast import Expression
from tallybook.expressions.parser import NAME_PATTERN, parse_expression, validate_decimal

FORMATS = ("percent", "decimal", "fraction", "unreduced", "words", "Words", "interval")
DEFAULT_FORMATS = ("fraction", "decimal", "percent")

_COMPARISON_PATTERN = re.compile(r"""\."[^"]*"|\.'[^']*'|[()]|(?P<sign>[<>=!]+|[≥≤≠])""")  # skips quoted names
_COMPARISON_ALIASES = {"≥": ">=", "≤": "<=", "≠": "!="}
_FORMAT_PATTERN = re.compile(r"(\w+)\s*(?:\(\s*([0-9]{1,9})\s*\))?")


class NumberFormat(NamedTuple):
    name: str
    decimal_places: int | None = None


class SourceSpan(NamedTuple):
    """A substring of `node` at offset `start`, used to locate errors within it."""

    text: str
    node: ScalarNode
    start: int = 0

    def locate_errors(self) -> _ErrorLocator:
        return _ErrorLocator(self)

    @property
    def tree(self) -> Expression:
        with self.locate_errors():
            return parse_expression(self.text)


class _ErrorLocator(NamedTuple):
    """A class, since `contextmanager` is slower, and a table enters one for every cell."""

    span: SourceSpan

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ContentError):
            error.origin = error.origin or self.span.node.get_position(self.span.start + (error.offset or 0))
            error.offset = None


class RequirementSpec(NamedTuple):
    metric: SourceSpan
    comparison: str
    bound: SourceSpan


class PreferenceSpec(NamedTuple):
    metric: SourceSpan
    is_maximized: bool


class ClaimSpec(NamedTuple):
    text: ScalarNode
    left: SourceSpan
    comparison: str
    """A comparison operator, `includes` or `excludes` (on `left`'s interval), `is undefined` or `is defined`."""
    right: SourceSpan | None = None


def is_number(text: str) -> bool:
    return re.match(r"[-+−]?\.?\d", text) is not None


def parse_exact_number(text: str) -> Fraction:
    """Parse a fraction, decimal or percentage: 2/3, 0.9, 1e-3 or 90%."""
    numerator_text, slash, denominator_text = text.partition("/")
    if text.endswith("%") and not slash:
        return Fraction(validate_decimal(text[:-1], text)) / 100
    if not slash:
        return Fraction(validate_decimal(text, text))
    numerator = Fraction(validate_decimal(numerator_text, text))
    denominator = Fraction(validate_decimal(denominator_text, text))
    if not denominator:
        raise ContentError(f"{quote_code(text)} divides by zero", "Write a number such as 2/3, 0.9 or 90%.")
    return numerator / denominator


def parse_float(text: str) -> float:
    """Parse a score or threshold to the nearest finite double."""
    try:
        value = float(parse_exact_number(text)) if "/" in text or "%" in text else float(validate_decimal(text, text))
    except OverflowError:
        value = math.inf
    if not math.isfinite(value):
        raise ContentError(f"{quote_code(text)} is too large", "Scores and thresholds must lie within ±1.79e308.")
    return value


def parse_count(text: str) -> int:
    value = parse_exact_number(text)
    if value.denominator != 1 or not 0 <= value <= limits.MAX_COUNT:
        raise ContentError(f"{quote_code(text)} is not a count", f"Write an integer from 0 to {limits.MAX_COUNT:,}.")
    return int(value)


def parse_cost(text: str) -> Fraction:
    value = parse_exact_number(text)
    if not 0 <= value <= limits.MAX_COUNT:
        raise ContentError(f"invalid cost {quote_code(text)}", f"Write a number from 0 to {limits.MAX_COUNT:,}.")
    return value


def parse_name(text: ScalarNode) -> ScalarNode:
    if not re.fullmatch(NAME_PATTERN, text):
        raise ContentError(
            f"invalid name {quote_code(text)}", "Start with a letter, then use letters, digits, _ and -."
        )
    return text


def to_source_span(text: ScalarNode) -> SourceSpan:
    return _slice_span(text, 0, len(text))


def parse_expression_span(text: ScalarNode) -> SourceSpan:
    parse_expression(text)
    return SourceSpan(str(text), text)


def parse_requirement(text: ScalarNode) -> RequirementSpec:
    metric, comparison, bound = _split_comparison(text, (">=", ">", "<=", "<", "=="), "recall >= 2/3")
    with bound.locate_errors():
        parse_expression(bound.text)
    return RequirementSpec(metric, comparison, bound)


def parse_preference(text: ScalarNode) -> PreferenceSpec:
    match = re.match(r"\s*(highest|lowest)\s+(?=\S)", text, re.IGNORECASE)
    if not match:
        hint = "Write `highest` or `lowest`, then `threshold` or a metric: `highest f1`."
        raise ContentError(f"{quote_code(text)} does not start with `highest` or `lowest`", hint)
    return PreferenceSpec(_slice_span(text, match.end(), len(text)), match[1].lower() == "highest")


def parse_claim(text: ScalarNode) -> ClaimSpec:
    if state_match := re.search(r"\sis\s+(undefined|defined|not\s+undefined)\s*$", text, re.IGNORECASE):
        comparison = "is undefined" if state_match[1].lower() == "undefined" else "is defined"
        return ClaimSpec(text, _slice_span(text, 0, state_match.start()), comparison)
    if interval_match := re.search(r"\|\s*interval\s+(includes|excludes)\s+(?=\S)", text):
        left, right = _slice_span(text, 0, interval_match.start()), _slice_span(text, interval_match.end(), len(text))
        return ClaimSpec(text, left, interval_match[1], right)
    left, comparison, right = _split_comparison(text, (">=", ">", "<=", "<", "==", "!="), "half.recall > 1/2")
    if right.text.lower() == "undefined":
        raise ContentError("cannot compare with `undefined`", f"Write {quote_code(left.text + ' is undefined')}.")
    return ClaimSpec(text, left, comparison, right)


def _slice_span(text: ScalarNode, start: int, end: int) -> SourceSpan:
    substring = text[start:end]
    return SourceSpan(substring.strip(), text, end - len(substring.lstrip()))


def _find_outer_comparisons(text: str) -> list[re.Match[str]]:
    """Skip those in brackets, as in `mean(t.gap > 0) > 1/2`, unless a bracket is unclosed, which has its own error."""
    operators, outer_operators, depth = [], [], 0
    for match in _COMPARISON_PATTERN.finditer(text):
        depth += (match[0] == "(") - (match[0] == ")")
        operators += [match] * bool(match["sign"])
        outer_operators += [match] * bool(match["sign"] and depth <= 0)
    return outer_operators if outer_operators or not depth else operators


def _split_comparison(text: ScalarNode, allowed: tuple[str, ...], example: str) -> tuple[SourceSpan, str, SourceSpan]:
    operators = _find_outer_comparisons(text)
    sides = []
    if len(operators) == 1:
        sides = [_slice_span(text, 0, operators[0].start()), _slice_span(text, operators[0].end(), len(text))]
    if not sides or not all(side.text for side in sides):
        raise ContentError(f"{quote_code(text)} is not one comparison", f"Write one per line, such as `{example}`.")
    comparison = _COMPARISON_ALIASES.get(operators[0][0], operators[0][0])
    if comparison not in allowed:
        raise ContentError(f"unsupported operator {quote_code(operators[0][0])}", f"Use one of {' '.join(allowed)}.")
    return sides[0], comparison, sides[1]


def split_reference(text: str) -> tuple[str, NumberFormat | None]:
    """Split the text between `{{` and `}}` into its expression and optional format."""
    expression, bar, format_text = text.rpartition("|")
    if not bar or '"' in format_text:  # the `|` is inside a quoted name
        return text, None
    try:
        return expression, parse_number_format(format_text.strip(), FORMATS)
    except ContentError as error:
        error.offset = len(text) - len(format_text.lstrip())
        raise


def parse_number_format(text: str, allowed: tuple[str, ...]) -> NumberFormat:
    match = _FORMAT_PATTERN.fullmatch(text)
    if not match or match[1] not in allowed:
        raise ContentError(
            f"unknown format {quote_code(text)}", format_suggestion(text.partition("(")[0], allowed[::-1])
        )
    if match[2] and match[1] not in ("percent", "decimal", "interval"):
        raise ContentError(f"{quote_code(match[1])} takes no decimal places", f"Write `{match[1]}`.")
    if match[2] and int(match[2]) > limits.MAX_DECIMAL_PLACES:
        raise ContentError(f"this exceeds the limit of {limits.MAX_DECIMAL_PLACES} decimal places", "Use fewer.")
    return NumberFormat(match[1], int(match[2]) if match[2] else None)
