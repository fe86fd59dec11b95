"""The weighted cumulative count of one class, on which every curve, rule and score metric is built."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, compress
from math import sumprod
from operator import not_

from tallybook.stats.thresholds import sample_evenly
lazy from tallybook.stats import vectorized

MAX_PURE_PYTHON_SIZE = 2_000
"""Above this many rows or candidates, NumPy saves more than its 0.1 s import time."""


def accumulate_units(units: Sequence[int], initial: int = 0) -> Sequence[int]:
    """Return `initial`, followed by its running sum with `units`."""
    if isinstance(units, memoryview):
        return vectorized.accumulate_units(units, initial)
    return list(accumulate(units, initial=initial))


class ClassCounts:
    """One class's ascending `scores`, each with positive `units` (None for 1 each). Every count is in units.

    `unscored_count` further units, the unretrieved positives, rank below every score. Arrays from `ScoreOrder` are
    memoryviews, which NumPy processes, or lists. Every count is exact either way.
    """

    def __init__(self, scores: Sequence[float], units: Sequence[int] | None = None, unscored_count: int = 0) -> None:
        self.scores, self.units, self.unscored_count = scores, units, unscored_count
        self.cumulative: Sequence[int]
        """At each index up to `len(scores)`, the count that ranks below it."""
        if units is None:
            self.cumulative = range(unscored_count, unscored_count + len(scores) + 1)
        else:
            self.cumulative = accumulate_units(units, unscored_count)
        self.total, self.is_vectorized = self.cumulative[-1], isinstance(scores, memoryview)

    def count_below(self, threshold: float) -> int:
        return self.cumulative[bisect_left(self.scores, threshold)]

    def count_at_most(self, threshold: float) -> int:
        return self.cumulative[bisect_right(self.scores, threshold)]

    def count_from(self, indexes: Sequence[int]) -> Sequence[int]:
        """For each of `indexes`, return the count of the scores from that index on."""
        if self.is_vectorized:
            return vectorized.count_from(self.cumulative, indexes)
        return [self.total - self.cumulative[index] for index in indexes]

    def find_tie_bounds(self, thresholds: Sequence[float]) -> tuple[Sequence[int], Sequence[int]]:
        """For each of the ascending `thresholds`, return the start and end indexes of the scores that equal it."""
        if self.is_vectorized:
            return vectorized.find_tie_bounds(self.scores, thresholds)
        starts = [bisect_left(self.scores, threshold) for threshold in thresholds]
        return starts, [bisect_right(self.scores, threshold) for threshold in thresholds]

    def find_run_starts(self) -> Sequence[int]:
        """For each score, return the index of the first score that equals it."""
        if self.is_vectorized:
            return vectorized.find_run_starts(self.scores)
        return [bisect_left(self.scores, score) for score in self.scores]

    def sum_weighted(self, values: Sequence[int]) -> int:
        """Return the exact sum of `values`, one for each score, times `units`."""
        if isinstance(values, memoryview):
            return vectorized.sum_products(values, self.units)
        return sum(values) if self.units is None else int(sumprod(values, self.units))

    def sample_scores(self, max_count: int) -> list[float]:
        """Return at most `max_count` scores, evenly spaced by count, with the first and the last."""
        positions = sample_evenly(range(self.unscored_count, self.total), max_count)
        return [self.scores[bisect_right(self.cumulative, position) - 1] for position in positions]


class ScoreOrder:
    """Sorts each class's rows. NumPy's order is kept, for any number of weightings."""

    def __init__(self, actual: bytes, scores: Sequence[float]) -> None:
        self._actual, self._scores = actual, scores
        self._is_large = len(scores) > MAX_PURE_PYTHON_SIZE

    def count_classes(self, units: Sequence[int] | None, unretrieved_count: int) -> tuple[ClassCounts, ClassCounts]:
        """Return the positives and the negatives, without the rows that have zero `units`."""
        positives, negatives = self._sort_unweighted() if units is None else self._sort_weighted(units)
        return ClassCounts(*positives, unretrieved_count), ClassCounts(*negatives)

    def _sort_unweighted(self) -> list[tuple[Sequence[float], Sequence[int] | None]]:
        """Sorting the scores themselves is several times faster than sorting their indexes."""
        if self._is_large:
            return [(scores, None) for scores in vectorized.sort_by_class(self._actual, self._scores)]
        return [(sorted(compress(self._scores, mask)), None) for mask in (self._actual, map(not_, self._actual))]

    def _sort_weighted(self, units: Sequence[int]) -> list[tuple[Sequence[float], Sequence[int] | None]]:
        if self._is_large or isinstance(units, memoryview):  # NumPy has drawn a resample's units
            return [vectorized.take_nonzero(scores, units, order) for scores, order in self._sorted_arrays]
        order = sorted(range(len(self._scores)), key=self._scores.__getitem__)
        orders = [[row for row in order if units[row] and self._actual[row] == label] for label in (1, 0)]
        return [([self._scores[row] for row in order], [units[row] for row in order]) for order in orders]

    @cached_property
    def _sorted_arrays(self) -> Sequence[tuple[Sequence[float], Sequence[int]]]:
        return vectorized.argsort_by_class(self._actual, self._scores)
