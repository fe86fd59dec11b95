"""A lesson's definitions in dependency order, and which of them a substitution affects."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from tallybook.documents.nodes import ScalarNode
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.results import NamedValue
from tallybook.stats.metric_registry import Metric
lazy from tallybook.lesson.model.lesson import Lesson

METRIC_KEY_PREFIX = "the metric "
"""Separates the keys of metrics from those of results, which may have the same names."""

type _Evaluator = Callable[[Lesson], Result | NamedValue | Metric]


class Definition(NamedTuple):
    name: ScalarNode
    dependencies: list[str]
    """Keys. One that names no definition is ignored."""
    evaluate: _Evaluator
    varied_names: frozenset[str] = frozenset()
    """The values that a table substitutes in every row, so that its result does not depend on them."""
    variable_dependencies: tuple[str, ...] = ()
    """The `dependencies` of a table's variables, which are evaluated before anything is substituted."""


class DependencyGraph:
    def __init__(self, definitions: Mapping[str, Definition]) -> None:
        """`definitions` must be in topological order."""
        self.definitions = definitions
        self._order = {key: index for index, key in enumerate(definitions)}
        self._affected_keys_cache: dict[tuple[frozenset[str], frozenset[str]], frozenset[str]] = {}

    def find_affected_keys(self, changed: frozenset[str], fixed: frozenset[str] = frozenset()) -> frozenset[str]:
        """Return `changed` and its transitive dependents. A key in `fixed` has no dependencies."""
        if (changed, fixed) not in self._affected_keys_cache:
            affected = set(changed)
            for key, (_, dependencies, _, varied_names, variable_dependencies) in self.definitions.items():
                if key in fixed or affected.isdisjoint(dependencies):
                    continue
                if (
                    not varied_names
                    or not affected.isdisjoint(variable_dependencies)
                    or not changed.isdisjoint(self.sort_dependencies(dependencies, affected - varied_names))
                ):
                    affected.add(key)
            self._affected_keys_cache[changed, fixed] = frozenset(affected)
        return self._affected_keys_cache[changed, fixed]

    def sort_dependencies(self, keys: Iterable[str], candidates: Collection[str]) -> list[str]:
        """Return the `candidates` that are reachable from `keys` through other `candidates`, dependencies first."""
        reached: set[str] = set()
        stack = list(keys)
        while stack:
            if (key := stack.pop()) in candidates and key in self.definitions and key not in reached:
                reached.add(key)
                stack += self.definitions[key].dependencies
        return sorted(reached, key=self._order.__getitem__)
