"""Arithmetic on arrays of doubles, with a bound on each element's distance from the exact value."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from tallybook import limits
from tallybook.expressions.functions import REAL_FUNCTIONS, RealFunction
from tallybook.expressions.numbers import Number, Undefined, get_error_bound, to_float, to_integer_ratio
from tallybook.expressions.real_functions import NORMAL_PRECISION_DIGITS

_RELATIVE_ROUNDING_ERROR = 1e-15
"""Several times the relative error of one operation."""
_RELATIVE_FUNCTION_ERROR = 10.0 ** (1 - NORMAL_PRECISION_DIGITS)
"""Covers a function's own error bound too, within which the exact comparison finds a tie."""
_UNDERFLOW_ERROR = 1e-300  # bounds the absolute error from underflow
_MAX_EXACT_INTEGER = 2**53
_MAX_ORDER_PRESERVING_INTEGER = 2**26
"""Unequal fractions whose numerators and denominators are below this are unequal as doubles too."""
_MAX_TERM, _MAX_TERM_COUNT = 1e20, 14
"""Arithmetic on this many terms, each zero or from 1 / `_MAX_TERM` to `_MAX_TERM`, cannot overflow or underflow."""


class FloatEstimate(NamedTuple):
    value: Any
    """Doubles, or one double for all thresholds. NaN where the exact value is certainly undefined."""
    explicit_error: Any = None
    """None if `term_count` bounds the error, or if each value is the double nearest the exact one.

    Infinite where nothing is known, and zero only where the value is an integer.
    """
    integer_bound: float | None = None
    """A bound on the magnitude, if every value is an integer that a double holds exactly."""
    is_order_exact: bool = False
    uses_threshold: Any = np.False_
    """False where the four counts alone determine the exact value."""
    term_count: float = math.inf
    """Finite if only `+`, `*` and `/` have combined this many non-negative terms, so that no digits have cancelled.

    The relative error then grows only with this count, and needs no `explicit_error`.
    """

    @property
    def has_relative_error(self) -> bool:
        return self.term_count < math.inf and not self.is_order_exact

    def compute_error_bound(self) -> Any:
        if self.integer_bound is not None:
            return 0.0
        if self.explicit_error is not None:
            return self.explicit_error
        if self.has_relative_error:
            return self.value * (self.term_count * _RELATIVE_ROUNDING_ERROR)
        error = np.abs(self.value) * _RELATIVE_ROUNDING_ERROR + _UNDERFLOW_ERROR
        return error * ~_is_small_integer(self.value) if self.is_order_exact else error


def build_integer_estimate(values: Any, max_magnitude: float, term_count: float = math.inf) -> FloatEstimate:
    return FloatEstimate(values, None, max_magnitude, True, term_count=term_count)


def build_cell_estimate(units: Any, max_units: int, unit: Fraction | None) -> FloatEstimate:
    """`units` is an integer array. `unit` is the weight of each, or None for counts."""
    if unit is None:
        return build_integer_estimate(units.astype(np.float64), max_units, term_count=1)
    values = units * float(unit)
    if 1 / _MAX_TERM <= unit <= _MAX_TERM / max(max_units, 1):
        return FloatEstimate(values, term_count=1)
    return FloatEstimate(values, values * _RELATIVE_ROUNDING_ERROR)


def build_constant_estimate(number: Number) -> FloatEstimate:
    if isinstance(number, Undefined):
        return build_integer_estimate(np.float64(np.nan), 0)
    (numerator, denominator), value = to_integer_ratio(number), np.float64(to_float(number))
    if get_error_bound(number) or not math.isfinite(value) or (numerator and not value):
        return _build_inexact_estimate(value, float(min(get_error_bound(number), Fraction(10**300))))
    term_count = 1 if not value or 1 / _MAX_TERM <= value <= _MAX_TERM else math.inf
    if numerator % denominator == 0 and abs(value) < _MAX_ORDER_PRESERVING_INTEGER:
        return build_integer_estimate(value, abs(value), term_count)
    is_order_exact = max(abs(numerator), denominator) < _MAX_ORDER_PRESERVING_INTEGER
    return FloatEstimate(value, is_order_exact=is_order_exact, term_count=term_count)


def apply_to_estimates(symbol: str, operands: Sequence[FloatEstimate]) -> FloatEstimate:
    """The array form of `evaluator.apply_operator`, for what a metric's formula can use."""
    estimate = _compute_estimate(symbol, operands)
    if all(operand.uses_threshold is np.False_ for operand in operands):
        return estimate
    uses_threshold = reduce(np.logical_or, (operand.uses_threshold for operand in operands))
    if symbol == "*":  # a zero factor cancels the other, unless that may be undefined
        for factor, other in (operands, operands[::-1]):
            is_zero = (factor.value == 0) & (factor.compute_error_bound() == 0) & ~factor.uses_threshold
            uses_threshold = uses_threshold & ~(is_zero & np.isfinite(other.compute_error_bound() + other.value))
    return estimate._replace(uses_threshold=uses_threshold)


def _compute_estimate(symbol: str, operands: Sequence[FloatEstimate]) -> FloatEstimate:
    if symbol in REAL_FUNCTIONS:
        return _apply_real_function(REAL_FUNCTIONS[symbol], *operands)
    match symbol, operands:
        case "-", [operand]:
            return _negate(operand)
        case "abs", [operand]:
            return operand._replace(value=np.abs(operand.value))
        case "min" | "max", _:
            return _select_extreme(np.minimum if symbol == "min" else np.maximum, operands)
        case "sum", _:
            return reduce(lambda total, operand: _apply_basic_operator("+", total, operand), operands)
        case "mean", _:
            return _divide(_compute_estimate("sum", operands), build_constant_estimate(len(operands)))
    if symbol in _BINARY_OPERATORS:
        return _BINARY_OPERATORS[symbol](*operands)
    return _apply_basic_operator(symbol, *operands)


def _negate(operand: FloatEstimate) -> FloatEstimate:
    error = operand.compute_error_bound() if operand.has_relative_error else operand.explicit_error
    return operand._replace(value=-operand.value, explicit_error=error, term_count=math.inf)


def _is_small_integer(values: Any) -> Any:
    return (values == np.rint(values)) & (np.abs(values) < _MAX_ORDER_PRESERVING_INTEGER)


def _build_inexact_estimate(value: Any, error: Any, is_undefined: Any = False, is_exact: Any = False) -> FloatEstimate:
    """Overflow, or division by a possible zero, gives an infinite error bound."""
    error = error * (1 + _RELATIVE_ROUNDING_ERROR) + np.abs(value) * _RELATIVE_ROUNDING_ERROR + _UNDERFLOW_ERROR
    is_unknown = ~np.isfinite(error)
    if np.any(is_exact):
        error = np.where(is_exact, 0.0, error)
    if np.any(is_unknown):
        value, error = np.where(is_unknown, 0.0, value), np.where(is_unknown, np.inf, error)
    return FloatEstimate(np.where(is_undefined, np.nan, value) if np.any(is_undefined) else value, error)


def _apply_basic_operator(symbol: str, a: FloatEstimate, b: FloatEstimate) -> FloatEstimate:
    value = a.value * b.value if symbol == "*" else a.value + b.value if symbol == "+" else a.value - b.value
    term_count = math.inf if symbol == "-" else a.term_count + b.term_count
    if a.integer_bound is not None and b.integer_bound is not None:
        max_magnitude = a.integer_bound * b.integer_bound if symbol == "*" else a.integer_bound + b.integer_bound
        if max_magnitude < _MAX_EXACT_INTEGER:
            return build_integer_estimate(value, max_magnitude, term_count)
    if term_count <= _MAX_TERM_COUNT:
        return FloatEstimate(value, term_count=term_count)
    a_error, b_error = a.compute_error_bound(), b.compute_error_bound()
    error = np.abs(a.value) * b_error + (np.abs(b.value) + b_error) * a_error if symbol == "*" else a_error + b_error
    is_exact = (a_error == 0) & (b_error == 0) & (np.abs(value) < _MAX_EXACT_INTEGER)
    if symbol == "*":
        is_exact = is_exact | ((a_error == 0) & (a.value == 0)) | ((b_error == 0) & (b.value == 0))
    return _build_inexact_estimate(value, error, np.isnan(a.value) | np.isnan(b.value), is_exact)


def _divide(a: FloatEstimate, b: FloatEstimate) -> FloatEstimate:
    term_count = a.term_count + b.term_count
    if a.integer_bound is not None and b.integer_bound is not None:
        is_small = max(a.integer_bound, b.integer_bound) < _MAX_ORDER_PRESERVING_INTEGER
        term_count = 1 if term_count < math.inf else math.inf  # the quotient is rounded only once
        return FloatEstimate(_divide_or_nan(a.value, b.value), is_order_exact=is_small, term_count=term_count)
    if term_count <= _MAX_TERM_COUNT:
        return FloatEstimate(_divide_or_nan(a.value, b.value), term_count=term_count)
    value, a_error, b_error = a.value / b.value, a.compute_error_bound(), b.compute_error_bound()
    error = (a_error + np.abs(value) * b_error) / np.maximum(np.abs(b.value) - b_error, 0.0)
    is_undefined = np.isnan(a.value) | np.isnan(b.value) | ((b_error == 0) & (b.value == 0))
    return _build_inexact_estimate(value, error, is_undefined, (a_error == 0) & (a.value == 0))


def _divide_or_nan(numerators: Any, denominators: Any) -> Any:
    return numerators / np.where(denominators == 0, np.nan, denominators)


def _raise_to_power(base: FloatEstimate, exponent: FloatEstimate) -> FloatEstimate:
    if np.ndim(exponent.value) == 0 and exponent.compute_error_bound() == 0 and abs(exponent.value) <= limits.MAX_POWER:
        return _raise_to_integer_power(base, int(exponent.value))
    logarithm = _compute_estimate("ln", [base])
    power = _compute_estimate("exp", [_apply_basic_operator("*", exponent, logarithm)])
    # A base that is not positive has no logarithm. Zero to a positive power is zero; the rest stay unknown.
    is_zero = (base.value == 0) & (base.compute_error_bound() == 0) & (exponent.value > exponent.compute_error_bound())
    error = np.where(is_zero, 0.0, power.explicit_error)
    is_undefined = np.isnan(base.value) | np.isnan(exponent.value)
    return _build_inexact_estimate(np.where(is_zero, 0.0, power.value), error, is_undefined, is_zero)


def _raise_to_integer_power(base: FloatEstimate, exponent: int) -> FloatEstimate:
    if exponent < 0:
        return _divide(build_constant_estimate(1), _raise_to_integer_power(base, -exponent))
    if exponent == 0:  # 0 × base + 1 stays undefined where `base` is
        zero = _apply_basic_operator("*", base, build_constant_estimate(0))
        return _apply_basic_operator("+", zero, build_constant_estimate(1))
    if exponent == 1:
        return base
    half = _raise_to_integer_power(base, exponent // 2)
    square = _apply_basic_operator("*", half, half)
    return _apply_basic_operator("*", square, base) if exponent % 2 else square


def _round_half_up(operand: FloatEstimate, decimals: FloatEstimate) -> FloatEstimate:
    scale = 10.0**decimals.value
    magnitude = np.abs(operand.value) * scale
    radius = operand.compute_error_bound() * scale + magnitude * _RELATIVE_ROUNDING_ERROR
    low, high = np.floor(magnitude - radius + 0.5), np.floor(magnitude + radius + 0.5)
    value, is_undefined = np.copysign(high / scale, operand.value), np.isnan(operand.value) | np.isnan(decimals.value)
    is_valid = decimals.compute_error_bound() == 0
    is_small = (scale >= 1) & (np.maximum(high, scale) < _MAX_ORDER_PRESERVING_INTEGER)
    if np.all(is_undefined | ((low == high) & is_valid & is_small)):
        return FloatEstimate(value, is_order_exact=True)
    return _build_inexact_estimate(value, np.where(is_valid, (high - low) / scale, np.inf), is_undefined)


def _select_extreme(select: np.ufunc, operands: Sequence[FloatEstimate]) -> FloatEstimate:
    value = reduce(select, (operand.value for operand in operands))
    if all(operand.integer_bound is not None for operand in operands):
        return build_integer_estimate(value, max(operand.integer_bound or 0 for operand in operands))
    if all(operand.is_order_exact and not np.any(operand.uses_threshold) for operand in operands):
        is_small = all((operand.integer_bound or 0) < _MAX_ORDER_PRESERVING_INTEGER for operand in operands)
        return FloatEstimate(value, is_order_exact=is_small)
    error = reduce(np.maximum, (operand.compute_error_bound() for operand in operands))
    return _build_inexact_estimate(value, error, np.isnan(value))


def _apply_real_function(function: RealFunction, operand: FloatEstimate) -> FloatEstimate:
    domain, error = function.domain, operand.compute_error_bound()
    low, high = operand.value - error, operand.value + error
    if domain.is_closed:
        is_inside, is_outside = low >= domain.low, high < domain.low
    else:
        is_inside, is_outside = (low > domain.low) & (high < domain.high), (high <= domain.low) | (low >= domain.high)
    # 0.5 is in every domain. The function's extremes are at the ends of each interval, or at zero.
    low, high = np.where(is_inside, low, 0.5), np.where(is_inside, high, 0.5)
    points = [low, high, np.clip(0.0, low, high)] if np.any((low < 0) & (high > 0)) else [low, high]
    results = [function.compute_array(point) for point in points]
    lowest, highest = reduce(np.minimum, results), reduce(np.maximum, results)
    # Where the result crosses zero, its error is absolute: it comes from rounding the argument.
    magnitude = np.abs(highest) + (function.limits[0] < 0) / 100
    radius = highest - lowest + magnitude * _RELATIVE_FUNCTION_ERROR
    return _build_inexact_estimate(highest, np.where(is_inside, radius, np.inf), is_outside | np.isnan(operand.value))


_BINARY_OPERATORS = {"/": _divide, "^": _raise_to_power, "round": _round_half_up}
