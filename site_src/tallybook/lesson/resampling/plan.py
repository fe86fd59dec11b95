"""What a resample must evaluate: expressions flattened into steps, and the results whose rows they read."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.ast import WILDCARD, Expression, LiteralExpr, NameExpr, OperationExpr, find_names
from tallybook.expressions.parser import parse_expression
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.dependency_graph import METRIC_KEY_PREFIX
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, NamedValue, ResolvedValue
from tallybook.lesson.resolution.paths import resolve_path
from tallybook.schema.parsers import SourceSpan
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE

RANKING_METRICS = ("auc", "average_precision")
type LocalNames = Mapping[str, object]
"""A table row's variables and earlier columns, in order of definition."""


class DirectLeaf(NamedTuple):
    """A metric of one confusion matrix, or a ranking metric. It is computed straight from a resample's counts."""

    resolved: ResolvedValue
    dataset: Dataset
    root_name: str


class ResamplingPlan:
    """`steps` are evaluated in order. Each may name earlier steps and `leaves`, by names that no lesson can have."""

    def __init__(self, lesson: Lesson, is_threshold_fixed: Callable[[Result], bool]) -> None:
        """`is_threshold_fixed` says whether a measure or rule keeps its threshold in every resample."""
        self.lesson, self._is_threshold_fixed = lesson, is_threshold_fixed
        self.steps: dict[str, Expression] = {}
        self.leaves: dict[str, DirectLeaf] = {}
        self.substituted: dict[str, Result] = {}
        """The results to replace in each resample, for the paths that are not `leaves`."""
        self.reevaluated: dict[str, Result] = {}
        """The results that are evaluated again from their definitions."""
        self.reads_single_rows = False
        self.class_pair_count = 0
        """The number of AUCs that `pairwise_auc` computes in each resample."""
        self._step_names: dict[tuple[str, int], str] = {}
        self._visited: set[tuple[str, frozenset[str]]] = set()

    def add_expression(self, tree: Expression, local_names: LocalNames = frozendict()) -> str:
        """Return the name of the step that computes `tree`."""
        rewritten = self._rewrite(tree, local_names)
        self.steps[name := f"step {len(self.steps)}"] = rewritten
        return name

    def list_inputs(self) -> dict[str, Result]:
        """Return the datasets, measures and rules whose rows or counts are read."""
        roots = {leaf.root_name: self.lesson.get_result(leaf.root_name) for leaf in self.leaves.values()}
        return {name: root for name, root in roots.items() if isinstance(root, Result)} | self.substituted

    def _rewrite(self, tree: Expression, local_names: LocalNames) -> Expression:
        if isinstance(tree, LiteralExpr):
            return tree
        if isinstance(tree, OperationExpr):
            return tree._replace(operands=tuple(self._rewrite(operand, local_names) for operand in tree.operands))
        root_name = tree.path[0] or ""
        root = local_names.get(root_name) or self.lesson.get_result(root_name)
        if isinstance(root, NamedValue):
            return self._rewrite_value(tree, root, local_names)
        path = _expand_local_names(tree, local_names)
        if class_metrics := self._expand_macro_average(path):
            return self._rewrite(OperationExpr("mean", class_metrics), {})
        if leaf := self._make_direct_leaf(path):
            if "classes" in path.path[1:-1:2]:  # its cells are those of the whole dataset, so all classes share draws
                self._visit_path(path)
            self.leaves[name := f"leaf {path.path}"] = leaf
            return NameExpr((name,), tree.text)
        self._visit_path(path)
        return path

    def _rewrite_value(self, name: NameExpr, value: NamedValue, local_names: LocalNames) -> Expression:
        if value.name in self.steps:
            return NameExpr((value.name,), name.text)
        number = value.resolved_value.value
        if not value.resolved_value.provenance.is_from_sample and not isinstance(number, str):
            return LiteralExpr(number, name.text)
        order = list(local_names)
        earlier = order[: order.index(name.text)] if name.text in local_names else []
        if (key := (name.text, id(value))) not in self._step_names:
            self._step_names[key] = self.add_expression(value.formula, {each: local_names[each] for each in earlier})
        return NameExpr((self._step_names[key],), name.text)

    def _expand_macro_average(self, name: NameExpr) -> tuple[NameExpr, ...]:
        """If `name` is a macro average of a ranking metric, return that metric of each class: a `DirectLeaf`."""
        root_name, field = name.path[0] or "", name.path[-1]
        if name.path[1:-1] != ("macro",) or field not in RANKING_METRICS:
            return ()
        return tuple(name._replace(path=(root_name, "classes", each, field)) for each in self._list_classes(root_name))

    def _list_classes(self, root_name: str) -> Sequence[str]:
        """Return the classes that get a `DirectLeaf`: none in a small dataset, whose values stay exact fractions."""
        root = self.lesson.get_result(root_name)
        if not isinstance(root, Dataset) or root.rows.row_count <= MAX_PURE_PYTHON_SIZE:
            return ()
        return root.rows.predicted_classes.class_names if root.rows.predicted_classes else ()

    def _make_direct_leaf(self, name: NameExpr) -> DirectLeaf | None:
        root_name, *partitions, field = (*name.path, None) if len(name.path) == 1 else name.path
        is_class = partitions[::2] == ["classes"] and partitions[-1] in self._list_classes(root_name or "")
        if WILDCARD in (*partitions, field) or not (is_class or partitions[::2] in ([], ["groups"])):
            return None
        (resolved,) = resolve_path(self.lesson, name)
        owner = resolved.owner if isinstance(resolved, ResolvedValue) else None
        if not (isinstance(resolved, ResolvedValue) and owner and owner.dataset and owner.dataset.has_scores):
            return None
        leaf = DirectLeaf(resolved, owner.dataset, root_name or "")
        if isinstance(owner, Dataset):
            return leaf if field in RANKING_METRICS else None
        root = self.lesson.get_result(leaf.root_name)
        if not (isinstance(owner, Measure) and resolved.metric and isinstance(root, Result)):
            return None
        if root.threshold is None or not self._is_threshold_fixed(root):
            return None
        has_data_constants = any(
            provenance.is_from_sample
            for step in resolved.metric.evaluation_order
            if (provenance := self.lesson.metric_provenance.get(step))
        )
        return None if has_data_constants or owner.dataset.rows.unretrieved_count else leaf

    def _visit_path(self, name: NameExpr) -> None:
        self.reads_single_rows |= _reads_single_rows(name)
        if name.path[-1] == "pairwise_auc" and isinstance(root := self.lesson.get_result(name.path[0] or ""), Dataset):
            classes = root.rows.predicted_classes
            self.class_pair_count += math.perm(len(classes.class_names), 2) if classes else 0
        paired_names = (segment for preceding, segment in pairwise(name.path) if preceding == "vs")
        self._visit_keys([name.path[0], *paired_names, f"{METRIC_KEY_PREFIX}{name.path[-1]}"])

    def _visit_keys(self, keys: Iterable[str | None]) -> None:
        lesson, graph = self.lesson, self.lesson.graph
        stack = [(key, frozenset[str]()) for key in keys if key]
        while stack:
            key, varied_keys = entry = stack.pop()
            if entry in self._visited or key not in graph.definitions:
                continue
            self._visited.add(entry)
            definition = graph.definitions[key]
            result = None if key.startswith(METRIC_KEY_PREFIX) else lesson.get_result(key)
            if isinstance(result, Result) and key not in varied_keys and self._is_substituted(result):
                self.substituted[key] = result
                continue
            if result and (table := lesson.spec.tables.get(definition.name)) and table.resample:
                message = f"this value uses the resampled table {quote_code(key)}, so it cannot be resampled again"
                raise ContentError(message, "For a range of a resampled column, use `quantile(x, 0.025)` and `0.975`.")
            if isinstance(result, Result):
                self.reevaluated[key] = result
            self.reads_single_rows |= any(map(_reads_single_rows, _list_formula_names(lesson, key)))
            if key not in lesson.substituted_names:
                varied_keys |= graph.find_affected_keys(definition.varied_names) - {key}
                stack += [(dependency, varied_keys) for dependency in definition.dependencies]

    def _is_substituted(self, result: Result) -> bool:
        if isinstance(result, Dataset):
            return True
        if result.dataset:
            return result.threshold is not None and self._is_threshold_fixed(result)
        is_measure = result.name in self.lesson.spec.measures
        return is_measure and not (result.provenance.is_from_sample or result.provenance.from_expected_counts)


def _expand_local_names(name: NameExpr, local_names: LocalNames) -> NameExpr:
    """Replace each loop variable in the path with its result's own path: `region` is `half.groups.north`."""
    path: list[str | None] = []
    for preceding, segment in pairwise(("vs", *name.path)):
        result = local_names.get(segment or "") if preceding == "vs" else None
        expansion = parse_expression(result.name) if isinstance(result, Result) else None
        path += expansion.path if isinstance(expansion, NameExpr) else [segment]
    return name._replace(path=tuple(path))


def _reads_single_rows(name: NameExpr) -> bool:
    """Whether the path can tell apart two rows that have the same labels and predictions."""
    return "rows" in name.path or "columns" in name.path


def _list_formula_names(lesson: Lesson, key: str) -> list[NameExpr]:
    name = lesson.graph.definitions[key].name
    spec, spans = lesson.spec, list[SourceSpan]()
    if key.startswith(METRIC_KEY_PREFIX) and (metric := spec.metrics.get(name)):
        spans = [metric.formula]
    elif isinstance(value := spec.values.get(name), SourceSpan):
        spans = [value]
    elif measure := spec.measures.get(name):
        spans = list(measure.expressions)
    elif table := spec.tables.get(name):
        spans = [column.formula for column in table.columns.values()]
    return [operand for span in spans for operand in find_names(span.tree)]
