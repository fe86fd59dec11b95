"""The rows of a table: every combination of its variables' values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from tallybook import limits
from tallybook.diagnostics import ContentError, quote_code
from tallybook.documents.nodes import ScalarNode
from tallybook.expressions.ast import WILDCARD, LiteralExpr, NameExpr
from tallybook.expressions.numbers import Undefined, to_fraction
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import NamedValue, ResolvedValue
from tallybook.lesson.model.table import Vector
from tallybook.lesson.resolution.namespace import PathNamespace, PathTarget
from tallybook.lesson.resolution.paths import resolve_path
from tallybook.lesson.resolution.series import describe_value, evaluate_series
from tallybook.lesson.resolution.substitution import SubstitutedLesson
from tallybook.schema.parsers import NumberFormat, SourceSpan
from tallybook.schema.tables import SeriesSpec, TableSpec

_MAX_PERCENT_DECIMALS = 6

type VariableValue = NamedValue | NamedResult


class TableRow(NamedTuple):
    key: str
    lesson: Lesson
    """The lesson in which to evaluate this row's columns."""
    variables: Mapping[str, VariableValue]


class NamedResult(NamedTuple):
    """One value of a variable that ranges over datasets, measures or rules."""

    key: str
    """The name of its definition, group or class, or else empty."""
    path: NameExpr
    resolved_value: ResolvedValue
    """Its title, which is the cell in the variable's column."""
    result: Result
    root: Result | NamedValue
    """The definition at the start of `path`."""

    def resolve_in(self, lesson: Lesson) -> Result:
        """Return the result in `lesson`, where another variable may have changed it."""
        if lesson.get_result(self.path.path[0] or "") is self.root:
            return self.result
        (result,) = resolve_path(lesson, self.path)
        assert isinstance(result, Result)
        return result


def evaluate_variables(lesson: Lesson, spec: TableSpec) -> dict[str, list[VariableValue]]:
    variables = {str(name): _evaluate_variable(lesson, name, series) for name, series in spec.for_.items()}
    row_count = math.prod(map(len, variables.values()))
    if row_count > limits.MAX_TABLE_ROWS:
        factors = " × ".join(f"{len(values):,}" for values in variables.values())
        message = f"this table has {factors} = {row_count:,} rows, past the limit of {limits.MAX_TABLE_ROWS:,}"
        raise ContentError(message, "Use a larger `step`, or fewer variables.", spec.get_node("for"))
    return {name: list(map(_mark_peeked, values) if spec.peek else values) for name, values in variables.items()}


def describe_row(table_name: str, row: TableRow) -> str:
    """Return "in row 3 of `t`, where prior = 2%, region = north"."""
    texts = {
        name: describe_value(row.lesson, value) if isinstance(value, NamedValue) else value.key or value.result.name
        for name, value in row.variables.items()
    }
    assignments = ", ".join(f"{name} = {text}" for name, text in texts.items())
    return f"in row {row.key} of {quote_code(table_name)}" + (f", where {assignments}" if assignments else "")


def iter_rows(lesson: Lesson, variables: Mapping[str, Sequence[VariableValue]]) -> Iterator[TableRow]:
    """Without variables there is one row. A row's key is its number, unless one variable gives each its own name."""
    keys = [value.key for values in variables.values() for value in values if isinstance(value, NamedResult)]
    has_named_rows = len(variables) == 1 and keys and all(keys) and len(set(keys)) == len(keys)
    for index, combination in enumerate(product(*variables.values())):
        values = dict(zip(variables, combination, strict=True))
        substitutions = {
            name: value
            for name, value in values.items()
            if name in lesson.spec.values and isinstance(value, NamedValue)
        }
        key = keys[index] if has_named_rows else str(index + 1)
        yield TableRow(key, SubstitutedLesson(lesson, substitutions) if substitutions else lesson, values)


def _evaluate_variable(lesson: Lesson, name: ScalarNode, spec: SeriesSpec) -> Sequence[VariableValue]:
    items = [_resolve_named_results(lesson, span) for span in spec] if isinstance(spec, list) else []
    if all(results is None for results in items):
        return evaluate_series(lesson, str(name), spec, limits.MAX_TABLE_ROWS, is_column=True)
    if name in lesson.spec.values:
        message = f"{quote_code(name)} is under `values`, so it takes numbers, not datasets, measures or rules"
        raise ContentError(message, "Give this variable another name.", name)
    if None in items:
        message = f"the variable {quote_code(name)} mixes numbers with datasets, measures or rules"
        raise ContentError(message, "List only numbers, or only names.", name)
    return [result for results in items for result in results or ()]


def _resolve_named_results(lesson: Lesson, span: SourceSpan) -> list[NamedResult] | None:
    """Return the results that `span` names, or None if it is a number."""
    if not isinstance(path := span.tree, NameExpr) or WILDCARD in path.path:
        return None
    with span.locate_errors():
        (target,) = resolve_path(lesson, path)
        if isinstance(target, ResolvedValue | Vector):
            return None
        members: dict[NameExpr, PathTarget] = {path: target}
        if isinstance(target, PathNamespace) and target.member_kind in ("group", "class", "bin"):
            paths = [path._replace(path=(*path.path, key)) for key in target.field_names]
            members = {each: target.resolve_field(each.path[-1] or "") or target for each in paths}
        results, root = [], lesson.get_result(path.path[0] or "")
        for member_path, result in members.items():
            if not isinstance(result, Result):
                hint = "Give numbers, a range, a list of names, or a `.groups`, `.classes` or `.bins`."
                raise ContentError(f"a variable cannot range over {quote_code(span.text)}", hint)
            title = ResolvedValue(result.title, lesson.get_provenance(result))
            *parents, key = member_path.path
            has_name = not parents or parents[-1] in ("groups", "classes")
            results.append(NamedResult(key if key and has_name else "", member_path, title, result, root))
    return results


def _mark_peeked(value: VariableValue) -> VariableValue:
    resolved = value.resolved_value
    return value._replace(resolved_value=resolved._replace(provenance=resolved.provenance._replace(peeked=True)))


def infer_percent_format(values: Sequence[VariableValue]) -> NumberFormat | None:
    """A variable typed in percent is shown in percent, with as many decimal places as its values have."""
    formulas = (value.formula for value in values if isinstance(value, NamedValue))
    if not any(isinstance(formula, LiteralExpr) and formula.text.endswith("%") for formula in formulas):
        return None
    numbers = (value.resolved_value.value for value in values)
    denominators = {to_fraction(number).denominator for number in numbers if not isinstance(number, str | Undefined)}
    decimals = (count for count in range(_MAX_PERCENT_DECIMALS) if 10 ** (count + 2) % math.lcm(*denominators) == 0)
    return NumberFormat("percent", next(decimals, _MAX_PERCENT_DECIMALS))
