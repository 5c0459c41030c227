import io
import json
import shutil
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline_tests.builders import JULY, JUNE, assert_sound, balances, ofx_export, total
from ingest_pipeline_tests.endurance.checks import assert_finished


def exports(books):
    out = io.StringIO()
    for export in (books.export_journal, books.export_hledger, books.export_beancount):
        export(out)
    books.export_trial_balance(out)
    return out.getvalue()


def faults(books):
    return [(finding.state, finding.subject) for finding in books.verify() if finding.state != "OK"]


def flip_a_byte(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.fixture
def backup(books, send, tmp_path):
    send(ofx_export(JUNE))
    books.backup(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def repacked(backup, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return backup


def test_back_up_delete_and_restore_gives_identical_exports(quarter_books, quarter, tmp_path):
    with quarter_books() as books:
        books.run()
        before = exports(books)
        assert books.backup(tmp_path / "backup.zip") == len(quarter.files)
    shutil.rmtree(books.folder)
    with Books.restore(tmp_path / "backup.zip", books.folder) as restored:
        assert exports(restored) == before
        assert restored.run().posted.entries == 0
        assert_finished(restored, quarter)


def test_backups_taken_during_a_run_each_finish_as_the_whole_quarter(quarter_books, quarter, tmp_path):
    books, taken = quarter_books(), []

    def back_up(stage, done, _):
        if done == 0 and stage not in taken:
            taken.append(stage)
            with Books(books.folder) as other, ThreadPoolExecutor() as thread:
                thread.submit(other.backup, tmp_path / f"{stage}.zip").result()

    books.run(progress=back_up)
    assert {"document_index", "posted_journal"} <= set(taken)
    for stage in ("document_index", "posted_journal"):
        with Books.restore(tmp_path / f"{stage}.zip", tmp_path / stage) as restored:
            restored.run()
            assert_finished(restored, quarter)


def test_restored_books_take_new_work(backup, tmp_path, file):
    with Books.restore(backup, tmp_path / "restored") as restored:
        restored.run([file(ofx_export(JULY))])
        assert balances(restored)["current"] == total(JUNE + JULY)
        assert_sound(restored)


def test_nothing_is_overwritten(backup, books):
    with pytest.raises(Refused, match="never overwritten"):
        Books.restore(backup, books.folder)
    with pytest.raises(Refused, match="never overwrites"):
        books.backup(backup)


@pytest.mark.parametrize("ending", [".csv", "books.sqlite", "ingest.toml", "index.json"])
def test_one_changed_byte_in_a_backup_restores_nothing(backup, tmp_path, ending):
    def change(members):
        name = next(name for name in members if name.endswith(ending))
        members[name] = flip_a_byte(members[name], 20)

    with pytest.raises(Refused, match=f"{ending} in the backup does not match its hash"):
        Books.restore(repacked(backup, change), tmp_path / "restored")
    assert list((tmp_path / "restored").iterdir()) == []


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"format": 2}, "newer version"),
        ({"sha256": {}}, "is damaged"),
        ({"outside": "documents/../../outside"}, "is damaged"),
    ],
)
def test_a_backup_that_cannot_be_trusted_is_refused(backup, tmp_path, more, message):
    def change(members):
        manifest = json.loads(members["manifest.json"]) | more
        if name := more.get("outside"):
            members[name], manifest["sha256"][name] = b"", ""
        members["manifest.json"] = json.dumps(manifest)

    with pytest.raises(Refused, match=message):
        Books.restore(repacked(backup, change), tmp_path / "restored")
    assert list(tmp_path.rglob("outside")) == []


def test_a_backup_cut_short_is_refused(backup, tmp_path):
    backup.write_bytes(backup.read_bytes()[:-200])
    with pytest.raises(Refused, match="is damaged"):
        Books.restore(backup, tmp_path / "restored")


def test_one_changed_byte_in_a_document_is_found_and_not_backed_up(books, send, tmp_path):
    name = send(ofx_export(JUNE)).arrivals[0].document.stored_path
    stored = books.folder / "documents" / name
    stored.write_bytes(flip_a_byte(stored.read_bytes(), 50))
    assert faults(books) == [("CHANGED", name)]
    with pytest.raises(Refused, match="missing or changed"):
        books.backup(tmp_path / "backup.zip")
    assert not (tmp_path / "backup.zip").exists()


@pytest.mark.parametrize(
    ("statements", "first"),
    [
        ("UPDATE lines SET amount_minor = amount_minor + 1 WHERE entry_id = 2 AND number = 0", 2),
        ("UPDATE lines SET account = 'sales' WHERE entry_id = 1 AND number = 1", 1),
        ("UPDATE entries SET date = '2025-06-24' WHERE id = 3", 3),
        ("DELETE FROM lines WHERE entry_id = 2; DELETE FROM entries WHERE id = 2", 2),
        ("DELETE FROM lines WHERE entry_id = 3; DELETE FROM entries WHERE id = 3", 3),
    ],
)
def test_a_journal_changed_behind_its_guards_is_found(books, send, tmp_path, statements, first):
    send(ofx_export(JUNE))
    with closing(sqlite3.connect(books.folder / "books.sqlite")) as connection:
        guards = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall()
        connection.executescript("".join(f"DROP TRIGGER {name};" for (name,) in guards) + statements)
    assert faults(books) == [("CHANGED", f"the journal, from JNL-{first:06}")]
    with pytest.raises(Refused, match="has been altered"):
        books.backup(tmp_path / "backup.zip")
