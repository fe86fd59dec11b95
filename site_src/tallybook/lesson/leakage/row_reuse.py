"""Detects and describes the reuse of test rows by a second dataset."""

from collections.abc import Iterator
from typing import Literal

from tallybook.datasets import arrays
from tallybook.datasets.rows import RowSet
from tallybook.diagnostics import ContentError, quote_code
from tallybook.lesson.model.base import RowSubset
from tallybook.lesson.model.dataset import Dataset
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE
lazy from tallybook.datasets.copy_detection import are_tables_copies, could_share_row, have_copied_rows

type Overlap = Literal["shared", "disjoint", "unknown"]

PEEK_HINT = "To teach this mistake on purpose, add `peek: true` here; its results are then stamped."
_TEST_ROW_REUSE_HINT = "Reusing test rows under another name is data leakage."
_MAX_DECIMAL_PLACES = 6
"""A copy in single precision may differ beyond these."""
_TIE_OFFSET = 1e-9


def have_copied_content(first: RowSet, second: RowSet, same_model: bool = False) -> bool:
    """Compare content only if the sources differ and one of them is a file."""
    first_columns, second_columns = first.sample_columns, second.sample_columns
    if first_columns.row_keys.source == second_columns.row_keys.source or not (
        first_columns.table or second_columns.table
    ):
        return False
    return have_copied_rows(first, second, same_model)


def classify_overlap(first: RowSubset, second: RowSubset) -> Overlap:
    is_shared = (
        first.rows.overlaps(second.rows)
        or _have_same_labeled_scores(first.rows, second.rows)
        or have_copied_content(first.rows, second.rows)
        or (first.root_rows is not second.root_rows and _have_copied_roots(first, second))
    )
    return "shared" if is_shared else "disjoint" if _is_overlap_decidable(first, second) else "unknown"


def _have_copied_roots(first: RowSubset, second: RowSubset) -> bool:
    """A subset may be too small for copy detection."""
    return _have_same_labeled_scores(first.root_rows, second.root_rows) or (
        have_copied_content(first.root_rows, second.root_rows) and could_share_row(first.rows, second.rows)
    )


def _is_overlap_decidable(first: RowSubset, second: RowSubset) -> bool:
    """Whether row keys or ids would show every shared row, or no two rows have the same class and score."""
    first_columns, second_columns = first.rows.sample_columns, second.rows.sample_columns
    is_same_file = first_columns.table and first_columns.row_keys.source == second_columns.row_keys.source
    if is_same_file or first.root_rows is second.root_rows:
        return True
    if _has_id_in_each_row(first.rows) and _has_id_in_each_row(second.rows):
        return True
    if first_columns.table and second_columns.table and are_tables_copies(first.rows, second.rows):
        return True
    return not _could_have_equal_rows(first.rows, second.rows)


def _has_id_in_each_row(rows: RowSet) -> bool:
    """Only an inline row may omit its id."""
    ids = rows.sample_columns.ids
    return ids is not None and bool(rows.sample_columns.table or all(ids.to_list()))


def _could_have_equal_rows(first: RowSet, second: RowSet) -> bool:
    """A file may be a rounded copy, so scores are compared at the coarser precision unless both are inline."""
    if any(rows.predicted_classes or rows.is_ranked for rows in (first, second)):
        return True
    if min(first.row_count, second.row_count) > MAX_PURE_PYTHON_SIZE:
        return True  # this many rows nearly always include a pair that is equal by chance
    decimals = _MAX_DECIMAL_PLACES
    if first.sample_columns.table or second.sample_columns.table:
        decimals = min(_count_decimal_places(first), _count_decimal_places(second))
    smaller, larger = sorted((first, second), key=lambda rows: rows.row_count)
    return not set(_iter_rounded_rows(smaller, decimals)).isdisjoint(_iter_rounded_rows(larger, decimals))


def _iter_rounded_rows(rows: RowSet, decimals: int) -> Iterator[tuple[int, float]]:
    """Yield each class and score twice, since one program rounds a half down and another rounds it up."""
    for actual, score in zip(rows.binary_labels.actual, rows.scores, strict=True):
        yield actual, round(score - _TIE_OFFSET, decimals)
        yield actual, round(score + _TIE_OFFSET, decimals)


def _count_decimal_places(rows: RowSet) -> int:
    candidates, sample = range(_MAX_DECIMAL_PLACES), rows.scores[:MAX_PURE_PYTHON_SIZE]
    is_exact = (decimals for decimals in candidates if all(round(score, decimals) == score for score in sample))
    return next(is_exact, _MAX_DECIMAL_PLACES)


def _have_same_labeled_scores(first: RowSet, second: RowSet) -> bool:
    """Compare labels and scores, ignoring row order."""
    if first.predicted_classes or second.predicted_classes or first.row_count != second.row_count:
        return False
    one, other = first.get_sorted_scores(flags_low=False), second.get_sorted_scores(flags_low=False)
    if first.observation_count != second.observation_count:
        return False
    return all(
        arrays.are_equal(own.scores, theirs.scores)
        and (first.counts is None or arrays.are_equal(own.cumulative, theirs.cumulative))
        for own, theirs in zip(one.ascending_classes, other.ascending_classes, strict=True)
    )


def _has_duplicate_rows(rows: RowSet, other: RowSet) -> bool:
    """Whether rows with different row keys have the same ids and scores."""
    indexes, other_indexes = rows.match_rows_by_id(other)
    first, second = rows.take(indexes), other.take(other_indexes)
    if not first.row_count or first.predicted_classes or second.predicted_classes:
        return False
    shares_key = first.sample_columns.row_keys.overlaps(second.sample_columns.row_keys)
    return not shares_key and arrays.are_equal(first.scores, second.scores)


def reject_duplicate_test_rows(dataset: Dataset, other: Dataset) -> None:
    """Reject a second copy of the same ids and scores, which would count as a second model."""
    if _has_duplicate_rows(dataset.rows, other.rows):
        raise ContentError(
            f"{quote_code(dataset.name)} repeats test rows of {quote_code(other.name)}, with the same ids and scores",
            f"{_TEST_ROW_REUSE_HINT} Take them with `from: {other.name}`. {PEEK_HINT}",
        )


def describe_test_row_reuse(dataset: Dataset, test_dataset: Dataset, allows_counts: bool) -> tuple[str, str]:
    """Return the message and hint for a `dataset` that shares rows with `test_dataset`."""
    if have_copied_content(dataset.rows, test_dataset.rows):
        overlap = "has the same content as rows that"
        fix = "Remove the copied rows. If these are different rows, give both datasets an `id` column that differs."
    elif not dataset.rows.sample_columns.row_keys.overlaps(test_dataset.rows.sample_columns.row_keys):
        shared_id = dataset.rows.get_row_id(dataset.rows.match_rows_by_id(test_dataset.rows)[0][0])
        overlap = f"has a row with the id {quote_code(shared_id)}, which"
        fix = "If these are different rows, give them different ids, or give no ids."
    elif dataset.rows.sample_columns.table:
        overlap = "selects rows of the same file that"
        fix = "Give each dataset its own rows with `where`, such as `where: {split: validation}`."
    else:
        overlap = "reuses, by a YAML alias, rows that"
        fix = "Give each dataset rows of its own."
    if allows_counts:
        fix += " A dataset that includes test rows may use only `total`, `positives`, `negatives` and `prevalence`."
    # `role: test` on a validation set, or on a larger dataset, would reject the rules that use its other rows.
    may_be_test_set = dataset.role == "example" and dataset.rows.row_count <= test_dataset.rows.row_count
    if may_be_test_set and _has_duplicate_rows(dataset.rows, test_dataset.rows):
        fix += f" If it is meant to hold test rows, take them with `from: {test_dataset.name}`."
    elif may_be_test_set:
        fix += " If it is meant to hold test rows, give it `role: test`."
    return (
        f"{quote_code(dataset.name)} {overlap} {quote_code(test_dataset.name)} holds back as test rows",
        f"{_TEST_ROW_REUSE_HINT} {fix} {PEEK_HINT}",
    )
