"""Calls made in other processes, one to a core, with their results in order.

Each worker is a fresh interpreter that takes calls through a pipe. Forking is unsafe beside threads, and
multiprocessing's other ways run the caller's script again and cannot say which call killed a worker.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Timer
from typing import Generic, NamedTuple, TypeVar

from ingest_pipeline.reading.errors import Unreadable

T = TypeVar("T")

_IN_WORKER = "INGEST_IN_WORKER"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_MOST_WORKERS = 8
_AHEAD = 4  # calls for each worker, which bounds the results that wait to be taken


class Call(NamedTuple, Generic[T]):
    function: Callable[[], T]  # one that can be pickled
    seconds: float  # after which it counts as hung


def cores() -> int:
    """How many this process may keep busy. A worker has one, since its fellows have the rest."""
    if _IN_WORKER in os.environ:
        return 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_WORKERS)


def in_order(calls: Iterable[Call[T]]) -> Iterator[T | Unreadable]:
    """A call that is refused, crashes its worker or hangs gives an `Unreadable`, and the rest go on."""
    workers = [Worker() for _ in range(cores())]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def make(call: Call[T]) -> T | Unreadable:
        worker = idle.get()
        try:
            return worker.make(call)
        finally:
            idle.put(worker)

    waiting: deque[Future[T | Unreadable]] = deque()
    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            for call in calls:
                waiting.append(threads.submit(make, call))
                if len(waiting) > _AHEAD * len(workers):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.retire()


class Worker:
    """A process, started when it is first needed and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_retired = False
        self._lock = Lock()

    def make(self, call: Call[T]) -> T | Unreadable:
        process = self._running()
        assert process.stdin and process.stdout
        alarm = Timer(call.seconds, process.kill)
        alarm.daemon = True
        alarm.start()
        try:
            pickle.dump(call.function, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            cause = "took far too long" if alarm.finished.is_set() else "crashed, or ran out of memory"
            return Unreadable("reader-failed", f"the reader {cause}. Send a fresh copy, or a CSV export.")
        finally:
            alarm.cancel()

    def retire(self) -> None:
        self._is_retired = True
        self.stop()

    def _running(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._is_retired:
                raise RuntimeError("the pool has closed")
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # a parser's complaints can quote the document
                env={**os.environ, **_ONE_THREAD, _IN_WORKER: "1", "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            return self._process

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


def serve() -> None:
    """A worker's life. It ends when its parent closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the results
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            result = pickle.load(sys.stdin.buffer)()
        except Unreadable as error:
            result = error
        pickle.dump(result, results, pickle.HIGHEST_PROTOCOL)
        results.flush()
