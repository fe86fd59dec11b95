"""Keys and models of `roc`, `pr` and `tradeoff`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from tallybook import limits
from tallybook.blocks.common.model import require_dataset, require_scores
from tallybook.blocks.common.plot_model import PlotFigure, to_finite_float
from tallybook.blocks.common.plot_spec import OverlayPlotSpec
from tallybook.blocks.common.spec import METRIC_NAME, SHOW_FIELD
from tallybook.charts.options import AxisOptions
from tallybook.diagnostics import ContentError
from tallybook.expressions.numbers import Number
from tallybook.lesson.model.dataset import Dataset
from tallybook.lesson.model.results import Measure
from tallybook.schema import parsers
from tallybook.schema.records import key
from tallybook.schema.validators import BOOLEAN
from tallybook.stats.confusion_matrix import BinaryConfusionMatrix
from tallybook.stats.metric_registry import METRICS, THRESHOLD, Costs, Metric
from tallybook.stats.outliers import compute_slider_stops
from tallybook.stats.score_metrics import SCORE_METRICS
from tallybook.stats.scores import Scores
from tallybook.stats.thresholds import sample_evenly
lazy from tallybook.charts.model import Point
lazy from tallybook.charts.ranges import sample_axis
lazy from tallybook.stats import curve_geometry

_AXIS_METRICS_BY_CURVE = {"roc": ("fpr", "recall"), "pr": ("recall", "precision")}
_SMOOTH_CURVE_STEPS, _MAX_SWEPT_SCORES = 70, 200


class RocSpec(OverlayPlotSpec):
    hull: bool = key(BOOLEAN, "Add the convex hull of all the curves and points.", False)


class PrSpec(OverlayPlotSpec):
    interpolated: bool = key(BOOLEAN, "Add the highest precision at each recall or above.", False)


class TradeoffSpec(OverlayPlotSpec):
    show: list[parsers.SourceSpan] | None = SHOW_FIELD
    against: parsers.SourceSpan | None = key(METRIC_NAME, "The metric on the x axis, instead of the threshold.")
    baselines: bool | None = key(
        BOOLEAN, "Add treat-all and treat-none. The default is true for one metric whose formula uses `threshold`."
    )


def get_axis_metrics(kind: str) -> list[Metric]:
    """Return the x and y metrics of `kind`, which is `roc` or `pr`."""
    return [METRICS[name] for name in _AXIS_METRICS_BY_CURVE[kind]]


def compute_point(matrix: BinaryConfusionMatrix, x_metric: Metric, y_metric: Metric) -> Point | None:
    x, y = to_finite_float(matrix.compute_metric(x_metric)), to_finite_float(matrix.compute_metric(y_metric))
    return None if x is None or y is None else (x, y)


def _sample_zoomed_thresholds(scores: Scores, costs: Costs | None, axes: dict[Metric, AxisOptions]) -> list[float]:
    """Return the extra thresholds that keep a curve detailed where `axes` magnify it."""
    if not any(options.has_limits or options.is_nonlinear for options in axes.values()):
        return []

    def is_visible(threshold: float) -> bool:
        matrix = scores.compute_confusion_matrix(threshold, costs)
        return all(
            (value := to_finite_float(matrix.compute_metric(metric))) is not None and options.is_within_limits(value)
            for metric, options in axes.items()
        )

    expands_tails = any(options.is_nonlinear for options in axes.values())
    return curve_geometry.sample_visible_thresholds(scores.candidates, is_visible, expands_tails)


@dataclass(eq=False)
class Curve:
    """The `roc` or `pr` curve of a dataset."""

    kind: str
    dataset: Dataset
    x_options: AxisOptions
    y_options: AxisOptions
    has_envelope: bool = False
    """If so, a sampled curve also passes through the vertices of its convex hull or interpolated precision."""

    @cached_property
    def vertices(self) -> list[tuple[BinaryConfusionMatrix, Point]]:
        metrics = get_axis_metrics(self.kind)
        return [(matrix, point) for matrix in self._compute_matrices() if (point := compute_point(matrix, *metrics))]

    def _compute_matrices(self) -> list[BinaryConfusionMatrix]:
        scores = self.dataset.scores
        matrices = scores.compute_curve()
        thresholds = {matrix.threshold for matrix in matrices if matrix.threshold is not None}
        axes = dict(zip(get_axis_metrics(self.kind), (self.x_options, self.y_options), strict=True))
        thresholds.update(_sample_zoomed_thresholds(scores, None, axes))
        if self.has_envelope and len(thresholds) < len(scores.candidates):
            thresholds.update(curve_geometry.find_envelope_thresholds(scores, self.kind, list(thresholds)))
        if len(thresholds) == len(matrices):
            return matrices
        return list(map(scores.compute_confusion_matrix, sorted(thresholds, reverse=not scores.flags_low)))

    @property
    def prevalence(self) -> Number:
        return SCORE_METRICS["prevalence"].compute_value(self.dataset.scores)

    @property
    def area(self) -> Number:
        return SCORE_METRICS["auc" if self.kind == "roc" else "average_precision"].compute_value(self.dataset.scores)


class MetricSweep:
    """The confusion matrices for a plot of `y_metrics` against `x_metric`, over the scores and `extra_thresholds`."""

    def __init__(
        self,
        dataset: Dataset,
        costs: Costs | None,
        x_metric: Metric,
        y_metrics: list[Metric],
        extra_thresholds: Iterable[float],
        x_options: AxisOptions,
    ) -> None:
        self.dataset, self.x_metric, self.y_metrics, scores = dataset, x_metric, y_metrics, dataset.scores
        # A metric is constant between adjacent scores, unless its formula uses `threshold`.
        self.is_stepped = x_metric is THRESHOLD and not any(metric.depends_on("threshold") for metric in y_metrics)
        # Beyond this many scores, the discontinuities are narrower than the line and would only blur its dashes.
        is_smooth = x_metric is THRESHOLD and not self.is_stepped and len(scores.candidates) > _MAX_SWEPT_SCORES
        thresholds = {*compute_slider_stops(scores), *extra_thresholds}
        if not is_smooth:
            thresholds.update(sample_evenly(scores.candidates[1:], _MAX_SWEPT_SCORES))
            thresholds.update(_sample_zoomed_thresholds(scores, costs, {x_metric: x_options}))
        if x_metric is THRESHOLD and (x_options.has_limits or x_options.is_nonlinear):
            thresholds.update(sample_axis(thresholds, x_options, 1 if self.is_stepped else _SMOOTH_CURVE_STEPS))
        self.thresholds = sorted(thresholds, reverse=scores.flags_low)
        self.matrices = [scores.compute_confusion_matrix(threshold, costs) for threshold in self.thresholds]
        self.plotted_matrices = self.matrices
        if self.is_stepped:
            if not x_options.is_nonlinear:  # a step needs only its last threshold, if that is in the scale's domain
                first, *others = self.matrices
                self.plotted_matrices = [first, *{matrix.cells: matrix for matrix in others}.values()]
        elif x_metric is THRESHOLD and not is_smooth:  # plot both sides of each discontinuity
            pairs = ((threshold, scores.get_next_stricter_threshold(threshold)) for threshold in self.thresholds)
            sides = [side for pair in pairs for side in pair][:-1]
            self.plotted_matrices = [scores.compute_confusion_matrix(threshold, costs) for threshold in sides]

    def compute_baseline_matrices(self, flags_all: bool) -> list[BinaryConfusionMatrix]:
        """Return the matrix at each threshold if every row, or no row, is predicted positive."""
        tp, fn, fp, tn = self.matrices[0].cells
        cells = (tp + fn, 0, fp + tn, 0) if flags_all else (0, tp + fn, 0, fp + tn)
        return [matrix.replace_cells(*cells) for matrix in self.matrices]


class CurvesFigure(PlotFigure[RocSpec | PrSpec]):
    """`roc` or `pr`. A measure without scores is only a point."""

    sweeps_thresholds = False  # a curve names no threshold

    def resolve_spec(self) -> None:
        spec = self.spec
        self.has_envelope = spec.hull if isinstance(spec, RocSpec) else spec.interpolated
        self.subjects: list[Dataset | Measure] = self.resolve_all_results(spec.of, Dataset, Measure)
        for subject in self.subjects:
            if isinstance(subject, Dataset):
                require_scores(subject)
        scored = (dataset for subject in self.subjects if (dataset := subject.dataset) and dataset.has_scores)
        datasets = list({dataset.name: dataset for dataset in scored}.values())
        self.enforce_result_limit(max(limits.MAX_CURVES, len(spec.of)), datasets, spec.of)
        points = [subject for subject in self.subjects if subject.binary_matrix]
        self.enforce_result_limit(max(limits.MAX_MARKERS, len(spec.of)), points, spec.of)
        keys = [(self.kind, dataset, self.options.x, self.options.y, self.has_envelope) for dataset in datasets]
        self.curves = [self.lesson.get_or_compute(key, partial(Curve, *key)) for key in keys]  # for a slider's stops
        if self.has_envelope and self.kind == "pr":
            self.enforce_result_limit(limits.MAX_CURVES // 2, datasets, spec.of)
            if not datasets:
                message = "`interpolated` needs a curve, but nothing in `of` has scores"
                raise ContentError(message, "Remove it, or add a dataset.", spec.get_node("interpolated"))

    def compute_envelope(self, points: Sequence[Point | None]) -> list[Point]:
        """Return the convex hull of ROC `points`, or the interpolated precision of PR `points`."""
        compute = curve_geometry.compute_roc_hull if self.kind == "roc" else curve_geometry.interpolate_precision
        return compute(filter(None, points))


class TradeoffFigure(PlotFigure[TradeoffSpec]):
    def resolve_spec(self) -> None:
        spec = self.spec
        self.subjects = self.resolve_scored_results(spec.of)
        costs = self.subjects[0].costs if all(subject.costs for subject in self.subjects) else None
        self.metrics = self.select_metrics(spec.show, ("precision", "recall"), costs if spec.show else None)
        self.x_axis_metric = THRESHOLD
        if spec.against:
            self.x_axis_metric = self.lesson.resolve_metric(spec.against, costs, or_threshold=True)
            self.record_peeked_metrics([self.x_axis_metric])
        self._swept_subjects = list({(require_dataset(each).name, each.costs): each for each in self.subjects}.values())
        if len(self._swept_subjects) > 1:
            self.enforce_result_limit(max(limits.MAX_CURVES // len(self.metrics), 1), self._swept_subjects, spec.of)
        allows_baselines = len(self.metrics) == 1 and self.x_axis_metric is THRESHOLD
        if spec.baselines and not allows_baselines:
            message = "`baselines` needs exactly one metric, drawn against the threshold"
            raise ContentError(message, "Give `show` one metric, and remove `against`.", spec.get_node("baselines"))
        is_decision_curve = allows_baselines and self.metrics[0].depends_on("threshold")
        self.has_baselines = is_decision_curve if spec.baselines is None else spec.baselines

    def compute_sweeps(self) -> list[MetricSweep]:
        """Return a sweep for each dataset. All of them span every dataset's scores."""
        thresholds = [subject.threshold for subject in self.subjects if subject.threshold is not None]
        datasets = list(map(require_dataset, self._swept_subjects))
        if len(datasets) > 1:
            thresholds += [dataset.scores.candidates[end] for dataset in datasets for end in (0, -1)]
        return [
            MetricSweep(dataset, subject.costs, self.x_axis_metric, self.metrics, thresholds, self.options.x)
            for dataset, subject in zip(datasets, self._swept_subjects, strict=True)
        ]
