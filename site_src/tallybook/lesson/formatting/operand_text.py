"""Adds digits to the rounded operands of a displayed calculation, until they give its displayed result."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import chain
from typing import NamedTuple

from tallybook.course.localization import strip_isolates
from tallybook.diagnostics import ContentError
from tallybook.expressions.evaluator import apply_operator, round_ratio_to_units
from tallybook.expressions.numbers import (
    DefinedNumber,
    Number,
    Undefined,
    get_error_bound,
    to_fraction,
    to_integer_ratio,
)
from tallybook.lesson.formatting import number_formats
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import Metric

_MAX_SIGNIFICANT_DIGITS = 12
_EXACT_DECIMAL_DIGITS, _FRACTION_DIGITS = 2, 3
"""The fewest significant digits to which rounded operands must give an exact result, such as `0.5` or `1/3`."""
_NUMBER_PATTERN = re.compile(r"-?\d+(?:/\d+|(?:\.\d+)?(?:e-?\d+)?)", re.ASCII)


class Operand(NamedTuple):
    value: Number
    text: str


class Calculation[Key](NamedTuple):
    evaluate: Callable[[Mapping[Key, Number]], Number]
    result_text: str


class _DisplayedNumber(NamedTuple):
    value: Fraction
    decimals: int
    """Of `value`, so 3 for `2.4%`."""
    is_percent: bool


def refine_operands[Key](
    operands: Mapping[Key, Operand], calculations: Sequence[Calculation[Key]], formatter: NumberFormatter
) -> dict[Key, str]:
    """Return the text of each of `operands`, with the fewest significant digits that satisfy all `calculations`.

    `≈2 / (≈2 + ≈100) = 2.4%` becomes `≈2.4 / (≈2.4 + ≈100) = 2.4%`. A result on a rounding tie may need fractions.
    """
    texts = {key: operand.text for key, operand in operands.items()}
    values = {key: operand.value for key, operand in operands.items()}
    rounded = {
        key: (value, displayed)
        for key, (value, text) in operands.items()
        if not isinstance(value, int | Undefined)
        and (displayed := _parse_number(text, formatter))
        and displayed.value != to_fraction(value)
    }
    if not rounded:
        return texts
    checks = [_build_check(calculation, values, formatter) for calculation in calculations]
    for digit_count in range(_MAX_SIGNIFICANT_DIGITS + 1):
        displayed_values = dict(values)
        for key, (value, displayed) in rounded.items():
            decimals = _count_decimals(to_fraction(value), digit_count) if digit_count else displayed.decimals
            displayed_values[key] = displayed.value
            if decimals > displayed.decimals:
                displayed_values[key] = _round_number(value, decimals)
                texts[key] = _format_operand(operands[key].text, value, decimals, displayed.is_percent, formatter)
        if all(check(displayed_values) for check in checks):
            return texts
    for key, (value, _) in rounded.items():
        if not get_error_bound(value) and to_fraction(value).denominator < 10**_MAX_SIGNIFICANT_DIGITS:
            texts[key] = formatter.translations.localize_numbers(str(to_fraction(value)))
    return texts


def refine_complements(operands: Mapping[str, Operand], formatter: NumberFormatter) -> dict[str, str]:
    """Return texts that sum to exactly 1, as the values of `operands` do: `0.05%`, not `0.1%`, beside `99.95%`."""
    exact_one = formatter.translations.localize_numbers(f"{1:.{_MAX_SIGNIFICANT_DIGITS}f}")
    total = Calculation[str](lambda values: apply_operator("sum", list(values.values())), exact_one)
    return refine_operands(operands, [total], formatter)


def build_division(numerator: str, denominator: str, result_text: str) -> Calculation[str]:
    """`numerator` and `denominator` are keys of operands."""
    return Calculation(lambda values: apply_operator("/", [values[numerator], values[denominator]]), result_text)


def refine_quotient(
    terms: Sequence[Sequence[Operand]], divisor: Operand, result: Number, formatter: NumberFormatter
) -> tuple[list[list[str]], str]:
    """For a sum of products over `divisor`: return the texts of each term's factors, and that of `divisor`."""
    groups = [*terms, [divisor]]
    keys = [[(row, column) for column in range(len(group))] for row, group in enumerate(groups)]

    def evaluate_quotient(values: Mapping[tuple[int, int], Number]) -> Number:
        *products, denominator = (
            reduce(lambda left, right: apply_operator("*", [left, right]), map(values.__getitem__, row)) for row in keys
        )
        return apply_operator("/", [apply_operator("sum", products), denominator])

    operands = dict(zip(chain(*keys), chain(*groups), strict=True))
    texts = refine_operands(operands, [Calculation(evaluate_quotient, formatter.format_value(result))], formatter)
    return [[texts[key] for key in row] for row in keys[:-1]], texts[keys[-1][0]]


def format_metric_operands(metric: Metric, matrix: BinaryConfusionMatrix, formatter: NumberFormatter) -> dict[str, str]:
    """Return the text of each name in the formula of `metric`."""
    operands = {
        name: Operand(matrix.compute_metric(operand), formatter.format_metric(operand, matrix))
        for name, operand in metric.inputs.items()
    }
    if metric.formula is None or all(isinstance(operand.value, int) for operand in operands.values()):
        return {name: operand.text for name, operand in operands.items()}

    def evaluate_metric(values: Mapping[str, Number]) -> Number:
        return metric.evaluate_formula({operand: values[name] for name, operand in metric.inputs.items()})

    # Not redacted: a reader must be able to compute a hidden result.
    result_text = formatter.format_unredacted_metric(metric, matrix)
    return refine_operands(operands, [Calculation(evaluate_metric, result_text)], formatter)


def _build_check[Key](
    calculation: Calculation[Key], values: Mapping[Key, Number], formatter: NumberFormatter
) -> Callable[[Mapping[Key, Number]], bool]:
    """Return a predicate: whether its argument gives the same displayed result as the exact `values`."""
    expected, displayed = calculation.evaluate(values), _parse_number(calculation.result_text, formatter)
    if displayed is None or isinstance(expected, Undefined):
        return lambda _: True
    decimals = displayed.decimals
    if displayed.value == to_fraction(expected):
        digit_count = _FRACTION_DIGITS if "/" in calculation.result_text else _EXACT_DECIMAL_DIGITS
        decimals = max(decimals, _count_decimals(displayed.value, digit_count))
    rounded = _round_number(expected, decimals)

    def check_values(displayed_values: Mapping[Key, Number]) -> bool:
        try:
            actual = calculation.evaluate(displayed_values)
        except ContentError:  # a rounded operand is outside a function's domain
            return False
        return not isinstance(actual, Undefined) and _round_number(actual, decimals) == rounded

    return check_values


def _parse_number(text: str, formatter: NumberFormatter) -> _DisplayedNumber | None:
    """Invert `formatter`. Return None for a placeholder, an undefined value or a bound such as `<1e-1000`."""
    translations = formatter.translations
    match = _NUMBER_PATTERN.search(translations.separators.delocalize_number(text))
    if match is None or "<" in text:
        return None
    is_percent = any(sign in text for sign in strip_isolates(translations.translate("percent", number=" ")).split())
    if "/" in match[0]:
        value, decimals = Fraction(match[0]), 0
    else:
        value, decimals = Fraction(number := Decimal(match[0])), max(0, -int(number.as_tuple().exponent))
    return _DisplayedNumber(value / 100 if is_percent else value, decimals + 2 * is_percent, is_percent)


def _format_operand(
    original_text: str, value: DefinedNumber, decimals: int, is_percent: bool, formatter: NumberFormatter
) -> str:
    """Format `value` like `original_text`, but rounded to `decimals`."""
    rounded = _round_number(value, decimals)
    number = number_formats.format_fixed_point(rounded * (100 if is_percent else 1), decimals - 2 * is_percent)
    if rounded == to_fraction(value) and "." in number:
        number = number_formats.strip_trailing_zeros(number)
    if "e-" in original_text:
        number = f"{Decimal(number):e}"
    number = "≈" * ("≈" in original_text and rounded != to_fraction(value)) + number
    number = formatter.translations.localize_numbers(number)
    return formatter.translations.translate("percent", number=number) if is_percent else number


def _count_decimals(value: Fraction, digit_count: int) -> int:
    """Return the decimal places at which `value` has `digit_count` significant digits."""
    if not value:
        return digit_count
    return max(0, digit_count - 1 - math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator)))


def _round_number(value: DefinedNumber, decimals: int) -> Fraction:
    numerator, denominator = to_integer_ratio(value)
    units = round_ratio_to_units(numerator, denominator, decimals)
    return Fraction(-units if numerator < 0 else units, 10**decimals)
