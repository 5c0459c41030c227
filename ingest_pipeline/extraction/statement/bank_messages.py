"""What the readers of OFX, CAMT.053 and MT940 share. These formats say what each field means."""

import datetime as dt
import re
from functools import lru_cache

from ingest_pipeline.extraction.statement.descriptions import joined
from ingest_pipeline.model.money import exponent, number_parser
from ingest_pipeline.model.query import Place, Query
from ingest_pipeline.model.statement import Row, Rows

_YEAR_FIRST = re.compile(r"(\d{4})[-/]?(\d\d)[-/]?(\d\d)")


def calendar_day(stamp: str) -> dt.date | None:
    """The day as the bank wrote it. Moving the time to another zone would change the day."""
    return _day(stamp[:10])


@lru_cache(4096)
def _day(text: str) -> dt.date | None:
    found = _YEAR_FIRST.match(text)
    try:
        return dt.date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def minor_units(text: str, currency: str | None) -> int | None:
    """Either mark may be the decimal one. `1,230` could be read both ways, so it is not read."""
    places, comma = exponent(currency), text.rfind(",")
    if comma <= text.rfind("."):
        return number_parser(".", places)(text)
    return None if len(text) - comma == 4 and places != 3 else number_parser(",", places)(text)


def describe(*parts: str) -> str:
    return joined(*(" ".join(part.split()) for part in parts if part))


def oldest_first(rows: list[Row]) -> Rows:
    days = [row.date for row in rows if row.date]
    in_bank_order = rows[::-1] if days and days[0] > days[-1] else rows
    return Rows.of(sorted(in_bank_order, key=lambda row: row.date or dt.date.max))


def between_balances(
    opened: dt.date | None, closed: dt.date | None, rows: list[Row]
) -> tuple[dt.date | None, dt.date | None]:
    """The days from one balance to the next. An opening balance often has the last statement's date."""
    if opened and closed and opened > closed:
        return None, None
    if opened and closed and opened < closed and all(row.date != opened for row in rows):
        return opened + dt.timedelta(1), closed
    return opened, closed


def foreign_rows(found: list[tuple[int, str]], currency: str | None) -> list[Query]:
    """A query if any row, given by its line and currency, is not in the account's currency."""
    foreign = [(line, code) for line, code in found if code and code != currency]
    if not foreign:
        return []
    line, code = foreign[0]
    message = (
        f"the amount is in {code[:20]}, but the account is in {currency} (rows like this: {len(foreign):,}). "
        "Send an export that gives every amount in the account's currency."
    )
    return [Query("foreign-currency", message, check="V8", place=Place(line))]


def unread_balance(line: int | None) -> Query:
    message = "the balance cannot be read. Send a fresh export from the bank."
    return Query("no-balance", message, check="V2", place=Place(line))
