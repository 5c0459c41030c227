from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import delete, insert, select, text, update

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.storage import tables, workings
from ingest_pipeline.storage.database import REVISION
from ingest_pipeline_tests.builders import JULY, JUNE, assert_sound, balances, csv_export, ofx_export, query


def execute(database, statement):
    with database.write() as connection:
        connection.execute(statement)


def first_row(database, table):
    with database.read() as connection:
        return dict(connection.execute(select(table)).mappings().first())


def test_the_migrations_make_the_tables(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == REVISION


def test_books_from_a_newer_version_are_refused(books, database):
    execute(database, text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refused, match="newer version"):
        Books(books.folder)


def test_the_database_refuses_to_change_the_journal_or_its_evidence(books, send, database):
    send(ofx_export(JUNE))
    books.resolve(query(books, "unexplained-payee").id, "sales")
    changes = {"entries": "description", "lines": "account", "decisions": "who", "readings": "fields"}
    for name, column in changes.items():
        table = tables.metadata.tables[name]
        for statement in (update(table).values({column: "altered"}), delete(table)):
            with pytest.raises(Refused, match=f"{name} can only be added to"):
                execute(database, statement)


def test_the_database_keeps_the_gate(books, send, database):
    old, new = (arrival.document for arrival in send(ofx_export(JUNE), ofx_export(JULY)).arrivals)
    books.supersede(old.sha256, new.sha256)
    with pytest.raises(Refused, match="needs an accepted document"):
        execute(database, insert(tables.entries).values({**first_row(database, tables.entries), "id": 99}))
    terms = {**first_row(database, tables.acceptances), "id": 99, "batch_id": 1, "withdrawn": False}
    with pytest.raises(Refused, match="only a ready document"):
        execute(database, insert(tables.acceptances).values(terms))


def test_verify_notices_a_line_added_to_an_old_entry(books, send, database):
    send(ofx_export(JUNE))
    execute(database, insert(tables.lines).values(entry_id=2, number=9, account="sales", amount_minor=1))
    assert [f.subject for f in books.verify() if f.state != "OK"] == ["the journal, from JNL-000002"]


def test_an_acceptance_without_its_verdict_breaches_the_contract(books, send, database):
    send(ofx_export(JUNE))
    assert books.contract_breaches() == []
    execute(database, update(tables.batches).values(state="blocked"))
    assert "blocked but has an acceptance" in books.contract_breaches()[0]


def test_an_interrupted_run_posts_nothing_and_the_next_finishes(books, send, monkeypatch):
    def fail(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(workings, "moved_by_day", fail)
        send(csv_export(JUNE, 1000), csv_export(JULY, 19025))
    assert balances(books) == {}
    books.run()
    assert balances(books)["current"] == 21025
    assert_sound(books)


def test_runs_at_the_same_time_post_once(books, file):
    paths = [file(ofx_export(JUNE)), file(ofx_export(JUNE + JULY))]

    def run(order):
        with Books(books.folder) as own:
            own.run(order)

    with ThreadPoolExecutor() as pool:
        list(pool.map(run, [paths, paths[::-1]]))
    assert balances(books)["current"] == 20025
    assert_sound(books)


def test_one_companys_rows_do_not_block_anothers(open_books, file):
    path = file(ofx_export(JUNE))
    assert [open_books(name=name).run([path]).posted.entries for name in ("one", "two")] == [3, 3]
