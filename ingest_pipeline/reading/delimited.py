"""Text whose cells are parted by commas, semicolons, tabs or pipes."""

import csv
import re
from collections.abc import Iterator
from functools import partial

from ingest_pipeline.reading import limits
from ingest_pipeline.reading.errors import damaged
from ingest_pipeline.reading.grid import Grid, Line
from ingest_pipeline.reading.source import BOM, Source

_SEPARATORS = ",;\t|"
_SAMPLE_LINES = 200
_DECLARED = re.compile(r'\s*"?sep=([^\w\n"])"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
# A cell that was cut in the right place holds no separator, save a comma inside a number or date.
_is_whole = re.compile(r'(?:[^,;\t|"]|(?<=\d),(?= ?\d))*').fullmatch
_has_digit = re.compile(r"\d").search


def read(source: Source) -> list[Grid]:
    declared = _DECLARED.match(source.head)
    sample = source.head.split("\n")[:_SAMPLE_LINES]
    separator = declared[1] if declared else max(_SEPARATORS, key=partial(_fit, sample))
    return [Grid("csv", partial(_lines, source, separator))]


def _cells(text: str, separator: str) -> list[str]:
    return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def _fit(sample: list[str], separator: str) -> tuple[int, int]:
    """How many whole figures, then whole cells, a separator cuts out.

    Counting these, and not equal widths, is what keeps titles, footers and decimal commas from misleading.
    """
    rows = (_cells(text, separator) for text in sample)
    whole = [cell for row in rows if len(row) > 1 for cell in row if _is_whole(cell)]
    return sum(1 for cell in whole if _has_digit(cell)), len(whole)


def _texts(source: Source, taken: list[tuple[int, str]]) -> Iterator[str]:
    """The file's lines, each noted in `taken` with its number as it is handed over."""
    first = source.head.partition("\n")[0]
    with source.open() as file:
        for number, text in enumerate(iter(partial(file.readline, limits.MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(text) > limits.MAX_LINE_CHARACTERS:
                raise limits.exceeded(limits.MAX_LINE_CHARACTERS, "characters in a line")
            if BOM in text:
                # Files joined with no newline between them: the second starts as the first did.
                before, mark, after = text.rpartition(BOM)
                if before.strip(BOM) and after.rstrip("\n") == first:
                    taken.append((number, before))
                    yield before.replace(BOM, "")
                    text = after
                text = text.replace(mark, "")
            taken.append((number, text))
            yield text


def _lines(source: Source, separator: str) -> Iterator[Line]:
    taken: list[tuple[int, str]] = []
    # Strict, because a lenient reader lets a quote that is never closed swallow the rows after it.
    reader = csv.reader(_texts(source, taken), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            for cells in reader:
                number, text = taken[0]
                taken.clear()
                if number > 1 or not _DECLARED.match(text):
                    yield number, cells
            return
        except csv.Error as error:
            number, text = taken[0]
            if "expected after" not in str(error) or len(taken) > 1:
                raise damaged(f"a cell on line {number} has no closing quote, or is far too long") from error
            taken.clear()
            yield number, _cells(text, separator)  # text after a closing quote harms no other row
