"""Model of `tree`."""

from typing import NamedTuple

from tallybook.blocks.common.model import Figure
from tallybook.blocks.common.spec import SingleResultSpec
from tallybook.expressions.numbers import Number
from tallybook.lesson.model.results import Measure
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix

BRANCHES = {
    "positives": ("total", "prevalence"),
    "negatives": ("total", ""),
    "tp": ("positives", "recall"),
    "fn": ("positives", "fnr"),
    "fp": ("negatives", "fpr"),
    "tn": ("negatives", "specificity"),
}
"""Each node's parent, and the metric that is its proportion of that parent."""


class TreeValues(NamedTuple):
    counts: dict[str, Number]
    proportions: dict[str, Number]
    """Of each node's parent."""
    precision: Number


def compute_tree_values(matrix: BinaryConfusionMatrix) -> TreeValues:
    counts = {name: matrix.compute_metric(name) for name in ("total", "flagged", *BRANCHES)}
    negative_proportion = matrix.replace_cells(*matrix.cells[::-1]).compute_metric("prevalence")
    proportions = {
        name: matrix.compute_metric(metric) if metric else negative_proportion for name, (_, metric) in BRANCHES.items()
    }
    return TreeValues(counts, proportions, matrix.compute_metric("precision"))


class TreeFigure(Figure[SingleResultSpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        self.measure = self.resolve_result(self.spec.of, Measure)
