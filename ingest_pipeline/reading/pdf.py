"""A PDF as pages of words."""

import re
from collections.abc import Iterator

import pypdfium2 as pdfium

from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.reading.source import Source


def read_pages(source: Source) -> Iterator[Page]:
    with pdfium.PdfDocument(source.path) as document:
        for index in range(len(document)):
            page = document[index]
            width, height = page.get_size()
            layer = page.get_textpage()
            words = []
            for found in re.finditer(r"\S+", layer.get_text_range()):
                left, bottom, _, top = layer.get_charbox(found.start(), loose=True)
                right = layer.get_charbox(found.end() - 1, loose=True)[2]
                words.append(Word(found[0], left, height - top, right, height - bottom))
            if words:
                yield Page(index + 1, width, height, words)
            else:
                from ingest_pipeline.reading.scans import read_scans

                yield from read_scans([(index + 1, page.render(300 / 72, grayscale=True).to_pil(), 300)])
            page.close()
