"""Finds literal numbers in prose that match no value of the lesson."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tallybook.course.localization import NumberSeparators
from tallybook.diagnostics import AlreadyReportedError, ContentError
from tallybook.expressions.numbers import Number, Undefined, to_fraction
from tallybook.lesson.formatting.number_formats import format_value
from tallybook.lesson.formatting.rule_text import MAX_LISTED_THRESHOLDS
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import ThresholdSelection
from tallybook.lesson.prose_lint.metric_mentions import (
    MetricMention,
    MetricTerm,
    TermKind,
    find_mention_in_cell,
    find_metric_mentions,
    normalize_phrase,
)
from tallybook.lesson.resolution.metric_values import DATASET_FIELDS
from tallybook.stats.metric_registry import CELLS, METRICS
lazy from tallybook.lesson.resolution.value_listing import find_values_by_field

_METRIC_PHRASES = {
    "tp": ("true positive", "true positives"),
    "fp": ("false positive", "false positives", "false alarm", "false alarms"),
    "fn": ("false negative", "false negatives"),
    "tn": ("true negative", "true negatives"),
    "prevalence": ("base rate",),
    "error_rate": ("misclassification rate",),
    "flagged_rate": ("selection rate",),
    "precision": ("positive predictive value",),
    "npv": ("negative predictive value",),
    "recall": ("true positive rate", "hit rate"),
    "specificity": ("true negative rate",),
    "fpr": ("false positive rate", "false alarm rate"),
    "fnr": ("false negative rate", "miss rate"),
    "fdr": ("false discovery rate",),
    "jaccard": ("jaccard index",),
    "f1": ("f 1", "f₁", "f measure"),
    "youden": ("youden's j", "youden's index", "youden index"),
    "mcc": ("matthews correlation", "matthews correlation coefficient"),
    "kappa": ("κ",),
    "lr_positive": ("positive likelihood ratio", "lr+", "likelihood ratio"),
    "lr_negative": ("negative likelihood ratio", "lr-", "lr−", "likelihood ratio"),
    "auc": ("auroc", "area under the curve", "area under the roc curve"),
    "calibration_error": ("ece",),
}
_TERM_KINDS: dict[str, TermKind] = {
    **dict.fromkeys(CELLS, "cell"),
    **dict.fromkeys(("lift", "lr_positive", "lr_negative", "odds_ratio", "mean_score"), "magnitude"),
    **dict.fromkeys(("total", "positives", "negatives", "flagged", "cost"), "common word"),
    **dict.fromkeys(("pairs", "pairs_won", "pairs_tied"), "common word"),
}
_DIGIT = re.compile("[0-9]")
_MAX_SUGGESTIONS = 4


def _add_term(terms: dict[str, MetricTerm], spelling: str, field: str, default_kind: TermKind | None = None) -> None:
    """Make `field` the first meaning of `spelling`. A known spelling keeps its kind."""
    if spelling := normalize_phrase(spelling):
        field_names, kind = terms.get(spelling, ((), default_kind or _TERM_KINDS.get(field, "proportion")))
        terms[spelling] = MetricTerm(tuple(dict.fromkeys((field, *field_names))), kind)


def _build_default_terms() -> dict[str, MetricTerm]:
    terms = {"total cost": MetricTerm(("cost",), "magnitude")}
    for name in reversed([*METRICS, *DATASET_FIELDS]):
        for spelling in (name, *_METRIC_PHRASES.get(name, ())):
            _add_term(terms, spelling, name)
    return terms


_DEFAULT_TERMS = _build_default_terms()


class StaleNumber(NamedTuple):
    text: str
    start: int
    message: str
    hint: str


class _KnownValues(NamedTuple):
    suggestions: list[tuple[str, Number]]
    """The first few values that prose can name, with their paths."""
    sorted_values: list[Fraction]


class StaleNumberChecker:
    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._known_values_cache: dict[tuple[str, ...], _KnownValues] = {}

    def find_stale_numbers(self, prose: str, headings: tuple[str, ...] = ()) -> Iterator[StaleNumber]:
        """For a table cell, `headings` are its column and row headings."""
        if not _DIGIT.search(prose) or self._has_unresolved_names:
            return
        typed_prose, prose = prose, _normalize_separators(prose, self._lesson.translations.separators)
        cell_mention = find_mention_in_cell(prose, headings, self._terms) if headings else None
        for mention in [cell_mention] if cell_mention else find_metric_mentions(prose, self._terms):
            fields = mention.term.field_names
            if fields not in self._known_values_cache:
                self._known_values_cache[fields] = self._collect_known_values(fields)
            suggestions, sorted_values = self._known_values_cache[fields]
            low, high = _compute_rounding_interval(mention)
            index = bisect_left(sorted_values, low)
            if suggestions and not (index < len(sorted_values) and sorted_values[index] <= high):
                text = typed_prose[mention.start : mention.start + len(mention.number_text)]
                message = f"{mention.term_name} is typed as {text}, but nothing in this lesson gives that"
                yield StaleNumber(text, mention.start, message, self._build_hint(mention, text, suggestions))

    @cached_property
    def _has_unresolved_names(self) -> bool:
        if self._lesson.substituted_names:  # its None entries are pending, and `_evaluate_pending_names` fills them in
            return False
        return None in self._lesson.results.values() or None in self._lesson.metrics.values()

    @cached_property
    def _terms(self) -> dict[str, MetricTerm]:
        lesson, terms = self._lesson, dict(_DEFAULT_TERMS)
        for name in METRICS if lesson.translations.overrides else ():
            _add_term(terms, lesson.translations.overrides.get(f"metric.{name}.label", ""), name)
        for name in map(str, (*lesson.spec.metrics, *lesson.spec.values)):
            metric = lesson.metrics.get(name)
            for spelling in (name, metric.title if metric else ""):
                _add_term(terms, spelling, name, "magnitude")
        return terms

    def _evaluate_pending_names(self) -> None:
        """At a slider's stop, a definition that the body does not use may fail."""
        for name in self._lesson.spec.metrics:
            with suppress(ContentError, AlreadyReportedError):
                self._lesson.get_metric(name)
        for result_name in list(self._lesson.results):
            with suppress(ContentError, AlreadyReportedError):
                self._lesson.get_result(result_name)

    def _collect_known_values(self, fields: tuple[str, ...]) -> _KnownValues:
        self._evaluate_pending_names()
        entries = [entry for field in fields for entry in find_values_by_field(self._lesson, field)]
        values = chain((value for _, value in entries), *map(self._iter_rule_values, fields))
        sorted_values = sorted(to_fraction(value) for value in values if not isinstance(value, Undefined))
        return _KnownValues(entries[:_MAX_SUGGESTIONS], sorted_values)

    def _iter_rule_values(self, field: str) -> Iterator[Number]:
        """Yield the values of `field` that have no path, but that a rule's constraints or table show."""
        metric = self._lesson.metrics.get(field)
        for result in self._lesson.results.values():
            if metric and isinstance(result, ThresholdSelection):
                rule = result.rule
                for constraint in rule.constraints:
                    is_alias = metric.canonical_name and constraint.metric.canonical_name == metric.canonical_name
                    if is_alias or constraint.metric is metric:
                        yield constraint.bound
                has_costs = rule.costs or not metric.depends_on("fp_cost", "fn_cost")
                if has_costs and len(rule.candidates) <= MAX_LISTED_THRESHOLDS:
                    for threshold in rule.candidates:
                        yield rule.scores.compute_confusion_matrix(threshold, rule.costs).compute_metric(metric)

    def _build_hint(self, mention: MetricMention, typed_text: str, suggestions: list[tuple[str, Number]]) -> str:
        format_suffix = " | percent" if mention.is_percent else " | decimal" if "." in mention.number_text else ""
        choices = " or ".join(
            f"`{{{{ {path}{format_suffix} }}}}` ({format_value(value, self._lesson.translations)})"
            for path, value in suggestions
        )
        escaped = f'`{{{{ "{typed_text}" }}}}`'
        return f"Let the build fill it in: write {choices}. To keep it as typed, write {escaped}."


def _normalize_separators(prose: str, separators: NumberSeparators) -> str:
    """Rewrite each number that has the lesson's `separators` with `,` and `.`, keeping every offset."""
    if separators == NumberSeparators():
        return prose
    group, decimal = separators
    group_characters = group + " " * group.isspace()
    grouped_integer = rf"[1-9]\d{{0,2}}(?:[{group_characters}]\d{{3}})+|" if group else ""
    pattern = rf"(?<![\d.,])(?:{grouped_integer}\d+)(?:[{decimal}]\d+)?(?![.,]?\d)"
    table = str.maketrans(dict.fromkeys(group_characters, ",") | {decimal: "."})
    return re.sub(pattern, lambda match: match[0].translate(table), prose)


def _compute_rounding_interval(mention: MetricMention) -> tuple[Fraction, Fraction]:
    """Return the range of values that round to `mention`. A fraction is exact."""
    digits = re.sub(r"[^-0-9./]", "", mention.number_text.replace("−", "-"))
    if "/" in digits:
        numerator, denominator = map(int, digits.split("/"))
        value, tolerance = Fraction(numerator, denominator), Fraction(0)
    else:
        value, tolerance = Fraction(digits), Fraction(1, 2 * 10 ** len(digits.partition(".")[2]))
    scale = 100 if mention.is_percent else 1
    return (value - tolerance) / scale, (value + tolerance) / scale
