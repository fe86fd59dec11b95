"""The counts of multilabel rows: a binary confusion matrix for each label, and the exact matches."""

from collections.abc import Mapping
from functools import cached_property

from tallybook.diagnostics import ContentError
from tallybook.expressions.numbers import Number, Undefined
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CellCount
from tallybook.stats.metric_registry import Costs
from tallybook.stats.multiclass import MulticlassConfusionMatrix
from tallybook.stats.row_weights import WeightScale


class MultilabelMatrices(MulticlassConfusionMatrix):
    """Supports the averages and exact-match accuracy. A metric of the class-by-class cells is undefined."""

    is_multilabel = True

    def __init__(
        self, matrices: Mapping[str, BinaryConfusionMatrix], correct_units: int, costs: Costs | None, scale: WeightScale
    ) -> None:
        super().__init__(list(matrices), {}, costs, scale)
        self.one_vs_rest = dict(matrices)
        self.actual_totals = [matrix.tp + matrix.fn for matrix in matrices.values()]
        self.predicted_totals = [matrix.tp + matrix.fp for matrix in matrices.values()]
        self.total, self.correct_count = next(iter(matrices.values())).total, scale.to_cell(correct_units)

    @cached_property
    def metric_names(self) -> list[str]:
        return ["total", "accuracy", "error_rate"]

    @property
    def counts(self) -> list[list[CellCount]]:
        raise ContentError("a multilabel measure has no single confusion matrix", "Use one of its `classes`.")

    @property
    def balanced_accuracy(self) -> Number:
        return Undefined("one_class")
