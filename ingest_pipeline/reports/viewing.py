"""The books as the review desk shows them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice

from ingest_pipeline.accounting.bank.coverage import missing_days
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.extraction.amendments import amendable
from ingest_pipeline.extraction.files import grids_in
from ingest_pipeline.model.closing import EntryLine
from ingest_pipeline.model.entry import BANK_OPENING, entry_ref
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import BY_MODEL, Extraction
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span, month_of, month_span, today
from ingest_pipeline.model.query import Place
from ingest_pipeline.model.statement import Row, Rows, Statement
from ingest_pipeline.model.viewing import MonthState, Overview, Picture, Spot
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.grid import Line
from ingest_pipeline.reading.pictures import picture_of
from ingest_pipeline.reading.source import Source
from ingest_pipeline.reports.completeness import coverage
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import batches, documents, ledger, queries
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace

_MONTHS = 12
_AROUND = 8
_MOST_ROWS = 200
_PAGED = ("pdf-text", "pdf-ocr", "pdf", "image", "facturx")


def overview(connection: Connection, settings: Settings, last_month: str | None) -> Overview:
    """A year of months, up to the latest that any statement reaches."""
    covered = {account: coverage(connection, account) for account in settings.statement_accounts}
    held = [
        batch
        for batch in batches.unaccepted(connection, Span(date.min, date.max))
        if batch.account in covered
    ]
    doubted = [(batch.account, batch.span) for batch in held]
    doubted += [
        (scope.partition(":")[2], span) for scope, span in queries.spans(connection, BANK, BANK_OPENING)
    ]
    spans = [statement.span for statements in covered.values() for statement in statements] + [
        b.span for b in held
    ]
    last = month_span(
        last_month or month_of(min(max((span.end for span in spans), default=today()), today()))
    )
    months = Span(last.start.replace(year=last.start.year - 1), last.end).months()[-_MONTHS:]
    first_day = min((span.start for span in spans), default=date.max)

    def state(account: str, month: Span) -> MonthState:
        touching = [statement for statement in covered[account] if statement.span.overlaps(month)]
        if month.end < first_day or month.start > today():
            return "none"
        days = Span(max(month.start, first_day), min(month.end, today()))
        is_queried = any(whose == account and span.overlaps(month) for whose, span in doubted)
        if missing_days(covered[account], days) and not any(
            b.account == account and b.span.overlaps(month) for b in held
        ):
            return "missing"
        is_proved = not touching or any(statement.opening_minor is not None for statement in touching)
        return "queried" if is_queried else "proved" if is_proved else "posted"

    return Overview(
        months=months, states={a: [state(a, month_span(month)) for month in months] for a in covered}
    )


def account_lines(connection: Connection, account: str, before_id: int | None, limit: int) -> list[EntryLine]:
    found = ledger.latest_lines(connection, account, before_id, limit)
    return [EntryLine(entry_ref(entry_id), *rest) for entry_id, *rest in found]


def spot(
    workspace: Workspace, connection: Connection, sha256: str, part: int, place: Place, line: int | None
) -> Spot:
    """`line` picks a row of a statement other than the one at `place`."""
    document = documents.get(connection, sha256)
    batch = next(
        (each for each in batches.current(connection, sha256=document.sha256) if each.part == part), None
    )
    found = batches.load(connection, batch.id, batch.reading_sha256) if batch else Extraction(route="none")
    rows = _suspects(found.rows, place.line, line) if isinstance(found, Statement) else []
    row = next((row for row in rows if row.line == (line or place.line)), None)
    place = row.place if row and line else place
    is_paged, lines = found.route.removesuffix(BY_MODEL) in _PAGED, []
    if not is_paged:
        with suppress(Unreadable, OSError):
            lines = list(_lines_around(Source(workspace.store.root / document.stored_path), place.line or 1))
    return Spot(
        document=document,
        kind=found.kind,
        place=place,
        is_paged=is_paged,
        fields={name: _as_typed(found, field) for name, field in amendable(found).items()},
        rows=rows,
        row=row,
        first_line=found.rows[0].line if isinstance(found, Statement) and rows else None,
        lines=lines,
    )


def _as_typed(found: Extraction, field: str) -> str:
    value = getattr(found, field)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return format_minor(value, getattr(found, "currency", None), grouped=False)
    return "" if value is None else str(value)


def _suspects(rows: Rows, queried: int | None, picked: int | None) -> list[Row]:
    """Every row since the last printed balance. Where no row is queried, any of them may be at fault."""
    position: int = rows.table["line"].index(queried or picked or -1).as_py()
    if not queried or position < 0:
        return list(Rows(rows.table.slice(max(position - _MOST_ROWS // 2, 0), _MOST_ROWS)))
    first = max(position - _MOST_ROWS, 0)
    near, at = list(Rows(rows.table.slice(first, position - first + 3))), position - first
    has_balances = any(row.balance_minor is not None for row in near)
    last_balance = max((i for i in range(at) if near[i].balance_minor is not None), default=0)
    return near[max(min(at - 2, last_balance if has_balances else at), 0) :]


def _lines_around(source: Source, line: int) -> Iterator[Line]:
    """With the file's first line, which is usually its header."""
    try:
        lines = next(iter(grids_in(source.path))).lines()
    except (Unreadable, StopIteration):
        texts = source.text().splitlines() if source.head else []
        lines = ((number, [text[:300]]) for number, text in enumerate(texts, 1))
    wanted = (found for index, found in enumerate(lines) if not index or found[0] >= line - _AROUND)
    return islice(wanted, 2 * _AROUND + 2)


def picture(workspace: Workspace, connection: Connection, sha256: str, page: int) -> Picture:
    document = documents.get(connection, sha256)
    try:
        return picture_of(Source(workspace.store.root / document.stored_path), page)
    except (Unreadable, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise BadInput(f"The page cannot be shown: {reason}") from None
