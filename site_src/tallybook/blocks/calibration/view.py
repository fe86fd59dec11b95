"""The reliability diagram: each bin's prevalence against its mean score, above the bins' row counts."""

from typing import NamedTuple

from tallybook.blocks.calibration.model import CalibrationFigure
from tallybook.blocks.common.plot_view import build_plot_view, build_proportion_axis
from tallybook.blocks.common.stats_types import CalibrationBin, ConfidenceInterval, sample_evenly
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.charts.marks import MAX_DISTINCT_SERIES_STYLES
from tallybook.charts.model import Chart, Series
from tallybook.charts.options import ChartOptions
from tallybook.charts.plot import PlotView
from tallybook.charts.text_layout import estimate_text_width, wrap_text
from tallybook.expressions.numbers import to_float_or_none
from tallybook.lesson.formatting.number_formats import ScalarValue
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.dataset import Dataset

_MAX_DESCRIBED_POINTS = 10
_COUNT_FONT_SIZE, _COUNT_LINE_HEIGHT, _MAX_COUNT_LINES, _BAR_HEIGHT, _LINE_HEIGHT = 11, 12, 3, 20, 15


class BinRowView(NamedTuple):
    scores: str
    total: str
    positives: str
    mean_score: str
    share: str
    interval: str


class BinCountView(NamedTuple):
    x: float
    height: int
    text: str
    text_x: float
    line: int


class CalibrationLaneView(NamedTuple):
    """One model's error bars and bin counts."""

    style: int
    whiskers: str
    floor: int
    counts: list[BinCountView]
    has_numbers: bool


class ReliabilityDiagramView(NamedTuple):
    title: str
    plot: PlotView
    heading: list[str]
    heading_y: int
    lanes: list[CalibrationLaneView]


class CalibrationModelView(NamedTuple):
    data: Dataset
    bins: list[CalibrationBin]
    brier: ScalarValue
    rows: list[BinRowView]
    intervals: list[ConfidenceInterval | None]


def build_calibration_view(context: PageContext, figure: CalibrationFigure) -> TemplateVariables:
    formatter, translate = figure.formatter, context.translations.translate
    models = [
        CalibrationModelView(dataset, bins, brier, _build_bin_rows(bins, intervals, formatter), intervals)
        for dataset, bins, brier, intervals in zip(
            figure.datasets, figure.bins, figure.brier_scores, figure.intervals, strict=True
        )
    ]
    model_groups = [models] if len(models) <= MAX_DISTINCT_SERIES_STYLES else [[model] for model in models]
    diagrams = [_build_diagram_view(context, group, formatter, figure.options) for group in model_groups]
    notes = [translate("calibration.intervals")] * any(row.interval for model in models for row in model.rows)
    notes += [translate("calibration.empty")] * any(not score_bin.total for model in models for score_bin in model.bins)
    notes += [translate("calibration.copies", title=model.data.title) for model in models if model.data.has_copies]
    are_counts_drawn = all(lane.has_numbers for diagram in diagrams for lane in diagram.lanes)
    return {"diagrams": diagrams, "models": models, "notes": notes, "needs_table": not are_counts_drawn}


def _build_bin_rows(
    bins: list[CalibrationBin], intervals: list[ConfidenceInterval | None], formatter: NumberFormatter
) -> list[BinRowView]:
    edges = formatter.format_column([bins[0].low, *(score_bin.high for score_bin in bins)])
    means = formatter.format_column([score_bin.mean_score for score_bin in bins])
    proportions = formatter.format_column([score_bin.prevalence for score_bin in bins])
    rows = []
    for index, score_bin in enumerate(bins):
        interval = ""
        if (bounds := intervals[index]) and not formatter.is_redacted("prevalence"):
            interval = formatter.format_interval(bounds, score_bin.prevalence)
        scores = formatter.translations.translate("interval", low=edges[index], high=edges[index + 1])
        mean = formatter.redact_field("mean_score", means[index])
        proportion = formatter.redact_field("prevalence", proportions[index])
        total, positives = map(formatter.format_count, (score_bin.total, score_bin.positives))
        rows.append(BinRowView(scores, total, positives, mean, proportion, interval))
    return rows


def _build_diagram_view(
    context: PageContext, models: list[CalibrationModelView], formatter: NumberFormatter, options: ChartOptions
) -> ReliabilityDiagramView:
    translate = context.translations.translate
    positives = {model.data.labels.positive for model in models}
    positive = positives.pop() if len(positives) == 1 else translate("class.positive")
    y_title = translate("calibration.up", positive=positive)
    x_axis, y_axis = (build_proportion_axis(title, formatter) for title in (translate("calibration.across"), y_title))
    series = [_build_series(model, formatter) for model in models]
    chart = Chart("calibration", translate("calibration.title"), x_axis, y_axis, series, options)
    view = build_plot_view(context, chart._replace(diagonal=translate("calibration.diagonal")))
    heading_key = "table.weight" if any(model.data.is_weighted for model in models) else "calibration.counts"
    heading = wrap_text(translate(heading_key), view.right - view.left)
    lanes, y = [], view.height + _LINE_HEIGHT * len(heading)
    for model, series_view in zip(models, view.series, strict=True):
        counts = _layout_bin_counts(model.bins, view, formatter)
        lines = 1 + max((count.line for count in counts), default=0)
        whiskers, floor = series_view.whiskers or "", y + _BAR_HEIGHT + 4
        lanes.append(CalibrationLaneView(series_view.style, whiskers, floor, counts, lines <= _MAX_COUNT_LINES))
        y = lanes[-1].floor + 4 + _COUNT_LINE_HEIGHT * lines * lanes[-1].has_numbers
    # The lanes hold the error bars, since a theme's copy of the 0.2.0 `parts/plot.html` does not draw them.
    plot = view._replace(height=y + 2, series=[series_view._replace(whiskers=None) for series_view in view.series])
    return ReliabilityDiagramView(models[0].data.title, plot, heading, view.height + 11, lanes)


def _build_series(model: CalibrationModelView, formatter: NumberFormatter) -> Series:
    translate = formatter.translations.translate
    coordinates = (map(to_float_or_none, (each.mean_score, each.prevalence)) for each in model.bins)
    points = [(x, y) for x, y in coordinates if x is not None and y is not None]
    readings = [
        translate("calibration.reading", positive=model.data.labels.positive, **row._asdict())
        for row in sample_evenly([row for row in model.rows if row.total != "0"], _MAX_DESCRIBED_POINTS)
    ]
    summary = "" if formatter.in_question else translate("calibration.brier", value=formatter.format_value(model.brier))
    intervals = [(interval[0], interval[1]) for interval in model.intervals if interval]
    return Series(model.data.title, points, summary=summary, readings=readings, dots=points, intervals=intervals)


def _layout_bin_counts(bins: list[CalibrationBin], plot: PlotView, formatter: NumberFormatter) -> list[BinCountView]:
    """Put each count on the first text line where it overlaps no other."""
    max_count = max((score_bin.total for score_bin in bins), default=1)
    endpoints: dict[int, float] = {}
    counts = []
    for score_bin in bins:
        mean_score = to_float_or_none(score_bin.mean_score)
        if mean_score is None or not (point := plot.frame.project_visible_point((mean_score, plot.frame.y_scale.low))):
            continue
        x, text = point[0], formatter.format_count(score_bin.total)
        half_width = estimate_text_width(text, _COUNT_FONT_SIZE) / 2
        text_x = round(min(x, plot.width - half_width), 1)
        line = next((line for line, end in endpoints.items() if end + 4 <= text_x - half_width), len(endpoints))
        endpoints[line] = text_x + half_width
        counts.append(BinCountView(x, max(1, round(_BAR_HEIGHT * score_bin.total / max_count)), text, text_x, line))
    return counts
