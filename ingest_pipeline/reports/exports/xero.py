"""Xero takes no journal on a bank, payable or receivable account, and works out a journal's VAT itself."""

from collections import Counter
from decimal import Decimal

from ingest_pipeline.accounting.opening import BROUGHT_FORWARD
from ingest_pipeline.accounting.vat import DOMESTIC_REVERSE_CHARGE, value_box
from ingest_pipeline.model.entry import PURCHASE, SALE
from ingest_pipeline.model.vat import vat_on
from ingest_pipeline.reports.balances import named
from ingest_pipeline.reports.exports.packages import Form, Item, Row, british, cell, figure
from ingest_pipeline.settings import Settings

_STATEMENT = Form("Date,Amount,Payee,Description,Reference", 1000)
_INVOICES = Form(
    "*ContactName,EmailAddress,POAddressLine1,POAddressLine2,POAddressLine3,POAddressLine4,POCity,PORegion,"
    "POPostalCode,POCountry,*InvoiceNumber,*InvoiceDate,*DueDate,Total,InventoryItemCode,Description,*Quantity,"
    "*UnitAmount,*AccountCode,*TaxType,TaxAmount,TrackingName1,TrackingOption1,TrackingName2,TrackingOption2,Currency",
    500,
)
_JOURNAL_HEADER = (
    "*Narration,*Date,Description,*AccountCode,*TaxRate,*Amount,"
    "TrackingName1,TrackingOption1,TrackingName2,TrackingOption2"
)
_BY_HAND = Form("Entry,Date,Description,AccountCode,Account,Amount", 10**6)
_VAT = ("vat_input", "vat_output")
_RATES = (Decimal(20), Decimal(5))
NO_VAT = "No VAT"


def route(item: Item, settings: Settings) -> tuple[str, Form, list[Row]]:
    day, lines = british(item.day), named(item.lines, settings)
    if item.kind == "bank":
        return (
            f"statement-{lines[0].account}",
            _STATEMENT,
            [[day, figure(lines[0].amount_minor, settings), "", item.text, item.ref]],
        )
    is_locked = any(
        key in settings.statement_accounts or key in ("creditors", "debtors") for key, _ in item.lines
    )
    if item.kind != "journal":
        if rows := _invoice(item, settings):
            return "bills" if item.kind == "purchase" else "sales-invoices", _INVOICES, rows
    elif not is_locked and (rows := _journal(item, settings)) is not None:
        return "journals", Form(_JOURNAL_HEADER, settings.xero.journal_lines), rows
    by_hand = [
        [item.ref, day, item.text, cell(ln.code), cell(ln.name), figure(ln.amount_minor, settings)]
        for ln in lines
    ]
    return "enter-by-hand", _BY_HAND, [*by_hand]


def _tax_type(name: str, settings: Settings) -> str:
    return cell(settings.xero.tax_rates.get(name, name))


def _rate_name(rate: Decimal, *, is_income: bool) -> str:
    return f"{rate}% (VAT on {'Income' if is_income else 'Expenses'})"


def _untaxed(item: Item, key: str, settings: Settings) -> str:
    """Xero leaves No VAT out of the return, so what counts in box 6 or 7 here goes as zero-rated."""
    amounts = dict(item.lines)
    if not settings.company.vat_number or "vat_owed" in amounts or item.description.endswith(BROUGHT_FORWARD):
        return NO_VAT
    box = value_box({"sale": SALE, "purchase": PURCHASE}.get(item.kind, ""), key, amounts, settings.chart)
    return f"Zero Rated {'Income' if box == 6 else 'Expenses'}" if box else NO_VAT


def _reverse_charge_name(item: Item, rate: Decimal | None) -> str | None:
    if rate and item.description.endswith(DOMESTIC_REVERSE_CHARGE):
        return f"Domestic Reverse Charge @ {_rate_name(rate, is_income=False)}"
    return "Reverse Charge Expenses (20%)" if rate == _RATES[0] else None


def _code(key: str, settings: Settings) -> str:
    return cell(named([(key, 0)], settings)[0].code or key)


def _rate_of(net: int, vat: int) -> Decimal | None:
    return next((rate for rate in _RATES if abs(vat_on(net, rate) - vat) <= max(2, abs(vat) // 200)), None)


def _invoice(item: Item, settings: Settings) -> list[Row] | None:
    """A bill states its VAT, so the printed figure is kept. Mixed rates become two parts.

    None for a reverse charge that no one rate of Xero's fits.
    """
    is_sale, amounts = item.kind == "sale", Counter(dict(item.lines))
    sign = -1 if is_sale else 1
    total = -sign * amounts["debtors" if is_sale else "creditors"]
    vat = sign * (amounts["vat_input"] + amounts["vat_output"])
    account = next(
        (key for key in amounts if key not in (*_VAT, "debtors", "creditors")),
        "sales" if is_sale else "purchases",
    )
    net = total - vat
    if not vat and amounts["vat_input"]:
        if not (charge := _reverse_charge_name(item, _rate_of(net, amounts["vat_input"]))):
            return None
        parts = [(net, charge, 0)]
    elif not vat:
        parts = [(net, _untaxed(item, account, settings), 0)]
    elif (rate := _rate_of(net, vat)) or abs(5 * vat) >= abs(net):
        parts = [(net, _rate_name(rate or _RATES[0], is_income=is_sale), vat)]
    else:
        zero = f"Zero Rated {'Income' if is_sale else 'Expenses'}"
        parts = [(5 * vat, _rate_name(_RATES[0], is_income=is_sale), vat), (net - 5 * vat, zero, 0)]
    head = [
        cell(item.party),
        *[""] * 9,
        cell(item.number or item.ref),
        british(item.day),
        british(item.due or item.day),
    ]
    return [
        [
            *(
                *head,
                figure(total, settings),
                "",
                item.text,
                "1",
                figure(part, settings),
                _code(account, settings),
            ),
            *(_tax_type(name, settings), figure(tax, settings), "", "", "", "", settings.company.currency),
        ]
        for part, name, tax in parts
    ]


def _journal(item: Item, settings: Settings) -> list[Row] | None:
    """Our VAT lines give way to a rate on the line that bears them. None if no rate fits."""
    amounts = dict(item.lines)
    vat = {key: amounts.pop(key, 0) for key in _VAT}
    is_reverse_charge = vat["vat_input"] and vat["vat_input"] == -vat["vat_output"]
    rated: list[tuple[str, str, int]] = []
    for key, kind in (("vat_input", "expense"), ("vat_output", "income"))[: 1 if is_reverse_charge else 2]:
        if not vat[key]:
            continue
        bearers = [
            account
            for account in amounts
            if account in settings.chart and settings.chart[account].type == kind
        ]
        account, rate = next(((a, r) for a in bearers if (r := _rate_of(amounts[a], vat[key]))), ("", None))
        if rate is None:
            return None
        net = amounts[account]
        name = (
            _reverse_charge_name(item, rate)
            if is_reverse_charge
            else _rate_name(rate, is_income=kind == "income")
        )
        if name is None:
            return None
        rated.append((account, name, net))
        # Where Xero will round the VAT the other way, the odd penny keeps the journal in balance.
        amounts[account] = 0 if is_reverse_charge else vat[key] - vat_on(net, rate)
    taxed = {account for account, _, _ in rated}
    lines = rated + [
        (account, NO_VAT if account in taxed else _untaxed(item, account, settings), amount)
        for account, amount in amounts.items()
        if amount
    ]
    narration = cell(f"{item.ref} {item.description}")
    return [
        [
            narration,
            british(item.day),
            item.text,
            _code(account, settings),
            _tax_type(name, settings),
            figure(amount, settings),
            *[""] * 4,
        ]
        for account, name, amount in lines
    ]
