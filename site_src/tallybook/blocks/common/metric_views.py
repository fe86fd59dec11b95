"""The calculation of a metric, which several block kinds show."""

from collections.abc import Iterable
from typing import NamedTuple

from tallybook.blocks.common.stats_types import BinaryConfusionMatrix, Metric
from tallybook.expressions.formatter import ExpressionTemplate
from tallybook.lesson.formatting.metric_labels import (
    describe_metric,
    format_metric_label,
)
from tallybook.lesson.formatting.metric_text import (
    MetricIntervals,
    ValueView,
    build_metric_value_view,
    format_metric_interval,
)
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.dataset import ClassLabels
lazy from tallybook.lesson.formatting.formula_text import build_localized_template
lazy from tallybook.lesson.formatting.operand_text import format_metric_operands


class MetricCalculationView(NamedTuple):
    name: str
    label: str
    meaning: str
    has_working: bool
    is_root: bool
    top: ExpressionTemplate
    bottom: ExpressionTemplate
    top_cells: tuple[str, ...]
    bottom_cells: tuple[str, ...]
    symbols: dict[str, str]
    numbers: dict[str, str]
    ratios: list[str]
    """The names whose numbers may be fractions."""
    value: ValueView
    interval: str


def build_metric_calculation_views(
    metrics: Iterable[Metric],
    matrix: BinaryConfusionMatrix,
    labels: ClassLabels,
    formatter: NumberFormatter,
    intervals: MetricIntervals | None = None,
) -> list[MetricCalculationView]:
    translations, views = formatter.translations, []
    for metric in metrics:
        numerator, denominator, is_root = metric.fraction_parts
        view = MetricCalculationView(
            name=metric.name,
            label=format_metric_label(metric, translations),
            meaning=describe_metric(metric, labels, translations),
            has_working=metric.formula is not None,
            is_root=is_root,
            top=build_localized_template(numerator, translations),
            bottom=build_localized_template(denominator, translations) if denominator else [],
            top_cells=metric.find_cells(numerator),
            bottom_cells=metric.find_cells(denominator),
            symbols={name: format_metric_label(operand, translations) for name, operand in metric.inputs.items()},
            numbers=format_metric_operands(metric, matrix, formatter),
            ratios=[name for name, operand in metric.inputs.items() if operand.formula and not operand.cell_weights],
            value=build_metric_value_view(metric, matrix, formatter),
            interval=format_metric_interval(metric, matrix, intervals or {}, formatter),
        )
        views.append(view)
    return views
