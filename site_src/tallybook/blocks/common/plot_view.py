"""Connects a block's view to the plotting layer."""

from collections.abc import Callable
from typing import Any

from tallybook.blocks.common.plot_model import PlotFigure
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.charts.marks import MAX_DISTINCT_SERIES_STYLES
from tallybook.charts.model import Axis, Chart
from tallybook.charts.plot import PlotView, layout_chart
from tallybook.lesson.formatting.number_formatter import NumberFormatter


class ChartViewBuilder[Model: PlotFigure[Any]]:
    """The view of a figure that is one chart. A slider reads the chart of every stop before it lays one out."""

    def __init__(self, describe_chart: Callable[[Model], Chart]) -> None:
        self._describe_chart = describe_chart

    def get_chart(self, figure: Model) -> Chart:
        figure.chart = figure.chart or self._describe_chart(figure)
        return figure.chart

    def __call__(self, context: PageContext, figure: Model) -> TemplateVariables:
        chart = self.get_chart(figure)._replace(shared_axes=figure.shared_axes)
        assets = context.assets_url if len(chart.series) > MAX_DISTINCT_SERIES_STYLES else ""  # for curves.css
        return {"plot": build_plot_view(context, chart), "notes": chart.notes, "assets": assets}


def build_plot_view(context: PageContext, chart: Chart) -> PlotView:
    return layout_chart(chart, context.generate_id(), context.translations, context.assets_url)


def build_proportion_axis(title: str, formatter: NumberFormatter) -> Axis:
    """Return a [0, 1] axis, with percent labels if `formatter` uses that format."""
    is_percent = bool(formatter.number_format and formatter.number_format.name == "percent")
    return Axis(title, (0.0, 1.0), is_percent)
