"""Vectors of doubles, for data columns. A result is exact where that can be proved, and else has an error bound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from tallybook.diagnostics import ContentError
from tallybook.expressions.evaluator import apply_operator, locate_quantile
from tallybook.expressions.functions import REAL_FUNCTIONS
from tallybook.expressions.numbers import (
    COMPARISONS,
    Approximate,
    Number,
    Undefined,
    get_error_bound,
    to_fraction,
)
from tallybook.stats.float_estimates import (
    FloatEstimate,
    apply_to_estimates,
    build_constant_estimate,
    build_integer_estimate,
)

_MAX_DECIMAL_PLACES = 12
_MAX_SCALED_MAGNITUDE = 2**50
_SAMPLE_SIZE = 100
_MAX_EXACT_ELEMENTS = 10_000
_NO_FINITE_VALUE = Undefined("element")
_SUMMATION_ERROR = 1e-14
"""Bounds the relative error of NumPy's pairwise summation."""


@dataclass(frozen=True, eq=False)
class FloatVector:
    estimate: FloatEstimate
    """NaN for an undefined element."""
    decimal_places: int | None = None
    """Set if every exact element is a multiple of 10 ** -`decimal_places`."""
    undefined: Undefined = _NO_FINITE_VALUE
    """The value of its undefined elements."""
    is_data: bool = False
    """Whether each exact element is the shortest decimal that converts to its double."""

    def __len__(self) -> int:
        return len(self.estimate.value)

    @classmethod
    def from_column(cls, values: Any) -> FloatVector:
        """`values` are finite doubles."""
        places = _count_decimal_places(values)
        bound = float(np.abs(values).max(initial=0))
        estimate = build_integer_estimate(values, bound) if places == 0 else FloatEstimate(values)
        return cls(estimate, places, is_data=True)


def apply_elementwise(symbol: str, values: Sequence[Number | list[Number] | FloatVector]) -> FloatVector:
    operands = list(map(_to_float_vector, values))
    estimates = [operand.estimate for operand in operands]
    with np.errstate(all="ignore"):
        if symbol in COMPARISONS:
            estimate = _compare(symbol, *estimates)
        else:
            estimate = _center_estimate(symbol, estimates, apply_to_estimates(symbol, estimates))
            estimate = _resolve_unknown_elements(symbol, operands, estimate)
    places = 0 if symbol in COMPARISONS else _infer_decimal_places(symbol, operands)
    reasons = (operand.undefined for operand in operands if np.isnan(operand.estimate.value).any())
    own_reason = REAL_FUNCTIONS[symbol].domain.undefined_reason if symbol in REAL_FUNCTIONS else ""
    default = Undefined(own_reason or ("zero" if symbol == "/" else "element"))
    return FloatVector(estimate, places, next(reasons, default))


def reduce_vector(symbol: str, vector: FloatVector, arguments: Sequence[Number]) -> Number:
    """`arguments` has the probability of a `quantile`."""
    values = vector.estimate.value
    if not len(values):
        return apply_operator(symbol, arguments)
    if np.isnan(values).any():
        return vector.undefined
    if symbol == "sum":
        return _compute_sum(vector)
    if symbol == "mean":
        return apply_operator("/", [_compute_sum(vector), len(values)])
    if symbol == "sd":
        if len(values) < 2:
            return Undefined("spread")
        deviations = apply_elementwise("-", [vector, reduce_vector("mean", vector, ())])
        squares = reduce_vector("sum", apply_elementwise("*", [deviations, deviations]), ())
        return apply_operator("sqrt", [apply_operator("/", [squares, len(values) - 1])])
    if symbol in ("min", "max"):
        return _get_order_statistic(vector, float(values.min() if symbol == "min" else values.max()))
    probability = Fraction(1, 2) if symbol == "median" else arguments[0]
    if isinstance(probability, Undefined) or (position := locate_quantile(len(values), probability)) is None:
        return apply_operator("quantile", [0, probability])
    indexes = [math.floor(position), math.ceil(position)]
    neighbours = [_get_order_statistic(vector, value) for value in np.partition(values, indexes)[indexes].tolist()]
    return apply_operator("quantile", [*neighbours, position - indexes[0]])


def _center_estimate(symbol: str, operands: Sequence[FloatEstimate], estimate: FloatEstimate) -> FloatEstimate:
    """An estimate of a function is its upper end. Use the function's value, which the same error bound covers."""
    if (symbol != "^" and symbol not in REAL_FUNCTIONS) or estimate.explicit_error is None:
        return estimate
    is_known = np.isfinite(estimate.value + estimate.explicit_error)
    arguments = [np.where(is_known, operand.value, 0.5) for operand in operands]
    values = np.power(*arguments) if symbol == "^" else REAL_FUNCTIONS[symbol].compute_array(*arguments)
    return estimate._replace(value=np.where(is_known, values, estimate.value))


def _resolve_unknown_elements(symbol: str, operands: Sequence[FloatVector], estimate: FloatEstimate) -> FloatEstimate:
    """Use the exact evaluator where doubles cannot decide, as for the square root of a possible zero."""
    if estimate.explicit_error is None or not np.any(is_unknown := np.isinf(estimate.explicit_error)):
        return estimate
    shape, scales = estimate.value.shape, list(map(_get_exact_scale, operands))
    is_unknown = np.broadcast_to(is_unknown, shape) & ~np.isnan(estimate.value)
    arrays = [each for operand in operands for each in (operand.estimate.value, operand.estimate.compute_error_bound())]
    rows = list(zip(*(np.broadcast_to(each, shape)[is_unknown].tolist() for each in arrays), strict=True))
    if len(distinct_rows := set(rows)) > _MAX_EXACT_ELEMENTS:
        raise ContentError(f"`{symbol}` leaves the range or precision of a double in these rows", "Rescale the column.")
    results = {}
    for row in distinct_rows:
        numbers = list(map(_to_number, operands, scales, row[::2], row[1::2], strict=True))
        result = build_constant_estimate(apply_operator(symbol, numbers))
        error = float(result.compute_error_bound())
        results[row] = (float(result.value) if math.isfinite(error) else math.nan), error
    values, errors = estimate.value.copy(), np.broadcast_to(estimate.explicit_error, shape).copy()
    values[is_unknown], errors[is_unknown] = np.array([results[row] for row in rows]).reshape(-1, 2).T
    return FloatEstimate(values, errors)


def _count_decimal_places(values: Any) -> int | None:
    def is_multiple(doubles: Any, places: int) -> bool:
        scaled = np.rint(doubles * 10**places)
        return bool(np.all(scaled / 10**places == doubles) and np.abs(scaled).max(initial=0) < _MAX_SCALED_MAGNITUDE)

    with np.errstate(over="ignore"):
        candidates = (places for places in range(_MAX_DECIMAL_PLACES + 1) if is_multiple(values[:_SAMPLE_SIZE], places))
        return next((places for places in candidates if is_multiple(values, places)), None)


def _to_float_vector(value: Number | list[Number] | FloatVector) -> FloatVector:
    """A number becomes a vector with no axis, which NumPy broadcasts."""
    if isinstance(value, FloatVector):
        return value
    if isinstance(value, list):
        estimates = list(map(build_constant_estimate, value))
        doubles = np.array([estimate.value for estimate in estimates], np.float64)
        errors = np.array([estimate.compute_error_bound() for estimate in estimates], np.float64)
        undefined = next((element for element in value if isinstance(element, Undefined)), _NO_FINITE_VALUE)
        return FloatVector(FloatEstimate(doubles, errors), undefined=undefined)
    if isinstance(value, Undefined):
        return FloatVector(build_constant_estimate(value), undefined=value)
    denominator = to_fraction(value).denominator
    places = (count for count in range(_MAX_DECIMAL_PLACES + 1) if 10**count % denominator == 0)
    return FloatVector(build_constant_estimate(value), None if get_error_bound(value) else next(places, None))


def _infer_decimal_places(symbol: str, operands: Sequence[FloatVector]) -> int | None:
    places = [operand.decimal_places for operand in operands if operand.decimal_places is not None]
    if len(places) < len(operands):
        return None
    if symbol == "*":
        return sum(places) if sum(places) <= _MAX_DECIMAL_PLACES else None
    return max(places) if symbol in ("+", "-", "abs", "min", "max", "sum") else None


def _compare(symbol: str, left: FloatEstimate, right: FloatEstimate) -> FloatEstimate:
    """As in `evaluate_comparison`, values that differ by less than their error bounds are equal."""
    difference = left.value - right.value
    if left.explicit_error is not None or right.explicit_error is not None:
        is_tied = np.abs(difference) <= left.compute_error_bound() + right.compute_error_bound()
        difference = np.where(is_tied, 0.0, difference)
    return build_integer_estimate(np.where(np.isnan(difference), np.nan, COMPARISONS[symbol](difference, 0)), 1)


def _get_exact_scale(vector: FloatVector) -> int | None:
    """Return a power of ten that makes each element an integer that rounding recovers, or None."""
    if vector.decimal_places is None:
        return None
    scale: int = 10**vector.decimal_places
    if vector.is_data or vector.estimate.integer_bound is not None:
        return scale if vector.is_data else 1
    is_small = np.abs(vector.estimate.value).max() * scale < _MAX_SCALED_MAGNITUDE
    return scale if is_small and np.max(vector.estimate.compute_error_bound()) * scale < 0.25 else None


def _compute_sum(vector: FloatVector) -> Number:
    values = vector.estimate.value
    if scale := _get_exact_scale(vector):
        high, low = np.divmod(np.rint(values * scale).astype(np.int64), 2**32)  # one sum could overflow
        total = int(high.sum()) * 2**32 + int(low.sum())
        return total if scale == 1 else Fraction(total, scale)
    with np.errstate(over="ignore"):
        error = np.sum(vector.estimate.compute_error_bound() + np.abs(values) * _SUMMATION_ERROR)
        return Approximate(Fraction(values.sum()), Fraction(error)) if np.isfinite(error) else _NO_FINITE_VALUE


def _get_order_statistic(vector: FloatVector, value: float) -> Number:
    """Return the element whose double is `value`. Any element within its error bound could take its rank."""
    errors = np.broadcast_to(vector.estimate.compute_error_bound(), len(vector))
    error = errors[np.abs(vector.estimate.value - value) <= errors].max()
    return _to_number(vector, _get_exact_scale(vector), value, float(error))


def _to_number(vector: FloatVector, exact_scale: int | None, value: float, error: float) -> Number:
    if exact_scale:
        return round(value) if exact_scale == 1 else Fraction(round(value * exact_scale), exact_scale)
    return to_fraction(value) if vector.is_data else Approximate(Fraction(value), Fraction(error))
