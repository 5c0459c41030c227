"""Take in files as they arrive, and start a run for each month that has work waiting."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg

from ingest_pipeline.books import Books
from ingest_pipeline.orchestration import cluster, reading
from ingest_pipeline.orchestration.folder import SETTLED_SECONDS, has_arrivals, is_unstarted, open_books

EVIDENCE_TAG = "ingest/evidence"
MOST_ATTEMPTS = 3
# Dagster abandons a tick after 60 seconds. Files that are left wait for the next one.
BUDGET_SECONDS = 20.0
FILES_AT_A_TIME = 5

_PARTITION_TAG = "dagster/partition"
UNDER_WAY = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]


def inbox_sensor(
    folder: Path, job_name: str, months: dg.TimeWindowPartitionsDefinition
) -> dg.SensorDefinition:
    # Dagster looks every five seconds at most, and an interval of five would miss every other look.
    @dg.sensor(job_name=job_name, minimum_interval_seconds=1, default_status=dg.DefaultSensorStatus.RUNNING)
    def file_arrival(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Takes in files from documents/inbox, and starts the months that have work waiting."""
        if is_unstarted(folder) and not has_arrivals(folder):
            return dg.SensorResult(skip_reason="No books yet. Drop a file in documents/inbox to start them.")
        under_way = _under_way(context.instance, job_name)
        with open_books(folder) as books:
            # Taking in nothing would still rewrite a deleted index, before the daily verify had seen it.
            stuck = _take_inbox(books) if has_arrivals(folder) else 0
            return _start_months(context.instance, books, job_name, months, under_way, stuck)

    return file_arrival


def sharing_sensor(
    folder: Path,
    jobs: Sequence[Any],
    month_job_name: str,
    months: dg.TimeWindowPartitionsDefinition,
) -> dg.SensorDefinition:
    """In place of `inbox_sensor`, where there are workers. It reads nothing itself."""

    @dg.sensor(jobs=jobs, minimum_interval_seconds=1, default_status=dg.DefaultSensorStatus.RUNNING)
    def file_arrival(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Shares documents/inbox among the workers, and then the months that have work waiting."""
        if not cluster.has_workers(context.instance):  # each run would use up an attempt
            return dg.SensorResult(skip_reason="No worker answers. Check Redis, and start `ingest worker`.")
        being_read = _under_way(context.instance, reading.JOB_NAME)
        under_way = _under_way(context.instance, month_job_name)
        with open_books(folder) as books:
            requests, stuck = reading.share_out(context, books, being_read, MOST_ATTEMPTS)
            if requests:
                return dg.SensorResult(requests)
            if being_read:  # a month that ran now would only have to run again
                return dg.SensorResult(skip_reason="The workers are reading the inbox.")
            return _start_months(context.instance, books, month_job_name, months, under_way, stuck)

    return file_arrival


def _under_way(instance: dg.DagsterInstance, job_name: str) -> Sequence[dg.DagsterRun]:
    """Ask before looking at the books, or a run that ends meanwhile will seem to have left work undone."""
    return instance.get_runs(dg.RunsFilter(job_name=job_name, statuses=UNDER_WAY))


def _start_months(
    instance: dg.DagsterInstance,
    books: Books,
    job_name: str,
    months: dg.TimeWindowPartitionsDefinition,
    under_way: Sequence[dg.DagsterRun],
    stuck: int,
) -> dg.SensorResult:
    notes = [f"Files that cannot be stored: {stuck}. `ingest run` says why."] if stuck else []
    busy, requests = {run.tags.get(_PARTITION_TAG) for run in under_way}, []
    for month, evidence in books.months_waiting().items():
        if month in busy:
            notes.append(f"{month} is under way.")
        elif not months.has_partition_key(month):  # asking for it would fail the whole tick
            notes.append(f"{month} needs the definitions reloaded, because first_month has changed.")
        elif request := _next_attempt(instance, job_name, month, evidence):
            requests.append(request)
        else:
            notes.append(f"{month} is still waiting after {MOST_ATTEMPTS} runs. See the last of them.")
    if requests:
        return dg.SensorResult(requests)
    return dg.SensorResult(skip_reason=" ".join(notes) or "Nothing is waiting.")


def _take_inbox(books: Books) -> int:
    """Returns how many files could not be stored. They stay at the head of the inbox, so look past them."""
    deadline, stuck = time.monotonic() + BUDGET_SECONDS, 0
    while True:
        limit = stuck + FILES_AT_A_TIME
        arrivals = books.index_inbox(settled_seconds=SETTLED_SECONDS, limit=limit)
        stuck = sum(bool(arrival.problem) for arrival in arrivals)
        if len(arrivals) < limit or time.monotonic() >= deadline:
            return stuck


def _next_attempt(
    instance: dg.DagsterInstance, job_name: str, month: str, evidence: str
) -> dg.RunRequest | None:
    """None once the month's latest runs have all had this same evidence and left it waiting."""
    of_month = dg.RunsFilter(job_name=job_name, tags={_PARTITION_TAG: month})
    latest = instance.get_runs(of_month, limit=MOST_ATTEMPTS)
    if [run.tags.get(EVIDENCE_TAG) for run in latest] == [evidence] * MOST_ATTEMPTS:
        return None
    # Dagster never repeats a run key, even after a failure, so each attempt names the run before it.
    run_key = f"{month}:{evidence}:{latest[0].run_id[:8] if latest else 'first'}"
    return dg.RunRequest(run_key, job_name=job_name, partition_key=month, tags={EVIDENCE_TAG: evidence})
