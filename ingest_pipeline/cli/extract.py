"""ingest extract"""

import hashlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ingest_pipeline.cli.options import AsJson, GivenPassword, given_or_asked
from ingest_pipeline.cli.output import count, finish, heading, say
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.query import Outcome, Status, Verdict

if TYPE_CHECKING:
    from ingest_pipeline.settings import ModelSettings


def extract(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="The files to read.")],
    password: GivenPassword = None,
    as_json: AsJson = False,
    use_model: Annotated[
        bool, typer.Option("--model", help="Send pages that cannot be proved to the model in ingest.toml.")
    ] = False,
) -> None:
    """Read and check files. Needs no books and writes nothing."""
    from ingest_pipeline.inspection import inspect_files

    model, statuses = _model(context.obj) if use_model else None, []
    inspected = inspect_files(files, _hints(context.obj), password=given_or_asked(password), model=model)
    for file, documents in zip(files, inspected, strict=True):
        for found, verdict in documents:
            (_write if as_json else _show)(file, found, verdict)
            statuses.append(verdict.status)
    if not as_json:
        tally = ", ".join(f"{statuses.count(status)} {status}" for status in Status if status in statuses)
        say(f"{count(len(statuses), 'document')}: {tally}.")
    finish(needs_a_person=any(status is not Status.READY for status in statuses))


def _model(folder: Path) -> "ModelSettings":
    from ingest_pipeline.settings.file import load_settings

    if model := load_settings(folder).model:
        return model
    raise Refused("--model needs a [model] table in ingest.toml, with a url and a name.")


def _hints(folder: Path) -> Hints:
    """Of the books, only their own platform profiles count here."""
    if not (folder / "ingest.toml").is_file():
        return Hints()
    from ingest_pipeline.settings.file import own_profiles

    return Hints(profiles=own_profiles(folder))


def _write(file: str, found: Extraction, verdict: Verdict) -> None:
    from ingest_pipeline.cli.records import write_record

    write_record(sys.stdout, file, _sha256(Path(file)), found, verdict)


def _sha256(path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None  # the document's query says why


def _show(file: str, found: Extraction, verdict: Verdict) -> None:
    from ingest_pipeline.cli.records import VIEWS

    heading(f"{file}: {verdict.status}", verdict.status)
    if view := VIEWS.get(found.kind):
        for line in view.describe(found):
            say(line, indent=2)
        say(describe_checks(verdict.checks), indent=2)
    for query in verdict.queries:
        say(query.told(Path(file).name), indent=2, style="yellow")
    say()


def describe_checks(checks: dict[str, Outcome]) -> str:
    named = {outcome: [name for name in checks if checks[name] == outcome] for outcome in Outcome}
    told = [f"{' '.join(named[o])} {o}" for o in (Outcome.FAILED, Outcome.PASSED) if named[o]]
    is_untested = {"V1", "V2", "V6"} <= set(named[Outcome.NOT_APPLICABLE])
    return f"Checks: {'; '.join(told) or 'none applied'}." + " No sum tests the amounts." * is_untested
