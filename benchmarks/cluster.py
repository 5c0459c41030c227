"""python -m benchmarks.cluster: two workers take a year of documents, one is killed, and the books agree.

Needs the `workers` extra, redis-server and PostgreSQL. It starts servers of its own, and exits 1 on any
difference from a single `ingest run`.
"""

import argparse
import csv
import io
import os
import random
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import dagster as dg

from benchmarks.harness import INGEST
from ingest_pipeline.books import Books
from ingest_pipeline.demo.paperwork import paperwork
from ingest_pipeline.demo.quarter import settings
from ingest_pipeline.demo.trading import Trading
from ingest_pipeline.model.period import Span, month_span
from ingest_pipeline.orchestration import cluster
from ingest_pipeline.orchestration.folder import has_arrivals, inbox_of
from ingest_pipeline.orchestration.sensors import UNDER_WAY
from ingest_pipeline_tests.orchestration.redis_server import free_port, running_redis
from ingest_pipeline_tests.postgresql_server import running_server

T = TypeVar("T")

MONTHS = [month_span(month) for month in Span(date(2025, 4, 1), date(2026, 3, 31)).months()]
PATIENCE_SECONDS = 600


class Year(Trading):
    """The example company, trading for twelve months in place of the three that it would choose."""

    months = property(lambda _: MONTHS, lambda *_: None)


def write_year(papers: Path, seed: int, size: int) -> dict[str, int]:
    """Returns the balances that the documents should come to."""
    year = Year(seed, MONTHS[0].start, size, faults=False)
    papers.mkdir()
    for months in (MONTHS[at : at + 3] for at in range(0, 12, 3)):
        start, end = months[0].start, months[-1].end
        quarter = SimpleNamespace(**vars(year) | {"months": months, "start": start, "end": end})
        quarter.bills = [bill for bill in year.bills if start <= bill.date <= end]
        quarter.pays = [pay for pay in year.pays if start <= pay.day <= end]
        for name, content in paperwork(quarter, None).items():
            if name != "receipt.pdf" or months[0] == MONTHS[0]:
                (papers / name.replace("savings", f"savings-{end}")).write_bytes(content)
    return {account: minor for account, minor in year.balances.items() if minor}


def new_books(folder: Path) -> Path:
    inbox_of(folder).mkdir(parents=True)
    (folder / "ingest.toml").write_bytes(settings())
    return folder


def contents(folder: Path) -> dict[str, Any]:
    with Books(folder) as books:
        books.export_journal(journal := io.StringIO())
        names = {document.sha256: document.original_filename for document in books.documents()}
        entries = entries_in_force(journal.getvalue())
        return {
            "balances": {
                found.account: found.amount_minor for found in books.balances() if found.amount_minor
            },
            "entries in force": Counter(lines for lines, _ in entries),
            "sources": Counter((lines, names.get(sha256, "")) for lines, sha256 in entries),
            "documents": {(document.sha256, document.period) for document in books.documents()},
            "open queries": Counter((query.code, query.sha256) for query in books.queries()),
            "verify": Counter(finding.state.value for finding in books.verify()),
        }


def entries_in_force(journal: str) -> list[tuple[tuple[tuple[str, ...], ...], str]]:
    """Each one's lines and source. Entry numbers and reversals record the order of work, so are left out."""
    rows = list(csv.DictReader(io.StringIO(journal)))
    undone, entries = {row["reverses"] for row in rows}, defaultdict(list)
    for row in rows:
        if not row["reverses"] and row["entry"] not in undone:
            columns = ("date", "account", "debit", "credit", "description")
            entries[row["entry"], row["sha256"]].append(tuple(row[column] for column in columns))
    return [(tuple(sorted(lines)), sha256) for (_, sha256), lines in entries.items()]


def has_a_twin(paper: Path) -> bool:
    is_resent = paper.stem.endswith("-sent-again") or paper.with_stem(f"{paper.stem}-sent-again").exists()
    return is_resent or paper.name.startswith("current-")


@contextmanager
def started(log: Path, *arguments: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    """An `ingest` command, in a process group of its own."""
    with log.open("w") as out:
        process = subprocess.Popen([INGEST, *arguments], stdout=out, stderr=out, start_new_session=True)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def wait_for(find: Callable[[], T | None], what: str, every_seconds: float = 0.1) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting for {what}.")
        time.sleep(every_seconds)
    return found


def process_of(instance: dg.DagsterInstance, run: dg.DagsterRun) -> int | None:
    for event in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ENGINE_EVENT):
        if found := re.match(r"Started process for run \(pid: (\d+)", event.message):
            return int(found[1])
    return None


def kill_at_work(instance: dg.DagsterInstance, worker: int, job_name: str) -> dg.DagsterRun:
    """Once the job is part done, and the worker is inside one of a run's steps."""

    def held() -> dg.DagsterRun | None:
        runs = instance.get_runs(dg.RunsFilter(job_name=job_name))
        if sum(run.is_success for run in runs) < 2:
            return None
        for run in (run for run in runs if run.status is dg.DagsterRunStatus.STARTED):
            steps = instance.get_run_step_stats(run.run_id)
            if os.getpgid(process_of(instance, run)) == worker and any(not step.end_time for step in steps):
                return run
        return None

    run = wait_for(held, "the worker to hold a run")
    os.killpg(worker, signal.SIGKILL)
    return run


def is_finished(instance: dg.DagsterInstance, folder: Path) -> bool:
    if has_arrivals(folder) or instance.get_runs(dg.RunsFilter(statuses=UNDER_WAY), limit=1):
        return False
    with Books(folder) as books:
        return not books.months_waiting()


def share_and_kill(folder: Path, papers: Path, job_name: str) -> bool:
    """Whether the kill cut a run short."""
    with ExitStack() as stack:
        logs = folder.parent
        stack.enter_context(started(logs / "ui.log", "--books", folder, "ui", "--port", str(free_port())))
        workers = [
            stack.enter_context(started(logs / f"worker-{n}.log", "--books", folder, "worker"))
            for n in (1, 2)
        ]
        cluster.join(folder)
        instance = stack.enter_context(dg.DagsterInstance.get())
        wait_for(lambda: len(instance.run_launcher.celery.control.ping()) == 2, "two workers")
        wait_for(instance.all_instigator_state, "Dagster to start")
        began = time.time()
        shutil.copytree(papers, inbox_of(folder), dirs_exist_ok=True)
        cut_short = kill_at_work(instance, workers[0].pid, job_name)
        killed = time.time()
        print(f"Killed a worker after {killed - began:.0f} s, during {job_name}.", flush=True)
        wait_for(lambda: is_finished(instance, folder), "the year to finish", 1)
        print(f"Workers: {time.time() - began:.0f} s.")
        record = instance.get_run_record_by_id(cut_short.run_id)
        print(f"Its run ended as {record.dagster_run.status.value}, {record.end_time - killed:.0f} s later.")
        runs = Counter((process_of(instance, r), r.job_name, r.status.value) for r in instance.get_runs())
        for (process, job, status), count in sorted(runs.items(), key=str):
            print(f"  process {process}: {count} {job} {status}")
        return record.dagster_run.is_failure


def demonstrate(scratch: Path, seed: int, size: int, job_name: str) -> dict[str, bool]:
    papers, password = scratch / "papers", secrets.token_hex(12)
    expected = write_year(papers, seed, size)
    print(f"Seed {seed}: {len(list(papers.iterdir()))} documents.", flush=True)
    os.environ.pop("DB_CONNECTION_STRING", None)
    alone, began = new_books(scratch / "alone"), time.time()
    subprocess.run([INGEST, "--books", alone, "run", papers], stdout=subprocess.DEVNULL, check=False)
    print(f"One `ingest run`: {time.time() - began:.0f} s.", flush=True)
    theirs, shared = contents(alone), new_books(scratch / "shared")
    with running_server() as server, running_redis(password) as broker:
        for name in ("books", "books_dagster"):
            server.execute(f"CREATE DATABASE {name}")
        database = server.url("books", user=f"postgres:{password}")
        os.environ.update(DB_CONNECTION_STRING=database, INGEST_BROKER_URL=broker)
        was_cut_short = share_and_kill(shared, papers, job_name)
        ours = contents(shared)
        history = subprocess.check_output(["pg_dump", server.url("books_dagster")])
    print(f"{ours['entries in force'].total()} entries in force. Verify: {dict(ours['verify'])}.")
    # A line that two documents both hold is posted from whichever was accepted first.
    our_sources, their_sources = ours.pop("sources"), theirs.pop("sources")
    recited = our_sources - their_sources
    print(f"{recited.total()} of them cite another document than in one process.")
    is_repeated = all(has_a_twin(papers / name) for _, name in [*recited, *(their_sources - our_sources)])
    written = [history, *(path.read_bytes() for path in scratch.rglob("*") if path.is_file())]
    return {
        "the kill cut a run short": was_cut_short,
        **{f"same {name}": ours[name] == theirs[name] for name in theirs},
        "sources differ only among overlapping statements and resent invoices": is_repeated,
        "the balances are the generator's": ours["balances"] == expected,
        "verify finds nothing wrong": set(ours["verify"]) == {"OK"},
        "no password in any file, log or history": not any(password.encode() in each for each in written),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--size", type=int, default=2, help="each step adds 48 invoices")
    parser.add_argument("--kill-during", choices=["read_documents", "process_month"], default="process_month")
    parser.add_argument("--keep", action="store_true", help="keep the folders and logs")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="cluster-"))
        stack.callback(print if arguments.keep else shutil.rmtree, scratch)
        checks = demonstrate(scratch, arguments.seed, arguments.size, arguments.kill_during)
    for name, holds in checks.items():
        print(f"{'yes' if holds else 'NO '}  {name}")
    sys.exit(0 if all(checks.values()) else 1)


if __name__ == "__main__":
    main()
