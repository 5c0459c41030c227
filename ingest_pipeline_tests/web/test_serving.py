"""`ingest serve` as a process of its own, with its real workers."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from ingest_pipeline_tests.builders import JULY, JUNE, balances, csv_export

TRACE = "ab" * 16


@pytest.fixture
def serve(books):
    """Gives the process, the last word that it printed, and a client."""

    def end(process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def start(token=""):
        process = subprocess.Popen(
            [Path(sys.executable).with_name("ingest"), "--books", books.folder, "serve", "--port", "0"],
            env=os.environ | {"INGEST_API_TOKEN": token, "STATEMENT_PARSING_CONCURRENCY": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.enter_context(process)
        started.callback(end, process)
        link = process.stdout.readline().split()[-1]
        client = httpx.Client(base_url=link.partition("/sign-in")[0], timeout=60, trust_env=False)
        return process, link, started.enter_context(client)

    with ExitStack() as started:
        yield start


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def stop(process, number):
    """Signal the whole group, as a terminal or a service manager does. Gives the log."""
    os.killpg(process.pid, number)
    _, log = process.communicate(timeout=60)
    assert process.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return log


def queue(books, moves):
    return books.imports.receive(io.BytesIO(csv_export(moves).encode()), "export.csv", "current")[0].id


def test_a_restart_finishes_the_queue_and_logs_only_ids(books, serve):
    ids = [queue(books, JUNE), queue(books, JULY)]
    books.imports.claim()
    process, link, client = serve()
    assert link.startswith("http://127.0.0.1:") and client.get(link).status_code == 303
    client.headers.update({"Sec-Fetch-Site": "same-origin"})
    headers = {"X-Request-ID": "mine", "traceparent": f"00-{TRACE}-{'1' * 16}-01"}
    client.post("/statements", files={"file": ("private.csv", b"SAMPLE SECRET")}, headers=headers)
    client.post("/statements", content=b"SAMPLE", headers={"Content-Type": "multipart/form-data; boundary=b"})
    wait_until(lambda: not any(session.is_queued for session in books.imports.listed()))
    assert [client.post(f"/statements/{each}/import-commit").status_code for each in ids] == [200, 200]
    assert balances(books)["current"] == 18025 + 2000
    log = stop(process, signal.SIGINT)
    lines = [json.loads(line) for line in log.splitlines()]
    assert all(line["request_id"] and line["trace_id"] for line in lines)
    mine = [line["event"] for line in lines if (line["request_id"], line["trace_id"]) == ("mine", TRACE)]
    assert sorted(mine) == ["parsed", "received", "request"]
    for secret in (link.rpartition("=")[2], *client.cookies.values(), "SAMPLE", "EXAMPLE", "private"):
        assert secret not in log


def test_stopping_does_not_fail_the_file_being_read(books, serve):
    session_id = queue(books, JUNE)
    process, link, client = serve("made-up-token")
    assert "token" not in link and client.get("/health").status_code == 200
    wait_until(lambda: books.imports.get(session_id).status != "pending")
    stop(process, signal.SIGTERM)
    assert books.imports.get(session_id).status in ("processing", "preview")
