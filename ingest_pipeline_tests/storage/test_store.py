import io
import json
from dataclasses import asdict
from datetime import date

import pytest

from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.extraction import unreadable
from ingest_pipeline.model.results import Posted
from ingest_pipeline.stages import document_index, extraction_batch
from ingest_pipeline.validation.statement import dates
from ingest_pipeline_tests.builders import (
    JULY,
    JUNE,
    assert_sound,
    balances,
    codes,
    csv_export,
    june,
    ofx_account,
    ofx_export,
    ofx_file,
    problems,
    query,
    sha256_of,
)

NOISE = bytes(range(256)) * 4


def index(books):
    return json.loads((books.folder / "documents/index.json").read_text())["documents"]


def stored(books, document):
    return books.folder / "documents" / document.stored_path


def faults(books):
    return {finding.subject: finding.state for finding in books.verify() if finding.state != "OK"}


def test_a_statement_is_filed_by_its_contents_byte_for_byte(books, file):
    original = file(ofx_export(JUNE), "Download (3).OFX")
    books.run([original])
    [entry] = index(books)
    assert entry.pop("received_at")
    assert entry == {
        "sha256": sha256_of(original),
        "original_filename": "Download (3).OFX",
        "stored_path": "bank/current/2025/2025-06-statement.ofx",
        "doc_type": "statement",
        "period": "2025-06",
        "keep_until": "2032-03-31",
        "source": None,
        "received_is_stated": False,
        "tax_point": None,
        "extracted": "validated",
        "posted_ref": "JNL-000001",
        "superseded_by": None,
        "account": None,
    }
    assert stored(books, books.documents()[0]).read_bytes() == original.read_bytes()


@pytest.mark.parametrize(
    ("doc_type", "label", "path"),
    [
        (
            "purchase_invoice",
            {"supplier": "Café & Co", "reference": "A/7"},
            "purchases/2025/2025-06/cafe-co-a-7",
        ),
        ("sales_invoice", {"reference": "../../INV 9"}, "sales/2025/2025-06/inv-9"),
        ("settlement", {"provider": "Sample Pay"}, "settlements/sample-pay/2025/2025-06-settlement"),
        ("payroll", {}, "payroll/2025/2025-06-payroll-run"),
        ("statement", {"account": "Example Bank"}, "bank/example-bank/2025/2025-06-statement"),
        ("filing", {"period": "2025", "reference": "ct600"}, "filings/2025/ct600"),
    ],
)
def test_paths_are_derived_from_the_label(books, file, doc_type, label, path):
    arrival = books.add(file(NOISE, "scan.pdf"), doc_type=doc_type, **{"period": "2025-06", **label})
    assert arrival.document.stored_path == f"{path}.pdf"
    assert stored(books, arrival.document).read_bytes() == NOISE


@pytest.mark.parametrize(
    "label", [{"doc_type": "memo"}, {"period": "June"}, {"tax_point": "30/6/25"}, {"source": "pigeon"}]
)
def test_a_bad_label_stores_nothing(books, file, label):
    with pytest.raises(BadInput, match=next(iter(label.values()))):
        books.add(file(NOISE), **label)
    assert books.documents() == []


def test_a_dry_run_stores_nothing(books, file):
    arrival = books.add(file(ofx_export(JUNE)), dry_run=True)
    assert not stored(books, arrival.document).exists()
    assert books.documents() == []


def test_the_same_bytes_are_reported_and_not_indexed_twice(books, send):
    first, second = send(ofx_export(JUNE), ofx_export(JUNE)).arrivals
    assert (first.is_new, second.is_new, len(index(books))) == (True, False, 1)


def test_two_exports_for_one_month_are_both_kept(books, send):
    texts = [ofx_export(JUNE), ofx_export(JUNE[:2])]
    arrivals = send(*texts).arrivals
    assert [stored(books, arrival.document).read_text() for arrival in arrivals] == texts


def test_a_stranger_on_the_path_is_not_overwritten(books, send, file):
    stranger = file("mine", books.folder / "documents/bank/current/2025/2025-06-statement.csv")
    send(csv_export(JUNE))
    assert stranger.read_text() == "mine"
    assert faults(books) == {"bank/current/2025/2025-06-statement.csv": "UNINDEXED"}


def test_the_index_keeps_in_step_with_every_change(books, file):
    old, new = file(ofx_export(JUNE)), file(ofx_export(JUNE[:2]))
    for step in (
        lambda: books.add(old),
        books.validate,
        books.post,
        lambda: books.add(new),
        lambda: books.supersede(sha256_of(old), sha256_of(new)),
        lambda: books.link(sha256_of(new), "ELSEWHERE-1", force=True),
    ):
        before = books.documents()
        step()
        assert index(books) == [asdict(document) for document in books.documents()]
        assert books.documents() != before


def test_verify_finds_changed_missing_and_unindexed_files(books, send, file):
    sent = send(ofx_export(JUNE), ofx_export(JULY), ofx_export(JUNE, "33334444"), account=None)
    changed, missing, intact = (arrival.document for arrival in sent.arrivals)
    stored(books, changed).write_text("altered")
    stored(books, missing).unlink()
    for name in ("bank/stray.txt", "inbox/waiting.csv", ".DS_Store"):
        file("x", books.folder / "documents" / name)
    assert {finding.subject: finding.state for finding in books.verify()} == {
        changed.stored_path: "CHANGED",
        missing.stored_path: "MISSING",
        intact.stored_path: "OK",
        "bank/stray.txt": "UNINDEXED",
    }


def test_sending_a_file_again_restores_a_lost_copy_but_never_overwrites(books, send):
    document = send(ofx_export(JUNE)).arrivals[0].document
    stored(books, document).write_text("altered")
    assert "has been changed" in send(ofx_export(JUNE)).arrivals[0].problem
    assert stored(books, document).read_text() == "altered"
    stored(books, document).unlink()
    assert send(ofx_export(JUNE)).posted == Posted()
    assert_sound(books)


def test_verify_checks_the_index_and_a_run_puts_back_a_lost_one(books, send):
    send(ofx_export(JUNE))
    path = books.folder / "documents/index.json"
    path.write_text(path.read_text().replace("2025-06", "2025-05"))
    assert faults(books) == {"index.json": "CHANGED"}
    path.unlink()
    assert faults(books) == {"index.json": "MISSING"}
    books.run()
    assert faults(books) == {}


@pytest.mark.parametrize("content", [NOISE, b"", b"%PDF-1.4 cut short"], ids=["noise", "empty", "pdf"])
def test_an_unreadable_file_is_stored_and_queried_while_the_rest_post(books, send, content):
    send(content, ofx_export(JUNE))
    [item] = books.open_items()
    assert (item.extracted, stored(books, item).read_bytes()) == ("failed", content)
    assert balances(books)["current"] == 18025
    books.resolve(problems(books)[0].id, "set-aside")
    assert (books.open_items(), codes(books)) == ([], [])
    assert_sound(books)


def test_linking_closes_an_open_item_and_its_queries(books, send):
    sha256 = send(NOISE).arrivals[0].document.sha256
    assert books.link(sha256[:8].upper(), "ELSEWHERE-1").posted_ref == "ELSEWHERE-1"
    with pytest.raises(Refused, match="already linked"):
        books.link(sha256, "ELSEWHERE-2")
    with pytest.raises(BadInput, match="No documents"):
        books.link("%", "ELSEWHERE-2")
    books.link(sha256, "ELSEWHERE-2", force=True)
    books.run()
    assert (books.open_items(), codes(books), index(books)[0]["posted_ref"]) == ([], [], "ELSEWHERE-2")


def test_open_items_are_listed_by_period(books, file):
    books.add(file(ofx_export(JUNE)))
    books.add(file(ofx_export(JULY)))
    assert [len(books.open_items(prefix)) for prefix in ("", "2025", "2025-07", "2024")] == [2, 2, 1, 0]
    books.run(period="2025-06")
    assert [item.period for item in books.open_items()] == ["2025-07"]


def test_superseding_keeps_both_files_and_posts_only_the_new(books, send, file):
    old = send(ofx_export(JUNE)).arrivals[0].document
    new = books.add(file(ofx_export([june(13, "EXAMPLE STATIONERS", -1350)]))).document
    assert books.supersede(old.sha256[:10], new.sha256[:10]) == Posted(entries=1, reversals=3)
    assert balances(books) == {"current": -1350, "suspense": 1350}
    assert {d.sha256: d.superseded_by for d in books.documents()} == {
        old.sha256: new.sha256,
        new.sha256: None,
    }
    assert books.open_items() == []
    for pair in ((old, new), (new, old), (new, new)):
        with pytest.raises(Refused, match="supersede"):
            books.supersede(*(document.sha256 for document in pair))
    assert_sound(books)


def test_the_inbox_is_emptied_and_its_folders_name_accounts(books, file):
    inbox = books.folder / "documents/inbox"
    file(csv_export(JUNE), inbox / "Savings/2025/june.csv")
    file(ofx_export(JULY), inbox / "july.ofx")
    unfinished = file("Date,", inbox / "august.csv.crdownload")
    assert books.index_inbox(settled_seconds=3600) == []
    books.run()
    assert balances(books) == {"savings": 18025, "current": 2000, "suspense": -20025}
    assert [path for path in inbox.rglob("*") if path.is_file()] == [unfinished]


def test_a_folder_is_copied_and_the_books_do_not_take_in_themselves(books, file):
    original = file(ofx_export(JUNE))
    for _ in range(2):
        assert len(books.run([books.folder.parent]).arrivals) == 1
    assert original.exists()
    with pytest.raises(BadInput, match="does not exist"):
        books.run([original.with_name("absent.csv")])


@pytest.mark.parametrize("answer", ["savings", "set-aside"])
def test_a_file_of_two_accounts_is_open_until_both_are_dealt_with(books, send, answer):
    send(ofx_file(ofx_account(JUNE), ofx_account(JULY, "99990000")), account=None)
    assert balances(books)["current"] == 18025
    assert len(books.open_items()) == 1
    books.resolve(query(books, "unknown-account").id, answer)
    assert index(books)[0]["posted_ref"] == "JNL-000001"
    assert_sound(books)


def test_an_account_with_nothing_to_post_does_not_hide_the_entries_of_another(books, send):
    send(ofx_file(ofx_account(JUNE), ofx_account([june(13, "INTEREST", 0)], "33334444")), account=None)
    assert index(books)[0]["posted_ref"] == "JNL-000001"


@pytest.mark.parametrize(
    ("year_end", "period", "keep_until"),
    [
        ("03-31", "2025-03", "2031-03-31"),
        ("03-31", "2025-04", "2032-03-31"),
        ("02-29", "2022-01", "2028-02-29"),
    ],
)
def test_a_document_is_kept_six_years_from_its_year_end(open_books, file, year_end, period, keep_until):
    books = open_books(settings=f'[company]\nyear_end = "{year_end}"\n')
    assert books.add(file(NOISE), doc_type="filing", period=period).document.keep_until == keep_until


def test_a_keep_until_date_is_put_back_but_never_brought_forward(open_books, file):
    open_books(settings="[company]\n").run([file(ofx_export(JUNE))])
    for years in (10, 6):
        books = open_books(settings=f"[company]\nkeep_years = {years}\n")
        books.run()
        assert index(books)[0]["keep_until"] == "2036-03-31"


@pytest.mark.parametrize("text", ["../../../outside", "/outside", "..\\..\\outside", "a/\0/" + "b" * 400])
def test_no_name_or_label_places_a_file_outside_the_store(books, file, tmp_path, text):
    label = {"doc_type": "purchase_invoice", "period": "2025-06", "supplier": text, "reference": text}
    books.add(file(NOISE), **label)
    session, _ = books.imports.receive(io.BytesIO(NOISE * 2), f"{text}.{text}")
    books.imports.process(books.imports.claim().id)
    assert books.imports.get(session.id).filename.count("/") == 0
    kept = [stored(books, document).resolve() for document in books.documents()]
    assert [path.is_file() and path.is_relative_to(books.folder / "documents") for path in kept] == [True] * 2


@pytest.fixture
def failed_once(books, file, monkeypatch):
    """A sound export, stored while its reader was failing with this code."""

    def store(code):
        path = file(ofx_export(JUNE))
        with monkeypatch.context() as patch:
            patch.setattr(document_index, "extract_files", lambda *_: ([unreadable(code, "no")] for _ in "1"))
            books.run([path])
        assert codes(books) == [code]
        return path

    return store


def test_a_file_whose_reader_crashed_is_read_when_it_is_sent_again(books, failed_once):
    books.run([failed_once("reader-failed")])
    assert (balances(books)["current"], codes(books)) == (18025, [])


@pytest.mark.parametrize("by_hash", [True, False])
def test_a_stored_file_can_be_read_again_after_an_upgrade(books, failed_once, by_hash):
    path = failed_once("unknown-format")
    books.resolve(sha256_of(path)[:8] if by_hash else problems(books)[0].id, "read-again")
    assert (balances(books)["current"], codes(books)) == (18025, [])
    assert books.resolve(sha256_of(path), "read-again").posted == Posted()


def test_a_statement_dated_ahead_is_judged_again_when_the_day_comes(books, send, monkeypatch):
    for module in (dates, extraction_batch):
        monkeypatch.setattr(module, "today", lambda: date(2025, 5, 1))
    send(ofx_export(JUNE))
    assert set(codes(books)) == {"date-in-future"}
    monkeypatch.undo()
    books.run()
    assert (balances(books)["current"], codes(books)) == (18025, [])
