"""Convert Arrow columns to numbers, categories and ids.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` import pandas if it is installed, which doubles the startup time.
So values are passed in buffers, and no compute function gets a Python value as an operand.
`pyarrow.compute`, which `cast` also loads, is slow to import, and a well-formed file does not need it.
"""

from array import array
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
lazy import pyarrow.compute as pc  # type: ignore[import-untyped]

from tallybook.datasets import arrays
from tallybook.datasets.categorical import MISSING_VALUE_TOKENS, CategoricalColumn, normalize_category
from tallybook.datasets.row_identity import INTEGER_ID, RowIds, require_unique_ids

ArrowColumn = Any
"""A `pyarrow.ChunkedArray` of text, or of doubles, with no nulls."""
DICTIONARY_TYPE = pa.dictionary(pa.int32(), pa.string())
"""Dictionary-encoded text. The CSV parser's threads do the encoding."""


def to_numpy(cells: ArrowColumn, dtype: str) -> Any:
    arrow_type = pa.type_for_alias(dtype)
    chunks = [chunk if chunk.type == arrow_type else chunk.cast(arrow_type) for chunk in cells.chunks if len(chunk)]
    parts = [_view_chunk(chunk, dtype) for chunk in chunks]
    return np.concatenate(parts) if parts else np.empty(0, dtype)


def _view_chunk(chunk: Any, dtype: str) -> Any:
    return np.frombuffer(chunk.buffers()[1], dtype)[chunk.offset : chunk.offset + len(chunk)]


def _from_numpy(values: Any) -> Any:
    return pa.Array.from_buffers(pa.int64(), len(values), [None, pa.py_buffer(np.ascontiguousarray(values, "int64"))])


def _from_bytes(texts: Sequence[bytes]) -> Any:
    ends = array("q", accumulate(map(len, texts), initial=0))
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(texts))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def from_strings(texts: Sequence[str]) -> ArrowColumn:
    return pa.chunked_array([_from_bytes([text.encode(errors="replace") for text in texts]).cast(pa.string())])


def from_doubles(values: Sequence[float]) -> ArrowColumn:
    buffer = pa.py_buffer(np.ascontiguousarray(values, "float64"))
    return pa.chunked_array([pa.Array.from_buffers(pa.float64(), len(values), [None, buffer])])


def create_buffer_reader(content: bytes | memoryview) -> Any:
    """Copy `content` to Arrow's memory. Arrow's threads abort the process if they free a Python object at exit."""
    copy = pa.allocate_buffer(len(content))
    memoryview(copy).cast("B")[:] = content
    return pa.BufferReader(copy)


def count_newlines(content: bytes | memoryview) -> int:
    """Several times as fast as `bytes.count`, which adds 5% to the check of a million rows."""
    values, step = np.frombuffer(content, "uint8"), 2**18
    return sum(int(np.count_nonzero(values[start : start + step] == 10)) for start in range(0, len(values), step))


def cast_to_string(cells: ArrowColumn) -> ArrowColumn:
    """Format values as a CSV file would hold them, so a float32 of 0.9 stays 0.9."""
    text = cells.cast(pa.string())
    if pa.types.is_timestamp(cells.type) or pa.types.is_time(cells.type):
        text = pc.replace_substring_regex(text, r"\.0+($|[-+Z])", r"\1", max_replacements=1)
        text = pc.replace_substring_regex(text, r" 00:00:00$", "", max_replacements=1)
    return text.fill_null(_from_bytes([b""]).cast(pa.string())[0]) if text.null_count else text


def take_rows(cells: ArrowColumn, rows: Sequence[int]) -> ArrowColumn:
    is_all = isinstance(rows, range) and rows == range(len(cells))
    return cells if is_all else cells.take(_from_numpy(arrays.as_numpy(rows)))


def has_blank_row(columns: Sequence[ArrowColumn]) -> bool:
    """Whether some row is empty, or only spaces, in all of these columns."""
    if any(column.type == pa.float64() or _has_only_nonblank_categories(column) for column in columns):
        return False
    texts = (pc.utf8_trim_whitespace(cast_to_string(column)) for column in columns)
    lengths = (to_numpy(pc.binary_length(text), "int32") for text in texts)
    has_text = accumulate(lengths, np.logical_or)  # lazy: the first column usually decides
    return not any(mask.all() for mask in has_text)


def _has_only_nonblank_categories(cells: ArrowColumn) -> bool:
    spellings = (spelling for chunk in cells.chunks for spelling in chunk.dictionary.to_pylist())
    return cells.type == DICTIONARY_TYPE and all(map(str.strip, spellings))


def encode_categorical(cells: ArrowColumn) -> CategoricalColumn:
    is_coded = cells.type == DICTIONARY_TYPE and not cells.null_count
    encoded = cells.unify_dictionaries() if is_coded else cast_to_string(cells).dictionary_encode()
    spellings = encoded.chunks[-1].dictionary.to_pylist()
    parts = [_view_chunk(chunk.indices, "int32") for chunk in encoded.chunks if len(chunk)]
    codes = np.concatenate(parts, dtype="uint8" if len(spellings) <= 256 else "int32", casting="unsafe")
    return CategoricalColumn(codes.data, spellings)


def try_parse_floats(cells: ArrowColumn) -> Sequence[float] | None:
    """Return the nearest doubles, or None unless every cell is a finite number in plain notation."""
    try:
        values = to_numpy(cast_to_string(cells) if cells.type == DICTIONARY_TYPE else cells, "float64")
    except pa.ArrowInvalid:
        return None
    return values.data if np.isfinite(values).all() else None


def format_additional_row_count(count: int) -> str:
    return f" (and {count:,} more row{'s' * (count > 1)} like it)" if count else ""


def are_equivalent(first: ArrowColumn, second: ArrowColumn) -> bool:
    """Whether two columns of equal length hold the same values, however their files spell or store them."""
    if first.equals(second):
        return True
    first_values, second_values = try_parse_floats(first), try_parse_floats(second)
    if first_values is not None and second_values is not None:
        expected, actual = arrays.as_numpy(first_values), arrays.as_numpy(second_values)
        tolerance = 0 if (expected == expected.round()).all() else 1e-7  # a float32 keeps 7 digits
        return bool(np.allclose(actual, expected, rtol=tolerance, atol=0))
    first_column, second_column = encode_categorical(first), encode_categorical(second)
    category_count = len(second_column.categories)
    pairs = arrays.as_numpy(first_column.codes).astype("int64") * category_count + arrays.as_numpy(second_column.codes)
    return all(
        _normalize_cell(first_column.categories[pair // category_count])
        == _normalize_cell(second_column.categories[pair % category_count])
        for pair in np.unique(pairs).tolist()
    )


def _normalize_cell(text: str) -> str:
    value = normalize_category(text)
    return "" if value in MISSING_VALUE_TOKENS else {"true": "1", "false": "0"}.get(value, value)


def _normalize_ids(ids: ArrowColumn) -> ArrowColumn:
    return pc.replace_substring_regex(ids, INTEGER_ID, r"\1\2")


class ArrowRowIds:
    def __init__(self, cells: ArrowColumn, source: Hashable) -> None:
        self._column, self._source = cells, source

    @classmethod
    def from_column(cls, cells: ArrowColumn, source: Hashable) -> ArrowRowIds:
        if cells.type == pa.float64():
            with suppress(pa.ArrowInvalid):  # Arrow would write a long integer with an exponent
                cells = cells.cast(pa.int64())
        ids = pc.utf8_trim_whitespace(cast_to_string(cells))
        if has_blank_row([ids]) or len(ids.unique()) < len(ids):
            require_unique_ids(ids.to_pylist())
        return cls(pa.chunked_array([ids.combine_chunks()]), source)

    def get_id(self, row: int) -> str:
        return str(self._column[row].as_py())

    def to_list(self) -> list[str]:
        return list(self._column.to_pylist())

    def take(self, indexes: Sequence[int]) -> ArrowRowIds:
        return ArrowRowIds(take_rows(self._column, indexes), self._source)

    def find_indexes_in(self, other: RowIds) -> Sequence[int]:
        ids = other._column if isinstance(other, ArrowRowIds) else from_strings(other.to_list())
        indexes = pc.index_in(self._column, value_set=ids)
        if indexes.null_count and not (isinstance(other, ArrowRowIds) and other._source == self._source):
            indexes = pc.coalesce(indexes, pc.index_in(*map(_normalize_ids, (self._column, ids))))
        indexes = indexes.cast(pa.int64())
        rows: Sequence[int] = to_numpy(indexes.fill_null(_from_numpy([-1])[0]), "int64").data
        return rows
