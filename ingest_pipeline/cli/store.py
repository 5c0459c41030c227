"""The document store's commands. Here bad input exits 3, so that a script can tell it from a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ingest_pipeline.cli.options import AsJson, GivenPassword, given_or_asked, open_books, typed_date
from ingest_pipeline.cli.output import BAD_INPUT, complain, count, finish, say, show_json, table
from ingest_pipeline.cli.summary import describe_posted
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.results import Integrity

if TYPE_CHECKING:
    from ingest_pipeline.books import Books

_ID_LENGTH = 12
_Extracted = Annotated[str | None, typer.Option(metavar="STATE", help="none, pending, validated or failed.")]


def _text(metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=help)
    return option


@contextmanager
def _store(context: typer.Context) -> Iterator["Books"]:
    try:
        with open_books(context.obj) as books:
            yield books
    except BadInput as error:
        complain(str(error))
        raise typer.Exit(BAD_INPUT) from None


def add(
    context: typer.Context,
    file: Annotated[Path, _text("PATH", "The document. It is copied, never moved.")],
    doc_type: Annotated[
        str | None,
        _text("TYPE", "statement, purchase_invoice, sales_invoice, settlement, payroll or filing."),
    ] = None,
    period: Annotated[str | None, _text("YYYY-MM", "The month it belongs to; a year for a filing.")] = None,
    account: Annotated[str | None, _text("KEY", "A statement's account.")] = None,
    supplier: Annotated[str | None, _text("NAME", "A purchase invoice's supplier.")] = None,
    provider: Annotated[str | None, _text("NAME", "A settlement's provider.")] = None,
    reference: Annotated[str | None, _text("TEXT", "An invoice's number, or a filing's name.")] = None,
    source: Annotated[
        str | None, _text("HOW", "email, download, woocommerce, bank_export, scan, portal or post.")
    ] = None,
    tax_point: Annotated[str | None, _text("YYYY-MM-DD", "The date that decides its VAT period.")] = None,
    received_at: Annotated[str | None, _text("WHEN", "When it arrived; by default, now.")] = None,
    extracted: _Extracted = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say where it would go; store nothing.")] = False,
    password: GivenPassword = None,
    as_json: AsJson = False,
) -> None:
    """Store and index one document, without posting it."""
    with _store(context) as books:
        arrival = books.add(
            file,
            doc_type=doc_type,
            period=period,
            account=account,
            supplier=supplier,
            provider=provider,
            reference=reference,
            source=source,
            tax_point=None if tax_point is None else str(typed_date(tax_point)),
            received_at=received_at,
            extracted=extracted,
            dry_run=dry_run,
            password=given_or_asked(password),
        )
    if arrival.document is None:
        raise Refused(f"{arrival.filename} was not taken in: {arrival.problem}")
    if as_json:
        show_json(arrival)
    else:
        done = "Already indexed" if not arrival.is_new else "Would be stored" if dry_run else "Stored"
        say(f"{done} as {arrival.document.sha256[:_ID_LENGTH]}: documents/{arrival.document.stored_path}")


def open_items(
    context: typer.Context,
    period: Annotated[str, _text("PREFIX", "Only this year or month.")] = "",
    quiet: Annotated[bool, typer.Option("--quiet", help="Exit 0 even if there are some.")] = False,
    as_json: AsJson = False,
) -> None:
    """List documents that are neither posted nor superseded."""
    with _store(context) as books:
        documents = books.open_items(period)
    if as_json:
        show_json(documents)
    else:
        if documents:
            rows = ([d.sha256[:_ID_LENGTH], d.period, d.doc_type, d.original_filename] for d in documents)
            table(["Id", "Period", "Type", "File"], rows)
        say(f"{count(len(documents), 'open item')}.")
    finish(needs_a_person=bool(documents) and not quiet)


def link(
    context: typer.Context,
    id: Annotated[str, _text("SHA", "The document's hash, or enough of its start to be unique.")],
    posted_ref: Annotated[str, _text("REF", "The entry that it became.")],
    extracted: _Extracted = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a link that is already there.")] = False,
    as_json: AsJson = False,
) -> None:
    """Tie a document to the entry that it became."""
    with _store(context) as books:
        document = books.link(id, posted_ref, extracted=extracted, force=force)
    if as_json:
        show_json(document)
    else:
        say(f"Linked {document.original_filename} to {document.posted_ref}.")


def verify(context: typer.Context, as_json: AsJson = False) -> None:
    """Prove that the stored files and the journal are unchanged."""
    with _store(context) as books:
        findings = books.verify()
    faults = [finding for finding in findings if finding.state is not Integrity.OK]
    if as_json:
        show_json(findings)
    else:
        for finding in faults:
            say(f"{finding.state:<10}{finding.subject}", style="red")
        states = [finding.state for finding in findings]
        tally = ", ".join(f"{states.count(state):,} {state}" for state in Integrity if state in states)
        say(f"{tally}." if tally else "Nothing is stored, so nothing was verified.")
    finish(needs_a_person=bool(faults))


def supersede(
    context: typer.Context,
    old: Annotated[str, _text("SHA", "The document that was wrong. It is kept.")],
    new: Annotated[str, _text("SHA", "The stored document that replaces it.")],
    as_json: AsJson = False,
) -> None:
    """Replace a document with its corrected version."""
    with _store(context) as books:
        posted = books.supersede(old, new)
    if as_json:
        show_json(posted)
    else:
        say(f"{old} is superseded by {new}. {describe_posted(posted)}")
