"""A strip plot of scores, with a lane for each class. X positions are percentages, so text never shrinks."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tallybook.blocks.common.stats_types import BinaryConfusionMatrix, ClassCounts, Scores, get_cell_name
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.grid.view import describe_confusion_matrix
from tallybook.blocks.strip.model import StackedStripsFigure, StripFigure
from tallybook.charts.scales import AxisTick, LinearScale, build_score_scale, choose_text_anchor, create_tick_formatter
from tallybook.charts.text_layout import estimate_text_width, typeset_minus_signs, wrap_text
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.dataset import ClassLabels

_MIN_STRIP_WIDTH = 280
"""The width in pixels on a small phone. Elements that do not overlap at this width never do."""
_MARGIN_PERCENT, _MARKER_WIDTH_PERCENT = 4, 4.6
_MARKER_SPACING, _MAX_STACK_LEVELS, _MAX_MARKERS = 15, 8, 80
_MAX_LAB_STACK_LEVELS = 10
"""The total for both lanes. More would push the lab's results off a phone's screen."""
_LINE_HEIGHT = 15
_BIN_COUNT, _BAR_HEIGHT = 46, 56
_MAX_DESCRIBED_SCORES = 20


class ScoreMarkerView(NamedTuple):
    x: float
    y: int
    level: int
    score: str
    cell: str
    flagged_stops: int
    """The number of slider stops at which it is right of the threshold line."""


class HistogramBarView(NamedTuple):
    x: float
    width: float
    height: int


class StripLaneView(NamedTuple):
    title: str
    lines: list[str]
    title_y: int
    y: int
    height: int
    left: str
    right: str
    """The cells on each side of the line."""
    shape: str
    summary: str
    marks: list[ScoreMarkerView]
    bars: list[HistogramBarView]


class ThresholdLineView(NamedTuple):
    x: float
    outcome: dict[str, str]
    """The count of each cell."""
    label: str
    anchor: str
    threshold: str
    counts: str


class StripView(NamedTuple):
    id: str
    lanes: list[StripLaneView]
    line: ThresholdLineView | None
    ticks: list[AxisTick]
    axis_y: int
    ticks_y: int
    axis_title: list[str]
    height: int
    scale: LinearScale
    live: bool
    has_marks: bool
    is_ranked: bool
    candidates: Sequence[float] = ()
    """The x positions of the candidates of a lab's rule."""


def build_strip_block_view(context: PageContext, figure: StripFigure) -> TemplateVariables:
    subject, scores = figure.subject, figure.scores
    return {"strip": build_strip_view(context, scores, subject.labels, subject.binary_matrix, figure.formatter)}


def build_strips_view(context: PageContext, figure: StackedStripsFigure) -> TemplateVariables:
    thresholds = [subject.threshold for subject in figure.subjects if subject.threshold is not None]
    scale, strips = build_strip_scale(figure.pooled_scores, thresholds), []
    for subject, scores in zip(figure.subjects, figure.scores, strict=True):
        strip = build_strip_view(context, scores, subject.labels, subject.binary_matrix, figure.formatter, scale=scale)
        strips.append((subject.title, strip))
    return {"strips": strips}


def build_strip_scale(scores: Scores, thresholds: Sequence[float]) -> LinearScale:
    return build_score_scale(scores, thresholds, _MARGIN_PERCENT, 100 - _MARGIN_PERCENT)


def build_strip_view(
    context: PageContext,
    scores: Scores,
    labels: ClassLabels,
    matrix: BinaryConfusionMatrix | None,
    formatter: NumberFormatter,
    stops: Sequence[float] = (),
    scale: LinearScale | None = None,
    as_bars: bool = False,
) -> StripView:
    """With `stops`, the threshold line and markers follow a lab's slider. Several strips can share a `scale`."""
    threshold = matrix.threshold if matrix else None
    scale = scale or build_strip_scale(scores, [] if threshold is None else [threshold, *stops])
    has_marks = scores.row_count <= _MAX_MARKERS and not (as_bars or scores.scale.is_weighted)
    classes = [counts.sample_scores(_MAX_MARKERS) for counts in scores.ascending_classes if has_marks]
    stack_levels = [_assign_stack_levels(sorted_scores, scale, scores.flags_low) for sorted_scores in classes]
    level_counts = [1 + max(lane_levels, default=0) for lane_levels in stack_levels]
    has_marks = (
        has_marks
        and max(level_counts) <= _MAX_STACK_LEVELS
        and (not stops or sum(level_counts) <= _MAX_LAB_STACK_LEVELS)
    )
    count_stops_before = bisect_left if scores.flags_low else bisect_right
    lanes, y = [], 0
    for index, label in enumerate(labels):
        lane = _build_lane_view(not index, label, scores, y, bool(matrix), formatter)
        if has_marks:
            lane = lane._replace(height=19 + _MARKER_SPACING * level_counts[index])
            for score, level in zip(classes[index], stack_levels[index], strict=True):
                cell = (
                    ""
                    if threshold is None
                    else get_cell_name(not index, scores.is_predicted_positive(score, threshold))
                )
                x, marker_y, text = (
                    scale(score),
                    lane.height - 17 - _MARKER_SPACING * level,
                    formatter.format_score(score),
                )
                lane.marks.append(ScoreMarkerView(x, marker_y, level, text, cell, count_stops_before(stops, score)))
        else:
            bars = _build_histogram_bars(scores.ascending_classes[index], scale, scores.flags_low)
            lane = lane._replace(height=_BAR_HEIGHT + 6, bars=bars)
        lanes.append(lane)
        y = lane.y + lane.height + 2
    # Reserve space under the lanes for the slider's thumb, or for the threshold's label.
    axis_y = y + (16 if stops else 24 if matrix else -2)
    ticks_y = axis_y + (29 if stops else 20)
    axis_title = wrap_text(_format_axis_title(has_marks, scale, scores, bool(matrix), formatter), _MIN_STRIP_WIDTH)
    margin = _MIN_STRIP_WIDTH * _MARGIN_PERCENT / 100
    ticks = scale.compute_ticks(
        _MIN_STRIP_WIDTH * (1 - _MARGIN_PERCENT / 50),
        (margin, margin),
        create_tick_formatter(formatter.translations, is_integer=scores.is_ranked),
    )
    ticks = [tick for tick in ticks if tick.label]
    line = _build_threshold_line_view(matrix, scale(threshold), formatter) if matrix and threshold is not None else None
    return StripView(
        id=context.generate_id(),
        lanes=lanes,
        line=line,
        ticks=ticks,
        axis_y=axis_y,
        ticks_y=ticks_y,
        axis_title=axis_title,
        height=ticks_y + 7 + _LINE_HEIGHT * len(axis_title),
        scale=scale,
        live=bool(stops),
        has_marks=has_marks,
        is_ranked=scores.is_ranked,
    )


def _build_lane_view(
    is_positive: bool, label: str, scores: Scores, y: int, has_counts: bool, formatter: NumberFormatter
) -> StripLaneView:
    """A title that does not fit between the two counts moves to separate lines."""
    title = formatter.translations.translate("strip.lane", label=label)
    left, right = get_cell_name(is_positive, scores.flags_low), get_cell_name(is_positive, not scores.flags_low)
    class_counts = scores.ascending_classes[not is_positive]
    total = formatter.format_count(scores.scale.to_cell(class_counts.total))
    counts = (f"{formatter.translations.translate(f'metric.{cell}.label')} {total}" for cell in (left, right))
    available_width = _MIN_STRIP_WIDTH - 2 * max(estimate_text_width(count, bold=True) for count in counts) - 16
    lines = wrap_text(title, _MIN_STRIP_WIDTH, bold=True)
    line_count = len(lines) + (has_counts and estimate_text_width(title, bold=True) > available_width)
    title_y, lane_y = y + _LINE_HEIGHT, y + 5 + _LINE_HEIGHT * line_count
    shape, summary = "circle" if is_positive else "square", _describe_scores(label, scores, class_counts, formatter)
    return StripLaneView(title, lines, title_y, lane_y, 0, left, right, shape, summary, marks=[], bars=[])


def _build_threshold_line_view(
    matrix: BinaryConfusionMatrix, x: float, formatter: NumberFormatter
) -> ThresholdLineView:
    cell_texts = formatter.format_cells(matrix)
    threshold, counts = describe_confusion_matrix(matrix, cell_texts, formatter)
    label = formatter.translations.translate("figure.threshold", threshold=threshold)
    label = label if estimate_text_width(label, bold=True) <= _MIN_STRIP_WIDTH / 2 else threshold
    label = typeset_minus_signs(label)
    anchor = choose_text_anchor(x / 100 * _MIN_STRIP_WIDTH, estimate_text_width(label, bold=True), _MIN_STRIP_WIDTH)
    return ThresholdLineView(x, cell_texts, label, anchor, threshold, counts)


def _get_message_key(scores: Scores, name: str) -> str:
    return f"ranked.strip.{name}" if scores.is_ranked else f"strip.{name}"


def _format_axis_title(
    has_marks: bool, scale: LinearScale, scores: Scores, has_threshold: bool, formatter: NumberFormatter
) -> str:
    title = formatter.translations.translate(_get_message_key(scores, "axis" if has_marks else "histogram_axis"))
    if has_threshold and scores.flags_low and not scores.is_ranked:
        title = formatter.translations.translate("strip.flags_low", axis=title)
    return formatter.translations.translate("strip.broken", axis=title) if scale.breaks else title


def _describe_scores(label: str, scores: Scores, counts: ClassCounts, formatter: NumberFormatter) -> str:
    translations, key = formatter.translations, _get_message_key(scores, "many")
    if scores.scale.is_weighted:
        key = "weights.rank_many" if scores.is_ranked else "weights.score_many"
        if not counts.scores:
            return ""  # the class may have rows of zero weight
    elif not counts.scores:
        return translations.translate(_get_message_key(scores, "none"), label=label)
    elif counts.total <= _MAX_DESCRIBED_SCORES:
        texts = list(map(formatter.format_score, counts.sample_scores(_MAX_DESCRIBED_SCORES)))
        return translations.translate(
            _get_message_key(scores, "few"), label=label, scores=translations.join_list(texts)
        )
    low, high = formatter.format_score(counts.scores[0]), formatter.format_score(counts.scores[-1])
    total = formatter.format_count(scores.scale.to_cell(counts.total))
    return translations.translate(key, label=label, count=total, low=low, high=high)


def _assign_stack_levels(sorted_scores: Sequence[float], scale: LinearScale, from_right: bool) -> list[int]:
    """Return for each marker the lowest level at which it overlaps no other."""
    order = -1 if from_right else 1
    last_at_level: dict[int, float] = {}
    levels = []
    for x in map(scale, sorted_scores[::order]):
        free_levels = (
            level for level, last in last_at_level.items() if round(abs(x - last), 1) >= _MARKER_WIDTH_PERCENT
        )
        level = next(free_levels, len(last_at_level))
        last_at_level[level] = x
        levels.append(level)
    return levels[::order]


def _build_histogram_bars(class_counts: ClassCounts, scale: LinearScale, flags_low: bool) -> list[HistogramBarView]:
    """Scale the bars to the tallest of this class, so that a rare class stays visible."""
    sorted_scores, cumulative = class_counts.scores, class_counts.cumulative
    width = (100 - 2 * _MARGIN_PERCENT) / _BIN_COUNT
    edges = [_MARGIN_PERCENT + width * index for index in range(_BIN_COUNT)]
    count_rows_before = bisect_right if flags_low else bisect_left  # an edge belongs to the predicted-positive side
    endpoints = [0, *(count_rows_before(sorted_scores, x, key=scale) for x in edges[1:]), len(sorted_scores)]
    counts = [cumulative[after] - cumulative[before] for before, after in pairwise(endpoints)]
    heights = [count and max(2, round(_BAR_HEIGHT * count / max(counts))) for count in counts]
    bars = zip(edges, heights, strict=True)
    return [
        HistogramBarView(round(x + width * 0.06, 2), round(width * 0.88, 2), height) for x, height in bars if height
    ]
