"""The typed decimals that match a value, for both the page and the export.

A decimal matches if it is the value rounded to two or more places, or truncated to three or more.
"""

from collections.abc import Iterable
from decimal import ROUND_UP, Context
from fractions import Fraction
from typing import NamedTuple

from tallybook.expressions.evaluator import round_to_units

DEFAULT_DECIMAL_PLACES = 2
_MAX_EXTRA_DECIMAL_PLACES = 10
_ROUND_UP_CONTEXT = Context(prec=3, rounding=ROUND_UP)


class ToleranceRange(NamedTuple):
    center: float
    tolerance: float = 0


def is_in_ranges(number: float, ranges: Iterable[ToleranceRange]) -> bool:
    return any(abs(number - center) <= tolerance for center, tolerance in ranges)


def list_roundings(value: Fraction, decimal_places: int) -> list[float]:
    """Round `value` to `decimal_places`. A tie gives both results: 1/8 gives 0.12 and 0.13."""
    scale = 10**decimal_places
    floor, remainder = divmod(value.numerator * scale, value.denominator)
    candidates = [floor] * (2 * remainder <= value.denominator) + [floor + 1] * (2 * remainder >= value.denominator)
    return [units / scale for units in candidates]


def compute_required_places(value: Fraction, minimum: int = DEFAULT_DECIMAL_PLACES) -> int:
    """Return `minimum`, or more to avoid rounding a non-integer to 0 or 1: 3 for 0.004 and for 0.998."""
    decimal_places = minimum
    while value.denominator > 1 and round_to_units(value, decimal_places) in (0, 10**decimal_places):
        decimal_places += 1
    return decimal_places


def compute_accepted_ranges(
    value: Fraction, decimal_places: int, distractors: Iterable[Fraction] = ()
) -> list[ToleranceRange]:
    """Return a range around `value`, then its coarser roundings. 2/3 gives 0.6666… ± 0.000667, and 0.67.

    The range narrows until it excludes every value in `distractors`.
    """
    min_distance = min((abs(distractor - value) for distractor in distractors if distractor != value), default=None)
    fine_decimal_places = max(decimal_places, DEFAULT_DECIMAL_PLACES) + 1
    while (
        min_distance is not None
        and min_distance * 10**fine_decimal_places < 2
        and fine_decimal_places < decimal_places + _MAX_EXTRA_DECIMAL_PLACES
    ):
        fine_decimal_places += 1
    main_range = ToleranceRange(float(value), _compute_truncation_error(value, fine_decimal_places))
    coarser = dict.fromkeys(
        rounded
        for decimals in range(decimal_places, fine_decimal_places)
        for rounded in list_roundings(value, decimals)
    )
    outside = (rounded for rounded in coarser if abs(rounded - main_range.center) > main_range.tolerance)
    return [main_range, *(ToleranceRange(rounded) for rounded in outside if abs(rounded) not in (0, 1))]


def _compute_truncation_error(value: Fraction, decimal_places: int) -> float:
    """Return the error of truncating `value` to `decimal_places`, which also bounds the error of rounding.

    The result is rounded up, since Moodle keeps only 14 digits.
    """
    remainder = abs(value.numerator) * 10**decimal_places % value.denominator
    return float(_ROUND_UP_CONTEXT.divide(remainder, value.denominator * 10**decimal_places))
