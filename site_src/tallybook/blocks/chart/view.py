"""Line, step, area, bar and scatter charts of a table's columns."""

from collections.abc import Sequence
from itertools import pairwise

from tallybook.blocks.chart.model import ChartFigure, HistogramFigure, get_cell_float
from tallybook.blocks.common.stats_types import sample_evenly
from tallybook.charts.marks import has_band
from tallybook.charts.model import Axis, Chart, Mark, Point, Series
from tallybook.charts.nonlinear_scales import get_scale_type
from tallybook.expressions.numbers import Undefined, Unit
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.table import TableColumn, Vector

_MARK_BY_TYPE = {
    "line": Mark.LINE,
    "step": Mark.STEP_AFTER,
    "area": Mark.AREA,
    "bar": Mark.BAR,
    "scatter": Mark.SCATTER,
}
_MAX_DESCRIBED_POINTS = 12
"""Also the most points that get dots on a line, or names in a scatter plot."""


def describe_chart_figure(figure: ChartFigure) -> Chart:
    translations, formatter, columns = figure.formatter.translations, figure.formatter, figure.y_columns
    series = [_build_series(figure, rows, column) for rows in figure.groups for column in columns]
    mark, points = series[0].mark, [point for each in series for point in each.points]
    y_titles = list(dict.fromkeys(column.title for column in columns))
    x_axis = Axis(
        figure.x_column.title,
        is_percent=is_percent_column(figure.x_column, formatter),
        is_integer=all(point[0].is_integer() for point in points if point),
        is_rounded=mark is Mark.SCATTER,
        categories=figure.categories,
    )
    is_count = all(column.quantity.unit is Unit.COUNT for column in columns)
    y_axis = Axis(
        y_titles[0] if len(y_titles) == 1 else translations.translate("chart.count" if is_count else "chart.value"),
        is_percent=all(is_percent_column(column, formatter) for column in columns),
        is_integer=is_count and all(point[1].is_integer() for point in points if point),
        is_rounded=True,
    )
    title = translations.translate(
        "chart.bar_title" if figure.categories else "chart.title",
        x=figure.options.x.title or x_axis.title,
        y=figure.options.y.title or translations.join_list(y_titles),
    )
    interval_keys = {"chart.bands" if has_band(each) else "chart.error_bars" for each in series if each.intervals}
    notes = list(map(translations.translate, sorted(interval_keys, reverse=True)))
    if mark in (Mark.BAR, Mark.SCATTER) and (undefined_count := points.count(None)):  # a line shows them as gaps
        notes.append(translations.translate("chart.undefined_values", count=undefined_count))
    return Chart("chart", title, x_axis, y_axis, series, figure.options, notes=notes)


def is_percent_column(column: TableColumn | Vector, formatter: NumberFormatter) -> bool:
    """A column's own format always applies. The figure's or the lesson's applies only to proportions."""
    default_format = formatter.number_format if column.quantity.unit is Unit.PROPORTION else None
    number_format = column.number_format or default_format
    return number_format is not None and number_format.name == "percent"


def format_group_title(figure: ChartFigure | HistogramFigure, rows: list[int]) -> str:
    translate, parts = figure.formatter.translations.translate, []
    for column in figure.series_columns:
        text = _format_cell(column, rows[0], figure.formatter)
        parts.append(translate("chart.series", name=column.title, value=text) if column.is_numeric else text)
    return translate("list.between").join(parts)


def _build_series(figure: ChartFigure, rows: list[int], column: TableColumn) -> Series:
    formatter, mark = figure.formatter, _MARK_BY_TYPE[figure.chart_type]
    title = format_group_title(figure, rows) or column.title
    if figure.series_columns and len(figure.y_columns) > 1:
        title = formatter.translations.translate("part_of", whole=title, part=column.title)
    coordinates = ((figure.x_values[row], get_cell_float(column, row)) for row in rows)
    points = [None if x is None or y is None else (float(x), y) for x, y in coordinates]
    intervals = figure.intervals.get(column.name)
    series = Series(
        title,
        points,
        mark,
        readings=_describe_series(figure, column, rows, points),
        intervals=[(ends[0], ends[1]) if (ends := intervals[row]) else None for row in rows] if intervals else (),
    )
    if mark is Mark.BAR:
        is_labelled = not (figure.intervals or column.is_redacted(formatter)) and len(rows) <= 4 * _MAX_DESCRIBED_POINTS
        labels = [_format_cell(column, row, formatter) for row in rows] if is_labelled else []
        return series._replace(spans=_compute_bar_spans(figure, rows), labels=labels)
    if mark is Mark.SCATTER:
        is_labelled = len(figure.table.row_keys) * len(figure.y_columns) <= _MAX_DESCRIBED_POINTS
        return series._replace(labels=[_format_row_name(figure, row) for row in rows] if is_labelled else [])
    has_dots = mark is Mark.LINE and len(rows) <= _MAX_DESCRIBED_POINTS
    return series._replace(dots=list(filter(None, points)) if has_dots else [])


def _compute_bar_spans(figure: ChartFigure, rows: Sequence[int]) -> list[tuple[float, float]]:
    """Every span is as wide, on the axis, as the smallest gap between two x values."""
    options, scale = figure.options.x, get_scale_type(figure.options.x.scale)
    positions = {x: scale.transform_value(x) for x in figure.x_values if x is not None and options.is_in_domain(x)}
    half_width = min((right / 2 - left / 2 for left, right in pairwise(sorted(positions.values()))), default=0.5)
    spans = {
        x: (scale.restore_value(position - half_width), scale.restore_value(position + half_width))
        for x, position in positions.items()
    }
    return [spans.get(x := figure.x_values[row] or 0, (x, x)) for row in rows]


def _format_row_name(figure: ChartFigure, row: int) -> str:
    """Return the names that identify `row` and that neither the x axis nor the legend shows."""
    displayed = (figure.x_column, *figure.series_columns)
    columns = [column for column in figure.table.variables if not column.is_numeric and column not in displayed]
    return figure.formatter.translations.translate("list.between").join(str(each.cells[row].value) for each in columns)


def _describe_series(
    figure: ChartFigure, column: TableColumn, rows: Sequence[int], points: Sequence[Point | None]
) -> list[str]:
    """Describe every category. Of many points, describe the extremes and an even sample."""
    formatter, translate, x_column = figure.formatter, figure.formatter.translations.translate, figure.x_column

    def describe_row(row: int) -> str:
        x, y = _format_cell(x_column, row, formatter), _format_cell(column, row, formatter)
        interval = figure.intervals[column.name][row] if column.name in figure.intervals else None
        value = column.cells[row].value
        if interval and not isinstance(value, str) and not column.is_redacted(formatter):
            y = translate("chart.with_interval", value=y, interval=formatter.format_interval(interval, value))
        if figure.categories:
            return translate("chart.reading", x=x, y=y)
        if name := _format_row_name(figure, row):
            return translate("chart.named_point", name=name, x_title=x_column.title, x=x, y_title=column.title, y=y)
        return translate("chart.point", x_title=x_column.title, x=x, y=y)

    pairs = zip(points, rows, strict=True)
    visible = [(point[1], row) for point, row in pairs if point and figure.options.x.is_within_limits(point[0])]
    if figure.categories or len(visible) <= _MAX_DESCRIBED_POINTS:
        return list(map(describe_row, rows if figure.categories else [row for _, row in visible]))
    readings = [describe_row(row) for _, row in sample_evenly(visible, _MAX_DESCRIBED_POINTS - 3)]
    if formatter.in_question:
        return readings
    lowest, highest = (describe_row(select(visible, key=lambda pair: pair[0])[1]) for select in (min, max))
    return [translate("chart.extremes", count=len(visible), lowest=lowest, highest=highest), *readings]


def _format_cell(column: TableColumn, row: int, formatter: NumberFormatter) -> str:
    cell = column.cells[row]
    if column.number_format and not isinstance(cell.value, str | Undefined):
        text = formatter.apply_format(cell.value, column.number_format)
    else:
        text = formatter.format_value(cell.value)
    return formatter.redact_conclusion(text) if column.is_redacted(formatter) else text
