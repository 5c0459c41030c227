"""Joining the workers. `python -m benchmarks.cluster` shows the whole set-up at work."""

import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
import pytest

from ingest_pipeline.model.errors import Refused
from ingest_pipeline.orchestration import cluster, ui
from ingest_pipeline_tests.orchestration.redis_server import running_redis

PASSWORD = "made-up-password"

needs_extra = pytest.mark.skipif(
    not (find_spec("dagster_celery") and shutil.which("redis-server")),
    reason="the workers extra or redis-server is not installed",
)


@pytest.fixture(autouse=True)
def dead_port(folder, monkeypatch):
    """Both variables name a port that this test holds, and that nothing listens on."""
    for name in ("DAGSTER_HOME", "INGEST_BOOKS", "INGEST_HISTORY_URL"):
        monkeypatch.setenv(name, "")  # so that they are put back afterwards
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        monkeypatch.setenv("INGEST_BROKER_URL", f"redis://:{PASSWORD}@127.0.0.1:{port}/0")
        monkeypatch.setenv("DB_CONNECTION_STRING", f"postgresql://127.0.0.1:{port}/books")
        yield port


@pytest.fixture(scope="module")
def broker():
    with running_redis(PASSWORD) as url:
        yield url


@pytest.fixture
def database(broker, postgresql, monkeypatch):
    with postgresql.database() as name:
        monkeypatch.setenv("INGEST_BROKER_URL", broker)
        monkeypatch.setenv("DB_CONNECTION_STRING", postgresql.url(name, user=f"postgres:{PASSWORD}"))
        yield name


def refusal(folder):
    with pytest.raises(Refused) as refused:
        cluster.work(folder)
    assert PASSWORD not in str(refused.value)
    return str(refused.value)


def test_a_worker_needs_a_broker(folder, monkeypatch):
    monkeypatch.delenv("INGEST_BROKER_URL")
    assert "Set INGEST_BROKER_URL" in refusal(folder)


def test_sqlite_books_are_refused_by_both_commands(folder, monkeypatch):
    monkeypatch.delenv("DB_CONNECTION_STRING")
    assert "cannot share SQLite" in refusal(folder)
    with pytest.raises(Refused, match="cannot share SQLite"):
        ui.launch(folder, 0)


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda _: None)
    assert "'.[workers]'" in refusal(folder)


@needs_extra
def test_a_broker_that_cannot_be_used_is_refused(folder, broker, dead_port, monkeypatch):
    assert "cannot be reached" in refusal(folder)
    for url, words in {
        broker.replace(PASSWORD, f"{PASSWORD}-not"): "refused the password",
        f"redis://:{PASSWORD}/x@127.0.0.1:{dead_port}/0": "percent-encoded",
        f"amqp://127.0.0.1:{dead_port}": "redis://",
    }.items():
        monkeypatch.setenv("INGEST_BROKER_URL", url)
        assert words in refusal(folder)


@needs_extra
def test_a_missing_history_database_is_named(folder, database):
    assert f"{database}_dagster" in refusal(folder)


@needs_extra
def test_a_real_worker_answers_and_no_password_is_written(folder, database, postgresql, monkeypatch):
    monkeypatch.setattr("ingest_pipeline.orchestration.launcher.REPLY_SECONDS", 0.3)
    postgresql.execute(f"CREATE DATABASE {database}_dagster")
    cluster.join(folder)
    command = [Path(sys.executable).with_name("ingest"), "--books", folder, "worker"]
    with dg.DagsterInstance.get() as instance, (folder / "log").open("w") as log:
        launcher = instance.run_launcher
        assert (instance.telemetry_enabled, launcher.celery.conf.accept_content) == (False, ["json"])
        assert not cluster.has_workers(instance)
        with subprocess.Popen(command, stdout=log, stderr=log) as worker:
            try:
                while not cluster.has_workers(instance):
                    assert worker.poll() is None, (folder / "log").read_text()
                run = dg.DagsterRun("process_month", tags={"dagster-celery/task_id": "of-a-dead-worker"})
                assert launcher.check_run_worker_health(run).status.name == "NOT_FOUND"
            finally:
                worker.terminate()
    assert worker.returncode == 0
    assert not any(PASSWORD.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


@needs_extra
def test_no_worker_answers_once_redis_has_gone(monkeypatch):
    from ingest_pipeline.orchestration import launcher

    monkeypatch.setattr(launcher, "REPLY_SECONDS", 0.05)
    with running_redis(PASSWORD) as url:
        connected = launcher.WorkerLauncher("dagster", broker=url)
        assert not connected.has_workers()
    assert not connected.has_workers()
