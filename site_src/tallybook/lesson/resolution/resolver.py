"""Resolves a lesson's definitions in dependency order."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from tallybook.diagnostics import ContentError, Diagnostics, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.ast import find_names
from tallybook.lesson.leakage.guard import LeakageGuard
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.dependency_graph import METRIC_KEY_PREFIX, Definition, DependencyGraph
from tallybook.lesson.model.lesson import Lesson, normalize_metric_name
from tallybook.lesson.model.results import NamedValue
from tallybook.lesson.model.table import Vector
from tallybook.lesson.resolution.definitions import resolve_measure, resolve_rule
from tallybook.lesson.resolution.paths import resolve_single_result
from tallybook.lesson.resolution.substitution import SubstitutedLesson
from tallybook.lesson.resolution.values import evaluate_value_or_vector
from tallybook.schema.datasets import DatasetSpec
from tallybook.schema.parsers import SourceSpan
from tallybook.schema.tables import TableSpec, list_series_spans
lazy from tallybook.lesson.resolution.custom_metrics import build_custom_metric
lazy from tallybook.lesson.resolution.series import draw_random_value
lazy from tallybook.lesson.resolution.tables import resolve_table


def build_dependency_graph(lesson: Lesson, diagnostics: Diagnostics) -> None:
    """Set `lesson.graph`, and report duplicate names and cycles."""
    duplicates = _declare_names(lesson, diagnostics)
    definitions: dict[str, Definition] = {}
    for section in (_iter_dataset_definitions(lesson), _iter_computed_definitions(lesson)):
        unique = {key: definition for key, definition in section if key not in duplicates}
        definitions |= {str(key): unique[key] for key in _sort_topologically(unique, diagnostics)}
    lesson.graph = DependencyGraph(definitions)
    lesson.sample_dependent_names = lesson.graph.find_affected_keys(lesson.spec.drawn_names)


def evaluate_lesson(lesson: Lesson, diagnostics: Diagnostics) -> None:
    _evaluate_definitions(lesson, lesson.graph.definitions, diagnostics)


def redraw_lesson(first_draw: Lesson, draw_seed: str, diagnostics: Diagnostics) -> Lesson:
    """Return `first_draw` with the samples and random values of `draw_seed`, and with a new leakage guard."""
    spec = first_draw.spec
    lesson = SubstitutedLesson(first_draw, {}, redrawn_names=spec.drawn_names)
    lesson.draw_seed, lesson.leakage_guard = draw_seed, LeakageGuard()
    failed_keys = [name for name, result in first_draw.results.items() if result is None]
    failed_keys += [METRIC_KEY_PREFIX + name for name, metric in first_draw.metrics.items() if metric is None]
    # The new guard must see every use of test rows, and each draw reports its own errors.
    lesson.invalidate_keys(lesson.graph.definitions.keys() & {*spec.measures, *spec.values, *failed_keys})
    _evaluate_definitions(lesson, set(lesson.pending_keys), diagnostics)
    return lesson


def _evaluate_definitions(lesson: Lesson, keys: Collection[str], diagnostics: Diagnostics) -> None:
    """Evaluate the datasets in `keys`, validate all datasets, then evaluate the other `keys`."""

    def evaluate_section(is_dataset: bool) -> None:
        for key, definition in lesson.graph.definitions.items():
            if (key in lesson.spec.data) != is_dataset:
                continue
            if key in keys:
                with diagnostics.collect_errors(definition.name):
                    lesson.evaluate_definition(key)
            if lesson.results.get(key):
                lesson.results[key] = lesson.results.pop(key)  # keeps `results` in evaluation order

    evaluate_section(is_dataset=True)
    datasets = {name: dataset for name in lesson.spec.data if isinstance(dataset := lesson.results[name], Dataset)}
    lesson.leakage_guard.validate_datasets(datasets, diagnostics)
    _reject_inverted_scores(lesson, datasets, diagnostics)
    evaluate_section(is_dataset=False)


def _declare_names(lesson: Lesson, diagnostics: Diagnostics) -> set[str]:
    """Add each name to `lesson.results`, and return the duplicates."""
    spec, duplicates = lesson.spec, set[str]()
    for name in (*spec.data, *spec.rules, *spec.measures, *spec.values, *spec.tables):
        if name in lesson.results:
            duplicates.add(name)
            hint = "Datasets, rules, measures, values and tables each need their own name."
            diagnostics.add_error(name, f"{quote_code(name)} is already defined", hint)
        lesson.results[str(name)] = None
    return duplicates


def _iter_dataset_definitions(lesson: Lesson) -> Iterator[tuple[str, Definition]]:
    def load_dataset(lesson: Lesson, name: str, spec: DatasetSpec) -> Dataset:
        root_name = _get_root_name(spec.from_)
        if root_name in lesson.results and root_name not in lesson.spec.data:
            message = f"`from` needs a dataset, but {quote_code(root_name)} is not one"
            raise ContentError(message, "Name one of the datasets under `data`.", spec.from_)
        parent = resolve_single_result(lesson, spec.from_, (Dataset,), "`from`") if spec.from_ else None
        return lesson.loader.load_dataset(name, spec, parent)

    for name, spec in lesson.spec.data.items():
        if spec and spec.is_valid:
            yield name, Definition(name, [_get_root_name(spec.from_)], partial(load_dataset, name=str(name), spec=spec))


def _iter_computed_definitions(lesson: Lesson) -> Iterator[tuple[str, Definition]]:
    spec = lesson.spec

    def resolve_named_value(lesson: Lesson, name: str, span: SourceSpan) -> NamedValue | Vector:
        with span.locate_errors():
            resolved = evaluate_value_or_vector(lesson, span.tree)
        if isinstance(resolved, Vector):
            return replace(resolved, name=name, title=name.replace("_", " "))
        if not (resolved.metric or resolved.field_name):  # a question that asks for it redacts this key
            resolved = resolved._replace(field_name=f"value {name}")
        return NamedValue(name, span.tree, resolved)

    for name, rule in spec.rules.items():
        if rule and rule.is_valid:
            spans = [clause.metric for clause in rule.require] + [clause.metric for clause in rule.choose]
            required = [METRIC_KEY_PREFIX + normalize_metric_name(span.text, spec.metrics) for span in spans]
            required += [_get_root_name(rule.data), *_list_dependencies(lesson, rule.expressions)]
            yield name, Definition(name, required, partial(resolve_rule, name=str(name), spec=rule))
    for name, measure in spec.measures.items():
        if measure and measure.is_valid:
            required = [_get_root_name(measure.data or measure.from_), *_list_dependencies(lesson, measure.expressions)]
            yield name, Definition(name, required, partial(resolve_measure, name=str(name), spec=measure))
    for name, value in spec.values.items():
        if isinstance(value, SourceSpan):
            required = _list_dependencies(lesson, [value])
            yield name, Definition(name, required, partial(resolve_named_value, name=str(name), span=value))
        elif value and value.is_valid:
            required = _list_dependencies(lesson, list_series_spans(value.random))
            yield name, Definition(name, required, partial(draw_random_value, name=str(name), spec=value))
    for name, table in spec.tables.items():
        if table and table.is_valid:
            yield name, _define_table(lesson, name, table)
    for name, metric in spec.metrics.items():
        if metric and metric.is_valid:
            required = _list_dependencies(lesson, [metric.formula], bare_metrics=True)
            evaluate = partial(build_custom_metric, name=str(name), spec=metric)
            yield METRIC_KEY_PREFIX + name, Definition(name, required, evaluate)


def _define_table(lesson: Lesson, name: ScalarNode, spec: TableSpec) -> Definition:
    varied_names = frozenset(str(variable) for variable in spec.for_ if variable in lesson.spec.values)
    inputs = _list_dependencies(lesson, [span for series in spec.for_.values() for span in list_series_spans(series)])
    required, local_names = [*varied_names, *inputs, _get_root_name(spec.resample)], set[str](spec.for_)
    for column_name, column in spec.columns.items():
        required += [key for key in _list_dependencies(lesson, [column.formula]) if key not in local_names]
        local_names.add(column_name)
    evaluate = partial(resolve_table, name=str(name), spec=spec)
    return Definition(name, sorted(set(required)), evaluate, varied_names, tuple(inputs))


def _get_root_name(path: str | None) -> str:
    return (path or "").partition(".")[0].strip()


def _list_dependencies(lesson: Lesson, spans: Iterable[SourceSpan], bare_metrics: bool = False) -> list[str]:
    required = []
    for name in (name for span in spans for name in find_names(span.tree)):
        first, last = str(name.path[0]), str(name.path[-1])
        if len(name.path) == 1:
            required.append(METRIC_KEY_PREFIX + first if bare_metrics and first in lesson.metrics else first)
        else:
            is_dataset_field = first in lesson.spec.data and "top" not in name.path
            may_be_metric = not is_dataset_field and first not in lesson.spec.tables
            paired_names = [str(segment) for preceding, segment in pairwise(name.path) if preceding == "vs"]
            required += [first, *paired_names, *[METRIC_KEY_PREFIX + last] * may_be_metric]
    return required


def _sort_topologically(definitions: Mapping[str, Definition], diagnostics: Diagnostics) -> list[str]:
    """Return the keys with dependencies first. Each cycle is reported and omitted."""
    graph = {key: [other for other in definitions[key].dependencies if other in definitions] for key in definitions}
    while any(graph.values()):  # graphlib is slow, and most lessons need no sorting
        try:
            return [key for key in TopologicalSorter(graph).static_order() if key in graph]
        except CycleError as error:
            cycle: list[str] = error.args[1][::-1]
        first, *rest = (quote_code(key.removeprefix(METRIC_KEY_PREFIX)) for key in cycle)
        chain = ", which needs ".join(rest if len(rest) < 8 else [*rest[:3], "…", rest[-1]])
        hint = "Define one of them without the others."
        diagnostics.add_error(definitions[cycle[0]].name, f"circular dependency: {first} needs {chain}", hint)
        for key in cycle:
            graph.pop(key, None)
    return list(graph)


def _reject_inverted_scores(lesson: Lesson, datasets: Mapping[ScalarNode, Dataset], diagnostics: Diagnostics) -> None:
    """Test each model on its largest dataset only, since a subset may be inverted by chance."""
    names_by_model: dict[Hashable, list[ScalarNode]] = {}
    for name, dataset in datasets.items():
        if dataset.has_scores and dataset.flag is None:
            predictions = dataset.rows.predictions
            model_key = dataset.root_name, predictions.model_key, predictions.label_config.positive
            names_by_model.setdefault(model_key, []).append(name)
    for names in names_by_model.values():
        name = max(names, key=lambda key: (datasets[key].distinct_row_count, key == datasets[key].root_name))
        if datasets[name].scores.ranking.is_inverted():
            diagnostics.add_error(
                name,
                f"in {quote_code(name)} the positive rows have the lower scores, but high scores are being flagged",
                "Add `flag: low` if a low score means positive, or check `positive`. If intended, add `flag: high`.",
            )
            lesson.results.update(dict.fromkeys(names))  # suppresses errors in the claims that depend on them
