import datetime as dt
import random

import pytest

from ingest_pipeline.extraction.files import extract_file
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.reading import limits
from ingest_pipeline_tests.extraction.tables import TABLE, blocks, ods, web_page, word, xls, xlsx, zipped

MOVEMENTS = [(dt.date(2026, 6, 13), -1250), (dt.date(2026, 6, 14), 30)]
CSV = "".join(",".join(row) + "\n" for row in TABLE).encode()
QIF = b"!Type:Bank\nD13/06/2026\nT-12.50\nPShop\nSFood\n$-10\nSDrink\n$-2.50\n^\nD14/06/2026\nU0.30\nPSample"


@pytest.fixture
def extract(tmp_path):
    def run(data):
        path = tmp_path / "misnamed.pdf"
        path.write_bytes(data)
        return extract_file(path, Hints(spending="negative"))

    return run


SAMPLES = {
    "csv": (CSV, [2, 3]),
    "xlsx": (xlsx(), [4, 5]),
    "xls": (xls(), [2, 3]),
    "ods": (ods(), [2, 3]),
    "docx": (word(), [3, 4]),
    "html": (web_page(), [3, 4]),
    "text": (blocks(), [10, 5]),
    "qif": (QIF, [2, 10]),
}


def movements(statement):
    return [(row.date, row.amount_minor) for row in statement.rows]


@pytest.mark.parametrize("route", SAMPLES)
def test_content_chooses_the_reader(extract, route):
    data, lines = SAMPLES[route]
    (statement,) = extract(data)
    assert (statement.route, statement.queries, movements(statement)) == (route, (), MOVEMENTS)
    assert [row.line for row in statement.rows] == lines


def test_a_utf16_file_is_not_taken_for_an_empty_one(extract):
    assert movements(extract(CSV.decode().encode("utf-16"))[0]) == MOVEMENTS


def test_paragraphs_name_the_account_with_its_leading_zeros(extract):
    assert extract(word())[0].account == "00012345"


@pytest.mark.parametrize("amount", ["#REF!", 0.305])
def test_a_cell_that_is_no_sum_of_money_is_not_made_one(extract, amount):
    assert [row.amount_minor for row in extract(xlsx(D5=amount))[0].rows] == [-1250, None]


def test_qif_has_a_statement_for_each_account_and_none_for_lists(extract):
    def register(name, amount):
        return f"!Account\nN{name}\nTBank\n^\n!Type:Bank\nD13/06/2026\nT{amount}\nPExample Shop\n^\n"

    lists = "!Type:Cat\nNFood\nDMeals\nT\n^\n!Type:Memorized\nT-9.00\nPShop\n^\n"
    lists += "!Type:Invst\nD13/06/2026\nT5.00\n^\n"
    found = extract(
        (register("Main", "-1.00") + lists + register("Spare", "-2.00") + register("Main", "-3.00")).encode()
    )
    assert [[row.amount_minor for row in statement.rows] for statement in found] == [[-100, -300], [-200]]
    assert [statement.account for statement in found] == ["Main", "Spare"]


@pytest.mark.parametrize(
    "data",
    [
        QIF.replace(b"U0.30\n", b""),
        QIF.replace(b"D14/06/2026\n", b""),
        blocks().replace(b"Amount:\xa00.30", b""),
    ],
)
def test_a_record_that_lacks_a_figure_is_queried(extract, data):
    (found,) = extract(data)
    assert found.queries or any(None in movement for movement in movements(found))


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty-file"),
        (b"\xef\xbb\xbf\r\n\r\n", "empty-file"),
        (bytes(range(256)), "unknown-format"),
        (b"%PDF-1.7\n1 0 obj", "damaged-file"),
        (zipped({"june.csv": CSV}), "unknown-format"),
        (b"Dear A Sample,\nThank you.\n", "no-statement"),
        (xlsx()[:-200], "damaged-file"),
        (xls()[:700], "damaged-file"),
        (web_page().partition(b"87.80")[0], "damaged-file"),
        (QIF.replace(b"^\n", b"").replace(b"U0", b"T0"), "damaged-file"),
        (xlsx(XFD1048576="far"), "over-limit"),
        (b"x" * 1_000_001, "over-limit"),
        (web_page().replace(b"<td><b>", b'<td colspan="99999"><b>'), "over-limit"),
        (zipped({"word/document.xml": "<a>" * 300 + "</a>" * 300}), "damaged-file"),
        (zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY e "1">]><a>&e;</a>'}), "over-limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_says_why(extract, data, code):
    (found,) = extract(data)
    assert (found.kind, [query.code for query in found.queries]) == ("unknown", [code])


@pytest.mark.parametrize(
    "limit", ["MAX_FILE_BYTES", "MAX_WHOLE_BYTES", "MAX_UNPACKED_BYTES", "MAX_SHEET_CELLS"]
)
def test_each_limit_refuses(extract, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    assert "over the limit of 10 " in extract(xlsx())[0].queries[0].message


def test_a_missing_file(tmp_path):
    assert extract_file(tmp_path / "gone", Hints())[0].queries[0].code == "cannot-open"


@pytest.mark.parametrize("route", SAMPLES)
def test_damage_never_raises_or_gives_nothing(extract, route):
    chance = random.Random(route)
    for _ in range(25):
        data = bytearray(SAMPLES[route][0])
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        assert extract(bytes(data))
