"""NumPy routines for large datasets. Results are memoryviews, which yield plain Python numbers."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
lazy from numpy.typing import NDArray

lazy from tallybook.stats.class_counts import ClassCounts

type FloatArray = NDArray[np.float64]
_BITS_PER_PASS = 36
"""A remainder below 2^27, shifted this far, still fits 63 bits; so does the sum of that many quotients."""
_LIMB_BITS = 19
"""The sum of 2^25 products of two such limbs fits 63 bits."""
_BATCH_SIZE = 2**15
"""Intermediate arrays of this many elements stay in the CPU cache."""
_MIN_PARALLEL_SIZE = 100_000
"""Below this many elements, starting a thread costs more than it saves."""


def sort_by_class(actual: bytes, scores: Sequence[float]) -> tuple[Sequence[float], Sequence[float]]:
    positive, values = np.frombuffer(actual, dtype=np.bool_), _to_float_array(scores)

    def sort_class(mask: NDArray[np.bool_]) -> Sequence[float]:
        selected = np.compress(mask, values)
        selected.sort()
        return _to_memoryview(selected)

    return _map_in_parallel(sort_class, positive, ~positive)


def argsort_by_class(actual: bytes, scores: Sequence[float]) -> Sequence[tuple[Sequence[float], Sequence[int]]]:
    """Return the ascending scores and their row indexes, for the positives and then the negatives."""
    positive, values = np.frombuffer(actual, dtype=np.bool_), _to_float_array(scores)

    def argsort_class(mask: NDArray[np.bool_]) -> tuple[Sequence[float], Sequence[int]]:
        indexes = mask.nonzero()[0]
        selected = values.take(indexes)
        order = selected.argsort()
        return _to_memoryview(selected.take(order)), _to_memoryview(indexes.take(order))

    return _map_in_parallel(argsort_class, positive, ~positive)


def take_nonzero(
    sorted_scores: Sequence[float], units: Sequence[int], indexes: Sequence[int]
) -> tuple[Sequence[float], Sequence[int]]:
    """Return `sorted_scores`, and `units` at their row `indexes`, without those whose units are zero."""
    selected = _to_integer_array(units).take(_to_integer_array(indexes))
    if (is_kept := selected != 0).all():
        return sorted_scores, _to_memoryview(selected)
    kept = is_kept.nonzero()[0]  # several times as fast on booleans as on integers
    return _to_memoryview(_to_float_array(sorted_scores).take(kept)), _to_memoryview(selected.take(kept))


def accumulate_units(units: Sequence[int], initial: int) -> Sequence[int]:
    cumulative = np.concatenate([[initial], _to_integer_array(units)])
    return _to_memoryview(np.cumsum(cumulative, out=cumulative))


class CumulativeCounts(NamedTuple):
    """Each distinct score, highest first, with the TP and FP counts at that threshold."""

    thresholds: Sequence[float]
    tp: Sequence[int]
    fp: Sequence[int]


def compute_cumulative_counts(
    positive_counts: ClassCounts,
    negative_counts: ClassCounts,
    merge_indexes: Sequence[int],
    leading_thresholds: Sequence[float],
) -> CumulativeCounts:
    """`merge_indexes` is the number of negative scores below each positive score."""
    positives, negatives, extra = positive_counts.scores, negative_counts.scores, len(leading_thresholds)
    scores = np.concatenate([positives, negatives, leading_thresholds])
    scores.sort(kind="stable")  # merges the sorted runs in linear time
    scores = scores[::-1]
    is_positive = np.zeros(len(scores), dtype=np.bool_)
    is_positive[::-1][np.arange(len(positives)) + _to_integer_array(merge_indexes)] = True
    tp = is_positive.astype(np.int32)
    np.cumsum(tp, out=tp)
    fp = np.arange(1 - extra, len(scores) + 1 - extra, dtype=np.int32)
    fp -= tp
    is_last = np.append(scores[:-1] != scores[1:], True)
    if not is_last.all():
        indexes = is_last.nonzero()[0]
        scores, tp, fp = scores[indexes], tp.take(indexes), fp.take(indexes)
    tp_counts, fp_counts = (
        _to_memoryview(rows) if counts.units is None else count_from(counts.cumulative, len(counts.scores) - rows)
        for counts, rows in ((positive_counts, tp), (negative_counts, fp))
    )
    return CumulativeCounts(_to_memoryview(scores), tp_counts, fp_counts)


def count_at_least(counts: ClassCounts, thresholds: Sequence[float]) -> Sequence[int]:
    return count_from(counts.cumulative, _to_float_array(counts.scores).searchsorted(_to_float_array(thresholds)))


def find_tie_bounds(sorted_scores: Sequence[float], thresholds: Sequence[float]) -> tuple[Sequence[int], Sequence[int]]:
    """Return the start and end indexes of the scores equal to each ascending threshold: one object, if none are."""
    scores, queries = _to_float_array(sorted_scores), _to_float_array(thresholds)

    def merge_queries(part: FloatArray) -> NDArray[np.intp]:
        """A stable sort merges two sorted runs in linear time, which is faster than this many binary searches."""
        first, last = scores.searchsorted(part[[0, -1]])
        positions = np.flatnonzero(np.concatenate([part, scores[first:last]]).argsort(kind="stable") < len(part))
        return positions - np.arange(-first, len(part) - first)

    if len(queries) < _MIN_PARALLEL_SIZE:
        starts = scores.searchsorted(queries)
    else:
        starts = np.concatenate(_map_in_parallel(merge_queries, *np.array_split(queries, 2)))
    if not len(scores) or not len(tied := (scores.take(starts, mode="clip") == queries).nonzero()[0]):
        return (_to_memoryview(starts),) * 2
    ends = starts.copy()
    ends[tied] = scores.searchsorted(queries.take(tied), "right")
    return _to_memoryview(starts), _to_memoryview(ends)


def count_from(cumulative: Sequence[int], indexes: Any) -> Sequence[int]:
    """For each of `indexes`, return the count from there to the end of `ClassCounts.cumulative`."""
    if isinstance(cumulative, range):
        return _to_memoryview(len(cumulative) - 1 - _to_integer_array(indexes))
    counts = _to_integer_array(cumulative).take(_to_integer_array(indexes))
    return _to_memoryview(np.subtract(cumulative[-1], counts, out=counts))


def find_run_starts(sorted_scores: Sequence[float]) -> Sequence[int]:
    """For each score, return the index of the first score equal to it."""
    scores = _to_float_array(sorted_scores)
    run_starts = np.arange(len(scores))
    run_starts[1:] *= scores[1:] != scores[:-1]
    return _to_memoryview(np.maximum.accumulate(run_starts, out=run_starts))


def negate_values(values: Sequence[float]) -> Sequence[float]:
    return _to_memoryview(0.0 - _to_float_array(values))


def sum_products(values: Any, units: Any) -> int:
    """Return the sum of non-negative `values` times `units` (None for 1 each), exactly, even if it exceeds 64 bits."""
    if units is None:
        return int(_to_integer_array(values).sum())
    values, units = _to_integer_array(values), _to_integer_array(units)
    if int(values.max(initial=0)) * int(units.max(initial=0)) * len(values) < 2**63:
        return int(values @ units)
    unit_limbs = _split_into_limbs(units)
    return sum(
        int(value_limb @ unit_limb) << (value_shift + unit_shift)
        for value_shift, value_limb in _split_into_limbs(values)
        for unit_shift, unit_limb in unit_limbs
    )


def _split_into_limbs(array: NDArray[np.int64]) -> list[tuple[int, NDArray[np.int64]]]:
    shifts = range(0, int(array.max(initial=0)).bit_length(), _LIMB_BITS)
    return [(shift, (array >> shift) & (2**_LIMB_BITS - 1)) for shift in shifts]


@np.errstate(over="ignore")
def sum_powers(values: Sequence[float], units: Sequence[int] | None, centre: float, power: int) -> tuple[float, float]:
    """Return the sum of (value - `centre`) ** `power`, and the sum of absolute terms, which bounds its error."""
    terms = (_to_float_array(values) - centre) ** power
    return sum_weighted_floats(terms, units), sum_weighted_floats(np.abs(terms), units)


def sum_logarithms(values: Sequence[float], units: Sequence[int] | None, of_complement: bool) -> float:
    array = _to_float_array(values)
    return sum_weighted_floats(np.log1p(-array) if of_complement else np.log(array), units)


def sum_weighted_floats(terms: FloatArray, units: Sequence[int] | None) -> float:
    return float((terms if units is None else terms * _to_integer_array(units)).sum())


def assign_bins(scores: Sequence[float], inner_edges: Sequence[float]) -> Sequence[int]:
    return _to_memoryview(np.searchsorted(_to_float_array(inner_edges), _to_float_array(scores)).astype(np.uint8))


def sum_proportions(
    tp: Sequence[int], fp: Sequence[int], units: Sequence[int] | None, bits: int
) -> tuple[Fraction, Fraction]:
    """Return the sum of `units` × `tp` / (`tp` + `fp`) by long division to `bits` bits, and its error bound."""
    numerators = _to_integer_array(tp)
    if (int(numerators.max()) + int(_to_integer_array(fp).max())).bit_length() + _BITS_PER_PASS > 63:  # would overflow
        total = Fraction(sum_weighted_floats(numerators / (numerators + _to_integer_array(fp)), units))
        return total, total / 10**13
    scaled_sum = inexact_count = 0
    for batch in (slice(start, start + _BATCH_SIZE) for start in range(0, len(tp), _BATCH_SIZE)):
        remainders, batch_units = numerators[batch], units and units[batch]
        denominators = remainders + _to_integer_array(fp[batch])
        for shift in reversed(range(0, bits, _BITS_PER_PASS)):
            quotients, remainders = np.divmod(remainders << _BITS_PER_PASS, denominators)
            scaled_sum += sum_products(quotients, batch_units) << shift
        inexact_count += sum_products(remainders > 0, batch_units)
    return Fraction(scaled_sum, 2**bits), Fraction(inexact_count, 2**bits)


def _map_in_parallel[T](function: Callable[[Any], T], first: NDArray[Any], second: NDArray[Any]) -> tuple[T, T]:
    """NumPy releases the GIL while it sorts, so the two calls run in parallel."""
    if len(first) + len(second) < _MIN_PARALLEL_SIZE:
        return function(first), function(second)
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(function, second)
        return function(first), future.result()


def _to_float_array(values: Sequence[float]) -> FloatArray:
    return np.asarray(values, dtype=np.float64)


def _to_integer_array(values: Sequence[int]) -> NDArray[np.int64]:
    return np.asarray(values, dtype=np.int64)


def _to_memoryview(values: NDArray[Any]) -> Sequence[Any]:
    return values.data
