"""Poll Paperless-ngx by tag, because it drops a webhook that finds the server down."""

from dataclasses import replace
from pathlib import Path

import dagster as dg

from ingest_pipeline.connectors.paperless import config, fetching
from ingest_pipeline.connectors.paperless.jobs import Jobs
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.orchestration.folder import open_books
from ingest_pipeline.orchestration.sensors import UNDER_WAY

POLL_SECONDS = 120
_TIMEOUT_SECONDS = 10  # three tries must fit in the minute that Dagster gives a tick


def paperless_sensors(folder: Path) -> list[dg.SensorDefinition]:
    """None unless Paperless is configured."""
    if not config.is_configured():
        return []
    job = _fetching_job(folder)

    @dg.sensor(job=job, minimum_interval_seconds=POLL_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def paperless_tag(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Starts a fetch when a tagged document is new or modified, or a job is due."""
        if context.instance.get_runs(dg.RunsFilter(job_name=job.name, statuses=UNDER_WAY), limit=1):
            return dg.SensorResult(skip_reason="A fetch is under way.")
        try:
            fetching.poll(folder, replace(config.from_environment(), timeout_seconds=_TIMEOUT_SECONDS))
        except Refused as refusal:
            raise dg.Failure(str(refusal)) from None
        if Jobs(folder).is_any_due():
            return dg.SensorResult([dg.RunRequest()])
        return dg.SensorResult(skip_reason="Nothing is new in Paperless.")

    return [paperless_tag]


def _fetching_job(folder: Path) -> dg.JobDefinition:
    """A run of its own, because reading can take longer than a tick may."""

    @dg.op
    def fetch_documents(context: dg.OpExecutionContext) -> None:
        with open_books(folder):  # starts the books, in a fresh checkout
            settings = config.from_environment()
        failed: dict[int, str] = {}
        while tally := fetching.work_once(folder, settings):
            context.log.info(f"{tally.new} new, {tally.already_stored} already stored.")
            failed |= tally.failed
        if failed:
            raise dg.Failure(f"Fetches that failed: {len(failed)}. `ingest paperless jobs` says why.")

    @dg.job(description="Fetch, check and post what waits in Paperless-ngx.")
    def fetch_from_paperless() -> None:
        fetch_documents()

    return fetch_from_paperless
