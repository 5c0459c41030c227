"""Read and validate files with no books. Nothing is written."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ingest_pipeline.extraction.files import extract_files
from ingest_pipeline.extraction.passwords import Keyring, Password
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.query import Verdict
from ingest_pipeline.validation.contract import checkers, validate, validate_many

if TYPE_CHECKING:
    from ingest_pipeline.settings import ModelSettings

_NO_HINTS = Hints()
_FILES_TOGETHER = 250


def inspect_file(
    path: Path | str,
    hints: Hints = _NO_HINTS,
    *,
    password: Password = None,
    model: "ModelSettings | None" = None,
) -> list[tuple[Extraction, Verdict]]:
    """Each document in the file, with its verdict. An unreadable file is one blocked document."""
    [documents] = inspect_files([path], hints, password=password, model=model)
    return documents


def inspect_files(
    paths: Iterable[Path | str],
    hints: Hints = _NO_HINTS,
    *,
    password: Password = None,
    model: "ModelSettings | None" = None,
) -> Iterator[list[tuple[Extraction, Verdict]]]:
    """The same for each file in turn, on every core."""
    files, keyring = [(Path(path), hints) for path in paths], Keyring(password)
    held: list[list[Extraction]] = []
    for (path, _), found in zip(files, extract_files(files, keyring.given, checkers), strict=True):
        held.append(keyring.unlocked(found, path, hints, path.name))
        if model and len(held[-1]) == 1:
            from ingest_pipeline.extraction.last_resort.second_reading import second_reading

            held[-1] = [second_reading(held[-1][0], path, model, validate)]
        # Small documents wait to share a frame. A statement or a report can be large.
        if len(held) == _FILES_TOGETHER or any(each.row_counts[0] > 1 for each in held[-1]):
            yield from _judged(held)
            held = []
    yield from _judged(held)


def _judged(files: list[list[Extraction]]) -> list[list[tuple[Extraction, Verdict]]]:
    verdicts = iter(validate_many([document for found in files for document in found]))
    return [[(document, next(verdicts)) for document in found] for found in files]
