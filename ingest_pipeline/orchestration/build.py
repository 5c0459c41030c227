"""Everything that Dagster runs for one set of books."""

from pathlib import Path

import dagster as dg

from ingest_pipeline.orchestration import cluster, reading
from ingest_pipeline.orchestration.assets import stage_assets
from ingest_pipeline.orchestration.paperless import paperless_sensors
from ingest_pipeline.orchestration.partitions import monthly_partitions
from ingest_pipeline.orchestration.schedules import daily_verify
from ingest_pipeline.orchestration.sensors import inbox_sensor, sharing_sensor
from ingest_pipeline.orchestration.trial_balances import staging_asset


def build_definitions(folder: Path) -> dg.Definitions:
    months = monthly_partitions(folder)
    assets = [*stage_assets(folder, months), staging_asset(folder, months)]
    job = dg.define_asset_job(
        "process_month",
        assets,
        description="Every stage, for one month.",
        config={"loggers": reading.QUIET},
    )
    if cluster.is_configured():
        arrivals = sharing_sensor(folder, [job, reading.reading_job(folder)], job.name, months)
    else:
        arrivals = inbox_sensor(folder, job.name, months)
    return dg.Definitions(
        assets=assets,
        jobs=[job],
        sensors=[arrivals, *paperless_sensors(folder)],
        schedules=[daily_verify(folder)],
        # The stages are a chain, so a process for each would add start-up time and nothing else.
        executor=dg.in_process_executor,
    )
