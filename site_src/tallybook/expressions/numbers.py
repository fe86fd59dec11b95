"""The numeric types of a result, and their exact comparison.

A count is an `int`. A score or threshold is a `float`. An amount, such as a cost or an expected count, is a `Fraction`.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum, auto
from fractions import Fraction
from typing import Any

PRECISION_DIGITS = 60
"""The decimal digits to which a root or a logarithm is computed."""
VANISHING_EXPONENT = -1000
_ROOT_SCALE: int = 10**PRECISION_DIGITS
EPSILON = Fraction(1, _ROOT_SCALE)
_NO_ERROR = Fraction()


class Unit(StrEnum):
    """What a value measures. `quantities` infers it for an expression."""

    PROPORTION = auto()
    """A proportion or a difference of proportions: the only unit that `format: percent` applies to."""
    COUNT = auto()
    NUMBER = auto()
    CONSTANT = auto()
    """A typed number, which takes the unit of the other operand, as in `1 - recall`."""


@dataclass(slots=True, unsafe_hash=True)
class Ratio:
    """Unreduced, because 2 of 4 and 200 of 400 have different intervals. `denominator` is positive."""

    numerator: int
    denominator: int
    is_row_proportion: bool = False
    """Whether it is `numerator` of `denominator` observed rows."""
    unit: Unit = field(default=Unit.NUMBER, compare=False)

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.numerator, self.denominator


@dataclass(slots=True, unsafe_hash=True)
class RootRatio:
    """`numerator` / sqrt(`radicand`)"""

    numerator: int | Fraction
    radicand: int | Fraction

    def as_integer_ratio(self) -> tuple[int, int]:
        """Truncate to `PRECISION_DIGITS`."""
        magnitude = math.isqrt(self.numerator**2 * _ROOT_SCALE**2 // self.radicand)
        return magnitude if self.numerator > 0 else -magnitude, _ROOT_SCALE


@dataclass(slots=True, unsafe_hash=True)
class Approximate:
    """A value that prints as a decimal. The true value is within `error` of `value`, and `error` may be zero."""

    value: Fraction
    error: Fraction = _NO_ERROR
    unit: Unit = field(default=Unit.NUMBER, compare=False)

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.value.as_integer_ratio()


@dataclass(slots=True, unsafe_hash=True, kw_only=True)
class Underflow(Approximate):
    """A positive number too small to expand. `value` is only an upper bound; `logarithm` is its natural logarithm."""

    logarithm: Approximate


@dataclass(slots=True, unsafe_hash=True)
class Undefined:
    reason: str
    """A key under `divisor` in words.yaml."""
    subject: str = ""
    """The class or group that caused it, if the value aggregates several."""
    details: frozendict[str, int] = frozendict()
    """Values for the placeholders in the reason's phrase."""


DefinedNumber = int | float | Ratio | RootRatio | Approximate | Fraction  # last, as its `isinstance` check is slow
Number = Undefined | DefinedNumber

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}


def assign_unit(number: Number, unit: Unit) -> Number:
    """Return `number` with `unit`. The other types never print as percentages, so they carry none."""
    if not isinstance(number, (Ratio, Approximate)) or number.unit is unit:
        return number
    if isinstance(number, Ratio):
        return Ratio(number.numerator, number.denominator, number.is_row_proportion, unit)
    if isinstance(number, Underflow):
        return replace(number, unit=unit)
    return Approximate(number.value, number.error, unit)


def get_unit(number: Number) -> Unit:
    return number.unit if isinstance(number, Ratio | Approximate) else Unit.NUMBER


def to_ratio(exact: int | Fraction) -> Ratio:
    return Ratio(*exact.as_integer_ratio())


def approximate_float(value: float, digits: int = 12) -> Approximate:
    """Wrap a floating-point `value` that is accurate to `digits` significant digits."""
    return Approximate(Fraction(value), abs(Fraction(value)) / 10**digits)


def exponentiate(logarithm: Approximate) -> Approximate:
    """Return e ** `logarithm` without underflow, or an `Underflow` below 10 ** `VANISHING_EXPONENT`."""
    if logarithm.value < VANISHING_EXPONENT * math.log(10):
        return Underflow(Fraction(10) ** VANISHING_EXPONENT, logarithm=logarithm)
    value = Fraction(Decimal(float(logarithm.value)).exp())
    return Approximate(value, value * logarithm.error)


def _compute_log(number: DefinedNumber) -> float:
    """Return ln(`number`) for ordering, or -inf if `number` <= 0."""
    if isinstance(number, Underflow):
        return float(number.logarithm.value)
    numerator, denominator = to_integer_ratio(number)
    return math.log(numerator) - math.log(denominator) if numerator > 0 else -math.inf


def get_error_bound(number: DefinedNumber) -> Fraction:
    """Return the maximum absolute error of `to_fraction(number)`."""
    if isinstance(number, Approximate):
        return number.error
    return EPSILON if isinstance(number, RootRatio) else _NO_ERROR


def to_fraction(number: DefinedNumber) -> Fraction:
    """Return the exact value. A root is truncated, and a float is its shortest decimal: 3/10 for 0.3."""
    if isinstance(number, Approximate):
        return number.value
    return number if type(number) is Fraction else Fraction(*to_integer_ratio(number))


def find_equal_integer(number: DefinedNumber) -> int | None:
    """Return the integer that equals `number` within its error bound, if there is one."""
    nearest = round(to_fraction(number))
    return nearest if evaluate_comparison(number, "==", nearest) else None


def to_float(number: DefinedNumber) -> float:
    if isinstance(number, float):
        return number
    numerator, denominator = to_integer_ratio(number)
    try:
        return numerator / denominator
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def to_float_or_none(number: Number) -> float | None:
    return None if isinstance(number, Undefined) else to_float(number)


def evaluate_comparison(left: Number, comparison: str, right: Number) -> bool:
    """False if either operand is undefined. An operand compared with a score is converted to a float.

    Values that differ by less than their error bounds are equal, so rounding never makes `<` true.
    """
    if isinstance(left, Undefined) or isinstance(right, Undefined):
        return False
    compare = COMPARISONS[comparison]
    if isinstance(left, Underflow) or isinstance(right, Underflow):
        return bool(compare(_compute_log(left), _compute_log(right)))
    if isinstance(left, float) or isinstance(right, float):
        return bool(compare(to_float(left), to_float(right)))
    if isinstance(left, Approximate) or isinstance(right, Approximate):
        difference = to_fraction(left) - to_fraction(right)
        return bool(compare(difference if abs(difference) > get_error_bound(left) + get_error_bound(right) else 0, 0))
    if isinstance(left, RootRatio) or isinstance(right, RootRatio):
        left, right = _compute_signed_square(left), _compute_signed_square(right)
    (numerator, denominator), (other_numerator, other_denominator) = to_integer_ratio(left), to_integer_ratio(right)
    return bool(compare(numerator * other_denominator, other_numerator * denominator))


def to_integer_ratio(number: DefinedNumber) -> tuple[int, int]:
    """Return a numerator and a positive denominator, without the cost of a `Fraction`."""
    return (Decimal(repr(number)) if isinstance(number, float) else number).as_integer_ratio()


def _compute_signed_square(number: DefinedNumber) -> Fraction:
    if isinstance(number, RootRatio):
        return Fraction(number.numerator**2, number.radicand) * (1 if number.numerator > 0 else -1)
    exact = to_fraction(number)
    return exact * abs(exact)
