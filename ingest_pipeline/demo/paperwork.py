"""The documents that a quarter's trading leaves behind. Each sender keeps one layout, whatever the seed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from ingest_pipeline.demo.exports import bank_csv, savings_ofx, stripe_csv
from ingest_pipeline.demo.printing.invoice.bill import Bill
from ingest_pipeline.demo.printing.invoice.printer import print_bill
from ingest_pipeline.demo.printing.payslip import print_payslip
from ingest_pipeline.demo.printing.receipt import print_receipt
from ingest_pipeline.demo.printing.sheet import Finish
from ingest_pipeline.demo.printing.statement.history import History, Movement
from ingest_pipeline.demo.printing.statement.printer import print_history
from ingest_pipeline.demo.trading import COMPANY, OPENING, Trading

_NUMBERS = {"current": "00-00-00 11112222", "savings": "00-00-00 33334444", "card": "5555"}
_MISPRINTED_BY = 900

Files = Iterator[tuple[str, bytes]]


def paperwork(trading: Trading, misprinted: Movement | None) -> dict[str, bytes]:
    """Each file's contents, by its name. The `misprinted` row of the card is printed with a wrong amount."""
    files = dict([*_statements(trading, misprinted), *_invoices(trading)])
    for first, last in trading.months:
        files[f"stripe-{first:%Y-%m}.csv"] = stripe_csv(s for s in trading.stripe if first <= s.day <= last)
    for pay in trading.pays:
        name = f"payslip-{pay.day:%Y-%m}-{pay.employee.split()[-1].lower()}.pdf"
        files[name] = print_payslip(pay, layout="side-by-side")
    return files


def history(trading: Trading, account: str, start: date, end: date) -> History:
    rows = sorted(trading.rows[account])
    return History.of(
        (row for row in rows if start <= row[0] <= end),
        opening_minor=OPENING[account] + sum(amount for day, _, amount in rows if day < start),
        start=start,
        end=end,
        account=_NUMBERS[account],
        is_card=account == "card",
        holder=COMPANY.name,
    )


def _statements(trading: Trading, misprinted: Movement | None) -> Files:
    """The current account's two exports overlap, and the second runs into the printed month."""
    _, second, third = trading.months
    for start, end in ((trading.start, second[0].replace(day=20)), (second[0], third[0].replace(day=12))):
        yield f"current-to-{end}.csv", bank_csv(history(trading, "current", start, end))
    yield f"current-{third[0]:%Y-%m}.pdf", _printed(history(trading, "current", *third))
    yield "savings.ofx", savings_ofx(history(trading, "savings", trading.start, trading.end))
    for first, last in trading.months:
        card = history(trading, "card", first, last)
        rows = tuple(
            row._replace(amount_minor=row.amount_minor - _MISPRINTED_BY) if row == misprinted else row
            for row in card.movements
        )
        yield f"card-{first:%Y-%m}.pdf", _printed(replace(card, movements=rows))


def _printed(statement: History) -> bytes:
    plain = {"finish": Finish(), "watermark": "", "date_format": "%d %b %Y", "newest_first": False}
    signs = "marks" if statement.is_card else "columns"
    return print_history(statement, 1, signs=signs, balances="every-row", **plain).pdf


def _invoices(trading: Trading) -> Files:
    senders = sorted({bill.supplier.name for bill in trading.bills})

    def printed(bill: Bill) -> bytes:
        return print_bill(bill, senders.index(bill.supplier.name)).pdf

    for bill in trading.bills:
        kind = "credit-note" if bill.is_credit else "sale" if bill.supplier == COMPANY else "purchase"
        yield f"{kind}-{bill.number}.pdf", printed(bill)
    again = trading.bills[0]
    yield f"purchase-{again.number}-sent-again.pdf", printed(replace(again, notes=("Sent again on request",)))
    yield "receipt.pdf", print_receipt(trading.receipt)
