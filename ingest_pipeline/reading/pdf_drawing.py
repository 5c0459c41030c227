"""What is drawn on a PDF page, and which of its text a person would see."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from ingest_pipeline.reading import pdf_calls as calls

Array = NDArray[Any]

_TEXT, _PATH, _IMAGE = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_WHITE, _FAINT = 235, 170  # shades of grey, out of 255
_WATERMARK_POINTS = 28
_MOST_SLANT = 6  # degrees
_LOOK_PIXELS = 1200  # along the longer side: enough for a full stop to show
_MOST_PAIRS = 1_000_000


class Drawing:
    """A page's objects in the order that they are painted, each array having a row for each.

    Bounds are left, bottom, right and top, in the page's own unrotated space.
    """

    def __init__(self, page: Any) -> None:
        self.page = page
        self.area = page.get_bbox()  # the crop box, within the media box
        count = raw.FPDFPage_CountObjects(page)
        handles = list(map(calls.page_object, repeat(calls.address_of(page.raw)), range(count)))
        columns = zip(*_runs(handles, np.eye(3)), strict=True)
        self.handles, self.types, self.bounds, self.angles = map(np.concatenate, columns)
        self.is_text = self.types == _TEXT

    @cached_property
    def quarter_turns(self) -> int:
        """How far clockwise the page must be turned for most of its text to be upright."""
        sides = np.sort(self.bounds[self.is_text, 2:] - self.bounds[self.is_text, :2]) + 1
        turns = np.rint(self.angles[self.is_text] / 90).astype(int) % 4
        return int(np.bincount(turns, weights=sides[:, 1] / sides[:, 0], minlength=4).argmax())

    @cached_property
    def is_decoration(self) -> Array:
        """Watermarks, stamps and text that runs up the margin."""
        slant = np.abs((self.angles - 90 * self.quarter_turns + 180) % 360 - 180)
        is_large = (self.bounds[:, 2:] - self.bounds[:, :2]).min(axis=1) > _WATERMARK_POINTS
        return self.is_text & ((slant > _MOST_SLANT) | (is_large & (self._shades > _FAINT)))

    @cached_property
    def is_unseen(self) -> Array:
        """Text that is invisible, white on white or painted over. Where it may be, the page is looked at."""
        modes = np.full(len(self.types), -1)
        modes[self.is_text] = list(map(calls.render_mode, self.handles[self.is_text].tolist()))
        unseen = modes == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        texts = np.flatnonzero(self.is_text & ~unseen & ~self.is_decoration)
        topmost = self._topmost_fills(texts)
        is_on_dark = (topmost >= 0) & (self.types[topmost] == _PATH) & (self._shades[topmost] < _WHITE)
        is_white = (self._shades[texts] >= _WHITE) & ~np.isin(modes[texts], _OUTLINED)
        doubted = texts[(is_white & ~is_on_dark) | (topmost > texts)]
        if len(doubted):
            others = np.setdiff1d(np.flatnonzero(self.is_text), doubted)
            changed = np.abs(self._look(without=others) - self._backdrop) > 255 - _WHITE
            unseen[doubted] = [not changed[self._pixels(box)].any() for box in self.bounds[doubted].tolist()]
        return unseen

    @cached_property
    def pictured_share(self) -> float:
        """How much of the page is images."""
        return float(_areas(self.bounds[self.types == _IMAGE]).sum() / _areas(np.array([self.area]))[0])

    @property
    def paths(self) -> int:
        return int((self.types == _PATH).sum())

    @property
    def is_blank(self) -> bool:
        return bool(np.ptp(self._whole) <= 255 - _WHITE)

    def scanned_dpi(self) -> float | None:
        """The resolution of the finest large image, on a page that shows nothing but images."""
        images = np.flatnonzero(self.types == _IMAGE)
        if not len(images) or (~self.is_unseen).sum() > len(images):
            return None
        pixels = np.zeros((len(images), 2), np.uint32)
        calls.fill(calls.image_size, self.handles[images].tolist(), pixels, apart=True)
        areas = np.maximum(_areas(self.bounds[images]), 1)
        return float(72 * np.sqrt(pixels.prod(axis=1) / areas)[areas >= areas.max() / 10].max())

    @contextmanager
    def leaving_out(self, objects: Array) -> Iterator[None]:
        handles = self.handles[objects].tolist()
        list(map(calls.set_active, handles, repeat(False)))
        yield
        list(map(calls.set_active, handles, repeat(True)))

    def print_outside_text(self) -> float:
        """The share of the page's fine detail that is still there when its text is taken away."""
        return _detail(self._backdrop) / max(_detail(self._whole), 1)

    @cached_property
    def _shades(self) -> Array:
        """Each object's fill as a grey on white paper. Black where it has no single colour."""
        colours = np.zeros((len(self.types), 4), np.uint32)
        colours[:, 3] = 255
        calls.fill(calls.fill_colour, self.handles.tolist(), colours, apart=True)
        return 255 - (255 - colours[:, :3] @ (0.3, 0.59, 0.11)) * colours[:, 3] / 255

    def _topmost_fills(self, texts: Array) -> Array:
        """For each text, the last image or filled shape to be painted across its middle, or -1."""
        is_thick = (self.bounds[:, 2:] - self.bounds[:, :2]).min(axis=1) > 3
        shapes = np.flatnonzero(~self.is_text & is_thick)
        modes = np.zeros((len(shapes), 2), np.int32)
        calls.fill(calls.draw_mode, self.handles[shapes].tolist(), modes, apart=True)
        fills = shapes[(self.types[shapes] != _PATH) | (modes[:, 0] != raw.FPDF_FILLMODE_NONE)]
        left, bottom, right, top = self.bounds[fills].T
        middles = (self.bounds[texts, :2] + self.bounds[texts, 2:]) / 2
        found = []
        for some in np.array_split(middles, 1 + len(texts) * len(fills) // _MOST_PAIRS):
            x, y = some[:, :1], some[:, 1:]
            is_across = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
            found.append(np.where(is_across, fills, -1).max(axis=1, initial=-1))
        return np.concatenate(found)

    @cached_property
    def _scale(self) -> float:
        return _LOOK_PIXELS / max(self.page.get_size())

    @cached_property
    def _whole(self) -> Array:
        return self._look(without=np.empty(0, int))

    @cached_property
    def _backdrop(self) -> Array:
        return self._look(without=self.is_text)

    def _look(self, without: Array) -> Array:
        with self.leaving_out(without):
            bitmap = self.page.render(self._scale, -self.page.get_rotation() % 360, grayscale=True)
        grey = bitmap.to_numpy().astype(np.int16)
        bitmap.close()
        return grey

    def _pixels(self, bounds: list[float]) -> tuple[slice, slice]:
        left, right = (max(0, int((x - self.area[0]) * self._scale)) for x in bounds[::2])
        bottom, top = (max(0, int((self.area[3] - y) * self._scale)) for y in bounds[1::2])
        return slice(top, bottom + 1), slice(left, right + 1)


def _runs(handles: list[int], to_page: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
    """The handles, types, bounds and angles of these objects, with each form's contents in its place."""
    types = np.array(list(map(calls.object_type, handles)), int)
    bounds, matrices = np.zeros((len(handles), 4), np.float32), np.zeros((len(handles), 6), np.float32)
    calls.fill(calls.object_bounds, handles, bounds, apart=True)
    calls.fill(calls.object_matrix, handles, matrices)
    corners = bounds[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ to_page[:2, :2] + to_page[2, :2]
    across, up = (matrices[:, :2] @ to_page[:2, :2]).T
    angles = np.degrees(np.arctan2(up, across))
    for backwards in np.flatnonzero((types == _TEXT) & (np.abs(angles) > 90)):
        size = ctypes.c_float()  # a negative size turns the letters round again
        calls.font_size(handles[backwards], ctypes.addressof(size))
        angles[backwards] += 180 * (size.value < 0)
    columns = np.array(handles, np.uint64), types, np.hstack([corners.min(1), corners.max(1)]), angles
    start = 0
    for end in [*np.flatnonzero(types == raw.FPDF_PAGEOBJ_FORM), len(handles)]:
        yield columns[0][start:end], columns[1][start:end], columns[2][start:end], columns[3][start:end]
        if end < len(handles):
            form = handles[end]
            inside = list(map(calls.form_object, repeat(form), range(calls.form_size(form))))
            yield from _runs(inside, np.column_stack([matrices[end].reshape(3, 2), (0, 0, 1)]) @ to_page)
        start = end + 1


def _areas(bounds: Array) -> Array:
    return (bounds[:, 2:] - bounds[:, :2]).prod(axis=1)


def _detail(grey: Array) -> int:
    """Pixels at a sharp edge both across and down: letters have many, and rules, fills and photos few."""
    across, down = np.abs(grey[2:, 2:] - grey[2:, :-2]), np.abs(grey[2:, 2:] - grey[:-2, 2:])
    return int((np.minimum(across, down) > 60).sum())
