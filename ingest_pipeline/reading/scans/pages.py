"""Images to pages of words, with each engine doing what it is best at."""

import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.model.query import Box
from ingest_pipeline.reading.pool import cores
from ingest_pipeline.reading.scans import rapid, tesseract
from ingest_pipeline.reading.scans.ink import Cell, Pixels, type_lines
from ingest_pipeline.reading.scans.straighten import Sheet, straighten

Scan = tuple[int, Image.Image, float]  # page number, image, dots an inch

_MOST_AT_ONCE = 4  # each holds a page in several forms
_SURE_OF_FIGURES = 0.8
_SURE_OF_WORDS = 0.6
_POOR_PAGE = 0.35  # the share of cells that an engine is unsure of
_MOST_CELLS = 2_000  # more is a picture or a pattern, not print
_TILL_ROLL = 1.7  # height to width; US legal paper is 1.65
_LEGIBLE = 0.5
_PART_OF_DATE = re.compile(
    r"[23]?1st|11th|(?i:january|february|march|april|june|july|august|september|october|november|december)"
)
_INK = 60  # how much darker than the paper
_INKED = 0.2  # the share of a box
# A page is kept without its noise, which would make it several times larger.
_PAPER = 222
_GRAIN = 0b111


def read_scans(images: Iterable[Scan]) -> Iterator[Page]:
    """In order. `images` is drawn on in the caller's thread, and only just ahead of the work."""
    cv2.setNumThreads(1)
    workers = min(cores(), _MOST_AT_ONCE)
    with ThreadPoolExecutor(workers) as pool:
        started: deque[Future[Page]] = deque()
        for number, image, dpi in images:
            started.append(pool.submit(_read_page, number, _pixels(image), dpi))
            if len(started) > workers + 1:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


def straightened(image: Image.Image, dpi: float) -> tuple[Image.Image, float]:
    """The picture that a page's boxes refer to, and the points in one of its pixels."""
    sheet = straighten(_pixels(image))
    return Image.fromarray(sheet.image), 72 / (dpi * sheet.scale)


def _pixels(image: Image.Image) -> Pixels:
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _read_page(number: int, original: Pixels, dpi: float) -> Page:
    sheet = straighten(original)
    words, seen = _read_plain(sheet), np.where(sheet.clean > _PAPER, 255, sheet.clean)
    if words is None:
        words, seen = _read_poor(sheet), sheet.image
    points = 72 / (dpi * sheet.scale)
    height, width = seen.shape
    kept = _Kept(zlib.compress((seen | _GRAIN).tobytes(), 1), width, points)
    placed = [Word(word.text, *(edge * points for edge in word.box)) for word in words]
    return Page(number, width * points, height * points, placed, kept.look_again, kept.are_inked)


def _read_plain(sheet: Sheet) -> list[Word] | None:
    """Tesseract is the quicker by far, so it goes first and RapidOCR takes the cells that it doubts."""
    is_till_roll = sheet.image.shape[0] > _TILL_ROLL * sheet.image.shape[1]
    if sheet.is_photo or is_till_roll or len(sheet.cells) > _MOST_CELLS:
        return None
    readings = tesseract.read(sheet.clean, sheet.cells)
    doubted = [cell for cell in sheet.cells if cell not in readings or not _is_sure(readings[cell])]
    poor = _POOR_PAGE * len(sheet.cells)
    if readings and len(doubted) > poor:
        return None
    readings |= {cell: rapid.read(sheet.clean, cell) for cell in doubted}
    is_poor = sum(not _is_sure(reading) for reading in readings.values()) >= poor
    return None if is_poor else _words(sheet, readings)


def _read_poor(sheet: Sheet) -> list[Word]:
    cells = rapid.find_cells(sheet.image, sheet.letter)[:_MOST_CELLS]
    return _words(sheet, {cell: rapid.read(sheet.image, cell, margin=0.15) for cell in cells})


def _is_sure(reading: rapid.Reading) -> bool:
    may_be_figures = len(reading.text) < 7 or any(map(str.isdigit, reading.text))  # TAS for 7.15
    return reading.confidence >= (_SURE_OF_FIGURES if may_be_figures else _SURE_OF_WORDS)


def _words(sheet: Sheet, readings: dict[Cell, rapid.Reading]) -> list[Word]:
    """Without the odd character that is made out of a speck."""
    words = []
    for cell, reading in readings.items():
        if len(reading.text) > 2 or reading.confidence > _LEGIBLE:
            top, bottom = type_lines(sheet.clean, cell)
            spelt = (Word(_spelt(word.text), word.left, top, word.right, bottom) for word in reading.words)
            words += _rejoined(spelt)
    return words


def _rejoined(words: Iterable[Word]) -> list[Word]:
    """A narrow character stands so far from the next that 1st or August can be read as two words."""
    whole: list[Word] = []
    for word in words:
        if whole and word.text.isalpha() and _PART_OF_DATE.fullmatch(whole[-1].text + word.text):
            whole[-1] = whole[-1]._replace(text=whole[-1].text + word.text, right=word.right)
        else:
            whole.append(word)
    return whole


def _spelt(text: str) -> str:
    """In many faces l, I and 1 look the same, as do O and 0. These spellings can only mean one thing."""
    if re.fullmatch(r"[\dlI]{1,2}(st|th)", text):
        return re.sub("[lI]", "1", text)
    return re.sub(r"^ln", "In", re.sub(r"(?i)0(?=ct)|(?<=N)0(?=V)", "O", text))


@dataclass(frozen=True)
class _Kept:
    """A page's picture, compressed until it is needed."""

    packed: bytes
    width: int
    points: float  # to a pixel

    def look_again(self, boxes: Sequence[Box]) -> list[str]:
        return [_second_reading(*each) for each in self._cells(boxes)]

    def are_inked(self, boxes: Sequence[Box]) -> list[bool]:
        return [_is_inked(*each) for each in self._cells(boxes)]

    def _cells(self, boxes: Sequence[Box]) -> list[tuple[Pixels, Cell]]:
        image = np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(-1, self.width)
        return [(image, Cell(*(round(edge / self.points) for edge in box))) for box in boxes]


def _is_inked(image: Pixels, cell: Cell) -> bool:
    """Specks and a thin rule cover too little to count."""
    middle = cell.cut(image, 0, -0.25 * cell.height)
    paper = cell.cut(image, cell.height, cell.height)
    return middle.size > 0 and bool((middle < np.percentile(paper, 90) - _INK).mean() > _INKED)


def _second_reading(image: Pixels, cell: Cell) -> str:
    """Cut and stretched unlike a first reading, in case that was RapidOCR's too. Empty if unsure."""
    if min(cell.width, cell.height) < 4 or np.ptp(cell.cut(image, 0, -0.25 * cell.height)) < _INK:
        return ""
    alone = cell.cut(image, 0.22 * cell.height, 0)  # enough for a missed sign, and less than a space
    whole = Cell(0, 0, alone.shape[1], alone.shape[0])
    tries = (rapid.read(alone, whole, margin, stretch) for margin, stretch in ((0.1, 1.1), (0, 0.85)))
    text = next((reading.text for reading in tries if reading.confidence > _LEGIBLE), "")
    return " ".join(map(_spelt, text.split()))
