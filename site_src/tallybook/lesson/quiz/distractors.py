"""Distractors: the likely wrong answers to a numeric quiz, each with its feedback.

To diagnose another mistake, call its generator in `generate_distractors` or `_generate_binary_distractors`.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from tallybook.expressions.ast import NameExpr, find_names
from tallybook.expressions.numbers import Number, Ratio, Undefined, Unit, evaluate_comparison
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, NamedValue, ResolvedValue
from tallybook.lesson.quiz.adjacent_measures import find_adjacent_measures
from tallybook.lesson.quiz.distractor_types import Distractor, QuestionContext
from tallybook.lesson.quiz.matrix_mistakes import compute_threshold_mistakes
from tallybook.lesson.quiz.partition_distractors import generate_multiclass_distractors, generate_partition_distractors
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import CELLS, Costs, Metric

_COUNT_METRICS = (*CELLS, "flagged", "positives", "negatives", "total")
_PROPORTION_METRICS = ("precision", "recall", "accuracy", "specificity", "fpr", "fnr", "npv", "f1", "prevalence")
_FACTOR_METRICS = ("lr_positive", "lr_negative", "odds_ratio", "lift")
_CLINICAL_NAMES = {"precision": "ppv", "recall": "sensitivity"}
_MAX_CUSTOM_METRICS, _MAX_INTERMEDIATE_VALUES = 4, 8


def generate_distractors(question: QuestionContext) -> Iterator[Distractor]:
    """Yield the likeliest first."""
    answer = question.answer
    if isinstance(answer.value, Undefined):
        reason = explain_undefined(answer.value, question.lesson.translations)
        message = question.describe_mistake("defined", reason=reason)
        yield from (Distractor[Number](value, message) for value in (0, 1))
    if isinstance(answer.owner, MulticlassMeasure):
        yield from generate_multiclass_distractors(question, answer.owner)
    elif isinstance(answer.owner, Measure) and answer.metric:
        yield from _generate_binary_distractors(question, answer.owner, answer.metric)
    yield from _generate_intermediate_value_distractors(question)
    if isinstance(answer.value, Ratio):
        yield from _generate_complement_and_reciprocal_distractors(question, answer.value)


def _generate_binary_distractors(question: QuestionContext, measure: Measure, metric: Metric) -> Iterator[Distractor]:
    for name, matrix in compute_threshold_mistakes(question.lesson, measure).items():
        yield Distractor(matrix.compute_metric(metric), question.describe_mistake(name))
    yield from _generate_other_metric_distractors(question, measure, metric, same_numerator=True)
    yield from generate_partition_distractors(question, measure, metric)
    if metric.depends_on(*CELLS):
        yield from _generate_other_measure_distractors(question, measure, metric, on_same_rows=True)
        yield from _generate_other_measure_distractors(question, measure, metric, on_same_rows=False)
    for distractor in _generate_other_metric_distractors(question, measure, metric, same_numerator=False):
        if not any(evaluate_comparison(distractor.value, "==", value) for value in (0, 1)):  # many mistakes give these
            yield distractor


def _generate_other_metric_distractors(
    question: QuestionContext, measure: Measure, metric: Metric, same_numerator: bool
) -> Iterator[Distractor]:
    """With `same_numerator`, such as recall for precision."""
    for other in _list_confusable_metrics(metric, question.answer, question.lesson):
        has_same_numerator = other.is_proportion and _get_numerator_cells(other) == _get_numerator_cells(metric)
        if has_same_numerator != same_numerator or not _is_disclosure_allowed(question, measure, other):
            continue
        message, fraction_message = question.describe_mistake("other", other), ""
        if other.is_proportion and other.undefined_reason and other.undefined_reason != metric.undefined_reason:
            divisor = question.lesson.translations.translate(f"divisor.{other.undefined_reason}.name")
            fraction_message = question.describe_mistake("divisor", other, divisor=divisor)
        yield Distractor(measure.confusion_matrix.compute_metric(other), message, fraction_message)


@lru_cache(maxsize=64)
def _get_numerator_cells(metric: Metric) -> tuple[str, ...]:
    return metric.find_cells(metric.fraction_parts[0])


def _list_confusable_metrics(metric: Metric, answer: ResolvedValue, lesson: Lesson) -> list[Metric]:
    if metric.cell_weights:
        names: tuple[str, ...] = _COUNT_METRICS
    elif metric.canonical_name in _FACTOR_METRICS:
        names = _FACTOR_METRICS
    else:
        names = () if isinstance(answer.value, int | float | Fraction) else _PROPORTION_METRICS
    if metric.name in _CLINICAL_NAMES.values():
        names = tuple(_CLINICAL_NAMES.get(name, name) for name in names)
    custom_names = islice(lesson.spec.metrics, _MAX_CUSTOM_METRICS)
    operands = (operand for operand in metric.inputs.values() if operand.is_proportion)  # such as the precision in lift
    return list(
        dict.fromkeys([*operands, *(other for name in (*names, *custom_names) if (other := lesson.metrics[name]))])
    )


def _generate_other_measure_distractors(
    question: QuestionContext, measure: Measure, metric: Metric, on_same_rows: bool
) -> Iterator[Distractor]:
    lesson = question.lesson
    for other in find_adjacent_measures(lesson, measure, on_same_rows):
        if not _is_disclosure_allowed(question, other, metric):
            continue
        if matrix := _compute_matrix_at_threshold(lesson, measure, other.threshold) if on_same_rows else None:
            assert matrix.threshold is not None
            threshold_text = lesson.create_formatter([other, measure]).format_score(matrix.threshold)
            message = question.describe_mistake("at_threshold", metric, threshold=threshold_text)
            yield Distractor(matrix.compute_metric(metric), message)
        elif other.title != other.name and (other.costs == measure.costs or not metric.depends_on(*Costs._fields)):
            # A bare name means nothing to a reader, and a value at other costs is not one that they computed.
            message = question.describe_mistake("of_measure", metric, title=other.title)
            yield Distractor(other.confusion_matrix.compute_metric(metric), message)


def _compute_matrix_at_threshold(
    lesson: Lesson, measure: Measure, threshold: float | None
) -> BinaryConfusionMatrix | None:
    """Return the matrix of the rows and costs of `measure` at another `threshold`, or None if there is none to show."""
    dataset = measure.dataset
    if dataset is None or threshold is None or measure.threshold in (None, threshold) or measure.has_expected_counts:
        return None
    if not lesson.leakage_guard.is_sweep_allowed(dataset):
        return None
    cells = dataset.scores.compute_confusion_matrix(threshold).cells
    return measure.confusion_matrix.replace_cells(*cells)._replace(threshold=threshold)


def _generate_intermediate_value_distractors(question: QuestionContext) -> Iterator[Distractor]:
    """Such as the odds, where the answer is `odds / (1 + odds)`."""
    lesson, formula = question.lesson, question.formula
    if isinstance(formula, NameExpr) and isinstance(named_value := lesson.results.get(formula.text), NamedValue):
        formula = named_value.formula
    for name in find_names(formula)[:_MAX_INTERMEDIATE_VALUES]:
        step = lesson.results.get(name.text)
        if isinstance(step, NamedValue) and not isinstance(value := step.resolved_value.value, str):
            yield Distractor(value, question.describe_mistake("step", name=step.name.replace("_", " ")))


def _generate_complement_and_reciprocal_distractors(question: QuestionContext, answer: Ratio) -> Iterator[Distractor]:
    if 0 <= answer.numerator <= answer.denominator and answer.unit is Unit.PROPORTION:
        fraction_message = question.describe_mistake("complement") if answer.is_row_proportion else ""
        complement = Ratio(answer.denominator - answer.numerator, answer.denominator, unit=answer.unit)
        yield Distractor(complement, question.describe_mistake("one_minus"), fraction_message)
    if answer.numerator > 0:
        yield Distractor(Ratio(answer.denominator, answer.numerator), question.describe_mistake("inverted"))


def _is_disclosure_allowed(question: QuestionContext, measure: Measure, metric: Metric) -> bool:
    """Return False if feedback would reveal another test result, or a peeked one beside an unpeeked answer."""
    provenance = question.lesson.get_provenance(measure, metric)
    if provenance.peeked and not question.answer.provenance.peeked:
        return False
    return measure is question.answer.owner or not provenance.is_from_test_rows
