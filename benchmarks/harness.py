"""Time a command, and register the comparisons that `python -m benchmarks` prints."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

INGEST = str(Path(sys.executable).with_name("ingest"))
UNMEASURED = 0.0  # memory


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Result:
    work: str
    ours: Timing
    against: str = ""
    theirs: Timing | None = None
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Bench:
    """A scratch folder, and the seed that this run's inputs are drawn from."""

    folder: Path
    seed: int


Benchmark = Callable[[Bench], Iterator[Result]]
BENCHMARKS: dict[str, Benchmark] = {}


class Unavailable(Exception):
    """A peer is not installed."""


def benchmark(function: Benchmark) -> Benchmark:
    BENCHMARKS[function.__name__] = function
    return function


def program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise Unavailable(f"{name} is not installed")


# A small process does the measuring, because a child's peak memory starts from its parent's.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


def timed(
    command: Sequence[str | Path],
    *,
    repeats: int = 5,
    before: Callable[[], object] = lambda: None,
    environment: dict[str, str] | None = None,
    exits: tuple[int, ...] = (0, 2),
) -> Timing:
    """The quickest of a few runs. Memory is the peak of the largest process."""
    timings = []
    for _ in range(repeats):
        before()
        with tempfile.TemporaryFile("w+") as errors:
            seconds, peak, code = subprocess.check_output(
                [sys.executable, "-S", "-c", _MEASURE, *map(str, command)],
                stderr=errors,
                env={**os.environ, "ORT_DISABLE_TELEMETRY": "1", **(environment or {})},
                text=True,
            ).split()
            if int(code) not in exits:
                errors.seek(0)
                raise RuntimeError(f"{command[0]} exited {code}: {errors.read()[-500:]}")
        timings.append(Timing(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(timings, key=lambda timing: timing.seconds)


def extracted(path: Path, rows: int) -> Timing:
    """A quick answer counts only if every row is in it, and it is ready."""
    command: list[str | Path] = [INGEST, "extract", path, "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if (found["status"], len(found["rows"])) != ("ready", rows):
        raise RuntimeError(f"{path.name} was not read and ready: {found['queries'][:2]}")
    return timed(command)


def through_dagster(books: Path, month: str, before: Callable[[], object]) -> Timing:
    """One month's run. The first try also makes Dagster's own database, which books in use have already."""
    (home := books.with_name("dagster")).mkdir(exist_ok=True)
    (home / "dagster.yaml").write_text("telemetry:\n  enabled: false\n")
    command = [Path(INGEST).with_name("dagster"), "asset", "materialize", "-m", "ingest_pipeline.definitions"]
    environment = {"INGEST_BOOKS": str(books), "DAGSTER_HOME": str(home)}
    return timed(
        [*command, "--select", "*", "--partition", month],
        before=before,
        repeats=2,
        environment=environment,
        exits=(0,),
    )


def beside_command(work: str, dagster: Timing, command: Timing) -> Result:
    return Result(
        work, dagster, "the command line", command, "within 3 s", dagster.seconds <= command.seconds + 3
    )


def faster(work: str, ours: Timing, against: str, theirs: Timing, times: float) -> Result:
    return Result(work, ours, against, theirs, f"{times:g}x faster", theirs.seconds >= times * ours.seconds)


def within(work: str, ours: Timing, against: str, theirs: Timing, times: float) -> Result:
    return Result(work, ours, against, theirs, f"within {times:g}x", ours.seconds <= times * theirs.seconds)
