"""ingest paperless"""

from dataclasses import asdict
from typing import Annotated

import typer

from ingest_pipeline.cli.options import AsJson, open_books, program
from ingest_pipeline.cli.output import count, finish, say, show_json, table
from ingest_pipeline.cli.run import progress_bar
from ingest_pipeline.cli.summary import show_queries

_MOST_SHOWN = 10

paperless = typer.Typer(help="Fetch documents from Paperless-ngx.", no_args_is_help=True)


@paperless.command()
def backfill(
    context: typer.Context,
    tag: Annotated[
        str | None, typer.Option(metavar="NAME", help="The tag to fetch, in place of PAPERLESS_TAG.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Without --tag, fetch every document, tagged or not.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch every tagged document, check it and post it. Running it again posts nothing twice."""
    from ingest_pipeline.connectors.paperless import config, fetching
    from ingest_pipeline.stages.progress import silent

    settings = config.from_environment()
    tag = tag or (None if everything else settings.tag)
    with progress_bar() as (progress, _), open_books(context.obj) as books:
        tally = fetching.backfill(books, settings, tag, progress or silent)
        queries = books.queries()
    if as_json:
        show_json({**asdict(tally), "queries": queries})
    elif found := tally.new + tally.already_stored + len(tally.failed):
        say(f"{count(found, 'document')}: {tally.new:,} new, {tally.already_stored:,} already stored.")
        for document_id, reason in list(tally.failed.items())[:_MOST_SHOWN]:
            say(f"Document {document_id} was not taken in. {reason}", style="red")
        if tally.failed:
            say(f"{count(len(tally.failed), 'document')} failed. Run this again when the cause is mended.")
        say(f"Posted {count(tally.entries_posted, 'journal entry', 'journal entries')}.")
        show_queries(queries, program(context.obj), most=_MOST_SHOWN)
    else:
        wanted = f" with the tag {tag}. Choose another with --tag, or give --all" if tag else ""
        say(f"Paperless shows this token no documents{wanted}.")
    finish(needs_a_person=bool(tally.failed or queries))


@paperless.command()
def jobs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the documents that wait to be fetched or have failed, with the reasons."""
    from ingest_pipeline.connectors.paperless.jobs import Jobs

    with open_books(context.obj) as books:
        kept = Jobs(books.folder)
    found = {"waiting": kept.waiting(), "failed": kept.failed()}
    rows = [[str(j.document_id), state, str(j.attempts), j.reason] for state in found for j in found[state]]
    if as_json:
        show_json(found)
    elif rows:
        table(["Document", "State", "Attempts", "Reason"], rows, figures=["Attempts"])
    else:
        say("Nothing is waiting, and nothing has failed.")
    finish(needs_a_person=bool(found["failed"]))
