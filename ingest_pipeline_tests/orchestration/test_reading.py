"""The sensor where there are workers. Runs are made in this process, so it needs no extra."""

import dagster as dg
import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.orchestration import cluster, reading
from ingest_pipeline.orchestration.build import build_definitions


@pytest.fixture
def defs(folder, monkeypatch):
    monkeypatch.setattr(cluster, "is_configured", lambda: True)
    monkeypatch.setattr(cluster, "has_workers", lambda _: True)
    monkeypatch.setattr(reading, "SETTLED_SECONDS", 0)
    monkeypatch.setattr(reading, "FILES_A_LOT", 2)
    return build_definitions(folder)


@pytest.fixture
def tick(defs, instance):
    context = dg.build_sensor_context(instance=instance, definitions=defs)  # one, which keeps the cursor
    return lambda: defs.resolve_sensor_def("file_arrival").evaluate_tick(context)


def ids(request):
    return request.run_config["ops"]["read_lot"]["config"]["file_ids"]


def test_files_are_read_in_lots_and_a_lot_that_was_lost_is_shared_again(defs, instance, tick, drop):
    files = [drop(month) for month in ("2025-06", "2025-07", "2025-08")]
    first, second = tick().run_requests
    assert (len(ids(first)), len(ids(second))) == (2, 1)
    assert "export" not in str(first.run_config)
    job = defs.resolve_job_def("read_documents")
    assert job.execute_in_process(first.run_config).success
    assert [file.exists() for file in files] == [False, False, True]

    held = dg.DagsterRun("read_documents", run_config=second.run_config, status=dg.DagsterRunStatus.STARTED)
    instance.add_run(held)
    assert tick().skip_message == "The workers are reading the inbox."
    instance.report_run_failed(held)
    [again] = tick().run_requests
    assert ids(again) == ids(second)

    for _ in range(2):  # a worker that was only thought dead reads it too
        assert job.execute_in_process(again.run_config).success
    assert [request.partition_key for request in tick().run_requests] == ["2025-08", "2025-07", "2025-06"]


def test_a_file_that_cannot_be_stored_is_tried_three_times_and_again_when_it_changes(
    defs, folder, tick, drop
):
    with Books(folder) as books:
        (folder / "documents" / books.add(drop("2025-06")).document.stored_path).write_text("altered")
    requests = [request for _ in range(4) for request in tick().run_requests]
    assert [request.job_name for request in requests] == ["read_documents"] * 3 + ["process_month"]
    job = defs.resolve_job_def("read_documents")
    assert not job.execute_in_process(requests[0].run_config, raise_on_error=False).success
    drop("2025-06", payee="SAMPLE CUSTOMER")
    assert [request.job_name for request in tick().run_requests] == ["read_documents"]


def test_nothing_is_started_while_no_worker_answers(tick, drop, monkeypatch):
    drop("2025-06")
    monkeypatch.setattr(cluster, "has_workers", lambda _: False)
    assert "No worker answers" in tick().skip_message
