"""Tesseract, given one cell to a line: it spends time on the gaps of a table, and imagines marks in them."""

import os
import re
import shutil

import numpy as np
import pytesseract
from PIL import Image

from ingest_pipeline.model.page import Word
from ingest_pipeline.reading.scans.ink import Cell, Pixels, inked_columns, spaces_in
from ingest_pipeline.reading.scans.rapid import Reading

_CONFIG = "--psm 6 --dpi 200 -c tessedit_do_invert=0"
_SECONDS = 60
_MARGIN = 5  # pixels of the page around each cell
_GAP = 24
_TALLEST = 30_000  # it refuses an image over 32,767 pixels
_MIXED_UP = re.compile(r"\d[lIOo]|[lIOo]\d|\d[a-z]+\d|[§|_]|\b[lIS]{1,2}(st|th)\b")  # 3lst, 10f2, §31.12


def read(image: Pixels, cells: list[Cell]) -> dict[Cell, Reading]:
    """Cells that it could not read are left out: all of them, if it is not installed or fails."""
    if not cells or not shutil.which(pytesseract.pytesseract.tesseract_cmd):
        return {}
    tops = np.cumsum([_GAP, *(cell.height + _GAP for cell in cells)])
    if tops[-1] > _TALLEST:
        return read(image, cells[: len(cells) // 2]) | read(image, cells[len(cells) // 2 :])
    sheet = np.full((tops[-1], max(cell.width for cell in cells) + 2 * _GAP), 255, np.uint8)
    for cell, top in zip(cells, tops, strict=False):
        cut = cell.cut(image, _MARGIN, _MARGIN)
        sheet[top - _MARGIN :, _GAP - _MARGIN :][: cut.shape[0], : cut.shape[1]] = cut
    readings: dict[Cell, Reading] = {}
    for word, confidence in _words_on(sheet):
        at = int(np.searchsorted(tops[1:-1] - _GAP / 2, (word.top + word.bottom) / 2))
        cell = cells[at]
        left, right = (min(max(x - _GAP, 0), cell.width) + cell.left for x in (word.left, word.right))
        words, least = readings.get(cell, Reading([], 1))
        placed = Word(word.text, left, cell.top, right, cell.bottom)
        readings[cell] = Reading([*words, placed], min(least, confidence))
    return {
        cell: reading._replace(words=_filled_out(reading.words, inked_columns(image, cell)))
        for cell, reading in readings.items()
        if _fits(reading, cell, image)
    }


def _filled_out(words: list[Word], inked: Pixels) -> list[Word]:
    """Its boxes can stop a letter short, which would look like the gap between two columns."""
    ends = (inked[inked < after.left - 2].max(initial=0) + 1 for after in words[1:])
    filled = (word._replace(right=max(word.right, int(end))) for word, end in zip(words, ends, strict=False))
    return [*filled, words[-1]]


def _words_on(sheet: Pixels) -> list[tuple[Word, float]]:
    os.environ["OMP_THREAD_LIMIT"] = "1"  # its own threads are several times slower on a busy machine
    picture = Image.fromarray(sheet)
    picture.format = "PPM"  # handed over as it is, where PNG would be compressed
    try:
        table = pytesseract.image_to_data(picture, "eng", _CONFIG, output_type="dict", timeout=_SECONDS)
    except RuntimeError:
        return []
    columns = (table.get(name, []) for name in ("text", "left", "top", "width", "height", "conf"))
    return [
        (Word(text.strip(), x, y, x + width, y + height), confidence / 100)
        for text, x, y, width, height, confidence in zip(*columns, strict=False)
        if text.strip()
    ]


def _fits(reading: Reading, cell: Cell, image: Pixels) -> bool:
    """Ink left over at either end may be a minus sign, and a space inside a word is two run together."""
    words = reading.words
    left_over = max(words[0].left - cell.left, cell.right - words[-1].right)
    if left_over > 0.35 * cell.height or _MIXED_UP.search(reading.text):
        return False
    return not all(word.text.isalpha() for word in words) or len(words) > len(spaces_in(image, cell))
