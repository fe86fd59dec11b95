"""Distractors from confusing one class, group or average with another."""

from collections.abc import Iterator

from tallybook.expressions.ast import NameExpr
from tallybook.expressions.parser import parse_expression
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure
from tallybook.lesson.quiz.distractor_types import Distractor, QuestionContext
from tallybook.lesson.resolution.namespace import PathNamespace
from tallybook.lesson.resolution.paths import resolve_path
from tallybook.stats.averages import AVERAGING_METHODS, compute_average
from tallybook.stats.metric_registry import CELLS, METRICS, Metric
from tallybook.stats.multiclass import MULTICLASS_METRICS

_MAX_PARTITIONS = 8
_COMMONLY_AVERAGED_METRICS = ("precision", "recall", "f1")


def generate_multiclass_distractors(question: QuestionContext, measure: MulticlassMeasure) -> Iterator[Distractor]:
    """Another average; accuracy for kappa; macro recall for macro precision; one class's value for the average."""
    metric, kind = question.answer.metric, question.answer.average_kind
    if metric:
        yield from (_build_average_distractor(question, measure, other, metric) for other in AVERAGING_METHODS)
    if question.answer.field_name == "total":
        return
    for name in ("accuracy",) if kind else ("accuracy", "balanced_accuracy", "kappa", "mcc"):
        yield Distractor(MULTICLASS_METRICS[name](measure.matrix), question.describe_mistake("other", METRICS[name]))
    if kind and metric:
        for name in _COMMONLY_AVERAGED_METRICS:
            if question.lesson.metrics[name] is METRICS[name]:  # not shadowed by a custom metric
                yield _build_average_distractor(question, measure, kind, METRICS[name])
        for name in measure.matrix.classes[:_MAX_PARTITIONS]:
            message = question.describe_mistake("of_measure", metric, title=name)
            yield Distractor(measure.matrix.one_vs_rest[name].compute_metric(metric), message)


def generate_partition_distractors(question: QuestionContext, measure: Measure, metric: Metric) -> Iterator[Distractor]:
    """The whole dataset, a sibling group or class, or an average. All share one threshold, so no test result leaks."""
    parent, siblings = _find_parent_and_siblings(question.lesson, measure)
    if metric.depends_on(*CELLS):
        if whole_matrix := parent and parent.binary_matrix:
            yield Distractor(whole_matrix.compute_metric(metric), question.describe_mistake("whole", metric))
        key = "another_group" if whole_matrix else "of_measure"  # a group is unnamed, as the lesson may never name it
        for sibling in siblings:
            message = question.describe_mistake(key, metric, title=sibling.title)
            yield Distractor(sibling.confusion_matrix.compute_metric(metric), message)
    if isinstance(parent, MulticlassMeasure) and measure.positive_class_index is not None:
        yield from (_build_average_distractor(question, parent, kind, metric) for kind in AVERAGING_METHODS)


def _find_parent_and_siblings(lesson: Lesson, measure: Measure) -> tuple[Result | None, list[Measure]]:
    """For `half.groups.north`, return `half` and the groups nearest to `north`."""
    name = parse_expression(measure.name) if "." in measure.name else None
    if not isinstance(name, NameExpr) or len(name.path) < 3 or name.path[-2] == "top":  # `top.K` is no partition
        return None, []
    (parent,), (namespace,) = (resolve_path(lesson, name._replace(path=name.path[:end])) for end in (-2, -1))
    assert isinstance(namespace, PathNamespace)
    names = list(namespace.field_names)
    start = max(0, names.index(name.path[-1] or "") - _MAX_PARTITIONS // 2)
    window = map(namespace.resolve_field, names[start : start + _MAX_PARTITIONS + 1])
    siblings = [sibling for sibling in window if isinstance(sibling, Measure)]
    return parent if isinstance(parent, Result) else None, siblings


def _build_average_distractor(
    question: QuestionContext, measure: MulticlassMeasure, kind: str, metric: Metric
) -> Distractor:
    meaning = question.lesson.translations.translate(f"average.{kind}.meaning")
    message = f"{question.describe_mistake(kind, metric)} {meaning}"
    return Distractor(compute_average(kind, metric, measure.matrix.one_vs_rest), message)
