"""SWIFT MT940.

The mt-940 library supplies the grammar of the fields. Its whole-file parser is not used: that keeps no line
numbers, gives up a file for one bad field, and logs the field's contents.
"""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mt940 import tags

from ingest_pipeline.extraction.dates import full_year
from ingest_pipeline.extraction.statement import bank_messages as shared
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.money import exponent, format_minor, number_parser
from ingest_pipeline.model.query import Place, Query
from ingest_pipeline.model.statement import Row, Statement
from ingest_pipeline.reading.source import Source

_ENTRY = tags.StatementGLS().re  # the form that allows a reference of any length
_BALANCE = tags.OpeningBalance().re
_TAG = re.compile(
    r"(?:^[ \t\x01-\x03]*|\{4:):\n?(13D?|2[01]|25P?|28[CD]?|34F?|6[02][FM]?|6[145]|86|90[CD]|NS):",
    re.MULTILINE,
)
_END_OF_MESSAGE = re.compile(r"\n(?:-(?:XXX|\}.*)?[ \x03]*$|\{1:)", re.MULTILINE)
_SUBFIELD = re.compile(r"\?(\d\d)")
_NAME = re.compile(r"/NAME/([^/]+)")


class _Balance(NamedTuple):
    line: int
    is_interim: bool
    day: dt.date | None = None
    currency: str | None = None
    minor: int | None = None


@dataclass
class _Page:
    line: int
    account: str = ""
    opening: _Balance | None = None
    closing: _Balance | None = None
    entries: list[tuple[int, str, list[str]]] = field(default_factory=list)  # line, :61:, and the notes on it


def read(source: Source, _: Hints) -> list[Statement]:
    statements: list[list[_Page]] = []
    unfinished: dict[str, list[_Page]] = {}
    for page in _pages(source.text()):
        continues = page.opening and page.opening.is_interim
        pages = unfinished.pop(page.account, []) if continues else []
        if not pages:
            statements.append(pages)
        pages.append(page)
        if page.closing and page.closing.is_interim:
            unfinished[page.account] = pages
    return [_statement(pages) for pages in statements]


def _fields(text: str) -> Iterator[tuple[int, str, str]]:
    before, *pieces = _TAG.split(text)
    line, found = 1 + before.count("\n"), _TAG.finditer(text)
    for match, tag, value in zip(found, pieces[::2], pieces[1::2], strict=True):
        yield line, tag, _END_OF_MESSAGE.split(value, 1)[0].strip()
        line += match[0].count("\n") + value.count("\n")


def _pages(text: str) -> list[_Page]:
    pages: list[_Page] = []
    for line, tag, value in _fields(text):
        kind = tag[:2]
        if not pages or _starts_anew(pages[-1], kind):
            pages.append(_Page(line, pages[-1].account if pages and kind != "20" else ""))
        page = pages[-1]
        if kind == "25":
            page.account = value.partition("\n")[0].strip()
        elif kind == "60":
            page.opening = _balance(line, tag, value)
        elif kind == "62":
            page.closing = _balance(line, tag, value)
        elif kind == "61":
            page.entries.append((line, value, []))
        elif kind in ("86", "NS") and page.entries and not page.closing:
            page.entries[-1][2].append(value if kind == "86" else re.sub(r"(?m)^\d\d", " ", value))
    return pages


def _starts_anew(page: _Page, kind: str) -> bool:
    if page.closing:
        return kind in ("20", "25", "60", "61")
    return kind in ("25", "60") and bool(page.opening or page.entries)


def _signed(found: re.Match[str], currency: str | None) -> int | None:
    """RC takes back a credit and RD a debit."""
    if re.match(r"[\d.,]", found.string[found.end("amount") :]):  # the grammar stopped short of the figure
        return None
    minor = number_parser(",", exponent(currency))(found["amount"])
    return minor and (-minor if found["status"].upper() in ("D", "RC") else minor)


def _day(year: int, month: str, day: str) -> dt.date | None:
    return shared.calendar_day(f"{year}{month}{day}")


def _balance(line: int, tag: str, value: str) -> _Balance:
    found = _BALANCE.match(value)
    if found is None or not found["currency"].isalpha():
        return _Balance(line, tag.endswith("M"))
    currency, day = found["currency"].upper(), _day(full_year(found["year"]), found["month"], found["day"])
    return _Balance(line, tag.endswith("M"), day, currency, _signed(found, currency))


def _booking_day(found: re.Match[str]) -> dt.date | None:
    """The entry date where there is one. It has no year, and may lie across New Year from the value date."""
    month, day = found["entry_month"] or "", found["entry_day"] or ""
    if not (month + day).strip(" 0"):
        return _day(full_year(found["year"]), found["month"], found["day"])
    months_later = int(month.strip() or 0) - int(found["month"])
    return _day(full_year(found["year"]) + (months_later < -6) - (months_later > 6), month, day)


def _row(line: int, value: str, notes: list[str], currency: str | None) -> Row:
    first, _, supplement = value.partition("\n")
    found = _ENTRY.match(first) or _ENTRY.match(first + supplement.partition("\n")[0])
    payee, narrative = _narrative(notes)
    if found is None:
        return Row(line, None, narrative, None)
    reference = found["customer_reference"].strip().removeprefix("NONREF")
    return Row(
        line,
        _booking_day(found),
        shared.describe(payee, narrative, supplement, reference),
        _signed(found, currency),
        payee=payee,
        bank_id=(found["bank_reference"] or "").strip().removeprefix("NONREF"),
    )


def _narrative(notes: list[str]) -> tuple[str, str]:
    """The other party and the text. Structured notes are wrapped at a fixed width, even inside a word."""
    text = " ".join(notes)
    unwrapped = text.replace("\n", "")
    if unwrapped[3:4] == "?":
        pieces = _SUBFIELD.split(unwrapped)
        parts = list(zip(pieces[1::2], pieces[2::2], strict=True))
        payee = "".join(part for code, part in parts if code in ("32", "33"))
        purpose = "".join(part for code, part in parts if code[0] in "26")
        return payee.strip(), purpose or dict(parts).get("00", unwrapped)
    named = _NAME.search(unwrapped)
    return (named[1].strip(), unwrapped) if named else ("", text)


def _statement(pages: list[_Page]) -> Statement:
    opening, closing = pages[0].opening, pages[-1].closing
    balances = [balance for page in pages for balance in (page.opening, page.closing) if balance]
    currency = next((balance.currency for balance in balances if balance.currency), None)
    by_page = [[_row(*entry, currency) for entry in page.entries] for page in pages]
    rows = [row for page_rows in by_page for row in page_rows]
    queries = [shared.unread_balance(balance.line) for balance in balances if balance.minor is None]
    queries += shared.foreign_rows([(b.line, b.currency or "") for b in balances], currency)
    if not opening or not closing or closing.is_interim:
        message = (
            f"the statement that starts here has no {'final closing' if opening else 'opening'} balance, "
            "so it is cut short or an interim report. Send the bank's whole MT940."
        )
        queries.append(Query("missing-page", message, check="V2", place=Place(pages[0].line)))
    start, end = shared.between_balances(
        opening.day if opening else None, closing.day if closing else None, rows
    )
    return Statement(
        route="mt940",
        layout="mt940",
        queries=tuple(queries or _handovers(pages, by_page, currency)),
        rows=shared.oldest_first(rows),
        account=pages[0].account or None,
        currency=currency,
        period_start=None if opening and opening.is_interim else start,
        period_end=end,
        opening_minor=opening.minor if opening else None,
        closing_minor=closing.minor if closing else None,
    )


def _handovers(pages: list[_Page], by_page: list[list[Row]], currency: str | None) -> list[Query]:
    """The balances between pages must agree with the rows too. Validation sees only the outer two."""
    for page, rows, following in zip(pages, by_page, pages[1:], strict=False):
        assert page.opening and page.closing and following.opening
        expected = (page.opening.minor or 0) + sum(row.amount_minor or 0 for row in rows)
        for balance in (page.closing, following.opening):
            if balance.minor != expected:
                message = (
                    f"the balance between pages should be {format_minor(expected, currency)} but reads "
                    f"{format_minor(balance.minor or 0, currency)}. Send a fresh export with every page."
                )
                return [Query("page-balance", message, check="V1", place=Place(balance.line))]
    return []
