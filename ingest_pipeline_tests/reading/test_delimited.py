import csv
import io
import random

import pytest

from ingest_pipeline.reading import delimited
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.source import Source

ROWS = [
    ["Date", "Details", "Amount"],
    ["01/06/2026", "Café, ))) VIS", "£1,204.50"],
    ["02/06/2026", "007", "€-3"],
]


@pytest.fixture
def lines(tmp_path):
    def read(data):
        path = tmp_path / "export"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return list(delimited.read(Source(path))[0].lines())

    return read


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_way_of_saving_gives_the_same_cells(lines, encoding, separator, newline):
    text = written(ROWS, delimiter=separator, lineterminator=newline)
    assert lines(text.encode(encoding)) == list(enumerate(ROWS, 1))


def test_text_dense_with_symbols_keeps_its_characters(lines):
    chance = random.Random(1)
    for encoding, symbols in [("utf-8", "£€é☕🍕’"), ("cp1252", "£€éß’")] * 40:
        row = ["01/06/2026", chance.choice([")))", "***", ""]) + chance.choice(symbols), "£1.50"]
        assert lines(written([row]).encode(encoding)) == [(1, row)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_pound_sign_that_first_comes_late(lines, encoding):
    text = f"01/06/2026,{'x' * 1000},1.00\n" * 2200 + "02/06/2026,Shop,£2.00\n"
    assert lines(text.encode(encoding))[-1] == (2201, ["02/06/2026", "Shop", "£2.00"])


@pytest.mark.parametrize("padding", ["", "x"])
def test_a_character_across_the_edge_of_a_block(lines, padding):
    assert lines(padding + f"1,{'é' * 1000}\n" * 600)[-1] == (600, ["1", "é" * 1000])


def test_decimal_commas_titles_and_footers_do_not_choose_the_separator(lines):
    text = "Example, 1 High St, Town\n01.06.2026;Shop;-1,50;98,50\n02.06.2026;Cafe;-2,00;96,50\nA, b, c\n"
    assert lines(text)[1] == (2, ["01.06.2026", "Shop", "-1,50", "98,50"])


def test_a_sep_line_is_obeyed_and_is_no_row(lines):
    assert lines("sep=;\n1,2,3;4\n") == [(2, ["1,2,3", "4"])]


def test_a_stray_nul_does_not_make_a_file_binary(lines):
    assert lines("1;a\0b;2\n") == [(1, ["1", "a\0b", "2"])]


def test_a_space_before_a_quote(lines):
    assert lines('01/06/2026, "A, B", "1,000.00"\n') == [(1, ["01/06/2026", "A, B", "1,000.00"])]


@pytest.mark.parametrize("between", ["\n", ""])
def test_joined_files_lose_their_byte_order_marks(lines, between):
    part = '\ufeff"Date",Amount\n01/06/2026,1.50'
    assert [cells for _, cells in lines(part + between + part)] == [
        ["Date", "Amount"],
        ["01/06/2026", "1.50"],
    ] * 2


def test_a_cell_of_two_lines_keeps_later_line_numbers_true(lines):
    assert lines('1,"a\nb",2\n3,c,4\n') == [(1, ["1", "a\nb", "2"]), (3, ["3", "c", "4"])]


def test_text_after_a_closing_quote_is_kept(lines):
    assert lines('1,"A" Ltd,2\n3,c,4\n') == [(1, ["1", "A Ltd", "2"]), (2, ["3", "c", "4"])]


@pytest.mark.parametrize("text", ['1,a,2\n3,"b,4\n5,"c",6\n', '1,a,2\n3,b,"4.'])
def test_an_unclosed_quote_never_swallows_rows(lines, text):
    with pytest.raises(Unreadable, match="line 2 has no closing quote"):
        lines(text)
