"""How much a file may ask of us. Each limit is well above any real export."""

from ingest_pipeline.reading.errors import Unreadable

MAX_FILE_BYTES = 1_000_000_000  # a million rows of the widest bank CSV come to about 300 MB
MAX_WHOLE_BYTES = 200_000_000  # for the formats that are held in memory: all but delimited text
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 30_000_000  # the rectangle from A1 to the last cell, empty cells included
MAX_LINE_CHARACTERS = 1_000_000
MAX_COLUMNS = 1_000  # that one merged cell of a Word or HTML table may span
MAX_PAGES = 5_000  # of a PDF
MAX_PAGE_CHARACTERS = 500_000
MAX_DRAWN_SIDE_PIXELS = 6_000  # a larger PDF page is drawn more coarsely for OCR
# A worker that takes longer over a file has hung. A megabyte can be 40 pages for OCR on a busy machine.
READING_SECONDS, READING_SECONDS_A_MEGABYTE = 300, 600


def exceeded(limit: int, what: str) -> Unreadable:
    message = f"the file is over the limit of {limit:,} {what}. Send it in smaller parts, or as a CSV export."
    return Unreadable("over-limit", message)


def require_within(found: int, limit: int, what: str) -> None:
    if found > limit:
        raise exceeded(limit, what)


def require_holdable(size: int) -> None:
    require_within(size, MAX_WHOLE_BYTES, "bytes for this format")
