"""The threshold lab. The state of every stop is precomputed here; lab.js only looks states up."""

from typing import NamedTuple

from tallybook.blocks.common.lab_states import (
    LabState,
    MetricFields,
    find_longest_texts,
    format_point_field,
    prepend_cell_metrics,
    serialize_states,
)
from tallybook.blocks.common.model import TRUNCATED_ROW_COUNT
from tallybook.blocks.common.plot_view import build_plot_view
from tallybook.blocks.common.stats_types import METRICS, THRESHOLD, BinaryConfusionMatrix, sample_evenly
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.curves.model import MetricSweep, compute_point, get_axis_metrics
from tallybook.blocks.curves.tradeoff_view import build_tradeoff_chart
from tallybook.blocks.curves.view import build_curve_chart
from tallybook.blocks.grid.view import build_grid_view
from tallybook.blocks.lab.model import LabFigure
from tallybook.blocks.strip.view import build_strip_view
from tallybook.blocks.thresholds.view import ThresholdTableView, build_threshold_table_view
from tallybook.charts.model import Chart, Marker, Point
from tallybook.charts.scales import LinearScale
from tallybook.lesson.formatting import rule_text
from tallybook.lesson.formatting.lab_verdicts import LabVerdictEvaluator
from tallybook.lesson.model.results import ThresholdSelection

_MAX_CANDIDATE_MARKERS = 25


class LabRuleView(NamedTuple):
    statement: str
    tried: str
    chosen: str
    tie: str
    x: float | None
    stop: int | None
    """`x` and `stop` locate the selected threshold on the strip and in the stops."""


def build_lab_view(context: PageContext, lab: LabFigure) -> TemplateVariables:
    dataset, selection, formatter = lab.dataset, lab.selection, lab.formatter
    matrices = lab.compute_matrices()
    initial_matrix = matrices[lab.start_index]
    strip = build_strip_view(context, dataset.scores, dataset.labels, initial_matrix, formatter, lab.stops)
    chart, points = _build_chart(lab, matrices)
    plot = build_plot_view(context, chart)
    fields = MetricFields(lab.metrics, formatter, readout_metrics=[THRESHOLD, METRICS["flagged"]], matrices=matrices)
    get_verdict = LabVerdictEvaluator(selection, lab.stops, formatter) if selection and not lab.in_question else None
    states, thresholds = fields.states, formatter.format_column(lab.stops)
    for state, stop, threshold, matrix, point in zip(states, lab.stops, thresholds, matrices, points, strict=True):
        state |= {
            "threshold": threshold,
            "@x": f"{strip.scale(stop):g}",
            "@point": format_point_field(plot.frame.project_visible_point(point)),
        }
        if get_verdict:
            kind, reason = get_verdict(matrix)
            state |= {"standing": kind, "verdict": formatter.translations.translate(f"verdict.{kind}", reason=reason)}
        elif selection:
            state |= {"standing": "", "verdict": ""}
    if selection:
        strip = strip._replace(candidates=_compute_candidate_positions(selection, lab, strip.scale))
    return {
        "id": context.generate_id(),
        "start": lab.start_index,
        "on_paper": lab.print_index,
        "state": states[lab.start_index],
        "widest": find_longest_texts(states),
        "states": serialize_states(states),
        "total": formatter.format_count(dataset.size),
        "strip": strip,
        "grid": build_grid_view(context, initial_matrix, dataset.labels, formatter, live=True),
        "plot": plot,
        "metrics": fields.build_metric_views(initial_matrix, dataset.labels),
        "rule": _build_lab_rule_view(selection, lab, states, strip.scale) if selection else None,
        "table": _build_fallback_table(lab, matrices, get_verdict),
    }


def _build_chart(lab: LabFigure, matrices: list[BinaryConfusionMatrix]) -> tuple[Chart, list[Point | None]]:
    """Also return each stop's point. The chart omits the area, which the course may not have taught yet."""
    formatter, source = lab.formatter, lab.compute_chart_data()
    if isinstance(source, MetricSweep):
        chart, metrics = build_tradeoff_chart([source], formatter, lab.options), [THRESHOLD, *source.y_metrics]
    else:
        chart, metrics = build_curve_chart(source.kind, [source], formatter, lab.options), get_axis_metrics(source.kind)
        chart = chart._replace(series=[chart.series[0]._replace(title=formatter.translations.translate("lab.curve"))])
    points = [compute_point(matrix, *metrics) for matrix in matrices]
    return chart._replace(markers=[Marker(points[lab.start_index], "")]), points


def _build_lab_rule_view(
    selection: ThresholdSelection, lab: LabFigure, states: list[LabState], scale: LinearScale
) -> LabRuleView:
    stop = lab.selected_index
    rule = LabRuleView(
        statement=rule_text.describe_rule(selection.rule, lab.formatter),
        tried=rule_text.describe_candidates(selection.rule, lab.formatter),
        chosen="" if stop is None else states[stop]["threshold"],
        tie=rule_text.describe_tie(selection.rule, selection.choice, lab.formatter),
        x=None if stop is None else scale(lab.stops[stop]),
        stop=stop,
    )
    if lab.in_question:
        return rule._replace(chosen=lab.formatter.redact_conclusion(rule.chosen), tie="", x=None, stop=None)
    return rule


def _compute_candidate_positions(selection: ThresholdSelection, lab: LabFigure, scale: LinearScale) -> list[float]:
    """Return the x positions of the candidates within the strip, or none if they are too many to distinguish."""
    candidates, scores = selection.rule.candidates, lab.dataset.scores
    if len(candidates) > _MAX_CANDIDATE_MARKERS:
        return []
    low, high = min(scores.min_score, lab.stops[0]), max(scores.max_score, lab.stops[-1])
    return [scale(value) for value in candidates if low <= value <= high]


def _build_fallback_table(
    lab: LabFigure, matrices: list[BinaryConfusionMatrix], get_verdict: LabVerdictEvaluator | None
) -> ThresholdTableView:
    """Return the table that replaces the slider in print and without JavaScript."""
    scores, indexes = lab.dataset.scores, list(range(len(lab.stops)))
    in_order = indexes[::-1] if scores.flags_low else indexes
    distinct_outcomes = list({matrices[index].cells: index for index in in_order}.values())
    table_indexes = set(sample_evenly(in_order if lab.spec.try_ else distinct_outcomes, TRUNCATED_ROW_COUNT))
    table_indexes.update(index for index in (lab.start_index, lab.selected_index) if index is not None)
    if lab.in_question:
        table_indexes.update(index for index in indexes if lab.stops[index] in lab.listed_candidates)
    metrics = prepend_cell_metrics(lab.metrics)
    return build_threshold_table_view(
        [matrices[index] for index in sorted(table_indexes)], len(lab.stops), metrics, lab.formatter, get_verdict
    )
