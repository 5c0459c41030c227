"""A page as words with boxes, whether they came from a text layer or from OCR.

Boxes are in points from the top-left corner of the page as a person would hold it: upright and straight.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ingest_pipeline.model.query import Box


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def box(self) -> Box:
        return self.left, self.top, self.right, self.bottom


@dataclass(frozen=True)
class Page:
    number: int  # in the file, from 1
    width: float
    height: float
    words: Sequence[Word]  # in no particular order
    # For a scan: what a second engine reads in each of these boxes.
    look_again: Callable[[Sequence[Box]], list[str]] | None = None
    # For a scan: whether ink covers much of each box. A reading of nothing may be a blank or a blot.
    are_inked: Callable[[Sequence[Box]], list[bool]] | None = None

    @property
    def is_scan(self) -> bool:
        return self.look_again is not None
