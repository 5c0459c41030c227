"""Paperless-ngx's webhook: record the job, answer, and fetch afterwards in another process."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import structlog
from fastapi import APIRouter, FastAPI, Request

from ingest_pipeline.connectors.paperless import config, notices
from ingest_pipeline.connectors.paperless.fetching import GROUP, Tally, work_once
from ingest_pipeline.connectors.paperless.jobs import Jobs
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.web.access import WEBHOOK_PATH

_LOOK_SECONDS, _IDLE_SECONDS = 2, 60

log = structlog.get_logger()


class Fetcher:
    def __init__(self, folder: Path) -> None:
        self._folder, self._jobs, self._worker = folder, Jobs(folder), pool.Worker()
        # Threads of its own, because the server's may all be waiting for the database.
        self._recorders = ThreadPoolExecutor(8)
        self._woken, self._is_stopping = threading.Event(), False

    def start(self) -> None:
        if config.is_configured():
            threading.Thread(target=self._work, args=[config.from_environment()], daemon=True).start()

    def stop(self) -> None:
        self._is_stopping = True
        self._woken.set()
        self._worker.retire()
        self._recorders.shutdown()

    async def record(self, body: bytes) -> int:
        return await asyncio.wrap_future(self._recorders.submit(self._record, body))

    def _record(self, body: bytes) -> int:
        document_id = notices.document_id(body)
        self._jobs.record(document_id)
        self._woken.set()
        return document_id

    def _work(self, settings: config.Config) -> None:
        call = pool.Call(partial(work_once, self._folder, settings), GROUP * limits.READING_SECONDS)
        last_busy = time.monotonic()
        while not self._is_stopping:
            self._woken.clear()
            try:
                done = self._worker.make(call) if self._jobs.is_any_due() else None
            except (OSError, RuntimeError, ValueError) as error:  # stopping closes the pipe mid-read
                done = None
                log.error("paperless", error=type(error).__name__)
            if isinstance(done, Tally):
                last_busy = time.monotonic()
                log.info("fetched", new=done.new, repeats=done.already_stored, failed=list(done.failed))
                continue
            if time.monotonic() - last_busy > _IDLE_SECONDS:
                self._worker.stop()
            self._woken.wait(_LOOK_SECONDS)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    fetcher = app.state.fetcher = Fetcher(app.state.folder)
    fetcher.start()
    yield
    fetcher.stop()


router = APIRouter(tags=["paperless"], lifespan=_lifespan)


@router.post(WEBHOOK_PATH, status_code=202)
async def webhook(request: Request) -> dict[str, int | str]:
    """Queue the Paperless-ngx document that `doc_url`, `doc_id` or `document_id` names.

    The bearer token is WEBHOOK_BEARER_TOKEN.
    """
    document_id = await request.app.state.fetcher.record(await request.body())
    if not config.is_configured():
        log.warning("The job waits until PAPERLESS_URL and PAPERLESS_API_TOKEN are set.")
    return {"status": "accepted", "document_id": document_id}
