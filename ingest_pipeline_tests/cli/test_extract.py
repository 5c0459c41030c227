import hashlib
import io
import json
from datetime import date

import pytest

from ingest_pipeline.cli.records import write_record
from ingest_pipeline.model.query import Verdict
from ingest_pipeline.model.statement import Row, Rows, Statement

DAY = date(2025, 6, 13)


def record(rows, **stated):
    out = io.StringIO()
    write_record(out, "june.csv", None, Statement(route="csv", rows=Rows.of(rows), **stated), Verdict({}))
    assert out.getvalue().count("\n") == 1
    return json.loads(out.getvalue())


def test_json_gives_the_verdict_the_fields_and_the_rows(ingest, june, tmp_path):
    ran = ingest("extract", "./june.csv", "--json")
    found = ran.json
    assert (ran.code, found["file"], found["kind"], found["status"]) == (
        0,
        "./june.csv",
        "statement",
        "ready",
    )
    assert found["sha256"] == hashlib.sha256(june.read_bytes()).hexdigest()
    assert (found["checks"]["V1"], found["checks"]["V6"]) == ("passed", "not_applicable")
    assert (found["fields"]["opening_minor"], found["fields"]["closing_minor"]) == (100_000, 118_025)
    assert [(r["line"], r["date"], r["amount_minor"], r["balance_minor"]) for r in found["rows"]] == [
        (2, "2025-06-13", -1250, 98_750),
        (3, "2025-06-17", 20_000, 118_750),
        (4, "2025-06-23", -725, 118_025),
    ]
    assert list(tmp_path.iterdir()) == [june]


def test_a_bad_file_is_a_line_of_its_own_and_holds_up_no_other(ingest, june, tmp_path):
    (tmp_path / "empty.csv").touch()
    ran = ingest("extract", "--json", "absent.csv", ".", "empty.csv", june)
    found = [json.loads(line) for line in ran.out.splitlines()]
    assert (ran.code, [line["status"] for line in found]) == (2, ["blocked"] * 3 + ["ready"])
    assert (found[0]["sha256"], found[0]["kind"], found[0]["rows"]) == (None, "unknown", [])


def test_the_summary_shows_the_figures_and_the_query(ingest, june):
    june.write_text(june.read_text().replace("1180.25", "1180.52"))
    ran = ingest("extract", "june.csv")
    assert ran.code == 2
    assert "3 rows, 13 Jun 2025 to 23 Jun 2025" in ran.words
    assert "june.csv, line 4: the balance should be 1,180.25 (1,187.50 less 7.25)" in ran.words


def test_any_text_and_missing_figures_survive_as_json():
    text = 'a "b" \\ \n\x1b[2J £ 🙂'
    first, second = record([Row(2, None, text, None), Row(3, DAY, "", 0, 0, page=2, box=(1, 2, 3, 4))])[
        "rows"
    ]
    assert (first["description"], first["date"], first["amount_minor"]) == (text, None, None)
    assert (second["amount_minor"], second["page"], second["box"]) == (0, 2, [1, 2, 3, 4])


def test_a_long_statement_loses_no_row_between_writes():
    rows = record(Row(n, DAY, "", n) for n in range(10_001))["rows"]
    assert [row["amount_minor"] for row in rows] == list(range(10_001))


@pytest.mark.parametrize(
    ("balances", "stated", "ends"),
    [
        ([None, None], {}, (None, None)),
        ([None, None], {"closing_minor": 70}, (None, 70)),
        ([None, None], {"opening_minor": 70}, (70, None)),
        ([90, None], {}, (100, 80)),
        ([90, 80], {"opening_minor": 1, "closing_minor": 2}, (1, 2)),
    ],
)
def test_balances_are_stated_or_implied_by_running_ones(balances, stated, ends):
    fields = record([Row(2, DAY, "", -10, balance) for balance in balances], **stated)["fields"]
    assert (fields["opening_minor"], fields["closing_minor"]) == ends
