"""A Python script that embeds a dataset's rows, with its output."""

import shlex
from collections.abc import Iterable

from tallybook.blocks.common.stats_types import THRESHOLD, Metric
from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.script.codegen import build_program, format_printed_value, format_python_list
from tallybook.blocks.script.model import PredictedClassScriptFigure, ScriptFigure
from tallybook.course.discovery import SETUP_FILENAME
from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.datasets.rows import RowSet
from tallybook.expressions.numbers import Number
from tallybook.lesson.formatting.number_formats import format_shortest_float
from tallybook.lesson.formatting.number_formatter import NumberFormatter
from tallybook.markdown.highlighting import highlight_code


def build_script_view(context: PageContext, figure: ScriptFigure) -> TemplateVariables:
    dataset, metrics = figure.dataset, [THRESHOLD, *figure.metrics]
    program = build_program(metrics, dataset.costs)
    code = context.templates.render_template(
        "script.py.jinja",
        actual=format_python_list(map(str, dataset.rows.binary_labels.actual)),
        scores=format_python_list(map(format_shortest_float, dataset.rows.scores)),
        thresholds=format_python_list(map(format_shortest_float, figure.thresholds)),
        flags_low=dataset.flags_low,
        is_ranked=dataset.rows.is_ranked,
        unretrieved=dataset.rows.unretrieved_count,
        **_format_row_weights(dataset.rows),
        printed=list(program.variables),
        **program._asdict(),
    )
    lines = [_format_output_line(figure.formatter, metrics, values) for values in figure.compute_output()]
    return _publish_script(context, code, lines)


def build_output_script_view(context: PageContext, figure: PredictedClassScriptFigure) -> TemplateVariables:
    metrics, predictions = figure.metrics, figure.dataset.rows.predicted_classes
    assert predictions
    get_text = str if isinstance(predictions, PredictedClasses) else lambda code: str(sorted(predictions.sets[code]))
    code = context.templates.render_template(
        "classes.py.jinja",
        classes=figure.classes,
        actual=format_python_list(map(get_text, predictions.actual)),
        output=format_python_list(map(get_text, predictions.predicted)),
        is_multilabel=figure.matrix.is_multilabel,
        can_abstain=figure.matrix.can_abstain,
        is_two_class=figure.is_binary,
        **_format_row_weights(figure.dataset.rows),
        **build_program(metrics, figure.matrix.costs)._asdict(),
    )
    lines = [
        f"{name}  {_format_output_line(figure.formatter, metrics, values)}" for name, values in figure.compute_output()
    ]
    return _publish_script(context, code, lines)


def _format_row_weights(rows: RowSet) -> dict[str, str]:
    """Return the name and the source of the script's list of counts or weights. Both are empty for plain rows."""
    if rows.row_weights.units is None:
        return {"weights_name": "", "weights": ""}
    values = map(rows.get_row_weight, range(rows.row_count))
    if not rows.is_weighted:
        return {"weights_name": "counts", "weights": format_python_list(map(str, values))}
    texts = format_python_list(f'"{format_shortest_float(float(value))}"' for value in values)
    return {"weights_name": "weights", "weights": f"list(map(Fraction, {texts}))"}


def _format_output_line(formatter: NumberFormatter, metrics: list[Metric], values: Iterable[Number]) -> str:
    pairs = zip(metrics, values, strict=True)
    return "  ".join(
        f"{metric.name}={formatter.redact_field(metric, format_printed_value(metric, value, formatter.translations))}"
        for metric, value in pairs
    )


def _publish_script(context: PageContext, code: str, lines: list[str]) -> TemplateVariables:
    name = context.add_script(code)
    return {
        "name": name,
        "argument": shlex.quote(f"./{name}" if name.startswith("-") else name),
        "href": context.links.build_relative_url(f"scripts/{name}"),
        "listing": highlight_code(str(code), "python"),
        "output": "".join(f"{line}\n" for line in lines),
        "setup": context.links.resolve_page_url(SETUP_FILENAME),
    }
