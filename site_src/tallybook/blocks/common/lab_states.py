"""Precomputed lab states for lab.js: for each slider stop, the text of each field."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from tallybook.blocks.common.metric_views import MetricCalculationView, build_metric_calculation_views
from tallybook.blocks.common.stats_types import CELLS, METRICS, BinaryConfusionMatrix, Metric
from tallybook.blocks.common.unique_names import allocate_name
from tallybook.charts.model import Point
from tallybook.expressions.formatter import ExpressionTemplate
from tallybook.lesson.formatting.metric_text import build_metric_value_view
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.lesson.formatting.operand_text import format_metric_operands
from tallybook.lesson.model.dataset import ClassLabels

LabState = dict[str, str]


class MetricFields:
    """The state fields of the displayed metrics and their inputs."""

    def __init__(
        self,
        displayed: Sequence[Metric],
        formatter: NumberFormatter,
        readout_metrics: Sequence[Metric],
        matrices: Sequence[BinaryConfusionMatrix],
    ) -> None:
        self._displayed_metrics, self._formatter = displayed, formatter
        inputs = (operand for metric in displayed for operand in metric.inputs.values())
        self._field_names = assign_field_names([*readout_metrics, *prepend_cell_metrics([*displayed, *inputs])])
        views = [
            {each: build_metric_value_view(each, matrix, formatter) for each in self._field_names}
            for matrix in matrices
        ]
        self.states = [{field: row[metric].text for metric, field in self._field_names.items()} for row in views]
        """The state at each of `matrices`."""
        self._operand_fields: dict[tuple[Metric, str], str] = {}
        """A field for each operand that needs more digits, at some stop, than the input's own field has."""
        for metric in displayed:
            self._add_operand_fields(metric, matrices)
        for state, row in zip(self.states, views, strict=True):
            state |= {f"{self._field_names[metric]}-reason": row[metric].reason for metric in displayed}
            state |= {f"{self._field_names[metric]}-size": row[metric].size for metric in displayed}

    def _add_operand_fields(self, metric: Metric, matrices: Sequence[BinaryConfusionMatrix]) -> None:
        operands = [format_metric_operands(metric, matrix, self._formatter) for matrix in matrices]
        stops = list(zip(self.states, operands, strict=True))
        refined_names = (
            name
            for state, texts in stops
            for name, text in texts.items()
            if text != state[self._field_names[metric.inputs[name]]]
        )
        for name in dict.fromkeys(refined_names):
            field = self._operand_fields[metric, name] = f"@{self._field_names[metric]}:{name}"
            for state, texts in stops:
                state[field] = texts[name]

    def build_metric_views(self, matrix: BinaryConfusionMatrix, labels: ClassLabels) -> list[MetricCalculationView]:
        """Return the displayed metrics' calculations, with field names substituted for metric names."""
        views = build_metric_calculation_views(self._displayed_metrics, matrix, labels, self._formatter)
        return [
            self._substitute_field_names(view, metric)
            for view, metric in zip(views, self._displayed_metrics, strict=True)
        ]

    def _substitute_field_names(self, view: MetricCalculationView, metric: Metric) -> MetricCalculationView:
        inputs = metric.inputs if metric.formula else {metric.name: metric}  # a cell's only term is itself
        fields = {
            name: self._operand_fields.get((metric, name), self._field_names[operand])
            for name, operand in inputs.items()
        }

        def rename_terms(terms: ExpressionTemplate) -> ExpressionTemplate:
            return [(symbols, name and fields[name]) for symbols, name in terms]

        return view._replace(
            name=self._field_names[metric],
            top=rename_terms(view.top),
            bottom=rename_terms(view.bottom),
            symbols={fields[name]: text for name, text in view.symbols.items()},
            numbers={fields[name]: text for name, text in view.numbers.items()},
            ratios=[fields[name] for name in view.ratios],
        )


def assign_field_names(metrics: Iterable[Metric]) -> dict[Metric, str]:
    """Name each field after its metric, with underscores appended where that could collide with another field."""
    used_names = {"verdict", "standing"}
    return {
        metric: allocate_name(metric.name + "_" * metric.name.endswith(("-reason", "-size")), used_names)
        for metric in dict.fromkeys(metrics)
    }


def format_point_field(point: Point | None) -> str:
    return f"{point[0]:g} {point[1]:g}" if point else ""


def serialize_states(states: Sequence[LabState]) -> dict[str, object]:
    """Return the value of `data-states`. The first field is the slider's accessible value."""
    return {"fields": list(states[0]), "stops": [list(state.values()) for state in states]}


def find_longest_texts(states: Sequence[LabState]) -> LabState:
    """Return each field's longest text. The template reserves its width to prevent layout shift."""
    return {field: max((state[field] for state in states), key=len) for field in states[0]}


def prepend_cell_metrics(metrics: Iterable[Metric]) -> list[Metric]:
    """Return the four cells followed by `metrics`, without duplicates."""
    return list(dict.fromkeys([*map(METRICS.__getitem__, CELLS), *metrics]))


def build_segment_fields(field: str, start: Fraction | float, length: Fraction | float) -> dict[str, str]:
    """Position one segment of a bar, for parts/segment.html. `start` and `length` are proportions of the whole bar."""
    return {f"{field}-start": f"{round(100.0 * start, 2):g}", f"{field}-length": f"{round(100.0 * length, 2):g}"}
