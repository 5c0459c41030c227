"""From a file to the documents in it. The content chooses the reader; the name never does."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from ingest_pipeline.extraction.formats import FORMATS, Grids
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.reading import limits, pool
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.grid import Grid
from ingest_pipeline.reading.source import Source

T = TypeVar("T")

_SEND_AN_EXPORT = "Send the bank's export as CSV, a workbook, OFX, QIF, CAMT.053 or MT940."

_FEWEST_RUNS, _LONGEST_RUN, _MEGABYTES_A_RUN = 50, 20, 2


def extract_files(
    files: Sequence[tuple[Path, Hints]], password: str | None, meanwhile: Callable[[], object] = tuple
) -> Generator[list[Extraction], None, None]:
    """`extract_file` for each in turn, in other processes, so that a crash or a hang costs only its file."""
    reads = [partial(extract_file, path.absolute(), hints, password) for path, hints in files]
    if pool.is_worker():
        yield from (read() for read in reads)
        return
    sizes = [_megabytes(path) for path, _ in files]
    allowed = (limits.READING_SECONDS + limits.READING_SECONDS_A_MEGABYTE * size for size in sizes)
    for found in _shared_out(list(map(pool.Call, reads, allowed)), sizes, meanwhile):
        yield [unreadable(found.code, str(found))] if isinstance(found, Unreadable) else found


def _shared_out(
    calls: list[pool.Call[T]], sizes: list[float], meanwhile: Callable[[], object]
) -> Iterator[T | Unreadable]:
    """Where there are many small files, a worker takes several at a time."""
    step = min(len(calls) // _FEWEST_RUNS, _LONGEST_RUN) or 1
    runs: list[list[pool.Call[T]]] = []
    for start in range(0, len(calls), step):
        run = calls[start : start + step]
        runs += [run] if sum(sizes[start : start + step]) < _MEGABYTES_A_RUN else [[call] for call in run]
    together = [pool.Call(partial(_each, run), max(call.seconds for call in run)) for run in runs]
    for run, found in zip(runs, pool.in_order(together, meanwhile), strict=True):
        if not isinstance(found, Unreadable):
            yield from found
        else:  # only the file at fault may fail
            yield from pool.in_order(run) if len(run) > 1 else [found]


class _WithoutPandas:
    """pyarrow loads pandas if it can, which takes longer than reading most files. No reader needs it."""

    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _each(calls: list[pool.Call[T]]) -> list[T]:
    """In a worker."""
    if _WithoutPandas not in sys.meta_path:
        sys.meta_path.insert(0, _WithoutPandas)
    return [call.function() for call in calls]


def _megabytes(path: Path) -> float:
    try:
        return path.stat().st_size / 1e6
    except OSError:
        return 0  # reading it will say why


def extract_file(path: Path, hints: Hints, password: str | None = None) -> list[Extraction]:
    """At least one Extraction. A bad file gives one that says why, never an exception."""
    source, route = Source(path, password), "none"
    try:
        limits.require_within(source.size, limits.MAX_FILE_BYTES, "bytes")
        chosen = next((known for known in FORMATS if known.recognises(source)), None)
        if chosen is None:
            raise _unknown(source)
        route = chosen.route
        found = chosen.read(source, hints)
        if found:
            return found
        problem = Unreadable(
            "no-statement",
            f"the file holds no bank rows with a date and an amount. {_SEND_AN_EXPORT}",
        )
    except Unreadable as error:
        problem = error
    except OSError as error:
        problem = Unreadable("cannot-open", f"the file cannot be opened ({error.strerror}). Send it again.")
    except Exception as error:  # one file, however odd, must not hold up the rest
        problem = Unreadable("reader-failed", f"reading stopped ({type(error).__name__}). {_SEND_AN_EXPORT}")
    return [unreadable(problem.code, str(problem), route)]


def grids_in(path: Path) -> Iterable[Grid]:
    """The tables in a file of text, a workbook or a Word document."""
    source = Source(path)
    limits.require_within(source.size, limits.MAX_FILE_BYTES, "bytes")
    chosen = next((known for known in FORMATS if known.recognises(source)), None)
    if chosen is None or not isinstance(chosen.read, Grids):
        raise Unreadable("unknown-format", "the file is empty, or is neither CSV nor a workbook.")
    return chosen.read.of(source)


def _unknown(source: Source) -> Unreadable:
    if source.size < 4 or source.head.isspace():
        return Unreadable("empty-file", "the file is empty. Download it again, and send that copy.")
    if source.members:
        return Unreadable("unknown-format", "the file is a zip archive. Unpack it and send the files inside.")
    kind = "not a PDF, a PNG, JPEG or TIFF image, a workbook or text"
    return Unreadable("unknown-format", f"the file is {kind}. {_SEND_AN_EXPORT}")
