"""The PDFium calls that are made for every character or object, with handles as plain addresses.

pypdfium2's own signatures build a Python object for each pointer, which costs more than the call.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from pypdfium2 import raw

_POINTER, _INT = ctypes.c_void_p, ctypes.c_int


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, _POINTER).value or 0


def _plain(function: Any, result: Any, *arguments: Any) -> Callable[..., int]:
    # These return at once, so handing over the interpreter's lock would take longer than they do.
    return ctypes.PYFUNCTYPE(result, *arguments)(address_of(function))


character_box = _plain(raw.FPDFText_GetLooseCharBox, _INT, _POINTER, _INT, _POINTER)
character_code = _plain(raw.FPDFText_GetUnicode, ctypes.c_uint, _POINTER, _INT)
is_unmapped = _plain(raw.FPDFText_HasUnicodeMapError, _INT, _POINTER, _INT)

page_object = _plain(raw.FPDFPage_GetObject, _POINTER, _POINTER, _INT)
form_size = _plain(raw.FPDFFormObj_CountObjects, _INT, _POINTER)
form_object = _plain(raw.FPDFFormObj_GetObject, _POINTER, _POINTER, ctypes.c_ulong)
object_type = _plain(raw.FPDFPageObj_GetType, _INT, _POINTER)
object_matrix = _plain(raw.FPDFPageObj_GetMatrix, _INT, _POINTER, _POINTER)
object_bounds = _plain(raw.FPDFPageObj_GetBounds, _INT, *[_POINTER] * 5)
fill_colour = _plain(raw.FPDFPageObj_GetFillColor, _INT, *[_POINTER] * 5)
draw_mode = _plain(raw.FPDFPath_GetDrawMode, _INT, *[_POINTER] * 3)
render_mode = _plain(raw.FPDFTextObj_GetTextRenderMode, _INT, _POINTER)
font_size = _plain(raw.FPDFTextObj_GetFontSize, _INT, _POINTER, _POINTER)
image_size = _plain(raw.FPDFImageObj_GetImagePixelSize, _INT, *[_POINTER] * 3)
set_active = _plain(raw.FPDFPageObj_SetIsActive, _INT, _POINTER, _INT)


def fill(function: Callable[..., int], handles: list[int], table: Any, *, apart: bool = False) -> None:
    """Have `function` write a row of a NumPy table for each handle: as one structure, or cell by cell."""
    start, row = table.ctypes.data, table.itemsize * table.shape[1]
    offsets = range(0, row, table.itemsize) if apart else [0]
    list(map(function, handles, *(range(start + at, start + table.nbytes, row) for at in offsets)))
