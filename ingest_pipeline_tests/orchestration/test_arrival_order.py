import random
import shutil

import dagster as dg
import pytest

from ingest_pipeline.orchestration.build import build_definitions
from ingest_pipeline_tests.arrivals import a_quarter, check_any_order, check_locking, in_batches, seeds


@pytest.mark.parametrize("seed", seeds(2))
def test_any_order_gives_the_same_books_and_a_locked_period_never_changes(folder, seed):
    """The sensor's months run in any order too. Odd seeds lock a period part way."""
    (folder / "ingest.toml").unlink()
    quarter, chance = a_quarter(folder, seed + 2000), random.Random(seed)
    defs = build_definitions(folder)
    sensor, job = defs.resolve_sensor_def("file_arrival"), defs.resolve_job_def("process_month")

    def deliver(files):
        for file in files:
            shutil.copy(file, folder / "documents/inbox")
        context = dg.build_sensor_context(instance=instance, definitions=defs)
        requests = sensor.evaluate_tick(context).run_requests
        for request in chance.sample(requests, len(requests)):
            ran = job.execute_in_process(
                instance=instance, partition_key=request.partition_key, tags=request.tags
            )
            assert ran.success

    batches = in_batches(quarter.files, seed + 2000, most=3)
    with dg.DagsterInstance.ephemeral() as instance:
        if seed % 2:
            check_locking(folder, quarter, batches, deliver, seed)
        else:
            check_any_order(folder, quarter, batches, deliver)
