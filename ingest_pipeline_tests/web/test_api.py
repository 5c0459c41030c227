import hashlib
from contextlib import closing
from dataclasses import replace

import pytest

from ingest_pipeline.extraction.passwords import Keyring
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.results import Correction
from ingest_pipeline.stages import document_index
from ingest_pipeline_tests.builders import (
    JULY,
    JUNE,
    assert_sound,
    balances,
    codes,
    csv_export,
    journal,
    june,
    ofx_export,
    query,
)
from ingest_pipeline_tests.paperwork import invoice
from ingest_pipeline_tests.web.importing import Api

GOOD, MOVED = csv_export(JUNE, 0), -1250 + 20000 - 725
BROKEN = csv_export(JUNE, balances=[-1250, 18750, 18052])
MEGABYTE = 2**20


@pytest.fixture
def api(books, monkeypatch):
    monkeypatch.setenv("MAX_UPLOAD_MB", "1")
    with closing(Api(books)) as client:
        yield client


def with_cafe(words):
    return csv_export(
        [june(13, "EXAMPLE RENT", -1000), june(18, words, -300), june(23, "SAMPLE FEES", -2000)]
    )


def test_an_upload_goes_from_pending_to_completed(api, books):
    answer = api.send_file(GOOD)
    session_id = answer.json()["id"]
    assert (answer.status_code, api.status(session_id)) == (202, "pending")
    assert api.commit(session_id).status_code == 409
    books.imports.claim()
    assert (api.status(session_id), api.commit(session_id).status_code) == ("processing", 409)
    books.imports.process(session_id)
    found = api.preview(session_id)
    assert (found["status"], found["verdict"], found["conflicts"], journal(books)) == (
        "preview",
        "ready",
        [],
        [],
    )
    assert [(row["date"], row["description"], row["amount_minor"]) for row in found["rows"]] == [
        (str(move.date), move.description, move.amount_minor) for move in JUNE
    ]
    assert [api.commit(session_id).json()["status"] for _ in range(2)] == ["completed"] * 2
    assert (balances(books)["current"], len(api.preview(session_id)["rows"])) == (MOVED, 3)
    assert api.act(session_id, "cancel").status_code == 409
    assert_sound(books)


def test_the_same_bytes_are_one_session(api, books, send):
    first, again = api.send_file(GOOD).json(), api.send_file(GOOD, "other.csv").json()
    assert first["sha256"] == hashlib.sha256(GOOD.encode()).hexdigest()
    assert (first["duplicate"], again) == (False, first | {"duplicate": True})
    send(csv_export(JULY))
    posted = api.send_file(csv_export(JULY)).json()
    assert (posted["duplicate"], posted["status"], len(api.get("/statements").json())) == (
        True,
        "completed",
        2,
    )


def test_sending_a_lost_file_again_puts_it_back(api, books):
    session_id = api.read(GOOD)
    (books.folder / "documents" / books.documents()[0].stored_path).unlink()
    api.act(session_id, "reprocess")
    api.work()
    assert "Send the file again" in api.preview(session_id)["error"]
    assert api.commit(api.read(GOOD)).status_code == 200
    assert_sound(books)


@pytest.mark.parametrize(("size", "status"), [(MEGABYTE, 202), (MEGABYTE + 1, 413), (2 * MEGABYTE, 413)])
@pytest.mark.parametrize("states_length", [True, False])
def test_the_size_limit(api, size, status, states_length):
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n%b\r\n--b--' % (
        b"x" * size
    )
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    answer = api.post("/statements", content=body if states_length else iter([body]), headers=headers)
    assert ("content-length" in answer.request.headers, answer.status_code) == (states_length, status)
    assert len(api.get("/statements").json()) == (status == 202)


def test_the_limits_come_from_the_environment(books, monkeypatch):
    assert Api(books).app.state.most_bytes == 10 * MEGABYTE
    monkeypatch.setenv("STATEMENT_PARSING_CONCURRENCY", "many")
    with pytest.raises(BadInput, match="STATEMENT_PARSING_CONCURRENCY"):
        Api(books)


@pytest.mark.parametrize("is_read", [False, True])
def test_nothing_posts_before_the_commit(api, books, file, is_read):
    session_id = api.read(GOOD) if is_read else api.send_file(GOOD).json()["id"]
    (books.folder / "documents/inbox/copy.csv").write_bytes(GOOD.encode())
    books.run()
    books.run([file(GOOD)], account="current")
    api.work()
    api.preview(session_id)
    books.add_rule("STATIONERS", "purchases")
    books.post()
    assert (journal(books), api.status(session_id)) == ([], "preview")
    api.commit(session_id)
    assert (balances(books)["current"], balances(books)["purchases"]) == (MOVED, 1975)
    assert_sound(books)


def test_proved_repeats_need_no_resolution_and_cannot_be_forced(api, books, send):
    send(GOOD)
    session_id = api.read(csv_export([*JUNE, *JULY], 0))
    conflicts = api.preview(session_id)["conflicts"]
    assert [conflict["is_certain"] for conflict in conflicts] == [True] * 3
    path = f"/statements/{session_id}/import-commit"
    assert api.post(path, json={"resolutions": {conflicts[0]["id"]: "force_import"}}).status_code == 409
    assert api.post(path, json={"resolutions": {"other": "skip"}}).status_code == 422
    assert (balances(books)["current"], api.commit(session_id).status_code) == (MOVED, 200)
    assert balances(books)["current"] == MOVED + 5000 - 3000


@pytest.mark.parametrize(
    ("resolution", "closing_minor"), [("skip", -3300), ("mark_duplicate", -3300), ("force_import", -3600)]
)
def test_a_doubtful_row_needs_a_resolution(api, books, send, resolution, closing_minor):
    send(with_cafe("EXAMPLE CAFE"))
    session_id, before = api.read(with_cafe("SOMEONE ELSE")), journal(books)
    assert (api.commit(session_id).status_code, journal(books)) == (409, before)
    assert api.commit(session_id, resolution).status_code == 200
    assert (balances(books)["current"], codes(books)) == (closing_minor, [])
    assert_sound(books)


@pytest.mark.parametrize(("resolution", "owed"), [("skip", 12000), ("force_import", 30000)])
@pytest.mark.parametrize("is_uploaded_first", [False, True])
def test_skipping_an_invoice_keeps_the_posted_one(api, books, send, resolution, owed, is_uploaded_first):
    other = invoice(15000)
    if is_uploaded_first:
        api.read(other, account="")
    send(invoice(10000), account=None)
    assert api.commit(api.read(other, account=""), resolution).status_code == 200
    assert (balances(books)["creditors"], codes(books)) == (-owed, [])
    assert_sound(books)


@pytest.mark.parametrize(
    ("content", "account", "verdict"),
    [(BROKEN, "current", "blocked"), (GOOD, "", "review")],
    ids=["blocked", "review"],
)
def test_no_resolution_commits_an_unproved_document(api, books, content, account, verdict):
    session_id = api.read(content, account=account)
    found = api.preview(session_id)
    assert (found["status"], found["verdict"]) == ("preview", verdict)
    for resolution in ("skip", "force_import", "mark_duplicate"):
        for resolutions in ({}, {found["queries"][0]["id"]: resolution}):
            answer = api.post(f"/statements/{session_id}/import-commit", json={"resolutions": resolutions})
            assert answer.status_code == 409
    books.run()
    assert (journal(books), api.status(session_id)) == ([], "preview")


def test_an_account_is_asked_for_once(api, books):
    first = api.read(GOOD, account="")
    assert ([q["code"] for q in api.preview(first)["queries"]], api.commit(first).status_code) == (
        ["unknown-account"],
        409,
    )
    books.resolve(query(books, "unknown-account").id, "savings")
    assert (journal(books), api.commit(first).status_code) == ([], 200)
    assert api.commit(api.read(csv_export(JULY, MOVED), account="")).status_code == 200
    assert balances(books)["savings"] == MOVED + 2000


def test_an_account_comes_from_the_file_or_the_form(api, books):
    assert api.send_file(GOOD, account="savigns").status_code == 422
    api.commit(api.read(ofx_export(JULY), account=""))
    api.read(GOOD, account="")
    api.commit(api.read(GOOD, account="savings"))
    assert (balances(books)["current"], balances(books)["savings"]) == (2000, MOVED)


def test_an_edit_to_the_settings_counts_at_once(api, open_books):
    assert api.get("/statements").json() == []
    open_books('[accounts.reserve]\ntype = "bank"\n')
    assert api.send_file(GOOD, account="reserve").status_code == 202


def test_a_correction_waits_for_the_commit_and_outlives_reprocessing(api, books):
    session_id = api.read(BROKEN)
    books.resolve(
        api.preview(session_id)["queries"][0]["id"], Correction(line=4, balance="180.25"), why="Seen"
    )
    assert api.act(session_id, "reprocess").status_code == 202
    assert api.status(session_id) == "pending"
    api.work()
    assert (api.preview(session_id)["verdict"], journal(books)) == ("ready", [])
    api.commit(session_id)
    assert balances(books)["current"] == MOVED


def test_reprocessing_after_the_commit_posts_only_what_changed(api, books, monkeypatch):
    session_id = api.read(GOOD)
    api.commit(session_id)
    before = journal(books)
    api.act(session_id, "reprocess")
    api.work()
    assert (api.status(session_id), journal(books)) == ("completed", before)
    read = Keyring.read
    monkeypatch.setattr(
        Keyring, "read", lambda *given: [replace(each, route="newer") for each in read(*given)]
    )
    api.act(session_id, "reprocess")
    api.work()
    assert (api.status(session_id), balances(books)["current"]) == ("completed", MOVED)
    assert_sound(books)


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7 cut short", bytes(range(256))], ids=len)
def test_an_unreadable_file_keeps_its_error(api, content):
    session_id = api.read(content, name="bad.pdf")
    [failed] = api.get("/statements?status=failed").json()
    assert "bad.pdf" in failed["error"] and api.preview(session_id)["error"] == failed["error"]
    assert (api.commit(session_id).status_code, api.status(session_id)) == (409, "failed")


def test_a_fault_is_kept_without_its_text_and_can_be_retried(api, books, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(document_index, "run", lambda *_: int("SAMPLE CUSTOMER"))
        session_id = api.read(GOOD)
    error = api.preview(session_id)["error"]
    assert "ValueError" in error and "SAMPLE" not in error
    assert api.commit(session_id).status_code == 409
    api.act(session_id, "reprocess")
    api.work()
    assert (api.status(session_id), api.preview(session_id)["error"], journal(books)) == ("preview", None, [])


@pytest.mark.parametrize("is_read", [False, True])
@pytest.mark.parametrize("way_back", ["upload", "run"])
def test_a_cancelled_import_posts_only_if_it_is_sent_again(api, books, send, is_read, way_back):
    session_id = api.read(GOOD) if is_read else api.send_file(GOOD).json()["id"]
    assert api.act(session_id, "cancel").json()["status"] == "cancelled"
    api.work()
    books.run()
    assert (api.commit(session_id).status_code, journal(books), books.queries()) == (409, [], [])
    api.commit(api.read(GOOD)) if way_back == "upload" else send(GOOD)
    assert (api.status(session_id), balances(books)["current"]) == ("completed", MOVED)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("../../../out.csv", "out.csv"),
        ("C:\\Users\\a\\out.csv", "out.csv"),
        ("..", ".."),
        ("folder/", "upload"),
        ("a\0\x1b[2J\r\n\u202eb\udc80.csv", "a[2J b.csv"),
        ("é" * 999, "é" * 255),
    ],
    ids=range(6),
)
def test_a_name_is_only_a_name(api, books, file, name, kept):
    with file(b"Not a document").open("rb") as content:
        books.imports.receive(content, name)
    api.work()
    [document] = books.documents()
    assert (document.original_filename, document.stored_path.split("/")[0]) == (kept, "unsorted")
    assert ".." not in document.stored_path and {finding.state for finding in books.verify()} <= {"OK"}


def test_malformed_requests_get_a_plain_refusal(api):
    path = f"/statements/{api.read(GOOD)}/import-commit"
    answers = [
        api.post("/statements"),
        api.post("/statements", data={"file": "text"}),
        api.post(path, content=b"\xff\xfe"),
        api.post(path, json={"resolutions": {"a": "ignore"}}),
        api.post(path, json={"validate": False}),
        api.get("/statements/%00/import-preview"),
        api.act("unknown", "reprocess"),
    ]
    assert [answer.status_code for answer in answers] == [422] * 5 + [404] * 2
    assert all(isinstance(answer.json()["detail"], str) for answer in answers)


def test_the_schema_is_published(api):
    schema = api.get("/openapi.json").json()
    for action in ("import-preview", "import-commit", "reprocess", "cancel"):
        [operation] = schema["paths"][f"/statements/{{id}}/{action}"].values()
        assert operation["security"] == [{"HTTPBearer": []}]
    assert {"status", "rows", "conflicts"} <= schema["components"]["schemas"]["ImportPreview"][
        "properties"
    ].keys()
