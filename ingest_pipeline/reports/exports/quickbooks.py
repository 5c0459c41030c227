"""QuickBooks Online takes bank lines in three columns, and journals whose accounts go by name."""

from ingest_pipeline.reports.balances import named
from ingest_pipeline.reports.exports.packages import Form, Item, Row, british, cell, figure
from ingest_pipeline.settings import Settings

_BANK = Form("Date,Description,Amount", 1000, most_bytes=350_000)
_JOURNAL = Form("Journal No.,Journal Date,Account Name,Description,Debits,Credits,Name", 999)


def route(item: Item, settings: Settings) -> tuple[str, Form, list[Row]]:
    day, lines = british(item.day), named(item.lines, settings)
    if item.kind == "bank":
        return (
            f"bank-{lines[0].account}",
            _BANK,
            [[day, item.text or item.ref, figure(lines[0].amount_minor, settings)]],
        )
    rows: list[Row] = []
    for line in lines:
        amount = figure(abs(line.amount_minor), settings)
        sides = (amount, "") if line.amount_minor > 0 else ("", amount)
        name = cell(item.party or "Unnamed") if line.account in ("creditors", "debtors") else ""
        rows.append([item.ref, day, cell(line.name), item.text, *sides, name])
    return "journals", _JOURNAL, rows
