"""Detect a frequency table that is read without `count`, which would count each of its lines once."""

import math
import re
from collections.abc import Mapping, Sequence

from tallybook.datasets.category_validation import format_yaml_items
from tallybook.datasets.errors import DatasetError
from tallybook.diagnostics import quote_code
lazy from tallybook.datasets.readers.data_table import DataTable

_COUNT_COLUMN_PATTERN = r"(?i)n{1,2}|freq|frequency|counts?|cnt|num|number|n[ _.]?obs|cases|total|size|tally"
_WHOLE_NUMBER_PATTERN = r"\s*\d[\d,]*(?:\.0*)?(?:[eE]\+?\d+)?\s*"
_MAX_LINES = 50_000
_MAX_COLUMNS = 20
_MAX_DISTINCT_SCORE_FRACTION = 0.75
"""A table of ratings lists most scores once for each class. Continuous scores are nearly all distinct."""


def reject_frequency_table(table: DataTable, columns: Mapping[str, str], filter_columns: Sequence[str]) -> None:
    """`columns` maps each role that the dataset reads to its column."""
    read_indexes = set(map(table.get_column_index, (*columns.values(), *filter_columns)))
    unread = [name.strip() for index, name in enumerate(table.column_names) if index not in read_indexes]
    candidates = [name for name in unread if re.fullmatch(_COUNT_COLUMN_PATTERN, name)]
    if not candidates or table.row_keys.key_space_size > _MAX_LINES or len(unread) > _MAX_COLUMNS:
        return
    key_columns = [*(name for role, name in columns.items() if role != "id"), *filter_columns]
    if "score" in columns and _has_continuous_values(table, columns["score"]):
        return
    for name in filter(table.try_load_column, candidates):
        other_columns = list(filter(table.try_load_column, set(unread) - {"", *candidates}))
        if _is_count_column(table, name) and _has_distinct_lines(table, key_columns, other_columns):
            message = (
                f"{table.display_name} looks like a frequency table, but its column {quote_code(name)} is not read"
            )
            hint = f"Add `count: {format_yaml_items([name])}` to `columns`, or `count: false` if each line is one row."
            raise DatasetError(message, hint, ("file",))


def _has_continuous_values(table: DataTable, name: str) -> bool:
    codes = table.get_categorical_column(name).codes
    return len(set(codes)) > _MAX_DISTINCT_SCORE_FRACTION * len(codes)


def _is_count_column(table: DataTable, name: str) -> bool:
    """A column of ones changes nothing, and 1, 2, 3... in order is a row number. A count may be blank."""
    codes, categories = table.get_categorical_column(name)
    cells = [categories[code].strip() for code in codes]
    values = set(cells) - {""}
    is_row_number = any(cells == list(map(str, range(start, start + len(cells)))) for start in (0, 1))
    is_whole = all(re.fullmatch(_WHOLE_NUMBER_PATTERN, value) for value in values)
    return is_whole and bool(values - {"1"}) and not is_row_number


def _has_distinct_lines(table: DataTable, key_columns: Sequence[str], other_columns: Sequence[str]) -> bool:
    """Whether `key_columns` distinguish the lines, alone or with the few categories of `other_columns`."""
    table.load_columns(key_columns)  # in one pass
    keys, others = (
        [table.get_categorical_column(name).codes for name in names] for names in (key_columns, other_columns)
    )
    line_count = len(keys[0])
    strata = [codes for codes in others if 2 * len(set(codes)) <= line_count]  # excludes ids and measurements
    if math.prod(len(set(codes)) for codes in strata) <= line_count:
        keys += strata
    return len(set(zip(*keys, strict=True))) == line_count
