"""Tesseract. Its time goes by the length of a line, gaps included, so cells are closed up first."""

import os
import shutil
from typing import NamedTuple

import numpy as np
import pytesseract
from PIL import Image

from ingest_pipeline.model.page import Word
from ingest_pipeline.reading.scans.ink import Cell, Pixels
from ingest_pipeline.reading.scans.rapid import Reading

_CONFIG = "--psm 6 --dpi 200 -c tessedit_do_invert=0"
_SECONDS = 60


class _Slot(NamedTuple):
    """A cell, and how far it was moved."""

    cell: Cell
    across: int
    down: int


def read(image: Pixels, cells: list[Cell], letter: float) -> dict[Cell, Reading]:
    """Nothing where Tesseract is missing or fails, which leaves the page to the other engine."""
    if not cells or not shutil.which(pytesseract.pytesseract.tesseract_cmd):
        return {}
    os.environ["OMP_THREAD_LIMIT"] = "1"  # its own threads are several times slower on a busy machine
    margin = round(0.25 * letter)
    slots = _closed_up(cells, round(1.3 * letter))
    moved = np.array([np.add(cell, (x, y, x, y)) for cell, x, y in slots])
    sheet = np.full((moved[:, 3].max() + 4 * margin, moved[:, 2].max() + 4 * margin), 255, np.uint8)
    for slot, (left, top, right, bottom) in zip(
        slots, moved + np.array([-1, -1, 1, 1]) * margin, strict=True
    ):
        sheet[top:bottom, left:right] = slot.cell.cut(image, margin, margin)
    picture = Image.fromarray(sheet)
    picture.format = "PPM"  # handed over as it is, where PNG would be compressed
    try:
        found = pytesseract.image_to_data(picture, "eng", _CONFIG, output_type="dict", timeout=_SECONDS)
    except RuntimeError:
        return {}
    readings: dict[Cell, Reading] = {}
    columns = (found.get(name, []) for name in ("text", "conf", "left", "top", "width", "height"))
    for text, confidence, left, top, width, height in zip(*columns, strict=False):
        if not text.strip():
            continue
        centre = np.array([left + width / 2, top + height / 2])
        away = np.maximum(np.maximum(moved[:, :2] - centre, centre - moved[:, 2:]), 0).sum(1)
        cell, across, _ = slots[away.argmin()]
        start, end = left - across, left + width - across
        strays = start < cell.left - letter or end > cell.right + letter
        word = Word(text, max(start, cell.left), cell.top, min(end, cell.right), cell.bottom)
        words, least = readings.get(cell, ([], 1.0))
        readings[cell] = Reading([*words, word], 0 if strays else min(least, confidence / 100))
    return readings


def _closed_up(cells: list[Cell], gap: int) -> list[_Slot]:
    lines: list[list[Cell]] = []
    for cell in sorted(cells, key=lambda cell: cell.top + cell.bottom):
        if lines and _is_level(lines[-1][0], cell):
            lines[-1].append(cell)
        else:
            lines.append([cell])
    slots, y = [], gap
    for line in lines:
        top, x = min(cell.top for cell in line), gap
        for cell in sorted(line):
            slots.append(_Slot(cell, x - cell.left, y - top))
            x += cell.width + gap
        y += max(cell.bottom for cell in line) - top + gap
    return slots


def _is_level(one: Cell, other: Cell) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.6 * max(one.height, other.height)
