"""The figures in a slider: each chart has the same axes at every stop, and an unchanged figure is rendered once."""

from markupsafe import Markup

from tallybook.blocks.checked_blocks import CheckedBlock
from tallybook.blocks.common.model import Figure
from tallybook.blocks.common.plot_model import PlotFigure
from tallybook.blocks.context import FigureFrame, PageContext
from tallybook.blocks.dispatch import bind_template, get_view_builder, render_block
from tallybook.blocks.slider.model import RenderedFigure, SliderBlock
lazy from tallybook.blocks.common.plot_view import ChartViewBuilder
lazy from tallybook.charts.ranges import compute_shared_axes


def share_axis_ranges(slider: SliderBlock) -> None:
    """Give each chart the union of its ranges at all stops, so that only its marks move."""
    for figure_stops in slider.figure_stops.values():
        figures = [model for model in figure_stops.models if isinstance(model, PlotFigure)]
        if figures and isinstance(builder := get_view_builder(figures[0]), ChartViewBuilder):
            figure_stops.axes = figure_stops.axes or compute_shared_axes(list(map(builder.get_chart, figures)))
            for figure in figures:
                figure.shared_axes = figure_stops.axes


def render_stop_block(slider: SliderBlock, stop_index: int, context: PageContext, block: CheckedBlock) -> Markup:
    """Like `render_block`, but reuse a figure's HTML at this stop if its frame and ids are unchanged."""
    figure = block.content
    if not isinstance(figure, Figure) or figure.children or figure.kind == "script":  # their views change the page
        return render_block(context, block)
    renderings = slider.figure_stops[figure.spec].renderings

    def render_frame(frame: FigureFrame) -> Markup:
        inputs = frame._replace(notes=[]), context.id_count
        if stop_index not in renderings or renderings[stop_index].inputs != inputs:
            render = bind_template(context, figure)
            html = render(frame=frame._replace(notes=figure.list_notes()))  # they name the intervals that the view read
            renderings[stop_index] = RenderedFigure(inputs, html, context.id_count)
        context.id_count = renderings[stop_index].id_count
        return Markup(renderings[stop_index].html)

    return context.render_figure(figure, render_frame)
