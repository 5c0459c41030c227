"""The journal: append-only, and hash-chained so that a change made behind its back shows."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, case, exists, func, literal, select

from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.period import ALL_TIME, Span, now
from ingest_pipeline.model.results import JournalTotals, Posted
from ingest_pipeline.storage import decisions, state
from ingest_pipeline.storage.database import Connection, by_equality, insert_tuples
from ingest_pipeline.storage.tables import entries, lines

_reversal = entries.alias("reversal")
IS_LIVE = entries.c.reverses_id.is_(None) & ~exists().where(_reversal.c.reverses_id == entries.c.id)
_FIRST = (
    by_equality(select(entries.c.id).where(IS_LIVE), id=entries.c.acceptance_id)
    .order_by(entries.c.position.nulls_last())
    .limit(1)
)
_ROWS_POSTED = by_equality(
    select(func.count(entries.c.position.distinct())).where(IS_LIVE), id=entries.c.acceptance_id
)


def _or_first_open_day(day: ColumnElement[date]) -> ColumnElement[date]:
    return case((entries.c.open_from > day, entries.c.open_from), else_=day)


# A locked period never moves, so what belongs in it and comes later counts on the first open day.
BOOK_DATE = _or_first_open_day(entries.c.date)
VAT_DATE = _or_first_open_day(func.coalesce(entries.c.tax_date, entries.c.date))


class Posting(NamedTuple):
    """An entry as it stands in the journal."""

    id: int
    scope: str
    reverses_id: int | None
    posted_at: str
    open_from: date | None
    chain_sha256: bytes
    entry: Entry

    @property
    def book_date(self) -> date:
        return max(self.entry.date, self.open_from or date.min)


def postings(
    connection: Connection, *conditions: ColumnElement[bool], by_date: bool = False
) -> Iterator[Posting]:
    """In the order that they were posted, within each day if `by_date`."""
    found = select(entries, lines.c.account, lines.c.amount_minor).join(lines).where(*conditions)
    rows = connection.execute(
        found.order_by(*[BOOK_DATE] * by_date, entries.c.id, lines.c.number).execution_options(yield_per=5000)
    )
    for _, group in groupby(rows, itemgetter(0)):
        parts: list[Any] = list(group)
        entry_id, scope, day, description, *source, reverses, at, open_from, chain = parts[0][:-2]
        entry = Entry(day, description, tuple([part[-2:] for part in parts]), *source)
        yield Posting(entry_id, scope, reverses, at, open_from, chain, entry)


def _typed(entry_id: int) -> ColumnElement[int]:
    """A number that someone typed may be too large for the column, which PostgreSQL takes as an error."""
    return literal(entry_id, BigInteger)


def get(connection: Connection, entry_id: int) -> Posting | None:
    return next(iter(list(postings(connection, entries.c.id == _typed(entry_id)))), None)


def get_live(connection: Connection, entry_id: int) -> Posting | None:
    return next(iter(list(postings(connection, entries.c.id == _typed(entry_id), IS_LIVE))), None)


def live(connection: Connection, scope: str, span: Span | None = None) -> Iterator[Posting]:
    within = [entries.c.date.between(*span)] if span else []
    return postings(connection, entries.c.scope == scope, IS_LIVE, *within)


def live_in_account(connection: Connection, account: str) -> Iterator[Posting]:
    using = select(lines.c.entry_id).where(lines.c.account == account).correlate(None)
    return postings(connection, entries.c.id.in_(using), IS_LIVE)


def booked(connection: Connection, span: Span) -> Iterator[Posting]:
    return postings(connection, BOOK_DATE.between(*span))


def by_date(connection: Connection, span: Span = ALL_TIME) -> Iterator[Posting]:
    return postings(connection, BOOK_DATE.between(*span), by_date=True)


def standing(connection: Connection) -> Iterator[Posting]:
    return postings(connection, IS_LIVE)


def dates(connection: Connection, *, apart_from: str = "") -> tuple[date | None, date | None]:
    """The first and last, leaving out the scopes that start with `apart_from`."""
    counted = [IS_LIVE, ~entries.c.scope.startswith(apart_from)] if apart_from else []
    found = connection.execute(select(func.min(BOOK_DATE), func.max(BOOK_DATE)).where(*counted)).one()
    return found[0], found[1]


def latest_lines(connection: Connection, account: str, before_id: int | None, limit: int) -> list[Any]:
    """An account's lines, the latest posted first: entry id, date, description and amount."""
    found = select(lines.c.entry_id, BOOK_DATE, entries.c.description, lines.c.amount_minor).join_from(
        lines, entries
    )
    earlier = [lines.c.entry_id < _typed(before_id)] if before_id else []
    found = found.where(lines.c.account == account, *earlier)
    return list(connection.execute(found.order_by(lines.c.entry_id.desc(), lines.c.number).limit(limit)))


def for_vat(connection: Connection, span: Span) -> Iterator[Posting]:
    return postings(connection, VAT_DATE.between(*span))


def reversed_by(connection: Connection, entry_id: int) -> int | None:
    return connection.scalar(select(entries.c.id).where(entries.c.reverses_id == entry_id))


def first_from(connection: Connection, acceptance_id: int, position: int | None = None) -> int | None:
    """The first standing entry that comes from an accepted document, or from one row of it."""
    found = _FIRST if position is None else _FIRST.where(entries.c.position == position)
    return connection.scalar(found, {"id": acceptance_id})


def rows_posted(connection: Connection, acceptance_id: int) -> int:
    return connection.scalar(_ROWS_POSTED, {"id": acceptance_id}) or 0


def bring_into_line(
    connection: Connection, scope: str, wanted: Iterable[Entry], span: Span | None = None
) -> Posted:
    """Append whatever turns the standing entries of this scope and span into `wanted`."""
    standing: dict[tuple[object, ...], list[Posting]] = defaultdict(list)
    for posting in live(connection, scope, span):
        standing[posting.entry.substance].append(posting)
    missing = []
    for entry in wanted:
        if standing and (alike := standing.get(entry.substance)):
            alike.pop()
        else:
            missing.append((entry, None))
    reversals = [(posting.entry.reversal(), posting.id) for alike in standing.values() for posting in alike]
    _append(connection, scope, [*reversals, *missing])
    return Posted(entries=len(missing), reversals=len(reversals))


def _append(connection: Connection, scope: str, additions: list[tuple[Entry, int | None]]) -> None:
    if not additions:
        return
    last = select(entries.c.id, entries.c.chain_sha256).order_by(entries.c.id.desc()).limit(1)
    entry_id, chain = connection.execute(last).first() or (0, b"")
    posted_at, locked = now(), decisions.locked_until(connection)
    entry_rows: list[tuple[Any, ...]] = []
    line_rows: list[tuple[Any, ...]] = []
    for entry, reverses_id in additions:
        entry_id += 1
        total = 0
        for number, (account, amount) in enumerate(entry.lines):
            line_rows.append((entry_id, number, account, amount))
            total += amount
        if total or not entry.lines:
            raise ValueError(f"entry {entry_id} does not balance")
        is_late = locked and min(entry.date, entry.tax_date or date.max) <= locked
        open_from = locked + timedelta(1) if locked and is_late else None
        row = _row(entry_id, scope, entry, reverses_id, posted_at, open_from)
        chain = _link(chain, row, entry)
        entry_rows.append((*row, chain))
    insert_tuples(connection, entries, entry_rows)
    insert_tuples(connection, lines, line_rows)
    state.put(connection, "journal head", chain.hex())


def _row(
    entry_id: int, scope: str, entry: Entry, reverses_id: int | None, at: str, open_from: date | None
) -> tuple[Any, ...]:
    day, description, _, acceptance_id, position, basis, tax_date = entry
    source = acceptance_id, position, basis, tax_date and tax_date.isoformat()
    return (
        entry_id,
        scope,
        day.isoformat(),
        description,
        *source,
        reverses_id,
        at,
        open_from and open_from.isoformat(),
    )


def _link(previous: bytes, row: tuple[Any, ...], entry: Entry) -> bytes:
    # `ascii`, because what `repr` escapes depends on the Unicode version.
    return hashlib.sha256(previous + ascii((row, entry.lines)).encode()).digest()


def first_altered(connection: Connection) -> int | None:
    """The first entry that is not as it was posted, or that has gone."""
    chain, last_id = b"", 0
    for posting in postings(connection):
        row = _row(
            posting.id,
            posting.scope,
            posting.entry,
            posting.reverses_id,
            posting.posted_at,
            posting.open_from,
        )
        chain = _link(chain, row, posting.entry)
        if chain != posting.chain_sha256:
            return last_id + 1
        last_id = posting.id
    return None if chain.hex() == (state.get(connection, "journal head") or "") else last_id + 1


def balances(connection: Connection, until: date | None = None) -> dict[str, int]:
    found = select(lines.c.account, func.sum(lines.c.amount_minor)).group_by(lines.c.account)
    if until:
        found = found.join(entries).where(until >= BOOK_DATE)
    return {account: int(total) for account, total in connection.execute(found.order_by(lines.c.account))}


def totals(connection: Connection, span: Span) -> JournalTotals:
    amount = lines.c.amount_minor
    sums = (func.sum(case((side, amount), else_=0)) for side in (amount > 0, amount < 0))
    found = select(func.count(entries.c.id.distinct()), *sums).select_from(entries.join(lines))
    count, debits, credits = list(connection.execute(found.where(BOOK_DATE.between(*span))).one())
    return JournalTotals(entries=count, debits_minor=int(debits or 0), credits_minor=-int(credits or 0))
