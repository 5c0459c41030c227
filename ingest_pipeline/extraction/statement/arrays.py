"""Work on whole columns of cells, so that a million rows stay small and quick."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

SLICE_ROWS = 20_000


class Figures(NamedTuple):
    """Whole numbers, some of them missing. A missing value is held as 0."""

    values: Ints
    known: Mask

    def arrow(self) -> pa.Array:
        return pa.array(self.values, mask=~self.known)

    def at(self, positions: Ints | Mask) -> "Figures":
        return Figures(self.values[positions], self.known[positions])

    def times(self, factor: int | Ints) -> "Figures":
        return Figures(self.values * factor, self.known)


def convert(column: pa.ChunkedArray, function: Callable[[str], Any], kind: pa.DataType) -> pa.ChunkedArray:
    """The function's value for each cell, worked out once for each distinct text in a slice."""
    parts = []
    for start in range(0, len(column), SLICE_ROWS):
        coded = column.slice(start, SLICE_ROWS).combine_chunks().dictionary_encode()
        parts.append(pa.array(map(function, coded.dictionary.to_pylist()), kind).take(coded.indices))
    return pa.chunked_array(parts, kind)


def figures(column: pa.ChunkedArray, parse: Callable[[str], int | None]) -> Figures:
    parsed = convert(column, parse, pa.int64())
    return Figures(np.array(parsed.fill_null(0)), np.array(parsed.is_valid(), dtype=bool))


def rows_at(table: pa.Table, positions: Ints) -> pa.Table:
    """Arrow copies a whole table to take rows from it, so it is given only the stretch that holds them."""
    first = int(positions.min())
    stretch = table.slice(first, int(positions.max()) - first + 1)
    return stretch if (np.diff(positions) == 1).all() else stretch.take(positions - first)


def matching(column: pa.ChunkedArray, pattern: str) -> Mask:
    return np.array(pc.match_substring_regex(column, pattern, ignore_case=True), dtype=bool)


def filled(column: pa.ChunkedArray) -> Mask:
    return np.array(pc.not_equal(column, ""), dtype=bool)


def distinct(column: pa.ChunkedArray) -> list[str]:
    """The texts in a column, in order of first appearance, less the empty one."""
    return [text for text in column.unique().to_pylist() if text]


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def mostly_negative(values: Ints) -> bool:
    return count(values < 0) > count(values > 0)
