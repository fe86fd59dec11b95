"""Read columns of a CSV file with Arrow.

Arrow requires the same field count on every line, and reports no line numbers. So an irregular file is first
validated and normalized by Python's csv module, which also locates errors.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.csv  # type: ignore[import-untyped]

from tallybook import limits
from tallybook.datasets.categorical import is_number
from tallybook.datasets.readers import arrow
from tallybook.datasets.readers.arrow import ArrowColumn
from tallybook.datasets.readers.csv_layout import CsvLayout, count_unpadded_fields, create_csv_reader, iter_lines
from tallybook.datasets.readers.data_files import UNCALCULATED, DataFile
from tallybook.diagnostics import ContentError, SourceLocation, quote_code

_BEFORE_EMPTY_LINE = re.compile(rb"\n(?=\r?\n)")
_TOTALS_LABEL = re.compile(r"(?:(?:grand |sub)?totals?|sum):?", re.IGNORECASE)


class _CsvRecord(NamedTuple):
    line_number: int
    lines: list[str]
    fields: list[str]


class CsvReader(NamedTuple):
    file: DataFile
    layout: CsvLayout

    @property
    def column_names(self) -> Sequence[str]:
        return self.layout.column_names

    @property
    def header_line(self) -> int:
        return max(self.layout.data_start_line, 1)

    def read_columns(self, content: bytes, indexes: Sequence[int], numeric: Set[int]) -> list[ArrowColumn]:
        """A column whose index is in `numeric` is returned as doubles if all its cells parse."""
        if self.file.file_format == "workbook" and UNCALCULATED.encode() in content:
            self._reject_uncalculated_cells(content, indexes)
        separator = self.layout.separator
        start = self._find_data_start(content)
        end = _find_data_end(content, separator)
        line_count = arrow.count_newlines(memoryview(content)[start:end]) + 1
        self.file.enforce_row_limit(line_count)
        parse = partial(_parse_csv, memoryview(content)[start:end], separator, len(self.column_names))
        for index in numeric if separator == "," and self.file.file_format == "csv" else ():
            if index + 1 < len(self.column_names) and not self.column_names[index + 1].strip():
                self._reject_split_decimals(content, index, parse({index + 1: arrow.DICTIONARY_TYPE}))
        has_quotes = content.find(b'"', start) >= 0
        if not (has_quotes and separator != " " and _has_space_before_quote(content, separator)):
            columns = parse({index: pa.float64() if index in numeric else arrow.DICTIONARY_TYPE for index in indexes})
            if numeric and not columns:
                columns = parse(
                    {index: pa.string() if index in numeric else arrow.DICTIONARY_TYPE for index in indexes}
                )
            if columns and not arrow.has_blank_row(columns):
                extra_lines = line_count - len(columns[0]) if has_quotes else 0  # empty lines, or lines within a cell
                if not extra_lines or extra_lines == len(_BEFORE_EMPTY_LINE.findall(content, max(start - 1, 0), end)):
                    return columns
        return self._read_irregular_csv(content, indexes, numeric)

    def locate_cell(self, content: bytes, row: int, index: int) -> SourceLocation:
        record = next(islice(self._iter_records(content), row, None))
        line, offset = record.lines[0], 0
        for field in record.fields[:index]:
            offset = max(line.find(self.layout.separator, offset + len(field)) + 1, offset)
        return SourceLocation.from_line(self.file.display_path, record.line_number, offset + 1, line)

    def find_totals_label(self, content: bytes) -> str | None:
        """Return the label of the last row if it is a totals row: a word such as `Total`, then only numbers."""
        end = _find_data_end(content, self.layout.separator)
        start = content.rfind(b"\n", 0, end) + 1
        last_row = next(create_csv_reader(content[start:end].decode().splitlines(), self.layout.separator), [])
        values = [cell.strip() for cell in last_row if cell.strip()]
        if not values or not _TOTALS_LABEL.fullmatch(label := values[0]):
            return None
        is_category = content.find(label.encode(), self._find_data_start(content), start) >= 0
        return label if not is_category and all(is_number(cell.rstrip(" %")) for cell in values[1:]) else None

    def _find_data_start(self, content: bytes) -> int:
        return sum(len(line.encode()) for line in islice(iter_lines(content), self.layout.data_start_line))

    def _reject_uncalculated_cells(self, content: bytes, indexes: Sequence[int]) -> None:
        for record in self._iter_records(content):
            for index in indexes:
                if record.fields[index] == UNCALCULATED:
                    name = quote_code(self.column_names[index])
                    hint = "Recalculate and save it in a spreadsheet program, or write values in place of formulas."
                    cell = SourceLocation(self.file.display_path, record.line_number, index + 1)
                    raise ContentError(f"the formula in the column {name} has no calculated result", hint, cell)

    def _read_irregular_csv(self, content: bytes, indexes: Sequence[int], numeric: Set[int]) -> list[ArrowColumn]:
        width, named_count = len(self.column_names), count_unpadded_fields(self.column_names)
        normalized = io.StringIO()
        write = csv.writer(normalized, quoting=csv.QUOTE_ALL).writerow
        rows = self._iter_records(content)

        def has_valid_width(fields: list[str]) -> bool:
            return named_count <= len(fields) <= width or (
                len(fields) > width and self.layout.allows_trailing_empty_fields and not any(fields[width:])
            )

        for record in rows:
            if len(record.lines) > 1:
                self._reject_stray_quotes(record, indexes, numeric)
            if not has_valid_width(record.fields):
                raise self._make_field_count_error(record, sum(not has_valid_width(later.fields) for later in rows))
            write([record.fields[index] for index in indexes])
        if not normalized.tell():
            raise self.file.make_error("this file has no rows under its header", "Add some.", self.header_line)
        types = dict.fromkeys(range(len(indexes)), pa.string())
        if columns := _parse_csv(normalized.getvalue().encode(), ",", len(types), types, has_line_ends=True):
            return columns
        message = f"a cell of this file is longer than the limit of {limits.MAX_LINE_BYTES // 2**20} MiB"
        raise self.file.make_error(message, "Check that its quotes pair up.")

    def _iter_records(self, content: bytes) -> Iterator[_CsvRecord]:
        """Yield each non-empty record."""
        lines: list[str] = []

        def record_lines() -> Iterator[str]:
            for line in islice(iter_lines(content), self.layout.data_start_line, None):
                lines.append(line)
                # Trailing spaces are not an empty cell.
                yield line.rstrip(" \r\n") + "\n" if self.layout.separator == " " else line

        line_number = self.layout.data_start_line + 1
        for fields in create_csv_reader(record_lines(), self.layout.separator):
            if "".join(fields).strip():
                yield _CsvRecord(line_number, lines, fields)
            line_number, lines = line_number + len(lines), []

    def _reject_stray_quotes(self, record: _CsvRecord, indexes: Sequence[int], numeric: Set[int]) -> None:
        """A quoted cell may contain newlines, but a stray quote also opens one, which would absorb the rows below."""
        separator, width = self.layout.separator, count_unpadded_fields(self.column_names)
        try:
            next(create_csv_reader(record.lines, separator, strict=True))
        except csv.Error:
            hint = 'Close each " that opens a cell, and double any " inside one.'
            raise ContentError("this row's quotes do not pair up", hint, self._locate_record(record)) from None

        is_spaced = f"{separator} " in record.lines[0].partition('"')[0]

        def is_row(line: str) -> bool:
            line = line.replace('"', "")
            fields = next(create_csv_reader([line], separator), [])
            if len(fields) <= max(indexes):
                return False
            if numeric:
                return any(is_number(fields[index].strip(" %")) for index in numeric)
            is_prose = any(field.startswith(" ") for field in line.split(separator)[:width])  # a space follows a comma
            return len(fields) >= width and (is_spaced or not is_prose)

        if sum(map(is_row, record.lines)) * 2 > len(record.lines):
            last = record.line_number + len(record.lines) - 1
            message = f'a " on this line opens a cell that runs to line {last}, but those lines could be rows too'
            hint = 'If they are rows, remove the stray quotes or write each as """". If not, join the cell\'s lines.'
            raise ContentError(message, hint, self._locate_record(record))

    def _reject_split_decimals(self, content: bytes, index: int, next_column: list[ArrowColumn] | None) -> None:
        """Under a header that ends in a comma, the 12 of `0,12` would be read as an unnamed column."""
        if next_column and not any(value.isdigit() for value in arrow.encode_categorical(next_column[0]).categories):
            return
        for record in self._iter_records(content):
            if re.fullmatch(r"[-+]?\d+,\d+", number := ",".join(record.fields[index : index + 2])):
                message = f"{quote_code(number)} could be one number or two cells, the second unnamed"
                hint = "Write decimals with a point, or give that column a name."
                raise ContentError(message, hint, self._locate_record(record))

    def _make_field_count_error(self, record: _CsvRecord, other_count: int) -> ContentError:
        count, width = len(record.fields), len(self.column_names)
        first = "the header" if self.file.has_header else "the first row"
        message = f"this row has {count} field{'s' * (count != 1)}, but {first} has {width}"
        if count > width:
            hint = (
                "Its columns may have shifted. Write decimals with a point, put quotes around a cell that holds the "
                "separator, and give every column a name, row names too."
            )
        else:
            empty = '`NA` or `""`' if self.layout.separator == " " else "its separator"
            hint = f"Its columns may have shifted. Write {empty} for each empty cell, or remove a non-data line."
        return ContentError(message + arrow.format_additional_row_count(other_count), hint, self._locate_record(record))

    def _locate_record(self, record: _CsvRecord) -> SourceLocation:
        return SourceLocation.from_line(self.file.display_path, record.line_number, 1, record.lines[0])


def _find_data_end(content: bytes, separator: str) -> int:
    """Return the end offset of the last non-empty line. Spreadsheets often save empty rows below it."""
    start = max(len(content) - limits.MAX_LINE_BYTES, 0)
    end = content.find(b"\n", start + len(content[start:].rstrip(f" \r\n{separator}".encode())))
    return end if end >= 0 else len(content)


def _has_space_before_quote(content: bytes, separator: str) -> bool:
    """Arrow would read the quotes of `a, "b"` as part of the cell."""
    return b" " in content and any(pattern.encode() in content for pattern in (f'{separator} "', '  "', '\n "'))


def _parse_csv(
    rows: bytes | memoryview, separator: str, width: int, types_by_index: dict[int, Any], has_line_ends: bool = False
) -> list[ArrowColumn] | None:
    """Return None unless there are rows, all with `width` fields and with cells of the given Arrow types."""
    types = {str(index): arrow_type for index, arrow_type in types_by_index.items()}
    try:
        table = pyarrow.csv.read_csv(
            arrow.create_buffer_reader(rows),
            pyarrow.csv.ReadOptions(column_names=list(map(str, range(width))), block_size=2 * limits.MAX_LINE_BYTES),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_line_ends),
            pyarrow.csv.ConvertOptions(
                include_columns=list(types), column_types=types, null_values=[], check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns) if table.num_rows else None
