"""How far a workbook's sheets reach, found before calamine sets aside memory for every cell up to there."""

import re
import struct
from collections.abc import Iterable, Iterator

from ingest_pipeline.reading import limits
from ingest_pipeline.reading.errors import damaged
from ingest_pipeline.reading.source import Source

CELLS = "cells in a sheet"

Cell = tuple[int, int] | None  # the row and column of one with a value, from 1; None starts another sheet

# Columns A to Z of 999,999 rows are within the limit, so most sheets need no closer look.
_FAR_CELL = re.compile(rb"""r=["'](?:[A-Za-z]{2,9}\d|[A-Za-z]\d{7})""")
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>]*(?<!/)>(?!</)""")
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell)?((?:\s[^<>]*)?)/?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")
_XLS_START, _XLS_ENCRYPTED = 0x809, 0x2F
_XLS_CELLS = {0x6, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}  # the records that hold a value
_LAST_SECTOR = 0xFFFFFFFA  # higher numbers are marks, such as the end of a chain


def require_small(source: Source) -> None:
    rows = columns = 0
    for cell in _zipped_cells(source) if source.members else _xls_cells(_xls_stream(source)):
        rows, columns = (max(rows, cell[0]), max(columns, cell[1])) if cell else (0, 0)
        limits.require_within(rows * columns, limits.MAX_SHEET_CELLS, CELLS)


def _zipped_cells(source: Source) -> Iterator[Cell]:
    """Every member is read to its end, because only there is its checksum or its stated size proved."""
    for name in source.members:
        yield None
        if name == "content.xml":
            yield from _ods_cells(_whole_tags(source.unpacked(name)))
        elif any(map(_FAR_CELL.search, _whole_tags(source.unpacked(name)))):
            yield from _xlsx_cells(_whole_tags(source.unpacked(name)))


def _whole_tags(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, parted only before a tag."""
    rest = b""
    for block in blocks:
        text = rest + block
        cut = text.rfind(b"<", -1000)
        text, rest = (text, b"") if cut < 0 else (text[:cut], text[cut:])
        yield text
    yield rest


def _xlsx_cells(texts: Iterable[bytes]) -> Iterator[Cell]:
    for text in texts:
        if found := _XLSX_CELL.findall(text):
            yield max(int(row) for _, row in found), max(map(_column, {letters for letters, _ in found}))


def _column(letters: bytes) -> int:
    return sum(26**place * (letter - ord("@")) for place, letter in enumerate(reversed(letters.upper())))


def _ods_cells(texts: Iterable[bytes]) -> Iterator[Cell]:
    row = column = 0
    for text in texts:
        for kind, attributes in _ODS_TAG.findall(text):
            repeats = int(stated[1]) if (stated := _ODS_REPEATS.search(attributes)) else 1
            if kind == b"-cell":
                column += repeats
                if b"value" in attributes:
                    yield row, column
            elif kind == b"-row":
                row, column = row + repeats, 0
            else:
                row = 0
                yield None


def _xls_cells(stream: bytes) -> Iterator[Cell]:
    at = 0
    while at + 8 <= len(stream):
        kind, length, row, column = struct.unpack_from("<4H", stream, at)
        if kind == _XLS_ENCRYPTED:
            return
        if kind == _XLS_START:
            yield None
        elif kind in _XLS_CELLS:
            yield row + 1, column + 1
        at += 4 + length


def _xls_stream(source: Source) -> bytes:
    """The workbook's records, from the chains of sectors of an OLE file."""
    data = source.path.read_bytes()
    try:
        shift, directory, small_table, more = struct.unpack_from("<30xH16xI8xI4xI", data)
        size = 4096 if shift == 12 else 512
        sectors = _cut(data[size:], size)
        listed = _numbers(data[76:512])
        while more <= _LAST_SECTOR and len(listed) < len(sectors):
            *further, more = _numbers(sectors[more])
            listed += further
        table = _numbers(b"".join(sectors[at] for at in listed[: len(sectors)] if at <= _LAST_SECTOR))
        root, *entries = _cut(_chain(directory, table, sectors), 128)
        for name in ("Workbook\0", "Book\0"):
            for entry in entries:
                if entry.startswith(name.encode("utf-16-le")):
                    start, length = struct.unpack_from("<116xII", entry)
                    if length < 4096:  # a short stream is kept in small sectors, inside the root's
                        small = _cut(_chain(_numbers(root)[29], table, sectors), 64)
                        table, sectors = _numbers(_chain(small_table, table, sectors)), small
                    return _chain(start, table, sectors)[:length]
    except (IndexError, ValueError, struct.error) as error:
        raise damaged("the workbook is cut short or damaged") from error
    return b""


def _cut(data: bytes, size: int) -> list[bytes]:
    return [data[at : at + size] for at in range(0, len(data), size)]


def _numbers(data: bytes) -> list[int]:
    return [number for (number,) in struct.iter_unpack("<I", data)]


def _chain(at: int, table: list[int], sectors: list[bytes]) -> bytes:
    chain: list[bytes] = []
    while at <= _LAST_SECTOR:
        if len(chain) == len(sectors):
            raise ValueError("the chain runs in a circle")
        chain.append(sectors[at])
        at = table[at]
    return b"".join(chain)
