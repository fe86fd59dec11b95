"""The interface of all result types, and the provenance that they carry."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, NamedTuple

from tallybook.datasets.rows import RowSet
from tallybook.diagnostics import ContentError, quote_code
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CellCount, CountKind
from tallybook.stats.metric_registry import Costs
lazy from tallybook.lesson.model.dataset import Dataset


class RowSubset(NamedTuple):
    rows: RowSet
    root_rows: RowSet
    """The rows of the root dataset that `rows` derive from."""


class ProvenanceGraph:
    """The row subsets that a value depends on. It links to `parents`, since copying them takes quadratic time."""

    def __init__(self, row_subset: RowSubset | None = None, *parents: ProvenanceGraph) -> None:
        self._row_subset, self._parents = row_subset, parents

    def collect_row_subsets(self) -> set[RowSubset]:
        visited, stack = {self}, [self]
        while stack:
            unvisited = set(stack.pop()._parents) - visited
            visited |= unvisited
            stack += unvisited
        return {node._row_subset for node in visited if node._row_subset}


class Provenance(NamedTuple):
    """The facts about a value's inputs that propagate through arithmetic."""

    peeked: bool = False
    is_from_test_rows: bool = False
    graph: ProvenanceGraph = ProvenanceGraph()
    from_expected_counts: bool = False
    is_from_sample: bool = False
    """Whether it depends on rows or typed counts, and so can be resampled."""

    @classmethod
    def merge_all(cls, provenances: Iterable[Provenance]) -> Provenance:
        distinct = dict.fromkeys(provenances)
        distinct.pop(NO_PROVENANCE, None)
        if len(distinct) < 2:
            return next(iter(distinct), NO_PROVENANCE)
        peeked, from_test_rows, graphs, from_expected_counts, from_sample = zip(*distinct, strict=True)
        graph = ProvenanceGraph(None, *graphs)
        return cls(any(peeked), any(from_test_rows), graph, any(from_expected_counts), any(from_sample))


NO_PROVENANCE = Provenance()


class Result:
    """A dataset, rule or measure: anything that a figure can show. Never mutate one; use `copy.replace`."""

    description: ClassVar[str]
    """The type's name in error messages, such as `a dataset`."""

    name: str
    title: str
    peeked: bool
    dataset: Dataset | None
    """None for a measure that has only counts. A dataset returns itself."""
    costs: Costs | None
    size: CellCount
    """The row count, or the total of the confusion matrix."""
    provenance: Provenance = NO_PROVENANCE
    """Of the inputs other than `dataset`: a threshold, a rule's bounds, or counts."""
    binary_matrix: BinaryConfusionMatrix | None = None
    """None for a dataset, a multiclass measure or an infeasible rule."""
    positive_class_index: int | None = None
    """The index of the positive class in a one-vs-rest measure."""
    tied_proportion: int | Fraction = 1
    """The proportion of the rows at the threshold that are predicted positive. Only `top.K` gives less than 1."""

    @cached_property
    def field_provenance(self) -> Provenance:
        """Of each field. `Lesson.get_provenance` adds what only the leakage guard and the custom metrics know."""
        inputs = self.provenance
        if self.dataset:
            graph = ProvenanceGraph(self.dataset.row_subset, inputs.graph)
            return Provenance(self.peeked, graph=graph, is_from_sample=True)
        is_from_sample = inputs.is_from_sample or not inputs.from_expected_counts
        return inputs._replace(peeked=self.peeked, is_from_sample=is_from_sample)

    @property
    def threshold(self) -> float | None:
        return self.binary_matrix.threshold if self.binary_matrix else None

    @property
    def is_weighted(self) -> bool:
        """Whether the cells are sums of row weights."""
        return self.dataset is not None and self.dataset.rows.is_weighted

    @property
    def has_decimal_cells(self) -> bool:
        """Whether the fractional part of a cell is data: a weight, or a tie at the cutoff of `top.K`."""
        return self.is_weighted or self.tied_proportion != 1

    @property
    def has_expected_counts(self) -> bool:
        """Whether the cells are expected counts computed from rates, and not observed rows."""
        return self.binary_matrix is not None and self.binary_matrix.count_kind is CountKind.EXPECTED

    def require_row_predictions(self) -> None:
        """Raise unless each row is predicted either positive or negative."""
        if self.tied_proportion != 1:
            message = f"rows tie at the cutoff of {quote_code(self.name)}, so they have no single predicted class"
            raise ContentError(message, "Use a cutoff between different scores, or use `grid` or `metrics`.")
