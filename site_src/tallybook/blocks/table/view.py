"""A table's cells, formatted one column at a time."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from tallybook.blocks.context import PageContext, TemplateVariables
from tallybook.blocks.table.model import TableFigure
from tallybook.expressions.numbers import Undefined
from tallybook.lesson.formatting.metric_labels import explain_undefined
from tallybook.lesson.model.table import TableColumn

_MAX_UNSCROLLED_ROWS = 30


class ColumnView(NamedTuple):
    title: str
    is_numeric: bool


class CellView(NamedTuple):
    text: str
    interval: str
    is_numeric: bool
    is_variable: bool


def build_table_view(context: PageContext, figure: TableFigure) -> TemplateVariables:
    translate = figure.formatter.translations.translate
    columns = [ColumnView(column.title, column.is_numeric) for column in figure.columns]
    rows = list(zip(*(_build_cells(figure, column) for column in figure.columns), strict=True))
    omitted_count = len(figure.table.row_keys) - len(rows)
    notes = [translate("table.rows_left_out", count=omitted_count)] if omitted_count else []
    notes += [translate("table.row_count", count=len(rows))] if len(rows) > _MAX_UNSCROLLED_ROWS else []
    notes += [translate("table.ranges")] if figure.intervals else []
    notes += dict.fromkeys(_explain_undefined_cells(figure))
    return {"columns": columns, "rows": rows, "is_long": len(rows) > _MAX_UNSCROLLED_ROWS, "notes": notes}


def _build_cells(figure: TableFigure, column: TableColumn) -> list[CellView]:
    formatter, values = figure.formatter, [cell.value for cell in column.cells[: figure.displayed_row_count]]
    if column.is_redacted(formatter):
        return [CellView(formatter.redact_conclusion(""), "", column.is_numeric, False)] * len(values)
    numbers = [value for value in values if not isinstance(value, str)]
    if not column.is_numeric:
        texts = list(map(formatter.format_value, values))
    elif number_format := column.number_format:
        texts = [
            formatter.format_value(number)
            if isinstance(number, Undefined)
            else formatter.apply_format(number, number_format)
            for number in numbers
        ]
    else:
        texts = formatter.format_column(numbers)
    interval_formatter = copy(formatter)
    interval_formatter.number_format = column.number_format or formatter.number_format
    cells = []
    for index, (text, value) in enumerate(zip(texts, values, strict=True)):
        interval = figure.intervals.get((column.name, index))
        interval_text = (
            "" if interval is None or isinstance(value, str) else interval_formatter.format_interval(interval, value)
        )
        cells.append(CellView(text, interval_text, column.is_numeric, column.is_variable))
    return cells


def _explain_undefined_cells(figure: TableFigure) -> Iterator[str]:
    translations = figure.formatter.translations
    for column in figure.columns:
        cells = [] if column.is_redacted(figure.formatter) else column.cells[: figure.displayed_row_count]
        for value in dict.fromkeys(cell.value for cell in cells if isinstance(cell.value, Undefined)):
            reason = explain_undefined(value, translations)
            yield translations.translate("table.undefined_value", metric=column.title, reason=reason)
