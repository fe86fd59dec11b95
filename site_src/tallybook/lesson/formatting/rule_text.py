"""Descriptions of rules and of their verdicts on candidate thresholds."""

from typing import NamedTuple

from tallybook.expressions.numbers import Undefined
from tallybook.lesson.formatting.metric_labels import format_metric_name
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import Metric
from tallybook.stats.threshold_selection import MetricConstraint, SelectionObjective, SelectionResult, SelectionRule

MAX_LISTED_THRESHOLDS = 12
_COMPARISON_KEYS = {">=": "at_least", ">": "above", "<=": "at_most", "<": "below", "==": "exactly"}


class ThresholdVerdict(NamedTuple):
    kind: str
    """`chosen`, `fails`, `passes`, or `loses` if the rule has no constraints."""
    reason: str


def describe_candidates(rule: SelectionRule, formatter: NumberFormatter) -> str:
    thresholds = rule.candidates
    if len(thresholds) <= MAX_LISTED_THRESHOLDS:
        return formatter.translations.join_list(formatter.format_column(thresholds))
    extremes = (thresholds[0], thresholds[-1]) if rule.has_sorted_candidates else thresholds
    low, high = formatter.format_score(min(extremes)), formatter.format_score(max(extremes))
    return formatter.translations.translate("rule.many_tried", count=len(thresholds), low=low, high=high)


def describe_rule(rule: SelectionRule, formatter: NumberFormatter) -> str:
    translate = formatter.translations.translate
    primary, *tie_breakers = (describe_objective(objective, formatter) for objective in rule.objectives)
    requirements = [
        _translate_metric("rule.requirement", each.metric, formatter, bound=_describe_bound(each, formatter))
        for each in rule.constraints
    ]
    if requirements:
        listed = formatter.translations.join_list(requirements)
        text = translate("rule.keep_then_choose", requirements=listed, choice=primary)
    else:
        text = translate("rule.choose", choice=primary)
    if tie_breakers:
        return translate("rule.tie_break", rule=text, choices=translate("rule.then").join(tie_breakers))
    return text


def build_verdict(
    rule: SelectionRule, selection: SelectionResult, matrix: BinaryConfusionMatrix, formatter: NumberFormatter
) -> ThresholdVerdict:
    translate, best = formatter.translations.translate, selection.best_matrix
    if violated := rule.find_violated_constraints(matrix):
        reasons = (_describe_violation(constraint, matrix, formatter) for constraint in violated)
        return ThresholdVerdict("fails", translate("verdict.between").join(reasons))
    kind = "passes" if rule.constraints else "loses"
    if best is None:
        return ThresholdVerdict(kind, _translate_metric("verdict.is_undefined", rule.objectives[0].metric, formatter))
    if matrix.threshold == best.threshold:
        choice = describe_objective(rule.objectives[0], formatter)
        return ThresholdVerdict(
            "chosen", translate("verdict.best_passing", choice=choice) if rule.constraints else choice
        )
    objective = rule.find_deciding_objective(matrix, best)
    if objective is None:
        return ThresholdVerdict(kind, translate("verdict.tied_low" if rule.scores.flags_low else "verdict.tied"))
    if isinstance(value := matrix.compute_metric(objective.metric), Undefined):
        return ThresholdVerdict(kind, _translate_metric("verdict.is_undefined", objective.metric, formatter))
    key = "verdict.lower" if objective.is_maximized else "verdict.higher"
    best_text = formatter.format_distinct_from(best.compute_metric(objective.metric), value)
    return ThresholdVerdict(kind, _translate_metric(key, objective.metric, formatter, best=best_text))


def describe_tie(rule: SelectionRule, selection: SelectionResult, formatter: NumberFormatter) -> str:
    if selection.tie_count < 2:
        return ""
    translations = formatter.translations
    texts = [formatter.format_score(threshold) for threshold in selection.tied_thresholds]
    if unlisted_count := selection.tie_count - len(texts):
        texts.append(translations.translate("rule.others", count=unlisted_count))
    key = "rule.tie_low" if rule.scores.flags_low else "rule.tie"
    return translations.translate(key, thresholds=translations.join_list(texts))


def explain_infeasibility(rule: SelectionRule, selection: SelectionResult, formatter: NumberFormatter) -> str:
    """Explain why `rule` selected no threshold, with the best value attained for each constraint."""
    if selection.feasible_count:
        return _translate_metric("rule.always_undefined", rule.objectives[0].metric, formatter)
    sentences = []
    for constraint in rule.constraints:
        metric = constraint.metric
        if closest := rule.find_closest_candidate(constraint):
            value, threshold = (formatter.format_value(closest.compute_metric(each)) for each in (metric, "threshold"))
            sentence = _translate_metric("rule.best_reached", metric, formatter, value=value, threshold=threshold)
        else:
            sentence = _translate_metric("rule.always_undefined", metric, formatter)
        sentences.append(sentence)
    if len(rule.constraints) > 1:
        sentences.append(formatter.translations.translate("rule.never_together"))
    return " ".join(sentences)


def format_bound(constraint: MetricConstraint, formatter: NumberFormatter) -> str:
    if constraint.bound_text:
        return formatter.translations.localize_numbers(constraint.bound_text)
    return formatter.format_value(constraint.bound)


def _translate_metric(key: str, metric: Metric, formatter: NumberFormatter, **fields: str) -> str:
    return formatter.translations.translate(key, metric=format_metric_name(metric, formatter.translations), **fields)


def describe_objective(objective: SelectionObjective, formatter: NumberFormatter) -> str:
    return _translate_metric("rule.highest" if objective.is_maximized else "rule.lowest", objective.metric, formatter)


def _describe_bound(constraint: MetricConstraint, formatter: NumberFormatter) -> str:
    key = f"comparison.{_COMPARISON_KEYS[constraint.comparison]}"
    return formatter.translations.translate(key, bound=format_bound(constraint, formatter))


def _describe_violation(constraint: MetricConstraint, matrix: BinaryConfusionMatrix, formatter: NumberFormatter) -> str:
    if isinstance(value := matrix.compute_metric(constraint.metric), Undefined):
        return _translate_metric("verdict.is_undefined", constraint.metric, formatter)
    text = formatter.format_distinct_from(value, constraint.bound)
    if decimal_text := formatter.format_decimal_equivalent(value):
        text += f" ({decimal_text.removeprefix('= ')})"
    bound = _describe_bound(constraint, formatter)
    return _translate_metric("verdict.misses", constraint.metric, formatter, value=text, bound=bound)
