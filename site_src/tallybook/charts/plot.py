"""Lays out a `Chart` as the view that `parts/chart.html` draws."""

from collections.abc import Sequence
from typing import NamedTuple

from tallybook.charts.annotations import (
    AnnotationView,
    MarkerView,
    layout_annotations,
    layout_markers,
    layout_value_labels,
    project_annotation,
)
from tallybook.charts.axes import CHART_WIDTH, LINE_HEIGHT, Frame, layout_frame
from tallybook.charts.geometry import build_line_path
from tallybook.charts.labels import LabelLayout, LabelView
from tallybook.charts.marks import (
    MAX_DISTINCT_SERIES_STYLES,
    ReferenceLineView,
    SeriesLayout,
    SeriesView,
    layout_series,
)
from tallybook.charts.model import Chart, Mark, Point, Series
from tallybook.charts.scales import AxisTick
from tallybook.course.translations import Translations

_CURVED_DIAGONAL_STEPS = 60


class PlotView(NamedTuple):
    """Copies of the 0.2.0 `parts/plot.html` read the fields from `id` to `line`."""

    id: str
    kind: str
    title: str
    width: int
    height: int
    left: int
    right: int
    top: int
    bottom: int
    x_lines: list[str]
    y_lines: list[str]
    """The wrapped titles of the horizontal and the vertical axis."""
    breaks: list[float]
    x_ticks: list[AxisTick]
    y_ticks: list[AxisTick]
    series: list[SeriesView]
    marked: list[MarkerView]
    chance: str
    """The path of a dotted diagonal."""
    chance_text: str
    line: ReferenceLineView | None
    frame: Frame
    zero_line: str
    """The path of y = 0, if bars extend to both sides of it."""
    annotations: list[AnnotationView]
    labels: list[LabelView]
    notes: list[str]
    stylesheet: str
    """The URL of `charts.css`, or empty if `style.css` covers this chart."""


def layout_chart(chart: Chart, element_id: str, translations: Translations, assets_url: str) -> PlotView:
    frame = layout_frame(chart, translations)
    is_categorical, annotations = bool(chart.x_axis.categories), chart.options.annotations
    layouts = [
        layout_series(series, index, len(chart.series), frame, is_categorical)
        for index, series in enumerate(chart.series)
    ]
    diagonal = _project_diagonal(frame) if chart.diagonal else []
    diagonal_path = build_line_path([diagonal], frame.box)
    segments = [project_annotation(annotation, frame) for annotation in annotations]
    label_layout = LabelLayout(
        frame.box,
        lines=[diagonal, *filter(None, segments), *(line for layout in layouts for line in layout.lines)],
        boxes=[box for layout in layouts for box in layout.boxes],
    )
    markers = layout_markers(chart, frame, label_layout, translations)
    annotation_views, notes = layout_annotations(annotations, segments, label_layout, translations)
    if hidden_count := _count_hidden_values(chart.series, layouts):
        notes.append(translations.translate("chart.hidden_values", count=hidden_count))
    notes += [translations.translate("chart.outside", text=title) for title in _list_hidden_lines(chart, layouts)]
    line = chart.vertical_line
    line_start = frame.project_visible_point((line.value, frame.y_scale.low)) if line else None
    if line and not line_start:
        notes.append(translations.translate("chart.outside", text=line.text))
    left, top, right, bottom = map(int, frame.box)
    has_extra_styles = len(layouts) > MAX_DISTINCT_SERIES_STYLES or any(layout.view.is_thin for layout in layouts)
    needs_stylesheet = chart.kind == "chart" or annotations or has_extra_styles
    return PlotView(
        id=element_id,
        kind=chart.kind,
        title=chart.title,
        width=CHART_WIDTH,
        height=frame.title_y - 9 + LINE_HEIGHT * len(frame.horizontal_title),
        left=left,
        right=right,
        top=top,
        bottom=bottom,
        x_lines=frame.horizontal_title,
        y_lines=frame.vertical_title,
        breaks=frame.x_scale.breaks,
        x_ticks=frame.horizontal_ticks,
        y_ticks=frame.vertical_ticks,
        series=[layout.view for layout in layouts],
        marked=markers,
        chance=diagonal_path,
        chance_text=chart.diagonal,
        line=ReferenceLineView(*line_start, line.text) if line and line_start else None,
        frame=frame,
        zero_line=_build_zero_line(chart, frame),
        annotations=annotation_views,
        labels=layout_value_labels(chart.series, layouts, frame, label_layout),
        notes=notes,
        stylesheet=f"{assets_url}charts.css" if needs_stylesheet else "",
    )


def _project_diagonal(frame: Frame) -> list[Point]:
    """The line y = x is a curve if only one scale is nonlinear."""
    values = [0.0, 1.0]
    if frame.options.is_nonlinear:
        values += frame.x_scale.sample_values(_CURVED_DIAGONAL_STEPS)
        values += frame.y_scale.sample_values(_CURVED_DIAGONAL_STEPS)
    points = [(value, value) for value in sorted(values) if 0 <= value <= 1]
    return list(map(frame.project_point, filter(frame.options.is_in_domain, points)))


def _build_zero_line(chart: Chart, frame: Frame) -> str:
    if not (frame.y_scale.low < 0 < frame.y_scale.high and any(series.mark is Mark.BAR for series in chart.series)):
        return ""
    return build_line_path([[frame.project_point((x, 0)) for x in (frame.x_scale.low, frame.x_scale.high)]], frame.box)


def _list_hidden_lines(chart: Chart, layouts: Sequence[SeriesLayout]) -> list[str]:
    """Return the titles of the lines that have values, but nothing inside the frame."""
    return [
        series.title
        for series, (view, *_) in zip(chart.series, layouts, strict=True)
        if series.title and any(series.points) and view.path == "" and not (view.dots or view.area)
    ]


def _count_hidden_values(all_series: Sequence[Series], layouts: Sequence[SeriesLayout]) -> int:
    """Count the symbols and bar ends outside the frame. Unlike a clipped line, they leave no sign of their value."""
    return sum(
        value is not None and point is None and not (series.is_histogram and not value[1])
        for series, layout in zip(all_series, layouts, strict=True)
        if series.mark in (Mark.BAR, Mark.SCATTER)
        for value, point in zip(series.points, layout.points, strict=True)
    )
