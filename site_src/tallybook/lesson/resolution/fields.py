"""The fields of each result type: what may follow it in a dotted path."""

from functools import partial

from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.diagnostics import ContentError, quote_code
from tallybook.lesson.formatting import rule_text
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure, ResolvedValue, ThresholdSelection
from tallybook.lesson.model.table import Table
from tallybook.lesson.resolution import metric_values
from tallybook.lesson.resolution.metric_values import DATASET_FIELDS
from tallybook.lesson.resolution.namespace import PathNamespace, PathTarget
from tallybook.lesson.resolution.row_values import build_rows_namespace
from tallybook.stats.averages import AVERAGING_METHODS
from tallybook.stats.metric_registry import METRIC_PARAMETERS, METRICS, Costs
from tallybook.stats.multiclass import MULTICLASS_METRICS, WEIGHTED_KAPPAS
lazy from tallybook.lesson.resolution import class_datasets, class_score_values, paired_comparison, partitions
lazy from tallybook.lesson.resolution.data_columns import build_columns_namespace
lazy from tallybook.lesson.resolution.top_measures import build_top_namespace

RULE_FIELDS = ("tried", "statement", "qualified", "tied")


def build_namespace(lesson: Lesson, result: Result) -> PathNamespace:
    member_kind = "column" if isinstance(result, Table) else ""
    return PathNamespace(result.name, _list_fields(lesson, result), partial(resolve_field, lesson, result), member_kind)


def resolve_field(lesson: Lesson, result: Result, field: str) -> PathTarget | None:
    """Return None if `field` is unknown."""
    if isinstance(result, Measure):
        return _resolve_measure_field(lesson, result, field)
    if isinstance(result, Dataset):
        return _resolve_dataset_field(lesson, result, field)
    if isinstance(result, ThresholdSelection):
        return _resolve_rule_field(lesson, result, field)
    if isinstance(result, MulticlassMeasure):
        return _resolve_multiclass_field(lesson, result, field)
    return _resolve_table_field(result, field) if isinstance(result, Table) else None


def _list_fields(lesson: Lesson, result: Result) -> list[str]:
    match result:
        case Table():
            return [*result.columns, "rows"]
        case Dataset():
            fields = ("total", *class_score_values.CLASS_SCORE_FIELDS) if result.has_class_scores else DATASET_FIELDS
            return [*fields, *["confidence"] * result.has_confidence, *_list_nested_fields(result)]
        case ThresholdSelection():
            return [*(_list_measure_fields(lesson, result) if result.binary_matrix else ()), *RULE_FIELDS]
        case MulticlassMeasure(matrix=matrix):
            cells = [] if matrix.is_multilabel else ["cells"]
            return [*matrix.metric_names, *AVERAGING_METHODS, "classes", *cells, *_list_nested_fields(result)]
    return _list_measure_fields(lesson, result)


def _list_nested_fields(result: Result) -> list[str]:
    """Return the fields that lead to rows, partitions or paired tests."""
    dataset = result.dataset
    if dataset is None:
        return []
    has_groups = dataset.rows.sample_columns.groups and not dataset.is_group
    return ["rows", "vs", *["groups"] * bool(has_groups), *["bins"] * (result is dataset and dataset.has_scores)]


def _resolve_nested_field(lesson: Lesson, result: Result, field: str) -> PathTarget | None:
    if field == "rows":
        return build_rows_namespace(lesson, result)
    if field == "vs":
        resolve_pair = partial(paired_comparison.build_paired_namespace, lesson, result)
        return PathNamespace(f"{result.name}.vs", lesson.results, resolve_pair, "dataset or measure")
    if field != "groups":
        return None
    groups = partitions.get_group_datasets(result)

    def resolve_group(name: str) -> PathTarget | None:
        if name in groups and isinstance(result, Measure | MulticlassMeasure):
            return partitions.build_group_measure(lesson, result, groups[name])
        return groups.get(name)

    return PathNamespace(f"{result.name}.groups", groups, resolve_group, "group")


def _resolve_dataset_field(lesson: Lesson, dataset: Dataset, field: str) -> PathTarget | None:
    lesson.leakage_guard.validate_field_use(dataset, field)
    classes = dataset.rows.predicted_classes
    if field == "confidence" and isinstance(classes, PredictedClasses) and dataset.has_confidence:
        return class_datasets.get_confidence_dataset(lesson, dataset, classes)
    if dataset.has_class_scores and field in class_score_values.CLASS_SCORE_FIELDS:
        return class_score_values.ClassScoreValues(lesson, dataset).resolve_field(field)
    if dataset.has_class_scores and field == "auc":
        return class_score_values.ClassScoreValues(lesson, dataset).resolve_two_class_auc()
    if dataset.has_class_scores and field in (*DATASET_FIELDS, "bins", "top") and field != "total":
        raise class_score_values.make_per_class_error(dataset, field)
    if field in DATASET_FIELDS and field not in lesson.spec.metrics:
        return metric_values.resolve_dataset_value(lesson, dataset, field)
    if field == "columns":
        return build_columns_namespace(lesson, dataset)
    if field == "top":
        return build_top_namespace(lesson, dataset)
    if field == "bins":
        bins = partitions.split_into_bins(lesson, dataset)
        return PathNamespace(f"{dataset.name}.bins", bins, bins.get, "bin")
    if field == "threshold" or field in lesson.metrics:
        hint = f"That depends on a threshold. Add a measure such as `half: {{data: {dataset.name}, threshold: 0.5}}`."
        if not dataset.has_scores:
            hint = f"That belongs to a measure. Add one such as `m: {{data: {dataset.name}}}`."
        raise _make_misplaced_field_error(dataset, field, hint)
    return _resolve_nested_field(lesson, dataset, field)


def _list_available_metrics(lesson: Lesson, costs: Costs | None) -> list[str]:
    return [name for name, metric in lesson.metrics.items() if metric and (costs or not metric.uses_costs)]


def _list_measure_fields(lesson: Lesson, measure: Result) -> list[str]:
    fields = ["threshold"] * (measure.threshold is not None) + _list_available_metrics(lesson, measure.costs)
    return [*fields, *(Costs._fields if measure.costs else ()), *_list_nested_fields(measure)]


def _resolve_measure_field(lesson: Lesson, measure: Measure, field: str) -> PathTarget | None:
    if field in lesson.metrics:
        return metric_values.resolve_metric_value(lesson, measure, lesson.get_metric(field))
    if field in Costs._fields or (field == "threshold" and measure.threshold is not None):
        return metric_values.resolve_metric_value(lesson, measure, METRIC_PARAMETERS[field])
    if measure.dataset and field in (*DATASET_FIELDS, "bins"):
        hint = f"That belongs to the dataset: write `{measure.dataset.name}.{field}`."
        raise _make_misplaced_field_error(measure, field, hint)
    if field in WEIGHTED_KAPPAS:  # with two classes, every disagreement has the same weight
        return metric_values.resolve_metric_value(lesson, measure, METRICS["kappa"])
    if field == "coverage":
        return metric_values.resolve_binary_coverage(lesson, measure)
    if field in AVERAGING_METHODS and (multiclass := partitions.convert_to_multiclass(lesson, measure)):
        return _resolve_multiclass_field(lesson, multiclass, field)
    if field in (*AVERAGING_METHODS, *MULTICLASS_METRICS, "classes", "cells"):
        raise _make_misplaced_field_error(measure, field, "That is a multiclass field, and this measure is binary.")
    return _resolve_nested_field(lesson, measure, field)


def _resolve_multiclass_field(lesson: Lesson, measure: MulticlassMeasure, field: str) -> PathTarget | None:
    path, matrix = f"{measure.name}.{field}", measure.matrix
    if field in MULTICLASS_METRICS and field not in lesson.spec.metrics:
        return metric_values.resolve_overall_value(lesson, measure, field)
    if field == "cells":
        metric_values.require_single_matrix(measure, "`cells`")

    def resolve_average(name: str) -> PathTarget | None:
        if name not in lesson.metrics:
            return None
        return metric_values.resolve_average_value(lesson, measure, field, lesson.get_metric(name))

    def resolve_class(name: str) -> PathTarget | None:
        return partitions.build_one_vs_rest_measure(lesson, measure, name) if name in matrix.one_vs_rest else None

    def resolve_matrix_row(actual: str) -> PathTarget | None:
        if actual not in matrix.one_vs_rest:
            return None
        counts, provenance = matrix.counts[matrix.classes.index(actual)], lesson.get_provenance(measure)
        row = {
            name: ResolvedValue(count, provenance, measure, "cells")
            for name, count in zip(matrix.classes, counts, strict=True)
        }
        return PathNamespace(f"{path}.{actual}", row, row.get, "class")

    if field in AVERAGING_METHODS:
        return PathNamespace(path, _list_available_metrics(lesson, matrix.costs), resolve_average)
    if field in ("classes", "cells"):
        return PathNamespace(path, matrix.classes, resolve_class if field == "classes" else resolve_matrix_row, "class")
    if field in lesson.metrics:
        if value := metric_values.resolve_positive_class_value(lesson, measure, lesson.get_metric(field)):
            return value
        hint = f"It is per class. Write `{measure.name}.macro.{field}`, or `micro`, `weighted` or `classes.NAME`."
        raise _make_misplaced_field_error(measure, field, hint)
    return _resolve_nested_field(lesson, measure, field)


def _resolve_rule_field(lesson: Lesson, selection: ThresholdSelection, field: str) -> PathTarget | None:
    if field not in RULE_FIELDS:
        return _resolve_measure_field(lesson, selection.to_measure(), field)
    choice = selection.choice
    value: int | str = choice.feasible_count if field == "qualified" else choice.tie_count
    if field in ("tried", "statement"):
        describe = rule_text.describe_candidates if field == "tried" else rule_text.describe_rule
        value = describe(selection.rule, lesson.create_formatter([selection], in_figure=False))
    return ResolvedValue(value, lesson.get_provenance(selection), selection, field)


def _resolve_table_field(table: Table, field: str) -> PathTarget | None:
    """`table.rows.KEY.column` is a cell, and `table.column` a vector."""

    def resolve_cell(row_index: int, name: str) -> PathTarget | None:
        return table.get_cell(row_index, name) if name in table.columns else None

    def resolve_row(key: str) -> PathTarget | None:
        if (index := table.row_indexes.get(key)) is None:
            return None
        return PathNamespace(f"{table.name}.rows.{key}", table.columns, partial(resolve_cell, index), "column")

    if field == "rows":
        return PathNamespace(f"{table.name}.rows", table.row_indexes, resolve_row, "table row")
    return table.get_vector(field) if field in table.columns else None


def _make_misplaced_field_error(result: Result, field: str, hint: str) -> ContentError:
    return ContentError(f"{quote_code(result.name)} has no value called {quote_code(field)}", hint)
