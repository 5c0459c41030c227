"""Images to pages of words."""

import os
from collections.abc import Iterable, Iterator

import pytesseract
from PIL import Image

from ingest_pipeline.model.page import Page, Word

Scan = tuple[int, Image.Image, float]  # page number, image, dots an inch


def read_scans(images: Iterable[Scan]) -> Iterator[Page]:
    os.environ["OMP_THREAD_LIMIT"] = "1"
    for number, image, dpi in images:
        k = 72 / dpi
        found = pytesseract.image_to_data(image, config="--psm 6", output_type="dict")
        columns = (found[name] for name in ("text", "left", "top", "width", "height"))
        words = [
            Word(text, x * k, y * k, (x + w) * k, (y + h) * k)
            for text, x, y, w, h in zip(*columns, strict=True)
            if text.strip()
        ]
        yield Page(number, image.width * k, image.height * k, words, lambda boxes: [""] * len(boxes))
