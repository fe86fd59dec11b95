"""Resolves a dotted path to a value, a result or a namespace."""

from collections.abc import Iterable, Iterator

from tallybook import limits
from tallybook.diagnostics import AlreadyReportedError, ContentError, format_suggestion, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.ast import WILDCARD, NameExpr
from tallybook.expressions.parser import quote_path_segment
from tallybook.lesson.formatting.metric_labels import suggest_metric_name
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import MINUS_HINT, Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, NamedValue, ResolvedValue, ThresholdSelection
from tallybook.lesson.model.table import Table, Vector
from tallybook.lesson.resolution.fields import build_namespace, resolve_field
from tallybook.lesson.resolution.namespace import PathNamespace, PathTarget
from tallybook.schema.parsers import SourceSpan


def resolve_path(lesson: Lesson, name: NameExpr) -> list[PathTarget]:
    """Return one target, or any number if `name` has a `*`."""
    try:
        root = lesson.get_result(name.path[0] or "")
        targets: list[PathTarget] = [root.resolved_value if isinstance(root, NamedValue) else root]
        for segment in name.path[1:]:
            parents, targets = targets, []
            for parent in parents:
                if segment and isinstance(parent, Result) and (child := resolve_field(lesson, parent, segment)):
                    targets.append(child)  # without listing the fields, as a namespace does
                else:
                    targets += _resolve_path_segment(_require_namespace(lesson, parent, name), segment)
    except ContentError as error:
        error.offset = name.start
        raise
    return targets


def resolve_path_operands(lesson: Lesson, name: NameExpr) -> list[ResolvedValue | Vector]:
    values = []
    for target in resolve_path(lesson, name):
        if not isinstance(target, (ResolvedValue, Vector)):
            example = next(iter(_require_namespace(lesson, target, name).field_names), "total")
            hint = f"Add a field after a dot, such as `{name.text}.{quote_path_segment(example)}`."
            raise ContentError(f"{quote_code(name.text)} is not one value", hint, offset=name.start)
        values.append(target)
    return values


def resolve_results[R: Result](
    lesson: Lesson, node: ScalarNode, types: tuple[type[R], ...], caller_name: str
) -> list[R]:
    """Resolve `node`. A rule converts to its measure, and `loans.groups` expands to each group."""
    span = SourceSpan(node, node)
    with span.locate_errors():
        name = span.tree
        if not isinstance(name, NameExpr):
            raise ContentError(f"{quote_code(node)} cannot be a name", "Name a dataset, a rule or a measure.")
        if len(name.path) == 1:  # if it is undefined, suggest only the types that are accepted here
            lesson.get_result(name.path[0] or "", (*types, ThresholdSelection) if Measure in types else types)
        targets = _resolve_and_expand_path(lesson, name)
        return [_require_result_type(lesson, target, node, types, caller_name) for target in targets]


def resolve_single_result[R: Result](
    lesson: Lesson, node: ScalarNode, types: tuple[type[R], ...], caller_name: str
) -> R:
    results = resolve_results(lesson, node, types, caller_name)
    if len(results) != 1:
        message = f"{caller_name} takes one name, but {quote_code(node)} stands for {len(results)}"
        raise ContentError(message, f"Name one of them, such as `{results[0].name}`.", node)
    return results[0]


def try_resolve_paths(lesson: Lesson, nodes: Iterable[ScalarNode]) -> list[PathTarget]:
    """Resolve `nodes` to choose a figure type. On an error return nothing, since that figure reports it."""
    try:
        trees = [SourceSpan(node, node).tree for node in nodes]
        names = [tree for tree in trees if isinstance(tree, NameExpr)]
        return [target for name in names for target in _resolve_and_expand_path(lesson, name)]
    except ContentError, AlreadyReportedError:
        return []


def _resolve_and_expand_path(lesson: Lesson, name: NameExpr) -> list[PathTarget]:
    targets = resolve_path(lesson, name)
    namespace = targets[0] if len(targets) == 1 else None
    if isinstance(namespace, PathNamespace) and namespace.member_kind in ("group", "bin", "class"):
        return list(_resolve_path_segment(namespace, WILDCARD))
    return targets


def _require_namespace(lesson: Lesson, target: PathTarget, name: NameExpr) -> PathNamespace:
    if isinstance(target, (ResolvedValue, Vector)):
        hint = MINUS_HINT if "-" in name.text else "End the name there."
        raise ContentError(f"{quote_code(name.text)} goes on after it has reached a value", hint)
    return target if isinstance(target, PathNamespace) else build_namespace(lesson, target)


def _resolve_path_segment(namespace: PathNamespace, segment: str | None) -> Iterator[PathTarget]:
    if segment is WILDCARD and namespace.member_kind in ("", "column"):
        hint = "A `*` stands for every group, class or bin, as in `mean(loans.groups.*.auc)`. To multiply, add spaces."
        raise ContentError(f"`*` cannot follow {quote_code(namespace.path)}", hint)
    if segment is WILDCARD and len(namespace.field_names) > limits.MAX_WILDCARD_MATCHES:
        match_count, limit = len(namespace.field_names), limits.MAX_WILDCARD_MATCHES
        message = f"`*` stands for {match_count:,} values here, past the limit of {limit:,}"
        raise ContentError(message, "Name a value of the whole dataset instead.")
    for field in namespace.field_names if segment is None else [segment]:
        if (target := namespace.resolve_field(field)) is None:
            raise _make_unknown_field_error(namespace, field)
        yield target


def _make_unknown_field_error(namespace: PathNamespace, field: str) -> ContentError:
    if namespace.member_kind in ("", "column") and field.partition("-")[0] in namespace.field_names:
        hint = MINUS_HINT
    elif namespace.member_kind:
        hint = format_suggestion(quote_path_segment(field), map(quote_path_segment, namespace.field_names))
    else:
        hint = suggest_metric_name(field, namespace.field_names, f"{namespace.path}.")
    message = f"{quote_code(namespace.path)} has no {namespace.member_kind or 'value'} called {quote_code(field)}"
    return ContentError(message, hint)


def _require_result_type[R: Result](
    lesson: Lesson, target: PathTarget, node: str, types: tuple[type[R], ...], caller_name: str
) -> R:
    if isinstance(target, ThresholdSelection) and ThresholdSelection not in types and Measure in types:
        target = target.to_measure()
    if isinstance(target, types):
        return target
    spec = lesson.spec
    sections: dict[type, Iterable[str]] = {Dataset: spec.data, ThresholdSelection: spec.rules, Measure: spec.measures}
    sections[Table] = spec.tables
    candidates = [name for result_type in types for name in sections.get(result_type, ())]
    hint = format_suggestion(node, candidates, fallback="Define one first.")
    if isinstance(target, Dataset) and Measure in types:
        threshold = ", threshold: 0.5" * target.has_scores
        hint = f"Add a measure such as `half: {{data: {target.name}{threshold}}}` under `measures`, and name that."
    if isinstance(target, MulticlassMeasure) and Measure in types:
        example = f"{target.name}.classes.{quote_path_segment(target.matrix.classes[0])}"
        hint = f"Name a one-vs-rest measure, such as `{example}`."
    expected = " or ".join(result_type.description for result_type in types if result_type in sections)
    actual = target.description if isinstance(target, Result) else "not one"
    raise ContentError(f"{caller_name} needs {expected}, but {quote_code(node)} is {actual}", hint)
