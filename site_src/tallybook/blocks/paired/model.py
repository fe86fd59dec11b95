"""Models of `paired`."""

from collections.abc import Sequence

from tallybook.blocks.common.model import Figure
from tallybook.blocks.common.spec import OverlaySpec
from tallybook.diagnostics import ContentError
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import Measure, MulticlassMeasure
from tallybook.lesson.resolution import paired_comparison
from tallybook.lesson.resolution.metric_values import require_observed_sample
from tallybook.lesson.resolution.paths import try_resolve_paths


class PairedDatasetsFigure(Figure[OverlaySpec]):
    sweeps_thresholds, template_name = False, "paired-sets"

    @staticmethod
    def matches_spec(spec: OverlaySpec, lesson: Lesson) -> bool:
        return any(isinstance(resolved, Dataset) for resolved in try_resolve_paths(lesson, spec.of[:1]))

    def resolve_spec(self) -> None:
        self.datasets = self.resolve_all_results(self.spec.of, Dataset)
        _require_observed_pair(self.datasets, self.spec)
        first, second = self.datasets
        self.delong_result = gap = paired_comparison.compute_delong_result(self.lesson, first, second)
        rankings = [dataset.scores.ranking for dataset in self.datasets]
        self.values = [*(ranking.auc for ranking in rankings), gap.auc_gap]
        self.intervals = [*(ranking.auc_interval for ranking in rankings), gap.interval]
        self.includes_zero = not isinstance(gap.interval, Undefined) and gap.interval.low <= 0 <= gap.interval.high


class PairedMeasuresFigure(Figure[OverlaySpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        self.measures: list[Measure | MulticlassMeasure] = self.resolve_all_results(
            self.spec.of, Measure, MulticlassMeasure
        )
        _require_observed_pair(self.measures, self.spec)
        self.mcnemar_table = paired_comparison.compute_mcnemar_table(self.lesson, self.measures[0], self.measures[1])


def _require_observed_pair(subjects: Sequence[Dataset | Measure | MulticlassMeasure], spec: OverlaySpec) -> None:
    if len(subjects) != 2:
        message = f"`paired` compares two models, but this names {len(subjects)}"
        raise ContentError(message, "Write `paired: [first, second]`.", spec.get_node("of"))
    require_observed_sample(subjects[0])
