"""ingest tb"""

from pathlib import Path
from typing import Annotated

import typer

from ingest_pipeline.cli.adjust import Who, Why
from ingest_pipeline.cli.options import AsJson, open_books
from ingest_pipeline.cli.output import count, say, show_json
from ingest_pipeline.cli.run import conclude
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.trial_balance import NO_CURRENCY, TrialBalance

tb = typer.Typer(help="Trial balances from an accounting package.", no_args_is_help=True)

Staged = Annotated[Path, typer.Option(metavar="FILE", help="A staged trial balance.")]


def _show(found: TrialBalance, done: str, as_json: bool) -> None:
    first, total = found.rows[0], found.total_minor
    if as_json:
        dimensions = {"entity": first.entity, "period": first.period, "currency": first.currency}
        show_json({"rows": len(found.rows), "debit_minor": total, "credit_minor": total, **dimensions})
        return
    say(f"{done}: {count(len(found.rows), 'account')} of {first.entity} for {first.period}.")
    say(f"Debits and credits are each {format_minor(total, first.currency)}.")
    if first.currency == NO_CURRENCY:
        say(f"The export names no currency, so it is marked {NO_CURRENCY}. Give one with --currency.")


@tb.command()
def stage(
    raw: Annotated[Path, typer.Option(metavar="FILE", help="The export: CSV or a workbook.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The staging CSV to write.")],
    column_map: Annotated[
        str | None, typer.Option(metavar="FILE", help="By default, a shipped map is chosen.")
    ] = None,
    period: Annotated[str | None, typer.Option(metavar="YYYY-MM")] = None,
    entity: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    currency: Annotated[str | None, typer.Option(metavar="CODE")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn an export into the staging CSV. One that does not balance is refused."""
    from ingest_pipeline import staging

    found = staging.stage(raw, out, column_map, period=period, entity=entity, currency=currency)
    _show(found, f"Staged to {out}", as_json)


@tb.command()
def validate(staging: Staged, as_json: AsJson = False) -> None:
    """Check a staged file's header, figures and dimensions, and that it balances."""
    from ingest_pipeline.staging import check_staged

    _show(check_staged(staging), "Valid", as_json)


@tb.command()
def post(
    context: typer.Context, staging: Staged, why: Why = "", who: Who = None, as_json: AsJson = False
) -> None:
    """Store a staged trial balance, and post it as the opening balances."""
    from ingest_pipeline.staging import check_staged

    check_staged(staging)
    with open_books(context.obj) as books:
        conclude(books.open_with(staging, why=why, who=who), context.obj, as_json=as_json)
