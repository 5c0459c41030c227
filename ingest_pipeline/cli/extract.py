"""ingest extract"""

import hashlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from ingest_pipeline.model.extraction import unreadable


def extract(
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Read and check files. Needs no books and writes nothing."""
    from ingest_pipeline.cli.records import write_record
    from ingest_pipeline.inspection import inspect_file
    from ingest_pipeline.validation.contract import validate

    ready = True
    for file in files:
        try:
            with Path(file).open("rb") as stream:
                sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
            documents = inspect_file(file)
        except OSError as error:
            missing = unreadable("cannot-open", f"the file cannot be opened ({error.strerror}).")
            sha256, documents = None, [(missing, validate(missing))]
        for found, verdict in documents:
            write_record(sys.stdout, file, sha256, found, verdict)
            ready &= verdict.status == "ready"
    raise typer.Exit(0 if ready else 2)
