"""Ranking metrics: AUC, average precision and pair counts."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import batched, repeat

from tallybook.expressions.numbers import Approximate, Number, Ratio, Undefined, Unit, to_float
from tallybook.stats.averages import sum_fractions
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE, ClassCounts
from tallybook.stats.confusion_matrix import CellCount
from tallybook.stats.intervals import ConfidenceInterval, compute_normal_interval
from tallybook.stats.row_weights import WeightScale
lazy from tallybook.stats import delong, vectorized

MAX_EXACT_AVERAGE_PRECISION_POSITIVES = 1_000
_PRECISION_BITS = 108
"""The fixed-point precision of each term of a larger average precision: about 32 digits."""
_FRACTION_BATCH_SIZE = 32
"""Exact terms are summed in batches, so that most operations are on short integers."""


class Ranking:
    """Each class's oriented scores, ascending: a higher score is predicted positive first."""

    def __init__(self, positive_counts: ClassCounts, negative_counts: ClassCounts, scale: WeightScale) -> None:
        self.positive_counts, self.negative_counts, self.scale = positive_counts, negative_counts, scale
        self.positives, self.negatives = positive_counts.scores, negative_counts.scores
        self._pair_units = positive_counts.total * negative_counts.total

    @property
    def pair_count(self) -> CellCount:
        return self._convert_pair_units(self._pair_units)

    @property
    def pairs_won(self) -> CellCount:
        return self._convert_pair_units(self._won_units)

    @property
    def pairs_tied(self) -> CellCount:
        return self._convert_pair_units(self._tied_units)

    @property
    def auc(self) -> Number:
        if not self._pair_units:
            return Undefined("pairs" if self.positive_counts.total + self.negative_counts.total else "total")
        doubled_wins = 2 * self._won_units + self._tied_units
        divisor = math.gcd(doubled_wins, 2 * self._pair_units if self.scale.is_weighted else 2)
        return Ratio(doubled_wins // divisor, 2 * self._pair_units // divisor, unit=Unit.PROPORTION)

    @cached_property
    def auc_interval(self) -> ConfidenceInterval | Undefined:
        """DeLong's interval, from the variance of each class's placement values. It does not apply to weights."""
        positives, negatives = self.positive_counts, self.negative_counts
        if isinstance(auc := self.auc, Undefined):
            return auc
        if min(positives.total, negatives.total) < 2:
            return Undefined("class_spread")
        positive_placements, negative_placements = self.doubled_placements
        variance = delong.compute_variance(
            (positive_placements, positives.units),
            (negative_placements, negatives.units),
            (2 * negatives.total, positives.unscored_count),
        )
        return compute_normal_interval(to_float(auc), variance, 0.0, 1.0)

    @cached_property
    def doubled_placements(self) -> tuple[vectorized.FloatArray, vectorized.FloatArray]:
        """For each positive score, then each negative: twice the other class's count above it, plus its ties."""
        return delong.compute_doubled_placements(self.positive_counts, self.negative_counts, self.tie_bounds)

    @cached_property
    def average_precision(self) -> Number:
        """The weighted mean, over positive rows, of the precision at that row's score: 0 if it is unretrieved."""
        positives, total = self.positive_counts, self.positive_counts.total
        if not total:
            return Undefined("positives")
        tp, fp = positives.count_from(positives.find_run_starts()), self.negative_counts.count_from(self.tie_bounds[0])
        terms = zip(positives.units or repeat(1), tp, fp, strict=False)
        if total - positives.unscored_count <= MAX_EXACT_AVERAGE_PRECISION_POSITIVES:
            batches = batched(((units * tp, tp + fp) for units, tp, fp in terms), _FRACTION_BATCH_SIZE, strict=False)
            mean = Fraction(*sum_fractions(map(sum_fractions, batches))) / total
            return Ratio(mean.numerator, mean.denominator, unit=Unit.PROPORTION)
        # The exact sum would have thousands of digits.
        if len(self.positives) + len(self.negatives) > MAX_PURE_PYTHON_SIZE:
            precision_sum, error = vectorized.sum_proportions(tp, fp, positives.units, _PRECISION_BITS)
        else:
            quotients, remainders = zip(*(divmod(tp << _PRECISION_BITS, tp + fp) for _, tp, fp in terms), strict=True)
            precision_sum = Fraction(positives.sum_weighted(quotients), 2**_PRECISION_BITS)
            error = Fraction(positives.sum_weighted(list(map(bool, remainders))), 2**_PRECISION_BITS)
        return Approximate(precision_sum / total, error / total, Unit.PROPORTION)

    def is_inverted(self) -> bool:
        """Return whether the AUC of the scored rows is significantly below 0.5."""
        classes = (self.positive_counts, self.negative_counts)
        totals = [each.total - each.unscored_count for each in classes]
        if not all(totals):
            return False
        positives, negatives = [len(each.scores) for each in classes] if self.scale.is_weighted else totals
        auc = (2 * self._won_units + self._tied_units) / (2 * math.prod(totals))
        z_score = (0.5 - auc) / math.sqrt((positives + negatives + 1) / (12 * positives * negatives))
        return (auc <= 0.05 and z_score > 1.9) or (auc < 0.4 and z_score > 2.6)

    @cached_property
    def tie_bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        """For each positive score, the number of negative scores below it, and the number not above it."""
        return self.negative_counts.find_tie_bounds(self.positives)

    @cached_property
    def _won_units(self) -> int:
        return self._count_pairs_below(self.tie_bounds[0])

    @cached_property
    def _tied_units(self) -> int:
        starts, ends = self.tie_bounds
        return 0 if ends is starts else self._count_pairs_below(ends) - self._won_units

    def _count_pairs_below(self, indexes: Sequence[int]) -> int:
        """Pair each scored positive with the negatives before its entry of `indexes`."""
        positives, negatives = self.positive_counts, self.negative_counts
        scored_pairs = (positives.total - positives.unscored_count) * negatives.total
        return scored_pairs - positives.sum_weighted(negatives.count_from(indexes))

    def _convert_pair_units(self, pair_units: int) -> CellCount:
        return self.scale.to_cell(pair_units) * self.scale.to_cell(1)
