import io
import struct
import zipfile

import openpyxl
import pytest

from ingest_pipeline.reading import limits, workbook
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.sheet_sizes import require_small
from ingest_pipeline.reading.source import Source
from ingest_pipeline_tests.extraction.tables import TABLE, ods, saved, xls, xlsx, zipped


def far_ods(cell):
    content = zipfile.Path(io.BytesIO(ods()), "content.xml").read_text()
    gap = '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
    row = f'<table:table-row><table:table-cell table:number-columns-repeated="100"/>{cell}</table:table-row>'
    return zipped({"content.xml": content.replace("</table:table>", f"{gap}{row}</table:table>")})


def far_xls():
    label = struct.pack("<HH", 0xFD, 10)
    return xls().replace(label + bytes(4), label + struct.pack("<HH", 60_000, 1_500))


@pytest.mark.parametrize(
    "content",
    [
        xlsx(CV900000="far"),
        far_ods('<table:table-cell office:value-type="float" office:value="1"/>'),
        far_xls(),
    ],
    ids=["xlsx", "ods", "xls"],
)
def test_a_far_cell_is_refused_before_the_workbook_is_loaded(file, monkeypatch, content):
    monkeypatch.setattr(workbook, "CalamineWorkbook", None)
    with pytest.raises(Unreadable, match="limit of 30,000,000 cells"):
        list(workbook.read(Source(file(content))))


def test_a_far_cell_with_no_value_does_not_count(file):
    book = openpyxl.Workbook()
    book.active["A1"] = "near"
    book.active["CV900000"].number_format = "0.00"
    [grid] = workbook.read(Source(file(saved(book))))
    assert list(grid.lines()) == [(1, ["near"])]
    require_small(Source(file(far_ods("<table:table-cell/>"))))


@pytest.mark.parametrize("write", [xls, ods])
def test_the_limit_is_exact(file, monkeypatch, write):
    source = Source(file(write([TABLE[1]] * 300)))
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 300 * 4)
    require_small(source)
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 300 * 4 - 1)
    with pytest.raises(Unreadable, match="over the limit"):
        require_small(source)


def test_a_workbook_cannot_understate_its_unpacked_size(file):
    content = bytearray(xlsx())
    entry = content.rindex(b"xl/worksheets/sheet2.xml") - 46
    struct.pack_into("<I", content, entry + 24, 10)
    with pytest.raises(Unreadable, match="damaged"):
        require_small(Source(file(bytes(content))))
