"""The confidence interval of any value: its closed form if it has one, and otherwise the bootstrap."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from tallybook.expressions.ast import Expression, find_names
from tallybook.expressions.numbers import Undefined, Unit
from tallybook.expressions.parser import parse_expression
from tallybook.lesson.model.dependency_graph import METRIC_KEY_PREFIX
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import ResolvedValue
from tallybook.lesson.resolution.substitution import ScopedLesson
from tallybook.stats.intervals import ConfidenceInterval
lazy from tallybook.lesson.resampling.intervals import compute_bootstrap_intervals


class DeferredBootstrap:
    """Computes the interval of `tree` on its first call."""

    def __init__(self, lesson: Lesson, tree: Expression) -> None:
        self._lesson, self._tree = lesson, tree
        self._local_names = dict(lesson.local_names) if isinstance(lesson, ScopedLesson) else {}

    def __call__(self) -> ConfidenceInterval | Undefined:
        return self._interval

    @cached_property
    def _interval(self) -> ConfidenceInterval | Undefined:
        lesson = self._lesson.base if isinstance(self._lesson, ScopedLesson) else self._lesson
        if self._local_names:
            return compute_bootstrap_intervals(lesson, [self._tree], self._local_names)[0]
        return _get_bootstrap_intervals(lesson, [self._tree])[0]


def compute_field_intervals(
    lesson: Lesson, values: Sequence[ResolvedValue]
) -> list[ConfidenceInterval | Undefined | None]:
    """Return the intervals that a figure shows beside `values`, which are fields of results. A count has none."""
    trees = {index: _get_path(value) for index, value in enumerate(values) if _needs_bootstrap(value)}
    bootstrapped = dict(zip(trees, _get_bootstrap_intervals(lesson, trees.values()), strict=True))
    return [
        value.compute_interval()
        if value.compute_interval and not isinstance(value.value, Undefined)
        else bootstrapped.get(index)
        for index, value in enumerate(values)
    ]


def _needs_bootstrap(value: ResolvedValue) -> bool:
    is_count = value.quantity.unit is Unit.COUNT
    return not (value.compute_interval or is_count or isinstance(value.value, Undefined | str))


def _get_path(value: ResolvedValue) -> Expression:
    assert value.owner
    return parse_expression(".".join(filter(None, (value.owner.name, value.average_kind, value.field_name))))


def _get_bootstrap_intervals(lesson: Lesson, trees: Iterable[Expression]) -> list[ConfidenceInterval | Undefined]:
    """The cache key lists every name that `trees` use, so that a slider's stops share what they do not change."""
    if not (requested_trees := tuple(trees)):
        return []
    names = [name for tree in requested_trees for name in find_names(tree)]
    segments = [segment for name in names for segment in (*name.path, f"{METRIC_KEY_PREFIX}{name.path[-1]}")]
    key = ("bootstrap", requested_trees, *segments)
    return lesson.get_or_compute(key, lambda: compute_bootstrap_intervals(lesson, requested_trees))
