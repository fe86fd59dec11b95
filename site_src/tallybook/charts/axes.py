"""Lays out a chart's frame: its scales, ticks and axis titles."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tallybook.charts.geometry import Box
from tallybook.charts.model import Axis, Chart, Mark, Point, Range
from tallybook.charts.nonlinear_scales import get_scale_type
from tallybook.charts.options import AxisOptions, ChartOptions
from tallybook.charts.ranges import compute_ranges, list_x_values
from tallybook.charts.scales import (
    AxisTick,
    LinearScale,
    TickFormatter,
    build_score_scale,
    compute_tick_values,
    create_tick_formatter,
)
from tallybook.charts.text_layout import estimate_max_word_width, estimate_text_width, wrap_text
from tallybook.course.translations import Translations

CHART_WIDTH, LINE_HEIGHT = 340, 15
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 326, 12, 232
_FONT_SIZE, _MIN_TICK_SPACING, _MAX_LABEL_OVERHANG = 13, 19, 24
_MAX_CATEGORY_LINES, _MAX_ROW_LABEL_WIDTH, _MIN_BAR_PITCH = 3, 110, 11
_MAX_COORDINATE = 1e12
"""Keeps the clipping arithmetic finite."""


class CategoryLabel(NamedTuple):
    x: float
    y: float
    lines: list[str]
    anchor: str


class Frame(NamedTuple):
    """The plot area and its axes. `x_scale` and `y_scale` map data; the other fields refer to screen directions."""

    box: Box
    x_scale: LinearScale
    y_scale: LinearScale
    options: ChartOptions
    is_transposed: bool
    """Whether x runs down the left edge, as it does when category labels do not fit side by side."""
    horizontal_ticks: list[AxisTick]
    vertical_ticks: list[AxisTick]
    category_labels: list[CategoryLabel]
    horizontal_title: list[str]
    vertical_title: list[str]
    title_y: int

    def orient_point(self, x: float, y: float) -> Point:
        """Convert coordinates along `x_scale` and `y_scale` to a screen point."""
        if abs(x) + abs(y) > _MAX_COORDINATE:
            x, y = (min(max(coordinate, -_MAX_COORDINATE), _MAX_COORDINATE) for coordinate in (x, y))
        return (y, x) if self.is_transposed else (x, y)

    def project_point(self, point: Point) -> Point:
        return self.orient_point(self.x_scale(point[0]), self.y_scale(point[1]))

    def project_visible_point(self, point: Point | None) -> Point | None:
        if point is None or not self.options.is_in_domain(point):
            return None
        projected = self.project_point(point)
        return projected if self.box.contains_point(projected) else None

    def project_extent(self, y: float) -> float:
        """Project the end of a bar or an interval. A `y` outside the scale's domain is beyond that end of the axis."""
        if self.options.y.is_in_domain(y):
            return self.y_scale(y)
        start, end = self.y_scale.start, self.y_scale.end
        return 2 * start - end if y <= 0 else 2 * end - start


def layout_frame(chart: Chart, translations: Translations) -> Frame:
    options, categories = chart.options, chart.x_axis.categories
    x_range, y_range = compute_ranges(chart)
    is_truncated = any(series.mark is Mark.BAR for series in chart.series) and not y_range[0] <= 0 <= y_range[1]
    y_title = _format_axis_title(chart.y_axis.title, options.y, translations, "truncated" if is_truncated else "")
    format_x = create_axis_formatter(chart.x_axis, options.x, translations)
    format_y = create_axis_formatter(chart.y_axis, options.y, translations)
    y_scale = get_scale_type(options.y.scale)(y_range, _BOTTOM, _TOP)
    y_ticks = _compute_vertical_ticks(y_scale, format_y)
    y_title_lines = wrap_text(y_title, _BOTTOM, _FONT_SIZE, bold=True)
    left = _compute_left_margin([tick.label for tick in y_ticks], y_title_lines)
    right = _RIGHT if categories else _compute_right_edge(x_range, format_x)
    x_scale = _build_x_scale(chart, x_range, left, right)
    x_title = _format_axis_title(chart.x_axis.title, options.x, translations, "broken" if x_scale.breaks else "")
    band_width = (_RIGHT - left) / max(len(categories), 1)
    if categories and not _fit_categories(chart, band_width):
        return _layout_transposed_frame(chart, (x_range, y_range), x_title, y_title, format_y)
    labels = [
        CategoryLabel(x_scale(index), _BOTTOM + 19, wrap_text(category, band_width - 4), "middle")
        for index, category in enumerate(categories)
    ]
    return Frame(
        box=Box(left, _TOP, right, _BOTTOM),
        x_scale=x_scale,
        y_scale=y_scale,
        options=options,
        is_transposed=False,
        horizontal_ticks=[] if categories else _compute_horizontal_ticks(x_scale, format_x),
        vertical_ticks=y_ticks,
        category_labels=labels,
        horizontal_title=wrap_text(x_title, right - left, _FONT_SIZE, bold=True),
        vertical_title=y_title_lines,
        title_y=_BOTTOM + 23 + LINE_HEIGHT * max((len(label.lines) for label in labels), default=1),
    )


def _format_axis_title(title: str, options: AxisOptions, translations: Translations, warning: str = "") -> str:
    """Append the name of a nonlinear scale, or else `warning`, which is a key under `chart.axis`."""
    key = options.scale if options.is_nonlinear else warning
    title = options.title or title
    return translations.translate(f"chart.axis.{key}", title=title) if key else title


def create_axis_formatter(axis: Axis, options: AxisOptions, translations: Translations) -> TickFormatter:
    is_percent, is_integer = axis.is_percent or options.is_percent, axis.is_integer and not options.has_limits
    return create_tick_formatter(translations, is_percent, is_integer)


def _layout_transposed_frame(
    chart: Chart, ranges: tuple[Range, Range], x_title: str, y_title: str, format_y: TickFormatter
) -> Frame:
    rows = [wrap_text(category, _MAX_ROW_LABEL_WIDTH) for category in chart.x_axis.categories]
    row_height = max(LINE_HEIGHT * max(map(len, rows)), _MIN_BAR_PITCH * len(chart.series)) + 5
    bottom = _TOP + max(row_height * len(rows), 150)
    x_title_lines = wrap_text(x_title, bottom - _TOP, _FONT_SIZE, bold=True)
    left = _compute_left_margin([line for lines in rows for line in lines], x_title_lines)
    x_scale = LinearScale(ranges[0], _TOP, bottom)
    right = _compute_right_edge(ranges[1], format_y)
    y_scale = get_scale_type(chart.options.y.scale)(ranges[1], left, right)
    return Frame(
        box=Box(left, _TOP, right, bottom),
        x_scale=x_scale,
        y_scale=y_scale,
        options=chart.options,
        is_transposed=True,
        horizontal_ticks=_compute_horizontal_ticks(y_scale, format_y),
        vertical_ticks=[],
        category_labels=[
            CategoryLabel(left - 8, round(x_scale(index) + 4 - LINE_HEIGHT * (len(lines) - 1) / 2, 1), lines, "end")
            for index, lines in enumerate(rows)
        ],
        horizontal_title=wrap_text(y_title, right - left, _FONT_SIZE, bold=True),
        vertical_title=x_title_lines,
        title_y=bottom + 38,
    )


def _build_x_scale(chart: Chart, x_range: Range, left: float, right: float) -> LinearScale:
    scores, options = chart.x_axis.scores, chart.options
    if scores and not (options.x.has_limits or options.x.is_nonlinear):
        values = chart.shared_axes.x_values if chart.shared_axes else list_x_values(chart)
        return build_score_scale(scores, [*values, *x_range], left, right)
    return get_scale_type(options.x.scale)(x_range, left, right)


def _fit_categories(chart: Chart, band_width: float) -> bool:
    width = band_width - 4
    return band_width >= _MIN_BAR_PITCH * len(chart.series) and all(
        estimate_max_word_width(category) <= width and len(wrap_text(category, width)) <= _MAX_CATEGORY_LINES
        for category in chart.x_axis.categories
    )


def _compute_left_margin(labels: Sequence[str], title_lines: Sequence[str]) -> int:
    label_width = max((estimate_text_width(label, _FONT_SIZE) for label in labels), default=0)
    return max(_LEFT, round(label_width) + 14 + LINE_HEIGHT * len(title_lines))


def _compute_right_edge(value_range: Range, format_ticks: TickFormatter) -> int:
    """Leave room to center a label such as `100%` on the end of the horizontal axis."""
    last_label = format_ticks([*compute_tick_values(*value_range, 10), value_range[1]])[-1]
    overhang = math.ceil(estimate_text_width(last_label) / 2)
    return CHART_WIDTH - overhang if CHART_WIDTH - _RIGHT < overhang <= _MAX_LABEL_OVERHANG else _RIGHT


def _compute_horizontal_ticks(scale: LinearScale, format_ticks: TickFormatter) -> list[AxisTick]:
    margins = scale.start, CHART_WIDTH - scale.end
    ticks = scale.compute_ticks((scale.end - scale.start) * 0.9, margins, format_ticks)
    return [tick for tick in ticks if tick.label]


def _compute_vertical_ticks(scale: LinearScale, format_ticks: TickFormatter) -> list[AxisTick]:
    def fit_labels(values: list[float]) -> bool:
        return all(lower - upper >= _MIN_TICK_SPACING for lower, upper in pairwise(map(scale, values)))

    values = scale.select_tick_values(fit_labels)
    labels = scale.format_labels(values, format_ticks)
    return [AxisTick(scale(value), label) for value, label in zip(values, labels, strict=True) if label]
