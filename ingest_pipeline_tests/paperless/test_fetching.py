import json
import time
from dataclasses import replace

import dagster as dg
import pytest
from typer.testing import CliRunner

from ingest_pipeline.cli.app import app
from ingest_pipeline.connectors.paperless import client, config
from ingest_pipeline.connectors.paperless.fetching import backfill, poll, work_once
from ingest_pipeline.connectors.paperless.jobs import MOST_ATTEMPTS, Jobs
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.orchestration.build import build_definitions
from ingest_pipeline_tests.builders import JULY, JUNE, csv_export, june, total


def balance(books):
    return sum(each.amount_minor for each in books.balances() if each.account == "current")


def fetch(books, settings, number=1):
    Jobs(books.folder).record(number)
    return work_once(books.folder, settings)


@pytest.mark.parametrize("digest", ["md5", "sha256"])
def test_backfill_takes_every_page_once(books, paperless, digest):
    paperless.digest = digest
    for number in range(1, 6):
        paperless.put(number, [june(number, "EXAMPLE SHOP", -100 * number)], f"day-{number}.ofx")
    paperless.put(6, tag="private")
    first, second = (backfill(books, paperless.config, "Payslip") for _ in range(2))
    assert (first.new, second.new, second.already_stored, balance(books)) == (5, 0, 5, -1500)
    assert {each.original_filename for each in books.documents()} == {f"day-{n}.ofx" for n in range(1, 6)}
    assert {finding.state for finding in books.verify()} == {"OK"}


@pytest.mark.parametrize(
    ("options", "new"), [([], 1), (["--tag", "bank"], 2), (["--all"], 3), (["--all", "--tag", "bank"], 2)]
)
def test_the_command_chooses_by_tag(books, paperless, options, new):
    for number, tag in enumerate(["payslip", "bank", "bank"], 1):
        paperless.put(number, [june(number, "EXAMPLE SHOP", -100)], tag=tag)
    ran = CliRunner().invoke(app, ["--books", str(books.folder), "paperless", "backfill", "--json", *options])
    assert json.loads(ran.stdout)["new"] == new


def test_a_changed_file_is_new_and_a_copy_under_another_id_is_not(books, paperless):
    paperless.put(1)
    paperless.put(2, name="copy.ofx")
    assert [fetch(books, paperless.config, number).new for number in (1, 2)] == [1, 0]
    paperless.put(1, JUNE + JULY)
    assert fetch(books, paperless.config).new == 1
    assert balance(books) == total(JUNE + JULY)


def test_a_faulty_document_is_queried_and_the_inbox_is_left_alone(books, paperless):
    (books.folder / "documents/inbox/half-copied.csv").write_text("Date,")
    paperless.put(1, name="wrong.csv", content=csv_export(JUNE, balances=[100, 200, 300]).encode())
    fetch(books, paperless.config)
    assert books.queries() and not books.balances()
    assert [each.original_filename for each in books.documents()] == ["wrong.csv"]


@pytest.mark.parametrize(
    ("name", "kept"), [("../a/b.ofx", "_a_b.ofx"), (None, "paperless-1"), ("é" * 300, "é" * 100)]
)
def test_any_name_can_be_stored(books, paperless, name, kept):
    paperless.put(1, name=name)
    fetch(books, paperless.config)
    assert [each.original_filename for each in books.documents()] == [kept]


@pytest.mark.parametrize("faults", [[500, 503], [429], ["silence"], ["page"]])
def test_a_passing_fault_is_tried_again(books, paperless, faults):
    paperless.put(1)
    paperless.faults += faults
    fetch(books, replace(paperless.config, timeout_seconds=0.3))
    assert balance(books) == total(JUNE)


@pytest.mark.parametrize(
    ("faults", "reason", "waits"),
    [
        ([401], "PAPERLESS_API_TOKEN", True),
        ([502] * 3, "502", True),
        (["silence"] * 3, "in time", True),
        ([302], "Redirects", True),
        (["page"] * 2, "not from Paperless", True),
        ([404], "gone", False),
        ([403], "permission", False),
    ],
)
def test_a_failure_is_kept_with_its_reason(books, paperless, faults, reason, waits):
    paperless.put(1)
    paperless.faults += faults
    fetch(books, replace(paperless.config, timeout_seconds=0.2 if "silence" in faults else 5))
    jobs = Jobs(books.folder)
    [job] = jobs.waiting() if waits else jobs.failed()
    assert reason in job.reason
    assert not jobs.is_any_due() and not books.documents()


def test_a_file_over_the_limit_is_refused(books, paperless, monkeypatch):
    monkeypatch.setattr(client, "MAX_WHOLE_BYTES", 100)
    paperless.put(1)
    assert "over the limit" in fetch(books, paperless.config).failed[1]


def test_pauses_grow_and_a_poll_revives_what_an_outage_lost(books, paperless, monkeypatch):
    paperless.put(1)
    poll(books.folder, paperless.config)
    jobs, clock, pauses = Jobs(books.folder), [1000.0], []
    monkeypatch.setattr(time, "time", lambda: clock[0])
    while work_once(books.folder, replace(paperless.config, token="wrong")) and jobs.waiting():
        pauses.append(jobs.waiting()[0].due - clock[0])
        clock[0] += pauses[-1]
    assert pauses == [10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600]
    assert [job.attempts for job in jobs.failed()] == [MOST_ATTEMPTS]
    poll(books.folder, paperless.config)
    work_once(books.folder, paperless.config)
    assert (balance(books), jobs.failed()) == (total(JUNE), [])


def test_a_webhook_during_a_fetch_is_kept(tmp_path):
    jobs = Jobs(tmp_path)
    jobs.record(1)
    jobs.start(5)
    jobs.record(1)
    jobs.finish(1)
    assert [job.document_id for job in jobs.start(5)] == [1]


def test_backfill_names_a_wrong_token(books, paperless):
    with pytest.raises(Refused, match="PAPERLESS_API_TOKEN"):
        backfill(books, replace(paperless.config, token="wrong"), None)


@pytest.mark.parametrize("url", ["", "localhost:8000", "http://a:b@localhost", "http://localhost:port"])
def test_a_bad_address_is_named(paperless, monkeypatch, url):
    monkeypatch.setenv("PAPERLESS_URL", url)
    with pytest.raises(BadInput, match="PAPERLESS_URL"):
        config.from_environment()


def test_the_sensor_fetches_what_is_new_or_modified(books, paperless):
    definitions = build_definitions(books.folder)
    dg.Definitions.validate_loadable(definitions)
    sensor = definitions.resolve_sensor_def("paperless_tag")
    with dg.instance_for_test() as instance:
        for moves in (JUNE, JUNE + JULY):
            paperless.put(1, moves)
            assert sensor(dg.build_sensor_context(instance)).run_requests
            assert sensor.job.execute_in_process().success
            assert balance(books) == total(moves)
            assert not sensor(dg.build_sensor_context(instance)).run_requests


def test_there_is_no_sensor_without_paperless(books, monkeypatch):
    monkeypatch.delenv("PAPERLESS_URL", raising=False)
    assert [sensor.name for sensor in build_definitions(books.folder).sensors] == ["file_arrival"]
