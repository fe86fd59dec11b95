"""Model of `calibration`."""

from tallybook import limits
from tallybook.blocks.common.model import require_dataset
from tallybook.blocks.common.plot_model import PlotFigure
from tallybook.blocks.common.plot_spec import OverlayPlotSpec
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.resolution.metric_values import resolve_dataset_value
from tallybook.lesson.resolution.partitions import get_calibration_bins
from tallybook.stats.calibration import CalibrationBin, require_probabilities
from tallybook.stats.intervals import ConfidenceInterval, compute_wilson_interval


class CalibrationFigure(PlotFigure[OverlayPlotSpec]):
    sweeps_thresholds = False  # a bin names no threshold

    def resolve_spec(self) -> None:
        targets = map(require_dataset, self.resolve_scored_results(self.spec.of))
        self.datasets = list({dataset.name: dataset for dataset in targets}.values())
        self.enforce_result_limit(limits.MAX_PANELS, self.datasets, self.spec.of)
        for dataset in self.datasets:
            try:
                require_probabilities(dataset.scores)
            except ContentError as error:
                raise ContentError(f"for {quote_code(dataset.name)}, {error.message}", error.hint) from None
        self.bins = [get_calibration_bins(self.lesson, dataset) for dataset in self.datasets]
        self.brier_scores = [resolve_dataset_value(self.lesson, dataset, "brier").value for dataset in self.datasets]
        self.intervals = [
            [_compute_bin_interval(dataset, score_bin) for score_bin in bins]
            for dataset, bins in zip(self.datasets, self.bins, strict=True)
        ]


def _compute_bin_interval(dataset: Dataset, score_bin: CalibrationBin) -> ConfidenceInterval | None:
    """Return None for an empty bin, and for weighted or repeated rows, which are not independent observations."""
    if dataset.has_copies or dataset.is_weighted or isinstance(score_bin.prevalence, Undefined):
        return None
    return compute_wilson_interval(score_bin.prevalence)
