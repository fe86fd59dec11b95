"""The base model of charts. It evaluates `x_axis`, `y_axis` and `annotations`."""

import math
import re

from tallybook import limits
from tallybook.blocks.body_checker import BodyChecker
from tallybook.blocks.common.model import Figure
from tallybook.blocks.common.plot_spec import AnnotationSpec, AxisSpec, PlotSpec
from tallybook.charts.options import Annotation, AxisOptions, ChartOptions
from tallybook.diagnostics import ContentError, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.numbers import Number, to_float_or_none
from tallybook.lesson.resolution.values import evaluate_span, format_reference
from tallybook.schema.parsers import SourceSpan
lazy from tallybook.charts.model import Chart, SharedAxes

_REFERENCE_PATTERN = re.compile(r"\{\{(.*?)\}\}")
_DOMAIN_BY_SCALE = {"log": "above 0", "probit": "between 0 and 1, exclusive"}


class PlotFigure[Spec: PlotSpec](Figure[Spec]):
    """`options` is available in `resolve_spec`."""

    chart: Chart | None = None
    """Set by its view, on first use."""
    shared_axes: SharedAxes | None = None
    """Set by the slider that holds it."""

    def __init__(self, kind: str, spec: Spec, checker: BodyChecker, answer_fields: frozenset[str] | None) -> None:
        self.lesson, self.in_question = checker.lesson, answer_fields is not None and not spec.reveal
        with self.lesson.override_format(spec.format):
            self.options = ChartOptions(
                self._resolve_axis(spec.x_axis),
                self._resolve_axis(spec.y_axis),
                tuple(self._resolve_annotation(annotation) for annotation in spec.annotations if annotation.is_valid),
            )
        super().__init__(kind, spec, checker, answer_fields)

    def _resolve_axis(self, spec: AxisSpec | None) -> AxisOptions:
        if spec is None:
            return AxisOptions()
        options = AxisOptions(title=self._format_label(spec.title) or None, scale=spec.scale)
        low, high = (self._resolve_limit(span, options) if span else None for span in (spec.from_, spec.to))
        if low is not None and high is not None and low >= high:
            message = f"`from` must be less than `to`; got {low:g} and {high:g}"
            raise ContentError(message, "Swap them, or change one.", spec.get_node("from"))
        is_percent = any(span and span.text.endswith("%") for span in (spec.from_, spec.to))
        return options._replace(low=low, high=high, is_percent=is_percent)

    def _resolve_limit(self, span: SourceSpan, options: AxisOptions) -> float:
        value = to_finite_float(self._evaluate_number(span))
        if value is None:
            message = f"an axis limit must be a finite number, but {quote_code(span.text)} is undefined or too large"
            raise ContentError(message, "Change it, or remove it to fit the data.", span.node)
        if options.scale and not options.is_in_domain(value):
            message = f"the limits of a {options.scale} axis must be {_DOMAIN_BY_SCALE[options.scale]}; got {value:g}"
            raise ContentError(message, "Change it, or remove it to fit the data.", span.node)
        return value

    def _resolve_annotation(self, spec: AnnotationSpec) -> Annotation:
        """Inside a question, the description omits the coordinates, which could be the answer."""
        translate, formatter = self.lesson.translations.translate, self.lesson.create_formatter([], in_figure=False)
        values = {name: self._evaluate_number(span) for name, span in (("x", spec.x), ("y", spec.y)) if span}
        coordinates = {name: to_finite_float(value) for name, value in values.items()}
        if None in coordinates.values():
            coordinates = {}
        label = self._format_label(spec.label)
        texts = {name: formatter.format_value(value) for name, value in values.items()}
        name = label or translate("chart.annotation.unnamed")
        description = name if self.in_question else translate(f"chart.annotation.{''.join(texts)}", label=name, **texts)
        return Annotation(coordinates.get("x"), coordinates.get("y"), label, description, is_point=len(values) == 2)

    def _evaluate_number(self, span: SourceSpan) -> Number:
        resolved = evaluate_span(self.lesson, span)
        if isinstance(resolved.value, str):
            raise ContentError(f"{quote_code(span.text)} is text, not a number", "Give a number.", span.node)
        self.has_peeked_input |= resolved.provenance.peeked
        return resolved.value

    def _format_label(self, node: ScalarNode | None) -> str:
        """Return `node` with its `{{ }}` references replaced by their values."""
        if node is None:
            return ""

        def format_match(match: re.Match[str]) -> str:
            with SourceSpan(match[1], node, match.start(1)).locate_errors():
                reference = format_reference(self.lesson, match[1])
            self.has_peeked_input |= reference.peeked
            return reference.text

        text = _REFERENCE_PATTERN.sub(format_match, node)
        enforce_label_length(text, node)
        return text


def enforce_label_length(text: str, node: ScalarNode) -> None:
    if len(text) > limits.MAX_CHART_LABEL_LENGTH:
        message = f"the limit for a title or label is {limits.MAX_CHART_LABEL_LENGTH} characters; got {len(text):,}"
        raise ContentError(message, "Shorten it, and put the rest in the `caption`.", node)


def to_finite_float(number: Number) -> float | None:
    value = to_float_or_none(number)
    return value if value is not None and math.isfinite(value) else None
