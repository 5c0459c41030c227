"""Workers for the queue of uploads. The queue itself is in the database, so it outlives the server."""

import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

import structlog

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.reading.errors import Unreadable

_IDLE_SECONDS = 60
_SECONDS_AN_UPLOAD = 6 * limits.READING_SECONDS

log = structlog.get_logger()


def _process(folder: Path, session_id: str) -> str:
    with Books(folder) as books:
        return books.imports.process(session_id).status.value


class Parsers:
    """Each reads in a process of its own, so a file that crashes or hangs costs only its session."""

    def __init__(self, folder: Path, concurrency: int) -> None:
        self._folder, self._is_stopping = folder, False
        self._waiting = threading.Semaphore(concurrency)
        self._workers = [pool.Worker() for _ in range(concurrency)]
        self._idle = list(self._workers)  # last in, first out, so that a warm process is used again
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(concurrency)]

    def start(self) -> None:
        with Books(self._folder) as books:
            books.imports.requeue_interrupted()
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        self._waiting.release()

    def stop(self) -> None:
        """What is being read stays `processing`, and is queued again at the next start."""
        self._is_stopping = True
        self._waiting.release(len(self._threads))
        for worker in self._workers:
            worker.retire()

    def _work(self) -> None:
        while not self._is_stopping:
            if not self._waiting.acquire(timeout=_IDLE_SECONDS):
                self._rest()
            try:
                while not self._is_stopping and self._read_one():
                    pass
            except (Refused, OSError, RuntimeError) as error:
                log.error("queue", error=type(error).__name__)

    def _rest(self) -> None:
        with suppress(IndexError):
            worker = self._idle.pop(0)
            worker.stop()
            self._idle.append(worker)

    def _read_one(self) -> bool:
        with Books(self._folder) as books:
            session = books.imports.claim()
            if session is None:
                return False
            worker = self._idle.pop()
            try:
                status = worker.make(
                    pool.Call(partial(_process, self._folder, session.id), _SECONDS_AN_UPLOAD)
                )
            finally:
                self._idle.append(worker)
            if isinstance(status, Unreadable) and not self._is_stopping:
                status = books.imports.fail(session.id, f"{session.filename}: {status}").status.value
            log.info(
                "parsed", session=session.id, status=str(status) if isinstance(status, str) else "interrupted"
            )
        return True
