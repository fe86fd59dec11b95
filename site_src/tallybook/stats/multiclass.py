"""A multiclass confusion matrix, and the metrics over all of its classes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import sumprod
from typing import Self

from tallybook.expressions.numbers import Number, Ratio, RootRatio, Undefined
from tallybook.stats.averages import compute_average
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CellCount, compute_cell_proportion
from tallybook.stats.metric_definitions import METRIC_DEFINITIONS
from tallybook.stats.metric_registry import METRICS, Costs
from tallybook.stats.row_weights import OBSERVATIONS, WeightScale

MULTICLASS_METRICS = {name: each.from_multiclass for name, each in METRIC_DEFINITIONS.items() if each.from_multiclass}
MULTICLASS_METRICS["mcc"] = MULTICLASS_METRICS.pop("mcc")  # `tallybook values` lists it last


WEIGHTED_KAPPAS = ("linear_kappa", "quadratic_kappa")


class MulticlassConfusionMatrix:
    is_multilabel = False

    def __init__(
        self,
        classes: Sequence[str],
        cells: Mapping[tuple[int, int], int],
        costs: Costs | None = None,
        scale: WeightScale = OBSERVATIONS,
        *,
        can_abstain: bool = False,
        is_ordered: bool = True,
    ) -> None:
        """`cells` maps (actual, predicted) indices to units of `scale`. It is sparse: a group fills few cells.

        The predicted index `len(classes)` is an abstention. `is_ordered` says that the classes are in ordinal order.
        """
        self.can_abstain, self.is_ordered = can_abstain, is_ordered
        self.classes, self._cells, self.costs, self.scale = list(classes), cells, costs, scale
        self._actual_units, self._predicted_units = [0] * (len(classes) + 1), [0] * (len(classes) + 1)
        for (actual, predicted), units in cells.items():
            self._actual_units[actual] += units
            self._predicted_units[predicted] += units
        self._total_units = sum(self._actual_units)
        self._correct_units = sum(units for (actual, predicted), units in cells.items() if actual == predicted)
        self.actual_totals = list(map(scale.to_cell, self._actual_units[:-1]))
        *self.predicted_totals, self.abstention_count = map(scale.to_cell, self._predicted_units)
        self.total, self.correct_count = scale.to_cell(self._total_units), scale.to_cell(self._correct_units)

    @classmethod
    def from_counts(cls, classes: Sequence[str], counts: Sequence[Sequence[int]], costs: Costs | None = None) -> Self:
        cells = {(actual, predicted): count for actual, row in enumerate(counts) for predicted, count in enumerate(row)}
        return cls(classes, cells, costs)

    @cached_property
    def counts(self) -> list[list[CellCount]]:
        indices = range(len(self.classes))
        return [[self._get_cell(actual, predicted) for predicted in indices] for actual in indices]

    @property
    def abstention_counts(self) -> list[CellCount]:
        """The abstentions on each actual class, which `counts` omits."""
        return [self._get_cell(actual, len(self.classes)) for actual in range(len(self.classes))]

    @cached_property
    def metric_names(self) -> list[str]:
        """The keys of `MULTICLASS_METRICS` that apply."""
        omitted = [*["coverage"] * (not self.can_abstain), *WEIGHTED_KAPPAS * (not self.is_ordered)]
        return [name for name in MULTICLASS_METRICS if name not in omitted]

    @cached_property
    def one_vs_rest(self) -> dict[str, BinaryConfusionMatrix]:
        return {name: self._compute_one_vs_rest(index) for index, name in enumerate(self.classes)}

    @property
    def accuracy(self) -> Number:
        return compute_cell_proportion(self.correct_count, self.total)

    @property
    def error_rate(self) -> Number:
        return compute_cell_proportion(self.total - self.correct_count, self.total)

    @property
    def coverage(self) -> Number:
        return compute_cell_proportion(self.total - self.abstention_count, self.total)

    @property
    def balanced_accuracy(self) -> Number:
        return compute_average("macro", METRICS["recall"], self.one_vs_rest)

    @property
    def kappa(self) -> Number:
        observed, maximum = map(self._compute_excess_agreement, (self._correct_units, self._total_units))
        return Ratio(observed, maximum) if maximum else Undefined("agreement")

    @property
    def mcc(self) -> Number:
        margins = self._actual_units, self._predicted_units
        actual, predicted = (self._total_units**2 - int(sumprod(margin, margin)) for margin in margins)
        covariance = self._compute_excess_agreement(self._correct_units)
        return RootRatio(covariance, actual * predicted) if actual * predicted else Undefined("one_class")

    def compute_weighted_kappa(self, power: int) -> Number:
        """Return Cohen's kappa with each disagreement weighted by |actual index − predicted index| ** `power`."""
        if self.abstention_count:
            return Undefined("abstention")
        observed = sum(abs(actual - predicted) ** power * units for (actual, predicted), units in self._cells.items())
        expected = sum(
            abs(actual - predicted) ** power * actual_units * predicted_units
            for actual, actual_units in enumerate(self._actual_units)
            for predicted, predicted_units in enumerate(self._predicted_units)
        )
        return Ratio(expected - self._total_units * observed, expected) if expected else Undefined("agreement")

    def _compute_one_vs_rest(self, index: int) -> BinaryConfusionMatrix:
        tp = self._get_cell(index, index)
        fn, fp = self.actual_totals[index] - tp, self.predicted_totals[index] - tp
        return BinaryConfusionMatrix(
            tp, fn, fp, self.total - tp - fn - fp, costs=self.costs, count_kind=self.scale.count_kind
        )

    def _get_cell(self, actual: int, predicted: int) -> CellCount:
        return self.scale.to_cell(self._cells.get((actual, predicted), 0))

    def _compute_excess_agreement(self, correct_units: int) -> int:
        """Return the total × (`correct_units` − the units correct by chance, given the marginal totals)."""
        return self._total_units * correct_units - int(sumprod(self._actual_units, self._predicted_units))
