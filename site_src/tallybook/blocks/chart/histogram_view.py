"""Histograms of a vector or of a table's column."""

from itertools import pairwise

from tallybook.blocks.chart.model import HistogramFigure
from tallybook.blocks.chart.view import format_group_title, is_percent_column
from tallybook.charts.axes import create_axis_formatter
from tallybook.charts.model import Axis, Chart, Mark, Series


def describe_histogram_figure(figure: HistogramFigure) -> Chart:
    translate, options = figure.formatter.translations.translate, figure.options
    is_percent = is_percent_column(figure.vector, figure.formatter)
    x_axis = Axis(figure.vector.title, is_percent=is_percent, is_integer=figure.has_unit_bins)
    y_axis = Axis(translate("chart.count"), is_integer=True, is_rounded=True)
    series = [
        _build_series(figure, format_group_title(figure, rows) or x_axis.title, counts, x_axis)
        for rows, counts in zip(figure.groups, figure.counts, strict=True)
    ]
    title = translate("chart.histogram_title", x=options.x.title or x_axis.title)
    omitted_counts = {
        "chart.undefined_values": figure.undefined_count,
        "chart.hidden_values": figure.defined_count - sum(map(sum, figure.counts)),
    }
    notes = [translate(key, count=count) for key, count in omitted_counts.items() if count]
    return Chart("chart", title, x_axis, y_axis, series, options, notes=notes)


def _build_series(figure: HistogramFigure, title: str, counts: list[int], x_axis: Axis) -> Series:
    """One series is drawn as bars. Several are overlaid as filled outlines."""
    translations, spans = figure.formatter.translations, list(pairwise(figure.edges))
    format_edges = create_axis_formatter(x_axis._replace(is_integer=False), figure.options.x, translations)
    readings = []
    for (low, high), count in zip(spans, counts, strict=True):
        low_text, high_text = (format_edges([float(f"{edge:.6g}")])[0] for edge in (low, high))
        interval = translations.translate("interval", low=low_text, high=high_text)
        label = format_edges([low + 0.5])[0] if figure.has_unit_bins else interval
        readings += [translations.translate("chart.reading", x=label, y=count)] if count else []
    if len(figure.counts) > 1:
        corners = [(edge, float(count)) for span, count in zip(spans, counts, strict=True) for edge in span]
        return Series(title, [(figure.edges[0], 0), *corners, (figure.edges[-1], 0)], Mark.AREA, readings=readings)
    points = [(low / 2 + high / 2, float(count)) for (low, high), count in zip(spans, counts, strict=True)]
    return Series(title, points, Mark.BAR, readings=readings, spans=spans, is_histogram=True)
