import shutil

import dagster as dg
import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.model.period import month_of, today
from ingest_pipeline.orchestration import sensors


@pytest.fixture
def tick(defs, instance):
    def evaluate():
        context = dg.build_sensor_context(instance=instance, definitions=defs)
        return defs.resolve_sensor_def("file_arrival").evaluate_tick(context)

    return evaluate


def months(result):
    return [request.partition_key for request in result.run_requests]


def record(instance, request, status):
    instance.add_run(dg.DagsterRun("process_month", tags=request.tags, status=status))


def test_a_dropped_file_starts_its_month_and_no_other(defs, instance, tick, drop):
    file = drop("2025-06")
    [request] = tick().run_requests
    assert (request.partition_key, file.exists()) == ("2025-06", False)
    job = defs.resolve_job_def("process_month")
    assert job.execute_in_process(instance=instance, partition_key="2025-06", tags=request.tags).success
    assert tick().skip_message == "Nothing is waiting."


def test_a_file_that_may_still_be_changing_is_left(tick, drop, monkeypatch):
    monkeypatch.setattr(sensors, "SETTLED_SECONDS", 600)
    file = drop("2025-06")
    assert (months(tick()), file.exists()) == ([], True)


def test_dates_beyond_the_partitions_go_to_the_first_and_the_current_month(tick, drop):
    drop("2019-03")
    drop(f"{today().year + 1}-03")
    assert months(tick()) == [month_of(today()), "2025-01"]


def test_a_month_with_no_partition_yet_holds_up_no_other(folder, tick, drop):
    settings = folder / "ingest.toml"
    settings.write_text(settings.read_text().replace("2025-01", "2019-01"))
    drop("2019-03")
    assert "reloaded" in tick().skip_message
    drop("2025-06")
    assert months(tick()) == ["2025-06"]


def test_a_month_that_is_under_way_is_not_started_again(instance, tick, drop):
    drop("2025-06")
    record(instance, tick().run_requests[0], dg.DagsterRunStatus.STARTED)
    drop("2025-06", payee="MADEUP CAFE")
    assert tick().skip_message == "2025-06 is under way."


def test_a_failing_month_has_three_attempts_and_more_with_new_evidence(instance, tick, drop):
    drop("2025-06")
    keys = set()
    for _ in range(3):
        [request] = tick().run_requests
        keys.add(request.run_key)
        record(instance, request, dg.DagsterRunStatus.FAILURE)
    assert len(keys) == 3
    assert "still waiting after 3 runs" in tick().skip_message
    drop("2025-06", payee="MADEUP CAFE")
    assert months(tick()) == ["2025-06"]


def test_a_tick_stops_taking_files_when_its_time_is_up(tick, drop, monkeypatch):
    monkeypatch.setattr(sensors, "BUDGET_SECONDS", 0)
    monkeypatch.setattr(sensors, "FILES_AT_A_TIME", 1)
    drop("2025-05")
    drop("2025-06")
    assert months(tick()) == ["2025-05"]
    assert months(tick()) == ["2025-06", "2025-05"]


def test_a_file_that_cannot_be_stored_holds_up_no_other(folder, tick, drop, monkeypatch):
    monkeypatch.setattr(sensors, "FILES_AT_A_TIME", 1)
    with Books(folder) as books:
        stored = folder / "documents" / books.run([drop("2025-05")]).arrivals[0].document.stored_path
    stored.write_text("altered")
    drop("2025-05")
    assert "cannot be stored: 1" in tick().skip_message
    drop("2025-06")
    assert months(tick()) == ["2025-06"]


def test_the_first_file_in_a_fresh_checkout_starts_the_books(folder, tick, drop):
    (folder / "ingest.toml").unlink()
    assert "No books yet" in tick().skip_message
    assert [path.name for path in folder.iterdir()] == ["documents"]
    drop("2025-06")
    assert months(tick()) == ["2025-06"]
    assert (folder / "ingest.toml").exists()


@pytest.mark.parametrize("has_documents", [True, False])
def test_lost_settings_or_a_wrong_folder_never_start_new_books(folder, tick, drop, has_documents):
    drop("2025-06")
    tick()
    (folder / "ingest.toml").unlink()
    drop("2025-07")
    if not has_documents:
        shutil.rmtree(folder / "documents")
    with pytest.raises(dg.Failure, match=r"holds no ingest\.toml"):
        tick()


def test_an_upload_waits_for_its_commit_whatever_the_sensor_starts(folder, defs, instance, tick, drop):
    with Books(folder) as books:
        with drop("2025-06").open("rb") as content:
            session, _ = books.imports.receive(content, "export.csv", "current")
        [request] = tick().run_requests
        job = defs.resolve_job_def("process_month")
        assert job.execute_in_process(instance=instance, partition_key="2025-06", tags=request.tags).success
        books.imports.process(books.imports.claim().id)
        assert (tick().skip_message, books.balances()) == ("Nothing is waiting.", [])
        books.imports.commit(session.id)
        assert {found.account: found.amount_minor for found in books.balances()}["current"] == 118025
