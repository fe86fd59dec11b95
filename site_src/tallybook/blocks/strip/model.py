"""Models of `strip`."""

from tallybook import limits
from tallybook.blocks.common.model import Figure, has_multiple_subjects, require_scores
from tallybook.blocks.common.spec import OverlaySpec
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.results import Measure
from tallybook.stats.outliers import sample_pooled_scores


class StripFigure(Figure[OverlaySpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        result_types: tuple[type[Dataset | Measure], ...] = (Dataset, Measure)
        self.subject = self.resolve_result(self.spec.of[0], *result_types)
        self.scores = require_scores(self.subject)
        self.subject.require_row_predictions()


class StackedStripsFigure(Figure[OverlaySpec]):
    """Several strips, stacked on one axis."""

    sweeps_thresholds, template_name = False, "strips"
    matches_spec = staticmethod(has_multiple_subjects)

    def resolve_spec(self) -> None:
        self.subjects = self.resolve_scored_results(self.spec.of)
        self.enforce_result_limit(limits.MAX_PANELS, self.subjects, self.spec.of)
        for subject in self.subjects:
            subject.require_row_predictions()
        self.scores = list(map(require_scores, self.subjects))
        self.pooled_scores = sample_pooled_scores(self.scores)
