"""Keys and models of `compare`."""

import re
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from tallybook.blocks.common.model import DEFAULT_METRICS, Figure
from tallybook.blocks.common.spec import INTERVAL_FIELD, SHOW_FIELD, OverlaySpec
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.evaluator import apply_operator
from tallybook.expressions.numbers import Number, Undefined, assign_unit
from tallybook.expressions.parser import parse_expression, quote_path_segment
from tallybook.lesson.formatting.metric_labels import format_metric_label, format_metric_name, suggest_metric_name
from tallybook.lesson.formatting.metric_text import MetricIntervals
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson, normalize_metric_name
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ResolvedValue
from tallybook.lesson.quiz.redaction import get_field_key
from tallybook.lesson.resolution.metric_values import (
    DATASET_FIELDS,
    require_resamplable,
    resolve_average_value,
    resolve_dataset_value,
    resolve_metric_value,
    resolve_overall_value,
)
from tallybook.lesson.resolution.partitions import convert_to_multiclass
from tallybook.lesson.resolution.paths import try_resolve_paths
from tallybook.lesson.resolution.values import evaluate_expression
from tallybook.schema import parsers
from tallybook.schema.parsers import SourceSpan
from tallybook.stats.averages import AVERAGING_METHODS
from tallybook.stats.confusion_matrix import CellCount
from tallybook.stats.intervals import ConfidenceInterval
from tallybook.stats.metric_registry import Metric
from tallybook.stats.multiclass import MULTICLASS_METRICS
lazy from tallybook.lesson.resolution import class_score_values

type ComparisonSubject = Dataset | Measure | MulticlassMeasure
MAX_SIDE_BY_SIDE_GROUPS = 4
_AVERAGED_METRIC_PATTERN = re.compile(rf"({'|'.join(AVERAGING_METHODS)})[ ._-]+(.+)", re.IGNORECASE)


type _Column = tuple[str, list[ResolvedValue]]


class CompareSpec(OverlaySpec):
    interval: bool = INTERVAL_FIELD
    show: list[parsers.SourceSpan] | None = SHOW_FIELD


class MetricSeries(NamedTuple):
    """One column of the table. The lists have an item for each subject."""

    label: str
    field: Metric | str
    """The key under which a question redacts it."""
    values: list[Number]
    intervals: list[ConfidenceInterval | Undefined | None]
    mean: Number | None


class DotTableFigure(Figure[CompareSpec]):
    """`compare` as a table, with a row and a dot for each subject."""

    sweeps_thresholds, reads_predictions, template_name = False, False, "dots"

    @staticmethod
    def matches_spec(spec: CompareSpec, lesson: Lesson) -> bool:
        targets = try_resolve_paths(lesson, spec.of)
        if len(targets) > max(len(spec.of), MAX_SIDE_BY_SIDE_GROUPS):
            return True
        shows_dataset_field = any(_is_dataset_field(span, lesson) for span in spec.show or ())
        return shows_dataset_field or any(isinstance(resolved, Dataset | MulticlassMeasure) for resolved in targets)

    def resolve_spec(self) -> None:
        subjects: list[ComparisonSubject] = self.resolve_all_results(self.spec.of, Dataset, Measure, MulticlassMeasure)
        if any(isinstance(subject, MulticlassMeasure) for subject in subjects):
            subjects = [convert_to_multiclass(self.lesson, subject) or subject for subject in subjects]
        self.subjects = subjects
        if len(set(map(type, subjects))) > 1:
            hint = "List only datasets, only binary measures, or only multiclass measures."
            raise ContentError("`of` mixes result types, which share no metrics", hint, self.spec.get_node("of"))
        self.is_partition = len(self.spec.of) == 1 and len(subjects) > 1
        columns: list[_Column] = []
        for span in self.spec.show or [SourceSpan(name, self.spec.of[0]) for name in self._get_default_metric_names()]:
            with span.locate_errors():
                columns += self._build_columns(span)
        for subject in subjects if self.spec.interval else ():
            require_resamplable(subject)
        self._columns = columns

    @cached_property
    def series(self) -> list[MetricSeries]:
        return [self._compute_series(*column) for column in self._columns]

    def count_rows(self, subject: ComparisonSubject) -> CellCount:
        """A one-vs-rest subject spans the rows of every class, so count only those of its own class."""
        if isinstance(subject, MulticlassMeasure):
            return subject.size
        if not subject.name.endswith(f".classes.{quote_path_segment(subject.labels.positive)}"):
            return subject.size
        if isinstance(subject, Measure):
            return subject.confusion_matrix.tp + subject.confusion_matrix.fn
        count = resolve_dataset_value(self.lesson, subject, "positives").value
        assert isinstance(count, int | Fraction)
        return count

    def _compute_series(self, label: str, results: list[ResolvedValue]) -> MetricSeries:
        first = results[0]
        field = get_field_key(first.metric, first.average_kind) if first.metric and first.average_kind else first.metric
        values = [result.value for result in results if not isinstance(result.value, str)]
        intervals: list[ConfidenceInterval | Undefined | None] = [None] * len(results)
        if self.spec.interval:
            intervals = self.compute_intervals(results, [label] * len(results))
        mean = assign_unit(apply_operator("mean", values), first.quantity.unit) if self.is_partition else None
        return MetricSeries(label, field or first.field_name, values, intervals, mean)

    def _get_default_metric_names(self) -> tuple[str, ...]:
        first = self.subjects[0]
        if isinstance(first, Dataset) and first.has_class_scores:
            return ("macro auc",)
        if isinstance(first, Dataset):
            return ("prevalence", "auc") if first.has_scores else ("prevalence",)
        return ("accuracy", "macro f1") if isinstance(first, MulticlassMeasure) else DEFAULT_METRICS

    def _build_columns(self, span: SourceSpan) -> list[_Column]:
        lesson, translations = self.lesson, self.lesson.translations
        name = normalize_metric_name(span.text, lesson.metrics)
        datasets = [subject.dataset for subject in self.subjects if subject.dataset]
        has_datasets = len(datasets) == len(self.subjects)
        has_class_scores = has_datasets and all(each.has_class_scores for each in datasets)
        if has_class_scores and (column := self._build_class_score_column(name, datasets)):
            return [column]
        if isinstance(self.subjects[0], Dataset) or (has_datasets and _is_dataset_field(span, lesson)):
            if name not in DATASET_FIELDS or (self.spec.show and name in lesson.spec.metrics):
                is_metric, hint = name in lesson.metrics, "List measures in `of` to show this metric."
                message = f"a dataset has no metric {quote_code(span.text)}"
                raise ContentError(message, hint if is_metric else suggest_metric_name(name, DATASET_FIELDS))
            values = [resolve_dataset_value(lesson, dataset, name) for dataset in datasets]
            return [(translations.translate(f"metric.{name}.label"), values)]
        if measures := [subject for subject in self.subjects if isinstance(subject, Measure)]:
            (metric,) = self.select_metrics([span], (), measures[0].costs)
            values = [resolve_metric_value(lesson, measure, metric) for measure in measures]
            return [(format_metric_label(metric, translations), values)]
        return self._build_multiclass_columns(span, name)

    def _build_multiclass_columns(self, span: SourceSpan, name: str) -> list[_Column]:
        """Return a metric of the whole matrix, or the average that `span` names, or else every average."""
        lesson, translations = self.lesson, self.lesson.translations
        measures = [subject for subject in self.subjects if isinstance(subject, MulticlassMeasure)]
        if name in MULTICLASS_METRICS and name not in lesson.spec.metrics:
            values = [resolve_overall_value(lesson, measure, name) for measure in measures]
            return [(translations.translate(f"metric.{name}.label"), values)]
        averaged = None if name in lesson.metrics else _AVERAGED_METRIC_PATTERN.fullmatch(span.text)
        metric_span = span._replace(text=averaged[2]) if averaged else span
        (metric,) = self.select_metrics([metric_span], (), measures[0].matrix.costs)
        return [
            (
                translations.translate(f"average.{kind}.label", metric=format_metric_name(metric, translations)),
                [resolve_average_value(lesson, measure, kind, metric) for measure in measures],
            )
            for kind in ([averaged[1].lower()] if averaged else AVERAGING_METHODS)
        ]

    def _build_class_score_column(self, name: str, datasets: list[Dataset]) -> _Column | None:
        """Return None unless `name` is a metric of class scores, such as `log_loss` or `macro.auc`."""
        lesson, translate = self.lesson, self.lesson.translations.translate
        averaged = _AVERAGED_METRIC_PATTERN.fullmatch(name)
        kind, field = (averaged[1], averaged[2]) if averaged else ("", name)
        is_average = kind in class_score_values.SCORE_AVERAGING_METHODS and field in DATASET_FIELDS
        if field in lesson.metrics or not (is_average or name in class_score_values.OVERALL_FIELDS):
            return None
        label, values = translate(f"metric.{field}.label"), []
        for dataset in datasets:
            lesson.leakage_guard.validate_prediction_use(dataset)
            path = ".".join(filter(None, (dataset.name, kind, field)))
            values.append(evaluate_expression(lesson, parse_expression(path)))
        return translate(f"average.{kind}.label", metric=label) if kind else label, values


def _is_dataset_field(span: SourceSpan, lesson: Lesson) -> bool:
    name = normalize_metric_name(span.text, lesson.metrics)
    return name in DATASET_FIELDS and name not in lesson.metrics


class CompareFigure(Figure[CompareSpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        self.measures = self.resolve_all_results(self.spec.of, Measure)
        costs = [measure.confusion_matrix.costs for measure in self.measures]
        self.metrics = self.select_metrics(self.spec.show, DEFAULT_METRICS, costs[0] if all(costs) else None)
        for measure in self.measures if self.spec.interval else ():
            require_resamplable(measure)

    @cached_property
    def intervals(self) -> list[MetricIntervals]:
        return [
            self.compute_metric_intervals(measure, self.metrics) if self.spec.interval else {}
            for measure in self.measures
        ]
