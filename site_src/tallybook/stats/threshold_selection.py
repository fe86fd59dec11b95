"""Choosing a threshold by a rule."""

import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cmp_to_key
from typing import Any, NamedTuple

from tallybook.expressions.numbers import DefinedNumber, Undefined, evaluate_comparison, to_float
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import THRESHOLD, Costs, Metric
from tallybook.stats.scores import Scores
from tallybook.stats.thresholds import ThresholdRange
lazy from tallybook.stats.candidate_filter import CandidateFilter, get_score_filter

MAX_REPORTED_TIES = 6
_FILTER_BATCH_SIZE = 2**15
_MIN_FILTERED_CANDIDATES = 50
"""The filter does not change the result. It is faster from this many candidates, apart from importing NumPy."""
_MAX_REPEATED_CANDIDATES = 10_000
"""Comparing this many candidates exactly takes longer than that import."""

_RankKey = tuple[bool, Any]


def _compare_numbers(left: DefinedNumber, right: DefinedNumber) -> int:
    return -1 if evaluate_comparison(left, "<", right) else int(evaluate_comparison(left, ">", right))


def _compare_in_reverse(left: DefinedNumber, right: DefinedNumber) -> int:
    return _compare_numbers(right, left)


_ASCENDING_KEY, _DESCENDING_KEY = cmp_to_key(_compare_numbers), cmp_to_key(_compare_in_reverse)


class MetricConstraint(NamedTuple):
    metric: Metric
    comparison: str
    bound: DefinedNumber
    bound_text: str
    """The source text of `bound`, or empty if it refers to other values."""

    def is_satisfied_by(self, matrix: BinaryConfusionMatrix) -> bool:
        return evaluate_comparison(matrix.compute_metric(self.metric), self.comparison, self.bound)


class SelectionObjective(NamedTuple):
    metric: Metric
    is_maximized: bool

    def compute_rank_key(self, matrix: BinaryConfusionMatrix) -> _RankKey:
        """Greater is better, and an undefined value is worse than any other."""
        value = matrix.compute_metric(self.metric)
        if isinstance(value, Undefined):
            return False, 0
        return True, _ASCENDING_KEY(value) if self.is_maximized else _DESCENDING_KEY(value)


class SelectionResult(NamedTuple):
    best_matrix: BinaryConfusionMatrix | None
    feasible_count: int
    tie_count: int
    """The number of optimal candidates: 1 if the optimum is unique."""
    tied_thresholds: list[float]
    """Up to `MAX_REPORTED_TIES` of them, strictest first. The first is selected."""


class SelectionRule(NamedTuple):
    scores: Scores
    candidates: Sequence[float]
    constraints: Sequence[MetricConstraint]
    objectives: Sequence[SelectionObjective]
    costs: Costs | None = None
    repetition_count: int = 1
    """The number of table rows or slider stops in which a rule like this one is evaluated."""

    @property
    def metrics(self) -> list[Metric]:
        """The metrics in its constraints and objectives, except the threshold."""
        metrics = [each.metric for each in self.constraints] + [each.metric for each in self.objectives]
        return [metric for metric in dict.fromkeys(metrics) if metric is not THRESHOLD]

    @property
    def has_sorted_candidates(self) -> bool:
        """Sorted candidates allow binary search."""
        return self.candidates is self.scores.candidates or isinstance(self.candidates, ThresholdRange)

    def find_candidate_index(self, threshold: float) -> int | None:
        """Return the index of `threshold` in `candidates`, or None."""
        if not self.has_sorted_candidates:
            return self.candidates.index(threshold) if threshold in self.candidates else None
        sign = 1 if self.candidates[0] < self.candidates[-1] else -1
        index = bisect_left(self.candidates, sign * threshold, key=lambda each: sign * each)
        return index if index < len(self.candidates) and self.candidates[index] == threshold else None

    def select_threshold(self) -> SelectionResult:
        feasible_count = tie_count = 0
        best_ranks: list[_RankKey] = []
        ties: list[float] = []
        for thresholds, pruned_count in self._iter_candidate_batches():
            feasible_count += pruned_count
            for threshold, count in thresholds:
                matrix = self.scores.compute_confusion_matrix(threshold, self.costs)
                if self.find_violated_constraints(matrix):
                    continue
                feasible_count += count
                ranks = [objective.compute_rank_key(matrix) for objective in self.objectives]
                is_defined = ranks[0][0]
                if is_defined and ranks > best_ranks:
                    best_ranks, tie_count, ties = ranks, count, [threshold]
                elif ranks == best_ranks:
                    tie_count += count
                    ties = sorted([*ties, threshold], reverse=not self.scores.flags_low)[:MAX_REPORTED_TIES]
        return SelectionResult(
            self.scores.compute_confusion_matrix(ties[0], self.costs) if ties else None, feasible_count, tie_count, ties
        )

    def find_violated_constraints(self, matrix: BinaryConfusionMatrix) -> list[MetricConstraint]:
        return [constraint for constraint in self.constraints if not constraint.is_satisfied_by(matrix)]

    def find_deciding_objective(
        self, first: BinaryConfusionMatrix, second: BinaryConfusionMatrix
    ) -> SelectionObjective | None:
        """Return the first objective on which the two matrices differ, or None if they tie."""
        return next(
            (each for each in self.objectives if each.compute_rank_key(first) != each.compute_rank_key(second)), None
        )

    def find_closest_candidate(self, constraint: MetricConstraint) -> BinaryConfusionMatrix | None:
        """Return the candidate that best satisfies `constraint` alone."""
        metric, comparison, bound, _ = constraint
        if comparison != "==":
            return self._optimize_objective(SelectionObjective(metric, comparison.startswith(">")))
        from_below = self._optimize_objective(SelectionObjective(metric, True), constraint._replace(comparison="<="))
        from_above = self._optimize_objective(SelectionObjective(metric, False), constraint._replace(comparison=">="))

        def compute_distance(matrix: BinaryConfusionMatrix) -> float:
            value = matrix.compute_metric(metric)
            assert not isinstance(value, Undefined)
            return abs(to_float(value) - to_float(bound))

        return min(filter(None, (from_below, from_above)), key=compute_distance, default=None)

    def _optimize_objective(
        self, objective: SelectionObjective, *constraints: MetricConstraint
    ) -> BinaryConfusionMatrix | None:
        return self._replace(constraints=constraints, objectives=[objective]).select_threshold().best_matrix

    def _iter_candidate_batches(self) -> Iterator[tuple[list[tuple[float, int]], int]]:
        candidate_count = len(self.candidates)
        is_import_cheap = "numpy" in sys.modules or candidate_count * self.repetition_count > _MAX_REPEATED_CANDIDATES
        is_filter_faster = candidate_count >= _MIN_FILTERED_CANDIDATES and is_import_cheap
        if candidate_count <= MAX_PURE_PYTHON_SIZE and not is_filter_faster:
            yield [(threshold, 1) for threshold in self.candidates], 0
            return
        bounds = [(each.metric, each.comparison, each.bound) for each in self.constraints]
        for start in range(0, candidate_count, _FILTER_BATCH_SIZE):
            batch = slice(start, start + _FILTER_BATCH_SIZE)
            if self.repetition_count > 1 and self.candidates is self.scores.candidates:
                candidate_filter = get_score_filter(self.scores, batch, self.costs, *self.metrics)
            else:
                candidate_filter = CandidateFilter(self.scores, self.candidates, batch, self.costs)
            yield candidate_filter.filter_candidates(bounds, self.objectives, MAX_REPORTED_TIES)
