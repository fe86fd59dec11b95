"""Tables of metrics by threshold. A long table is truncated and counts its omitted rows."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from tallybook.blocks.common.stats_types import THRESHOLD, BinaryConfusionMatrix, Metric
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.thresholds.model import RuleTableFigure, SweepFigure
from tallybook.lesson.formatting import rule_text
from tallybook.lesson.formatting.metric_labels import format_metric_label, format_metric_name
from tallybook.lesson.formatting.metric_text import tabulate_metrics
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.model.results import ThresholdSelection

_COMPARISON_SYMBOLS = {">=": "≥", "<=": "≤", "==": "="}


class ThresholdRowView(NamedTuple):
    threshold: str
    values: list[str]
    verdict: rule_text.ThresholdVerdict | None


class ThresholdTableView(NamedTuple):
    metrics: list[str]
    labels: list[str]
    rows: list[ThresholdRowView]
    has_verdicts: bool
    left_out: int
    notes: list[str]


class PreferenceView(NamedTuple):
    metric: str
    highest: bool


class RuleView(NamedTuple):
    statement: str
    requirements: list[tuple[str, str, str]]
    preference: PreferenceView
    names: dict[str, str]
    """The display name of each metric in the rule."""
    table: ThresholdTableView
    tried: int
    qualified: str
    chosen: str
    tie: str
    shortfall: str


def build_rule_block_view(context: PageContext, figure: RuleTableFigure) -> TemplateVariables:
    selection = figure.threshold_selection
    return {"rule": build_rule_view(selection, figure.candidate_matrices, figure.metrics, figure.formatter)}


def build_sweep_view(context: PageContext, figure: SweepFigure) -> TemplateVariables:
    matrices = figure.compute_matrices()
    return {"table": build_threshold_table_view(matrices, len(figure.thresholds), figure.metrics, figure.formatter)}


def build_threshold_table_view(
    matrices: list[BinaryConfusionMatrix],
    threshold_count: int,
    metrics: list[Metric],
    formatter: NumberFormatter,
    get_verdict: Callable[[BinaryConfusionMatrix], rule_text.ThresholdVerdict] | None = None,
) -> ThresholdTableView:
    """`threshold_count` includes the thresholds that are omitted from `matrices`."""
    columns, notes = tabulate_metrics(matrices, [THRESHOLD, *metrics], formatter)
    rows = [
        ThresholdRowView(threshold, values, get_verdict(matrix) if get_verdict else None)
        for matrix, threshold, *values in zip(matrices, *columns, strict=True)
    ]
    return ThresholdTableView(
        metrics=[metric.name for metric in metrics],
        labels=[format_metric_label(metric, formatter.translations) for metric in metrics],
        rows=rows,
        has_verdicts=bool(get_verdict),
        left_out=threshold_count - len(rows),
        notes=notes,
    )


def build_rule_view(
    selection: ThresholdSelection,
    matrices: list[BinaryConfusionMatrix],
    extra_metrics: Iterable[Metric],
    formatter: NumberFormatter,
) -> RuleView:
    rule, choice = selection.rule, selection.choice
    metrics = list(dict.fromkeys([*extra_metrics, *rule.metrics]))
    get_verdict = None if formatter.in_question else partial(rule_text.build_verdict, rule, choice, formatter=formatter)
    requirements = [
        (
            each.metric.name,
            _COMPARISON_SYMBOLS.get(each.comparison, each.comparison),
            rule_text.format_bound(each, formatter),
        )
        for each in rule.constraints
    ]
    chosen = formatter.format_score(choice.tied_thresholds[0]) if choice.best_matrix else ""
    has_shortfall = not (choice.best_matrix or formatter.in_question)
    return RuleView(
        statement=rule_text.describe_rule(rule, formatter),
        requirements=requirements,
        preference=PreferenceView(rule.objectives[0].metric.name, rule.objectives[0].is_maximized),
        names={metric.name: format_metric_name(metric, formatter.translations) for metric in rule.metrics},
        table=build_threshold_table_view(matrices, len(rule.candidates), metrics, formatter, get_verdict),
        tried=len(rule.candidates),
        qualified=formatter.redact_conclusion(formatter.format_count(choice.feasible_count)),
        chosen=formatter.redact_conclusion(chosen),
        tie="" if formatter.in_question else rule_text.describe_tie(rule, choice, formatter),
        shortfall=rule_text.explain_infeasibility(rule, choice, formatter) if has_shortfall else "",
    )
