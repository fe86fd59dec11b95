"""Validate the `count` and `weight` columns, and convert them to integers."""

import math
from collections.abc import Sequence
from fractions import Fraction

lazy import numpy as np

from tallybook import limits
from tallybook.datasets import arrays
from tallybook.datasets.errors import InvalidRowError
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE
from tallybook.stats.row_weights import RowWeights, WeightScale

_MAX_WEIGHT_DIGITS = 15
"""A double represents every decimal of this many digits exactly enough to recover it."""
_MAX_TOTAL_DIGITS = 18
"""Sums of units, resampled ones included, fit a 64-bit integer."""
_MAX_DECIMAL_PLACES = 300


def encode_counts(values: Sequence[float]) -> Sequence[int]:
    _require_valid_range(values, "count")
    counts: Sequence[int]
    if len(values) > MAX_PURE_PYTHON_SIZE:
        counts = arrays.as_numpy(values).astype("int64").data
    else:
        counts = list(map(int, values))
    if not arrays.are_equal(counts, values):
        row = next(row for row, value in enumerate(values) if value % 1)
        hint = "Correct it. If the numbers are case weights, give them as `weight` instead of `count`."
        raise InvalidRowError(row, f"the count {values[row]!r} is not a whole number", hint)
    if (total := _sum_floats(values)) > limits.MAX_COUNT:
        message = f"the counts sum to {total:,.0f}, over the limit of {limits.MAX_COUNT:,}"
        raise InvalidRowError(0, message, "Check that this column holds counts.")
    return counts


def encode_weights(values: Sequence[float]) -> RowWeights:
    _require_valid_range(values, "weight")
    return quantize_weights(values)


def quantize_weights(values: Sequence[float]) -> RowWeights:
    """Round to a common decimal place, keeping 15 digits of the largest weight. A positive weight stays positive."""
    is_large = len(values) > MAX_PURE_PYTHON_SIZE
    largest = float(arrays.as_numpy(values).max()) if is_large else max(values, default=0)
    decimal_places = min(
        _MAX_WEIGHT_DIGITS - math.floor(math.log10(largest or 1)) - 1,
        _MAX_TOTAL_DIGITS - math.floor(math.log10(_sum_floats(values) or 1)) - 1,
        _MAX_DECIMAL_PLACES,
    )
    units: Sequence[int]
    if is_large:
        array = arrays.as_numpy(values)
        rounded = np.rint(scaled := array * 10.0**decimal_places, out=scaled).astype("int64")
        divisor = int(np.gcd.reduce(np.maximum(rounded, array > 0, out=rounded))) or 1
        units = np.floor_divide(rounded, divisor, out=rounded).data
    else:
        rounded = [max(round(value * 10.0**decimal_places), int(value > 0)) for value in values]
        divisor = math.gcd(*rounded) or 1
        units = [value // divisor for value in rounded]
    return RowWeights(units, WeightScale(divisor / Fraction(10) ** decimal_places))


def _require_valid_range(values: Sequence[float], role: str) -> None:
    for comparison, bound, problem in (("<", 0, "is negative"), (">", limits.MAX_COUNT, "is too large")):
        if (row := arrays.compare_elementwise(values, comparison, bound).find(1)) >= 0:
            hint = f"Give a {role} from 0 to {limits.MAX_COUNT:,}, or exclude the row."
            raise InvalidRowError(row, f"the {role} {values[row]:g} {problem}", hint)
    if not _sum_floats(values):
        raise InvalidRowError(0, f"every {role} is 0", f"Give at least one row a positive {role}.")


def _sum_floats(values: Sequence[float]) -> float:
    return float(arrays.as_numpy(values).sum()) if len(values) > MAX_PURE_PYTHON_SIZE else math.fsum(values)
