"""Dagster's Celery run launcher, taught to notice a dead worker. Needs the `workers` extra."""

import os

import dagster as dg
from dagster._core.launcher import CheckRunHealthResult, WorkerStatus  # a launcher's types have no other home
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.tags import DAGSTER_CELERY_TASK_ID_TAG
from dagster_celery.tasks import create_execute_job_task
from kombu.exceptions import OperationalError
from redis import RedisError

REPLY_SECONDS = 3.0


class WorkerLauncher(CeleryRunLauncher):  # type: ignore[misc]
    def check_run_worker_health(self, run: dg.DagsterRun) -> CheckRunHealthResult:
        """Asks the workers. The stock check reads the task's last state, which a killed worker never ends."""
        task_id = run.tags[DAGSTER_CELERY_TASK_ID_TAG]
        replies = self.celery.control.inspect(timeout=REPLY_SECONDS).query_task(task_id) or {}
        if any(task_id in held for held in replies.values()):
            return CheckRunHealthResult(WorkerStatus.RUNNING)
        return CheckRunHealthResult(WorkerStatus.NOT_FOUND, "No worker has this run any longer.")

    def get_run_worker_debug_info(self, *_: object, **__: object) -> None:
        """The stock answer comes from Celery's stored results, and none are kept."""

    def has_workers(self) -> bool:
        try:
            return bool(self.celery.control.ping(timeout=REPLY_SECONDS, limit=1))
        except (OperationalError, RedisError):  # Redis is down, or has just gone down
            return False

    def work(self) -> int:
        """Take runs until Ctrl-C or SIGTERM. Returns the exit code."""
        create_execute_job_task(self.celery)
        worker = self.celery.Worker(
            hostname=f"ingest-{os.getpid()}@{os.uname().nodename}",
            concurrency=1,  # one run's reading already uses every core
            quiet=True,
            without_gossip=True,
            without_mingle=True,
        )
        worker.start()
        return worker.exitcode or 0
