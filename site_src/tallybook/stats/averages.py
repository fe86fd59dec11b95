"""Any metric, averaged over the confusion matrices of several classes or groups."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from tallybook.expressions.evaluator import apply_operator
from tallybook.expressions.numbers import Number, Ratio, Undefined, assign_unit, to_ratio
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix, CellCount
from tallybook.stats.metric_registry import Metric

AVERAGING_METHODS = ("macro", "micro", "weighted")


def compute_average(method: str, metric: Metric, matrices: Mapping[str, BinaryConfusionMatrix]) -> Number:
    """`macro` weights `matrices` equally, and `weighted` by their actual positives. `micro` sums them first."""
    if method == "micro":
        value = sum_confusion_matrices(matrices.values()).compute_metric(metric)
        # Each row is counted in every class's matrix, so the summed cells are not independent rows.
        return replace(value, is_row_proportion=False) if isinstance(value, Ratio) else value
    mean = compute_class_mean(method, matrices, lambda name: matrices[name].compute_metric(metric))
    return assign_unit(mean, metric.quantity.unit)


def compute_class_mean(
    method: str, matrices: Mapping[str, BinaryConfusionMatrix], compute_value: Callable[[str], Number]
) -> Number:
    """Return the `macro` or `weighted` mean of `compute_value` over the keys of `matrices`."""
    weights, terms = compute_average_weights(method, matrices), []
    for name, weight in weights.items():
        if isinstance(value := compute_value(name), Undefined):
            return Undefined(value.reason, name)
        terms.append((weight, value))
    if not terms:
        return Undefined("total")
    ratios = [
        (weight.numerator * value.numerator, weight.denominator * value.denominator)
        for weight, value in terms
        if isinstance(value, Ratio)
    ]
    if len(ratios) == len(terms):  # several times as fast, which a bootstrap needs
        return to_ratio(Fraction(*sum_fractions(ratios)) / sum(weights.values()))
    products = [value if method == "macro" else apply_operator("*", [weight, value]) for weight, value in terms]
    return apply_operator("/", [apply_operator("sum", products), sum(weights.values())])


def sum_fractions(fractions: Iterable[tuple[int, int]]) -> tuple[int, int]:
    """Add (numerator, denominator) pairs, without reducing the sum."""
    fractions = list(fractions)
    common = math.lcm(*(denominator for _, denominator in fractions))
    return sum(numerator * (common // denominator) for numerator, denominator in fractions), common


def compute_average_weights(method: str, matrices: Mapping[str, BinaryConfusionMatrix]) -> dict[str, CellCount]:
    """Return the nonzero weights, by the keys of `matrices`."""
    weights = {name: 1 if method == "macro" else matrix.tp + matrix.fn for name, matrix in matrices.items()}
    return {name: weight for name, weight in weights.items() if weight}


def sum_confusion_matrices(matrices: Iterable[BinaryConfusionMatrix]) -> BinaryConfusionMatrix:
    first, *others = matrices
    return first.replace_cells(*map(sum, zip(first.cells, *(matrix.cells for matrix in others), strict=True)))
