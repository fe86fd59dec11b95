"""The results that a lesson's names resolve to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from tallybook.course.translations import Translations
from tallybook.diagnostics import ContentError, HasLocation, quote_code
from tallybook.expressions.ast import Expression
from tallybook.expressions.numbers import Undefined
from tallybook.expressions.quantities import UNBOUNDED, Quantity
from tallybook.lesson.formatting import rule_text
from tallybook.lesson.formatting.number_formats import ScalarValue
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.base import NO_PROVENANCE, Provenance, Result
from tallybook.lesson.model.dataset import ClassLabels, Dataset
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CellCount
from tallybook.stats.intervals import ConfidenceInterval
from tallybook.stats.metric_definitions import FIELD_QUANTITIES
from tallybook.stats.metric_registry import METRICS, Costs, Metric
from tallybook.stats.multiclass import MulticlassConfusionMatrix
from tallybook.stats.threshold_selection import SelectionRule


class InfeasibleRuleError(ContentError):
    """A rule has no threshold. In a table, the cells that need it are undefined."""

    provenance = NO_PROVENANCE


@dataclass(eq=False, repr=False)
class Measure(Result):
    """A binary confusion matrix."""

    description = "a measure"

    name: str
    title: str
    confusion_matrix: BinaryConfusionMatrix
    dataset: Dataset | None
    labels: ClassLabels
    peeked: bool
    threshold_selection: ThresholdSelection | None = None
    provenance: Provenance = NO_PROVENANCE
    positive_class_index: int | None = None
    tied_proportion: int | Fraction = Result.tied_proportion

    def __post_init__(self) -> None:
        self.binary_matrix, self.costs = self.confusion_matrix, self.confusion_matrix.costs

    @cached_property
    def size(self) -> CellCount:  # type: ignore[override]  # lazy, since expected counts are slow to add
        return self.confusion_matrix.total


@dataclass(eq=False, repr=False)
class MulticlassMeasure(Result):
    """A confusion matrix with no positive class."""

    description = "a multiclass measure"

    name: str
    title: str
    matrix: MulticlassConfusionMatrix
    dataset: Dataset | None
    peeked: bool
    provenance: Provenance = NO_PROVENANCE

    def __post_init__(self) -> None:
        self.costs, self.size = self.matrix.costs, self.matrix.total


@dataclass(eq=False, repr=False)
class ThresholdSelection(Result):
    """A rule and the threshold that it selects, if any is feasible."""

    description = "a rule"

    name: str
    title: str
    rule: SelectionRule
    dataset: Dataset
    translations: Translations
    provenance: Provenance = NO_PROVENANCE

    def __post_init__(self) -> None:
        self.choice = self.rule.select_threshold()
        self.binary_matrix, self.peeked = self.choice.best_matrix, self.provenance.peeked
        self.costs, self.size = self.rule.costs, self.dataset.size

    @cached_property
    def _infeasibility_message(self) -> str:
        return rule_text.explain_infeasibility(self.rule, self.choice, NumberFormatter(self.translations))

    def to_measure(self, location: HasLocation | None = None) -> Measure:
        """Return the measure at the selected threshold. If there is none, raise an error at `location`."""
        if self.binary_matrix is None:
            message = f"nothing qualifies under the rule {quote_code(self.name)}, so it has no threshold."
            hint = f"There is no fallback. Loosen the rule, try other thresholds, or show it with `rule: {self.name}`."
            error = InfeasibleRuleError(f"{message} {self._infeasibility_message}", hint, location)
            error.provenance = self.provenance
            raise error
        return self._measure

    @cached_property
    def _measure(self) -> Measure:
        assert self.binary_matrix
        provenance = self.provenance._replace(graph=self.field_provenance.graph, is_from_sample=True)
        matrix, dataset = self.binary_matrix, self.dataset
        return Measure(self.name, self.title, matrix, dataset, dataset.labels, self.peeked, provenance=provenance)


class ResolvedValue(NamedTuple):
    value: ScalarValue
    provenance: Provenance = NO_PROVENANCE
    owner: Result | None = None
    """The result that has this value as a field. None for the value of an arithmetic expression."""
    field_name: str = ""
    metric: Metric | None = None
    """Set if `value` is this metric's value on `owner`, a measure."""
    compute_interval: Callable[[], ConfidenceInterval | Undefined] | None = None
    average_kind: str = ""
    """`macro`, `micro` or `weighted`, if `value` is that average of `metric` over the classes of `owner`."""
    category_labels: Mapping[str, str] | None = None
    """For a categorical value, such as a cell: maps each category's key to its label in this lesson."""
    inferred_quantity: Quantity | None = None
    """Set for the value of an arithmetic expression."""

    @property
    def quantity(self) -> Quantity:
        """The unit and range of `value`."""
        if self.inferred_quantity:
            return self.inferred_quantity
        metric = self.metric or METRICS.get(self.field_name)
        return metric.quantity if metric else FIELD_QUANTITIES.get(self.field_name, UNBOUNDED)


class NamedValue(NamedTuple):
    """An entry under `values`."""

    name: str
    formula: Expression
    resolved_value: ResolvedValue

    @property
    def peeked(self) -> bool:
        return self.resolved_value.provenance.peeked


def require_costs(metric: Metric, costs: Costs | None) -> None:
    if costs is None and metric.uses_costs:
        hint = "Add `costs: {fp: 1, fn: 5}` to the dataset."
        raise ContentError(f"{quote_code(metric.name)} requires `costs`", hint)
