"""Evaluates a table's columns in each of its rows."""

import math

from tallybook import limits
from tallybook.diagnostics import ContentError, quote_code
from tallybook.expressions.ast import Expression, find_names
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.formatting.metric_labels import format_metric_label
from tallybook.lesson.formatting.number_formats import capitalize_first_letter
from tallybook.lesson.model.base import Result
from tallybook.lesson.model.lesson import Lesson
from tallybook.lesson.model.results import InfeasibleRuleError, NamedValue, ResolvedValue
from tallybook.lesson.model.table import Table, TableColumn
from tallybook.lesson.resolution import table_rows
from tallybook.lesson.resolution.substitution import ScopedLesson
from tallybook.lesson.resolution.table_rows import NamedResult, TableRow, VariableValue
from tallybook.lesson.resolution.values import evaluate_expression
from tallybook.schema.parsers import SourceSpan
from tallybook.schema.tables import TableSpec
from tallybook.stats.metric_definitions import METRIC_DEFINITIONS
lazy from tallybook.lesson.resampling.tables import resample_table

type _Formulas = dict[str, tuple[SourceSpan, Expression]]


def resolve_table(lesson: Lesson, name: str, spec: TableSpec) -> Table:
    variables = table_rows.evaluate_variables(lesson, spec)
    spans = {str(key): column.formula for key, column in spec.columns.items() if key not in variables}
    formulas = {key: (span, span.tree) for key, span in spans.items()}
    _reject_forward_references(lesson, formulas)
    row_count = math.prod(map(len, variables.values()))
    _enforce_cell_limit(lesson, spec, row_count * len(formulas))
    cells_by_row, is_substituted = {}, False
    for row in table_rows.iter_rows(lesson, variables):
        if row.lesson is not lesson:
            row.lesson.repetition_count, is_substituted = row_count * lesson.repetition_count, True
        try:
            cells_by_row[row.key] = _evaluate_row(row, formulas)
        except ContentError as error:
            error.message = f"{table_rows.describe_row(name, row)}: {error.message}"
            raise
    columns = {
        key: _build_column(lesson, key, spec, [cells[key] for cells in cells_by_row.values()], variables.get(key))
        for key in (*variables, *formulas)
    }
    definitions = lesson.graph.definitions
    input_keys = lesson.graph.sort_dependencies(definitions[name].dependencies, definitions)
    input_results = [result for key in input_keys if isinstance(result := lesson.results.get(key), Result)]
    table = Table(name, str(spec.title or name), list(cells_by_row), columns, input_results, is_substituted)
    return resample_table(lesson, spec, table) if spec.resample else table


def _evaluate_row(row: TableRow, formulas: _Formulas) -> dict[str, ResolvedValue]:
    cells = {name: value.resolved_value for name, value in row.variables.items()}
    scope = ScopedLesson(row.lesson, {})
    for name, value in row.variables.items():
        try:
            scope.local_names[name] = value.resolve_in(row.lesson) if isinstance(value, NamedResult) else value
        except InfeasibleRuleError as error:
            scope.local_names[name] = error
    for name, (span, tree) in formulas.items():
        with span.locate_errors():
            try:
                cells[name] = evaluate_expression(scope, tree)
            except InfeasibleRuleError as error:
                cells[name] = ResolvedValue(Undefined("infeasible"), error.provenance)
        scope.local_names[name] = NamedValue(name, tree, cells[name])
    return cells


def _build_column(
    lesson: Lesson, name: str, table_spec: TableSpec, cells: list[ResolvedValue], values: list[VariableValue] | None
) -> TableColumn:
    """`values` is set for a variable."""
    spec = next((column for key, column in table_spec.columns.items() if key == name), None)
    title = capitalize_first_letter(name.replace("_", " "))
    for cell in cells:
        if cell.metric and cell.metric.name == name:
            title = format_metric_label(cell.metric, lesson.translations)
            break
        if cell.field_name == name and name in METRIC_DEFINITIONS:
            title = lesson.translations.translate(f"metric.{name}.label")
            break
    number_format = (spec and spec.format) or table_rows.infer_percent_format(values or [])
    return TableColumn(name, str((spec and spec.title) or title), cells, number_format, values is not None)


def _enforce_cell_limit(lesson: Lesson, spec: TableSpec, cell_count: int) -> None:
    if cell_count * lesson.repetition_count > limits.MAX_TABLE_CELLS:
        repetitions = f" for each of {lesson.repetition_count:,} rows or stops" * (lesson.repetition_count > 1)
        message = f"this table computes {cell_count:,} cells{repetitions}, past the limit of {limits.MAX_TABLE_CELLS:,}"
        raise ContentError(message, "Use fewer rows or columns.", spec.node)


def _reject_forward_references(lesson: Lesson, formulas: _Formulas) -> None:
    later_names = set(formulas)
    for column_name, (span, tree) in formulas.items():
        for name in find_names(tree):
            if name.text in later_names and name.text not in lesson.results:
                message = f"{quote_code(column_name)} uses {quote_code(name.text)}, which is not an earlier column"
                hint = "A column may use the variables and the columns listed before it."
                raise ContentError(message, hint, span.node.get_position(name.start))
        later_names.remove(column_name)
