"""Text with a block of `Label: value` lines for each movement, as Santander exports it."""

import re

from ingest_pipeline.reading.grid import Grid, Line
from ingest_pipeline.reading.source import Source

_LABELS = ["Date", "Description", "Amount", "Balance"]
_LABELLED = re.compile(rf"\s*({'|'.join(_LABELS)})\s*:(.*)", re.IGNORECASE)


def read(source: Source) -> list[Grid]:
    preamble: list[Line] = []
    rows: list[Line] = []
    block: dict[str, str] = {}
    blocks: list[tuple[int, dict[str, str]]] = []
    for number, text in enumerate(source.text().replace("\xa0", " ").split("\n"), 1):
        found = _LABELLED.match(text)
        label = found[1].title() if found else ""
        if found and (blocks or label == "Date"):
            if label == "Date" or label in block:  # a repeated label starts a block that lost its date
                block = {}
                blocks.append((number, block))
            block[label] = found[2].strip()
        elif text.strip():
            (rows if blocks else preamble).append((number, [text.strip()]))
    # A missing amount is written as text that cannot be read, or the block would pass for a note.
    blank = {"Date": "(none)", "Description": "", "Amount": "(none)", "Balance": ""}
    rows += [(number, list((blank | block).values())) for number, block in blocks]
    lines = [*preamble, (blocks[0][0] if blocks else 1, _LABELS), *sorted(rows)]
    return [Grid("text", lambda: ((number, list(cells)) for number, cells in lines))]
