"""Models of `script`."""

from collections.abc import Sequence

from tallybook import limits
from tallybook.blocks.common.model import DEFAULT_CLASS_METRICS, Figure, require_dataset
from tallybook.blocks.common.spec import SweepSpec
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.numbers import Number
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure
from tallybook.lesson.resolution.partitions import compute_multiclass_matrix
from tallybook.lesson.resolution.paths import try_resolve_paths
from tallybook.stats.averages import AVERAGING_METHODS, compute_average
from tallybook.stats.metric_registry import THRESHOLD
from tallybook.stats.thresholds import compute_nice_values

_MAX_DEFAULT_SCRIPT_THRESHOLDS = 21


class ScriptFigure(Figure[SweepSpec]):
    def resolve_spec(self) -> None:
        spec = self.spec
        self.dataset = dataset = self.resolve_result(spec.of, Dataset)
        enforce_script_row_limit(dataset, spec)
        self.thresholds: Sequence[float] = spec.try_ or dataset.scores.candidates
        if not spec.try_ and len(self.thresholds) > _MAX_DEFAULT_SCRIPT_THRESHOLDS:
            scores = dataset.scores
            nice_values = compute_nice_values(scores.min_score, scores.max_score, 10)
            self.thresholds = scores.drop_fractional_ranks(nice_values[:: int(scores.sign)])
        if len(self.thresholds) > limits.MAX_SCRIPT_THRESHOLDS:
            message = f"a script's limit is {limits.MAX_SCRIPT_THRESHOLDS} thresholds"
            raise ContentError(message, "Increase `step` in `try`.", spec.get_node("try"))
        displayed = self.select_metrics(spec.show, ("precision", "recall"), dataset.costs)
        self.metrics = list(dict.fromkeys([self.lesson.get_metric("flagged"), *displayed]))

    def compute_output(self) -> list[list[Number]]:
        """Return what the script prints: for each threshold, the threshold and the value of each metric."""
        scores, costs = self.dataset.scores, self.dataset.costs
        matrices = (scores.compute_confusion_matrix(threshold, costs) for threshold in self.thresholds)
        return [list(map(matrix.compute_metric, [THRESHOLD, *self.metrics])) for matrix in matrices]


class PredictedClassScriptFigure(Figure[SweepSpec]):
    sweeps_thresholds, template_name = False, "script"

    @staticmethod
    def matches_spec(spec: SweepSpec, lesson: Lesson) -> bool:
        targets = try_resolve_paths(lesson, [spec.of])
        datasets = [target.dataset for target in targets if isinstance(target, Result)]
        return any(dataset and not dataset.has_scores for dataset in datasets)

    def resolve_spec(self) -> None:
        subject = self.resolve_result(self.spec.of, Dataset, Measure, MulticlassMeasure)
        self.dataset = dataset = require_dataset(subject)
        enforce_script_row_limit(dataset, self.spec)
        self.spec.reject_keys("try", reason="to a dataset of predicted classes")
        self.matrix = compute_multiclass_matrix(self.lesson, dataset, subject.costs)
        self.is_binary = bool(dataset.rows.predicted_classes and dataset.rows.predicted_classes.is_binary)
        self.metrics = self.select_metrics(self.spec.show, DEFAULT_CLASS_METRICS, self.matrix.costs)
        for metric in self.metrics:
            if metric.depends_on("threshold"):
                message = f"{quote_code(metric.name)} needs a threshold, and these rows have none"
                raise ContentError(message, "Remove it from `show`.")
        self.classes = list(dataset.labels if self.is_binary else self.matrix.one_vs_rest)

    def compute_output(self) -> list[tuple[str, list[Number]]]:
        """Return what the script prints: the metrics of the positive class, or of each class and each average."""
        matrices = self.matrix.one_vs_rest
        rows = [
            (name, list(map(matrix.compute_metric, self.metrics)))
            for name, matrix in zip(self.classes, matrices.values(), strict=True)
        ]
        if self.is_binary:
            return rows[:1]
        return rows + [
            (kind, [compute_average(kind, metric, matrices) for metric in self.metrics]) for kind in AVERAGING_METHODS
        ]


def enforce_script_row_limit(dataset: Dataset, spec: SweepSpec) -> None:
    if dataset.rows.row_count > limits.MAX_SCRIPT_ROWS:
        name, row_count = quote_code(dataset.name), dataset.rows.row_count
        message = f"a script's limit is {limits.MAX_SCRIPT_ROWS:,} rows, and {name} has {row_count:,}"
        raise ContentError(message, "Publish the data file and a custom script with `file` blocks.", spec.of)
