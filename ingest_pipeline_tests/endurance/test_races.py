import os
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from ingest_pipeline.books import Books
from ingest_pipeline.storage.files import DocumentStore
from ingest_pipeline_tests.endurance.checks import INGEST, assert_finished

TOKEN = "made-up-token"
DAGSTER_MONTH = """
import sys
from dagster import materialize
from ingest_pipeline.definitions import defs
materialize([*defs.assets, *(defs.asset_checks or ())], partition_key=sys.argv[1], resources=defs.resources)
"""


def start(*command, errors=subprocess.PIPE, **environment):
    return subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=errors, text=True
    )


@contextmanager
def serving(books):
    server = start(
        INGEST,
        "--books",
        books.folder,
        "serve",
        "--port",
        "0",
        errors=subprocess.DEVNULL,
        INGEST_API_TOKEN=TOKEN,
        STATEMENT_PARSING_CONCURRENCY="2",
    )
    try:
        port = int(server.stdout.readline().rpartition(":")[2])
        headers = {"Authorization": f"Bearer {TOKEN}"}
        address = f"http://127.0.0.1:{port}"
        with httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client:
            yield client
    finally:
        server.terminate()
        server.communicate()


def import_over_http(client, files):
    sent = [client.post("/statements", files={"file": (file.name, file.read_bytes())}) for file in files]
    for session in [f"/statements/{answer.raise_for_status().json()['id']}" for answer in sent]:
        while client.get(session).json()["status"] in ("pending", "processing"):
            time.sleep(0.05)
        answer = client.post(f"{session}/import-commit")
        assert answer.is_success, answer.text


def test_three_runs_and_a_server_post_what_one_run_would(quarter_books, quarter):
    books = quarter_books()
    with serving(books) as client:
        runs = [
            start(INGEST, "--books", books.folder, "run"),
            start(INGEST, "--books", books.folder, "run", quarter.papers),
            start(sys.executable, "-c", DAGSTER_MONTH, "2025-05", INGEST_BOOKS=str(books.folder)),
        ]
        import_over_http(client, quarter.files[::4])
        outputs = [run.communicate(timeout=120) for run in runs]
    assert runs[2].returncode == 0, outputs[2]
    # A run may end on a query that a document still on its way then answers, but on nothing worse.
    assert [errors for _, errors in outputs[:2]] == ["", ""]
    assert not any("could not be stored" in printed for printed, _ in outputs)
    assert_finished(books, quarter)


def test_an_inbox_file_that_another_run_took_first_is_no_problem(quarter_books, quarter, monkeypatch):
    books, sweep = quarter_books(), DocumentStore.sweep

    def let_another_in(store):
        monkeypatch.setattr(DocumentStore, "sweep", sweep)
        with Books(books.folder) as other:
            other.run()

    monkeypatch.setattr(DocumentStore, "sweep", let_another_in)
    assert books.run().arrivals == []
    assert_finished(books, quarter)
