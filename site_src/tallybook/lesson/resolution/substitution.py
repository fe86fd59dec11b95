"""Evaluates a lesson again with some names substituted: the operation behind variants, tables and sliders."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy

from tallybook.diagnostics import AlreadyReportedError, ContentError
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dependency_graph import METRIC_KEY_PREFIX
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import NamedValue
from tallybook.stats.metric_registry import Metric


class SubstitutedLesson(Lesson):
    """`base` with other results for some names. Their dependents are evaluated on first use.

    Everything else is shared with `base`, including the leakage guard, which therefore sees every evaluation.
    Read results with `get_result` and `get_metric`: in `results`, a name that is still pending is None.
    """

    def __init__(
        self,
        base: Lesson,
        substitutions: Mapping[str, Result | NamedValue],
        redrawn_names: frozenset[str] = frozenset(),
    ) -> None:
        """`redrawn_names` are evaluated again from their own definitions."""
        vars(self).update(vars(base))
        self._base, self._cache, self._loader = base, {}, None
        changed = redrawn_names.union(substitutions)
        self.substituted_names = base.substituted_names.union(substitutions)
        self.affected_keys = self.graph.find_affected_keys(changed, base.substituted_names)
        self._replaces_rows = any(
            name in self.spec.data or isinstance(substitutions.get(name), Result) for name in changed
        )
        self._errors: dict[str, ContentError] = {}
        self.results, self.metrics = base.results | dict(substitutions), base.metrics.copy()
        self.metric_provenance = base.metric_provenance.copy()
        self.pending_keys: set[str] = set()
        self.invalidate_keys(self.affected_keys.difference(substitutions))

    def invalidate_keys(self, keys: Iterable[str]) -> None:
        """Mark `keys`, but not their dependents, as pending."""
        for key in keys:
            self.pending_keys.add(key)
            if key in self.results:
                self.results[key] = None

    def evaluate_definition(self, key: str) -> None:
        self.pending_keys.discard(key)
        try:
            super().evaluate_definition(key)
        except ContentError, AlreadyReportedError:
            if key.startswith(METRIC_KEY_PREFIX):
                self.metrics[key.removeprefix(METRIC_KEY_PREFIX)] = None
            raise

    def get_result(self, name: str, types: tuple[type, ...] = (object,)) -> Result | NamedValue:
        if result := self.results.get(name):
            return result
        if name not in self.affected_keys and name not in self.pending_keys:
            return self._base.get_result(name, types)
        self._require_key(name)
        return super().get_result(name, types)

    def get_metric(self, name: str) -> Metric:
        if (key := METRIC_KEY_PREFIX + name) in self.affected_keys or key in self.pending_keys:
            self._require_key(key)
        elif self.metrics[name] and name in self.spec.metrics:
            self.metrics[name] = metric = self._base.get_metric(name)  # it may have been pending in `base`
            for step in metric.evaluation_order:
                if step in self._base.metric_provenance:
                    self.metric_provenance[step] = self._base.metric_provenance[step]
        return super().get_metric(name)

    def has_cached(self, key: Hashable) -> bool:
        return key in self._cache or self._base.has_cached(key)

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Use the cache of `base`, unless `key` names an affected result or would keep substituted rows in memory."""
        is_shared = isinstance(key, tuple) and not any(
            isinstance(part, str) and part.partition(".")[0] in self.affected_keys for part in key
        )
        if is_shared and (not self._replaces_rows or self._base.has_cached(key)):
            return self._base.get_or_compute(key, compute)
        return super().get_or_compute(key, compute)

    def _require_key(self, key: str) -> None:
        """Evaluate `key` if it is pending, and raise its error. Dependencies go first, to avoid deep recursion."""
        for pending_key in self.graph.sort_dependencies([key], self.pending_keys) if key in self.pending_keys else ():
            try:
                if pending_key in self.pending_keys:
                    self.evaluate_definition(pending_key)
            except ContentError as error:
                error.origin = error.origin or self.graph.definitions[pending_key].name
                self._errors[pending_key] = error
            except AlreadyReportedError:
                pass
        if key in self._errors:
            raise copy(self._errors[key])


class ScopedLesson(Lesson):
    """`base` with `local_names`, such as loop variables. They hide names of `base` from expressions, not from it."""

    def __init__(self, base: Lesson, local_names: dict[str, Result | NamedValue | ContentError]) -> None:
        """An error among `local_names` is raised where its name is used."""
        vars(self).update(vars(base))
        self.base, self.local_names = base, local_names

    def get_result(self, name: str, types: tuple[type, ...] = (object,)) -> Result | NamedValue:
        if isinstance(result := self.local_names.get(name), ContentError):
            raise copy(result)
        return result or self.base.get_result(name, types)

    def get_metric(self, name: str) -> Metric:
        return self.base.get_metric(name)

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        return self.base.get_or_compute(key, compute)
