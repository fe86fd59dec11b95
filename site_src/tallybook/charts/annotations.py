"""Lays out everything that labels a chart: numbered markers, annotations, and the labels of points and bars."""

import math
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from tallybook.charts.axes import Frame
from tallybook.charts.geometry import Box, build_symbol_path, format_point
from tallybook.charts.labels import MARKER_DIAMETER, LabelLayout, LabelView
from tallybook.charts.marks import SeriesLayout
from tallybook.charts.model import Chart, Mark, Point, Series
from tallybook.charts.options import Annotation
from tallybook.course.translations import Translations

type Segment = tuple[Point, Point]


class MarkerView(NamedTuple):
    """A marker and its legend entry."""

    point: Point | None
    number: int
    text: str
    label_point: Point | None = None
    """The position of `number`, if it would overlap another marker at `point`."""


class AnnotationView(NamedTuple):
    is_point: bool
    path: str
    """Empty if the annotation is undefined or outside the frame."""
    label: LabelView
    description: str


def project_annotation(annotation: Annotation, frame: Frame) -> Segment | None:
    """Return the ends of a line, or a point twice. Return None if it is not visible."""
    x_scale, y_scale, x, y = frame.x_scale, frame.y_scale, annotation.x, annotation.y
    if not annotation.is_defined:
        return None
    start = frame.project_visible_point((x_scale.low if x is None else x, y_scale.low if y is None else y))
    end = frame.project_visible_point((x_scale.high if x is None else x, y_scale.high if y is None else y))
    if not (start and end):
        return None
    if x is None and x_scale.breaks:  # `low` and `high` exclude the outliers
        return (frame.box.left, start[1]), (frame.box.right, end[1])
    return start, end


def layout_markers(
    chart: Chart, frame: Frame, label_layout: LabelLayout, translations: Translations
) -> list[MarkerView]:
    points = [frame.project_visible_point(marker.point) for marker in chart.markers]
    visible_points = list(filter(None, points))
    label_layout.reserved += [Box.from_center(point, MARKER_DIAMETER, MARKER_DIAMETER) for point in visible_points]
    views = []
    for number, (marker, point) in enumerate(zip(chart.markers, points, strict=True), 1):
        is_outside = marker.point and not point
        text = translations.translate("chart.outside", text=marker.text) if is_outside else marker.text
        is_crowded = point and sum(math.dist(point, other) < MARKER_DIAMETER for other in visible_points) > 1
        label_point = label_layout.position_marker_number(point) if point and is_crowded else None
        views.append(MarkerView(point, number, text, label_point))
    return views


def layout_annotations(
    annotations: Sequence[Annotation],
    segments: Sequence[Segment | None],
    label_layout: LabelLayout,
    translations: Translations,
) -> tuple[list[AnnotationView], list[str]]:
    """Return the views and notes. If the labels do not all fit, they become letters that the notes explain."""
    label_layout.reserved += [Box.from_center(start, 10, 10) for start, end in filter(None, segments) if start == end]
    labelled = {index: segment for index, segment in enumerate(segments) if segment and annotations[index].label}
    reserved, notes = list(label_layout.reserved), []
    labels = {
        index: label_layout.position_label(annotations[index].label, *segment) for index, segment in labelled.items()
    }
    if not all(labels.values()):
        label_layout.reserved = reserved
        for letter, (index, segment) in zip(ascii_uppercase, labelled.items(), strict=False):
            labels[index] = label_layout.position_label(letter, *segment)
            notes.append(translations.translate("chart.lettered", letter=letter, text=annotations[index].label))
    views = []
    for index, (annotation, ends) in enumerate(zip(annotations, segments, strict=True)):
        path = ""
        if ends:
            start, end = ends
            path = build_symbol_path([start], 3) if start == end else f"M{format_point(start)}L{format_point(end)}"
        else:
            key = "chart.annotation.outside" if annotation.is_defined else "chart.annotation.undefined"
            name = annotation.label or translations.translate("chart.annotation.unnamed")
            notes.append(translations.translate(key, label=name))
        label = labels.get(index) or LabelView()
        views.append(AnnotationView(annotation.is_point, path, label, annotation.description))
    return views, notes


def layout_value_labels(
    all_series: Sequence[Series], layouts: Sequence[SeriesLayout], frame: Frame, label_layout: LabelLayout
) -> list[LabelView]:
    """Return a view for each of the series' `labels`. If one does not fit, all are empty."""
    labels: list[LabelView | None] = []
    if any(series.labels for series in all_series):
        label_layout.reserved += [box for layout in layouts for box in layout.boxes]
    for series, layout in zip(all_series, layouts, strict=True):
        for text, value, point in zip(series.labels, series.points, layout.points, strict=False):
            if not (value and point and text):
                labels.append(LabelView())
            elif series.mark is Mark.BAR:
                sign = -1 if value[1] < 0 else 1
                direction = (sign, 0) if frame.is_transposed else (0, -sign)
                labels.append(label_layout.position_bar_label(text, point, direction, layout.boxes))
            else:
                labels.append(label_layout.position_label(text, point, point))
    return [label if label and all(labels) else LabelView() for label in labels]
