"""The daily check that every stored document, the index and the journal are what they were."""

from pathlib import Path

import dagster as dg

from ingest_pipeline.model.results import Integrity
from ingest_pipeline.orchestration import metadata
from ingest_pipeline.orchestration.folder import is_unstarted, open_books
from ingest_pipeline.orchestration.partitions import TIMEZONE


def daily_verify(folder: Path) -> dg.ScheduleDefinition:
    @dg.op
    def verify_books(context: dg.OpExecutionContext) -> None:
        with open_books(folder) as books:
            findings = books.verify()
        counts = {state.value: sum(found.state is state for found in findings) for state in Integrity}
        summary = ", ".join(f"{count} {state}" for state, count in counts.items())
        if faults := [
            (found.state.value, found.subject) for found in findings if found.state is not Integrity.OK
        ]:
            raise dg.Failure(
                f"The books are not what they were: {summary}. `ingest verify` lists them.",
                metadata={**counts, **metadata.table("findings", ("state", "subject"), faults)},
            )
        context.log.info(summary)

    @dg.job(description="Hash every stored document again, and check the index and the journal.")
    def retention_verify() -> None:
        verify_books()

    return dg.ScheduleDefinition(
        name="daily_retention_verify",
        job=retention_verify,
        cron_schedule="0 3 * * *",
        execution_timezone=TIMEZONE,
        should_execute=lambda _: not is_unstarted(folder),
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
