"""A rule's verdict on each slider stop. A stop need not be one of the rule's candidates."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

from tallybook.expressions.numbers import Undefined
from tallybook.lesson.formatting import rule_text
from tallybook.lesson.formatting.metric_labels import format_metric_name
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.formatting.rule_text import ThresholdVerdict
from tallybook.lesson.model.results import ThresholdSelection
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix


class LabVerdictEvaluator:
    def __init__(self, selection: ThresholdSelection, stops: Iterable[float], formatter: NumberFormatter) -> None:
        self._rule, self._choice, self._formatter = selection.rule, selection.choice, formatter
        self._candidates = {stop for stop in stops if selection.rule.find_candidate_index(stop) is not None}

    def __call__(self, matrix: BinaryConfusionMatrix) -> ThresholdVerdict:
        """Return a verdict of kind `chosen`, `fails`, `passes` or `untried`."""
        rule, translate = self._rule, self._formatter.translations.translate
        verdict = rule_text.build_verdict(rule, self._choice, matrix, self._formatter)
        if verdict.kind == "chosen":
            key = "lab.best_qualified" if rule.constraints else "lab.best"
            return ThresholdVerdict(
                "chosen", translate(key, choice=rule_text.describe_objective(rule.objectives[0], self._formatter))
            )
        if verdict.kind == "fails" or isinstance(matrix.compute_metric(rule.objectives[0].metric), Undefined):
            verdict = verdict._replace(kind="fails")
        if matrix.threshold in self._candidates:
            return verdict
        if verdict.kind == "fails":
            kind, reason = "fails", translate("lab.also_untried", reason=verdict.reason)
        else:
            kind, reason = "untried", self._describe_non_candidate(matrix, verdict.reason)
        return ThresholdVerdict(kind, self._append_nearest_candidates(reason, matrix.threshold))

    def _append_nearest_candidates(self, reason: str, threshold: float | None) -> str:
        """Name the candidate on each side of `threshold`, unless the lab already lists every candidate."""
        if threshold is None or len(self._rule.candidates) <= rule_text.MAX_LISTED_THRESHOLDS:
            return reason
        index, translations = bisect_left(self._ascending_candidates, threshold), self._formatter.translations
        nearest = map(float, self._ascending_candidates[max(index - 1, 0) : index + 1])
        texts = self._formatter.format_column([threshold, *nearest])[1:]
        return translations.translate(
            "lab.nearest", reason=reason, thresholds=translations.join_list(texts), count=len(texts)
        )

    @cached_property
    def _ascending_candidates(self) -> Sequence[float]:
        candidates = self._rule.candidates
        if not self._rule.has_sorted_candidates:
            return sorted(candidates)
        return candidates if candidates[0] < candidates[-1] else candidates[::-1]

    def _describe_non_candidate(self, matrix: BinaryConfusionMatrix, loss_reason: str) -> str:
        translations, best = self._formatter.translations, self._choice.best_matrix
        if best is None:
            return translations.translate("lab.would_qualify")
        deciding = self._rule.find_deciding_objective(matrix, best)
        if deciding is None:
            return translations.translate("lab.same_rows" if matrix.cells == best.cells else "lab.would_tie")
        if deciding.compute_rank_key(matrix) < deciding.compute_rank_key(best):
            return translations.translate("lab.would_lose", reason=loss_reason)
        reason = translations.translate(
            "verdict.higher" if deciding.is_maximized else "verdict.lower",
            metric=format_metric_name(deciding.metric, translations),
            best=self._formatter.format_distinct_from(
                best.compute_metric(deciding.metric), matrix.compute_metric(deciding.metric)
            ),
        )
        return translations.translate("lab.would_win", reason=reason)
