"""ingest queries and ingest resolve"""

from typing import Annotated

import typer

from ingest_pipeline.cli.options import AsJson, GivenPassword, given_or_asked, open_books, program, typed_date
from ingest_pipeline.cli.output import finish, say, show_json
from ingest_pipeline.cli.run import conclude
from ingest_pipeline.cli.summary import show_queries
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.results import Amendment, Answer, Correction


def queries(
    context: typer.Context,
    period: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="Only this month's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List what needs a person, and how to answer it."""
    with open_books(context.obj) as books:
        found = books.queries(period)
    if as_json:
        show_json(found)
    else:
        show_queries(found, program(context.obj))
    finish(needs_a_person=bool(found))


def resolve(
    context: typer.Context,
    query_id: Annotated[
        str, typer.Argument(metavar="ID", help="A query, an entry, or the start of a document's hash.")
    ],
    answer: Annotated[
        str | None, typer.Argument(metavar="ANSWER", help="One of the answers that the query offers.")
    ] = None,
    why: Annotated[str, typer.Option(metavar="TEXT", help="The reason, kept with the decision.")] = "",
    who: Annotated[str | None, typer.Option(metavar="NAME", help="Who decided; by default, you.")] = None,
    line: Annotated[int | None, typer.Option(metavar="N", help="Correct this line of the file.")] = None,
    amount: Annotated[
        str | None, typer.Option(metavar="0.00", help="Its amount; money out is negative.")
    ] = None,
    balance: Annotated[str | None, typer.Option(metavar="0.00", help="The balance after it.")] = None,
    date: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Its date.")] = None,
    description: Annotated[str | None, typer.Option(metavar="TEXT", help="Its description.")] = None,
    add_after: Annotated[bool, typer.Option("--add-after", help="Add a row after that line.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Leave that line out.")] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=VALUE", help="Correct a field, such as gross=120.00."),
    ] = None,
    rule: Annotated[
        str, typer.Option(metavar="TEXT", help="Also send every line with this text to that account.")
    ] = "",
    password: GivenPassword = None,
    as_json: AsJson = False,
) -> None:
    """Answer a query, or correct a document, and post the result.

    A correction is checked like any other figure. The stored file never changes.
    """
    has_figures = any(given is not None for given in (amount, balance, date, description))
    is_about_row = line is not None or has_figures or add_after or remove
    decision: Answer
    if answer is not None and not (is_about_row or settings):
        decision = answer
    elif settings and all("=" in given for given in settings) and answer is None and not is_about_row:
        decision = Amendment(dict(given.split("=", 1) for given in settings))
    elif (
        answer is None
        and not settings
        and line is not None
        and has_figures != remove
        and not (add_after and remove)
    ):
        decision = Correction(
            line=line,
            date=typed_date(date),
            amount=amount,
            balance=balance,
            description=description,
            action="remove" if remove else "add-after" if add_after else "change",
        )
    else:
        raise BadInput(
            "Give either an ANSWER, --set FIELD=VALUE, or --line N with --remove or what the row should say\n"
            "(--amount, --balance, --date, --description). `ingest queries` lists the answers."
        )
    with open_books(context.obj) as books:
        summary = books.resolve(
            query_id, decision, why=why, who=who, password=given_or_asked(password), rule=rule
        )
    if not as_json:
        say("Recorded.")
    conclude(summary, context.obj, as_json=as_json)
