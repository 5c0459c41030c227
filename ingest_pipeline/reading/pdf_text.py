"""A PDF page's text layer as words, where it can be trusted to say what the page shows."""

from itertools import repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

from ingest_pipeline.model.page import Page
from ingest_pipeline.reading import limits
from ingest_pipeline.reading import pdf_calls as calls
from ingest_pipeline.reading.pdf_drawing import Array, Drawing
from ingest_pipeline.reading.pdf_words import words_of

_UNKNOWN, _SPACE, _SOFT_HYPHEN = 0xFFFD, 0x20, 0xAD
_MOST_UNMAPPED = 0.08
_SAMPLE_STEP = 13
_PICTURED = 0.15  # of the page: more than a logo
_FULL_PAGE = 1500  # characters
_OUTLINED_LETTERS = 200  # paths
_MOST_OUTSIDE_TEXT = 0.45


def _plain_codes() -> Array:
    """For each UTF-16 unit, the one that stands for it in a word. 0 is none at all."""
    codes = np.arange(0x10000, dtype=np.uint32)
    codes[:0x20] = codes[0x7F:0xA0] = codes[0xE000:0xF900] = codes[0xFFFF] = _UNKNOWN
    codes[[9, 10, 13, 0xA0, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000]] = _SPACE
    # PDFium gives 2 or FFFE for a hyphen that ends a line. A soft hyphen that is drawn is often a minus.
    codes[[2, 0xFFFE, 0x96, _SOFT_HYPHEN, 0x2010, 0x2011, 0x2012, 0x2212, 0xFE63, 0xFF0D]] = ord("-")
    codes[[*range(0x200B, 0x2010), *range(0x202A, 0x202F), 0x2060, 0xFEFF]] = 0
    return codes


_PLAIN = _plain_codes()


def text_page(number: int, drawing: Drawing) -> Page | None:
    """None when the page must be read as a picture."""
    page = drawing.page
    stated_rotation, left_out = page.get_rotation(), drawing.is_unseen | drawing.is_decoration
    page.set_rotation(90 * drawing.quarter_turns)  # PDFium orders text by how the page is shown
    width, height = page.get_size()
    with drawing.leaving_out(left_out):
        layer = page.get_textpage()
    page.set_rotation(stated_rotation)
    count, handle = layer.count_chars(), calls.address_of(layer.raw)
    limits.require_within(count, limits.MAX_PAGE_CHARACTERS, "characters on a page")
    drawn = _codes(layer, count)
    codes, boxes = _PLAIN[drawn], _upright(_boxes(handle, count), drawing)
    left, top, right, bottom = boxes.T
    is_on_page = (right > 0) & (left < width) & (bottom > 0) & (top < height)
    is_letter = (codes != 0) & (codes != _SPACE) & is_on_page & ((drawn != _SOFT_HYPHEN) | (right > left))
    kept = np.flatnonzero(is_letter)
    if not len(kept):
        return Page(number, width, height, []) if drawing.is_blank else None
    if _is_garbled(handle, kept, codes) or _is_partial(drawing, len(kept)):
        return None
    is_space = (codes == _SPACE) & (right > left)  # those that PDFium only supposes have no box
    # A box takes in any overhang, as of an f, which would hide the space that follows.
    overhangs = np.flatnonzero(is_space[1:] & (left[:-1] < left[1:]) & (left[1:] < right[:-1]))
    right[overhangs] = left[overhangs + 1]
    spaces = np.cumsum(is_space)[kept]
    return Page(number, width, height, words_of(codes[kept], boxes[kept], np.diff(spaces, prepend=0) > 0))


def _codes(layer: Any, count: int) -> Array:
    units = np.zeros(count + 1, np.uint16)
    if raw.FPDFText_GetText(layer, 0, count, units.ctypes.data_as(raw.FPDF_WIDESTRING)) == count + 1:
        return units[:-1]
    # Control characters were left out, so the text is out of step with the boxes.
    codes = np.fromiter(map(calls.character_code, repeat(calls.address_of(layer.raw)), range(count)), int)
    return np.where(codes > 0xFFFF, _UNKNOWN, codes)


def _boxes(layer: int, count: int) -> Array:
    boxes = np.zeros((count, 4), np.float32)
    rows = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, 4 * boxes.itemsize)
    list(map(calls.character_box, repeat(layer), range(count), rows))
    return boxes


def _upright(boxes: Array, drawing: Drawing) -> Array:
    left, bottom, right, top = drawing.area
    boxes = (boxes - np.array([left, top, left, top])) * (1, -1, 1, -1)
    width, height = right - left, top - bottom
    for _ in range(drawing.quarter_turns):
        boxes = boxes[:, [3, 0, 1, 2]] * (-1, 1, -1, 1) + (height, 0, height, 0)
        width, height = height, width
    return boxes


def _is_garbled(layer: int, kept: Array, codes: Array) -> bool:
    """A font that does not say which letters its shapes are gives nonsense, or the wrong digits."""
    sample = kept[::_SAMPLE_STEP].tolist()
    unmapped = list(map(calls.is_unmapped, repeat(layer), sample)).count(1) / len(sample)
    return bool(max(unmapped, (codes[kept] == _UNKNOWN).mean()) > _MOST_UNMAPPED)


def _is_partial(drawing: Drawing, characters: int) -> bool:
    """Whether much of what the page says is in a picture, or in letters drawn as shapes."""
    is_pictured = drawing.pictured_share > _PICTURED
    has_outlines = drawing.paths > max(characters, _OUTLINED_LETTERS)
    has_hidden_layer = drawing.is_unseen.sum() > drawing.is_text.sum() / 5
    is_in_doubt = (is_pictured and (characters < _FULL_PAGE or has_hidden_layer)) or has_outlines
    return is_in_doubt and drawing.print_outside_text() > _MOST_OUTSIDE_TEXT
