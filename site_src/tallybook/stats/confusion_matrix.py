"""A binary confusion matrix, and any metric's value on it."""

from collections.abc import Sequence
from enum import StrEnum, auto
from fractions import Fraction
from functools import lru_cache
from math import lcm, sumprod
from typing import Any, NamedTuple

from tallybook.expressions.numbers import Number, Ratio, Undefined, Unit
from tallybook.expressions.precision import require_within_limits
from tallybook.stats.metric_registry import CELLS, METRIC_PARAMETERS, METRICS, Costs, Metric

CellCount = int | Fraction


class CountKind(StrEnum):
    OBSERVED = auto()
    """Numbers of rows. Only these are a sample, with closed-form confidence intervals."""
    EXPECTED = auto()
    """Computed from rates, or from ties across a `top` cut, and so possibly fractional."""
    WEIGHTED = auto()
    """Sums of row weights."""


class BinaryConfusionMatrix(NamedTuple):
    """`threshold` is None for a matrix given as counts or rates."""

    tp: CellCount
    fn: CellCount
    fp: CellCount
    tn: CellCount
    threshold: float | None = None
    costs: Costs | None = None
    count_kind: CountKind = CountKind.OBSERVED

    @classmethod
    def from_rates(
        cls, prevalence: Fraction, sensitivity: Fraction, specificity: Fraction, total: CellCount
    ) -> BinaryConfusionMatrix:
        positives = prevalence * total
        negatives = total - positives
        tp, tn = positives * sensitivity, negatives * specificity
        return cls(tp, positives - tp, negatives - tn, tn, count_kind=CountKind.EXPECTED)

    def rescale_to_prevalence(self, prevalence: Fraction, total: CellCount) -> BinaryConfusionMatrix:
        """Return expected counts with the same sensitivity and specificity. Both classes must be present."""
        sensitivity, specificity = Fraction(self.tp, self.tp + self.fn), Fraction(self.tn, self.tn + self.fp)
        expected = self.from_rates(prevalence, sensitivity, specificity, total)
        return expected._replace(threshold=self.threshold, costs=self.costs)

    @property
    def is_observed(self) -> bool:
        return self.count_kind is CountKind.OBSERVED

    @property
    def total(self) -> CellCount:
        return self.tp + self.fn + self.fp + self.tn

    @property
    def cells(self) -> tuple[CellCount, CellCount, CellCount, CellCount]:
        return self.tp, self.fn, self.fp, self.tn

    def replace_cells(self, tp: CellCount, fn: CellCount, fp: CellCount, tn: CellCount) -> BinaryConfusionMatrix:
        return self._replace(tp=tp, fn=fn, fp=fp, tn=tn)

    def compute_metric(self, metric: Metric | str) -> Number:
        """A string always names the built-in metric, even if a lesson redefines that name."""
        if isinstance(metric, str):
            metric = METRICS.get(metric) or METRIC_PARAMETERS[metric]
        if metric.formula is None:
            return self._get_input(metric.name)
        is_observed = self.count_kind is CountKind.OBSERVED
        cells: Sequence[Any] = self[:4]
        if coefficients := metric.fraction_coefficients:  # the fast path, for most curves and tables
            units = cells if is_observed else _scale_to_integers(cells)
            numerator, denominator = int(sumprod(coefficients[0], units)), int(sumprod(coefficients[1], units))
            if denominator and not is_observed:
                numerator, denominator = require_within_limits(Fraction(numerator, denominator)).as_integer_ratio()
            if denominator:
                return Ratio(numerator, denominator, metric.is_proportion and is_observed, metric.quantity.unit)
        if is_observed and metric.has_only_cell_inputs:  # fractions are slow to hash
            return _compute_metric_from_cells(metric, *cells)
        return self._evaluate_metric(metric)

    def _evaluate_metric(self, metric: Metric) -> Number:
        values: dict[Metric, Number] = {}
        is_observed = self.is_observed
        for step in metric.evaluation_order:
            values[step] = step.evaluate_formula(values, is_observed) if step.formula else self._get_input(step.name)
        return values[metric]

    def _get_input(self, name: str) -> Number:
        value: Number | None = getattr(self.costs if name in Costs._fields else self, name, None)
        return Undefined("threshold" if name == "threshold" else "costs") if value is None else value


@lru_cache(maxsize=8192, typed=True)  # a rule's table, its verdicts and a lab evaluate the same few matrices
def _compute_metric_from_cells(metric: Metric, tp: CellCount, fn: CellCount, fp: CellCount, tn: CellCount) -> Number:
    return BinaryConfusionMatrix(tp, fn, fp, tn)._evaluate_metric(metric)


def _scale_to_integers(cells: Sequence[CellCount]) -> list[int]:
    ratios = [cell.as_integer_ratio() for cell in cells]
    scale = lcm(*[denominator for _, denominator in ratios])
    return [numerator * (scale // denominator) for numerator, denominator in ratios]


def get_cell_name(is_positive: bool, is_predicted_positive: bool) -> str:
    return CELLS[2 * (not is_positive) + (not is_predicted_positive)]


def compute_cell_proportion(part: CellCount, total: CellCount) -> Ratio | Undefined:
    """Return `part` / `total`. Numbers of rows are `int`, and stay unreduced; sums of weights are `Fraction`."""
    if not total:
        return Undefined("total")
    if isinstance(part, int) and isinstance(total, int):
        return Ratio(part, total, True, Unit.PROPORTION)
    return Ratio(*Fraction(part, total).as_integer_ratio(), unit=Unit.PROPORTION)
