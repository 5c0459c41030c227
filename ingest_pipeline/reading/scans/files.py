"""PNG, JPEG and TIFF files."""

import warnings
from collections.abc import Iterator

from PIL import Image, ImageOps, ImageSequence

from ingest_pipeline.model.page import Page
from ingest_pipeline.reading.errors import Unreadable, damaged
from ingest_pipeline.reading.scans.pages import Scan, read_scans
from ingest_pipeline.reading.source import Source

MAX_PIXELS = 150_000_000  # a page; A3 at 600 dpi is 70 million
MAX_PAGES = 2_000
_A4_INCHES = 11.69


def read_image_file(source: Source) -> Iterator[Page]:
    return read_scans(scans_in(source))


def scans_in(source: Source) -> Iterator[Scan]:
    """Each page of an image file. Few state a true resolution, so the longer side counts as A4's."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of size, which has its own limit here
            file = Image.open(source.path, formats=["PNG", "JPEG", "TIFF"])
        with file:
            # A phone's JPEG can hold further frames, which are previews and depth maps.
            frames = ImageSequence.Iterator if file.format == "TIFF" else lambda only: [only]
            for number, frame in enumerate(frames(file), 1):  # sizes alone, so that a refusal is quick
                if frame.width * frame.height > MAX_PIXELS or number > MAX_PAGES:
                    raise _too_large()
            for number, frame in enumerate(frames(file), 1):
                image = _grey(ImageOps.exif_transpose(frame))
                yield number, image, max(image.size) / _A4_INCHES
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:
        raise damaged("the image is damaged or cut short") from error


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # converting would clip, not scale
        return image.convert("I").point(lambda level: level / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L")


def _too_large() -> Unreadable:
    return Unreadable(
        "over-limit",
        f"the image is over the limit of {MAX_PIXELS:,} pixels a page, or {MAX_PAGES:,} pages. "
        "Scan it again at 300 dpi, one document to a file.",
    )
