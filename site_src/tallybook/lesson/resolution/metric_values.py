"""A metric's value on a dataset or a measure, with its provenance and confidence interval."""

from collections.abc import Callable

from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.numbers import Number, Undefined, assign_unit
from tallybook.expressions.parser import quote_path_segment
from tallybook.lesson.model.base import Provenance, Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ResolvedValue, require_costs
from tallybook.stats.averages import compute_average
from tallybook.stats.confusion_matrix import compute_cell_proportion
from tallybook.stats.intervals import ConfidenceInterval, compute_confidence_interval
from tallybook.stats.metric_definitions import METRIC_DEFINITIONS
from tallybook.stats.metric_registry import METRIC_PARAMETERS, METRICS, Metric
from tallybook.stats.multiclass import MULTICLASS_METRICS, WEIGHTED_KAPPAS
from tallybook.stats.score_metrics import BIN_METRICS, SCORE_METRICS
lazy from tallybook.lesson.resolution import partitions
lazy from tallybook.lesson.resolution.class_datasets import compute_log_loss
lazy from tallybook.stats import calibration

DATASET_FIELDS = (*SCORE_METRICS, *BIN_METRICS)
type _LazyInterval = Callable[[], ConfidenceInterval | Undefined]


def require_observed_sample(result: Result) -> None:
    """Reject what a paired test cannot use."""
    require_resamplable(result)
    if result.tied_proportion != 1:
        message = f"rows tie across the cutoff of {quote_code(result.name)}, so it holds expected counts"
        raise ContentError(message, "A paired test needs observed counts. Ask for `| interval` on the difference.")
    if result.is_weighted:
        message = f"{quote_code(result.name)} has weights, to which paired tests do not apply"
        hint = "Ask for `| interval` on the difference. If each weight is a number of observations, give it as `count`."
        raise ContentError(message, hint)


def require_resamplable(result: Result) -> None:
    """Reject expected counts and repeated rows: confidence intervals and p-values assume observed samples."""
    name, dataset = quote_code(result.name), result.dataset
    is_estimate = _has_estimated_rates(result)
    if result.has_expected_counts and result.tied_proportion == 1 and not is_estimate:  # tied rows are observed
        message = f"{name} holds expected counts, which are not a sample, so it has no confidence interval"
        raise ContentError(message, "Ask for the interval of a measure of observed rows or counts.")
    if dataset and dataset.has_copies:
        message = f"{quote_code(dataset.name)} repeats its rows, so it has no confidence interval or p-value"
        raise ContentError(message, "Copies are not evidence. Ask for it on the dataset without `repeat`.")
    if dataset:
        return
    if result.provenance.from_expected_counts and not is_estimate:
        message = f"the `counts` of {name} come from expected counts, so it has no confidence interval"
        raise ContentError(message, "Remove the interval, or ask for it on a measure of observed rows or counts.")
    if any(rows.distinct_count < rows.row_count for rows, _ in result.provenance.graph.collect_row_subsets()):
        message = f"the `counts` of {name} come from repeated rows, so it has no confidence interval"
        raise ContentError(message, "Copies are not evidence. Ask for it on the dataset without `repeat`.")


def _has_estimated_rates(result: Result) -> bool:
    """Whether `result` holds expected counts whose rates come from a sample, which the bootstrap can redraw."""
    return not result.dataset and result.provenance.is_from_sample and result.has_expected_counts


def defer_interval(
    result: Result, compute_interval: Callable[..., ConfidenceInterval | Undefined], *arguments: object
) -> _LazyInterval | None:
    """Return None for weights, ties at a cutoff and estimated rates, to which no closed form applies."""

    def compute_checked_interval() -> ConfidenceInterval | Undefined:
        require_resamplable(result)
        return compute_interval(*arguments)

    if result.is_weighted or result.tied_proportion != 1 or _has_estimated_rates(result):
        return None
    return compute_checked_interval


def _build_field_value(lesson: Lesson, result: Result, field: str, value: Number, source: object) -> ResolvedValue:
    """`field` is a built-in metric, whose interval is computed from `source`."""
    definition = METRIC_DEFINITIONS[field]
    value = assign_unit(value, definition.quantity.unit)
    interval = definition.interval and defer_interval(result, compute_confidence_interval, definition, value, source)
    return ResolvedValue(value, lesson.get_provenance(result), result, field, compute_interval=interval)


def resolve_metric_value(lesson: Lesson, measure: Measure, metric: Metric) -> ResolvedValue:
    matrix, inputs = measure.confusion_matrix, measure.provenance
    require_costs(metric, matrix.costs)
    if metric in METRIC_PARAMETERS.values():  # independent of the measured rows, though other rows may determine it
        is_test_score = metric.name == "threshold" and inputs.is_from_test_rows
        provenance = Provenance(measure.peeked, is_test_score, inputs.graph, is_from_sample=inputs.is_from_sample)
    else:
        provenance = lesson.get_provenance(measure, metric)
    value, definition = matrix.compute_metric(metric), metric.definition
    interval = definition.interval and defer_interval(measure, compute_confidence_interval, definition, value, matrix)
    return ResolvedValue(value, provenance, measure, metric.name, metric, interval)


def resolve_dataset_value(lesson: Lesson, dataset: Dataset, field: str) -> ResolvedValue:
    """`field` is one of `DATASET_FIELDS`."""
    lesson.leakage_guard.validate_field_use(dataset, field)
    if field == "total":
        return _build_field_value(lesson, dataset, field, dataset.rows.total, None)
    if field in METRICS and dataset.rows.predicted_classes and dataset.rows.binary_labels:
        matrix = partitions.compute_class_matrix(lesson, dataset, None)
        measure = Measure(dataset.name, dataset.title, matrix, dataset, dataset.labels, dataset.peeked)
        return resolve_metric_value(lesson, measure, METRICS[field])._replace(owner=dataset, metric=None)
    scores = dataset.scores
    if field in BIN_METRICS:
        calibration.require_probabilities(scores)
        value = BIN_METRICS[field](partitions.get_calibration_bins(lesson, dataset))
    elif field == "log_loss" and dataset.clip:
        calibration.require_probabilities(scores)
        value = compute_log_loss(dataset)
    else:
        value = lesson.get_or_compute((field, scores), lambda: SCORE_METRICS[field].compute_value(scores))
    return _build_field_value(lesson, dataset, field, value, scores)


def resolve_row_accuracy(lesson: Lesson, dataset: Dataset, is_correct: bytes) -> ResolvedValue:
    """Return the proportion of the rows of `dataset` at which the mask `is_correct` is 1."""
    rows = dataset.rows
    value = compute_cell_proportion(rows.row_weights.scale.to_cell(rows.sum_units(is_correct)), rows.total)
    return _build_field_value(lesson, dataset, "accuracy", value, None)._replace(owner=None)


def require_single_matrix(measure: MulticlassMeasure, subject: str) -> None:
    if measure.matrix.is_multilabel:
        message = f"{subject} needs a single confusion matrix, but {quote_code(measure.name)} is multilabel"
        example = f"{measure.name}.classes.{quote_path_segment(measure.matrix.classes[0])}"
        raise ContentError(message, f"Each label has its own: name one, as in `{example}`.")


def resolve_overall_value(lesson: Lesson, measure: MulticlassMeasure, field: str) -> ResolvedValue:
    if field not in measure.matrix.metric_names and field != "coverage":
        require_single_matrix(measure, f"`{field}`")
        if field in WEIGHTED_KAPPAS:
            hint = "List them in that order under `classes` in the dataset."
            raise ContentError(f"`{field}` depends on the order of the classes, which is not declared", hint)
    return _build_field_value(lesson, measure, field, MULTICLASS_METRICS[field](measure.matrix), measure.matrix)


def resolve_binary_coverage(lesson: Lesson, measure: Measure) -> ResolvedValue:
    """No row abstains, unless `measure` is one class of a multiclass measure."""
    value: Number = compute_cell_proportion(measure.size, measure.size)
    if measure.dataset and measure.positive_class_index is not None:
        value = partitions.compute_multiclass_matrix(lesson, measure.dataset, None).coverage
    return _build_field_value(lesson, measure, "coverage", value, None)


def resolve_positive_class_value(lesson: Lesson, measure: MulticlassMeasure, metric: Metric) -> ResolvedValue | None:
    """Return `metric` for the positive class of rows that can abstain, or None if it is ambiguous.

    A metric that depends on TN is: an abstention on a negative row is no false positive, but is not correct either.
    """
    classes = measure.dataset.rows.predicted_classes if measure.dataset else None
    if not isinstance(classes, PredictedClasses) or classes.positive_index is None or metric.depends_on("tn"):
        return None
    positive = partitions.build_one_vs_rest_measure(lesson, measure, classes.class_names[classes.positive_index])
    return resolve_metric_value(lesson, positive, metric)


def resolve_average_value(lesson: Lesson, measure: MulticlassMeasure, kind: str, metric: Metric) -> ResolvedValue:
    require_costs(metric, measure.costs)
    value = compute_average(kind, metric, measure.matrix.one_vs_rest)
    provenance = lesson.get_provenance(measure, metric)
    return ResolvedValue(value, provenance, measure, metric.name, metric, average_kind=kind)
