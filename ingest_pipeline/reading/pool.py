"""Calls made in other processes, one to a core, with their results in order.

Each worker is a fresh interpreter that takes calls through a pipe. Forking is unsafe beside threads, and
multiprocessing's other ways run the caller's script again and cannot say which call killed a worker.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from threading import Lock, Timer
from typing import Generic, NamedTuple, TypeVar

from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.garbage import collect_rarely

T = TypeVar("T")

_IN_WORKER = "INGEST_IN_WORKER"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_MOST_WORKERS = 8
_AHEAD = 4  # calls for each worker, which bounds the results that wait to be taken
_LARGE_RESULT_BYTES = 20_000_000  # the worker that made one is not kept, since it would keep the memory

# Workers wait for the next caller. They are listed by process, because a fork must not share its parent's.
_spare: dict[int, list["Worker"]] = defaultdict(list)


class Call(NamedTuple, Generic[T]):
    function: Callable[[], T]  # one that can be pickled
    seconds: float  # after which it counts as hung


def is_worker() -> bool:
    return _IN_WORKER in os.environ


def cores() -> int:
    """How many this process may keep busy. A worker has its share, since its fellows have the rest."""
    if is_worker():
        return int(os.environ[_IN_WORKER])
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_WORKERS)


def in_order(calls: Sequence[Call[T]], meanwhile: Callable[[], object] = tuple) -> Iterator[T | Unreadable]:
    """A call that is refused, crashes its worker or hangs gives an `Unreadable`, and the rest go on.

    `meanwhile` is for what this process can get ready while the first calls are being made.
    """
    workers = [_hire() for _ in range(min(cores(), len(calls)))]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def make(call: Call[T]) -> bytes:
        worker = idle.get()
        try:
            return worker.pickled_result(call, share=cores() // len(workers))
        finally:
            idle.put(worker)

    threads, remaining = ThreadPoolExecutor(len(workers) or 1), iter(calls)
    waiting = deque(threads.submit(make, call) for call in islice(remaining, _AHEAD * len(workers)))
    try:
        meanwhile()
        while waiting:
            waiting.extend(threads.submit(make, call) for call in islice(remaining, 1))
            result = pickle.loads(waiting[0].result())
            waiting.popleft()
            yield result
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            if waiting or len(_spare[os.getpid()]) >= cores():
                worker.retire()
            else:
                _spare[os.getpid()].append(worker)


def _hire() -> "Worker":
    try:
        return _spare[os.getpid()].pop()
    except IndexError:
        return Worker()


@atexit.register
def _retire_spares() -> None:
    for worker in _spare[os.getpid()]:
        worker.retire()


class Worker:
    """A process, started when it is first needed and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_retired = False
        self._lock = Lock()

    def make(self, call: Call[T], share: int = 1) -> T | Unreadable:
        """`share` is how many cores it may keep busy."""
        return pickle.loads(self.pickled_result(call, share))

    def pickled_result(self, call: Call[T], share: int) -> bytes:
        """Unpickling imports modules, which is best left to the caller's own thread."""
        process = self._running()
        assert process.stdin and process.stdout
        alarm = Timer(call.seconds, process.kill)
        alarm.daemon = True
        alarm.start()
        try:
            pickle.dump((call.function, share), process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
            if len(result) > _LARGE_RESULT_BYTES:
                self.stop()
            return result
        except (EOFError, OSError, pickle.UnpicklingError):
            self.stop()
            cause = "took far too long" if alarm.finished.is_set() else "crashed, or ran out of memory"
            message = f"the reader {cause}. Send a fresh copy, or a CSV export."
            return pickle.dumps(Unreadable("reader-failed", message))
        finally:
            alarm.cancel()

    def retire(self) -> None:
        self._is_retired = True
        self.stop()

    def _running(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._is_retired:
                raise RuntimeError("the pool has closed")
            if self._process and self._process.poll() is None:
                return self._process
            self._process = subprocess.Popen(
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
    collect_rarely()
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the results
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, share = pickle.load(sys.stdin.buffer)
        os.environ[_IN_WORKER] = str(share)
        try:
            result = function()
        except Unreadable as error:
            result = error
        pickle.dump(pickle.dumps(result, pickle.HIGHEST_PROTOCOL), results)
        results.flush()
