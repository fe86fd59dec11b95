"""Read what Calamine does not expose about the cells of a sheet: percentage formats and failed formulas."""

import io
import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

lazy import xlrd

from tallybook import limits
from tallybook.datasets.readers.data_files import UNCALCULATED

_FORMULA_TAG = re.compile(rb"[<:]f[\s/>]")
_FORMAT_LITERALS = re.compile(r'"[^"]*"|[\\_*].')
"""Text in a number format that is displayed without scaling the value."""
_BUILTIN_FORMATS = {"9": "0%", "10": "0.00%"}
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"

type CellPosition = tuple[int, int]
"""A zero-based row and column."""


class CellMetadata(NamedTuple):
    percent_cells: Iterable[CellPosition]
    failed_formulas: Iterable[tuple[CellPosition, str]] = ()
    """The formulas that Calamine reads as empty or 0, each with its error value or `UNCALCULATED`."""


def read_cell_metadata(content: bytes, sheet_name: str) -> CellMetadata:
    """As in Calamine, the format is that of `content`, whatever the file's extension. Raise `ValueError` if invalid."""
    if not content.startswith(b"PK"):
        return CellMetadata(_find_xls_percent_cells(content, sheet_name))
    with ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return _read_ods_metadata(_read_member(archive, "content.xml"), sheet_name)
        workbook = ElementTree.fromstring(_read_member(archive, "xl/workbook.xml"))
        styles = _read_member(archive, "xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b"<styleSheet/>"
        sheet_xml = _read_member(archive, _get_sheet_path(archive, workbook, sheet_name))
    failed_formulas = ((cell, UNCALCULATED) for cell in _find_uncalculated_cells(sheet_xml, workbook))
    return CellMetadata(_find_xlsx_percent_cells(sheet_xml, styles), failed_formulas)


def _is_percent_format(format_code: str) -> bool:
    return "%" in _FORMAT_LITERALS.sub("", format_code)


def _find_xls_percent_cells(content: bytes, sheet_name: str) -> list[CellPosition]:
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            on_demand=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
        formats = (book.format_map[style.format_key].format_str for style in book.xf_list)
        style_ids = {index for index, format_code in enumerate(formats) if _is_percent_format(format_code or "")}
        sheet = book.sheet_by_name(sheet_name)
    except Exception as error:  # on a damaged file, xlrd also raises `AssertionError`, `struct.error` and others
        raise ValueError(str(error)) from error
    positions = product(range(sheet.nrows), range(sheet.ncols))
    return [position for position in positions if sheet.cell_xf_index(*position) in style_ids]


def _read_ods_metadata(document_xml: bytes, sheet_name: str) -> CellMetadata:
    percent_cells: list[CellPosition] = []
    failed_ranges = []
    for rows, columns, cell in _iter_ods_cells(document_xml, sheet_name):
        value_type = cell.get(_ODS_OFFICE + "value-type")
        if value_type == "percentage" and cell.get(_ODS_OFFICE + "value"):
            percent_cells += product(rows, columns)
        elif cell.get(_ODS_TABLE + "formula") and (not value_type or cell.get(_ODS_OFFICE + "string-value") == ""):
            text = cell.findtext("{*}p")  # LibreOffice stores an error value only as displayed text
            if text or (text is None and not value_type):
                failed_ranges.append((rows, columns, text or UNCALCULATED))
    failed_formulas = ((cell, text) for rows, columns, text in failed_ranges for cell in product(rows, columns))
    return CellMetadata(percent_cells, failed_formulas)


def _iter_ods_cells(document_xml: bytes, sheet_name: str) -> Iterator[tuple[range, range, ElementTree.Element]]:
    """Yield each cell element with its rows and columns, since one element stands for a run of equal cells."""
    rows, is_in_sheet = range(0), False
    for event, element in ElementTree.iterparse(io.BytesIO(document_xml), ("start", "end")):
        if element.tag == _ODS_TABLE + "table":
            if is_in_sheet and element.get(_ODS_TABLE + "name") == sheet_name:
                return
            is_in_sheet |= element.get(_ODS_TABLE + "name") == sheet_name
        elif event == "end" and element.tag == _ODS_TABLE + "table-row":
            if is_in_sheet:
                rows, columns = _get_next_run(rows, element, "number-rows-repeated"), range(0)
                for cell in element:
                    columns = _get_next_run(columns, cell, "number-columns-repeated")
                    yield rows, columns, cell
            element.clear()


def _get_next_run(previous: range, element: ElementTree.Element, length_attribute: str) -> range:
    return range(previous.stop, previous.stop + int(element.get(_ODS_TABLE + length_attribute, 1)))


def _find_xlsx_percent_cells(sheet_xml: bytes, styles_xml: bytes) -> Iterator[CellPosition]:
    styles = ElementTree.fromstring(styles_xml)
    formats = _BUILTIN_FORMATS | {
        element.attrib["numFmtId"]: element.attrib["formatCode"] for element in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    style_ids = {
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if _is_percent_format(formats.get(style.get("numFmtId", ""), ""))
    }
    cells = _iter_xlsx_cells(sheet_xml) if style_ids else ()
    return ((row, column) for row, column, cell in cells if cell.get("s", "0") in style_ids)


def _find_uncalculated_cells(sheet_xml: bytes, workbook: ElementTree.Element) -> Iterator[CellPosition]:
    """Yield each .xlsx formula whose cached value is absent or a placeholder.

    openpyxl stores no value. XlsxWriter stores 0, and marks the workbook as not calculated.
    """
    if not _FORMULA_TAG.search(sheet_xml):
        return
    zero_is_placeholder = any(
        settings.get("fullCalcOnLoad") in ("1", "true") or settings.get("calcOnSave") in ("0", "false")
        for settings in workbook.iterfind("{*}calcPr")
    )
    for row, column, cell in _iter_xlsx_cells(sheet_xml):
        if (formula := cell.find("{*}f")) is None:
            continue
        value = cell.findtext("{*}v")
        is_empty_string = value == "" and cell.get("t") == "str"
        if (not value and not is_empty_string) or (value == "0" and zero_is_placeholder):
            last_row, last_column = row, column
            if formula.get("t") == "array" and (cell_range := formula.get("ref")):
                last_row, last_column = _parse_reference(cell_range.rpartition(":")[2])
            yield from product(range(row, last_row + 1), range(column, last_column + 1))


def _read_member(archive: ZipFile, path: str) -> bytes:
    if archive.getinfo(path).file_size > limits.MAX_DATA_FILE_BYTES:
        raise ValueError(f"{path} is larger than the limit of {limits.MAX_DATA_FILE_BYTES // 2**30} GiB")
    return archive.read(path)


def _get_sheet_path(archive: ZipFile, workbook: ElementTree.Element, sheet_name: str) -> str:
    relationships = ElementTree.fromstring(_read_member(archive, "xl/_rels/workbook.xml.rels"))
    targets = {element.get("Id"): element.attrib["Target"] for element in relationships}
    sheets = {element.get("name"): element for element in workbook.iterfind("{*}sheets/{*}sheet")}
    attributes = {key.rpartition("}")[2]: value for key, value in sheets[sheet_name].items()}
    path = posixpath.normpath(posixpath.join("/xl", targets[attributes["id"]])).lstrip("/")
    return {name.lower(): name for name in archive.namelist()}[path.lower()]


def _iter_xlsx_cells(sheet_xml: bytes) -> Iterator[tuple[int, int, ElementTree.Element]]:
    """The `r` attribute is optional: without it, a row or cell follows the previous one."""
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(sheet_xml)):
        if element.tag.rpartition("}")[2] == "row":
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _parse_reference(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                yield row, column, cell
            element.clear()


def _parse_reference(reference: str) -> CellPosition:
    """Parse an A1-style reference."""
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters.upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1
