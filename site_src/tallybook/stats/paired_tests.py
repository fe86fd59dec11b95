"""Paired tests of two models on the same rows: McNemar's exact test, and DeLong's test of a difference in AUC."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from tallybook.expressions.evaluator import apply_operator
from tallybook.expressions.numbers import (
    Approximate,
    Number,
    Ratio,
    Undefined,
    Unit,
    approximate_float,
    assign_unit,
    exponentiate,
    to_float,
)
from tallybook.stats.intervals import ConfidenceInterval, compute_normal_interval
from tallybook.stats.scores import Scores
lazy from tallybook.stats import delong

_MAX_EXACT_DISCORDANT_PAIRS = 1_000
_MAX_ERFC_ARGUMENT = 25
"""`math.erfc` underflows from about 26.5."""


class McNemarTable(NamedTuple):
    """Row counts by which model is correct. In `wins`, only the first is."""

    both: int
    wins: int
    losses: int
    neither: int

    @classmethod
    def from_correctness(cls, first: bytes, second: bytes, count_rows: Callable[[bytes], int]) -> McNemarTable:
        """`first` and `second` are row masks, 1 where that model is correct. `count_rows` totals such a mask."""
        both = count_rows((int.from_bytes(first) & int.from_bytes(second)).to_bytes(len(first)))
        wins, losses = count_rows(first) - both, count_rows(second) - both
        return cls(both, wins, losses, count_rows(b"\1" * len(first)) - both - wins - losses)

    @property
    def p(self) -> Number:
        """The two-sided exact binomial p-value of the discordant pairs."""
        trials, min_count = self.wins + self.losses, min(self.wins, self.losses)
        if trials - 2 * min_count <= 1:
            return Ratio(1, 1)
        if trials <= _MAX_EXACT_DISCORDANT_PAIRS:
            return Ratio(2 * sum(math.comb(trials, successes) for successes in range(min_count + 1)), 2**trials)
        log_binomial = math.lgamma(trials + 1) - math.lgamma(min_count + 1) - math.lgamma(trials - min_count + 1)
        term = tail = 1.0  # relative to P(X = min_count)
        for successes in range(min_count, 0, -1):
            term *= successes / (trials - successes + 1)
            tail += term
            if term < 1e-17:
                break
        return _convert_log_p(math.log(2 * tail) + log_binomial - trials * math.log(2))


class DeLongResult(NamedTuple):
    auc_gap: Number
    interval: ConfidenceInterval | Undefined
    z: Number
    p: Number


def run_delong_test(
    actual: bytes, models: Sequence[tuple[Scores, Sequence[float]]], counts: Sequence[int] | None = None
) -> DeLongResult:
    """Test the first model's AUC minus the second's. `models` has each one's scores in the row order of `actual`."""
    (first, _), (second, _) = models
    difference = assign_unit(apply_operator("-", [first.ranking.auc, second.ranking.auc]), Unit.PROPORTION)
    if isinstance(difference, Undefined):
        return DeLongResult(difference, difference, difference, difference)
    undefined = Undefined("class_spread")
    if min(first.ranking.positive_counts.total, first.ranking.negative_counts.total) < 2:
        return DeLongResult(difference, undefined, undefined, undefined)
    one, other = (
        delong.restore_row_order(actual, scores.orient_scores(column), counts, scores.ranking.doubled_placements)
        for scores, column in models
    )
    positives, negatives = delong.split_by_class(actual, one - other, counts)
    variance = delong.compute_variance(positives, negatives, (0, first.unretrieved_count))
    interval = compute_normal_interval(to_float(difference), variance, -1.0, 1.0)
    if isinstance(interval, Undefined):
        return DeLongResult(difference, interval, interval, interval)
    z = to_float(difference) / math.sqrt(variance)
    p = _convert_log_p(_compute_log_erfc(abs(z) / math.sqrt(2))) if z else 1
    return DeLongResult(difference, interval, approximate_float(z, 10) if z else 0, p)


def _compute_log_erfc(x: float) -> float:
    """Return ln(erfc(`x`)), from the asymptotic series where `math.erfc` would underflow."""
    if x <= _MAX_ERFC_ARGUMENT:
        return math.log(math.erfc(x))
    step = 1 / (2 * x * x)
    return -x * x - math.log(x * math.sqrt(math.pi)) + math.log1p(-step + 3 * step**2 - 15 * step**3)


def _convert_log_p(log_p: float) -> Number:
    """Return the p-value whose natural logarithm is `log_p`, with a relative error bound of at least 1e-6."""
    error = Fraction(max(1e-6, abs(log_p) * 1e-9))
    return exponentiate(Approximate(Fraction(log_p), error))
