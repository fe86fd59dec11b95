"""Functions from a resample's cell counts to the inputs of its expressions: leaf values, datasets and measures."""

from collections.abc import Callable
from copy import replace
from typing import Any

import numpy as np

from tallybook.datasets.rows import RowSet
from tallybook.expressions.numbers import Number, assign_unit
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ThresholdSelection
from tallybook.lesson.resampling.plan import DirectLeaf
from tallybook.lesson.resampling.population import OUTSIDE, CellPartition, to_array
from tallybook.lesson.resampling.samples import encode_matrix_cells
from tallybook.stats.bootstrap import WeightedRanking
from tallybook.stats.multiclass import MulticlassConfusionMatrix

type FromCounts[T] = Callable[[Any], T]


class _RowCounter:
    """Gives each of the rows at `indexes` the count of its cell. A row outside the population keeps its own."""

    def __init__(self, rows: RowSet, indexes: Any, cells: Any, is_weighted: bool = True) -> None:
        self._cells, self._outside = cells, np.flatnonzero(cells == OUTSIDE)
        self._own_counts = 1 if rows.counts is None else to_array(rows.counts)[indexes[self._outside]]
        units = rows.sample_columns.weights.units if is_weighted else None
        self._units = None if units is None else to_array(units)[indexes]

    def count_rows(self, cell_counts: Any) -> Any:
        counts = cell_counts.take(self._cells, mode="wrap")  # the fastest mode
        counts[self._outside] = self._own_counts
        return counts if self._units is None else counts * self._units


def build_leaf_function(leaf: DirectLeaf, partition: CellPartition) -> FromCounts[Number]:
    is_matrix = isinstance(leaf.resolved.owner, Measure)
    return (_build_matrix_function if is_matrix else _build_ranking_function)(leaf, partition)


def build_result_function(result: Result, partition: CellPartition | None) -> FromCounts[Result]:
    """Return a function that rebuilds `result` on a resample. A measure or rule keeps its threshold."""
    if partition is None or result.dataset is None:
        return _build_typed_measure_function(result)
    dataset = result.dataset
    indexes, cells = partition.select_representatives(dataset.rows)
    rows, counter = dataset.rows.take(indexes.data), _RowCounter(dataset.rows, indexes, cells, is_weighted=False)
    measure = result.to_measure() if isinstance(result, ThresholdSelection) else result

    def rebuild_result(cell_counts: Any) -> Result:
        resampled_rows = rows.with_counts(counter.count_rows(cell_counts).data)
        if dataset.rows.unretrieved_count:
            resampled_rows = resampled_rows.with_unretrieved(partition.resample_unretrieved(dataset.rows, cell_counts))
        resampled: Dataset = replace(dataset, rows=resampled_rows)
        if not isinstance(measure, Measure):
            return resampled
        assert measure.threshold is not None
        matrix = resampled.scores.compute_confusion_matrix(measure.threshold, measure.costs)
        return replace(measure, dataset=resampled, confusion_matrix=matrix)

    return rebuild_result


def _build_matrix_function(leaf: DirectLeaf, partition: CellPartition) -> FromCounts[Number]:
    rows, owner, metric = leaf.dataset.rows, leaf.resolved.owner, leaf.resolved.metric
    assert isinstance(owner, Measure) and metric
    indexes, cells = partition.select_representatives(rows)
    codes = encode_matrix_cells(leaf)[indexes]
    order = np.argsort(codes, kind="stable")
    present_codes, starts = np.unique(codes[order], return_index=True)
    counter, to_cell = _RowCounter(rows, indexes[order], cells[order]), rows.sample_columns.weights.scale.to_cell

    def compute_value(cell_counts: Any) -> Number:
        units = np.zeros(4, np.int64)
        units[present_codes] = np.add.reduceat(counter.count_rows(cell_counts), starts)
        return owner.confusion_matrix.replace_cells(*map(to_cell, units.tolist())).compute_metric(metric)

    return compute_value


def _build_ranking_function(leaf: DirectLeaf, partition: CellPartition) -> FromCounts[Number]:
    rows, unit = leaf.dataset.rows, leaf.resolved.quantity.unit
    indexes, cells = partition.select_representatives(rows)
    scores = to_array(rows.scores)[indexes] * (-1 if leaf.dataset.flags_low else 1)
    order = np.argsort(scores, kind="stable")
    is_positive = to_array(rows.binary_labels.actual)[indexes[order]] == 1
    orders = order[is_positive], order[~is_positive]
    positives, negatives = (_RowCounter(rows, indexes[each], cells[each]) for each in orders)
    ranking = WeightedRanking(*(scores[each] for each in orders))
    compute = ranking.compute_auc if leaf.resolved.field_name == "auc" else ranking.compute_average_precision

    def compute_value(cell_counts: Any) -> Number:
        unretrieved = rows.unretrieved_count and partition.resample_unretrieved(rows, cell_counts).total
        value = compute(positives.count_rows(cell_counts), negatives.count_rows(cell_counts), unretrieved)
        return assign_unit(value, unit)

    return compute_value


def _build_typed_measure_function(measure: Result) -> FromCounts[Result]:
    def rebuild_measure(cell_counts: Any) -> Result:
        if isinstance(measure, Measure):
            return replace(measure, confusion_matrix=measure.confusion_matrix.replace_cells(*cell_counts.tolist()))
        assert isinstance(measure, MulticlassMeasure)
        classes = measure.matrix.classes
        counts = cell_counts.reshape(len(classes), -1).tolist()
        return replace(measure, matrix=MulticlassConfusionMatrix.from_counts(classes, counts, measure.costs))

    return rebuild_measure
