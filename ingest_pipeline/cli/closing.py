"""The reports that close a period: completeness, vat, unpaid and controls."""

from typing import Annotated

import typer

from ingest_pipeline.cli.options import AsJson, First, Last, open_books, typed_date, typed_span
from ingest_pipeline.cli.output import complain, finish, heading, say, show_json, table
from ingest_pipeline.model.closing import VAT_BOXES, Completeness, VatReturn
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import spell

Until = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="At the end of this day.")]


def warn_if_incomplete(found: Completeness, *, as_json: bool) -> None:
    """First on the page, or on standard error so that JSON stays JSON."""
    if gaps := [gap for gap in found.gaps if not gap.is_minor]:
        more = f", and {len(gaps) - 1} more" if len(gaps) > 1 else ""
        text = f"INCOMPLETE: {gaps[0].missing.rstrip('.')}{more}. See `ingest report completeness`."
        if as_json:
            complain(text)
        else:
            heading(text, "review")
            say()


def completeness(
    context: typer.Context, first: First = None, last: Last = None, as_json: AsJson = False
) -> None:
    """What is in the books, what is missing, and what would settle it."""
    with open_books(context.obj) as books:
        found = books.completeness(*typed_span(first, last))
    if as_json:
        show_json(found)
    else:
        period = f": {spell(found.start)} to {spell(found.end)}" if found.start and found.end else ""
        heading(
            ("COMPLETE" if found.complete else "INCOMPLETE") + period, "ready" if found.complete else "review"
        )
        for line in found.extracted or ["nothing"]:
            say(f"extracted:  {line}", indent=2)
        for gap in found.gaps:
            say()
            say(f"{'to chase:' if gap.is_minor else 'missing:':<12}{gap.missing}", indent=2)
            say(f"impact:     {gap.impact}", indent=2)
            say(f"to resolve: {gap.remedy}", indent=2)
    finish(needs_a_person=not found.complete)


def vat(
    context: typer.Context,
    first: Annotated[str, typer.Option("--from", metavar="YYYY-MM-DD", help="The period's first day.")],
    last: Annotated[str, typer.Option("--to", metavar="YYYY-MM-DD", help="Its last day.")],
    box: Annotated[
        int | None, typer.Option(min=1, max=9, metavar="N", help="Open a box into its lines.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The nine VAT boxes, on standard invoice accounting. A working, not a filing."""
    span = typed_span(first, last)
    with open_books(context.obj) as books:
        found, company = books.vat(*span), books.settings.company
        warn_if_incomplete(books.completeness(*span), as_json=as_json)
    if as_json:
        show_json(
            found.lines[box] if box else {f"box{number}": amount for number, amount in found.boxes.items()}
        )
        return
    heading(f"{company.name}: VAT working, {spell(found.start)} to {spell(found.end)}")
    if box:
        rows = [
            [ln.ref, spell(ln.date), ln.description, format_minor(ln.amount_minor)] for ln in found.lines[box]
        ]
        total = ["", "", f"Box {box}: {VAT_BOXES[box]}", format_minor(found.boxes[box])]
        table(["Entry", "Date", "Description", "Amount"], [*rows, total], figures=["Amount"])
        return
    show_boxes(found)
    for note in [*found.notes, "This is a working, not a filing. --box N opens a box into its lines."]:
        say()
        say(note, style="dim")


def show_boxes(found: VatReturn) -> None:
    names = VAT_BOXES | {5: f"Net VAT to {'reclaim' if found.is_repayment else 'pay'}"}
    rows = [[str(number), names[number], format_minor(amount)] for number, amount in found.boxes.items()]
    table(["Box", "", "Amount"], rows, figures=["Amount"])


def unpaid(context: typer.Context, until: Until = None, as_json: AsJson = False) -> None:
    """Invoices, receipts, payslips and payouts that the bank has not settled."""
    day = typed_date(until)
    with open_books(context.obj) as books:
        found, currency = books.unpaid(day), books.settings.company.currency
        warn_if_incomplete(books.completeness(None, day), as_json=as_json)
    if as_json:
        show_json(found)
        return
    for account in sorted({item.account for item in found}):
        items = [item for item in found if item.account == account]
        sign = -1 if account in ("creditors", "net_pay") else 1
        rows = [
            [
                i.name,
                i.label,
                spell(i.date),
                spell(i.due) if i.due else "",
                format_minor(sign * i.outstanding_minor, currency),
            ]
            for i in items
        ]
        total = format_minor(sign * sum(item.outstanding_minor for item in items), currency)
        heading(f"{account}: owed {'to' if sign > 0 else 'by'} the company")
        table(
            ["Name", "Document", "Date", "Due", "Unpaid"],
            [*rows, ["Total", "", "", "", total]],
            figures=["Unpaid"],
        )
        say()
    if not found:
        say("Nothing is unpaid.")


def controls(context: typer.Context, until: Until = None, as_json: AsJson = False) -> None:
    """Each bank and control account beside its evidence."""
    day = typed_date(until)
    with open_books(context.obj) as books:
        found, currency = books.controls(day), books.settings.company.currency
        warn_if_incomplete(books.completeness(None, day), as_json=as_json)
    if as_json:
        show_json(found)
    else:
        rows = []
        for control in found:
            amounts = (
                control.ledger_minor,
                control.evidence_minor,
                control.ledger_minor - control.evidence_minor,
            )
            rows.append(
                [control.account, *(format_minor(amount, currency) for amount in amounts), control.evidence]
            )
        figures = ["Ledger", "Evidence", "Difference"]
        table(["Account", *figures, "From"], rows, figures=figures)
    finish(needs_a_person=any(control.ledger_minor != control.evidence_minor for control in found))
