"""Clipping and SVG paths, in pixels. Marks are clipped here, so that no output format needs a clip path."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from tallybook.charts.model import Point

_SHAPE_PATHS = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.6 4.2 7.2h-8.4z",
    "m0-4.6 4.6 4.6-4.6 4.6-4.6-4.6z",
)
"""A circle, square, triangle and diamond, relative to their centers."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_center(cls, center: Point, width: float, height: float) -> Box:
        x, y = center
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def center(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains_point(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def contains_box(self, other: Box) -> bool:
        return self.contains_point((other.left, other.top)) and self.contains_point((other.right, other.bottom))

    def overlaps_box(self, other: Box) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def clamp_point(self, point: Point) -> Point:
        return min(max(point[0], self.left), self.right), min(max(point[1], self.top), self.bottom)

    def clip_segment(self, start: Point, end: Point) -> tuple[Point, Point] | None:
        """Return the part of the segment inside this box, or None."""
        if self.contains_point(start) and self.contains_point(end):
            return start, end
        for dimension, limit, sign in self._list_edges():
            is_start_inside, is_end_inside = (sign * (point[dimension] - limit) >= 0 for point in (start, end))
            if not (is_start_inside or is_end_inside):
                return None
            if not is_start_inside:
                start = _intersect_edge(end, start, dimension, limit)
            elif not is_end_inside:
                end = _intersect_edge(start, end, dimension, limit)
        return start, end

    def clip_polygon(self, vertices: Sequence[Point]) -> list[Point]:
        """The Sutherland-Hodgman algorithm."""
        polygon = list(vertices)
        for dimension, limit, sign in self._list_edges():
            sides, polygon = pairwise([*polygon[-1:], *polygon]), []
            for start, end in sides:
                is_start_inside, is_end_inside = (sign * (point[dimension] - limit) >= 0 for point in (start, end))
                if is_start_inside != is_end_inside:
                    polygon.append(_intersect_edge(start, end, dimension, limit))
                if is_end_inside:
                    polygon.append(end)
        return polygon

    def _list_edges(self) -> tuple[tuple[int, float, int], ...]:
        """Return each edge's coordinate index, its limit, and the sign of the direction inward."""
        return (0, self.left, 1), (0, self.right, -1), (1, self.top, 1), (1, self.bottom, -1)


def _intersect_edge(start: Point, end: Point, dimension: int, limit: float) -> Point:
    proportion = (limit - start[dimension]) / (end[dimension] - start[dimension])
    other = start[1 - dimension] + proportion * (end[1 - dimension] - start[1 - dimension])
    return (other, limit) if dimension else (limit, other)


def format_coordinate(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def format_point(point: Point) -> str:
    return f"{format_coordinate(point[0])} {format_coordinate(point[1])}"


def insert_step_corners(run: list[Point], step_commands: str) -> list[Point]:
    """`step_commands` is `VH` or `HV`, or empty for no steps."""
    if not step_commands:
        return run
    corners = ((start[0], end[1]) if step_commands == "VH" else (end[0], start[1]) for start, end in pairwise(run))
    return [run[0], *chain.from_iterable(zip(corners, run[1:], strict=True))]


def build_line_path(runs: Iterable[Sequence[Point]], frame: Box, step_commands: str = "") -> str:
    """Join the points of each run, clipped to `frame`. Steps alternate the `step_commands`, `VH` or `HV`."""
    parts, pen = [], None
    for run in runs:
        is_inside = all(map(frame.contains_point, run))
        for index, segment in enumerate(pairwise(run)):
            if not (clipped := segment if is_inside else frame.clip_segment(*segment)):
                continue
            start, end = clipped
            if start == end and not (step_commands and clipped == segment):
                continue
            if start != pen:
                parts.append(f"M{format_point(start)}")
            command = step_commands[index % 2] if step_commands else "L"
            parts += [command, format_point(end) if command == "L" else format_coordinate(end[command == "V"])]
            pen = end
    return "".join(parts)


def build_polygon_path(polygons: Iterable[Sequence[Point]], frame: Box) -> str:
    return "".join(
        "M" + "L".join(map(format_point, clipped)) + "z" for clipped in map(frame.clip_polygon, polygons) if clipped
    )


def build_symbol_path(points: Iterable[Point], shape_index: int) -> str:
    shape = _SHAPE_PATHS[shape_index % len(_SHAPE_PATHS)]
    return "".join(f"M{format_point(point)}{shape}" for point in points)
