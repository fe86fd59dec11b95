"""`compare` for many groups, datasets or multiclass measures: a table, and a dot plot for each column."""

from typing import NamedTuple

from tallybook.blocks.common.stats_types import ConfidenceInterval
from tallybook.blocks.compare.model import DotTableFigure, MetricSeries
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.charts.scales import AxisTick, LinearScale, create_tick_formatter
from tallybook.charts.text_layout import estimate_text_width, wrap_text
from tallybook.expressions.numbers import Number, Undefined, to_float_or_none
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.lesson.formatting.number_formatter import NumberFormatter

_MAX_TABLE_ROWS, _MAX_DOTS = 100, 30
_WIDTH, _LABEL_WIDTH, _TOP, _LINE_HEIGHT, _GAP = 330, 110, 24, 14, 6
_RIGHT_MARGIN = 20
"""Half the width of the tick label `100%`, or more."""


class DotTableRowView(NamedTuple):
    title: str
    peeked: bool
    total: str
    values: list[tuple[str, str]]
    """Pairs of value and confidence interval. The interval is empty unless requested."""


class DotView(NamedTuple):
    label: list[str]
    y: int
    x: float | None
    reach: tuple[float, float] | None


class DotPlotView(NamedTuple):
    id: str
    title: str
    description: str
    width: int
    left: int
    bottom: int
    ticks: list[AxisTick]
    dots: list[DotView]
    mean: float | None


class _FormattedSeries(NamedTuple):
    label: str
    values: list[Number]
    """Empty if the column is redacted."""
    intervals: list[ConfidenceInterval | Undefined | None]
    texts: list[str]
    mean: Number | None
    mean_text: str


def build_dot_table_view(context: PageContext, figure: DotTableFigure) -> TemplateVariables:
    formatter, translations, subjects = figure.formatter, context.translations, figure.subjects[:_MAX_TABLE_ROWS]
    translate = translations.translate
    series = [_format_series(column, formatter) for column in figure.series]
    lines = [
        DotTableRowView(
            subject.title,
            subject.peeked,
            formatter.format_count(figure.count_rows(subject)),
            [_format_table_cell(column, index, formatter) for column in series],
        )
        for index, subject in enumerate(subjects)
    ]
    notes = (
        translate("table.undefined_value", metric=column.label, reason=explain_undefined(value, translations))
        for column in series
        for value in (*column.values, *column.intervals)
        if isinstance(value, Undefined) and not value.reason.startswith("resample")  # the frame explains those
    )
    titles = [subject.title for subject in subjects]
    has_plots = 1 < len(titles) <= _MAX_DOTS
    return {
        "labels": [column.label for column in series],
        "lines": lines,
        "is_weighted": any(subject.is_weighted for subject in subjects),
        "means": [column.mean_text for column in series] if figure.is_partition else [],
        "left_out": len(figure.subjects) - len(subjects),
        "has_intervals": any(any(column.intervals) for column in series),
        "notes": list(dict.fromkeys(notes))[:_MAX_DOTS],
        "charts": [_build_dot_plot_view(context, column, titles) for column in series if has_plots and column.values],
    }


def _format_series(series: MetricSeries, formatter: NumberFormatter) -> _FormattedSeries:
    label, field, values, intervals, mean = series
    if formatter.is_redacted(field):
        placeholder = formatter.redact_conclusion("")
        return _FormattedSeries(label, [], [None] * len(intervals), [placeholder] * len(intervals), None, placeholder)
    if mean is None:
        return _FormattedSeries(label, values, intervals, formatter.format_column(values), None, "")
    *texts, mean_text = formatter.format_column([*values, mean])
    if all(isinstance(value, int) for value in values) and not isinstance(mean, Undefined):  # counts stay integers
        texts, mean_text = list(map(formatter.format_value, values)), formatter.format_short_decimal(mean)
    return _FormattedSeries(label, values, intervals, texts, mean, mean_text)


def _format_table_cell(series: _FormattedSeries, index: int, formatter: NumberFormatter) -> tuple[str, str]:
    interval = series.intervals[index]
    if interval is None or isinstance(value := series.values[index], Undefined):
        return series.texts[index], ""
    return series.texts[index], formatter.format_interval(interval, value)


def _build_dot_plot_view(context: PageContext, series: _FormattedSeries, titles: list[str]) -> DotPlotView:
    positions = list(map(to_float_or_none, series.values))
    intervals = [interval if isinstance(interval, ConfidenceInterval) else None for interval in series.intervals]
    plotted_values = [position for position in positions if position is not None]
    plotted_values += [end for interval in intervals if interval for end in interval]
    left = 12 + round(min(_LABEL_WIDTH, max(map(estimate_text_width, titles))))
    scale = LinearScale(_compute_padded_domain(plotted_values), left, _WIDTH - _RIGHT_MARGIN)
    dots, y = [], _TOP
    for title, position, extent in zip(titles, positions, intervals, strict=True):
        label = wrap_text(title, _LABEL_WIDTH)
        height = _LINE_HEIGHT * len(label) + _GAP
        endpoints = (scale(extent.low), scale(extent.high)) if extent else None
        dots.append(DotView(label, y + height // 2, None if position is None else scale(position), endpoints))
        y += height
    is_percent = context.translations.translate("percent", number="").strip() in "".join(series.texts)
    mean = None if series.mean is None else to_float_or_none(series.mean)
    return DotPlotView(
        id=context.generate_id(),
        title=series.label,
        description=" ".join(f"{title}: {text}." for title, text in zip(titles, series.texts, strict=True)),
        width=_WIDTH,
        left=left,
        bottom=y,
        ticks=scale.compute_ticks(
            scale.end - scale.start, (left, _RIGHT_MARGIN), create_tick_formatter(context.translations, is_percent)
        ),
        dots=dots,
        mean=None if mean is None else scale(mean),
    )


def _compute_padded_domain(values: list[float]) -> tuple[float, float]:
    """Pad the range of `values`, without crossing 0 or 1 unless the values do."""
    low, high = min(values, default=0.0), max(values, default=1.0)
    margin = max((high - low) / 4, abs(high) / 20) or 1.0
    return max(low - margin, 0.0) if low >= 0 else low - margin, min(high + margin, 1.0) if high <= 1 else high + margin
