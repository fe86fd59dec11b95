"""The range of each axis: the author's limits, or else the extent of the data."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise

from tallybook.charts.geometry import insert_step_corners
from tallybook.charts.model import STEP_COMMANDS, Chart, Mark, Point, Range, Series, SharedAxes
from tallybook.charts.nonlinear_scales import get_scale_type
from tallybook.charts.options import AxisOptions, ChartOptions
from tallybook.charts.scales import LinearScale

_SCATTER_PADDING, _LABEL_PADDING = 0.03, 0.08
"""Proportions of the range that keep symbols off the axes, and leave room for labels above the marks."""


def split_runs(series: Series, options: ChartOptions) -> list[list[Point]]:
    """Split `series` at gaps and at values outside a scale's domain."""
    points = series.points
    if options.is_nonlinear:
        points = [point if point and options.is_in_domain(point) else None for point in points]
    return [list(filter(None, run)) for is_defined, run in groupby(points, bool) if is_defined]


def compute_ranges(chart: Chart) -> tuple[Range, Range]:
    """Return the x and y ranges. The author's limits prevail, since they may change between a slider's stops."""
    x_options, y_options, _ = chart.options
    if shared := chart.shared_axes:
        x_range, y_range = _apply_limits(shared.x_range, x_options), _apply_limits(shared.y_range, y_options)
        return _fit_x_range(chart) if chart.x_axis.categories else x_range, y_range
    x_range = _fit_x_range(chart)
    return x_range, _fit_y_range(chart, get_scale_type(x_options.scale)(x_range, 0, 1))


def compute_shared_axes(charts: list[Chart]) -> SharedAxes:
    """Return axes that cover all of `charts`."""
    x_ranges, y_ranges = zip(*map(compute_ranges, charts), strict=True)
    x_ends, y_ends = list(chain(*x_ranges)), list(chain(*y_ranges))
    x_values = frozenset(chain(*map(list_x_values, charts)))
    return SharedAxes((min(x_ends), max(x_ends)), (min(y_ends), max(y_ends)), x_values)


def list_x_values(chart: Chart) -> list[float]:
    """Return the values that the x axis must include, apart from those of the marks."""
    return [*chart.x_axis.values, *(each.x for each in chart.options.annotations if each.x is not None)]


def _apply_limits(extent: Range, options: AxisOptions) -> Range:
    return extent[0] if options.low is None else options.low, extent[1] if options.high is None else options.high


def _fit_x_range(chart: Chart) -> Range:
    axis, options = chart.x_axis, chart.options
    if axis.categories:
        return -0.5, len(axis.categories) - 0.5
    annotated = [annotation.x for annotation in options.annotations if annotation.x is not None]
    values = [*axis.values, *annotated]
    values += [marker.point[0] for marker in chart.markers if marker.point]
    for series in chart.series:
        if not (series.is_reference and options.x.is_nonlinear):
            values += [point[0] for point in series.points if point]
        values += [edge for span in series.spans for edge in span]
    padding = _SCATTER_PADDING * any(series.mark is Mark.SCATTER for series in chart.series)
    if any(series.is_histogram for series in chart.series) and not options.x.is_nonlinear:
        margin = (max(values) - min(values)) * _SCATTER_PADDING  # keeps an annotation off the y axis
        values += [x + side for x in annotated for side in (-margin, margin) if math.isfinite(x + side)]
    return fit_range(values, options.x, axis.is_rounded or options.x.is_nonlinear, padding)


def _fit_y_range(chart: Chart, x_scale: LinearScale) -> Range:
    """Fit what is inside the range of `x_scale`."""
    axis, options = chart.y_axis, chart.options
    is_zoomed = options.x.has_limits
    values = [value for value in axis.values if not (is_zoomed and value)]  # a zoomed axis keeps only its zero
    points = [marker.point for marker in chart.markers if marker.point]
    for annotation in options.annotations:
        if annotation.y is not None:
            points.append((x_scale.low if annotation.x is None else annotation.x, annotation.y))
    for series in chart.series:
        if series.is_reference:
            visible = [y for x, y in filter(None, series.points) if x_scale.low <= x <= x_scale.high]
            values += [max(visible)] if visible and not options.y.is_nonlinear else []
            continue
        points += [point for point in series.points if point and series.mark in (Mark.BAR, Mark.SCATTER)]
        for point, interval in zip(series.points, series.intervals, strict=False):
            points += [(point[0], bound) for bound in interval] if point and interval else []
        if series.mark not in (Mark.BAR, Mark.SCATTER):
            for run in split_runs(series, options):
                vertices = insert_step_corners(run, STEP_COMMANDS.get(series.mark, "")) if is_zoomed else []
                points += [*(vertices or run), *_find_edge_crossings(vertices, x_scale, options.y)]
        values += [series.baseline.value] if series.baseline else []
        values += [0.0] if series.mark in (Mark.BAR, Mark.AREA) else []
    values += [y for x, y in points if x_scale.low <= x <= x_scale.high]
    padding = _SCATTER_PADDING * any(series.mark is Mark.SCATTER for series in chart.series)
    if any(series.mark is Mark.BAR and (series.labels or options.y.is_nonlinear) for series in chart.series):
        padding = _LABEL_PADDING
    if axis.is_rounded and any(each.label and each.y is None for each in options.annotations):
        padding = _LABEL_PADDING
    if axis.is_rounded and values and 0 < min(values) < max(values) / 2:  # starting at 0 costs little resolution
        values.append(0.0)
    return fit_range(values, options.y, axis.is_rounded or is_zoomed or options.y.is_nonlinear, padding)


def fit_range(values: Iterable[float], options: AxisOptions, is_rounded: bool = False, padding: float = 0) -> Range:
    """Return a nonempty range with the limits in `options`. An end without a limit fits `values`."""
    scale_type = get_scale_type(options.scale)
    limits = [limit for limit in (options.low, options.high) if limit is not None]
    if limits or options.is_nonlinear:
        values = [value for value in values if options.is_in_domain(value) and options.is_within_limits(value)]
    extent = [*values, *limits] or ([0.1, 0.9] if options.is_nonlinear else [0.0, 1.0])
    low, high = min(extent), max(extent)
    if padding:
        low, high = _pad_range(low, high, padding, options)
    if is_rounded or low == high:
        low, high = scale_type((low, high), 0, 1).round_range()
    low, high = _apply_limits((low, high), options)
    if low < high:
        return low, high
    return (low, low + (abs(low) or 1)) if options.high is None else (high - (abs(high) or 1), high)


def sample_axis(values: Iterable[float], options: AxisOptions, step_count: int) -> list[float]:
    """Return evenly spaced values along an axis that fits `values`, including both ends."""
    return get_scale_type(options.scale)(fit_range(values, options), 0, 1).sample_values(step_count)


def _pad_range(low: float, high: float, padding: float, options: AxisOptions) -> Range:
    """Extend both ends, but not across 0 or 1, which usually bound the quantity."""
    interpolate_value = get_scale_type(options.scale).interpolate_value
    padded = [interpolate_value(low, high, -padding), interpolate_value(low, high, 1 + padding)]
    if not all(abs(value) < 1e308 and options.is_in_domain(value) for value in padded):
        return low, high
    return (
        max(padded[0], 0.0) if low >= 0 else padded[0],
        min(padded[1], 0.0 if high <= 0 else 1.0) if high <= 1 else padded[1],
    )


def _find_edge_crossings(run: Sequence[Point], x_scale: LinearScale, y_options: AxisOptions) -> Iterator[Point]:
    interpolate_y = get_scale_type(y_options.scale).interpolate_value
    for (start_x, start_y), (end_x, end_y) in pairwise(run):
        for edge in (x_scale.low, x_scale.high):
            if min(start_x, end_x) < edge < max(start_x, end_x):
                start, middle, end = map(x_scale.transform_value, (start_x, edge, end_x))
                yield edge, interpolate_y(start_y, end_y, (middle - start) / (end - start) if end != start else 0)
