"""Positions labels inside the frame, so that none overlaps another. The marks themselves never move."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

from tallybook.charts.axes import LINE_HEIGHT
from tallybook.charts.geometry import Box, format_point
from tallybook.charts.model import Point
from tallybook.charts.text_layout import estimate_text_width, typeset_minus_signs, wrap_text

MARKER_DIAMETER = 20
_CELL_SIZE, _SEARCH_STEP, _GAP = 4, 12, 5
_WRAP_WIDTHS = (150, 90)
_COST_PER_COVERED_CELL, _COST_PER_WRAP, _LEADER_COST = 6, 8, 30
"""Relative to a cost of 1 for each pixel of leader line, and for each step down the order of preference."""


class LabelView(NamedTuple):
    x: float = 0
    y: float = 0
    lines: Sequence[str] = ()
    anchor: str = "middle"
    leader: str = ""
    """The path from the label to its mark, if they are apart."""


class _Candidate(NamedTuple):
    cost: float
    box: Box
    lines: list[str]


class LabelLayout:
    """Labels never overlap `reserved` boxes. They avoid `lines` and `boxes` where they can."""

    def __init__(self, frame: Box, lines: Iterable[Sequence[Point]], boxes: Iterable[Box]) -> None:
        self._frame, self._lines, self._boxes = frame, list(lines), list(boxes)
        self.reserved: list[Box] = []

    def position_marker_number(self, point: Point) -> Point | None:
        """Return the center of the nearest free grid cell, or None if the frame is full."""
        cells = self._iter_grid_boxes(MARKER_DIAMETER, MARKER_DIAMETER, MARKER_DIAMETER)
        box = next(filter(self._is_free, sorted(cells, key=lambda cell: math.dist(point, cell.center))), None)
        self.reserved += [box] if box else []
        return box.center if box else None

    def position_label(self, text: str, start: Point, end: Point) -> LabelView | None:
        """Position `text` beside the horizontal or vertical segment from `start` to `end`, which may be one point."""
        target = Box(*min(start, end), *max(start, end))
        wrappings = [wrap_text(typeset_minus_signs(text), width) for width in _WRAP_WIDTHS]
        best = self._select_candidate(
            _Candidate(rank + _COST_PER_WRAP * wrap_index, box, lines)
            for wrap_index, lines in enumerate(wrappings)
            for rank, box in enumerate(_iter_adjacent_boxes(target, *_measure_lines(lines)))
        )
        if best is None or best.cost > _LEADER_COST:
            distant = (
                _Candidate(_LEADER_COST + gap, box, lines)
                for lines in wrappings
                for box in self._iter_grid_boxes(*_measure_lines(lines), _SEARCH_STEP)
                if (gap := math.dist(*_find_leader(box, target))) > 2 * _GAP
            )
            best = self._select_candidate(distant, best)
        return self._reserve_label(best.box, best.lines, target) if best else None

    def _select_candidate(self, candidates: Iterable[_Candidate], best: _Candidate | None = None) -> _Candidate | None:
        """Return the cheapest of `best` and the free `candidates`, after adding the cost of the marks they cover."""
        for cost, box, lines in sorted(candidates):
            if best and cost >= best.cost:
                break
            if self._is_free(box):
                candidate = _Candidate(cost + _COST_PER_COVERED_CELL * self._count_covered_cells(box), box, lines)
                best = min(best or candidate, candidate)
        return best

    def position_bar_label(self, text: str, tip: Point, direction: Point, bars: Sequence[Box]) -> LabelView | None:
        """Position `text` just beyond `tip`, in the unit vector `direction`, or else inside its bar among `bars`."""
        lines = [typeset_minus_signs(text)]
        width, height = _measure_lines(lines)
        x_offset, y_offset = direction[0] * (width / 2 + 3), direction[1] * (height / 2 + 1)
        outside, inside = (
            Box.from_center((tip[0] + sign * x_offset, tip[1] + sign * y_offset), width, height) for sign in (1, -1)
        )
        if self._is_free(outside):
            return self._reserve_label(outside, lines, Box(*tip, *tip))
        if self._is_free(inside, ignored=[bar for bar in bars if bar.contains_box(inside)]):
            return self._reserve_label(inside, lines, Box(*tip, *tip))
        return None

    def _reserve_label(self, box: Box, lines: list[str], target: Box) -> LabelView:
        """Anchor the text at the side nearest to `target`, since its actual width may be less than the estimate."""
        self.reserved.append(box)
        anchor = "start" if box.left >= target.right else "end" if box.right <= target.left else "middle"
        if target.right - target.left > box.right - box.left:
            anchor = "start" if box.center[0] < target.center[0] else "end"
        x = {"start": box.left, "middle": box.center[0], "end": box.right}[anchor]
        start, end = _find_leader(box, target)
        leader = f"M{format_point(start)}L{format_point(end)}" if math.dist(start, end) > 2 * _GAP else ""
        return LabelView(round(x, 1), round(box.top + 11.5, 1), lines, anchor, leader)

    def _is_free(self, box: Box, ignored: Sequence[Box] = ()) -> bool:
        return self._frame.contains_box(box) and all(
            each in ignored for each in filter(box.overlaps_box, self.reserved)
        )

    def _iter_grid_boxes(self, width: float, height: float, step: int) -> Iterator[Box]:
        left, top, right, bottom = map(int, self._frame)
        for x, y in product(range(left, right, step), range(top, bottom, step)):
            yield Box(x, y, x + width, y + height)

    def _count_covered_cells(self, box: Box) -> int:
        return len(self._occupied_cells.intersection(_iter_cells(box)))

    @cached_property
    def _occupied_cells(self) -> set[tuple[int, int]]:
        cells: set[tuple[int, int]] = set()
        for box in self._boxes:
            cells.update(_iter_cells(Box(*self._frame.clamp_point(box[:2]), *self._frame.clamp_point(box[2:]))))
        segments = (self._frame.clip_segment(*segment) for line in self._lines for segment in pairwise(line))
        for (start_x, start_y), (end_x, end_y) in filter(None, segments):
            count = 1 + int(2 * math.hypot(end_x - start_x, end_y - start_y) / _CELL_SIZE)
            for index in range(count + 1):
                x, y = start_x + (end_x - start_x) * index / count, start_y + (end_y - start_y) * index / count
                cells.add((int(x // _CELL_SIZE), int(y // _CELL_SIZE)))
        return cells


def _measure_lines(lines: Sequence[str]) -> tuple[float, float]:
    return max(map(estimate_text_width, lines)), LINE_HEIGHT * len(lines)


def _iter_cells(box: Box) -> Iterator[tuple[int, int]]:
    left, top, right, bottom = (int(edge // _CELL_SIZE) for edge in box)
    return product(range(left, right + 1), range(top, bottom + 1))


def _iter_adjacent_boxes(target: Box, width: float, height: float) -> Iterator[Box]:
    """Yield boxes that touch `target`, in order of preference."""
    x_offset, y_offset = width / 2 + _GAP, height / 2 + _GAP
    if target.top < target.bottom:  # a vertical line: from the top down, on either side
        positions = range(int(target.top + height / 2 + 2), int(target.bottom), 2 * _SEARCH_STEP)
        centers = [(target.left + side * x_offset, float(y)) for y in positions for side in (1, -1)]
    elif target.left < target.right:  # a horizontal line: from the right, above or below
        positions = range(int(target.right - width / 2 - 2), int(target.left), -2 * _SEARCH_STEP)
        centers = [(float(x), target.top + side * (y_offset - 1)) for x in positions for side in (-1, 1)]
    else:
        directions = (1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)
        centers = [
            (target.left + x * (x_offset + 3 * (not y)), target.top + y * (y_offset + 3 * (not x)))
            for x, y in directions
        ]
    return (Box.from_center(center, width, height) for center in centers)


def _find_leader(box: Box, target: Box) -> tuple[Point, Point]:
    """Return the nearest points of `box` and `target`."""
    end = target.clamp_point(box.center)
    return box.clamp_point(end), end
