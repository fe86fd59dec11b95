"""Keys and models of `grid`."""

from heapq import nlargest

from tallybook.blocks.common.model import Figure, has_multiclass_subject
from tallybook.blocks.common.spec import SingleResultSpec
from tallybook.lesson.model.results import Measure, MulticlassMeasure
from tallybook.lesson.resolution.metric_values import require_single_matrix
from tallybook.schema.lesson import GridOrientationSpec
from tallybook.schema.records import key
from tallybook.schema.validators import BOOLEAN
from tallybook.stats.confusion_matrix import CellCount


class GridSpec(SingleResultSpec, GridOrientationSpec):
    define: bool = key(BOOLEAN, "Say under the grid what each cell's name means.", False)


class GridFigure(Figure[GridSpec]):
    sweeps_thresholds = False

    def resolve_spec(self) -> None:
        self.measure = self.resolve_result(self.spec.of, Measure)


class MulticlassMatrixFigure(Figure[GridSpec]):
    sweeps_thresholds, template_name = False, "matrix"
    matches_spec = staticmethod(has_multiclass_subject)

    def resolve_spec(self) -> None:
        self.measure = self.resolve_result(self.spec.of, MulticlassMeasure)
        require_single_matrix(self.measure, "`grid`")

    def find_top_misclassifications(self, limit: int) -> list[tuple[str, str, CellCount]]:
        """Return (actual class, predicted class, count) for the `limit` largest off-diagonal cells."""
        matrix = self.measure.matrix
        cells = (
            (actual, predicted, count)
            for actual, counts in zip(matrix.classes, matrix.counts, strict=True)
            for predicted, count in zip(matrix.classes, counts, strict=True)
            if count and actual != predicted
        )
        return nlargest(limit, cells, key=lambda cell: cell[2])
