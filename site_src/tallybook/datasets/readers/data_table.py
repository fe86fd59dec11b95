"""A data file as named columns. Each is parsed on first use, from the bytes that were hashed."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa  # type: ignore[import-untyped]

from tallybook.course.inputs import ContentLoader, FileChangedError
from tallybook.datasets import arrays
from tallybook.datasets.categorical import CategoricalColumn, normalize_category
from tallybook.datasets.errors import ColumnError, locate_row_errors
from tallybook.datasets.readers import arrow
from tallybook.datasets.readers.arrow import ArrowColumn
from tallybook.datasets.readers.column_names import (
    find_column_indexes,
    make_missing_column_error,
    normalize_column_name,
)
from tallybook.datasets.readers.csv_layout import detect_layout, read_head_lines
from tallybook.datasets.readers.csv_reader import CsvReader
from tallybook.datasets.readers.data_files import DataFile, decompress_content, transcode_to_utf8
from tallybook.datasets.row_identity import RowIds, RowKeys
from tallybook.diagnostics import ContentError, SourceLocation, quote_code
lazy from tallybook.datasets.readers.json_lines import JsonLinesReader
lazy from tallybook.datasets.readers.number_parsing import parse_numbers
lazy from tallybook.datasets.readers.parquet import ParquetReader
lazy from tallybook.datasets.readers.workbook import convert_sheet_to_csv

type TableReader = CsvReader | ParquetReader | JsonLinesReader
_MAX_CACHED_CONTENT_BYTES = 2**26
"""Larger content is dropped after parsing, and read again for another column or an error location."""


class ParsedFile:
    """The decoded content of one version of a file, and its tables. A CSV file has one table per header layout."""

    def __init__(self, file: DataFile, load_content: ContentLoader) -> None:
        self.file, self.load_content = file, load_content
        self.sheet_name = self._sheet_hint = ""
        self._content: bytes | None = None
        self._readers: dict[tuple[str, ...], TableReader] = {}
        self._tables: dict[TableReader, DataTable] = {}

    def get_content(self) -> bytes:
        if self._content is None:
            content = self.load_content()
            if self.file.is_compressed:
                content = decompress_content(self.file, content)
            if self.file.file_format == "workbook":
                self.sheet_name, content, self._sheet_hint = convert_sheet_to_csv(self.file, content)
            self._content = content if self.file.file_format == "parquet" else transcode_to_utf8(self.file, content)
        return self._content

    def release_large_content(self) -> None:
        if self._content and len(self._content) > _MAX_CACHED_CONTENT_BYTES:
            self._content = None

    def get_table(self, column_names: tuple[str, ...]) -> DataTable:
        key = column_names if self.file.file_format in ("csv", "workbook") else ()
        if key not in self._readers:
            self._readers[key] = self._create_reader(column_names)
        reader = self._readers[key]
        return self._tables.setdefault(reader, DataTable(self, reader))

    def _create_reader(self, column_names: Sequence[str]) -> TableReader:
        content = self.get_content()
        if self.file.file_format == "parquet":
            return ParquetReader.from_content(self.file, content)
        if self.file.file_format == "jsonl":
            return JsonLinesReader.from_content(self.file, content)
        try:
            return CsvReader(self.file, detect_layout(self.file, read_head_lines(content), column_names))
        except ContentError as error:
            if not self.file.sheet:  # the table may be on another sheet
                error.hint = f"{self._sheet_hint} {error.hint}".strip()
            raise


@contextmanager
def _skip_unreadable_column() -> Iterator[None]:
    """For a column that the lesson does not name, which may hold lists, for example."""
    try:
        yield
    except FileChangedError:
        raise
    except ContentError:
        pass


class DataTable:
    def __init__(self, parsed_file: ParsedFile, reader: TableReader) -> None:
        self.file, self.display_name = parsed_file.file, parsed_file.file.display_path
        self._parsed_file, self._reader = parsed_file, reader
        self._row_count: int | None = None
        self._totals_label: str | None = None
        self._comparisons: dict[Hashable, bool] = {}
        self._column_indexes: dict[str, list[int]] = {}
        self._arrow_columns: dict[int, ArrowColumn] = {}
        """An all-numeric column is stored only in `_numeric_columns` until its text is requested."""
        self._numeric_columns: dict[int, Sequence[float] | None] = {}
        self._categorical_columns: dict[int, CategoricalColumn] = {}
        self._normalized_categories: dict[int, list[str]] = {}

    @property
    def header_location(self) -> SourceLocation:
        return SourceLocation(self.display_name, self._reader.header_line)

    @property
    def column_names(self) -> Sequence[str]:
        return self._reader.column_names

    @property
    def row_keys(self) -> RowKeys:
        assert self._row_count is not None
        return RowKeys((self.file.digest, self._parsed_file.sheet_name), self._row_count, range(self._row_count))

    def load_columns(self, text_columns: Sequence[str], numeric_columns: Sequence[str] = ()) -> None:
        """Parse, in one pass, those columns that are not cached yet."""
        self._resolve_column_indexes([*text_columns, *numeric_columns])
        needed = [
            *text_columns,
            *(name for name in numeric_columns if self._numeric_columns.get(self.get_column_index(name)) is None),
        ]
        indexes = dict.fromkeys(index for name in needed for index in self._column_indexes[name])
        if unparsed := [index for index in indexes if index not in self._arrow_columns]:
            matches = (self._column_indexes[name] for name in numeric_columns)
            numeric = {match[0] for match in matches if len(match) == 1} - set(map(self.get_column_index, text_columns))
            self._parse_columns(unparsed, numeric.intersection(unparsed))
            self._parsed_file.release_large_content()
            pa.default_memory_pool().release_unused()
        for name in needed:
            first, *others = self._column_indexes[name]
            if not all(self._arrow_columns[first].equals(self._arrow_columns[other]) for other in others):
                message = f"more than one column is called {quote_code(name)}, and their cells differ"
                raise ContentError(message, "Rename all but one.", self.header_location)

    def try_load_column(self, name: str) -> bool:
        with _skip_unreadable_column():
            self.load_columns([name])
            return True
        return False

    def _parse_columns(self, indexes: list[int], numeric: set[int]) -> None:
        for index, column in zip(indexes, self._read_columns(indexes, numeric), strict=True):
            if index in numeric:
                self._numeric_columns[index] = arrow.try_parse_floats(column)
            if index not in numeric or self._numeric_columns[index] is None:
                self._arrow_columns[index] = column

    def _read_columns(self, indexes: list[int], numeric: set[int]) -> list[ArrowColumn]:
        content = self._parsed_file.get_content()
        columns = self._reader.read_columns(content, indexes, numeric)
        if not len(columns[0]):
            raise self.file.make_error("this file has no rows", "Add some.")
        if self._row_count is None:
            self._row_count = len(columns[0])
            if isinstance(self._reader, CsvReader):
                self._totals_label = self._reader.find_totals_label(content)
        if self._row_count != len(columns[0]):
            raise self.file.make_error("this file's row count is ambiguous", "Check that its quotes pair up.")
        return columns

    def _resolve_column_indexes(self, requested: Sequence[str]) -> None:
        names = self._reader.column_names
        for name in requested:
            if name not in self._column_indexes:
                if indexes := find_column_indexes(name, names):
                    self._column_indexes[name] = indexes
                elif self.file.has_header:
                    raise make_missing_column_error(requested, names, self.header_location)
                else:
                    message = f"with `header: false` the columns are 1 to {len(names)}, not {quote_code(name)}"
                    hint = "Number them, as in `columns: {actual: 1, score: 2}`."
                    raise ColumnError(message, hint, name, self.header_location)

    def reject_totals_row(self, column: str, rows: Sequence[int]) -> None:
        """Raise if the ascending indexes `rows` include a totals row. The error points at its cell in `column`."""
        if self._totals_label and len(rows) and rows[-1] + 1 == self._row_count:
            message = f"the last row is labelled {quote_code(self._totals_label)}, so it looks like a totals row"
            hint = "Delete it, or exclude it with `where`. If it is an ordinary row, move it above another row."
            raise ContentError(message, hint, self.locate_cell(column, rows[-1]))

    def reject_empty_pair(self) -> None:
        """In a file of two columns of label sets, two empty cells may be a row, which the reader would skip."""
        if isinstance(self._reader, CsvReader) and len(self.column_names) == 2:
            separator, content = re.escape(self._reader.layout.separator.encode()), self._parsed_file.get_content()
            for match in re.finditer(rb'(?m)^(?:"")?%b(?:"")?\r?$' % separator, content):
                if (line := content.count(b"\n", 0, match.start()) + 1) > self._reader.header_line:
                    hint = "If it is a row, add an id column to the file. Otherwise delete the line."
                    message = "this line may be a row of two empty label sets, or an empty line"
                    raise ContentError(message, hint, SourceLocation(self.display_name, line))

    def get_column_name(self, index: int) -> str:
        return normalize_column_name(self._reader.column_names[index])

    def is_copy_of(self, other: DataTable, model_columns: tuple[str, ...]) -> bool:
        """Whether both tables have the same rows in the same order, in every readable column that they share.

        The shared columns must include one of `model_columns` and at least one more.
        """
        key = (other.file, other._reader, model_columns)
        if key not in self._comparisons:
            self._comparisons[key] = self._row_count == other._row_count and self._compare_columns(other, model_columns)
        return self._comparisons[key]

    def list_shared_columns(self, other: DataTable) -> list[str]:
        """Return the normalized names that both tables have."""
        other_names = set(map(normalize_column_name, other.column_names))
        return [name for name in dict.fromkeys(map(normalize_column_name, self.column_names)) if name in other_names]

    def _compare_columns(self, other: DataTable, model_columns: Sequence[str]) -> bool:
        shared = list(filter(None, self.list_shared_columns(other)))
        if len(shared) < 2 or not set(shared).intersection(model_columns):
            return False
        for name in sorted(shared, key=lambda name: name not in model_columns):  # scores are most likely to differ
            with _skip_unreadable_column():
                if not arrow.are_equivalent(self._read_column(name), other._read_column(name)):
                    return False
        return True

    def _read_column(self, name: str) -> ArrowColumn:
        """Like `_get_arrow_column`, but `name` is normalized, and a column that no lesson uses is not cached."""
        index = list(map(normalize_column_name, self.column_names)).index(name)
        if (values := self._numeric_columns.get(index)) is not None:
            return arrow.from_doubles(values)
        if index in self._arrow_columns:
            return self._arrow_columns[index]
        known_index = next(iter(self._arrow_columns))  # read too, so that a row with an empty cell is not skipped
        return self._read_columns(list(dict.fromkeys([index, known_index])), set())[0]

    def get_column_index(self, column: str) -> int:
        return self._column_indexes[column][0]

    def _get_arrow_column(self, column: str) -> ArrowColumn:
        self.load_columns([column])
        return self._arrow_columns[self.get_column_index(column)]

    def get_categorical_column(self, column: str) -> CategoricalColumn:
        index = self.get_column_index(column)
        if index not in self._categorical_columns:
            self._categorical_columns[index] = arrow.encode_categorical(self._get_arrow_column(column))
        return self._categorical_columns[index]

    def get_normalized_categories(self, column: str) -> Sequence[str]:
        index = self.get_column_index(column)
        if index not in self._normalized_categories:
            self._normalized_categories[index] = list(
                map(normalize_category, self.get_categorical_column(column).categories)
            )
        return self._normalized_categories[index]

    def get_numeric_column(self, column: str, rows: Sequence[int], noun: str) -> Sequence[float]:
        """Only the cells in `rows` must be numbers."""
        index = self.get_column_index(column)
        if index not in self._numeric_columns:
            self._numeric_columns[index] = arrow.try_parse_floats(self._get_arrow_column(column))
        if (values := self._numeric_columns[index]) is not None:
            return arrays.take(values, rows)
        with locate_row_errors(self.locate_cell, column, rows):
            return parse_numbers(arrow.take_rows(self._get_arrow_column(column), rows), noun)

    def get_row_ids(self, column: str, rows: Sequence[int]) -> RowIds:
        return arrow.ArrowRowIds.from_column(
            arrow.take_rows(self._get_arrow_column(column), rows), self.row_keys.source
        )

    def locate_cell(self, column: str, row: int) -> SourceLocation:
        """Rescan the file, since storing each row's line number would slow down every valid file."""
        return self._reader.locate_cell(self._parsed_file.get_content(), row, self.get_column_index(column))
