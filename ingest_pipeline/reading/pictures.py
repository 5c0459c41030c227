"""A stored file as a person would see it: a page's picture, or some of its lines."""

import io
from itertools import islice
from typing import TYPE_CHECKING

from ingest_pipeline.model.viewing import Picture
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_SIDE = 1800


def picture_of(source: Source, number: int) -> Picture:
    if not source.magic.startswith((b"\x89PNG", b"\xff\xd8", b"II", b"MM")):
        from ingest_pipeline.reading.pdf import drawn

        page, (_, image, dpi), pages = drawn(source, number)
    else:
        from ingest_pipeline.reading.scans import scans_in

        found = list(islice(scans_in(source), number - 1, number + 1))
        if not found:
            raise Unreadable("no-page", f"there is no page {number}.")
        page, (_, image, dpi), pages = None, found[0], number - 1 + len(found)
    if page:
        return Picture(_jpeg(image), page.width, page.height, pages, tuple(page.words))
    return _of_scan(image, dpi, pages)


def _of_scan(image: "Image", dpi: float, pages: int) -> Picture:
    from ingest_pipeline.reading.scans import straightened

    upright, points = straightened(image, dpi)
    return Picture(_jpeg(upright), upright.width * points, upright.height * points, pages)


def _jpeg(image: "Image") -> bytes:
    shown = image.copy()
    shown.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    shown.save(buffer := io.BytesIO(), "JPEG", quality=85)
    return buffer.getvalue()
