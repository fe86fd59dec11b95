"""What the charts of confusion matrices share."""

from collections.abc import Sequence

from tallybook.blocks.common.stats_types import THRESHOLD, BinaryConfusionMatrix, Metric, sample_evenly
from tallybook.blocks.curves.model import compute_point
from tallybook.charts.options import AxisOptions
from tallybook.lesson.formatting.metric_labels import format_metric_name
from tallybook.lesson.formatting.number_formats import capitalize_first_letter
from tallybook.lesson.formatting.number_formatter import NumberFormatter

MAX_POINT_MARKERS = 40
_MAX_DESCRIBED_POINTS = 8


def describe_curve(
    matrices: Sequence[BinaryConfusionMatrix],
    metrics: Sequence[Metric],
    x_options: AxisOptions,
    formatter: NumberFormatter,
    with_threshold: bool = True,
) -> list[str]:
    """Describe a sample of the `matrices` that are within `x_options`. The first of `metrics` is on the x axis."""
    if x_options.has_limits:
        points = (compute_point(matrix, metrics[0], metrics[0]) for matrix in matrices)
        pairs = zip(matrices, points, strict=True)
        matrices = [matrix for matrix, point in pairs if point and x_options.is_within_limits(point[0])]
    return [
        describe_operating_point(matrix, metrics, formatter, with_threshold)
        for matrix in sample_evenly(matrices, _MAX_DESCRIBED_POINTS)
    ]


def describe_operating_point(
    matrix: BinaryConfusionMatrix, metrics: Sequence[Metric], formatter: NumberFormatter, with_threshold: bool = True
) -> str:
    translations = formatter.translations
    values = [
        translations.translate(
            "curve.value",
            metric=format_metric_name(metric, translations),
            value=formatter.format_metric(metric, matrix),
        )
        for metric in dict.fromkeys(metrics)
        if metric is not THRESHOLD
    ]
    if not with_threshold or matrix.threshold is None or formatter.is_redacted("threshold"):
        return capitalize_first_letter(translations.join_list(values))
    threshold = formatter.format_metric(THRESHOLD, matrix)
    return translations.translate("curve.reading", threshold=threshold, values=translations.join_list(values))
