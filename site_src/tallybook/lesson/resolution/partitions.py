"""Splits a result into groups, bins or classes, each of which is a dataset or a measure itself."""

from dataclasses import replace
from fractions import Fraction

from tallybook.datasets import arrays
from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.parser import quote_path_segment
from tallybook.lesson.formatting.number_formats import format_shortest_float
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dataset import ClassLabels, Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import Costs
from tallybook.stats.multiclass import MulticlassConfusionMatrix
lazy from tallybook.stats import calibration
lazy from tallybook.stats.calibration import CalibrationBin
lazy from tallybook.stats.multilabel import MultilabelMatrices


def compute_multiclass_matrix(lesson: Lesson, dataset: Dataset, costs: Costs | None) -> MulticlassConfusionMatrix:
    """`dataset` must have predicted classes. With two classes, the positive one is first."""
    classes = dataset.rows.predicted_classes
    assert classes
    units, scale = dataset.rows.row_weights

    def count_rows() -> MulticlassConfusionMatrix:
        names = classes.class_names
        if isinstance(classes, PredictedClasses):
            options = {"can_abstain": classes.can_abstain, "is_ordered": classes.is_ordered}
            return MulticlassConfusionMatrix(names, classes.count_class_pairs(units), costs, scale, **options)
        matrices = {}
        for index, name in enumerate(names):
            cells = arrays.count_code_pairs(*classes.compute_class_masks(index), 2, units)
            matrices[name] = MulticlassConfusionMatrix(("", name), cells, costs, scale).one_vs_rest[name]
        return MultilabelMatrices(matrices, dataset.rows.sum_units(classes.compute_correct_mask()), costs, scale)

    return lesson.get_or_compute(("matrix", dataset.rows, costs), count_rows)


def compute_class_matrix(
    lesson: Lesson, dataset: Dataset, costs: Costs | None, index: int = 0
) -> BinaryConfusionMatrix:
    """Return the one-vs-rest matrix of the predicted class at `index`."""
    return list(compute_multiclass_matrix(lesson, dataset, costs).one_vs_rest.values())[index]


def get_group_datasets(result: Result) -> dict[str, Dataset]:
    dataset = result.dataset
    if not dataset or not dataset.groups:
        hint = "Give its dataset `columns: {group: ...}`, a list of `groups`, or a `group` in each row."
        raise ContentError(f"{quote_code(result.name)} has no groups", hint)
    return dataset.groups


def build_group_measure(
    lesson: Lesson, measure: Measure | MulticlassMeasure, group: Dataset
) -> Measure | MulticlassMeasure:
    """Return `measure` restricted to the rows of `group`."""
    name = f"{measure.name}.groups.{quote_path_segment(group.title)}"
    if isinstance(measure, MulticlassMeasure):
        matrix = compute_multiclass_matrix(lesson, group, measure.costs)
        return replace(measure, name=name, title=group.title, matrix=matrix, dataset=group)
    if measure.threshold is None:
        binary_matrix = compute_class_matrix(lesson, group, measure.costs, measure.positive_class_index or 0)
    else:
        tied_proportion = Fraction(measure.tied_proportion)
        binary_matrix = group.scores.interpolate_confusion_matrix(measure.threshold, tied_proportion, measure.costs)
    return replace(measure, name=name, title=group.title, confusion_matrix=binary_matrix, dataset=group)


def build_one_vs_rest_measure(lesson: Lesson, measure: MulticlassMeasure, name: str) -> Measure:
    return Measure(
        name=f"{measure.name}.classes.{quote_path_segment(name)}",
        title=name,
        confusion_matrix=measure.matrix.one_vs_rest[name],
        dataset=measure.dataset,
        labels=ClassLabels(name, lesson.translations.translate("class.not", positive=name)),
        peeked=measure.peeked,
        provenance=measure.provenance,
        positive_class_index=measure.matrix.classes.index(name),
    )


def convert_to_multiclass(lesson: Lesson, result: Result) -> MulticlassMeasure | None:
    """Return a binary measure of predicted classes without its positive class, or None for any other result."""
    if not (isinstance(result, Measure) and result.dataset):
        return None
    if result.threshold is not None or result.positive_class_index is not None:
        return None
    matrix = compute_multiclass_matrix(lesson, result.dataset, result.costs)
    return MulticlassMeasure(result.name, result.title, matrix, result.dataset, result.peeked, result.provenance)


def get_calibration_bins(lesson: Lesson, dataset: Dataset) -> list[CalibrationBin]:
    return lesson.get_or_compute(
        ("bins", dataset.rows, dataset.bins),
        lambda: calibration.compute_bins(dataset.scores, _compute_bin_edges(dataset)),
    )


def split_into_bins(lesson: Lesson, dataset: Dataset) -> dict[str, Dataset]:
    """Return the bins as datasets, keyed by 1-based number."""

    def build_bins() -> dict[str, Dataset]:
        edges, datasets = _compute_bin_edges(dataset), {}
        row_indexes = arrays.group_indexes_by_code(calibration.assign_bins(dataset.rows.scores, edges))
        for index in range(len(edges) - 1):
            low, high = map(formatter.format_score, edges[index : index + 2])
            title = lesson.translations.translate("interval", low=low, high=high)
            key = str(index + 1)
            datasets[key] = dataset.select_rows(f"{dataset.name}.bins.{key}", title, row_indexes.get(index, []))
        return datasets

    formatter = lesson.create_formatter([dataset])
    return lesson.get_or_compute(("bin datasets", dataset.name), build_bins)


def _compute_bin_edges(dataset: Dataset) -> list[float]:
    scores, bins = dataset.scores, dataset.bins
    calibration.require_all_scores(scores)
    if bins.is_quantile:
        return calibration.compute_quantile_edges(scores, bins.bin_count)
    edges = list(bins.edges or calibration.compute_uniform_edges(bins.bin_count))
    if scores.row_count and (scores.min_score < edges[0] or scores.max_score > edges[-1]):
        low, high = map(format_shortest_float, (edges[0], edges[-1]))
        min_score, max_score = map(format_shortest_float, (scores.min_score, scores.max_score))
        message = f"the bins of {quote_code(dataset.name)} run from {low} to {high}, "
        message += f"but its scores run from {min_score} to {max_score}"
        raise ContentError(message, "Give it `bins` with edges that cover every score, or `bins: {quantiles: 5}`.")
    return edges
