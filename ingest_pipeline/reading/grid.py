"""A table of text cells, whatever kind of file it came from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ingest_pipeline.model.extraction import Spending

# The line number in the file or sheet, from 1, and that line's cells. Lines differ in length.
Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Grid:
    """`lines()` starts from the top each time and streams, so a very large file is never held as cells.

    A workbook's dates arrive as YYYY-MM-DD and its numbers as plain decimals with a point.
    """

    route: str
    lines: Callable[[], Iterator[Line]]
    name: str = ""  # a sheet's name
    spending: Spending | None = None  # its sign, where the format itself fixes that
