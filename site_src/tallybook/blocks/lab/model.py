"""Models of `lab`: the slider stops, the initial stop and the metrics."""

from dataclasses import replace
from fractions import Fraction

from tallybook import limits
from tallybook.blocks.common.model import Figure, has_multiple_subjects, require_dataset
from tallybook.blocks.common.plot_model import PlotFigure
from tallybook.blocks.curves.model import Curve, MetricSweep
from tallybook.blocks.lab.spec import LabSpec, PrevalenceLabSpec
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.numbers import Number, to_fraction
from tallybook.lesson.formatting import rule_text
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, ThresholdSelection
from tallybook.lesson.resolution.definitions import (
    get_default_expected_total,
    require_same_flag_direction,
    require_sensitivity_and_specificity,
)
from tallybook.lesson.resolution.paths import resolve_single_result
from tallybook.schema.parsers import SourceSpan
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import THRESHOLD, Metric
from tallybook.stats.outliers import compute_slider_stops, sample_pooled_scores
from tallybook.stats.thresholds import compute_nice_values, sample_evenly

_MAX_TABLE_THRESHOLDS = 11
_LOW_PREVALENCE_STOPS = [Fraction(digit, 10**exponent) for exponent in (4, 3, 2) for digit in (1, 2, 3, 5)]
_DEFAULT_STOPS = [*_LOW_PREVALENCE_STOPS, *(Fraction(tenths, 10) for tenths in (1, 2, 3, 5, 7, 9))]


class LabFigure(PlotFigure[LabSpec]):
    def resolve_spec(self) -> None:
        spec = self.spec
        self.dataset = self.resolve_result(spec.of[0], Dataset)
        self.selection = selection = self._resolve_selection()
        self.costs = selection.rule.costs if selection else self.dataset.costs
        self.metrics = self.select_metrics(spec.show, ("precision", "recall"), self.costs)
        if self.costs and self.lesson.get_metric("cost") not in self.metrics:
            self.metrics.append(self.lesson.get_metric("cost"))
        self.charted_metric = None if spec.curve else self._select_charted_metric()
        candidates = selection.rule.candidates if selection else ()
        self.listed_candidates = candidates if len(candidates) <= rule_text.MAX_LISTED_THRESHOLDS else ()
        selected = selection.choice.tied_thresholds[:1] if selection else []
        _enforce_stop_limit(spec)
        stops = spec.try_ or [*compute_slider_stops(self.dataset.scores), *self.listed_candidates]
        self.stops = sorted({*stops, *selected, *([] if spec.start is None else [spec.start])})
        self.selected_index = self.stops.index(selected[0]) if selected else None
        middle_index = (len(self.stops) - (not self.dataset.scores.flags_low)) // 2
        self.start_index = self.print_index = middle_index if spec.start is None else self.stops.index(spec.start)
        """`print_index` ignores the selected threshold, which would give a worksheet's answer away."""
        if spec.start is None and self.selected_index is not None and not self.in_question:
            self.start_index = self.selected_index

    def compute_matrices(self) -> list[BinaryConfusionMatrix]:
        return [self.dataset.scores.compute_confusion_matrix(stop, self.costs) for stop in self.stops]

    def compute_chart_data(self) -> Curve | MetricSweep:
        if self.charted_metric:
            return MetricSweep(self.dataset, self.costs, THRESHOLD, [self.charted_metric], self.stops, self.options.x)
        suits_roc = any(metric.canonical_name in ("fpr", "specificity", "youden") for metric in self.metrics)
        return Curve(self.spec.curve or ("roc" if suits_roc else "pr"), self.dataset, self.options.x, self.options.y)

    def _resolve_selection(self) -> ThresholdSelection | None:
        if self.spec.rule is None:
            return None
        selection = resolve_single_result(self.lesson, self.spec.rule, (ThresholdSelection,), "a lab's `rule`")
        if selection.dataset.rows is not self.dataset.rows:
            rule_dataset, lab_dataset = quote_code(selection.dataset.name), quote_code(self.dataset.name)
            message = f"this rule is about {rule_dataset}, but the lab shows {lab_dataset}"
            raise ContentError(
                message, "Use the same dataset for the lab's `of` and the rule's `data`.", self.spec.rule
            )
        self.displayed_results.append(selection)
        self.record_peeked_metrics(selection.rule.metrics)
        return selection

    def _select_charted_metric(self) -> Metric | None:
        """Return the metric to plot against the threshold instead of a curve: a custom metric, or the cost."""
        metric = self.selection.rule.objectives[0].metric if self.selection else next(iter(self.metrics), None)
        if metric and not metric.canonical_name:
            return metric
        return self.lesson.get_metric("cost") if self.costs else None


class GroupLabFigure(Figure[LabSpec]):
    template_name = "group-lab"

    @classmethod
    def matches_spec(cls, spec: LabSpec, lesson: Lesson) -> bool:
        return has_multiple_subjects(spec, lesson)

    def resolve_spec(self) -> None:
        spec = self.spec
        spec.reject_keys("rule", "curve", reason="to a lab of several groups")
        spec.reject_keys("x_axis", "y_axis", "annotations", reason="to a lab of several groups, which has no x-y chart")
        self.subjects = subjects = self.resolve_scored_results(spec.of)
        self.enforce_result_limit(limits.MAX_LAB_GROUPS, subjects, spec.of)
        self.datasets = datasets = list(map(require_dataset, subjects))
        for other in datasets[1:]:
            require_same_flag_direction(datasets[0], other, spec.get_node("of"))
        self.costs = [subject.costs for subject in subjects]
        self.metrics = self.select_metrics(
            spec.show, ("fpr", "fnr", "precision"), self.costs[0] if spec.show and all(self.costs) else None
        )
        self.pooled_scores = sample_pooled_scores([dataset.scores for dataset in datasets])
        _enforce_stop_limit(spec)
        stops = sorted(set(spec.try_ or compute_slider_stops(self.pooled_scores)))
        nice_stops = sorted(
            set(stops).intersection(compute_nice_values(stops[0], stops[-1], _MAX_TABLE_THRESHOLDS - 1))
        )
        self.table_thresholds = (
            nice_stops if len(nice_stops) > 2 and not spec.try_ else sample_evenly(stops, _MAX_TABLE_THRESHOLDS)
        )
        measure_thresholds = [subject.threshold for subject in subjects]
        default_start = next(
            (first for first in measure_thresholds if first is not None),
            self.table_thresholds[(len(self.table_thresholds) - 1) // 2],
        )
        starts = [
            next(value for value in (spec.start, first, default_start) if value is not None)
            for first in measure_thresholds
        ]
        self.stops = sorted({*stops, *starts})
        self.start_indexes = list(map(self.stops.index, starts))

    def compute_matrices(self) -> list[list[BinaryConfusionMatrix]]:
        """Return each group's matrix at each stop."""
        return [
            [dataset.scores.compute_confusion_matrix(stop, costs) for stop in self.stops]
            for dataset, costs in zip(self.datasets, self.costs, strict=True)
        ]

    def compute_values(self, metric: Metric, matrices: list[BinaryConfusionMatrix]) -> list[Number]:
        return [matrix.compute_metric(metric) for matrix in matrices]


class PrevalenceLabFigure(PlotFigure[PrevalenceLabSpec]):
    sweeps_thresholds, template_name = False, "prevalence-lab"  # the threshold is fixed

    def resolve_spec(self) -> None:
        spec = self.spec
        self.measure = measure = self.resolve_result(spec.of, Measure)
        with SourceSpan(spec.of, spec.of).locate_errors():
            require_sensitivity_and_specificity(self.lesson, measure)
        selected = measure.confusion_matrix
        self.rates = {name: selected.compute_metric(name) for name in ("sensitivity", "specificity")}
        self.total = get_default_expected_total(measure)
        self.metrics = self.select_metrics(spec.show, ("ppv", "npv"), selected.costs)
        self.measure_prevalence = Fraction(selected.tp + selected.fn) / selected.total
        self.displayed_results.append(
            replace(measure, confusion_matrix=self.compute_confusion_matrix(self.measure_prevalence))
        )  # its size selects the number format
        _enforce_stop_limit(spec)
        explicit_stops = {to_fraction(value) if isinstance(value, float) else value for value in spec.try_ or ()}
        stops = explicit_stops or {*_DEFAULT_STOPS, self.measure_prevalence}
        first = (
            min(sorted(stops), key=lambda stop: abs(stop - self.measure_prevalence))
            if spec.start is None
            else spec.start
        )
        self.stops = sorted({*stops, first})
        self.start_index = self.stops.index(first)

    def compute_confusion_matrix(self, prevalence: Fraction) -> BinaryConfusionMatrix:
        return self.measure.confusion_matrix.rescale_to_prevalence(prevalence, self.total)

    def compute_precision(self, prevalence: Fraction) -> Number:
        return self.compute_confusion_matrix(prevalence).compute_metric("precision")


def _enforce_stop_limit(spec: LabSpec | PrevalenceLabSpec) -> None:
    if spec.try_ and len(spec.try_) > limits.MAX_LAB_STOPS:
        message = f"a lab's limit is {limits.MAX_LAB_STOPS:,} stops, and this gives {len(spec.try_):,}"
        raise ContentError(message, "Increase `step`, or omit `try`.", spec.get_node("try"))
