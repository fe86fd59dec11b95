"""Resolves one rule or measure, after its dependencies."""

import math
from fractions import Fraction

from tallybook import limits
from tallybook.diagnostics import ContentError, HasLocation, quote_code
from tallybook.expressions.ast import find_names
from tallybook.expressions.numbers import (
    DefinedNumber,
    Undefined,
    find_equal_integer,
    get_error_bound,
    to_float,
    to_fraction,
)
from tallybook.lesson.formatting import number_formats
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.lesson.model.base import Provenance
from tallybook.lesson.model.dataset import ClassLabels, Dataset, get_default_class_labels, merge_class_labels
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ThresholdSelection
from tallybook.lesson.resolution.paths import resolve_single_result
from tallybook.lesson.resolution.values import ROUNDING_HINT, evaluate_number, make_span_error
from tallybook.schema.definitions import CostExpressionsSpec, MeasureSpec, RuleSpec
from tallybook.schema.parsers import SourceSpan
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import Costs
from tallybook.stats.multiclass import MulticlassConfusionMatrix
from tallybook.stats.threshold_selection import MetricConstraint, SelectionObjective, SelectionRule
lazy from tallybook.lesson.resolution.partitions import compute_class_matrix, compute_multiclass_matrix

_DEFAULT_EXPECTED_TOTAL = 1000
_EXPECTED_COUNTS = Provenance(from_expected_counts=True)


class _DefinitionEvaluator:
    """Evaluates one definition's expressions and accumulates their provenance."""

    def __init__(self, lesson: Lesson, peeked: bool) -> None:
        self.lesson = lesson
        self.provenance = Provenance(peeked=peeked)

    def merge_provenance(self, provenance: Provenance) -> None:
        self.provenance = Provenance.merge_all([self.provenance, provenance])

    def reject_test_leakage(self, target: str, span: SourceSpan) -> None:
        if self.provenance.is_from_test_rows and not self.provenance.peeked:
            raise make_span_error(
                span,
                f"comes from test rows, so it may not set {target}",
                "A choice based on test rows is data leakage. Use a value from validation rows. "
                "To teach this mistake on purpose, add `peek: true` here; its results are then stamped.",
            )

    def evaluate_number(self, span: SourceSpan) -> DefinedNumber:
        number, resolved = evaluate_number(self.lesson, span)
        self.merge_provenance(resolved.provenance)
        return number

    def evaluate_count(self, span: SourceSpan, minimum: int = 0) -> int:
        value = self.evaluate_number(span)
        if (count := find_equal_integer(value)) is None or not minimum <= count <= limits.MAX_COUNT:
            hint = f"Give a whole number from {minimum} to {limits.MAX_COUNT:,}. `round(x, 0)` makes one."
            text = number_formats.format_value(value, self.lesson.translations)
            raise make_span_error(span, f"is not a count: it is {text}", hint)
        return count

    def evaluate_proportion(self, span: SourceSpan) -> Fraction:
        exact = to_fraction(value := self.evaluate_number(span))
        if not 0 <= exact.numerator <= exact.denominator:
            hint = "Give a number from 0 to 1, or a percentage such as `90%`."
            raise make_span_error(span, "is not a proportion", hint)
        if get_error_bound(value):
            raise make_span_error(span, "is not exact, and expected counts must be", ROUNDING_HINT)
        return exact

    def evaluate_costs(self, spec: CostExpressionsSpec | None) -> Costs | None:
        return Costs(self._evaluate_cost(spec.fp), self._evaluate_cost(spec.fn)) if spec else None

    def _evaluate_cost(self, span: SourceSpan) -> Fraction:
        exact = to_fraction(value := self.evaluate_number(span))
        if not 0 <= exact <= limits.MAX_COUNT:
            raise make_span_error(span, "is not a valid cost", f"Give a number from 0 to {limits.MAX_COUNT:,}.")
        if get_error_bound(value):
            raise make_span_error(span, "is not exact, and a cost must be", ROUNDING_HINT)
        self.reject_test_leakage("a cost", span)
        return exact


def resolve_rule(lesson: Lesson, name: str, spec: RuleSpec) -> ThresholdSelection:
    dataset = resolve_single_result(lesson, spec.data, (Dataset,), "a rule")
    evaluator = _DefinitionEvaluator(lesson, spec.peek or dataset.peeked)
    costs = evaluator.evaluate_costs(spec.costs) or dataset.costs
    if not evaluator.provenance.peeked:
        lesson.leakage_guard.validate_sweep(dataset, f"the rule {quote_code(name)}")
    metric_spans = [clause.metric for clause in spec.require] + [clause.metric for clause in spec.choose]
    metrics = {span.text: lesson.resolve_metric(span, costs, or_threshold=True) for span in metric_spans}
    for span in metric_spans:
        evaluator.merge_provenance(lesson.metric_provenance.get(metrics[span.text], Provenance()))
        evaluator.reject_test_leakage("a rule", span)
    constraints = []
    for metric, comparison, bound in spec.require:
        bound_text = "" if find_names(bound.tree) else bound.text
        value = evaluator.evaluate_number(bound)
        constraints.append(MetricConstraint(metrics[metric.text], comparison, value, bound_text))
        evaluator.reject_test_leakage("a requirement", bound)
    objectives = [SelectionObjective(metrics[clause.metric.text], clause.is_maximized) for clause in spec.choose]
    candidates = (
        list(dict.fromkeys(spec.try_)) if isinstance(spec.try_, list) else spec.try_ or dataset.scores.candidates
    )
    rule = SelectionRule(dataset.scores, candidates, constraints, objectives, costs, lesson.repetition_count)
    title = str(spec.title or name)
    return ThresholdSelection(name, title, rule, dataset, lesson.translations, evaluator.provenance)


def resolve_measure(lesson: Lesson, name: str, spec: MeasureSpec) -> Measure | MulticlassMeasure:
    dataset = resolve_single_result(lesson, spec.data, (Dataset,), "a measure") if spec.data else None
    if dataset and not spec.peek:
        lesson.leakage_guard.validate_prediction_use(dataset)
    evaluator = _DefinitionEvaluator(lesson, spec.peek or bool(dataset and dataset.peeked))
    costs, selection = evaluator.evaluate_costs(spec.costs), None
    if dataset is None:
        matrix, labels = _build_matrix_without_rows(evaluator, spec, costs)
    elif dataset.has_scores:
        threshold, selection = _resolve_threshold(evaluator, name, spec, dataset)
        costs = costs or _get_inherited_costs(dataset, selection)
        matrix, labels = dataset.scores.compute_confusion_matrix(threshold, costs), dataset.labels
    else:
        matrix, labels = _count_predicted_classes(lesson, spec, dataset, costs or dataset.costs), dataset.labels
    title, provenance = str(spec.title or name), evaluator.provenance
    if isinstance(matrix, MulticlassConfusionMatrix):
        return MulticlassMeasure(name, title, matrix, dataset, provenance.peeked, provenance)
    labels = merge_class_labels(spec.labels, labels)
    return Measure(name, title, matrix, dataset, labels, provenance.peeked, selection, provenance)


def _build_matrix_without_rows(
    evaluator: _DefinitionEvaluator, spec: MeasureSpec, costs: Costs | None
) -> tuple[BinaryConfusionMatrix | MulticlassConfusionMatrix, ClassLabels]:
    """For a measure with `counts`, `rates` or `from`."""
    lesson = evaluator.lesson
    labels = get_default_class_labels(lesson.translations)
    if isinstance(counts := spec.counts, list):
        rows = [list(map(evaluator.evaluate_count, row)) for row in counts]
        return MulticlassConfusionMatrix.from_counts(list(map(str, spec.classes or ())), rows, costs), labels
    if counts:
        tp, fn, fp, tn = map(evaluator.evaluate_count, (counts.tp, counts.fn, counts.fp, counts.tn))
        return BinaryConfusionMatrix(tp, fn, fp, tn, costs=costs), labels
    total = evaluator.evaluate_count(spec.total, minimum=1) if spec.total else None
    evaluator.merge_provenance(_EXPECTED_COUNTS)
    if rates := spec.rates:
        spans = rates.prevalence, rates.sensitivity, rates.specificity
        prevalence, sensitivity, specificity = map(evaluator.evaluate_proportion, spans)
        total = total or _DEFAULT_EXPECTED_TOTAL
        matrix = BinaryConfusionMatrix.from_rates(prevalence, sensitivity, specificity, total)
    else:
        assert spec.from_ and spec.prevalence
        source = resolve_single_result(lesson, spec.from_, (Measure,), "`from`")
        evaluator.merge_provenance(lesson.get_provenance(source))
        require_sensitivity_and_specificity(lesson, source)
        prevalence = evaluator.evaluate_proportion(spec.prevalence)
        matrix = source.confusion_matrix.rescale_to_prevalence(prevalence, total or get_default_expected_total(source))
        labels = source.labels
    return matrix._replace(costs=costs) if costs else matrix, labels


def get_default_expected_total(source: Measure) -> int:
    """Return the total for `source` rescaled to another prevalence."""
    return int(source.size) if source.has_expected_counts else _DEFAULT_EXPECTED_TOTAL


def require_sensitivity_and_specificity(lesson: Lesson, measure: Measure) -> None:
    for rate in ("sensitivity", "specificity"):
        if isinstance(value := measure.confusion_matrix.compute_metric(rate), Undefined):
            reason = explain_undefined(value, lesson.translations)
            message = f"the {rate} of {quote_code(measure.name)} is undefined: {reason}"
            raise ContentError(message, "A change of prevalence needs a measure with rows of both classes.")


def _count_predicted_classes(
    lesson: Lesson, spec: MeasureSpec, dataset: Dataset, costs: Costs | None
) -> BinaryConfusionMatrix | MulticlassConfusionMatrix:
    spec.reject_keys("threshold", reason=f"to {quote_code(dataset.name)}, which has predicted classes and no scores")
    if dataset.rows.predicted_classes and not dataset.rows.predicted_classes.is_binary:
        spec.reject_keys("labels", reason="to rows with no positive class")
        return compute_multiclass_matrix(lesson, dataset, costs)
    return compute_class_matrix(lesson, dataset, costs)


def _resolve_threshold(
    evaluator: _DefinitionEvaluator, name: str, spec: MeasureSpec, dataset: Dataset
) -> tuple[float, ThresholdSelection | None]:
    """Return the threshold of the measure `name`, and the rule that chose it."""
    lesson, span = evaluator.lesson, spec.threshold
    if span is None:
        raise ContentError("`threshold` is missing", "Add `threshold:` with a number or a rule's name.", spec.node)
    rule_name = span.text.strip().removesuffix(".threshold")
    selection = lesson.get_result(rule_name) if rule_name in lesson.spec.rules else None
    if span.text in lesson.spec.data or span.text in lesson.spec.measures:
        raise make_span_error(span, "cannot be a threshold", "`threshold` needs a rule, a number or an expression.")
    if isinstance(selection, ThresholdSelection):
        evaluator.merge_provenance(lesson.get_provenance(selection))
        threshold = selection.to_measure(span.node).threshold
        assert threshold is not None
        require_same_flag_direction(selection.dataset, dataset, span.node)
    else:
        selection, threshold = None, to_float(evaluator.evaluate_number(span))
        evaluator.reject_test_leakage("a threshold", span)
        if not math.isfinite(threshold):
            raise make_span_error(span, "is too large", "Scores and thresholds must lie within ±1.79e308.")
    if not evaluator.provenance.peeked:
        random_names = frozenset(lesson.spec.random_values)
        if random_names and find_names(span.tree) and name in lesson.graph.find_affected_keys(random_names):
            lesson.leakage_guard.validate_sweep(dataset, f"{quote_code(name)}, whose threshold is random,")
        lesson.leakage_guard.validate_measure(name, dataset, threshold)
    return threshold, selection


def require_same_flag_direction(first: Dataset, second: Dataset, location: HasLocation) -> None:
    if first.flags_low != second.flags_low:
        message = f"{quote_code(first.name)} and {quote_code(second.name)} flag opposite sides of a threshold"
        raise ContentError(message, "Give both datasets the same `flag`.", location)


def _get_inherited_costs(dataset: Dataset, selection: ThresholdSelection | None) -> Costs | None:
    """Precedence: the rule's `costs`, the dataset's, then those of the rule's dataset."""
    rule_costs = selection.costs if selection else None
    is_set_on_rule = selection is not None and rule_costs is not selection.dataset.costs
    return rule_costs if is_set_on_rule else dataset.costs or rule_costs
