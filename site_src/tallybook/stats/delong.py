"""DeLong's placement values, and the variance of an AUC or of a difference in AUC."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tallybook.stats.class_counts import ClassCounts
from tallybook.stats.vectorized import FloatArray, argsort_by_class, count_from, sum_products, sum_weighted_floats

type _WeightedValues = tuple[FloatArray, Sequence[int] | None]
"""Values, and the count of each (None for 1 each)."""


def compute_doubled_placements(
    positives: ClassCounts, negatives: ClassCounts, tie_bounds: Sequence[Sequence[int]]
) -> tuple[FloatArray, FloatArray]:
    """`tie_bounds` locates each positive among the negatives. Counting those indexes locates each negative."""
    size = len(negatives.scores) + 1
    inverse_bounds = [np.bincount(np.asarray(each, np.int64), minlength=size)[:-1].cumsum() for each in tie_bounds]

    def sum_counts(counts: ClassCounts, bounds: Sequence[Any]) -> FloatArray:
        return np.add(*(count_from(counts.cumulative, indexes) for indexes in bounds), dtype=np.float64)

    return sum_counts(negatives, tie_bounds), sum_counts(positives, inverse_bounds)


def restore_row_order(
    actual: bytes, scores: Sequence[float], counts: Sequence[int] | None, class_values: Sequence[FloatArray]
) -> FloatArray:
    """`class_values` has each class's values by ascending score. It omits the rows whose count is 0, which get 0."""
    row_values = np.zeros(len(scores))
    for (_, indexes), values in zip(argsort_by_class(actual, scores), class_values, strict=True):
        rows = np.asarray(indexes)
        row_values[rows if counts is None else rows[np.asarray(counts)[rows] > 0]] = values
    return row_values


def split_by_class(actual: bytes, values: FloatArray, counts: Sequence[int] | None) -> list[_WeightedValues]:
    positive = np.frombuffer(actual, dtype=np.bool_)
    return [
        (values.compress(mask), None if counts is None else np.asarray(counts).compress(mask).data)
        for mask in (positive, ~positive)
    ]


def compute_variance(positives: _WeightedValues, negatives: _WeightedValues, unretrieved: tuple[int, int]) -> float:
    """Return the variance of an AUC from doubled placements, or of a difference in AUC from their differences.

    `unretrieved` is the value and the count of the unretrieved positives.
    """
    positive_total, positive_variance = _compute_sample_variance(*positives, *unretrieved)
    negative_total, negative_variance = _compute_sample_variance(*negatives, 0, 0)
    return (
        positive_variance / (2 * negative_total) ** 2 / positive_total
        + negative_variance / (2 * positive_total) ** 2 / negative_total
    )


def _compute_sample_variance(
    values: FloatArray, counts: Sequence[int] | None, extra_value: int, extra_count: int
) -> tuple[int, float]:
    """Return the total count and the variance of `values`, together with `extra_count` copies of `extra_value`."""
    total = extra_count + (len(values) if counts is None else sum_products(counts, None))
    mean = (sum_weighted_floats(values, counts) + extra_value * extra_count) / total
    squares = sum_weighted_floats((values - mean) ** 2, counts) + (extra_value - mean) ** 2 * extra_count
    return total, squares / (total - 1)
