"""Share out the inbox. A file has no month until it has been read, so workers take files in lots."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import dagster as dg

from ingest_pipeline.books import Books
from ingest_pipeline.orchestration.folder import SETTLED_SECONDS, open_books

JOB_NAME = "read_documents"
FILES_A_LOT = 20
MOST_LOTS = 32  # waiting or being read, which keeps a tick short however full the inbox is
# The run's page keeps every event. The terminal shows only those that need attention.
QUIET = {"console": {"config": {"log_level": "WARNING"}}}


class Lot(dg.Config):
    file_ids: list[str]


def settled_files(books: Books, seconds: float) -> dict[str, Path]:
    """By an id that is the same on every machine, changes with the file, and keeps its name out of logs."""
    found = {}
    for path in books.in_inbox(seconds):
        with suppress(FileNotFoundError):  # a worker has just taken it
            identity = os.fsencode(f"{path.relative_to(books.folder)} {path.stat().st_ctime_ns}")
            found[hashlib.sha256(identity).hexdigest()[:16]] = path
    return found


def reading_job(folder: Path) -> dg.JobDefinition:
    @dg.op
    def read_lot(context: dg.OpExecutionContext, config: Lot) -> None:
        with open_books(folder) as books:
            inbox = settled_files(books, 0)
            arrivals = books.index_inbox(only={inbox[known] for known in config.file_ids if known in inbox})
        stuck = sum(bool(arrival.problem) for arrival in arrivals)
        context.add_output_metadata({"stored": len(arrivals) - stuck})
        if stuck:
            raise dg.Failure(f"Files that cannot be stored: {stuck}. `ingest run` says why.")

    @dg.job(name=JOB_NAME, description="Read, store and index some of the files in the inbox.")
    def read_documents() -> None:
        read_lot()

    return read_documents


def share_out(
    context: dg.SensorEvaluationContext,
    books: Books,
    under_way: Sequence[dg.DagsterRun],
    most_attempts: int,
) -> tuple[list[dg.RunRequest], int]:
    """Runs for the files that no run has, and how many files have been given up on.

    The cursor counts the attempts at each file that is still in the inbox.
    """
    inbox = settled_files(books, SETTLED_SECONDS)
    attempts = {known: count for known, count in json.loads(context.cursor or "{}").items() if known in inbox}
    configs: list[Any] = [run.run_config for run in under_way]
    held = {known for config in configs for known in config["ops"]["read_lot"]["config"]["file_ids"]}
    free = [known for known in inbox if known not in held]
    wanted = [known for known in free if attempts.get(known, 0) < most_attempts]
    chosen = wanted[: max(MOST_LOTS - len(under_way), 0) * FILES_A_LOT]
    context.update_cursor(json.dumps(attempts | {known: attempts.get(known, 0) + 1 for known in chosen}))
    lots = (Lot(file_ids=chosen[at : at + FILES_A_LOT]) for at in range(0, len(chosen), FILES_A_LOT))
    requests = [
        dg.RunRequest(job_name=JOB_NAME, run_config=dg.RunConfig({"read_lot": lot}, loggers=QUIET))
        for lot in lots
    ]
    return requests, len(free) - len(wanted)
