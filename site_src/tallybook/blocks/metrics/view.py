"""The metrics of a binary measure, each with its calculation."""

from tallybook.blocks.common.metric_views import build_metric_calculation_views
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.metrics.model import MetricsFigure


def build_metrics_view(context: PageContext, figure: MetricsFigure) -> TemplateVariables:
    matrix, labels = figure.measure.confusion_matrix, figure.measure.labels
    return {
        "metrics": build_metric_calculation_views(figure.metrics, matrix, labels, figure.formatter, figure.intervals)
    }
