"""ROC and precision-recall curves."""

from collections.abc import Sequence
from itertools import pairwise

from tallybook.blocks.common.plot_view import build_proportion_axis
from tallybook.blocks.common.stats_types import sample_evenly
from tallybook.blocks.curves.metric_charts import MAX_POINT_MARKERS, describe_curve, describe_operating_point
from tallybook.blocks.curves.model import Curve, CurvesFigure, compute_point, get_axis_metrics
from tallybook.charts.marks import MAX_DISTINCT_SERIES_STYLES
from tallybook.charts.model import Chart, Mark, Marker, Point, ReferenceLine, Series
from tallybook.charts.options import ChartOptions
from tallybook.expressions.numbers import Undefined, to_float_or_none, to_fraction
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.lesson.formatting.number_formatter import NumberFormatter

_CURVED_EDGE_STEPS = 20


def describe_curves_figure(figure: CurvesFigure) -> Chart:
    formatter, metrics = figure.formatter, get_axis_metrics(figure.kind)
    chart = build_curve_chart(figure.kind, figure.curves, formatter, figure.options)
    areas = _format_area_summaries(figure.kind, figure.curves, formatter)
    series = [each._replace(summary=area) for each, area in zip(chart.series, areas, strict=True)]
    markers = []
    for subject in figure.subjects:
        if matrix := subject.binary_matrix:
            text = describe_operating_point(matrix, metrics, formatter)
            is_titled = len(figure.subjects) > 1 or not series
            markers.append(Marker(compute_point(matrix, *metrics), f"{subject.title}. {text}" if is_titled else text))
    chart = chart._replace(series=series, markers=markers)
    if figure.has_envelope:
        chart = _add_hull(chart, figure) if figure.kind == "roc" else _add_interpolated_precision(chart, figure)
    return chart if len(series) <= MAX_DISTINCT_SERIES_STYLES else _simplify_chart(chart, figure)


def build_curve_chart(kind: str, curves: Sequence[Curve], formatter: NumberFormatter, options: ChartOptions) -> Chart:
    """`kind` is `roc` or `pr`."""
    translate = formatter.translations.translate
    x_axis, y_axis = (
        build_proportion_axis(translate(f"curve.axis.{metric.name}"), formatter) for metric in get_axis_metrics(kind)
    )
    series = [_build_curve_series(curve, formatter, options) for curve in curves]
    is_ranked = any(curve.dataset.rows.is_ranked for curve in curves)
    diagonal = translate("ranked.chance" if is_ranked else "curve.roc.chance") if kind == "roc" else ""
    return Chart(kind, translate(f"curve.{kind}.title"), x_axis, y_axis, series, options, diagonal=diagonal)


def _has_prevalence_baseline(curve: Curve) -> bool:
    """With unretrieved positives, the prevalence is not the precision of a random order."""
    return not curve.dataset.rows.unretrieved_count


def _build_curve_series(curve: Curve, formatter: NumberFormatter, options: ChartOptions) -> Series:
    kind, dataset, metrics = curve.kind, curve.dataset, get_axis_metrics(curve.kind)
    points = [point for _, point in curve.vertices]
    baseline = None
    if kind == "pr" and _has_prevalence_baseline(curve) and (level := to_float_or_none(prevalence := curve.prevalence)):
        text = formatter.redact_field("prevalence", formatter.format_value(prevalence))
        baseline = ReferenceLine(level, formatter.translations.translate("curve.pr.baseline", value=text))
    # A curve of test rows is allowed because it names no threshold, so its text alternative names none.
    readings = describe_curve(
        [matrix for matrix, _ in curve.vertices], metrics, options.x, formatter, dataset.role != "test"
    )
    mark, dots = Mark.STEP_BEFORE if kind == "pr" else Mark.LINE, points if len(points) <= MAX_POINT_MARKERS else []
    return Series(dataset.title, points, mark, readings=readings, dots=dots, baseline=baseline)


def _add_hull(chart: Chart, figure: CurvesFigure) -> Chart:
    points = [point for series in chart.series for point in series.points]
    hull = figure.compute_envelope([*points, *(marker.point for marker in chart.markers)])
    if chart.options.is_nonlinear:
        hull = _subdivide_edges(hull)
    title = figure.formatter.translations.translate("curve.roc.hull")
    return chart._replace(series=[*chart.series, Series(title, hull, is_reference=True)])


def _subdivide_edges(vertices: list[Point]) -> list[Point]:
    """An edge of the hull mixes two classifiers. It is straight only on linear axes."""
    weights = [step / _CURVED_EDGE_STEPS for step in range(_CURVED_EDGE_STEPS)]
    return [
        (start_x + (end_x - start_x) * weight, start_y + (end_y - start_y) * weight)
        for (start_x, start_y), (end_x, end_y) in pairwise(vertices)
        for weight in weights
    ] + vertices[-1:]


def _add_interpolated_precision(chart: Chart, figure: CurvesFigure) -> Chart:
    """Join the measured points by straight lines, so that the steps above them stay distinct."""
    translate, envelopes = figure.formatter.translations.translate, []
    for series in chart.series:
        title = translate("curve.pr.interpolated")
        title = translate("part_of", whole=series.title, part=title) if len(chart.series) > 1 else title
        envelopes.append(Series(title, figure.compute_envelope(series.points), Mark.STEP_BEFORE))
    measured = [series._replace(mark=Mark.LINE, is_thin=True) for series in chart.series]
    return chart._replace(series=[*measured, *envelopes])


def _simplify_chart(chart: Chart, figure: CurvesFigure) -> Chart:
    """For many curves, such as ten folds, replace the baselines and a shared threshold with one note each."""
    formatter, notes = figure.formatter, []
    series = [each._replace(dots=[], baseline=None, readings=sample_evenly(each.readings, 3)) for each in chart.series]
    thresholds = {subject.threshold for subject in figure.subjects if subject.binary_matrix}
    if len(chart.markers) == len(figure.curves) == len(figure.subjects) and len(thresholds) == 1:
        for index, marker in enumerate(chart.markers):
            series[index] = series[index]._replace(dots=[marker.point] if marker.point else [], readings=[marker.text])
        chart = chart._replace(markers=[])
        threshold = formatter.redact_field("threshold", formatter.format_score(thresholds.pop() or 0.0))
        notes.append(formatter.translations.translate("many_curves.dots", threshold=threshold))
    prevalences = (curve.prevalence for curve in figure.curves if _has_prevalence_baseline(curve))
    ordered = sorted((value for value in prevalences if not isinstance(value, Undefined)), key=to_fraction)
    if figure.kind == "pr" and ordered and not formatter.is_redacted("prevalence"):
        low, high = formatter.format_column([ordered[0], ordered[-1]])
        key = "many_curves.prevalence" if low == high else "many_curves.prevalences"
        notes.append(formatter.translations.translate(key, low=low, high=high))
    return chart._replace(series=series, notes=notes)


def _format_area_summaries(kind: str, curves: list[Curve], formatter: NumberFormatter) -> list[str]:
    """Format all areas alike, so that readers can compare them."""
    if formatter.in_question:
        return [""] * len(curves)
    values, translate = [curve.area for curve in curves], formatter.translations.translate
    texts = formatter.format_column(values) if len(values) > 1 else list(map(formatter.format_value, values))
    summaries = []
    for value, text in zip(values, texts, strict=True):
        summary = translate(f"curve.{kind}.area", value=text)
        if isinstance(value, Undefined):
            reason = explain_undefined(value, formatter.translations)
            summary = translate("curve.undefined", area=summary, reason=reason)
        summaries.append(summary)
    return summaries
