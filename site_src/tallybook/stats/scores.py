"""Scored rows: the confusion matrix at any threshold, and the candidate thresholds."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE, ClassCounts, ScoreOrder
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CountKind
from tallybook.stats.metric_registry import Costs
from tallybook.stats.ranking import Ranking
from tallybook.stats.row_weights import UNWEIGHTED, RowWeights
from tallybook.stats.thresholds import compute_nice_values, find_nice_value_above, sample_evenly
lazy from tallybook.stats import vectorized

MAX_PER_SCORE_STOPS = 200
MAX_CURVE_POINTS = 400


class Scores:
    """Each class's scores, sorted. Row order is discarded, so it cannot affect a result.

    With `flags_low`, scores are negated ("oriented") on input and output, so both directions share one code path.
    """

    def __init__(
        self,
        actual: bytes,
        scores: Sequence[float],
        flags_low: bool = False,
        weights: RowWeights = UNWEIGHTED,
        unretrieved_count: int = 0,
        order: ScoreOrder | None = None,
        is_ranked: bool = False,
    ) -> None:
        """`order` is that of another `Scores` with the same `actual`, `scores` and `flags_low`, which saves a sort."""
        self.flags_low, self.sign, self.scale = flags_low, -1.0 if flags_low else 1.0, weights.scale
        self.is_ranked = is_ranked
        """If so, each score is a rank from 1."""
        self.order, self.unretrieved_count = order or ScoreOrder(actual, self.orient_scores(scores)), unretrieved_count
        positives, negatives = self.order.count_classes(weights.units, unretrieved_count)
        self.ranking = Ranking(positives, negatives, weights.scale)
        self.scored_units = positives.total + negatives.total - unretrieved_count
        stored_count = len(positives.scores) + len(negatives.scores)
        self.row_count = stored_count if weights.scale.is_weighted else self.scored_units
        """The number of scored observations: `count` is expanded, and rows of zero weight are excluded."""
        classes = [each for each in (self.ranking.positives, self.ranking.negatives) if each]
        self._oriented_min = min((each[0] for each in classes), default=0.0)
        self._oriented_max = max((each[-1] for each in classes), default=0.0)
        self.min_score, self.max_score = sorted(self.orient_scores([self._oriented_min, self._oriented_max]))

    @cached_property
    def ascending_classes(self) -> tuple[ClassCounts, ClassCounts]:
        """The scored positives and negatives, by ascending original score."""
        positives, negatives = self.ranking.positive_counts, self.ranking.negative_counts
        return self._restore_ascending_order(positives), self._restore_ascending_order(negatives)

    @property
    def positives(self) -> Sequence[float]:
        """The original scores, ascending. A row with a `count` appears once."""
        return self.ascending_classes[0].scores

    @property
    def negatives(self) -> Sequence[float]:
        return self.ascending_classes[1].scores

    def is_predicted_positive(self, score: float, threshold: float) -> bool:
        return self.sign * score >= self.sign * threshold

    def compute_confusion_matrix(self, threshold: float, costs: Costs | None = None) -> BinaryConfusionMatrix:
        positives, negatives = self.ranking.positive_counts, self.ranking.negative_counts
        fn_units, tn_units = positives.count_below(self.sign * threshold), negatives.count_below(self.sign * threshold)
        units = positives.total - fn_units, fn_units, negatives.total - tn_units, tn_units
        tp, fn, fp, tn = map(self.scale.to_cell, units)
        return BinaryConfusionMatrix(tp, fn, fp, tn, threshold, costs, self.scale.count_kind)

    def interpolate_confusion_matrix(
        self, threshold: float, tied_proportion: Fraction, costs: Costs | None
    ) -> BinaryConfusionMatrix:
        """Return the expected matrix if only `tied_proportion` of the rows at `threshold` are predicted positive."""
        matrix = self.compute_confusion_matrix(threshold, costs)
        if tied_proportion == 1:
            return matrix
        stricter = self.compute_confusion_matrix(self.get_next_stricter_threshold(threshold))
        cells = (low + tied_proportion * (high - low) for low, high in zip(stricter.cells, matrix.cells, strict=True))
        return matrix.replace_cells(*cells)._replace(count_kind=CountKind.EXPECTED)

    def drop_fractional_ranks(self, thresholds: Sequence[float]) -> list[float]:
        return [threshold for threshold in thresholds if not (self.is_ranked and threshold % 1)]

    def find_score_at(self, position: int) -> float:
        """Return the score of the unit at 0-based `position`, counted from the last to be predicted positive."""
        classes = (self.ranking.positive_counts, self.ranking.negative_counts)

        def count_at_most(score: float) -> int:
            return sum(each.count_at_most(score) for each in classes) - self.unretrieved_count

        indexes = [bisect_right(each.scores, position, key=count_at_most) for each in classes]
        oriented = min(each.scores[i] for each, i in zip(classes, indexes, strict=True) if i < len(each.scores))
        return self.orient_scores([oriented])[0]

    def get_next_stricter_threshold(self, threshold: float) -> float:
        """Return the threshold that additionally excludes only scores equal to `threshold`."""
        return math.nextafter(threshold, self.sign * math.inf)

    def compare_pair(self, positive: float, negative: float) -> str:
        return "tied" if positive == negative else "won" if self.is_predicted_positive(positive, negative) else "lost"

    @cached_property
    def candidates(self) -> Sequence[float]:
        """One threshold for each distinct confusion matrix, from the fewest predicted positives."""
        return self.orient_scores(self._oriented_candidates)

    def compute_stops(self) -> list[float]:
        """Return slider thresholds, ascending: round values, and the scores themselves if they are few."""
        minimum, maximum = self._oriented_min, self._oriented_max
        if len(self._oriented_candidates) - len(self._thresholds_above_max) <= MAX_PER_SCORE_STOPS:
            stops = {*self._oriented_candidates, *compute_nice_values(minimum, maximum, 20)}
        else:
            # Round values alone would skip dense clusters of scores, as near 0 and 1.
            quantiles = (float(f"{score:.3g}") for score in sample_evenly(self._oriented_candidates, 50))
            inner = (
                stop for stop in (*compute_nice_values(minimum, maximum, 200), *quantiles) if minimum < stop <= maximum
            )
            stops = {minimum, *self._thresholds_above_max, *inner}
        return self.drop_fractional_ranks(sorted(self.orient_scores(list(stops))))

    def compute_curve(self, max_points: int = MAX_CURVE_POINTS) -> list[BinaryConfusionMatrix]:
        """Return matrices from no predicted positives to all. Above `max_points`, sample each class's scores."""
        sample = {
            *self.ranking.positive_counts.sample_scores(max_points // 2),
            *self.ranking.negative_counts.sample_scores(max_points // 2),
            *self._thresholds_above_max,
        }
        # Finding every candidate is slow for a large dataset, in which one class usually proves that there are more.
        probe = {*sample_evenly(self.ranking.positives, 2 * max_points), *sample}
        is_sampled = len(probe) > max_points or len(self._oriented_candidates) > max_points
        thresholds = sorted(sample, reverse=True) if is_sampled else self._oriented_candidates
        return [self.compute_confusion_matrix(threshold) for threshold in self.orient_scores(thresholds)]

    def find_adjacent_scores(self, score: float) -> list[float]:
        """Return the nearest different score on each side of `score`, in each class."""
        oriented, neighbours = self.sign * score, []
        for sorted_scores in (self.ranking.positives, self.ranking.negatives):
            below, above = (
                bisect_left(sorted_scores, oriented),
                bisect_left(sorted_scores, math.nextafter(oriented, math.inf)),
            )
            neighbours += [*sorted_scores[max(below - 1, 0) : below], *sorted_scores[above : above + 1]]
        return list(self.orient_scores(neighbours))

    def orient_scores(self, values: Sequence[float]) -> Sequence[float]:
        """Negate `values` if `flags_low`. This maps original scores to those of `ranking`, and back."""
        if not self.flags_low:
            return values
        if isinstance(values, memoryview) or len(values) > MAX_PURE_PYTHON_SIZE:
            return vectorized.negate_values(values)
        return [0.0 - value for value in values]

    def _restore_ascending_order(self, counts: ClassCounts) -> ClassCounts:
        if self.flags_low:
            return ClassCounts(self.orient_scores(counts.scores[::-1]), counts.units and counts.units[::-1])
        return ClassCounts(counts.scores, counts.units) if counts.unscored_count else counts

    @cached_property
    def _thresholds_above_max(self) -> list[float]:
        """A round threshold with no predicted positives. There is none above the largest double."""
        if self.is_ranked:
            return [self._oriented_max + 1]
        return list(filter(math.isfinite, [find_nice_value_above(self._oriented_min, self._oriented_max)]))

    @cached_property
    def _oriented_candidates(self) -> Sequence[float]:
        if self.ranking.positive_counts.is_vectorized:
            return self.cumulative_counts.thresholds
        return sorted({*self.ranking.positives, *self.ranking.negatives, *self._thresholds_above_max}, reverse=True)

    @cached_property
    def cumulative_counts(self) -> vectorized.CumulativeCounts:
        """TP and FP at every candidate, in units. This imports NumPy."""
        ranking = self.ranking
        return vectorized.compute_cumulative_counts(
            ranking.positive_counts, ranking.negative_counts, ranking.tie_bounds[0], self._thresholds_above_max
        )
