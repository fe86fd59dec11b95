"""Outliers: scores so far from the rest that one axis cannot show both, and the stops and samples that keep them."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from tallybook.expressions.numbers import to_fraction
from tallybook.stats.scores import MAX_PER_SCORE_STOPS, Scores
from tallybook.stats.thresholds import compute_nice_values, find_nice_value_above, sample_evenly

_MAX_OUTLIERS_PER_TAIL = 3
_OUTLIER_GAP_FACTOR = 4
"""The minimum gap before an outlier, as a multiple of the inlier span."""
_TAIL_SAMPLE_SIZE, _INTERIOR_SAMPLE_SIZE = 16, 200


class InlierRange(NamedTuple):
    low: float
    high: float
    outliers: list[float]

    def is_near(self, value: float) -> bool:
        """Return whether `value` is within one span of this range."""
        span = self.high - self.low
        return self.low - span <= value <= self.high + span


def find_inlier_range(scores: Scores) -> InlierRange:
    """For 0.1, 0.4, 0.9 and 500: from 0.1 to 0.9, with the outlier 500. Most distinct scores are inliers."""
    tail_size = 4 * _MAX_OUTLIERS_PER_TAIL
    extremes = {*scores.candidates[:tail_size], *scores.candidates[-tail_size:]}
    sorted_scores = sorted(score for score in extremes if scores.min_score <= score <= scores.max_score)
    exact = list(map(to_fraction, sorted_scores))
    for below, above in sorted(product(range(_MAX_OUTLIERS_PER_TAIL + 1), repeat=2), key=sum, reverse=True):
        first, last = below, len(sorted_scores) - 1 - above
        if last - first < max(2, below + above):
            continue
        min_gap = _OUTLIER_GAP_FACTOR * (exact[last] - exact[first])
        if (not below or exact[first] - exact[first - 1] > min_gap) and (
            not above or exact[last + 1] - exact[last] > min_gap
        ):
            return InlierRange(
                sorted_scores[first], sorted_scores[last], sorted_scores[:first] + sorted_scores[last + 1 :]
            )
    return InlierRange(scores.min_score, scores.max_score, [])


def compute_slider_stops(scores: Scores) -> list[float]:
    """Return `scores.compute_stops()`, with round values among the inliers and none in the gap before an outlier."""
    stops, (low, high, outliers) = scores.compute_stops(), find_inlier_range(scores)
    if not outliers or scores.is_ranked:
        return stops
    round_values = compute_nice_values(low, high, 200 if len(scores.candidates) > MAX_PER_SCORE_STOPS else 20)
    oriented_low, oriented_high = sorted(scores.orient_scores([low, high]))
    [above_inliers] = scores.orient_scores([find_nice_value_above(oriented_low, oriented_high)])
    matrix = scores.compute_confusion_matrix(above_inliers)
    strictest = [scores.candidates[0]] if matrix.tp + matrix.fp else []
    inner_stops = (stop for stop in stops if low <= stop <= high)
    return sorted({low, high, above_inliers, *strictest, *outliers, *round_values, *inner_stops})


def sample_pooled_scores(datasets: Sequence[Scores]) -> Scores:
    """For a shared axis: each dataset's extreme distinct scores, with its outliers, and an even sample of the rest."""
    pooled: set[float] = set()
    for scores in datasets:
        candidates = scores.candidates
        sample = [
            *candidates[:_TAIL_SAMPLE_SIZE],
            *sample_evenly(candidates, _INTERIOR_SAMPLE_SIZE),
            *candidates[-_TAIL_SAMPLE_SIZE:],
        ]
        pooled.update(score for score in sample if scores.row_count and scores.min_score <= score <= scores.max_score)
    return Scores(
        bytes(len(pooled)), sorted(pooled), datasets[0].flags_low, is_ranked=all(each.is_ranked for each in datasets)
    )
