import socket

import dagster as dg
import pytest
from filelock import FileLock

from ingest_pipeline.model.errors import Refused
from ingest_pipeline.orchestration import ui

ANY_PORT = 0


def test_a_folder_without_books_is_refused_and_left_alone(tmp_path):
    with pytest.raises(Refused, match="ingest init"):
        ui.launch(tmp_path, ANY_PORT)
    assert not list(tmp_path.iterdir())


def test_a_port_in_use_is_refused(folder):
    with socket.create_server(("127.0.0.1", ANY_PORT)) as taken, pytest.raises(Refused, match="--port"):
        ui.launch(folder, taken.getsockname()[1])


def test_a_second_ui_on_the_same_books_is_refused(folder):
    with FileLock(folder / ".dagster/ui.lock"), pytest.raises(Refused, match="already running"):
        ui.launch(folder, ANY_PORT)


def test_a_relative_database_path_is_refused(folder, monkeypatch):
    monkeypatch.setenv("DB_CONNECTION_STRING", "sqlite:///elsewhere.sqlite")
    with pytest.raises(Refused, match="full path"):
        ui.launch(folder, ANY_PORT)


def test_history_is_kept_and_a_run_cut_off_by_a_crash_is_failed(folder, monkeypatch):
    for name in ("DAGSTER_HOME", "INGEST_BOOKS"):
        monkeypatch.setenv(name, "")  # so that they are put back afterwards
    monkeypatch.setattr(ui, "_serve", lambda port: 0)
    ui.launch(folder, ANY_PORT)
    with dg.DagsterInstance.from_config(str(folder / ".dagster")) as instance:
        assert not instance.telemetry_enabled
        instance.add_run(dg.DagsterRun("process_month", status=dg.DagsterRunStatus.STARTED))
        ui.launch(folder, ANY_PORT)
        assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.FAILURE]
