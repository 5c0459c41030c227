"""hledger and beancount, with the statements' balances as assertions and a link to each document."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple, TextIO

from ingest_pipeline.model.cells import one_line
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.reports.completeness import coverage
from ingest_pipeline.reports.exports.sources import Sources
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import ledger
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.ledger import Posting

_ROOTS = {
    "bank": "Assets",
    "asset": "Assets",
    "card": "Liabilities",
    "liability": "Liabilities",
    "equity": "Equity",
    "income": "Income",
    "expense": "Expenses",
}


class Assertion(NamedTuple):
    """A statement's closing balance. It may not hold: an export can stop mid-day, or follow a gap."""

    day: date
    account: str
    closing_minor: int
    holds: bool


def _in_order(connection: Connection, settings: Settings) -> Iterator[Posting | Assertion]:
    stated = {
        (statement.span.end, account, statement.closing_minor)
        for account in settings.statement_accounts
        for statement in coverage(connection, account)
        if statement.closing_minor is not None
    }
    waiting, balances = sorted(stated, reverse=True), Counter[str]()

    def assertions_before(day: date) -> Iterator[Assertion]:
        while waiting and waiting[-1][0] < day:
            end, account, closing = waiting.pop()
            yield Assertion(end, account, closing, balances[account] == closing)

    for posting in ledger.by_date(connection):
        yield from assertions_before(posting.book_date)
        for account, amount in posting.entry.lines:
            balances[account] += amount
        yield posting
    yield from assertions_before(date.max)


def _rooted(connection: Connection, settings: Settings) -> dict[str, str]:
    keys = sorted({*ledger.balances(connection), *settings.statement_accounts})
    return {key: _ROOTS[settings.chart[key].type] if key in settings.chart else "Equity" for key in keys}


def _money(settings: Settings, minor: int) -> str:
    return f"{format_minor(minor, settings.company.currency, grouped=False)} {settings.company.currency}"


def _unasserted(found: Assertion, settings: Settings) -> str:
    closing = _money(settings, found.closing_minor)
    return f"\n; A statement closes {found.account} at {closing} on {found.day}, and the ledger does not.\n"


def write_hledger(connection: Connection, settings: Settings, out: TextIO) -> None:
    names = {key: f"{root.lower()}:{key}" for key, root in _rooted(connection, settings).items()}
    money, sources = partial(_money, settings), Sources(connection)
    out.write(f"decimal-mark .\ncommodity {settings.company.currency}\n")
    out.writelines(f"account {name}\n" for name in names.values())
    for item in _in_order(connection, settings):
        if isinstance(item, Assertion):
            line = f"{names[item.account]}  {money(0)} = {money(item.closing_minor)}"
            asserted = f"\n{item.day} Statement balance\n    {line}\n"
            out.write(asserted if item.holds else _unasserted(item, settings))
            continue
        # After the code, only a semicolon has a meaning: it would start a comment.
        description = one_line(item.entry.description).replace(";", ",")
        out.write(f"\n{item.book_date} ({entry_ref(item.id)}) {description}\n")
        if document := sources.document(item.entry.acceptance_id):
            out.write(f"    ; document: documents/{document.stored_path}, sha256: {document.sha256}\n")
        out.writelines(f"    {names[account]}  {money(amount)}\n" for account, amount in item.entry.lines)


def _quoted(text: str) -> str:
    return '"' + one_line(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def write_beancount(connection: Connection, settings: Settings, out: TextIO) -> None:
    names: dict[str, str] = {}
    for key, root in _rooted(connection, settings).items():
        name = f"{root}:{re.sub('[^A-Za-z0-9]', '-', key).capitalize()}"
        names[key] = f"{name}-{len(names)}" if name in names.values() else name
    money, sources = partial(_money, settings), Sources(connection)
    out.write(f'option "title" {_quoted(settings.company.name)}\n')
    out.write(f'option "operating_currency" "{settings.company.currency}"\n\n')
    out.writelines(f"1900-01-01 open {name}\n" for name in names.values())
    for item in _in_order(connection, settings):
        if isinstance(item, Assertion):
            # Beancount checks a balance at the start of a day, and by default lets a penny go.
            exactly = money(item.closing_minor).replace(" ", " ~ 0 ")
            asserted = f"\n{item.day + timedelta(1)} balance {names[item.account]} {exactly}\n"
            out.write(asserted if item.holds else _unasserted(item, settings))
            continue
        out.write(
            f'\n{item.book_date} * {_quoted(item.entry.description)}\n  entry: "{entry_ref(item.id)}"\n'
        )
        if document := sources.document(item.entry.acceptance_id):
            out.write(f'  document: "documents/{document.stored_path}"\n  sha256: "{document.sha256}"\n')
        out.writelines(f"  {names[account]}  {money(amount)}\n" for account, amount in item.entry.lines)
