"""Generates the Python statements that compute metrics in downloadable scripts."""

import keyword
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tallybook.blocks.common.stats_types import CELLS, THRESHOLD, Costs, Metric
from tallybook.blocks.common.unique_names import allocate_name
from tallybook.course.translations import Translations
from tallybook.expressions.ast import Expression, LiteralExpr, NameExpr, OperationExpr, walk_expression
from tallybook.expressions.formatter import build_expression_template, fill_expression_template, is_literal_power
from tallybook.expressions.functions import FUNCTIONS, POWER_SOURCE, REAL_FUNCTIONS
from tallybook.expressions.numbers import Number, Undefined, get_error_bound, to_float, to_fraction
from tallybook.lesson.formatting.number_formats import format_shortest_float

_RESERVED_NAMES = {
    *("Fraction", "UNDEFINED", "ZeroDivisionError", "float", "print", "round", "sqrt", "str", "zip", *keyword.kwlist),
    *("actual", "ratio", "rounded", "rows", "scores", "square", "threshold", *CELLS, *Costs._fields),
    *("counts", "list", "ranks", "sum", "unretrieved", "weights"),
    *("ValueError", "int", "map", "math", "power", "round_half_up", "statistics", *FUNCTIONS),
}


class ScriptAssignment(NamedTuple):
    name: str
    top: str
    bottom: str
    is_root: bool
    needs: list[str]
    """The variables in its formula that may be undefined."""
    may_fail: bool
    """Whether its numerator or denominator can itself divide by zero, or leave a function's domain."""


class ScriptProgram(NamedTuple):
    """The statements that compute some metrics from the four cells."""

    costs: dict[str, str]
    steps: list[ScriptAssignment]
    variables: dict[str, str]
    """Variable names by metric name."""
    inexact: list[str]
    """The metrics that are rounded when printed."""
    functions: list[str]
    """The source of each function that `steps` call."""
    modules: list[str]
    """The standard modules that `steps` and `functions` need."""


def build_program(metrics: Sequence[Metric], costs: Costs | None) -> ScriptProgram:
    required = list(dict.fromkeys(step for metric in metrics for step in metric.evaluation_order))
    variables = _assign_variable_names(required)
    uses_costs = any(metric.depends_on(*Costs._fields) for metric in metrics)
    sources = {node.operator: _get_python_source(node) for metric in required for node in _find_calls(metric)}
    code = " ".join([*sources.values(), *(FUNCTIONS[name].python_call for name in sources if name in FUNCTIONS)])
    return ScriptProgram(
        functions=[source for source in sources.values() if source],
        modules=[module for module in ("math", "statistics") if f"{module}." in code],
        costs={name: str(cost) for name, cost in costs._asdict().items()} if costs and uses_costs else {},
        steps=[_build_assignment(metric, variables) for metric in required if metric.formula],
        variables={metric.name: variables[metric] for metric in metrics},
        inexact=[metric.name for metric in metrics if _is_inexact(metric)],
    )


def _assign_variable_names(metrics: list[Metric]) -> dict[Metric, str]:
    """Sanitize the names of custom metrics, such as `net-benefit`, `lambda` or a second `recall`."""
    used_names = _RESERVED_NAMES | {metric.name for metric in metrics if not metric.title}
    return {
        metric: allocate_name(re.sub(r"\W", "_", metric.name, flags=re.ASCII), used_names)
        if metric.title
        else metric.name
        for metric in metrics
    }


def _build_assignment(metric: Metric, variables: dict[Metric, str]) -> ScriptAssignment:
    if isinstance(metric.formula, LiteralExpr) and isinstance(metric.formula.value, Undefined):
        return ScriptAssignment(variables[metric], "UNDEFINED", "", False, [], False)
    exact_threshold = "Fraction(str(threshold))"
    texts = {
        name: exact_threshold if operand is THRESHOLD else variables[operand] for name, operand in metric.inputs.items()
    }
    numerator, denominator, is_root = _split_formula(metric)
    top, bottom = (
        fill_expression_template(build_expression_template(part, as_python=True), texts) if part else ""
        for part in (numerator, denominator)
    )
    needs = [variables[operand] for operand in metric.inputs.values() if operand.formula and not operand.cell_weights]
    may_fail = any(_can_be_undefined(part) for part in (numerator, denominator) if part)
    return ScriptAssignment(variables[metric], top, bottom, is_root, needs, may_fail)


def _split_formula(metric: Metric) -> tuple[Expression, Expression | None, bool]:
    """Only a built-in metric's root is of counts, which cannot be negative or undefined."""
    if metric.formula and metric.fraction_parts[2] and not metric.canonical_name:
        return metric.formula, None, False
    return metric.fraction_parts


def _find_calls(metric: Metric) -> list[OperationExpr]:
    """Return the operations of `metric` that a script writes as function calls."""
    nodes = (node for part in _split_formula(metric)[:2] if part for node in walk_expression(part))
    return [
        node
        for node in nodes
        if isinstance(node, OperationExpr)
        and (node.operator in FUNCTIONS or (node.operator == "^" and not is_literal_power(node)))
    ]


def _get_python_source(call: OperationExpr) -> str:
    return POWER_SOURCE if call.operator == "^" else FUNCTIONS[call.operator].python_definition


def _can_be_undefined(tree: Expression) -> bool:
    operators = {part.operator for part in walk_expression(tree) if isinstance(part, OperationExpr)}
    return not operators.isdisjoint(["/", "^", *REAL_FUNCTIONS])


def _is_inexact(metric: Metric) -> bool:
    steps = metric.evaluation_order
    constants = (step.formula.value for step in steps if isinstance(step.formula, LiteralExpr))
    return (
        any(step.fraction_parts[2] for step in steps)
        or any(_is_irrational(call, step) for step in steps for call in _find_calls(step))
        or any(not isinstance(value, Undefined) and get_error_bound(value) for value in constants)
    )


def _is_irrational(call: OperationExpr, metric: Metric) -> bool:
    if call.operator != "^":
        return call.operator in REAL_FUNCTIONS
    exponent: Expression | None = call.operands[1]
    if isinstance(exponent, NameExpr):
        exponent = metric.inputs[exponent.text].formula
    return not (isinstance(exponent, LiteralExpr) and isinstance(exponent.value, int))


def format_python_list(items: Iterable[str]) -> str:
    text = ", ".join(items)
    if len(text) < 60:
        return f"[{text}]"
    lines = textwrap.fill(text, 72, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
    return f"[\n{lines},\n]"


def format_printed_value(metric: Metric, value: Number, translations: Translations) -> str:
    """Return the text that the script prints for `value`."""
    if isinstance(value, Undefined):
        return translations.translate("undefined")
    if metric is THRESHOLD and isinstance(value, float):
        return repr(value + 0.0) if "e" in format_shortest_float(value) else format_shortest_float(value)
    return str(round(to_float(value), 3) + 0.0 if _is_inexact(metric) else to_fraction(value))
