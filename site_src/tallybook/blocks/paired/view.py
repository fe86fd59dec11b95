"""Two models on the same rows."""

from typing import NamedTuple

from tallybook.blocks.common.model import get_declared_title
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.paired.model import PairedDatasetsFigure, PairedMeasuresFigure
from tallybook.expressions.numbers import Number, Undefined
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.lesson.formatting.number_formatter import NumberFormatter


class AucRowView(NamedTuple):
    title: str
    value: str
    interval: str


def build_paired_view(context: PageContext, figure: PairedMeasuresFigure) -> TemplateVariables:
    table = figure.mcnemar_table
    p = _format_p_value(table.p, figure.formatter)
    dataset_titles = [get_declared_title(context.lesson, measure.dataset) for measure in figure.measures]
    shared_title = dataset_titles[0] if dataset_titles[0] == dataset_titles[1] else ""
    first, second = (
        get_declared_title(context.lesson, measure) or ("" if shared_title else dataset_title) or measure.title
        for measure, dataset_title in zip(figure.measures, dataset_titles, strict=True)
    )
    return {"first": first, "second": second, "agreement": table, "total": sum(table), "p": p, "title": shared_title}


def build_paired_sets_view(context: PageContext, figure: PairedDatasetsFigure) -> TemplateVariables:
    formatter, gap, translations = figure.formatter, figure.delong_result, context.translations
    first, second = figure.datasets
    titles = [first.title, second.title, translations.translate("paired.gap", first=first.title, second=second.title)]
    intervals = map(formatter.format_interval, figure.intervals, figure.values, strict=True)
    lines = list(map(AucRowView, titles, formatter.format_column(figure.values), intervals, strict=True))
    placeholder = formatter.redact_conclusion("")
    for index, is_redacted in enumerate([*[formatter.is_redacted("auc")] * 2, formatter.in_question]):
        if is_redacted:
            lines[index] = AucRowView(titles[index], placeholder, placeholder)
    return {
        "lines": lines,  # a row for each model, then one for their difference
        "total": int(first.size),
        "includes_zero": figure.includes_zero,
        "p": _format_p_value(gap.p, formatter),
        "in_question": formatter.in_question,
        "reason": explain_undefined(gap.p, translations) if isinstance(gap.p, Undefined) else "",
    }


def _format_p_value(p: Number, formatter: NumberFormatter) -> str:
    """Format `p` with its relation: `= 0.25`, `≈ 0.031` or `< 1e-1000`."""
    if isinstance(p, Undefined):
        return ""
    text = formatter.redact_conclusion(formatter.format_short_decimal(p))
    return f"{text[0]} {text[1:]}" if text.startswith(("≈", "<")) else f"= {text}"
