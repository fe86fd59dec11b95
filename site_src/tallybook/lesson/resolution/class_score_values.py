"""The fields of a dataset with class scores. Each reduces to binary rows, which apply the counts and weights."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from tallybook.datasets import arrays, class_scores
from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.datasets.rows import RowSet
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.evaluator import apply_operator
from tallybook.expressions.numbers import Number, Undefined, assign_unit
from tallybook.expressions.parser import quote_path_segment
from tallybook.expressions.quantities import Quantity
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import ResolvedValue
from tallybook.lesson.resolution import metric_values
from tallybook.lesson.resolution.class_datasets import compute_log_loss, get_one_vs_rest_dataset
from tallybook.lesson.resolution.namespace import PathNamespace, PathTarget
from tallybook.stats.averages import compute_class_mean
from tallybook.stats.metric_definitions import FIELD_QUANTITIES

OVERALL_FIELDS = ("log_loss", "brier", "pairwise_auc")
SCORE_AVERAGING_METHODS = ("macro", "weighted")
CLASS_SCORE_FIELDS = (*OVERALL_FIELDS, *SCORE_AVERAGING_METHODS, "top", "classes")


class ClassScoreValues:
    def __init__(self, lesson: Lesson, dataset: Dataset) -> None:
        classes = dataset.rows.predicted_classes
        assert isinstance(classes, PredictedClasses)
        self._lesson, self._dataset, self._classes = lesson, dataset, classes

    def resolve_field(self, field: str) -> PathTarget:
        """`field` is one of `CLASS_SCORE_FIELDS`."""
        path, fields = f"{self._dataset.name}.{field}", metric_values.DATASET_FIELDS
        if field == "classes":
            return PathNamespace(path, self._class_datasets, self._class_datasets.get, "class")
        if field == "top":
            return PathNamespace(path, list(map(str, range(1, len(self._classes.scores) + 1))), self._resolve_top)
        if field in SCORE_AVERAGING_METHODS:
            return PathNamespace(
                path, fields, lambda name: self.resolve_average(field, name) if name in fields else None
            )
        return self.resolve_overall_value(field)

    def resolve_overall_value(self, field: str) -> ResolvedValue:
        compute, quantity = {
            "log_loss": (self._compute_log_loss, FIELD_QUANTITIES["log_loss"]),
            "brier": (self._compute_brier_score, FIELD_QUANTITIES["brier"]._replace(high=2)),
            "pairwise_auc": (self._compute_pairwise_auc, FIELD_QUANTITIES["auc"]),
        }[field]
        value = self._lesson.get_or_compute((field, self._dataset.rows, self._dataset.clip), compute)
        return self._build_value(value, field, quantity)

    def resolve_average(self, method: str, field: str) -> ResolvedValue:
        """`macro` weights the classes equally, and `weighted` by their actual positives."""
        datasets = self._class_datasets
        matrices = {name: dataset.scores.compute_confusion_matrix(0) for name, dataset in datasets.items()}
        mean = compute_class_mean(method, matrices, lambda name: self._compute_value(datasets[name], field))
        return self._build_value(mean, field, FIELD_QUANTITIES[field])

    def resolve_two_class_auc(self) -> ResolvedValue:
        """Two complementary scores have one AUC, so it needs no positive class."""
        datasets = list(self._class_datasets.values())
        if len(datasets) != 2 or datasets[0].scores.ranking.auc != datasets[1].scores.ranking.auc:
            raise make_per_class_error(self._dataset, "auc")
        return metric_values.resolve_dataset_value(self._lesson, datasets[0], "auc")

    def _resolve_top(self, text: str) -> PathNamespace:
        class_count, rows = len(self._classes.scores), self._dataset.rows
        if text not in map(str, range(1, class_count + 1)):
            message = f"`top` takes a number of classes from 1 to {class_count}; got {quote_code(text)}"
            raise ContentError(message, f"Write `{self._dataset.name}.top.2.accuracy`.")

        def resolve_accuracy(field: str) -> ResolvedValue | None:
            if field != "accuracy":
                return None
            ranks = self._lesson.get_or_compute(
                ("ranks", rows), lambda: class_scores.compute_actual_ranks(self._classes)
            )
            is_correct = arrays.compare_elementwise(ranks, "<", int(text))
            return metric_values.resolve_row_accuracy(self._lesson, self._dataset, is_correct)

        return PathNamespace(f"{self._dataset.name}.top.{text}", ["accuracy"], resolve_accuracy)

    @cached_property
    def _class_datasets(self) -> dict[str, Dataset]:
        return {
            name: get_one_vs_rest_dataset(self._lesson, self._dataset, self._classes, index)
            for index, name in enumerate(self._classes.class_names)
        }

    def _compute_value(self, dataset: Dataset, field: str) -> Number:
        value = metric_values.resolve_dataset_value(self._lesson, dataset, field).value
        assert not isinstance(value, str)
        return value

    def _build_value(self, value: Number, field: str, quantity: Quantity) -> ResolvedValue:
        provenance = self._lesson.get_provenance(self._dataset)
        return ResolvedValue(assign_unit(value, quantity.unit), provenance, None, field, inferred_quantity=quantity)

    def _compute_log_loss(self) -> Number:
        self._require_distributions("log_loss")
        return compute_log_loss(self._dataset)

    def _compute_brier_score(self) -> Number:
        """Sum the one-vs-rest scores. As in scikit-learn, the sum over two classes is halved."""
        self._require_distributions("brier")
        scores = [self._compute_value(dataset, "brier") for dataset in self._class_datasets.values()]
        return apply_operator("mean" if len(scores) == 2 else "sum", scores)

    def _compute_pairwise_auc(self) -> Number:
        """Return Hand and Till's measure: the mean AUC over the ordered pairs of classes that have rows."""
        aucs = [auc for auc in self._iter_pair_aucs() if not isinstance(auc, Undefined)]
        return apply_operator("mean", aucs) if aucs else Undefined("pairs")

    def _iter_pair_aucs(self) -> Iterator[Number]:
        samples = self._dataset.rows.sample_columns._replace(ids=None, groups=None)
        class_rows = [RowSet(samples, dataset.rows.predictions) for dataset in self._class_datasets.values()]
        indexes = arrays.group_indexes_by_code(self._classes.actual)
        for pair in combinations(indexes, 2):
            pair_indexes = arrays.tile_indexes(*((indexes[code], 1) for code in pair))
            for code in pair:
                yield class_rows[code].take(pair_indexes).get_sorted_scores(flags_low=False).ranking.auc

    def _require_distributions(self, field: str) -> None:
        if (index := class_scores.find_unnormalized_row(self._classes.scores)) is not None:
            scores, row_id = [column[index] for column in self._classes.scores], self._dataset.rows.get_row_id(index)
            message = f"`{field}` needs class scores from 0 to 1 that sum to 1, but those of row {quote_code(row_id)} "
            message += f"run from {min(scores):g} to {max(scores):g} and sum to {sum(scores):g}"
            raise ContentError(message, "Give every class's probability in `scores`. Scores are never rescaled.")


def make_per_class_error(dataset: Dataset, field: str) -> ContentError:
    """For a binary dataset's `field` on a dataset with class scores."""
    assert dataset.rows.predicted_classes
    name = quote_path_segment(dataset.rows.predicted_classes.class_names[0])
    hint = f"Write `{dataset.name}.classes.{name}.{field}`"
    hint += f", or an average such as `{dataset.name}.macro.{field}`." if field != "bins" else "."
    return ContentError(f"{quote_code(dataset.name)} has class scores, so {quote_code(field)} is per class", hint)
