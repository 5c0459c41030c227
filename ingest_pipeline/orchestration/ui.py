"""`ingest ui`: Dagster's web server and daemon, on one set of books."""

import os
import re
import runpy
import signal
import socket
import sys
import warnings
from contextlib import chdir, suppress
from importlib.resources import files
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.orchestration import cluster
from ingest_pipeline.orchestration.folder import inbox_of, is_unstarted

HOST = "127.0.0.1"


def launch(folder: Path, port: int) -> int:
    """Serve until Ctrl-C or SIGTERM. Returns the exit code."""
    folder = folder.resolve()
    _check_books(folder)
    _check_port(port)
    home = folder / ".dagster"
    home.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(home / "ui.lock").acquire(blocking=False)
    except Timeout:
        raise Refused(f"`ingest ui` is already running on {folder}.") from None
    # Run from the home folder, where no stray .env or Python file can change what Dagster does.
    with lock, chdir(home):
        if cluster.is_configured():
            cluster.join(folder)
        else:
            (home / "dagster.yaml").write_bytes(files(__package__).joinpath("dagster.yaml").read_bytes())
            os.environ.update(DAGSTER_HOME=str(home), INGEST_BOOKS=str(folder))
        _fail_abandoned_runs()
        print(f"Starting Dagster at http://{HOST}:{port}. Ctrl-C stops it.")
        print(f"Drop files in {inbox_of(folder)}", flush=True)
        return _serve(port)


def _check_books(folder: Path) -> None:
    if re.match(r"sqlite[^:]*:///(?!/|[A-Za-z]:)", os.environ.get("DB_CONNECTION_STRING", "")):
        raise Refused("Dagster runs in another folder, so DB_CONNECTION_STRING needs the file's full path.")
    if not is_unstarted(folder):
        with Books(folder):
            pass


def _check_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        raise Refused(f"Port {port} is not free. Choose another with --port.") from None


def _fail_abandoned_runs() -> None:
    """Runs cut off by a crash still look busy, and would keep their months from being started again."""
    statuses = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
    with dg.DagsterInstance.get() as instance:
        for run in instance.get_runs(dg.RunsFilter(statuses=statuses)):
            instance.report_run_failed(run, "Dagster stopped before this run had finished.")


def _serve(port: int) -> int:
    """Run `dagster dev` in this process, so that it needs no PATH and hears every signal itself."""
    was_stopped = False

    def stop(*_: object) -> None:
        nonlocal was_stopped
        if not was_stopped:  # a second interruption would cut the shutdown short
            was_stopped = True
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    sys.argv = ["dagster", "dev", "--module-name", "ingest_pipeline.definitions"]
    sys.argv += ["--host", HOST, "--port", str(port), "--log-level", "warning"]
    # Dagster points to `dg dev`, which is another package.
    warnings.filterwarnings("ignore", message=".*dev_command.*superseded")
    with suppress(SystemExit, KeyboardInterrupt):
        runpy.run_module("dagster", run_name="__main__")
    return 0 if was_stopped else 1  # Dagster exits with 0 even when its web server has died
