"""Made-up pages, typed as text: each character is five points wide and each line twelve high."""

import re

from ingest_pipeline.extraction.statement.printed import read_statements
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.validation.contract import validate


def pages_of(text, is_scan=False):
    """A line of ==== turns the page."""
    return [
        Page(number, 700, 842, list(_words(sheet)), (lambda boxes: [""] * len(boxes)) if is_scan else None)
        for number, sheet in enumerate(re.split(r"^====\n", text, flags=re.MULTILINE), 1)
    ]


def _words(sheet):
    for row, line in enumerate(sheet.splitlines()):
        for word in re.finditer(r"\S+", line):
            yield Word(word[0], 30 + 5 * word.start(), 30 + 12 * row, 30 + 5 * word.end(), 40 + 12 * row)


def read_all(text, **hints):
    return [(each, validate(each)) for each in read_statements(pages_of(text), Hints(**hints))]


def read(text, **hints):
    (found,) = read_all(text, **hints)
    return found
