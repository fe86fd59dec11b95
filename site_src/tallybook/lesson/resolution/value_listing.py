"""Enumerates the values that a lesson can reference."""

import re
from collections.abc import Collection, Iterator
from fractions import Fraction

from tallybook.diagnostics import AlreadyReportedError, ContentError
from tallybook.documents.nodes import MappingNode, Node, ScalarNode, SequenceNode
from tallybook.expressions.evaluator import apply_operator
from tallybook.expressions.numbers import Number
from tallybook.expressions.parser import quote_path_segment
from tallybook.lesson.formatting.number_formats import ScalarValue
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import NamedValue, ResolvedValue
from tallybook.lesson.model.table import Table, Vector
from tallybook.lesson.resolution.fields import build_namespace
from tallybook.lesson.resolution.namespace import PathNamespace, PathTarget
from tallybook.schema.lesson import LessonSpec
from tallybook.stats.averages import AVERAGING_METHODS
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix

MAX_LISTED_MEMBERS = 1_000
_PARTITION_FIELDS = ("groups", "bins", "classes")
_BINNED_PATH_PATTERN = re.compile(r"(?<![\w-])([\w-]+)(?:\.groups\.[^.]+)?\.(?:bins|calibration_error)(?![\w-])")

type _Entries = list[tuple[str, ScalarValue | None]]
"""Paths and their values. None stands for a collection of over `MAX_LISTED_MEMBERS` members."""


def walk_values(lesson: Lesson, path: str, target: PathTarget | NamedValue, only_field: str = "") -> _Entries:
    """Return the values at or under `path`. `only_field` restricts them to one field."""
    if isinstance(target, PathNamespace):
        return _walk_fields(lesson, path, target, target.field_names, only_field)
    if isinstance(target, (NamedValue, ResolvedValue)):
        return [(path, (target.resolved_value if isinstance(target, NamedValue) else target).value)]
    if isinstance(target, (Table, Vector)):
        return _walk_cells(path, target, only_field) if isinstance(target, Table) else []
    namespace = build_namespace(lesson, target)
    fields = _exclude_unlisted_fields(lesson, namespace.field_names, is_nested="." in path)
    return _walk_fields(lesson, path, namespace, fields, only_field, target.binary_matrix)


def _walk_fields(
    lesson: Lesson,
    path: str,
    namespace: PathNamespace,
    fields: Collection[str],
    only_field: str,
    matrix: BinaryConfusionMatrix | None = None,
) -> _Entries:
    """A metric is computed straight from `matrix`, since a listing needs no provenance or confidence interval."""
    kind = namespace.member_kind
    if kind and len(fields) > MAX_LISTED_MEMBERS:
        return [(path, None)]
    if only_field and not kind:
        fields = [field for field in fields if field in (only_field, *_PARTITION_FIELDS, *AVERAGING_METHODS)]
    entries: _Entries = []
    for field in fields:
        child_path = f"{path}.{quote_path_segment(field) if kind and kind != 'row' else field}"
        try:
            if matrix and field in lesson.metrics:
                entries.append((child_path, matrix.compute_metric(lesson.get_metric(field))))
            elif isinstance(child := namespace.resolve_field(field), ResolvedValue):
                entries.append((child_path, child.value))
            elif child:
                entries += walk_values(lesson, child_path, child, only_field)
        except ContentError, AlreadyReportedError:  # such as the Brier score of scores above 1
            continue
    return entries


def _walk_cells(path: str, table: Table, only_column: str) -> _Entries:
    columns = [column for column in table.columns.values() if only_column in ("", column.name)]
    keys = enumerate(map(quote_path_segment, table.row_keys) if columns else ())
    return [(f"{path}.rows.{key}.{each.name}", each.cells[index].value) for index, key in keys for each in columns]


def summarize_columns(table: Table) -> Iterator[tuple[str, Number]]:
    """Yield the median and the central 95% range of each column, with the expression that gives each."""
    for name, column in table.columns.items():
        for probability in ("0.025", "0.5", "0.975"):
            value = apply_operator("quantile", [*column.numbers, Fraction(probability)])
            yield f"quantile({table.name}.{name}, {probability})", value


def find_values_by_field(lesson: Lesson, field: str) -> Iterator[tuple[str, Number]]:
    """Yield `(path, value)` for each number whose path ends in `field`, such as `recall`."""
    for name, result in lesson.results.items():
        for path, value in walk_values(lesson, name, result, field) if result else ():
            if path.rpartition(".")[2] == field and isinstance(value, Number):
                yield path, value


def _exclude_unlisted_fields(lesson: Lesson, fields: Collection[str], is_nested: bool) -> list[str]:
    """Pairs of results, and nested rows and partitions, are unbounded."""
    excluded = {"vs", "rows", "cells", *_PARTITION_FIELDS} if is_nested else {"vs"}
    if "bins" in fields and not lesson.get_or_compute("uses bins", lambda: uses_bins(lesson.spec)):
        excluded.add("bins")  # every dataset with scores has ten by default
    return [field for field in fields if field not in excluded]


def uses_bins(spec: LessonSpec) -> bool:
    """Return whether a dataset sets `bins`, a block is `calibration`, or a path into a dataset depends on its bins."""
    if any(dataset and dataset.bins for dataset in spec.data.values()):
        return True
    source = spec.node.document.text
    stack: list[Node] = [spec.node] if "calibration" in source or ".bins" in source else []
    visited_ids = set()  # YAML aliases may repeat a node
    while stack:
        if id(node := stack.pop()) in visited_ids:
            continue
        visited_ids.add(id(node))
        if isinstance(node, MappingNode) and "calibration" in node:
            return True
        has_binned_field = isinstance(node, ScalarNode) and (".bins" in node or ".calibration_error" in node)
        if has_binned_field and any(name in spec.data for name in _BINNED_PATH_PATTERN.findall(str(node))):
            return True
        stack += node.values() if isinstance(node, MappingNode) else node if isinstance(node, SequenceNode) else ()
    return False
