"""Binary measures side by side."""

from typing import NamedTuple

from tallybook.blocks.compare.model import CompareFigure
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.grid.view import GridView, build_grid_view
from tallybook.lesson.formatting.metric_labels import format_metric_label
from tallybook.lesson.formatting.metric_text import build_metric_value_view, format_metric_interval, tabulate_metrics


class ComparePanelView(NamedTuple):
    title: str
    peeked: bool
    grid: GridView


class CompareRowView(NamedTuple):
    name: str
    label: str
    values: list[str]
    sizes: list[str]
    intervals: list[str]


def build_compare_view(context: PageContext, figure: CompareFigure) -> TemplateVariables:
    measures, formatter, translations = figure.measures, figure.formatter, context.translations
    columns, notes = tabulate_metrics([measure.confusion_matrix for measure in measures], figure.metrics, formatter)
    sides = [
        ComparePanelView(
            measure.title,
            measure.peeked,
            build_grid_view(context, measure.confusion_matrix, measure.labels, formatter, siblings=measures),
        )
        for measure in measures
    ]
    rows = []
    for metric, values in zip(figure.metrics, columns, strict=True):
        sizes = [
            build_metric_value_view(metric, measure.confusion_matrix, formatter).size if "/" in text else ""
            for measure, text in zip(measures, values, strict=True)
        ]
        intervals = [
            format_metric_interval(metric, measure.confusion_matrix, measure_intervals, formatter)
            for measure, measure_intervals in zip(measures, figure.intervals, strict=True)
        ]
        rows.append(CompareRowView(metric.name, format_metric_label(metric, translations), values, sizes, intervals))
    return {
        "sides": sides,
        "rows": rows,
        "notes": [translations.translate("table.ranges")] * figure.spec.interval + notes,
    }
