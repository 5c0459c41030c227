"""The list of commands, and what becomes of a failure."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from ingest_pipeline.cli import (
    adjust,
    backups,
    closing,
    exports,
    extract,
    paperless,
    queries,
    reports,
    run,
    settlements,
    start,
    store,
    trial_balances,
)
from ingest_pipeline.cli.output import REFUSED, complain
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.reading.garbage import collect_rarely

# Plain help, because drawing it with Rich takes longer than the rest of start-up.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    start.init,
    start.demo,
    run.run,
    queries.queries,
    queries.resolve,
    adjust.match,
    adjust.unmatch,
    adjust.split,
    adjust.journal,
    adjust.lock,
    reports.trace,
    extract.extract,
    store.add,
    store.open_items,
    store.link,
    store.verify,
    store.supersede,
    backups.backup,
    backups.restore,
    start.ui,
    start.worker,
    start.serve,
):
    app.command()(command)
for report in (closing.completeness, closing.vat, closing.unpaid, closing.controls):
    reports.report.command()(report)
reports.report.command()(settlements.settlements)
app.add_typer(reports.report, name="report")
app.add_typer(exports.export, name="export")
app.add_typer(trial_balances.tb, name="tb")
app.add_typer(paperless.paperless, name="paperless")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ingest {version('ingest-pipeline')}")
        raise typer.Exit


@app.callback()
def ingest(
    context: typer.Context,
    books: Annotated[
        Path, typer.Option(envvar="INGEST_BOOKS", metavar="DIR", help="The folder that holds ingest.toml.")
    ] = Path(),
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn a company's financial paperwork into proved rows and a double-entry journal.

    New here? Try `ingest demo`.
    """
    context.obj = books.expanduser()


def main() -> None:
    collect_rarely()
    # Where it is installed, pandera loads it to make up data, which is a fifth of a short run.
    sys.modules.setdefault("hypothesis", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        try:
            app(prog_name="ingest")
        finally:
            sys.stdout.flush()
    except Refused as refusal:
        complain(str(refusal))
        sys.exit(REFUSED)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            complain(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
        # Python flushes again as it exits, and would report the same failure with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if os.environ.get("INGEST_DEBUG"):
            raise
        cause = str(error).partition("\n")[0][:200]
        complain(f"ingest stopped unexpectedly ({type(error).__name__}: {cause}).")
        complain("Set INGEST_DEBUG=1 and run it again to see where.")
        sys.exit(1)
