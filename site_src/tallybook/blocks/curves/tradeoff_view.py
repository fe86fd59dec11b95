"""Metrics against the threshold or against another metric, including decision curves."""

from collections.abc import Sequence

from tallybook.blocks.common.plot_view import build_proportion_axis
from tallybook.blocks.common.stats_types import THRESHOLD, BinaryConfusionMatrix, Metric
from tallybook.blocks.curves.metric_charts import MAX_POINT_MARKERS, describe_curve, describe_operating_point
from tallybook.blocks.curves.model import MetricSweep, TradeoffFigure, compute_point
from tallybook.charts.model import Axis, Chart, Mark, Marker, Point, ReferenceLine, Series
from tallybook.charts.options import ChartOptions
from tallybook.lesson.formatting.metric_labels import format_metric_label, format_metric_name
from tallybook.lesson.formatting.number_formatter import NumberFormatter


def describe_tradeoff_figure(figure: TradeoffFigure) -> Chart:
    formatter, x_metric, metrics = figure.formatter, figure.x_axis_metric, figure.metrics
    translate, sweeps = figure.formatter.translations.translate, figure.compute_sweeps()
    chart = build_tradeoff_chart(sweeps, formatter, figure.options)
    if figure.has_baselines:
        series = [*chart.series, *_build_baseline_series(sweeps, formatter, figure.options)]
        chart = chart._replace(series=series, y_axis=chart.y_axis._replace(is_rounded=True))
    if x_metric.canonical_name == "flagged_rate" and any(metric.canonical_name == "recall" for metric in metrics):
        chart = chart._replace(diagonal=translate("curve.tradeoff.random_recall"))
    markers = []
    for subject in figure.subjects:
        if matrix := subject.binary_matrix:
            text = describe_operating_point(matrix, [x_metric, *metrics], formatter)
            if len(figure.subjects) > 1:
                markers.append(Marker(compute_point(matrix, x_metric, metrics[0]), f"{subject.title}. {text}"))
            elif point := compute_point(matrix, x_metric, x_metric):
                chart = chart._replace(vertical_line=ReferenceLine(point[0], text))
    return chart._replace(markers=markers)


def build_tradeoff_chart(sweeps: Sequence[MetricSweep], formatter: NumberFormatter, options: ChartOptions) -> Chart:
    translations, x_metric, metrics = formatter.translations, sweeps[0].x_metric, sweeps[0].y_metrics
    labels = [format_metric_label(metric, translations) for metric in metrics]
    series = []
    for sweep in sweeps:
        readings = describe_curve(sweep.matrices, [x_metric, *metrics], options.x, formatter)
        for metric, title in zip(metrics, labels, strict=True):
            if len(sweeps) > 1:
                name = sweep.dataset.title
                title = translations.translate("part_of", whole=name, part=title) if len(metrics) > 1 else name
            has_baseline = metric.canonical_name == "lift" and sweep is sweeps[-1]
            baseline = ReferenceLine(1, translations.translate("curve.tradeoff.random")) if has_baseline else None
            metric_series = _build_metric_series(title, sweep, metric)
            series.append(metric_series._replace(readings=readings if metric is metrics[0] else [], baseline=baseline))
    points = [point for each in series for point in each.points if point]
    x_title, title = format_metric_label(x_metric, translations), translations.translate("curve.tradeoff.title")
    if x_metric is THRESHOLD:
        thresholds = [threshold for sweep in sweeps for threshold in sweep.thresholds]
        x_axis = Axis(x_title, thresholds, scores=sweeps[0].dataset.scores if len(sweeps) == 1 else None)
    else:
        x_axis = build_metric_axis(x_title, [x_metric], [x for x, _ in points], formatter)
        title = translations.translate("curve.tradeoff.against", metric=format_metric_name(x_metric, translations))
    y_title = labels[0] if len(metrics) == 1 else translations.translate("curve.tradeoff.value")
    y_axis = build_metric_axis(y_title, metrics, [y for _, y in points], formatter)
    return Chart("tradeoff", title, x_axis, y_axis, series, options)


def _build_metric_series(title: str, sweep: MetricSweep, metric: Metric) -> Series:
    points = [compute_point(matrix, sweep.x_metric, metric) for matrix in sweep.plotted_matrices]
    if sweep.is_stepped:
        points = _insert_step_starts(points, sweep.plotted_matrices)
    distinct_points = list(dict.fromkeys(filter(None, points)))
    has_dots = sweep.x_metric is not THRESHOLD and len(distinct_points) <= MAX_POINT_MARKERS
    mark = Mark.STEP_BEFORE if sweep.is_stepped else Mark.LINE
    return Series(title, points, mark, dots=distinct_points if has_dots else [])


def _insert_step_starts(points: list[Point | None], matrices: list[BinaryConfusionMatrix]) -> list[Point | None]:
    """A value holds from the previous threshold on, so the step after an undefined value needs its own start."""
    result = points[:1]
    for previous_matrix, point in zip(matrices, points[1:], strict=False):
        if point and not result[-1] and previous_matrix.threshold is not None:
            result.append((previous_matrix.threshold, point[1]))
        result.append(point)
    return result


def _build_baseline_series(
    sweeps: Sequence[MetricSweep], formatter: NumberFormatter, options: ChartOptions
) -> list[Series]:
    """Return treat-all and treat-none. Datasets share a line if the metric gives them the same one."""
    translate, [metric], series = formatter.translations.translate, sweeps[0].y_metrics, []
    for key in ("treat_all", "treat_none"):
        sweeps_by_line: dict[tuple[Point | None, ...], list[MetricSweep]] = {}
        for sweep in sweeps:
            reference = sweep.compute_baseline_matrices(key == "treat_all")[0]
            probes = (reference._replace(threshold=threshold) for threshold in sweeps[0].thresholds)
            line = tuple(compute_point(matrix, THRESHOLD, metric) for matrix in probes)
            sweeps_by_line.setdefault(line, []).append(sweep)
        for group in sweeps_by_line.values():
            title = translate(f"curve.tradeoff.{key}")
            if len(sweeps_by_line) > 1:
                names = formatter.translations.join_list([sweep.dataset.title for sweep in group])
                title = translate("part_of", whole=names, part=title)
            matrices = group[0].compute_baseline_matrices(key == "treat_all")
            points = [compute_point(matrix, THRESHOLD, metric) for matrix in matrices]
            readings = describe_curve(matrices, [THRESHOLD, metric], options.x, formatter)
            series.append(Series(title, points, readings=readings[:: max(len(readings) - 1, 1)], is_reference=True))
    return series


def build_metric_axis(title: str, metrics: Sequence[Metric], values: list[float], formatter: NumberFormatter) -> Axis:
    """Return an axis that spans 0, and also 1 for a built-in ratio."""
    if all(metric.is_proportion for metric in metrics):
        return build_proportion_axis(title, formatter)
    has_ratio = any(
        metric.is_proportion
        or (metric.canonical_name and metric.fraction_parts[1])
        or metric.canonical_name == "youden"
        for metric in metrics
    )
    return Axis(title, [0.0, 1.0] if has_ratio or not any(values) else [0.0])
