"""Bootstrap draws, percentile intervals, and ranking metrics under many weightings of the same rows."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tallybook.expressions.numbers import Number, Undefined, approximate_float, to_float
from tallybook.stats.intervals import ConfidenceInterval

MAX_UNMERGED_OBSERVATIONS = 2_000
"""Up to this sample size, observations are drawn one by one, so the draws do not depend on how they form cells."""
_MAX_MEAN_CELL_SIZE = 8
"""Above this, one binomial draw for each cell is cheaper than one draw for each observation."""
_TAIL_PROBABILITY = 0.025


class MultinomialSampler:
    """Draws `sum(cell_sizes)` observations with replacement, and counts them by cell.

    NumPy guarantees the streams of bit generators and of `RandomState` across versions, but not `Generator`'s.
    """

    def __init__(self, cell_sizes: Any, seed: str) -> None:
        self._bits = np.random.PCG64(int.from_bytes(hashlib.sha256(seed.encode(errors="surrogatepass")).digest()))
        self._cell_count, self._size = len(cell_sizes), int(cell_sizes.sum())
        self._probabilities = cell_sizes / max(self._size, 1)
        self._random_state = self._cell_indexes = None
        if self._size > max(MAX_UNMERGED_OBSERVATIONS, _MAX_MEAN_CELL_SIZE * self._cell_count):
            self._random_state = np.random.RandomState(self._bits)
        elif np.any(cell_sizes != 1):
            self._cell_indexes = np.repeat(np.arange(self._cell_count), cell_sizes)

    def draw_counts(self) -> Any:
        if self._random_state is not None:
            return self._random_state.multinomial(self._size, self._probabilities).astype(np.int64)
        # Each 32 random bits are a fraction of the sample size. This is three times as fast as `randint`.
        words = self._bits.random_raw((self._size + 1) // 2).astype("<u8", copy=False).view("<u4")
        indexes = np.multiply(words[: self._size], self._size, dtype=np.int64)
        indexes >>= 32
        if self._cell_indexes is not None:
            indexes = self._cell_indexes.take(indexes)
        return np.bincount(indexes, minlength=self._cell_count)


def compute_percentile_interval(values: Sequence[Number]) -> ConfidenceInterval | Undefined:
    """Return the central 95% of `values`. An undefined value counts as beyond each end, which widens the interval."""
    defined = sorted(to_float(value) for value in values if not isinstance(value, Undefined))
    undefined_count = len(values) - len(defined)
    index, fraction = divmod(_TAIL_PROBABILITY * (len(values) - 1) - undefined_count, 1)
    if index < 0:
        return Undefined("resamples", details=frozendict(count=undefined_count, total=len(values)))

    def interpolate(outer: float, inner: float) -> float:
        return outer + fraction * (inner - outer)

    low = interpolate(defined[int(index)], defined[int(index) + 1])
    high = interpolate(defined[-int(index) - 1], defined[-int(index) - 2])
    if not math.isfinite(low + high) or low == high:  # zero width would claim certainty
        return Undefined("resample_variation")
    return ConfidenceInterval(low, high)


class WeightedRanking:
    """AUC and average precision in doubles. The scores are sorted and merged once, for any number of weightings."""

    def __init__(self, positives: Any, negatives: Any) -> None:
        """`positives` and `negatives` are oriented scores, ascending."""
        self._positives_below = np.searchsorted(positives, positives)
        self._negatives_below = np.searchsorted(negatives, positives)
        self._negatives_at_most = np.searchsorted(negatives, positives, side="right")

    def compute_auc(self, positive_weights: Any, negative_weights: Any, unretrieved: int) -> Number:
        negatives = _compute_cumulative_weights(negative_weights)
        pair_weight = float(positive_weights.sum() + unretrieved) * float(negatives[-1])
        if not pair_weight:
            return Undefined("pairs")
        doubled_wins = negatives.take(self._negatives_below) + negatives.take(self._negatives_at_most)
        terms = np.multiply(doubled_wins, positive_weights, dtype=np.float64)
        return approximate_float(float(terms.sum()) / (2 * pair_weight))

    def compute_average_precision(self, positive_weights: Any, negative_weights: Any, unretrieved: int) -> Number:
        positives, negatives = (
            _compute_cumulative_weights(positive_weights),
            _compute_cumulative_weights(negative_weights),
        )
        if not (positive_total := int(positives[-1]) + unretrieved):
            return Undefined("positives")
        tp = positives[-1] - positives.take(self._positives_below)
        fp = negatives[-1] - negatives.take(self._negatives_below)
        precisions = tp / np.maximum(tp + fp, 1)  # the denominator is 0 only for a row of zero weight
        return approximate_float(float((precisions * positive_weights).sum()) / positive_total)


def _compute_cumulative_weights(weights: Any) -> Any:
    """Return the total weight below each index, up to `len(weights)`."""
    cumulative = np.zeros(len(weights) + 1, np.int64)
    np.cumsum(weights, out=cumulative[1:])
    return cumulative
