import json
import time

import httpx
import pytest
from fastapi.testclient import TestClient

from ingest_pipeline.connectors.paperless.jobs import Jobs
from ingest_pipeline.connectors.paperless.notices import document_id
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.web.access import Access
from ingest_pipeline.web.app import create_app
from ingest_pipeline_tests.builders import JUNE, total

BEARER = {"Authorization": "Bearer hook"}
FILE = {"file": ("june.pdf", b"%PDF doc_id=9")}
ENCODINGS = {
    "parameters": lambda fields: {"data": fields},
    "parameters as JSON": lambda fields: {"json": fields},
    "body": lambda fields: {"content": json.dumps(fields)},
    "body as JSON": lambda fields: {"json": json.dumps(fields)},
    "parameters with the document": lambda fields: {"data": fields, "files": FILE},
    "body with an unescaped title": lambda fields: {"content": '{"t": "a "b", ' + json.dumps(fields)[1:]},
}


def body(**sent):
    return httpx.Request("POST", "http://localhost/webhook", **sent).read()


def serving(books):
    return TestClient(create_app(books.folder, Access("api", "hook", False)))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "fields",
    [
        {"document_id": 42},
        {"doc_id": "42"},
        {"doc_id": "", "doc_url": "https://paperless.example/sub/documents/42/"},
        {"doc_url": "None/documents/42/"},
    ],
)
def test_each_encoding_gives_the_id(encoding, fields):
    assert document_id(body(**ENCODINGS[encoding](fields))) == 42


@pytest.mark.parametrize(
    "sent",
    [b"", b"--", b"\xff", b"[" * 9999, b"doc_id=-1", b'{"doc_id": 1.5}', b"9" * 5000, body(files=FILE)],
    ids=range(8),
)
def test_a_body_without_an_id_is_refused(sent):
    with pytest.raises(BadInput, match="names no document"):
        document_id(sent)


def test_a_job_is_recorded_under_the_write_lock_and_done_once_after_a_restart(
    books, database, paperless, other_host, monkeypatch
):
    paperless.put(7)
    jobs, notice = Jobs(books.folder), {"doc_url": f"{other_host.url}/documents/7/"}
    with monkeypatch.context() as patch:
        patch.delenv("PAPERLESS_URL")
        with serving(books) as server, database.write():
            assert server.post("/webhook", json=notice).status_code == 401
            assert server.post("/webhook", json={}, headers=BEARER).status_code == 422
            assert server.post("/webhook", json=notice, headers=BEARER).status_code == 202
    assert [job.document_id for job in jobs.waiting()] == [7]
    with serving(books) as server:
        for _ in range(2):
            deadline = time.monotonic() + 60
            while jobs.waiting() and time.monotonic() < deadline:
                time.sleep(0.05)
            assert [b.amount_minor for b in books.balances() if b.account == "current"] == [total(JUNE)]
            server.post("/webhook", json=notice, headers=BEARER)
    assert paperless.asked.count("/api/documents/7/download/?original=true") >= 2


def test_a_job_that_starts_while_the_queue_is_listed_is_still_waiting(tmp_path, monkeypatch):
    jobs, read = Jobs(tmp_path), Jobs._read
    jobs.record(7)

    def read_then_start(self, state):
        found = read(self, state)
        monkeypatch.undo()
        self.start(1)
        return found

    monkeypatch.setattr(Jobs, "_read", read_then_start)
    assert [job.document_id for job in jobs.waiting()] == [7]
