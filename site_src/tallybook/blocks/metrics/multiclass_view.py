"""One-vs-rest metrics of a multiclass measure, and the calculation of their averages."""

from typing import NamedTuple

from tallybook.blocks.common.stats_types import CellCount, ConfidenceInterval
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.metrics.model import ClassAverage, MulticlassMetricsFigure, OverallMetric
from tallybook.course.localization import isolate_formula
from tallybook.expressions.numbers import Number, Undefined
from tallybook.lesson.formatting.formula_text import format_formula, isolate_operand
from tallybook.lesson.formatting.metric_labels import format_metric_label, format_metric_name
from tallybook.lesson.formatting.metric_text import (
    ValueView,
    build_value_view,
    format_metric_interval,
    redact_value,
    tabulate_metrics,
)
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.formatting.operand_text import Operand, format_metric_operands, refine_quotient
from tallybook.lesson.quiz.redaction import get_field_key

_MAX_DISPLAYED_TERMS = 6


class CalculationView(NamedTuple):
    """A calculation: `top` divided by `bottom`, or only `value` if `top` is empty."""

    label: str
    top: str
    bottom: str
    value: ValueView
    interval: str = ""


class ClassMetricsRowView(NamedTuple):
    name: str
    total: str
    values: list[tuple[str, str]]
    """Pairs of value and confidence interval. The interval is empty unless requested."""


def build_class_metrics_view(context: PageContext, figure: MulticlassMetricsFigure) -> TemplateVariables:
    matrix, formatter, metrics = figure.measure.matrix, figure.formatter, figure.per_class_metrics
    columns, notes = tabulate_metrics(list(matrix.one_vs_rest.values()), metrics, formatter)
    classes, (class_intervals, intervals) = [], figure.intervals
    for index, (name, class_matrix) in enumerate(matrix.one_vs_rest.items()):
        values = [
            (column[index], format_metric_interval(metric, class_matrix, class_intervals[index], formatter))
            for metric, column in zip(metrics, columns, strict=True)
        ]
        classes.append(ClassMetricsRowView(name, formatter.format_count(matrix.actual_totals[index]), values))
    return {
        "labels": [format_metric_label(metric, formatter.translations) for metric in metrics],
        "classes": classes if metrics else [],
        "has_intervals": figure.spec.interval,
        "notes": notes,
        "averages": {
            kind: [build_average_calculation_view(average, formatter, intervals.get(average)) for average in averages]
            for kind, averages in figure.averages.items()
        },
        "overall": [
            build_overall_calculation_view(overall, formatter, intervals.get(overall))
            for overall in figure.overall_metrics
        ],
        "is_multilabel": matrix.is_multilabel,
        "is_weighted": figure.measure.is_weighted,
    }


def build_overall_calculation_view(
    overall: OverallMetric, formatter: NumberFormatter, bounds: ConfidenceInterval | Undefined | None = None
) -> CalculationView:
    label = formatter.translations.translate(f"metric.{overall.name}.label")
    value, interval = _format_summary(overall.value, bounds, formatter.is_redacted(overall.name), formatter)
    if overall.average:
        return build_average_calculation_view(overall.average, formatter)._replace(label=label, interval=interval)
    terms = [[Operand(count, formatter.format_count(count))] for count in overall.numerator_terms]
    return CalculationView(label, *_format_quotient(terms, overall.total, overall.value, formatter), value, interval)


def build_average_calculation_view(
    average: ClassAverage, formatter: NumberFormatter, bounds: ConfidenceInterval | Undefined | None = None
) -> CalculationView:
    kind, metric, matrices, weights = average.kind, average.metric, average.class_matrices, average.weights
    translations = formatter.translations
    label = translations.translate(f"average.{kind}.label", metric=format_metric_name(metric, translations))
    is_redacted = formatter.is_redacted(metric) or formatter.is_redacted(get_field_key(metric, kind))
    value, interval = _format_summary(average.value, bounds, is_redacted, formatter)
    if summed_matrix := average.summed_matrix:
        numbers = format_metric_operands(metric, summed_matrix, formatter)
        numerator, denominator, is_root = metric.fraction_parts
        top = format_formula(numerator, numbers, translations) if numbers else ""
        bottom = format_formula(denominator, numbers, translations) if denominator else ""
        return CalculationView(label, top, f"√({bottom})" if is_root else bottom, value, interval)
    texts = dict(zip(matrices, formatter.format_metric_column(metric, matrices.values()), strict=True))
    terms = [
        [Operand(weight, formatter.format_count(weight))] * (kind == "weighted")
        + [Operand(average.compute_class_value(name), texts[name])]
        for name, weight in weights.items()
    ]
    top, bottom = _format_quotient(terms, sum(weights.values()), average.value, formatter)
    return CalculationView(label, top, bottom, value, interval)


def _format_summary(
    value: Number, bounds: ConfidenceInterval | Undefined | None, is_redacted: bool, formatter: NumberFormatter
) -> tuple[ValueView, str]:
    """Return the value and the confidence interval."""
    if is_redacted:
        return redact_value(formatter), ""
    return build_value_view(value, formatter), "" if bounds is None else formatter.format_interval(bounds, value)


def _format_quotient(
    terms: list[list[Operand]], total: CellCount, result: Number, formatter: NumberFormatter
) -> tuple[str, str]:
    """Return the numerator, which sums the product of each of `terms`, and the denominator."""
    factors, denominator = refine_quotient(terms, Operand(total, formatter.format_count(total)), result, formatter)
    parts = [" × ".join(map(isolate_operand, texts)) for texts in factors]
    numerator = " + ".join(parts if len(parts) <= _MAX_DISPLAYED_TERMS else [*parts[:2], "…", parts[-1]])
    return isolate_formula(numerator), denominator
