"""The group lab. Each group has its own states on shared stops, so the size is linear in the group count."""

from fractions import Fraction
from typing import NamedTuple

from tallybook.blocks.common.lab_states import (
    LabState,
    assign_field_names,
    build_segment_fields,
    find_longest_texts,
    prepend_cell_metrics,
    serialize_states,
)
from tallybook.blocks.common.stats_types import METRICS, THRESHOLD, BinaryConfusionMatrix
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.lab.model import GroupLabFigure
from tallybook.blocks.strip.view import StripView, build_strip_scale, build_strip_view
from tallybook.blocks.thresholds.view import ThresholdTableView, build_threshold_table_view
from tallybook.charts.scales import LinearScale, create_tick_formatter
from tallybook.expressions.numbers import Undefined, to_fraction
from tallybook.lesson.formatting.metric_labels import describe_metric, format_metric_label
from tallybook.lesson.formatting.metric_text import tabulate_metrics
from tallybook.lesson.model.dataset import ClassLabels, get_default_class_labels

_MARKER_SPACING = 11
_MIN_STRIP_WIDTH = 200
"""The width in pixels between a strip's counts, on a small phone."""


class LabGroupView(NamedTuple):
    id: str
    title: str
    start: int
    state: LabState
    states: dict[str, object]
    strip: StripView
    table: ThresholdTableView


class MetricColumnView(NamedTuple):
    field: str
    label: str
    meaning: str


def build_group_lab_view(context: PageContext, lab: GroupLabFigure) -> TemplateVariables:
    formatter, translations = lab.formatter, context.translations
    labels = lab.subjects[0].labels
    if any(subject.labels != labels for subject in lab.subjects):
        labels = get_default_class_labels(translations)
    scale = build_strip_scale(lab.pooled_scores, lab.stops)
    matrices = lab.compute_matrices()
    fields = assign_field_names([THRESHOLD, *prepend_cell_metrics(lab.metrics)])
    columns = [
        MetricColumnView(
            fields[metric], format_metric_label(metric, translations), describe_metric(metric, labels, translations)
        )
        for metric in lab.metrics
    ]
    all_matrices = [matrix for group_matrices in matrices for matrix in group_matrices]
    results, notes = _build_metric_states(lab, all_matrices, columns)
    stop_states = [
        {"threshold": threshold, "@x": f"{scale(stop):g}"}
        for stop, threshold in zip(lab.stops, formatter.format_column(lab.stops), strict=True)
    ]
    table_metrics = prepend_cell_metrics(lab.metrics)
    table_indexes = sorted({*map(lab.stops.index, lab.table_thresholds), *lab.start_indexes})
    lane_height = {2: 48, 3: 36}.get(len(lab.datasets), 24)
    strips = _build_strip_views(context, lab, matrices, labels, scale, lane_height)
    groups, all_states = [], []
    for index, start in enumerate(lab.start_indexes):
        group_results = results[index * len(stop_states) : (index + 1) * len(stop_states)]
        states = [
            stop_state | result | {"@title": lab.subjects[index].title}
            for stop_state, result in zip(stop_states, group_results, strict=True)
        ]
        all_states += states
        group = LabGroupView(
            id=context.generate_id(),
            title=lab.subjects[index].title,
            start=start,
            state=states[start],
            states=serialize_states(states),
            strip=strips[index],
            table=build_threshold_table_view(
                [matrices[index][row] for row in table_indexes], len(lab.stops), table_metrics, formatter
            ),
        )
        groups.append(group)
    prevalences, answer = _describe_prevalences(lab, [group_matrices[0] for group_matrices in matrices])
    return {
        "groups": groups,
        "columns": columns,
        "widest": find_longest_texts(all_states),
        "labels": labels,
        "are_apart": len(set(lab.start_indexes)) > 1,
        "lane_height": lane_height,
        "ticks": scale.compute_ticks(
            _MIN_STRIP_WIDTH * 0.92, (_MIN_STRIP_WIDTH * 0.04,) * 2, create_tick_formatter(translations)
        ),
        "flags_low": lab.pooled_scores.flags_low,
        "notes": [prevalences, *notes],
        "answer": "" if lab.in_question else answer,  # collapsed, so that readers can try to close every gap first
    }


def _build_strip_views(
    context: PageContext,
    lab: GroupLabFigure,
    matrices: list[list[BinaryConfusionMatrix]],
    labels: ClassLabels,
    scale: LinearScale,
    lane_height: int,
) -> list[StripView]:
    """Use a marker for each row if every group's markers fit their lanes, and otherwise histograms."""

    def build_strips(as_bars: bool) -> list[StripView]:
        return [
            build_strip_view(
                context, dataset.scores, labels, group_matrices[start], lab.formatter, lab.stops, scale, as_bars
            )
            for dataset, group_matrices, start in zip(lab.datasets, matrices, lab.start_indexes, strict=True)
        ]

    strips = build_strips(as_bars=False)
    levels = [mark.level for strip in strips for lane in strip.lanes for mark in lane.marks]
    markers_fit = (
        all(strip.has_marks for strip in strips) and _MARKER_SPACING * (1 + max(levels, default=0)) < lane_height
    )
    return strips if markers_fit else build_strips(as_bars=True)


def _build_metric_states(
    lab: GroupLabFigure, matrices: list[BinaryConfusionMatrix], columns: list[MetricColumnView]
) -> tuple[list[LabState], list[str]]:
    """Return the states, and notes on undefined values. A metric's bars share one scale across groups and stops."""
    states = [lab.formatter.format_cells(matrix) for matrix in matrices]
    zero = Fraction()
    for metric, column in zip(lab.metrics, columns, strict=True):
        metric_values = lab.compute_values(metric, matrices)
        values = [zero if isinstance(value, Undefined) else to_fraction(value) for value in metric_values]
        low, high = min([zero, *values]), Fraction(1) if metric.is_proportion else max([zero, *values])
        span = high - low or 1
        for state, matrix, value in zip(states, matrices, values, strict=True):
            state[column.field] = lab.formatter.format_metric(metric, matrix)
            state |= build_segment_fields(f"@{column.field}", (min(zero, value) - low) / span, abs(value) / span)
    undefined = lab.formatter.translations.translate("undefined")
    has_undefined = [matrix for matrix, state in zip(matrices, states, strict=True) if undefined in state.values()]
    return states, tabulate_metrics(has_undefined, lab.metrics, lab.formatter)[1]


def _describe_prevalences(lab: GroupLabFigure, matrices: list[BinaryConfusionMatrix]) -> tuple[str, str]:
    """Return a sentence that lists the groups' prevalences, and the conclusion from them, if any."""
    translations, values = lab.formatter.translations, lab.compute_values(METRICS["prevalence"], matrices)
    each = [
        translations.translate(
            "group_lab.prevalence", value=lab.formatter.redact_field("prevalence", text), group=subject.title
        )
        for text, subject in zip(lab.formatter.format_column(values), lab.subjects, strict=True)
    ]
    listed = translations.translate("group_lab.prevalences", values=translations.join_list(each))
    proportions = [to_fraction(value) for value in values if not isinstance(value, Undefined)]
    is_about_precision = any(metric.canonical_name in ("precision", "fdr") for metric in lab.metrics)
    if is_about_precision and len(proportions) == len(values) and all(0 < proportion < 1 for proportion in proportions):
        return listed, translations.translate("group_lab.differ" if len(set(proportions)) > 1 else "group_lab.same")
    return listed, ""
