"""The prevalence lab. The state of every stop is precomputed here; lab.js only looks states up."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

from tallybook.blocks.common.lab_states import (
    LabState,
    MetricFields,
    build_segment_fields,
    find_longest_texts,
    format_point_field,
    prepend_cell_metrics,
    serialize_states,
)
from tallybook.blocks.common.model import TRUNCATED_ROW_COUNT
from tallybook.blocks.common.plot_view import build_plot_view
from tallybook.blocks.common.stats_types import METRICS, BinaryConfusionMatrix, sample_evenly
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.lab.model import PrevalenceLabFigure
from tallybook.blocks.lab.prevalence_chart import build_prevalence_chart
from tallybook.blocks.tree.view import build_tree_state, build_tree_view
from tallybook.charts.scales import AxisTick, LinearScale, layout_tick
from tallybook.charts.text_layout import wrap_text
from tallybook.expressions.numbers import Number, Ratio, Undefined, to_float_or_none, to_fraction
from tallybook.lesson.formatting import number_formats
from tallybook.lesson.formatting.metric_labels import format_metric_label
from tallybook.lesson.formatting.metric_text import tabulate_metrics
from tallybook.lesson.formatting.number_formatter import NumberFormatter

_MIN_CHART_WIDTH, _MARGIN_PERCENT = 280, 4
"""The width in pixels on a small phone, and the margin at each end."""
_MAX_LINEAR_SCALE_RATIO = 20
"""If the highest stop divided by the lowest exceeds this, the axis is logarithmic."""
_SAMPLE_COUNT = 60


class _PrevalenceAxis:
    def __init__(self, stops: Sequence[Fraction]) -> None:
        self.is_logarithmic = 0 < stops[0] * _MAX_LINEAR_SCALE_RATIO < stops[-1]
        self._max_prevalence = stops[-1]
        self._scale = LinearScale(map(self._transform_prevalence, stops), _MARGIN_PERCENT, 100 - _MARGIN_PERCENT)

    def __call__(self, prevalence: Fraction) -> float:
        return self._scale(self._transform_prevalence(prevalence))

    def sample_prevalences(self) -> list[Fraction]:
        """Return prevalences that are evenly spaced along the axis."""
        low, high = self._scale.low, self._scale.high
        spaced = (low + (high - low) * index / _SAMPLE_COUNT for index in range(1, _SAMPLE_COUNT))
        return [Fraction(Decimal(10) ** Decimal(value) if self.is_logarithmic else value) for value in spaced]

    def compute_ticks(self, formatter: NumberFormatter) -> list[AxisTick]:
        if not self.is_logarithmic:
            pixels, margin = _MIN_CHART_WIDTH * (1 - _MARGIN_PERCENT / 50), _MIN_CHART_WIDTH * _MARGIN_PERCENT / 100
            return self._scale.compute_ticks(
                pixels,
                (margin, margin),
                lambda values: [_format_prevalence(to_fraction(value), formatter) for value in values],
            )
        ticks: list[AxisTick] = []
        powers = range(math.ceil(self._scale.low - 1e-9), math.floor(self._scale.high + 1e-9) + 1)
        for prevalence in [*(Fraction(10) ** power for power in powers), self._max_prevalence]:
            position = self(prevalence)
            tick = layout_tick(
                position, _format_prevalence(prevalence, formatter), position / 100 * _MIN_CHART_WIDTH, _MIN_CHART_WIDTH
            )
            if not ticks or ticks[-1].right + 6 < tick.left:
                ticks.append(tick)
        return ticks

    def _transform_prevalence(self, prevalence: Fraction) -> float:
        numerator, denominator = prevalence.as_integer_ratio()
        return math.log10(numerator) - math.log10(denominator) if self.is_logarithmic else float(prevalence)


def build_prevalence_lab_view(context: PageContext, lab: PrevalenceLabFigure) -> TemplateVariables:
    formatter, translate, measure = lab.formatter, context.translations.translate, lab.measure
    axis, matrices = _PrevalenceAxis(lab.stops), list(map(lab.compute_confusion_matrix, lab.stops))
    fields = MetricFields(lab.metrics, formatter, readout_metrics=[METRICS["prevalence"]], matrices=matrices)
    states = [
        state
        | build_tree_state(matrix, measure.labels, formatter)
        | _build_population_segments(matrix)
        | {"prevalence": _format_prevalence(stop, formatter), "@x": f"{axis(stop):g}"}
        | {"verdict": "" if formatter.in_question else _describe_tp_fp_ratio(matrix, formatter)}
        for state, stop, matrix in zip(fields.states, lab.stops, matrices, strict=True)
    ]
    plot = None
    if lab.spec.x_axis or lab.spec.y_axis or lab.spec.annotations:
        chart, points = build_prevalence_chart(lab, axis.is_logarithmic)
        plot = build_plot_view(context, chart)
        for state, point in zip(states, points, strict=True):
            state["@point"] = format_point_field(plot.frame.project_visible_point(point))
    table_indexes = sorted({*sample_evenly(range(len(states)), TRUNCATED_ROW_COUNT), lab.start_index})
    metrics = prepend_cell_metrics(lab.metrics)
    columns, notes = tabulate_metrics([matrices[index] for index in table_indexes], metrics, formatter)
    rates = {
        name: formatter.redact_field(METRICS[name], _format_rate(rate, formatter)) for name, rate in lab.rates.items()
    }
    right_area, wrong_area = _build_precision_area_paths(lab, axis)
    return {
        "id": context.generate_id(),
        "start": lab.start_index,
        "state": states[lab.start_index],
        "widest": find_longest_texts(states),
        "states": serialize_states(states),
        "rates": translate("prevalence_lab.rates", **rates),
        "right_area": right_area,
        "wrong_area": wrong_area,
        "ticks": axis.compute_ticks(formatter),
        "axis_title": wrap_text(
            translate("prevalence_lab.log_axis" if axis.is_logarithmic else "prevalence_lab.axis"), _MIN_CHART_WIDTH
        ),
        "metrics": fields.build_metric_views(matrices[lab.start_index], measure.labels),
        "tree": build_tree_view(context, states, lab.start_index, measure.labels),
        "headings": [format_metric_label(metric, context.translations) for metric in (METRICS["prevalence"], *metrics)],
        "rows": [[states[index]["prevalence"], *texts] for index, *texts in zip(table_indexes, *columns, strict=True)],
        "left_out": len(states) - len(table_indexes),
        "notes": notes,
        "plot": plot,
    }


def _format_prevalence(prevalence: Fraction, formatter: NumberFormatter) -> str:
    """Format `prevalence` exactly where possible, so that no two stops have the same text."""
    if formatter.number_format and formatter.number_format.name == "fraction":
        return formatter.translations.localize_numbers(str(prevalence))
    scale = 1 if formatter.number_format and formatter.number_format.name == "decimal" else 100
    if 10**12 % prevalence.denominator == 0:
        number = number_formats.strip_trailing_zeros(number_formats.format_fixed_point(prevalence * scale, 12))
    else:
        decimal_places = 2 - math.floor(math.log10(prevalence.numerator * scale) - math.log10(prevalence.denominator))
        number = "≈" + number_formats.format_decimal(prevalence, decimal_places, scale)
    number = formatter.translations.localize_numbers(number)
    return number if scale == 1 else formatter.translations.translate("percent", number=number)


def _format_rate(rate: Number, formatter: NumberFormatter) -> str:
    """Without a `format`, match the format of the prevalence."""
    if formatter.number_format or isinstance(rate, Undefined):
        return formatter.format_value(rate)
    return _format_prevalence(to_fraction(rate), formatter)


def _build_population_segments(matrix: BinaryConfusionMatrix) -> LabState:
    """TP and FP come first, so that the bar of predicted positives enlarges the start of this bar."""
    cells = ("tp", "fp", "fn", "tn")
    proportions = [Fraction(getattr(matrix, cell)) / matrix.total for cell in cells]
    state: LabState = {}
    for cell, proportion, start in zip(cells, proportions, accumulate([Fraction(), *proportions]), strict=False):
        state |= build_segment_fields(f"@{cell}", start, proportion)
    return state


def _describe_tp_fp_ratio(matrix: BinaryConfusionMatrix, formatter: NumberFormatter) -> str:
    true_positives, false_positives = Fraction(matrix.tp), Fraction(matrix.fp)
    if not (true_positives and false_positives):
        return formatter.translations.translate(
            f"prevalence_lab.{'all_right' if true_positives else 'all_wrong' if false_positives else 'no_flags'}"
        )
    if true_positives == false_positives:
        return formatter.translations.translate("prevalence_lab.even")
    ratio = Ratio(*(max(true_positives, false_positives) / min(true_positives, false_positives)).as_integer_ratio())
    decimal_places = 0 if ratio.numerator >= 20 * ratio.denominator or ratio.denominator == 1 else 1
    text = (
        number_formats.format_decimal(ratio, decimal_places)
        if number_formats.is_exact_at_precision(ratio, decimal_places)
        else number_formats.format_approximate(ratio, decimal_places)
    )
    return formatter.translations.translate(
        f"prevalence_lab.{'mostly_right' if true_positives > false_positives else 'mostly_wrong'}",
        times=formatter.translations.localize_numbers(text),
    )


def _build_precision_area_paths(lab: PrevalenceLabFigure, axis: _PrevalenceAxis) -> tuple[str, str]:
    """Return the SVG paths, in a 100 × 100 box, of the areas below and above the precision curve."""
    prevalences = sorted({*sample_evenly(lab.stops, _SAMPLE_COUNT), *axis.sample_prevalences()})
    heights = {axis(value): to_float_or_none(lab.compute_precision(value)) for value in prevalences}
    points = [(x, round(100 - 100 * height, 1)) for x, height in heights.items() if height is not None]
    if len(points) < 2:
        return "", ""
    curve = "M" + "L".join(f"{x:g} {y:g}" for x, y in points)
    return f"{curve}V100H{points[0][0]:g}z", f"{curve}V0H{points[0][0]:g}z"
