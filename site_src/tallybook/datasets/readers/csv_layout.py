"""Detect a text file's header line and separator from the requested column names."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple
lazy from _csv import Reader

from tallybook import limits
from tallybook.datasets.categorical import is_number, normalize_category
from tallybook.datasets.readers.column_names import (
    find_column_indexes,
    make_missing_column_error,
    normalize_column_name,
)
from tallybook.datasets.readers.data_files import DataFile
from tallybook.diagnostics import ContentError, SourceLocation

_SEPARATORS = "\t;|, "
"""In order of priority: those least likely to occur inside a cell come first."""
_SAMPLE_ROWS = 20
NO_HEADER_HINT = "Add `header: false`, and give the columns by number from 1, as in `columns: {actual: 1, score: 2}`."


class CsvLayout(NamedTuple):
    separator: str
    data_start_line: int
    """The number of lines before the first data row."""
    column_names: tuple[str, ...]
    allows_trailing_empty_fields: bool = False
    """True only if the last column is read: it cannot then be empty, so the columns cannot have shifted."""


def iter_lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")


def read_head_lines(content: bytes) -> list[str]:
    """Return the lines that can hold the header, and a sample of rows."""
    return list(islice(iter_lines(content), limits.MAX_LINES_ABOVE_HEADER + _SAMPLE_ROWS))


def create_csv_reader(lines: Iterable[str], separator: str, strict: bool = False) -> Reader:
    csv.field_size_limit(limits.MAX_DATA_FILE_BYTES - 1)  # the line and file size limits apply instead
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def count_unpadded_fields(row: Sequence[str]) -> int:
    """Count fields up to the last non-empty one. Spreadsheets pad rows with empty cells."""
    return next((index + 1 for index in reversed(range(len(row))) if row[index].strip()), 0)


def detect_layout(file: DataFile, head: list[str], requested: Sequence[str]) -> CsvLayout:
    if not any(line.strip(_SEPARATORS + "\r\n") for line in head):
        raise file.make_error("this file has no rows", "Add a header line and data rows.")
    separators = "," if file.file_format == "workbook" else _SEPARATORS
    if not file.has_header:
        return _build_headerless_layout(file, head, separators)
    names = set(map(normalize_column_name, filter(None, requested)))  # an unnamed column may have no header cell
    best: tuple[tuple[int, int], int, list[str]] = ((-1, 0), 0, [])
    lines = range(min(len(head), limits.MAX_LINES_ABOVE_HEADER + 1))
    # The space separator is tried last, since a title such as `The actual class and score` has the names too.
    for line_index, separator in sorted(product(lines, separators), key=lambda candidate: candidate[1] == " "):
        if separator not in head[line_index] and separator != ",":
            continue
        reader = create_csv_reader([head[line_index].lstrip("# "), *head[line_index + 1 :]], separator)
        header = next(reader, [])
        matched = names.intersection(map(normalize_column_name, header))
        if _is_data_row(best[2], header) and all(map(is_number, matched)):
            continue
        if matched == names:
            return _build_header_layout(file, header, head, line_index + reader.line_num, separator, requested)
        similarity = (len(matched), count_unpadded_fields(header) if separator != " " else 0)
        if similarity > best[0]:
            best = (similarity, line_index, header)
    (match_count, _), line_index, header = best
    location = SourceLocation.from_line(file.display_path, line_index + 1, 1, head[line_index])
    if not match_count and _has_data_values(header, head[line_index + 1 :]):
        raise ContentError("this line looks like a row, and no line names the columns", NO_HEADER_HINT, location)
    raise make_missing_column_error(requested, header, location)


def _is_data_row(header: list[str], line: list[str]) -> bool:
    """A wider line of numbers below a line of names does not replace it as the likely header."""
    return count_unpadded_fields(header) > 1 and any(is_number(cell.strip()) for cell in line)


def _has_data_values(cells: list[str], next_lines: list[str]) -> bool:
    """Whether `cells` include a decimal number, or are all numbers or values that `next_lines` repeat."""
    parts = [
        normalize_category(part)
        for cell in cells
        for part in (cell.split() if len(cells) == 1 else [cell])
        if part.strip()
    ]
    numbers = [part for part in parts if is_number(part)]
    later_values = {
        normalize_category(part) for line in next_lines[:_SAMPLE_ROWS] for part in re.split(r'[\t;|,"]', line[:1000])
    }
    return any("." in number for number in numbers) or all(part in numbers or part in later_values for part in parts)


def _build_header_layout(
    file: DataFile, header: list[str], head: list[str], start_line: int, separator: str, requested: Sequence[str]
) -> CsvLayout:
    rows = list(islice(filter(count_unpadded_fields, create_csv_reader(head[start_line:], separator)), _SAMPLE_ROWS))
    is_quoted = "".join(head[start_line : start_line + 3]).lstrip().startswith('"')
    if separator == " ":
        header = header[: count_unpadded_fields(header)]
        is_numbered = len(rows) > 2 and all(row[0] == str(number) for number, row in enumerate(rows, 1))
        if is_quoted or (is_numbered and any(0 in find_column_indexes(name, header) for name in requested)):
            _reject_ambiguous_row_names(file, head, start_line, len(header))
    if _has_row_names(header, rows, separator, is_quoted):
        header = ["", *header]
    reads_last = any(count_unpadded_fields(header) - 1 in find_column_indexes(name, header) for name in requested)
    return CsvLayout(separator, start_line, tuple(header), reads_last)


def _reject_ambiguous_row_names(file: DataFile, head: list[str], start_line: int, width: int) -> None:
    """With a row name before it and an empty cell in it, each row would seem to fit its header."""
    rows = [row for row in csv.reader(head[start_line:], delimiter=" ") if row]
    if rows and len({row[0] for row in rows}) == len(rows) and all(len(row) == width + 1 and "" in row for row in rows):
        message = "each row has an extra space. If that is an empty cell, the first cell is a row name, as R writes it"
        hint = "Write `NA` for each empty cell, or remove the extra spaces."
        raise ContentError(
            message, hint, SourceLocation.from_line(file.display_path, start_line + 1, 1, head[start_line])
        )


def _has_row_names(header: list[str], rows: list[list[str]], separator: str, is_quoted: bool) -> bool:
    """R's write.table names each row, and gives that column no header cell at all.

    Between commas, the extra field could instead be half of a number such as 0,91.
    If every cell is an integer, the extra field is ambiguous.
    """
    if not rows or any(len(row) != len(header) + 1 for row in rows) or not any(row[-1].strip() for row in rows):
        return False
    if len({row[0] for row in rows}) < len(rows):
        return False
    cells = [cell for row in rows for cell in row]
    if separator == ",":
        return is_quoted and any("." in cell and is_number(cell) for cell in cells)
    if is_quoted:
        return True
    begins_with_score = any(is_number(row[0]) and not row[0].isdecimal() for row in rows)
    return len(rows) > 2 and not begins_with_score and not all(map(str.isdecimal, cells))


def _build_headerless_layout(file: DataFile, head: list[str], separators: str) -> CsvLayout:
    """With no header, the first line that is not empty or a comment is a row."""
    is_row = (line.strip(_SEPARATORS + "\r\n") and not line.startswith(("#", "sep=")) for line in head)
    start_line = next((number for number, is_data in enumerate(is_row) if is_data), 0)
    for separator in separators:
        first = next(create_csv_reader(head[start_line:], separator))
        if len(first) > 1:
            break
    for number, line in enumerate(head[:start_line]):
        if _has_same_numeric_columns(next(create_csv_reader([line], separator), []), first):
            hint = "If it is a row, put quotes around its first cell. If it is a comment, remove it."
            location = SourceLocation.from_line(file.display_path, number + 1, 1, line)
            raise ContentError("this line begins with `#`, but it could be a row", hint, location)
    width = count_unpadded_fields(first) if separator == " " else len(first)
    return CsvLayout(separator, start_line, tuple(str(number + 1) for number in range(width)))


def _has_same_numeric_columns(cells: list[str], row: list[str]) -> bool:
    """Whether both have numbers at the same indexes, ignoring the first cell."""
    first, second = ([is_number(cell.strip()) for cell in fields[1:]] for fields in (cells, row))
    return first == second and any(first)
