"""Scales and ticks for the SVG figures."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tallybook.charts.text_layout import estimate_text_width
from tallybook.course.translations import Translations
from tallybook.expressions.numbers import to_float, to_fraction
from tallybook.lesson.formatting.number_formats import format_shortest_float
from tallybook.stats.outliers import find_inlier_range
from tallybook.stats.scores import Scores
from tallybook.stats.thresholds import compute_nice_values

_OUTLIER_SEGMENT_PROPORTION, _AXIS_BREAK_PROPORTION = 0.06, 0.06
"""Proportions of a broken axis: the outlier segment at one end, and the break before it."""

compute_tick_values = lru_cache(maxsize=256)(compute_nice_values)  # most axes have the same few ranges

type Margins = tuple[float, float]
"""The pixels available for labels to the left and to the right of an axis."""
type TickFormatter = Callable[[Sequence[float]], list[str]]
"""Formats evenly spaced ticks together, so that they can have the same number of decimals."""


class AxisTick(NamedTuple):
    at: float
    label: str
    anchor: str = "middle"
    left: float = 0
    right: float = 0
    """The label's horizontal extent, in pixels."""


class LinearScale:
    """Maps values to coordinates. Uses fractions if the span would overflow or underflow a double."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        ordered = sorted(values)
        self.low, self.high = ordered[0], ordered[-1]
        self.start, self.end = start, end
        self.breaks: list[float] = []
        """The coordinates of axis breaks."""

    def __call__(self, value: float) -> float:
        if 1e-300 < (span := self.high - self.low) < math.inf:
            proportion = (value - self.low) / span
        else:
            low, high = Fraction(self.low), Fraction(self.high)
            proportion = to_float((Fraction(value) - low) / (high - low)) if span else 0.5
        return round(self.start + proportion * (self.end - self.start), 1)

    @staticmethod
    def transform_value(value: float) -> float:
        """Return the quantity in which this scale is linear."""
        return value

    @staticmethod
    def restore_value(transformed: float) -> float:
        """Invert `transform_value`. The result is finite."""
        return min(max(transformed, -sys.float_info.max), sys.float_info.max)

    @classmethod
    def interpolate_value(cls, first: float, last: float, proportion: float) -> float:
        """Return the value that is drawn at `proportion` of the distance from `first` to `last`."""
        if first == last or proportion in (0, 1):
            return last if proportion else first
        return cls.restore_value(cls.transform_value(first) * (1 - proportion) + cls.transform_value(last) * proportion)

    def sample_values(self, step_count: int) -> list[float]:
        """Return `step_count + 1` values that are evenly spaced along the axis."""
        inner = (self.interpolate_value(self.low, self.high, index / step_count) for index in range(1, step_count))
        return [self.low, *(float(f"{value:.12g}") for value in inner), self.high]  # 0.105, not 0.10499999999999998

    def round_range(self) -> tuple[float, float]:
        """Return the range extended to multiples of its tick step. A single value gets a range around it."""
        if self.low == self.high:
            return (min(self.low, 0.0), max(self.high, 0.0)) if self.low else (0.0, 1.0)
        ticks = compute_tick_values(self.low, self.high, 8)
        if len(ticks) < 2:
            return self.low, self.high
        step = to_fraction(ticks[1]) - to_fraction(ticks[0])
        low = to_float(math.floor(to_fraction(self.low) / step) * step)
        high = to_float(math.ceil(to_fraction(self.high) / step) * step)
        return (low, high) if math.isfinite(low) and math.isfinite(high) else (self.low, self.high)

    def select_tick_values(self, fit_labels: Callable[[list[float]], bool]) -> list[float]:
        """Return the ticks of a vertical axis. They are at most 9, so they always fit."""
        coarse, fine = compute_tick_values(self.low, self.high, 6), compute_tick_values(self.low, self.high, 8)
        ends = {self.low, self.high}
        return fine if len(coarse) <= 3 or (ends <= set(fine) and not ends <= set(coarse)) else coarse

    def compute_ticks(self, axis_length: float, margins: Margins, format_ticks: TickFormatter) -> list[AxisTick]:
        """Return the most ticks that fit in `axis_length` pixels. Labels may overhang its ends by `margins`."""
        for max_count in (10, 5, 3, 2, 1):
            values = compute_tick_values(self.low, self.high, max_count)
            ticks = self._build_ticks(values, self.format_labels(values, format_ticks), axis_length, margins)
            if len(ticks) > 1 and all(left.right + 8 < right.left for left, right in pairwise(ticks)):
                return ticks
        ends = [self.low, self.high]
        low, high = self._build_ticks(ends, self.format_labels(ends, format_ticks), axis_length, margins)
        return [low, high] if low.right + 8 < high.left else [low]

    def format_labels(self, values: Sequence[float], format_ticks: TickFormatter) -> list[str]:
        return format_ticks(values)

    def _build_ticks(
        self, values: list[float], labels: list[str], axis_length: float, margins: Margins
    ) -> list[AxisTick]:
        return [
            layout_tick(at, label, (at - self.start) / (self.end - self.start) * axis_length, axis_length, margins)
            for at, label in zip(map(self, values), labels, strict=True)
        ]


class BrokenAxisScale(LinearScale):
    """`inlier_values` take most of the axis. Outliers get a short segment at each end, after a break."""

    def __init__(
        self, inlier_values: Sequence[float], outlier_values: Sequence[float], start: float, end: float
    ) -> None:
        super().__init__(inlier_values, start, end)
        below = [value for value in outlier_values if value < self.low]
        above = [value for value in outlier_values if value > self.high]
        margin, gap = _OUTLIER_SEGMENT_PROPORTION * (end - start), _AXIS_BREAK_PROPORTION * (end - start)
        self._segments = [
            LinearScale(inlier_values, start + (margin + gap) * bool(below), end - (margin + gap) * bool(above))
        ]
        self._labelled_outliers: list[float] = []
        if below:
            self._segments.append(LinearScale(below, start, start + margin))
            self._labelled_outliers.append(max(below))
            self.breaks.append(round(start + margin + gap / 2, 1))
        if above:
            self._segments.append(LinearScale(above, end - margin, end))
            self._labelled_outliers.append(min(above))
            self.breaks.append(round(end - margin - gap / 2, 1))

    def __call__(self, value: float) -> float:
        for segment in self._segments:
            if segment.low <= value <= segment.high:
                return segment(value)
        return self.breaks[0 if value < self.low else -1]

    def compute_ticks(self, axis_length: float, margins: Margins, format_ticks: TickFormatter) -> list[AxisTick]:
        labels = [_format_outlier_label(value, format_ticks) for value in self._labelled_outliers]
        outlier_ticks = self._build_ticks(self._labelled_outliers, labels, axis_length, margins)
        ticks = super().compute_ticks(axis_length, margins, format_ticks)
        return outlier_ticks + [
            tick
            for tick in ticks
            if all(tick.right + 8 < other.left or other.right + 8 < tick.left for other in outlier_ticks)
        ]


def build_score_scale(scores: Scores, thresholds: Iterable[float], start: float, end: float) -> LinearScale:
    """Return a scale for `scores` and `thresholds`, with breaks if outliers would compress the other scores."""
    inliers = find_inlier_range(scores)
    values = [inliers.low, inliers.high, *inliers.outliers, *thresholds]
    if not inliers.outliers:
        return LinearScale(values, start, end)
    inlier_values = [value for value in values if inliers.is_near(value)]
    return BrokenAxisScale(inlier_values, [value for value in values if not inliers.is_near(value)], start, end)


def create_tick_formatter(
    translations: Translations, is_percent: bool = False, is_integer: bool = False
) -> TickFormatter:
    """If `is_integer`, a tick between two integers gets an empty label."""

    def format_ticks(values: Sequence[float]) -> list[str]:
        numbers = [float(Decimal(repr(value)) * 100) for value in values] if is_percent else values
        texts = list(map(format_shortest_float, numbers))
        if is_integer and not is_percent:
            texts = ["" if number % 1 else text for number, text in zip(numbers, texts, strict=True)]
        else:
            texts = _pad_decimals(texts)
        labels = [translations.localize_numbers(text).replace("-", "−") for text in texts]
        return [translations.translate("percent", number=label) for label in labels] if is_percent else labels

    return format_ticks


def _pad_decimals(texts: list[str]) -> list[str]:
    """`0`, `0.05`, `0.1` become `0`, `0.05`, `0.10`. Scientific notation is not padded."""
    if any("e" in text for text in texts):
        return texts
    decimal_count = max((len(text.partition(".")[2]) for text in texts), default=0)
    return [text if text == "0" else f"{Decimal(text):.{decimal_count}f}" for text in texts]


def _format_outlier_label(value: float, format_ticks: TickFormatter) -> str:
    rounded = float(f"{value:.3g}")
    if math.isinf(rounded):  # 1.80e308 overflows
        rounded = math.copysign(1.79e308, value)
    is_short = len(format_shortest_float(value)) <= 7 or rounded == value
    return format_ticks([value])[0] if is_short else f"≈{format_ticks([rounded])[0]}"


def layout_tick(at: float, label: str, x: float, axis_length: float, margins: Margins = (0, 0)) -> AxisTick:
    """`x` is the tick's offset along the axis, in pixels."""
    width = estimate_text_width(label)
    anchor = choose_text_anchor(x + margins[0], width, axis_length + sum(margins))
    left = x - {"start": 0, "middle": width / 2, "end": width}[anchor]
    return AxisTick(at=at, label=label, anchor=anchor, left=left, right=left + width)


def choose_text_anchor(x: float, width: float, available_width: float) -> str:
    """Return "middle", unless a centered label would overflow an edge."""
    return "start" if x < width / 2 else "end" if x + width / 2 > available_width else "middle"
