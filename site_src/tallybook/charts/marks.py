"""Converts a series to SVG paths. Each kind of mark is one path, so the markup does not depend on the values."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tallybook.charts.axes import Frame
from tallybook.charts.geometry import (
    Box,
    build_line_path,
    build_polygon_path,
    build_symbol_path,
    format_coordinate,
    format_point,
    insert_step_corners,
)
from tallybook.charts.model import STEP_COMMANDS, Mark, Point, Series
from tallybook.charts.ranges import split_runs

MAX_DISTINCT_SERIES_STYLES = 4
"""The theme's number of colors and of dash patterns. Further series combine them, and add symbols."""
_MAX_WHISKERS_PER_LINE = 12
"""A line with more intervals than this gets a band."""
_SYMBOLS_PER_LINE = 3
_BAR_GROUP_PROPORTION, _MAX_BAR_WIDTH = 0.76, 56
_HATCH_PATHS = (
    "",
    "M-1 7l8-8M-1 1l2-2M5 7l2-2",
    "M3 2.2v1.6",
    "M-1-1l8 8M5-1l2 2M-1 5l2 2",
    "M0 3h6",
    "M0 0l6 6M0 6l6-6",
    "M3 0v6",
    "M0 3h6M3 0v6",
)
"""Tiles of 6 × 6 pixels that distinguish the series of bars."""


class ReferenceLineView(NamedTuple):
    """A horizontal or vertical line that starts at (`x`, `y`)."""

    x: float
    y: float
    text: str


class SeriesView(NamedTuple):
    """A path is None if this kind of series never has it, and empty if nothing of it is inside the frame."""

    style: int
    title: str
    summary: str
    readings: Sequence[str]
    is_thin: bool
    path: str | None = None
    dots: Sequence[Point] = ()
    baseline: ReferenceLineView | None = None
    area: str | None = None
    band: str | None = None
    bars: str | None = None
    hatch: str = ""
    whiskers: str | None = None
    symbols: str | None = None
    legend_symbol: str = ""

    @property
    def classes(self) -> str:
        """CSS classes, distinct for the first sixteen series."""
        cycle, style_index = divmod(self.style, MAX_DISTINCT_SERIES_STYLES)
        hue = f" hue-{(style_index + cycle) % MAX_DISTINCT_SERIES_STYLES}" if cycle else ""
        return f"series-{style_index}{hue}" + " thin" * self.is_thin

    @property
    def has_hollow_symbols(self) -> bool:
        return self.style >= MAX_DISTINCT_SERIES_STYLES


class SeriesLayout(NamedTuple):
    view: SeriesView
    points: list[Point | None]
    """The screen position of each point or bar end, or None if it is not visible."""
    lines: Sequence[Sequence[Point]] = ()
    boxes: Sequence[Box] = ()
    """`lines` and `boxes` are what labels should avoid."""


def layout_series(series: Series, index: int, series_count: int, frame: Frame, is_categorical: bool) -> SeriesLayout:
    view = SeriesView(index, series.title, series.summary, series.readings, series.is_thin or series.is_reference)
    if series.baseline and (end := frame.project_visible_point((frame.x_scale.low, series.baseline.value))):
        view = view._replace(baseline=ReferenceLineView(*end, series.baseline.text))
    if series.mark is Mark.BAR:
        layout = _layout_bars(series, view, series_count, frame)
    elif series.mark is Mark.SCATTER:
        layout = _layout_symbols(series, view, series_count if is_categorical else 1, frame)
    else:
        layout = _layout_line(series, view, frame)
    return _add_intervals(series, layout, frame) if series.intervals else layout


def _layout_line(series: Series, view: SeriesView, frame: Frame) -> SeriesLayout:
    commands = STEP_COMMANDS.get(series.mark, "")[:: -1 if frame.is_transposed else 1]
    runs = [
        insert_step_corners(list(map(frame.project_point, run)), commands) for run in split_runs(series, frame.options)
    ]
    isolated = [run[0] for run in runs if run.count(run[0]) == len(run) and frame.box.contains_point(run[0])]
    dots = [point for point in map(frame.project_visible_point, series.dots) if point]
    view = view._replace(
        path=build_line_path(runs, frame.box, commands),
        dots=dots + [point for point in isolated if point not in dots],
    )
    if series.mark is Mark.AREA:
        base, x_index = frame.project_extent(0), int(frame.is_transposed)
        polygons = ([*run, *(frame.orient_point(end[x_index], base) for end in (run[-1], run[0]))] for run in runs)
        view = view._replace(area=build_polygon_path(polygons, frame.box))
    if shape_index := view.style // MAX_DISTINCT_SERIES_STYLES:
        view = view._replace(
            symbols=build_symbol_path(_sample_line_points(runs, frame.box, view.style), shape_index),
            legend_symbol=build_symbol_path([(14, 8)], shape_index),
        )
    points = list(map(frame.project_visible_point, series.points)) if series.intervals else []
    return SeriesLayout(view, points, runs)


def _sample_line_points(runs: Sequence[Sequence[Point]], box: Box, style: int) -> list[Point]:
    """Return a few points on the visible line. They are staggered by `style`, since lines often coincide."""
    segments = [clipped for run in runs for segment in pairwise(run) if (clipped := box.clip_segment(*segment))]
    lengths = [abs(complex(*end) - complex(*start)) for start, end in segments]
    spacing = sum(lengths) / _SYMBOLS_PER_LINE
    points, distance = [], spacing * (0.15 + style * 0.382 % 0.8)
    for (start, end), length in zip(segments, lengths, strict=True):
        while distance < length:
            point = complex(*start) + (complex(*end) - complex(*start)) * distance / length
            points.append((point.real, point.imag))
            distance += spacing
        distance -= length
    return points


def _layout_symbols(series: Series, view: SeriesView, group_size: int, frame: Frame) -> SeriesLayout:
    """On a categorical axis, the `group_size` series are offset within each category."""
    offset = (view.style - (group_size - 1) / 2) * 0.5 / group_size if group_size > 1 else 0
    points = [frame.project_visible_point(point and (point[0] + offset, point[1])) for point in series.points]
    view = view._replace(
        symbols=build_symbol_path(filter(None, points), view.style),
        legend_symbol=build_symbol_path([(14, 8)], view.style),
    )
    return SeriesLayout(view, points, boxes=[Box.from_center(point, 9, 9) for point in points if point])


def _layout_bars(series: Series, view: SeriesView, group_size: int, frame: Frame) -> SeriesLayout:
    """Each span is divided among the `group_size` series. A histogram's bars fill their spans."""
    base, polygons = frame.project_extent(0), []
    points: list[Point | None] = []
    for point, span in zip(series.points, series.spans, strict=True):
        if point is None or not all(frame.options.is_in_domain((x, point[1])) for x in span):
            points.append(None)
            continue
        start, end = map(frame.x_scale, span)
        if not series.is_histogram:
            width = min((end - start) * _BAR_GROUP_PROPORTION / group_size, _MAX_BAR_WIDTH)
            start = (start + end) / 2 + width * (view.style - group_size / 2)
            end = start + width
        top = frame.y_scale(point[1])
        corners = (start, base), (start, top), (end, top), (end, base)
        polygons += [[frame.orient_point(*corner) for corner in corners]] if point[1] else []
        tip = frame.orient_point((start + end) / 2, top)
        points.append(tip if frame.box.contains_point(tip) else None)
    view = view._replace(bars=build_polygon_path(polygons, frame.box), hatch=_HATCH_PATHS[view.style])
    boxes = [Box(*min(polygon), *max(polygon)) for polygon in polygons]
    return SeriesLayout(view, points, boxes=boxes)


def has_band(series: Series) -> bool:
    """Return whether the intervals of `series` are drawn as a band, rather than as error bars."""
    is_line = series.mark not in (Mark.BAR, Mark.SCATTER)
    return is_line and not series.dots and len(series.intervals) > _MAX_WHISKERS_PER_LINE


def _add_intervals(series: Series, layout: SeriesLayout, frame: Frame) -> SeriesLayout:
    if has_band(series):
        return layout._replace(view=layout.view._replace(band=_build_band_path(series, frame)))
    path, lines = "", []
    cap, to_stem = ("m0-3v6", "m0-3") if frame.is_transposed else ("m-3 0h6", "m-3 0")
    for point, interval in zip(layout.points, series.intervals, strict=True):
        if not (point and interval):
            continue
        low, high = (frame.orient_point(point[frame.is_transposed], frame.project_extent(end)) for end in interval)
        if clipped := frame.box.clip_segment(low, high):  # a clipped end has no cap
            start, end = clipped
            stem = f"H{format_coordinate(end[0])}" if frame.is_transposed else f"V{format_coordinate(end[1])}"
            path += f"M{format_point(start)}{(cap + to_stem) * (start == low)}{stem}{cap * (end == high)}"
            lines.append(clipped)
    return layout._replace(view=layout.view._replace(whiskers=path), lines=[*layout.lines, *lines])


def _build_band_path(series: Series, frame: Frame) -> str:
    sections = [
        (frame.x_scale(point[0]), *map(frame.project_extent, interval))
        if point and interval and frame.options.x.is_in_domain(point[0])
        else None
        for point, interval in zip(series.points, series.intervals, strict=True)
    ]
    polygons = []
    for _, group in groupby(sections, bool):
        run = list(filter(None, group))
        if series.mark is Mark.STEP_AFTER:
            run = [section for before, after in pairwise(run) for section in (before, (after[0], *before[1:]))]
        lower, upper = ([frame.orient_point(section[0], section[end]) for section in run] for end in (1, 2))
        polygons.append([*lower, *reversed(upper)])
    return build_polygon_path(polygons, frame.box)
