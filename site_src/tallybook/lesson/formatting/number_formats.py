"""The text forms of a single number. `NumberFormatter` selects among them."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import count

from tallybook.course.localization import ISOLATE_CHARACTERS
from tallybook.course.translations import Translations
from tallybook.expressions.evaluator import round_ratio_to_units, round_to_units
from tallybook.expressions.numbers import (
    VANISHING_EXPONENT,
    Approximate,
    DefinedNumber,
    Number,
    Ratio,
    RootRatio,
    Undefined,
    Underflow,
    get_error_bound,
    to_fraction,
    to_integer_ratio,
)

ScalarValue = Number | str
MAX_DISPLAYED_DENOMINATOR = 1000
_EXPONENT_PADDING = re.compile(r"e\+?(-?)0*")
_SCIENTIFIC_NOTATION_DIGITS = 7
"""Below 1e-7, a run of zeros is harder to read than an exponent."""
_MAX_DECIMAL_PLACES = 40
_MAX_DISTINGUISHING_PLACES = 20
_TIE_GUARD_DIGITS = 6
"""A value within its error bound of a half rounds up, if that bound is this many digits below the last one shown."""


def format_shortest_float(score: float) -> str:
    """The shortest text that reads back as this double, so no two look alike."""
    text = repr(score + 0.0)  # adding zero turns -0.0 into 0.0
    return strip_exponent_padding(text) if "e" in text else text.removesuffix(".0")


def strip_exponent_padding(number: str) -> str:
    """1e-05 becomes 1e-5."""
    return _EXPONENT_PADDING.sub(r"e\1", number)


def format_value(value: ScalarValue, translations: Translations) -> str:
    """The default format: exact where that is readable, and otherwise marked with `≈`."""
    if isinstance(value, (int, str)):
        return str(value)
    if isinstance(value, float):
        return format_shortest_float(value)
    if isinstance(value, Undefined):
        return translations.translate("undefined")
    if isinstance(value, Ratio):
        divisor = math.gcd(value.numerator, value.denominator)
        numerator, denominator = value.numerator // divisor, value.denominator // divisor
        if denominator <= MAX_DISPLAYED_DENOMINATOR:
            return f"{numerator}/{denominator}" if denominator > 1 else str(numerator)
        return format_approximate(value)
    if isinstance(value, (Approximate, RootRatio)):
        return format_short_decimal(value)
    if 10**12 % value.denominator == 0:
        return strip_trailing_zeros(format_fixed_point(value, 12))
    return str(value) if value.denominator <= MAX_DISPLAYED_DENOMINATOR else format_approximate(value)


def format_short_decimal(value: DefinedNumber) -> str:
    """`0.96`, or `≈0.938`."""
    if is_exact_at_precision(value, 3):
        return strip_trailing_zeros(format_fixed_point(value, 3))
    return format_approximate(value)


def format_approximate(value: DefinedNumber, decimals: int = 3) -> str:
    return ("" if isinstance(value, Underflow) else "≈") + format_decimal(value, decimals)


def format_decimal(value: DefinedNumber, decimals: int, scale: int = 1) -> str:
    """Add to `decimals` if `value` would round to 0 or 1. A percentage has `scale` 100."""
    if isinstance(value, Underflow):
        return f"<1e{VANISHING_EXPONENT + round(math.log10(scale))}"
    numerator, denominator = to_integer_ratio(value)
    error, error_denominator = get_error_bound(value).as_integer_ratio()
    if error and _is_within_error(numerator, denominator, value):
        numerator = 0
    if numerator and 0 < error * scale * 10 ** (decimals + _TIE_GUARD_DIGITS) < error_denominator:
        upper_bound = abs(numerator) * error_denominator + error * denominator
        units = round_ratio_to_units(upper_bound * scale, denominator * error_denominator, decimals)
    else:
        units = round_ratio_to_units(numerator * scale, denominator, decimals)
    if units in (0, scale * 10**decimals):
        if not units and 0 < abs(numerator) * 10**_SCIENTIFIC_NOTATION_DIGITS < denominator:
            return _format_scientific(Fraction(numerator * scale, denominator))
        decimals = compute_nondegenerate_places(value, decimals, scale)
        units = round_ratio_to_units(numerator * scale, denominator, decimals)
    return _format_units(units, decimals, numerator < 0)


def format_decimal_cell(cell: Fraction) -> str:
    """Exact if it has at most three decimals, and otherwise rounded to three significant digits or a whole number."""
    if is_exact_at_precision(cell, 3):
        return format_short_decimal(cell)
    decimals = max(0, 2 - math.floor(math.log10(abs(cell))))
    return format_approximate(cell, decimals)


def format_decimal_column(values: list[DefinedNumber]) -> list[str]:
    decimals = compute_distinguishing_places(values, 3)
    decimals = max([decimals, *(min(compute_nondegenerate_places(value, 3), 8) for value in values)])
    return [
        format_decimal(each, decimals) if is_exact_at_precision(each, decimals) else format_approximate(each, decimals)
        for each in values
    ]


def compute_distinguishing_places(values: Sequence[DefinedNumber], min_decimals: int) -> int:
    """Return the fewest decimal places, from `min_decimals`, at which no two unequal `values` round alike.

    Values that differ only in digits that their error bounds affect are equal.
    """

    def count_distinct(decimals: int) -> int:
        return len({(-1 if ratio[0] < 0 else 1) * round_ratio_to_units(*ratio, decimals) for ratio in ratios})

    ratios = list(map(to_integer_ratio, values))
    error = max((value.error for value in values if isinstance(value, Approximate)), default=0)
    candidates = range(_MAX_DISTINGUISHING_PLACES, min_decimals, -1)
    reliable = (decimals for decimals in candidates if 100 * error * 10**decimals < 1)
    distinct_count = count_distinct(next(reliable, min_decimals))
    return next(decimals for decimals in count(min_decimals) if count_distinct(decimals) >= distinct_count)


def compute_nondegenerate_places(value: DefinedNumber, decimals: int, scale: int = 1) -> int:
    """0.9999 needs four places, and 99.99% two. An amount such as 0.9 rows may still round to 1."""
    numerator, denominator = to_integer_ratio(value)
    may_be_one = decimals == 0 and scale == 1 and (numerator < 0 or isinstance(value, Fraction))
    while decimals < _MAX_DECIMAL_PLACES:
        units = round_ratio_to_units(numerator * scale, denominator, decimals)
        if units and (may_be_one or units != scale * 10**decimals):
            break
        if _is_within_error(min(abs(numerator), abs(abs(numerator) - denominator)), denominator, value):
            break  # it is 0 or ±1
        decimals += 1
    return decimals


def _is_within_error(numerator: int, denominator: int, value: DefinedNumber) -> bool:
    """Return whether the magnitude of `numerator` / `denominator` is at most the error bound of `value`."""
    error, error_denominator = get_error_bound(value).as_integer_ratio()
    return abs(numerator) * error_denominator <= error * denominator


def is_exact_at_precision(value: DefinedNumber, decimals: int) -> bool:
    """A `RootRatio` is expanded to so many digits that it can end in zeros only if it is exact."""
    if isinstance(value, Approximate) and (value.error or isinstance(value, Underflow)):
        return False
    numerator, denominator = to_integer_ratio(value)
    scale: int = 10**decimals
    return numerator * scale % denominator == 0


def format_fraction(value: DefinedNumber, translations: Translations, reduced: bool = True) -> str:
    """An exact average precision can have thousands of digits, and stays a decimal."""
    if isinstance(value, Ratio) and not reduced and value.denominator < 10**30:
        return f"{value.numerator}/{value.denominator}"
    is_plain = reduced and not get_error_bound(value) and to_fraction(value).denominator < 10**30
    return str(to_fraction(value)) if is_plain else format_value(value, translations)


def format_fixed_point(value: DefinedNumber, decimals: int) -> str:
    """Round half away from zero."""
    numerator, denominator = to_integer_ratio(value)
    return _format_units(round_ratio_to_units(numerator, denominator, decimals), decimals, numerator < 0)


def _format_units(units: int, decimals: int, is_negative: bool) -> str:
    """Format `units` × 10 ** -`decimals`."""
    digits, sign = str(units).rjust(decimals + 1, "0"), "-" if is_negative and units else ""
    return sign + (f"{digits[:-decimals]}.{digits[-decimals:]}" if decimals else digits)


def strip_trailing_zeros(number: str) -> str:
    return number.rstrip("0").removesuffix(".")


def capitalize_first_letter(text: str) -> str:
    start = len(text) - len(text.lstrip(ISOLATE_CHARACTERS))
    return text[:start] + text[start : start + 1].upper() + text[start + 1 :]


def _format_scientific(exact: Fraction) -> str:
    """Works for a p-value far too small for a double."""
    exponent = math.floor(math.log10(abs(exact.numerator)) - math.log10(exact.denominator))
    if round_to_units(exact * 10**-exponent, 1) >= 100:
        exponent += 1
    return f"{format_fixed_point(exact * 10**-exponent, 1)}e{exponent}"
