"""Workers for the queue of uploads. The queue itself is in the database, so it outlives the server."""

import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import structlog

from ingest_pipeline.model.sessions import Session
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.validation.contract import checkers
from ingest_pipeline.web.shelf import Shelf

_IDLE_SECONDS = 60
_SECONDS_AN_UPLOAD = 6 * limits.READING_SECONDS

log = structlog.get_logger()
_workers_shelf = cache(Shelf)


def _process(folder: Path, session_id: str) -> str:
    with _workers_shelf(folder).borrowed() as books:
        return books.imports.process(session_id).status.value


def _load_libraries() -> str:
    checkers()
    import_module("ingest_pipeline.extraction.grids")
    import_module("ingest_pipeline.extraction.pages")
    return "loaded"


class Parsers:
    """Each reads in a process of its own, so a file that crashes or hangs costs only its session."""

    def __init__(self, folder: Path, concurrency: int, *, warm: bool) -> None:
        self._folder, self._shelf, self._stopping = folder, Shelf(folder), threading.Event()
        self._log_ids: dict[str, dict[str, Any]] = {}  # of the request that queued each session
        self._waiting = threading.Semaphore(concurrency)
        self._workers = [pool.Worker() for _ in range(concurrency)]
        self._idle = list(self._workers)  # last in, first out, so that a warm process is used again
        self._choosing = threading.Lock()
        self._threads = [
            threading.Thread(target=self._work, args=[warm and at == 0], daemon=True)
            for at in range(concurrency)
        ]

    def start(self) -> None:
        with self._shelf.borrowed() as books:
            books.imports.requeue_interrupted()
        for thread in self._threads:
            thread.start()

    def wake(self, queued: Session | None = None) -> None:
        if queued and queued.is_queued:
            self._log_ids.setdefault(queued.id, structlog.contextvars.get_contextvars())
        self._waiting.release()

    def expect_stop(self) -> None:
        """The signal that stops the server may kill its workers too, and that is no fault of their files."""
        self._stopping.set()

    def stop(self) -> None:
        """What is being read stays `processing`, and is queued again at the next start."""
        self.expect_stop()
        self._waiting.release(len(self._threads))
        for worker in self._workers:
            worker.retire()
        for thread in self._threads:
            thread.join(1)
        self._shelf.close()

    def _work(self, warms_up: bool) -> None:
        if warms_up:
            with suppress(RuntimeError):  # the server has stopped already
                self._in_a_process(_load_libraries)
            threading.Thread(target=checkers, daemon=True).start()  # previews are checked in this process
        while not self._stopping.is_set():
            if not self._waiting.acquire(timeout=_IDLE_SECONDS):
                self._rest()
            try:
                while not self._stopping.is_set() and self._read_one():
                    pass
            except Exception as error:  # the queue goes on; the error's text could quote a document
                if not self._stopping.is_set():
                    log.error("queue", error=type(error).__name__)

    def _rest(self) -> None:
        """One process stays, so that the next upload need not wait for its libraries to load."""
        with self._choosing:
            for worker in self._idle[:-1]:
                worker.stop()

    def _read_one(self) -> bool:
        with self._shelf.borrowed() as books:
            session = books.imports.claim()
        if session is None:
            return False
        status = self._read(session)
        # After a restart the request is not known, so the session stands for its trace.
        ids = self._log_ids.pop(session.id, {"request_id": uuid.uuid4().hex[:16], "trace_id": session.id})
        log.info("parsed", session=session.id, status=status, **ids)
        return True

    def _in_a_process(self, function: Callable[[], str]) -> str | Unreadable:
        with self._choosing:
            worker = self._idle.pop()
            share = pool.cores() // (len(self._workers) - len(self._idle)) or 1
        try:
            return worker.make(pool.Call(function, _SECONDS_AN_UPLOAD), share)
        finally:
            self._idle.append(worker)

    def _read(self, session: Session) -> str:
        status = self._in_a_process(partial(_process, self._folder, session.id))
        if not isinstance(status, Unreadable):
            return status
        if self._stopping.wait(1):  # a worker can die of the signal before the server has handled it
            return "interrupted"
        with self._shelf.borrowed() as books:
            return books.imports.fail(session.id, f"{session.filename}: {status}").status.value
