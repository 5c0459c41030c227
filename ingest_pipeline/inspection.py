"""Read and validate a file with no books. Nothing is written."""

from pathlib import Path

from ingest_pipeline.extraction.files import extract_file
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.query import Verdict
from ingest_pipeline.validation.contract import validate

_NO_HINTS = Hints()


def inspect_file(path: Path | str, hints: Hints = _NO_HINTS) -> list[tuple[Extraction, Verdict]]:
    """Each document in the file, with its verdict. An unreadable file is one blocked document."""
    return [(extraction, validate(extraction)) for extraction in extract_file(Path(path), hints)]
