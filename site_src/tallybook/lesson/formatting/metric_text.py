"""The value of a metric as text, with its confidence interval or the reason why it is undefined."""

from typing import NamedTuple

from tallybook.expressions.numbers import Number, Undefined
from tallybook.lesson.formatting.metric_labels import explain_undefined, format_metric_name
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.intervals import ConfidenceInterval
from tallybook.stats.metric_registry import Metric

type MetricIntervals = dict[Metric, ConfidenceInterval | Undefined]


class ValueView(NamedTuple):
    text: str
    reason: str
    """Why it is undefined, if it is."""
    size: str
    """The decimal equivalent of a fraction whose magnitude is not obvious."""


def tabulate_metrics(
    matrices: list[BinaryConfusionMatrix], metrics: list[Metric], formatter: NumberFormatter
) -> tuple[list[list[str]], list[str]]:
    """Return a formatted column for each of `metrics`, and notes that explain undefined values."""
    translations, undefined = formatter.translations, formatter.translations.translate("undefined")
    columns = [formatter.format_metric_column(metric, matrices) for metric in metrics]
    notes = (
        translations.translate(
            "table.undefined",
            metric=format_metric_name(metric, translations),
            reason=explain_undefined(value, translations),
        )
        for metric, column in zip(metrics, columns, strict=True)
        for matrix, text in zip(matrices, column, strict=True)
        if text == undefined and isinstance(value := matrix.compute_metric(metric), Undefined)
    )
    return columns, list(dict.fromkeys(notes))


def build_value_view(value: Number, formatter: NumberFormatter) -> ValueView:
    reason = explain_undefined(value, formatter.translations) if isinstance(value, Undefined) else ""
    return ValueView(formatter.format_value(value), reason, formatter.format_decimal_equivalent(value))


def redact_value(formatter: NumberFormatter) -> ValueView:
    """Return the placeholder for a value that a question hides."""
    return ValueView(formatter.redact_conclusion(""), "", "")


def build_metric_value_view(metric: Metric, matrix: BinaryConfusionMatrix, formatter: NumberFormatter) -> ValueView:
    """Like `build_value_view`, but round expected counts and apply redaction."""
    if metric.cell_weights or formatter.is_redacted(metric):
        return ValueView(formatter.format_metric(metric, matrix), "", "")
    return build_value_view(matrix.compute_metric(metric), formatter)


def format_metric_interval(
    metric: Metric, matrix: BinaryConfusionMatrix, intervals: MetricIntervals, formatter: NumberFormatter
) -> str:
    """Return an empty string if `metric` is redacted or not in `intervals`."""
    if metric not in intervals or formatter.is_redacted(metric):
        return ""
    return formatter.format_interval(intervals[metric], matrix.compute_metric(metric))
