"""Read and validate files with no books. Nothing is written."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ingest_pipeline.extraction.files import extract_files
from ingest_pipeline.extraction.passwords import Keyring, Password, is_locked
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.query import Verdict
from ingest_pipeline.validation.contract import validate

_NO_HINTS = Hints()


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
    for (path, _), judged in zip(files, extract_files(files, keyring.given, _judged), strict=True):
        found = [document for document, _ in judged]
        yield _judged(keyring.unlocked(found, path, hints, path.name)) if is_locked(found) else judged


def _judged(found: list[Extraction]) -> list[tuple[Extraction, Verdict]]:
    return [(document, validate(document)) for document in found]
