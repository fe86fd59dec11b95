"""Column operations. NumPy is imported only for columns longer than `MAX_PURE_PYTHON_SIZE`.

Results are lists, bytes or memoryviews, so each item is a plain Python number.
"""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, repeat
from operator import eq, mul
from typing import Any

lazy import numpy as np

from tallybook.expressions.numbers import COMPARISONS
from tallybook.stats.class_counts import MAX_PURE_PYTHON_SIZE

_BATCH_SIZE = 2**15
"""Intermediate arrays of this many rows stay in the CPU cache."""


def as_numpy(values: Sequence[Any]) -> Any:
    if isinstance(values, range):
        return np.arange(values.start, values.stop, values.step)
    return np.asarray(memoryview(values) if isinstance(values, bytes) else values)


def _to_memoryview(values: Any) -> Sequence[Any]:
    result: Sequence[Any] = values.data
    return result


def take[Number: (int, float)](values: Sequence[Number], indexes: Sequence[int]) -> Sequence[Number]:
    """`take([5, 6, 7], [2, 0])` is 7, 5."""
    if isinstance(indexes, range) and indexes == range(len(values)):
        return values
    if len(indexes) <= MAX_PURE_PYTHON_SIZE:
        return [values[index] for index in indexes]
    if isinstance(values, range):
        return _to_memoryview(as_numpy(indexes).astype("int64") * values.step + values.start)
    return _to_memoryview(as_numpy(values)[as_numpy(indexes)])


def take_bytes(values: bytes, indexes: Sequence[int]) -> bytes:
    return bytes(take(values, indexes))


def put(values: array[int], indexes: Sequence[int], value: int) -> None:
    if len(indexes) > MAX_PURE_PYTHON_SIZE:
        as_numpy(values)[as_numpy(indexes)] = value
    else:
        for index in indexes:
            values[index] = value


def find_nonzero_indexes(mask: bytes) -> Sequence[int]:
    if len(mask) <= MAX_PURE_PYTHON_SIZE:
        return list(compress(count(), mask))
    return _to_memoryview(as_numpy(mask).nonzero()[0])


def map_columns(function: Callable[..., Any], *columns: Sequence[Any]) -> Sequence[Any]:
    """Apply `function` to each row. It must use only operators that NumPy also applies elementwise."""
    if len(columns[0]) <= MAX_PURE_PYTHON_SIZE:
        return list(map(function, *columns, strict=True))
    return _to_memoryview(np.concatenate(list(_map_batches(function, columns))))


def map_to_bytes(function: Callable[..., Any], *columns: Sequence[Any]) -> bytes:
    """Like `map_columns`, for results that are booleans or integers below 256."""
    if len(columns[0]) <= MAX_PURE_PYTHON_SIZE:
        return bytes(map(function, *columns, strict=True))
    return b"".join(batch.astype("uint8") for batch in _map_batches(function, columns))


def _map_batches(function: Callable[..., Any], columns: Sequence[Sequence[Any]]) -> Iterator[Any]:
    arrays = list(map(as_numpy, columns))
    for start in range(0, len(arrays[0]), _BATCH_SIZE):
        yield function(*(values[start : start + _BATCH_SIZE] for values in arrays))


def compare_elementwise(values: Sequence[float], comparison: str, bound: float) -> bytes:
    """Return a mask with 1 for each value that satisfies `comparison` (such as `>=`) against `bound`."""
    return map_to_bytes(lambda value: COMPARISONS[comparison](value, bound), values)


def compare_columns(first: Sequence[float], second: Sequence[float]) -> bytes:
    """Return a mask with 1 for each index at which the two columns are equal."""
    return map_to_bytes(eq, first, second)


def are_equal(first: Sequence[float], second: Sequence[float]) -> bool:
    return first is second or (len(first) == len(second) and 0 not in compare_columns(first, second))


def multiply[Number: (int, float)](first: Sequence[Number], second: Sequence[Number]) -> Sequence[Number]:
    return map_columns(mul, first, second)


def replace_where_zero(values: Sequence[int], mask: bytes, replacement: int) -> Sequence[int]:
    if len(values) <= MAX_PURE_PYTHON_SIZE:
        return [value if is_kept else replacement for value, is_kept in zip(values, mask, strict=True)]
    return _to_memoryview(np.where(as_numpy(mask), as_numpy(values), replacement))


def sum_integers(values: Sequence[int]) -> int:
    return sum(values) if len(values) <= MAX_PURE_PYTHON_SIZE else int(as_numpy(values).sum())


def count_codes(codes: Sequence[int], units: Sequence[int] | None = None) -> dict[int, int]:
    """Return the nonzero frequency of each code, in ascending order of code. Each row counts its `units`, or 1."""
    if len(codes) <= MAX_PURE_PYTHON_SIZE:
        frequencies = dict.fromkeys(sorted(set(codes)), 0)
        for code, row_units in zip(codes, units or repeat(1), strict=False):
            frequencies[code] += row_units
        return {code: frequency for code, frequency in frequencies.items() if frequency}
    values = as_numpy(codes)
    counts = np.zeros(int(values.max()) + 1, "int64")
    np.add.at(counts, values, 1 if units is None else as_numpy(units))  # `bincount` would round `units` to doubles
    present = counts.nonzero()[0]
    return dict(zip(present.tolist(), counts[present].tolist(), strict=True))


def count_code_pairs(
    first: bytes, second: bytes, size: int, units: Sequence[int] | None = None
) -> dict[tuple[int, int], int]:
    """Return the frequency of each pair of codes. Every code is below `size`."""
    if len(first) <= MAX_PURE_PYTHON_SIZE:
        counts = count_codes([row * size + column for row, column in zip(first, second, strict=True)], units)
    else:
        counts = count_codes(_to_memoryview(as_numpy(first).astype("uint16") * size + as_numpy(second)), units)
    return {divmod(pair, size): repetitions for pair, repetitions in counts.items()}


def rank_within_codes(codes: Sequence[int]) -> Sequence[float]:
    """Number the rows of each code from 1: `[1, 0, 1]` gives 1, 1, 2."""
    ranks = array("d", [0]) * len(codes)
    for indexes in group_indexes_by_code(codes).values():
        if len(codes) > MAX_PURE_PYTHON_SIZE:
            as_numpy(ranks)[as_numpy(indexes)] = np.arange(1, len(indexes) + 1)
        else:
            for rank, index in enumerate(indexes, 1):
                ranks[index] = rank
    return ranks


def group_indexes_by_code(codes: Sequence[int]) -> dict[int, Sequence[int]]:
    """Map each code to its ascending indexes, with one sort: `[1, 0, 1]` gives `{0: [1], 1: [0, 2]}`."""
    order: Sequence[int]
    if len(codes) <= MAX_PURE_PYTHON_SIZE:
        order = sorted(range(len(codes)), key=codes.__getitem__)
    else:
        order = _to_memoryview(as_numpy(codes).argsort(kind="stable"))
    groups, start = {}, 0
    for code, size in count_codes(codes).items():
        groups[code] = order[start : start + size]
        start += size
    return groups


def tile_indexes(*runs: tuple[Sequence[int], int]) -> Sequence[int]:
    """Concatenate each `(indexes, repetitions)` run."""
    result = array("q")
    for indexes, repetitions in runs:
        is_long = len(indexes) > MAX_PURE_PYTHON_SIZE
        result += array("q", as_numpy(indexes).astype("int64").tobytes() if is_long else indexes) * repetitions
    return result
