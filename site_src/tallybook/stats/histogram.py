"""Histogram bins and counts."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

lazy import numpy as np

from tallybook.expressions.numbers import to_float, to_fraction
from tallybook.stats.thresholds import compute_nice_values

_MIN_DEFAULT_BINS, _MAX_DEFAULT_BINS = 8, 50


def sort_finite_values(values: Sequence[float]) -> Sequence[float]:
    """`values` is a list or a NumPy array."""
    if isinstance(values, list):
        return sorted(filter(math.isfinite, values))
    array = np.asarray(values, dtype=float)
    return memoryview(np.sort(array[np.isfinite(array)])).cast("B").cast("d")


def suggest_bin_count(value_count: int) -> int:
    """Return an upper bound for the default number of bins. Rounding the width gives about Rice's rule."""
    return min(max(round(3 * math.cbrt(value_count)), _MIN_DEFAULT_BINS), _MAX_DEFAULT_BINS)


def compute_round_edges(low: float, high: float, max_count: int) -> list[float]:
    """Return equally spaced round edges. The first is at most `low`, and the last is above `high`."""
    inner = compute_nice_values(low, high, max_count)
    step = to_fraction(inner[1]) - to_fraction(inner[0]) if len(inner) > 1 else 1
    first, last = to_fraction(low) // step, to_fraction(high) // step + 1
    if len(inner) < 2 and low != high:
        return [low, high]
    edges = sorted({to_float(index * step) for index in range(first, last + 1)})
    return edges if len(edges) > 1 and all(map(math.isfinite, edges)) else [low, high]


def count_bin_values(sorted_values: Sequence[float], edges: Sequence[float]) -> list[int]:
    """A bin includes its lower edge. As in NumPy, the last also includes its upper edge."""
    indexes = [*(bisect_left(sorted_values, edge) for edge in edges[:-1]), bisect_right(sorted_values, edges[-1])]
    return [end - start for start, end in pairwise(indexes)]


def are_all_integers(sorted_values: Sequence[float]) -> bool:
    """Visit each distinct value once, and stop at the first fraction."""
    index = 0
    while index < len(sorted_values) and sorted_values[index].is_integer():
        index = bisect_right(sorted_values, sorted_values[index], index)
    return index == len(sorted_values)
