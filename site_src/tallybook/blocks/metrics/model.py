"""Keys and models of `metrics`."""

from functools import cached_property
from itertools import product
from typing import NamedTuple

from tallybook.blocks.common.model import DEFAULT_CLASS_METRICS, DEFAULT_METRICS, Figure, has_multiclass_subject
from tallybook.blocks.common.spec import INTERVAL_FIELD, MetricFigureSpec
from tallybook.expressions.numbers import Number, Undefined
from tallybook.lesson.formatting.metric_labels import format_metric_label
from tallybook.lesson.formatting.metric_text import MetricIntervals
from tallybook.lesson.model.lesson import Lesson, normalize_metric_name
from tallybook.lesson.model.results import Measure, MulticlassMeasure
from tallybook.lesson.resolution.metric_values import (
    require_resamplable,
    resolve_average_value,
    resolve_metric_value,
    resolve_overall_value,
)
from tallybook.lesson.resolution.partitions import build_one_vs_rest_measure
from tallybook.stats.averages import AVERAGING_METHODS, compute_average, compute_average_weights, sum_confusion_matrices
from tallybook.stats.intervals import ConfidenceInterval
from tallybook.stats.metric_registry import METRICS, Metric
from tallybook.stats.multiclass import MULTICLASS_METRICS, MulticlassConfusionMatrix


class MetricsSpec(MetricFigureSpec):
    interval: bool = INTERVAL_FIELD


class MetricsFigure(Figure[MetricsSpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        self.measure = self.resolve_result(self.spec.of, Measure)
        self.metrics = self.select_metrics(self.spec.show, DEFAULT_METRICS, self.measure.confusion_matrix.costs)
        if self.spec.interval:
            require_resamplable(self.measure)

    @cached_property
    def intervals(self) -> MetricIntervals:
        return self.compute_metric_intervals(self.measure, self.metrics) if self.spec.interval else {}


class ClassAverage:
    """The macro, micro or weighted average of `metric` over the classes, with the terms of its calculation."""

    def __init__(self, matrix: MulticlassConfusionMatrix, kind: str, metric: Metric) -> None:
        self.kind, self.metric, self.class_matrices = kind, metric, matrix.one_vs_rest
        self.value = compute_average(kind, metric, self.class_matrices)
        self.summed_matrix = sum_confusion_matrices(self.class_matrices.values()) if kind == "micro" else None
        self.weights = {} if kind == "micro" else compute_average_weights(kind, self.class_matrices)

    def compute_class_value(self, name: str) -> Number:
        return self.class_matrices[name].compute_metric(self.metric)


class OverallMetric:
    """A metric of the whole multiclass matrix, such as accuracy, with the terms of its calculation."""

    def __init__(self, lesson: Lesson, measure: MulticlassMeasure, name: str) -> None:
        matrix, resolved = measure.matrix, resolve_overall_value(lesson, measure, name)
        assert not isinstance(resolved.value, str)
        self.name, self.value, self.total = name, resolved.value, matrix.total
        self.average = ClassAverage(matrix, "macro", METRICS["recall"]) if name == "balanced_accuracy" else None
        cell = {"accuracy": "tp", "error_rate": "fn"}.get(name)
        self.numerator_terms = [getattr(class_matrix, cell) for class_matrix in matrix.one_vs_rest.values() if cell]
        if name == "coverage":
            self.numerator_terms = [matrix.total - matrix.abstention_count]
        elif cell and matrix.is_multilabel:  # exact matches are no sum of one-vs-rest cells
            self.numerator_terms = [matrix.correct_count if cell == "tp" else matrix.total - matrix.correct_count]


class MulticlassIntervals(NamedTuple):
    by_class: list[MetricIntervals]
    by_summary: dict[ClassAverage | OverallMetric, ConfidenceInterval | Undefined | None]


class MulticlassMetricsFigure(Figure[MetricsSpec]):
    sweeps_thresholds, template_name = False, "class-metrics"
    matches_spec = staticmethod(has_multiclass_subject)

    def resolve_spec(self) -> None:
        self.measure = self.resolve_result(self.spec.of, MulticlassMeasure)
        displayed = self._select_displayed_metrics()
        overall_metrics = [metric for metric in displayed if metric.name in MULTICLASS_METRICS and not metric.title]
        self.per_class_metrics = [metric for metric in displayed if metric not in overall_metrics]
        if self.spec.interval:
            require_resamplable(self.measure)
        matrix, metrics = self.measure.matrix, self.per_class_metrics
        self.averages = {
            kind: [ClassAverage(matrix, kind, metric) for metric in metrics] for kind in AVERAGING_METHODS if metrics
        }
        self.overall_metrics = [OverallMetric(self.lesson, self.measure, metric.name) for metric in overall_metrics]

    @cached_property
    def intervals(self) -> MulticlassIntervals:
        """They are all requested at once, so that they share one pass over the resamples."""
        by_class: list[MetricIntervals] = [{} for _ in self.measure.matrix.one_vs_rest]
        if not self.spec.interval:
            return MulticlassIntervals(by_class, {})
        lesson, translate, metrics = self.lesson, self.lesson.translations.translate, self.per_class_metrics
        measures = [build_one_vs_rest_measure(lesson, self.measure, name) for name in self.measure.matrix.one_vs_rest]
        averages = [average for kind_averages in self.averages.values() for average in kind_averages]
        values = [resolve_metric_value(lesson, measure, metric) for measure in measures for metric in metrics]
        values += [resolve_average_value(lesson, self.measure, each.kind, each.metric) for each in averages]
        values += [resolve_overall_value(lesson, self.measure, overall.name) for overall in self.overall_metrics]
        names = [format_metric_label(metric, lesson.translations) for metric in metrics] * len(measures)
        names += [translate("interval_method.averages")] * len(averages)
        names += [translate(f"metric.{overall.name}.label") for overall in self.overall_metrics]
        intervals = iter(self.compute_intervals(values, names))
        for class_intervals, metric in product(by_class, metrics):
            if (interval := next(intervals)) is not None:
                class_intervals[metric] = interval
        summaries: list[ClassAverage | OverallMetric] = [*averages, *self.overall_metrics]
        return MulticlassIntervals(by_class, dict(zip(summaries, intervals, strict=True)))

    def _select_displayed_metrics(self) -> list[Metric]:
        """A metric that has no binary formula, such as `coverage`, is represented by its name alone."""
        matrix, lesson = self.measure.matrix, self.lesson
        if not self.spec.show:
            defaults = self.select_metrics(None, ("accuracy", *DEFAULT_CLASS_METRICS), matrix.costs)
            return defaults + [Metric("coverage")] * matrix.can_abstain
        metrics: dict[str, Metric] = {}
        for span in self.spec.show:
            name = normalize_metric_name(span.text, lesson.metrics)
            has_no_formula = name in MULTICLASS_METRICS and name not in lesson.metrics
            metrics[name] = Metric(name) if has_no_formula else self.select_metrics([span], (), matrix.costs)[0]
        return list(metrics.values())
