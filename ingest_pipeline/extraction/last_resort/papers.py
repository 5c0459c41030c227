"""A model's invoice, receipt or payslip, kept only if all of it is on the page."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from ingest_pipeline.extraction.invoice.words import declares, letters_in, on_reverse_charge
from ingest_pipeline.extraction.last_resort.answers import Answer, InvoiceAnswer, PayslipAnswer
from ingest_pipeline.extraction.last_resort.errors import NoHelp
from ingest_pipeline.extraction.last_resort.printed import Figures, Printed, missing
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.payslip import DEDUCTIONS, PayLine, Payslip

_CREDIT_NOTE = re.compile(r"^credit (?:note|memo)|\tcredit (?:note|memo)", re.IGNORECASE | re.MULTILINE)

# From a field's name and value to the ways in which that value may be printed.
Spellings = Callable[[str, int], tuple[int, ...]]


def found_fields(answer: Answer, printed: Printed, figures: Figures, spellings: Spellings) -> dict[str, Any]:
    """Each single value of the answer under our name for it, and `places`."""
    values: dict[str, Any] = {}
    places = {}
    for field, value in answer:
        if isinstance(value, Decimal):
            name, minor = f"{field}_minor", figures.minor(field, value)
            figure = figures.claim(field, *spellings(name, minor), last=field != "opening")
            values[name], places[name] = minor, figures.place(figure)
        elif isinstance(value, date):
            values[field] = value
            places[field] = printed.find_date(field, value, needs_year=field != "period_start")
        elif isinstance(value, str) and value.strip() and field not in ("kind", "currency"):
            if (place := printed.find_text(value)) is None:
                raise missing(field)
            gap = "" if field.endswith(("vat_number", "ni_number")) else " "
            values[field], places[field] = gap.join("".join(filter(str.isprintable, value)).split()), place
    return values | {"places": places}


def invoice(answer: InvoiceAnswer, printed: Printed, route: str) -> Invoice:
    currency = printed.currency(answer.currency)
    figures = Figures(printed, currency)
    is_credit = bool(_CREDIT_NOTE.search(printed.text))
    if is_credit and answer.gross > 0:
        raise NoHelp("it read a credit note as a charge")
    # A credit note may print its figures without their signs, but then it does so throughout.
    gross = figures.minor("gross", answer.gross)
    sign = -1 if is_credit and all(each.minor != gross for each in figures.unclaimed) else 1
    fields = found_fields(answer, printed, figures, lambda _, minor: (sign * minor,))
    items = tuple(figures.minor("line", item) for item in answer.items or ())
    for item in items:
        figures.claim("line", sign * item)
    return (Receipt if answer.kind == "receipt" else Invoice)(
        route=route,
        currency=currency,
        items_minor=items,
        reverse_charge=not answer.vat and bool(on_reverse_charge(printed.text)),
        disclaims_vat=declares(letters_in(printed.text), "no_claim"),
        **fields,
    )


def payslip(answer: PayslipAnswer, printed: Printed, route: str) -> Payslip:
    figures = Figures(printed, "GBP")
    fields = found_fields(answer, printed, figures, _on_a_payslip)
    payments = [figures.minor("payment", amount) for amount in answer.payments or ()]
    lines = (PayLine("payment", "", each, figures.place(figures.claim("payment", each))) for each in payments)
    return Payslip(route=route, lines=tuple(lines), **fields)


def _on_a_payslip(name: str, minor: int) -> tuple[int, ...]:
    """Some print each deduction with a minus. A refund must have one."""
    return (minor, -abs(minor)) if name in (*DEDUCTIONS, "total_deductions_minor") else (minor,)
