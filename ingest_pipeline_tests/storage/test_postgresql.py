import json
import os
import re
import subprocess
import sys
import traceback
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import text

from ingest_pipeline.books import Books
from ingest_pipeline.demo.quarter import write_quarter
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.storage import ledger, state
from ingest_pipeline.storage.database import URL_VARIABLE, Database, insert_tuples
from ingest_pipeline.storage.tables import bank_days
from ingest_pipeline_tests.builders import JULY, JUNE, assert_sound, balances, journal, june, ofx_export

ROOT = Path(__file__).parents[2]


@pytest.mark.postgresql
def test_every_spelling_of_the_url_opens_the_same_books(books, send, monkeypatch):
    send(ofx_export(JUNE))
    rest = os.environ[URL_VARIABLE].removeprefix("postgresql")
    for start in ("postgres", "postgresql+psycopg", "postgresql+psycopg2", "postgresql+asyncpg"):
        monkeypatch.setenv(URL_VARIABLE, f"{start}{rest}&ssl=prefer")
        with Books(books.folder) as again:
            assert balances(again)["current"] == 18025
    assert not (books.folder / "books.sqlite").exists()


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("postgresql://someone:{password}@/books?host={folder}", "cannot be reached"),
        ("postgresql://someone:a@{password}@/books?host={folder}", "%40"),
        ("postgresql://someone:{password}/books?host={folder}", "cannot be used"),
        ("mysql://someone:{password}@/books", "cannot be used"),
        ("password={password}", "cannot be used"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(tmp_path, monkeypatch, url, message):
    monkeypatch.setenv(URL_VARIABLE, url.format(password="made-up-word", folder=tmp_path))
    with pytest.raises(Refused, match=message) as refusal:
        Database(tmp_path)
    assert "made-up-word" not in "".join(traceback.format_exception(refusal.value))


def test_a_missing_driver_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ingest_pipeline.storage.postgresql", None)
    monkeypatch.setenv(URL_VARIABLE, f"postgresql:///books?host={tmp_path}")
    with pytest.raises(Refused, match="pip install"):
        Database(tmp_path)


def test_processes_can_migrate_at_once(postgresql, tmp_path, monkeypatch):
    program = (
        "import pathlib, sys; from ingest_pipeline.storage import database, postgresql; "
        "print(flush=True); sys.stdin.read(); database.Database(pathlib.Path())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with postgresql.database() as name:
        monkeypatch.setenv(URL_VARIABLE, postgresql.url(name))
        both = [subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, **pipes) for _ in range(2)]
        for process in both:
            process.stdout.readline()
            process.stdout.close()
        for process in both:
            process.stdin.close()
        assert [process.wait() for process in both] == [0, 0]


@pytest.mark.postgresql
def test_every_text_column_sorts_by_its_bytes(database):
    collations = text(
        "SELECT DISTINCT collation_name FROM information_schema.columns JOIN pg_tables "
        "ON tablename = table_name WHERE table_schema = 'public' AND data_type = 'text'"
    )
    with database.read() as connection:
        assert connection.scalars(collations).all() == ["C"]
        assert connection.scalar(text("SELECT 'a' < 'B'"))  # unlike the server's own order


def test_awkward_text_comes_back_as_it_went_in(books, database):
    words = "a\0b \uffff0 \uffff\0 \\N \\ 100% é 🙂"
    with database.write() as connection:
        state.put(connection, words, words)
        assert state.get(connection, words) == words
    books.journal(june(1, "", 0).date, words, [("sales", "-1.00"), ("sundries", "1.00")], why=words)
    with database.read() as connection:
        assert ledger.get(connection, 1).entry.description == words
    assert_sound(books)


def test_a_huge_entry_number_is_simply_not_found(database):
    with database.read() as connection:
        assert ledger.get(connection, 10**14) is None
        assert ledger.latest_lines(connection, "sales", 10**14, 5) == []


def test_a_failed_bulk_insert_is_refused_without_quoting_the_row(database):
    rows = [("made-up-word".upper(), "2025-06-01", 1)] * 2
    with pytest.raises(Refused, match="changed nothing") as refusal, database.write() as connection:
        insert_tuples(connection, bank_days, rows)
    assert "MADE-UP-WORD" not in "".join(traceback.format_exception(refusal.value))


def test_a_read_streams_one_view_while_others_run(books, send, database):
    send(ofx_export(JUNE))
    with database.read() as connection:
        stream = ledger.standing(connection)
        first = next(stream)
        send(ofx_export(JULY))
        assert ledger.balances(connection)["current"] == 18025
        assert [ledger.get(connection, posting.id).id for posting in (first, *stream)] == [1, 2, 3]


def test_the_example_quarter_runs_there_and_moves_out_and_back(postgresql, tmp_path, monkeypatch):
    quarter = write_quarter(tmp_path / "first", 1)
    with postgresql.database() as first, postgresql.database() as last:
        monkeypatch.setenv(URL_VARIABLE, postgresql.url(first))
        with Books(tmp_path / "first") as books:
            assert books.run([quarter.papers]).queries == []
            assert books.vat(quarter.start, quarter.end).boxes == quarter.vat_boxes
            posted = journal(books)
            books.backup(tmp_path / "out.zip")
        monkeypatch.delenv(URL_VARIABLE)
        with Books.restore(tmp_path / "out.zip", tmp_path / "local") as books:
            assert journal(books) == posted
            books.backup(tmp_path / "back.zip")
        monkeypatch.setenv(URL_VARIABLE, postgresql.url(last))
        with Books.restore(tmp_path / "back.zip", tmp_path / "last") as books:
            assert (journal(books), balances(books)) == (posted, quarter.balances)
            (tmp_path / "later.ofx").write_text(ofx_export(JUNE, "99998888"))
            assert len(books.run([tmp_path / "later.ofx"]).batches) == 1  # its id follows those restored
            assert_sound(books)
        with pytest.raises(Refused, match="already holds"):
            Books.restore(tmp_path / "back.zip", tmp_path / "again")
        assert_dashboard_runs(postgresql, last)


def assert_dashboard_runs(postgresql, name):
    """Under the role that the manual sets up."""
    [grants] = re.findall("```sql(.*?)```", (ROOT / "docs/postgresql.md").read_text("utf-8"), re.DOTALL)
    with psycopg.connect(postgresql.url(name)) as connection:
        connection.execute(f"{grants} SET ROLE grafana")
        for panel in json.loads((ROOT / "grafana/dashboard.json").read_bytes())["panels"]:
            [target] = panel["targets"]
            within = r"\1 BETWEEN '2000-01-01T00:00:00Z' AND '2100-01-01T00:00:00Z'"
            sql = re.sub(r"\$__timeFilter\((\w+)\)", within, target["rawSql"])
            assert connection.execute(sql).fetchall(), panel["title"]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute("SELECT * FROM readings")
        connection.rollback()
