"""Models of `rule` and `sweep`."""

from collections.abc import Sequence

from tallybook.blocks.common.model import MAX_TABLE_ROWS, TRUNCATED_ROW_COUNT, Figure
from tallybook.blocks.common.spec import MetricFigureSpec, SweepSpec
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.results import ThresholdSelection
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import CELLS
from tallybook.stats.thresholds import sample_evenly


class RuleTableFigure(Figure[MetricFigureSpec]):
    sweeps_thresholds = False  # the rule itself has passed the guard

    def resolve_spec(self) -> None:
        self.threshold_selection = self.resolve_result(self.spec.of, ThresholdSelection)
        rule = self.threshold_selection.rule
        self.metrics = self.select_metrics(self.spec.show, ("precision", "recall"), rule.costs, rule)
        self.candidate_matrices = compute_candidate_matrices(self.threshold_selection, self.in_question)


class SweepFigure(Figure[SweepSpec]):
    def resolve_spec(self) -> None:
        self.dataset = self.resolve_result(self.spec.of, Dataset)
        self.thresholds: Sequence[float] = self.spec.try_ or self.dataset.scores.candidates
        self.metrics = self.select_metrics(self.spec.show, (*CELLS, "precision", "recall"), self.dataset.costs)

    def compute_matrices(self) -> list[BinaryConfusionMatrix]:
        """Return the matrices at the displayed thresholds."""
        is_truncated = not self.spec.try_ and len(self.thresholds) > MAX_TABLE_ROWS
        thresholds = sample_evenly(self.thresholds, TRUNCATED_ROW_COUNT if is_truncated else MAX_TABLE_ROWS)
        return [self.dataset.scores.compute_confusion_matrix(threshold, self.dataset.costs) for threshold in thresholds]


def compute_candidate_matrices(selection: ThresholdSelection, in_question: bool) -> list[BinaryConfusionMatrix]:
    """Return the matrices at the candidate thresholds that the rule's table displays."""
    rule, indexes = selection.rule, _select_candidate_indexes(selection, in_question)
    return [rule.scores.compute_confusion_matrix(rule.candidates[index], rule.costs) for index in indexes]


def _select_candidate_indexes(selection: ThresholdSelection, in_question: bool) -> Sequence[int]:
    """Return all indexes of a short list. Of a long one, return the selected threshold's neighbours and ties."""
    candidates, ties = selection.rule.candidates, selection.choice.tied_thresholds
    if len(candidates) <= MAX_TABLE_ROWS:
        return range(len(candidates))
    tie_indexes = [index for index in map(selection.rule.find_candidate_index, ties) if index is not None]
    if in_question or not ties:  # a window centred on the winner would identify it
        return sorted({*sample_evenly(range(len(candidates)), TRUNCATED_ROW_COUNT), *tie_indexes})
    start = min(max(0, tie_indexes[0] - 4), len(candidates) - 9)
    return sorted({*range(start, start + 9), *tie_indexes})
