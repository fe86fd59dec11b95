"""Detect rows that two different sources share, by their parsed content.

Two independent samples can have equal rows by chance, so a single equal row is never evidence of a copy.
This module imports NumPy: use it only when one source is a data file.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from tallybook.datasets import arrays
from tallybook.datasets.errors import InvalidRowError
from tallybook.datasets.predicted_classes import PredictedClasses
from tallybook.datasets.rows import RowSet

_MIN_ROW_COUNT = 4
_SIGNIFICANCE_LEVEL = 1e-6
_MIN_DISTINCT_ROW_COUNT = 10
"""Fewer may be the saturated scores of another model, which any large dataset contains."""
_MAX_RARE_ROW_COUNT = 50
"""A row that occurs more often in the pooled datasets is too little evidence to compute."""
_ID_COLUMN_PATTERN = r"|unnamed: 0|index|uuid|(?:.* )?id"
"""Matches normalized column names. The empty name is the index that pandas and R write."""


def have_copied_rows(first: RowSet, second: RowSet, same_model: bool = False) -> bool:
    """Whether some row of `first` is a copy of a row of `second`; with `same_model`, also of its score."""
    if are_tables_copies(first, second):
        row_keys = first.sample_columns.row_keys._replace(source=second.sample_columns.row_keys.source)
        is_same_model = _get_model_column(first) == _get_model_column(second)
        return row_keys.overlaps(second.sample_columns.row_keys) and (is_same_model or not same_model)
    have_ids = first.sample_columns.ids and second.sample_columns.ids  # ids are exact evidence
    if have_ids or not _have_comparable_scores(first, second):
        return False
    if first.counts is not None or second.counts is not None:  # independent frequency tables list the same scores
        return first.observation_count == second.observation_count and _list_frequencies(first) == _list_frequencies(
            second
        )
    return _have_copied_scores(first, second) or _have_matching_unread_ids(first, second)


def could_share_row(first: RowSet, second: RowSet) -> bool:
    """For subsets of two datasets that are known to share rows: whether any row may be in both subsets."""
    if are_tables_copies(first, second):
        return have_copied_rows(first, second)
    return not _have_comparable_scores(first, second) or bool(np.isin(_encode_rows(first), _encode_rows(second)).any())


def _have_comparable_scores(first: RowSet, second: RowSet) -> bool:
    """Whether both have binary scores, or both have class scores."""
    predictions = first.predicted_classes, second.predicted_classes
    return not any(predictions) or all(isinstance(each, PredictedClasses) and each.scores for each in predictions)


def _get_labeled_scores(rows: RowSet) -> tuple[bytes, Sequence[float]]:
    """Return each row's binary label and score. For class scores, those are correctness and the highest score."""
    if isinstance(classes := rows.predicted_classes, PredictedClasses):
        return classes.compute_correct_mask(), classes.confidence or ()
    return rows.binary_labels.actual, rows.scores


def are_tables_copies(first: RowSet, second: RowSet) -> bool:
    columns = tuple(filter(None, map(_get_model_column, (first, second))))
    first_table, second_table = first.sample_columns.table, second.sample_columns.table
    return bool(first_table and second_table and first_table.is_copy_of(second_table, columns))


def _get_model_column(rows: RowSet) -> str | None:
    table, key = rows.sample_columns.table, rows.predictions.model_key
    key = key[0] if isinstance(key, tuple) and key else key  # class scores are identified by their first column
    return table.get_column_name(key) if table and isinstance(key, int) else None


def _encode_rows(rows: RowSet) -> Any:
    """Return one integer per distinct row key, in file order: its float32 score, then a spare bit, then its class.

    Single precision absorbs the digits that a spreadsheet or a float32 column drops.
    """
    actual, row_scores = _get_labeled_scores(rows)
    with np.errstate(over="ignore"):
        scores = arrays.as_numpy(row_scores).astype("float32") + np.float32(0)  # -0.0 becomes 0.0
    codes = scores.view("uint32").astype("int64") << 2 | arrays.as_numpy(actual)
    if rows.distinct_count < rows.row_count:
        codes = codes[np.unique(arrays.as_numpy(rows.sample_columns.row_keys.keys), return_index=True)[1]]
    return codes


def _list_frequencies(rows: RowSet) -> dict[tuple[int, float], int]:
    frequencies: Counter[tuple[int, float]] = Counter()
    for actual, score, count in zip(*_get_labeled_scores(rows), rows.counts or repeat(1), strict=False):
        frequencies[actual, score] += count
    return +frequencies


def _have_copied_scores(first: RowSet, second: RowSet) -> bool:
    smaller, larger = sorted((_encode_rows(first), _encode_rows(second)), key=len)
    if len(smaller) < _MIN_ROW_COUNT:
        return False
    is_permutation = len(smaller) == len(larger) and np.array_equal(np.sort(smaller), np.sort(larger))
    tests = (_has_excess_pairs, _is_unlikely_subsequence, _is_unlikely_subset)
    return is_permutation or any(is_copy(smaller, larger) for is_copy in tests)


def _have_matching_unread_ids(first: RowSet, second: RowSet) -> bool:
    """Whether the rows with equal cells in an id column of both files all agree, and chance does not explain it.

    Such a column may number each file's rows independently, so equal cells alone are no evidence.
    """
    tables = [table for rows in (first, second) if (table := rows.sample_columns.table)]
    for name in tables[0].list_shared_columns(tables[1]) if len(tables) == 2 else ():
        if not (re.fullmatch(_ID_COLUMN_PATTERN, name) and all(table.try_load_column(name) for table in tables)):
            continue
        keys = first.sample_columns.row_keys.keys, second.sample_columns.row_keys.keys
        try:
            own_ids, other_ids = tables[0].get_row_ids(name, keys[0]), tables[1].get_row_ids(name, keys[1])
        except InvalidRowError:  # the cells are not unique
            continue
        matches = arrays.as_numpy(own_ids.find_indexes_in(other_ids))
        own, other = np.flatnonzero(matches >= 0), matches[matches >= 0]
        if np.array_equal(arrays.as_numpy(keys[0])[own], arrays.as_numpy(keys[1])[other]):
            continue  # line numbers, under which two sorted files agree
        own_codes, other_codes = _encode_rows(first), _encode_rows(second)
        if np.array_equal(own_codes[own], other_codes[other]):
            pooled = np.concatenate([own_codes, other_codes])
            if _compute_log_likelihood(own_codes[own], pooled) < math.log(_SIGNIFICANCE_LEVEL):
                return True
    return False


def _compute_log_likelihood(sample: Any, population: Any) -> float:
    """Return the log probability of drawing `sample` from `population`, given its classes: files are often sorted."""
    codes, counts = np.unique(population, return_counts=True)
    class_sizes = np.bincount(population & 1)[sample & 1]
    return float(np.log(counts[np.searchsorted(codes, sample)] / class_sizes).sum())


def _is_unlikely_subset(smaller: Any, larger: Any) -> bool:
    """Whether `larger` holds each row of `smaller` at least as often, and chance does not explain it.

    In independent samples of one class, the share of `smaller` in each distinct row is hypergeometric. The shares are
    negatively associated, so the product of their probabilities bounds the p-value.
    """
    codes, counts = np.unique(np.concatenate([smaller, larger]), return_counts=True)
    own_counts = np.bincount(np.searchsorted(codes, np.sort(smaller)), minlength=len(codes))
    if (2 * own_counts > counts).any() or np.count_nonzero(own_counts) < _MIN_DISTINCT_ROW_COUNT:
        return False
    log_probability = 0.0
    for actual in np.unique(smaller & 1):
        own_codes = smaller[smaller & 1 == actual]
        # Only the range of `smaller` counts, since it may have been filtered by score.
        class_counts = counts[(codes & 1 == actual) & (own_codes.min() <= codes) & (codes <= own_codes.max())]
        size, total = len(own_codes), int(class_counts.sum())
        for count, frequency in Counter(class_counts[class_counts <= _MAX_RARE_ROW_COUNT].tolist()).items():
            splits = sum(math.comb(size, own) * math.comb(total - size, count - own) for own in range(count // 2 + 1))
            log_probability += frequency * math.log(splits / math.comb(total, count))
    return log_probability < math.log(_SIGNIFICANCE_LEVEL)


def _is_unlikely_subsequence(smaller: Any, larger: Any) -> bool:
    """Whether `larger` holds the rows of `smaller` in their order, and chance does not explain it.

    This finds a filtered or concatenated file whose scores are too coarse to form pairs.
    """
    steps = np.diff(smaller >> 2)
    if 4 * min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)) < np.count_nonzero(steps):
        return False  # sorted by score, so the order is no evidence
    remaining = iter(larger.data)
    if not all(code in remaining for code in smaller.data):
        return False
    if smaller.tobytes() in larger.tobytes():
        log_alignments = math.log(len(larger))
    else:
        skipped_count = len(larger) - len(smaller)
        log_alignments = math.lgamma(len(larger) + 1) - math.lgamma(len(smaller) + 1) - math.lgamma(skipped_count + 1)
    return log_alignments + _compute_log_likelihood(smaller, larger) < math.log(_SIGNIFICANCE_LEVEL)


def _has_excess_pairs(first_codes: Any, second_codes: Any) -> bool:
    """Test the scores that occur exactly twice in the pooled rows.

    In independent samples, such a pair spans both sources with a known probability. A copy makes more pairs do so,
    and their classes agree.
    """
    first_count, second_count = len(first_codes), len(second_codes)
    pooled = np.sort(np.concatenate([first_codes, second_codes | 2]))
    starts = np.flatnonzero(np.diff(pooled >> 2, prepend=-1, append=-1))
    pair_starts = starts[:-1][np.diff(starts) == 2]
    differences = np.bincount(pooled[pair_starts] ^ pooled[pair_starts + 1], minlength=4).tolist()
    within_count, agreeing_count, conflicting_count = differences[0] + differences[1], differences[2], differences[3]
    if agreeing_count == min(first_count, second_count) and not within_count:
        return True
    probability = 2 * first_count * second_count / (len(pooled) * (len(pooled) - 1))
    if conflicting_count > within_count * probability / (1 - probability):
        return False  # the sources share a scale, such as ranks, and not their rows
    return _bound_binomial_tail(agreeing_count, len(pair_starts), probability) < _SIGNIFICANCE_LEVEL


def _bound_binomial_tail(successes: int, trials: int, probability: float) -> float:
    """Return the Chernoff bound on P(X >= successes) for X ~ Binomial(trials, probability)."""
    if successes <= trials * probability:
        return 1.0
    terms = ((successes, trials * probability), (trials - successes, trials * (1 - probability)))
    return math.exp(-sum(observed * math.log(observed / expected) for observed, expected in terms if observed))
