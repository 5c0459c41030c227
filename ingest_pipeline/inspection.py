"""Read and validate files with no books. Nothing is written."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ingest_pipeline.extraction.files import extract_files
from ingest_pipeline.extraction.passwords import Keyring, Password, is_locked
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.query import Verdict

_NO_HINTS = Hints()
_FILES_TOGETHER = 250

# A file's documents, and the verdicts of those that have been judged so far.
_Read = list[tuple[Extraction, Verdict | None]]


def inspect_file(
    path: Path | str, hints: Hints = _NO_HINTS, *, password: Password = None
) -> list[tuple[Extraction, Verdict]]:
    """Each document in the file, with its verdict. An unreadable file is one blocked document."""
    [documents] = inspect_files([path], hints, password=password)
    return documents


def inspect_files(
    paths: Iterable[Path | str], hints: Hints = _NO_HINTS, *, password: Password = None
) -> Iterator[list[tuple[Extraction, Verdict]]]:
    """The same for each file in turn, on every core."""
    files, keyring = [(Path(path), hints) for path in paths], Keyring(password)
    held: list[_Read] = []
    for (path, _), read in zip(files, extract_files(files, keyring.given, _statements_judged), strict=True):
        found = [document for document, _ in read]
        if is_locked(found):
            read = _statements_judged(keyring.unlocked(found, path, hints, path.name))
        held.append(read)
        if len(held) == _FILES_TOGETHER or any(verdict for _, verdict in read):  # statements can be large
            yield from _all_judged(held)
            held = []
    yield from _all_judged(held)


def _statements_judged(found: list[Extraction]) -> _Read:
    """A statement is worth checking in the worker that read it. Small documents wait to share a frame."""
    return [(each, _verdicts([each])[0] if each.kind == "statement" else None) for each in found]


def _all_judged(files: list[_Read]) -> list[list[tuple[Extraction, Verdict]]]:
    waiting = [document for read in files for document, verdict in read if verdict is None]
    verdicts = iter(_verdicts(waiting) if waiting else ())
    return [[(document, verdict or next(verdicts)) for document, verdict in read] for read in files]


def _verdicts(documents: list[Extraction]) -> list[Verdict]:
    from ingest_pipeline.validation.contract import validate_many  # only a process that checks loads pandera

    return validate_many(documents)
