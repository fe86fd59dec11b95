"""Convert a worksheet to CSV text, one line per row, so that the CSV rules apply to it."""

import csv
import io
import zlib
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from tallybook import limits
from tallybook.datasets.categorical import is_number, normalize_category
from tallybook.datasets.errors import DatasetError
from tallybook.datasets.readers.cell_metadata import CellPosition, read_cell_metadata
from tallybook.datasets.readers.data_files import DataFile
from tallybook.diagnostics import format_quoted_list, format_suggestion, quote_code

_ARCHIVE_ERRORS = (BadZipFile, EOFError, OSError, RuntimeError, zlib.error)
"""`RuntimeError` is for an encrypted member, or a ZIP feature that Python lacks."""
_XML_ERRORS = (ParseError, LookupError, ValueError)
"""`LookupError` is for an unknown encoding, or a missing member or attribute."""


class Sheet(NamedTuple):
    name: str
    """The spelling in the workbook."""
    text: bytes
    hint: str
    """What to add to an error about the header: which sheet was read, and how to select another."""


def convert_sheet_to_csv(file: DataFile, content: bytes) -> Sheet:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        worksheets = [entry for entry in workbook.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        worksheets.sort(key=lambda entry: entry.visible != SheetVisibleEnum.Visible)
        names = [entry.name for entry in worksheets]
        name = _resolve_sheet_name(file, names)
        if file.sheet is None and worksheets[0].visible != SheetVisibleEnum.Visible:
            raise file.make_error("every worksheet of this workbook is hidden", f"To read one, add `sheet: {name}`.")
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        _check_cell_count(file, *(sheet.end or (0, 0)))
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        metadata = read_cell_metadata(content, name)
        _mark_failed_formulas(file, rows, metadata.failed_formulas)
        _mark_mixed_percentages(rows, set(metadata.percent_cells))
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # from Calamine's Rust code; it cannot be imported
        if not (is_panic or isinstance(error, (CalamineError, *_ARCHIVE_ERRORS, *_XML_ERRORS))):
            raise
        hint = "Save it again with no password, or as CSV. If it is text, end its name with `.csv`."
        raise file.make_error(f"this cannot be read as a workbook ({str(error)[:200]})", hint) from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_format_cell, row) for row in rows)
    others = format_quoted_list([entry for entry in names if entry != name])
    hint = f"The sheet {quote_code(name)} was read. To read another, add the `sheet` key: there is also {others}."
    return Sheet(name, text.getvalue().encode(), hint if len(names) > 1 else "")


def _check_cell_count(file: DataFile, last_row: int, last_column: int) -> None:
    if (last_row + 1) * (last_column + 1) > limits.MAX_SHEET_CELLS:
        message = f"this sheet spans more cells than the limit of {limits.MAX_SHEET_CELLS:,}"
        raise file.make_error(message, "Clear any stray cell far from the table, or save it as CSV.", last_row + 1)


def _mark_failed_formulas(file: DataFile, rows: list[list[Any]], cells: Iterable[tuple[CellPosition, str]]) -> None:
    """Calamine omits trailing cells that have no value, so `rows` may have to grow."""
    width = len(rows[0]) if rows else 0
    for (row, column), text in cells:
        if column < width:  # a column beyond the header cannot be named
            _check_cell_count(file, row, width - 1)
            rows.extend([""] * width for _ in range(len(rows), row + 1))
            rows[row][column] = text


def _mark_mixed_percentages(rows: list[list[Any]], percent_cells: set[CellPosition]) -> None:
    """Write 0.91 as `91%` if its column has other numbers, even as text, for the check for mixed scales."""
    for column in {column for _, column in percent_cells if rows and column < len(rows[0])}:
        nonzero = [index for index, row in enumerate(rows) if row[column] and is_number(str(row[column]).strip(" %"))]
        numeric = (index for index in nonzero if not isinstance(rows[index][column], str))
        percentages = [index for index in numeric if (index, column) in percent_cells]
        if len(percentages) < len(nonzero):
            for index in percentages:
                rows[index][column] = f"{Decimal(repr(rows[index][column])).scaleb(2):f}%"


def _resolve_sheet_name(file: DataFile, names: list[str]) -> str:
    if not names:
        raise file.make_error("this workbook has no worksheets", "Add one.")
    if file.sheet is None or file.sheet in names:
        return file.sheet or names[0]
    for name in names:
        if normalize_category(name) == normalize_category(file.sheet):
            return name
    message = f"{file.display_path} has no worksheet called {quote_code(file.sheet)}"
    raise DatasetError(message, format_suggestion(file.sheet, names), ("sheet",))


def _format_cell(cell: object) -> str:
    """A spreadsheet keeps every number as a double, but the id 7 is not `7.0`."""
    if isinstance(cell, CellError):  # as an empty cell, a row of `#N/A` would be skipped
        return cell.value
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).splitlines())
