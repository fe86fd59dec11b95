"""Calibration: the mean score, Brier score, log loss, and bins of predicted probabilities."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from itertools import pairwise, repeat
from typing import NamedTuple

from tallybook.diagnostics import ContentError
from tallybook.expressions.evaluator import apply_operator
from tallybook.expressions.numbers import (
    Approximate,
    Number,
    Ratio,
    Undefined,
    Unit,
    approximate_float,
    assign_unit,
)
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE, ClassCounts
from tallybook.stats.confusion_matrix import CellCount, compute_cell_proportion
from tallybook.stats.scores import Scores
lazy from tallybook.stats import vectorized

_ZERO = Approximate(Fraction())


class CalibrationBin(NamedTuple):
    """Scores in (`low`, `high`]. The first bin also includes `low`."""

    low: float
    high: float
    positives: CellCount
    total: CellCount
    score_sum: Number

    @property
    def mean_score(self) -> Number:
        return assign_unit(_compute_mean(self.score_sum, self.total), Unit.PROPORTION)

    @property
    def prevalence(self) -> Ratio | Undefined:
        return compute_cell_proportion(self.positives, self.total)


def require_all_scores(scores: Scores) -> None:
    if scores.is_ranked:
        raise ContentError("a ranked list has no scores, which this needs", "Give `scores` instead of `ranked: true`.")
    if scores.unretrieved_count:
        hint = "For the retrieved rows alone, add a dataset with `from` and `unretrieved: 0`."
        raise ContentError("unretrieved positives have no scores, which this needs", hint)


def require_probabilities(scores: Scores) -> None:
    require_all_scores(scores)
    if scores.flags_low:
        hint = "Give a column that holds the probability of the positive class."
        raise ContentError(
            "with `flag: low` the scores are not probabilities of the positive class, which this needs", hint
        )
    if scores.min_score < 0 or scores.max_score > 1:
        message = f"this needs scores from 0 to 1, but these run from {scores.min_score:g} to {scores.max_score:g}"
        raise ContentError(message, "Give probabilities, as 0.87 or `87%`. Scores are never rescaled.")


def compute_mean_score(scores: Scores) -> Number:
    require_all_scores(scores)
    return _compute_mean(_sum_powers(scores, scores.ascending_classes), scores.scored_units)


def compute_brier_score(scores: Scores) -> Number:
    """Return the mean squared difference between a row's score and its label, 1 or 0."""
    require_probabilities(scores)
    return _compute_mean(_sum_powers(scores, scores.ascending_classes, centres=(1, 0), power=2), scores.scored_units)


def compute_log_loss(scores: Scores) -> Number:
    """Return the mean of -ln(probability of the actual class), without clipping."""
    require_probabilities(scores)
    positives, negatives = scores.ascending_classes
    if not scores.row_count:
        return Undefined("total")
    if (positives.scores and positives.scores[0] == 0) or (negatives.scores and negatives.scores[-1] == 1):
        return Undefined("certain_and_wrong")
    if len(positives.scores) + len(negatives.scores) > MAX_PURE_PYTHON_SIZE:
        terms = [
            vectorized.sum_logarithms(each.scores, each.units, each is negatives) for each in (positives, negatives)
        ]
    else:
        terms = [units * math.log(score) for score, units in _pair_with_units(positives)]
        terms += [units * math.log1p(-score) for score, units in _pair_with_units(negatives)]
    return approximate_float(-math.fsum(terms) / scores.scored_units)


def compute_calibration_error(bins: Sequence[CalibrationBin]) -> Number:
    """Return the mean of |mean score - prevalence| over `bins`, weighted by row count."""
    differences = (apply_operator("-", [each.score_sum, each.positives]) for each in bins if each.total)
    errors = [apply_operator("abs", [difference]) for difference in differences]
    return assign_unit(_compute_mean(apply_operator("sum", errors), sum(each.total for each in bins)), Unit.PROPORTION)


def compute_uniform_edges(bin_count: int) -> list[float]:
    return [index / bin_count for index in range(bin_count + 1)]


def compute_quantile_edges(scores: Scores, bin_count: int) -> list[float]:
    """Each edge is an observed score, so tied scores share a bin, and a bin may be empty."""
    last = scores.scored_units - 1
    if last < 0:
        return [0.0] * (bin_count + 1)
    positions = (index * last // bin_count for index in range(bin_count + 1))
    return [scores.find_score_at(last - position if scores.flags_low else position) for position in positions]


def compute_bins(scores: Scores, edges: Sequence[float]) -> list[CalibrationBin]:
    """A score on an inner edge is in the lower bin."""
    classes = [_split_class(each, edges[1:-1]) for each in scores.ascending_classes]
    to_cell, bins = scores.scale.to_cell, []
    for (low, high), positives, negatives in zip(pairwise(edges), *classes, strict=True):
        total = to_cell(positives.total + negatives.total)
        score_sum: Number = _sum_powers(scores, (positives, negatives)) if total else _ZERO
        if scores.scale.is_weighted:
            score_sum = apply_operator("*", [score_sum, to_cell(1)])
        bins.append(CalibrationBin(low, high, to_cell(positives.total), total, score_sum))
    return bins


def _split_class(counts: ClassCounts, inner_edges: Sequence[float]) -> list[ClassCounts]:
    indexes = [0, *(bisect_right(counts.scores, edge) for edge in inner_edges), len(counts.scores)]
    slices = (slice(*bounds) for bounds in pairwise(indexes))
    return [ClassCounts(counts.scores[part], counts.units and counts.units[part]) for part in slices]


def assign_bins(row_scores: Sequence[float], edges: Sequence[float]) -> Sequence[int]:
    """Return each row's zero-based bin index."""
    if len(row_scores) > MAX_PURE_PYTHON_SIZE:
        return vectorized.assign_bins(row_scores, edges[1:-1])
    return [bisect_left(edges, score, 1, len(edges) - 1) - 1 for score in row_scores]


def _pair_with_units(counts: ClassCounts) -> Iterator[tuple[float, int]]:
    return zip(counts.scores, counts.units or repeat(1), strict=False)


def _sum_powers(
    scores: Scores, classes: Sequence[ClassCounts], centres: Sequence[int] = (0, 0), power: int = 1
) -> Approximate:
    """Sum units × (score - its class's centre) ** `power`: exactly, or in floats if `scores` is large."""
    pairs = [(counts, centre) for counts, centre in zip(classes, centres, strict=True) if counts.total]
    if scores.row_count > MAX_PURE_PYTHON_SIZE:
        sums = [vectorized.sum_powers(counts.scores, counts.units, centre, power) for counts, centre in pairs]
        if math.isfinite(absolute_sum := sum(absolute for _, absolute in sums)):
            return Approximate(sum((Fraction(total) for total, _ in sums), Fraction()), Fraction(absolute_sum) / 10**13)
    with localcontext(prec=MAX_PREC):  # exact, and ten times as fast as `Fraction`
        total = Decimal()
        for counts, centre in pairs:
            for score, units in _pair_with_units(counts):
                total += units * (Decimal(repr(score)) - centre) ** power
    return Approximate(Fraction(*total.as_integer_ratio()))


def _compute_mean(value_sum: Number, total: CellCount) -> Number:
    return apply_operator("/", [value_sum, total]) if total else Undefined("total")
