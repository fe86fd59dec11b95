"""Prunes the candidate thresholds of a rule by evaluating its metrics in floating point.

Each estimate has a bound on its rounding error. Candidates within that bound go on to the exact comparison.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from tallybook.expressions.ast import Expression, LiteralExpr, NameExpr
from tallybook.expressions.numbers import COMPARISONS, DefinedNumber
from tallybook.stats.float_estimates import (
    FloatEstimate,
    apply_to_estimates,
    build_cell_estimate,
    build_constant_estimate,
)
from tallybook.stats.metric_registry import METRIC_PARAMETERS, THRESHOLD, Costs, Metric
from tallybook.stats.scores import Scores
from tallybook.stats.vectorized import count_at_least


@lru_cache(maxsize=1)  # the rows of a table that varies a rule's bound need the same estimates
def get_score_filter(scores: Scores, batch: slice, costs: Costs | None, *_metrics: Metric) -> CandidateFilter:
    """Return the filter of `scores.candidates`. `_metrics` are in the key, so that its estimates cannot accumulate."""
    return CandidateFilter(scores, scores.candidates, batch, costs)


class CandidateFilter:
    def __init__(self, scores: Scores, candidates: Sequence[float], batch: slice, costs: Costs | None) -> None:
        if candidates is scores.candidates:
            oriented, tp, fp = scores.cumulative_counts
            thresholds, tp, fp = scores.orient_scores(oriented[batch]), tp[batch], fp[batch]
        else:
            oriented = scores.orient_scores(thresholds := candidates[batch])
            tp = count_at_least(scores.ranking.positive_counts, oriented)
            fp = count_at_least(scores.ranking.negative_counts, oriented)
        self._sign, self._thresholds = scores.sign, np.asarray(thresholds, dtype=np.float64)
        self._tp, self._fp, self._scores = np.asarray(tp), np.asarray(fp), scores
        self._estimates = {THRESHOLD: FloatEstimate(self._thresholds, is_order_exact=True, uses_threshold=np.True_)}
        for name, cost in costs._asdict().items() if costs else ():
            self._estimates[METRIC_PARAMETERS[name]] = build_constant_estimate(cost)

    @np.errstate(all="ignore")  # NaN fails every comparison, as an undefined value should
    def filter_candidates(
        self,
        constraints: Iterable[tuple[Metric, str, DefinedNumber]],
        objectives: Sequence[tuple[Metric, bool]],
        max_ties: int,
    ) -> tuple[list[tuple[float, int]], int]:
        """Return (threshold, multiplicity) pairs to compare exactly, and the count of pruned feasible candidates."""
        uses_threshold = np.zeros(len(self._thresholds), dtype=np.bool_)
        is_feasible = np.ones(len(self._thresholds), dtype=np.bool_)
        may_be_feasible = is_feasible.copy()
        for metric, comparison, bound in constraints:
            estimate, target = self._estimate_metric(metric), build_constant_estimate(bound)
            passes = COMPARISONS[comparison](estimate.value, target.value)
            if metric is THRESHOLD or (estimate.is_order_exact and target.is_order_exact):
                is_feasible &= passes
                may_be_feasible &= passes
                continue
            error = estimate.compute_error_bound() + target.compute_error_bound()
            is_uncertain = np.abs(estimate.value - target.value) <= error
            uses_threshold |= is_uncertain & estimate.uses_threshold
            is_feasible &= passes & ~is_uncertain
            may_be_feasible &= passes | is_uncertain
        if not np.count_nonzero(may_be_feasible):
            return [], 0

        may_be_optimal, all_tie = is_feasible, True
        for metric, is_maximized in objectives:
            estimate = self._estimate_metric(metric)
            values = estimate.value if is_maximized else -estimate.value
            error = 0.0 if estimate.is_order_exact else estimate.compute_error_bound()
            lower_bound = np.fmax.reduce(np.where(may_be_optimal, values - error, np.nan))
            if not math.isnan(lower_bound):
                may_be_optimal = may_be_optimal & (values + error >= lower_bound)
                if not estimate.is_order_exact:
                    all_tie = False
                    break

        is_uncertain = may_be_feasible & ~is_feasible
        if all_tie:
            survivors = self._collapse_runs(may_be_optimal, None, max_ties)
        else:
            may_be_optimal = self._apply_threshold_objective(may_be_optimal, objectives)
            survivors, is_uncertain = [], is_uncertain | may_be_optimal
        if np.count_nonzero(is_uncertain):
            for metric, _ in objectives:
                uses_threshold |= self._estimate_metric(metric).uses_threshold
            survivors += self._collapse_runs(is_uncertain, uses_threshold, max_ties)
        return survivors, int(np.count_nonzero(is_feasible & ~may_be_optimal))

    def _apply_threshold_objective(self, is_selected: Any, objectives: Sequence[tuple[Metric, bool]]) -> Any:
        """If the threshold is an objective, keep only the best of each run that ties on the earlier ones."""
        uses_threshold = np.zeros(len(is_selected), dtype=np.bool_)
        for metric, is_maximized in objectives:
            if metric is THRESHOLD:
                indices, is_run_start = self._find_runs(is_selected, uses_threshold, 1 if is_maximized else -1)
                is_selected = np.zeros_like(is_selected)
                is_selected[indices[is_run_start]] = True
                break
            uses_threshold |= self._estimate_metric(metric).uses_threshold
        return is_selected

    def _find_runs(self, is_selected: Any, uses_threshold: Any, sign: float) -> tuple[Any, Any]:
        """Return the selected indices by descending `sign` × threshold, and whether each starts a run of ties.

        Candidates tie if their counts are equal and not `uses_threshold`. With None, they all tie.
        """
        indices = np.flatnonzero(is_selected)
        indices = indices[np.argsort(-sign * self._thresholds[indices])]
        is_run_start = np.arange(len(indices)) == 0
        if uses_threshold is not None:
            tp, fp, is_distinct = self._tp[indices], self._fp[indices], uses_threshold[indices]
            is_run_start[1:] = (tp[1:] != tp[:-1]) | (fp[1:] != fp[:-1]) | is_distinct[1:] | is_distinct[:-1]
        return indices, is_run_start

    def _collapse_runs(self, is_selected: Any, uses_threshold: Any, max_ties: int) -> list[tuple[float, int]]:
        """Keep the strictest `max_ties` of each run of tied candidates. The last kept one counts for the rest."""
        if np.count_nonzero(is_selected) <= max_ties:
            return [(threshold, 1) for threshold in self._thresholds[is_selected].tolist()]
        indices, is_run_start = self._find_runs(is_selected, uses_threshold, self._sign)
        positions = np.arange(len(indices))
        kept = positions[positions - np.maximum.accumulate(positions * is_run_start) < max_ties]
        multiplicities = (end - start for start, end in pairwise([*kept.tolist(), len(indices)]))
        return list(zip(self._thresholds[indices[kept]].tolist(), multiplicities, strict=True))

    def _estimate_metric(self, metric: Metric) -> FloatEstimate:
        for step in metric.evaluation_order:
            if step not in self._estimates:
                formula = step.formula
                estimate = self._estimate_expression(formula, step) if formula else self._estimate_cell(step.name)
                self._estimates[step] = estimate
        return self._estimates[metric]

    def _estimate_cell(self, cell: str) -> FloatEstimate:
        ranking = self._scores.ranking
        is_positive = cell in ("tp", "fn")
        units, counts = (self._tp, ranking.positive_counts) if is_positive else (self._fp, ranking.negative_counts)
        units = units if cell in ("tp", "fp") else np.int64(counts.total) - units
        return build_cell_estimate(units, counts.total, self._scores.scale.unit)

    def _estimate_expression(self, tree: Expression, metric: Metric) -> FloatEstimate:
        if isinstance(tree, LiteralExpr):
            return build_constant_estimate(tree.value)
        if isinstance(tree, NameExpr):
            return self._estimates[metric.inputs[tree.text]]
        return apply_to_estimates(tree.operator, [self._estimate_expression(each, metric) for each in tree.operands])
