"""Tries the few readings that a printed statement allows, and keeps the one that adds up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ingest_pipeline.extraction.amounts import side_of as marked_side
from ingest_pipeline.extraction.amounts import units_in
from ingest_pipeline.extraction.statement.arrays import Figures, mostly_negative
from ingest_pipeline.extraction.statement.chain import fit
from ingest_pipeline.extraction.statement.interpret import interpret
from ingest_pipeline.extraction.statement.printed import summary
from ingest_pipeline.extraction.statement.printed.entries import Entry, entries_of
from ingest_pipeline.extraction.statement.printed.grids import (
    ROUTE,
    Context,
    Draft,
    Reading,
    about,
    side_of,
    write,
)
from ingest_pipeline.extraction.statement.printed.kinds import Kind, kind_of
from ingest_pipeline.extraction.statement.printed.paging import paging_of
from ingest_pipeline.extraction.statement.printed.parts import Part, parts_of
from ingest_pipeline.extraction.statement.printed.sheets import Mark, Run, sort_pages
from ingest_pipeline.extraction.statement.printed.years import guessed_last_day, year_doubts
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.model.page import Page
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.statement import ROW_SCHEMA, Paging, Rows, Statement

_IS_CARD = {"card": True, "bank": False}


def read_statements(pages: Iterable[Page], hints: Hints) -> list[Extraction]:
    """A Statement for each account and period, or nothing when the pages hold none."""
    sheets = sort_pages(pages)
    pagings = dict(zip(sheets.numbers, paging_of(list(sheets.numbers.values())), strict=True))
    found: list[Extraction] = []
    when: list[list[str]] = []
    last_kind: Kind | None = None
    unread: list[int] = []
    rows = 0
    for part in parts_of(sheets):
        entries = entries_of(part.runs, sheets.is_scan)
        kind = kind_of(part, entries, last_kind)
        if kind is None:
            unread += part.pages[:1] * bool(entries)
            continue
        last_kind = kind
        told = replace(hints, is_card=_IS_CARD.get(kind, hints.is_card))
        heading = about(part, bool(told.is_card))
        # A second account in a file may leave the period to the first.
        when = [line for line in heading if line[0] in ("Period", "Statement date")] or when
        heading += [line for line in when if line not in heading]
        if guess := None if when else guessed_last_day(part, entries):
            heading.append(["Statement date", guess.isoformat()])
        context = Context(heading=heading, is_card=bool(told.is_card), first_row=rows + 1)
        if statement := _best(part, entries, context, told):
            if sheets.is_scan and not summary.currency_of(part):  # a $ on a row may be a misread 5 or 8
                statement = _without_stray_sign(statement, entries)
            paging = _paging(part, [pagings[page] for page in part.pages])
            doubts = (
                *year_doubts(part, entries, statement, bool(guess)),
                *_kind_doubts(kind, entries, statement),
            )
            found.append(replace(statement, paging=paging, queries=statement.queries + doubts))
            rows += sum(not entry.is_balance for entry in entries)
        else:
            unread += part.pages[:1] * bool(entries)
    return found and [*found, *map(_unread_table, unread)]


def _without_stray_sign(statement: Statement, entries: list[Entry]) -> Statement:
    signed = sum(bool(units_in(" ".join(entry.anchor.figures.values()))) for entry in entries)
    return statement if 2 * signed >= len(entries) else replace(statement, possible_currencies=())


def _unread_table(page: int) -> Extraction:
    message = (
        f"page {page} starts a table of dates and amounts that could not be read as a statement. "
        "If it is one, send the bank's export for that account."
    )
    return unreadable("no-statement", message, ROUTE)


def _best(part: Part, entries: list[Entry], context: Context, hints: Hints) -> Statement | None:
    first = None
    for reading in _readings(part, entries, context.is_card):
        draft = write(part, reading, context)
        for statement in interpret(draft.grid, hints)[:1]:
            if not isinstance(statement, Statement):
                continue
            is_whole = len(reading.entries) == len(entries) or statement.closing_minor is not None
            if _adds_up(statement) and is_whole:
                return _placed(statement, draft)
            first = first or _placed(statement, draft)
    return first


def _readings(part: Part, entries: list[Entry], is_card: bool) -> Iterator[Reading]:
    """The likeliest first. Each takes or leaves whole tables, never single rows."""
    runs = part.runs
    main = max(runs, key=lambda run: ("balance" in run.frame.roles, len(run.lines)), default=None)
    alike = [e for e in entries if main and e.run.frame.roles == main.frame.roles]
    choices = [entries, alike, [entry for entry in alike if not entry.run.is_stray]]
    for chosen in {len(chosen): chosen for chosen in choices}.values():
        if _is_by_section(chosen, is_card):
            yield Reading(entries=chosen, by_section=True)
        yield Reading(entries=chosen)
    openings = [fact for fact in summary.balances_of(part) if fact.kind == "opening"]
    first_day = [e for e in entries if e.dates in (entries[0].dates, {})][:50]
    if openings and not part.facts("opening"):
        balances = {summary.size_of(entry.anchor.figures.get("balance", "")) for entry in first_day}
        if summary.size_of(openings[0].text) in balances:
            yield Reading(entries=entries, opens_late=True)


def _is_by_section(entries: Sequence[Entry], is_card: bool) -> bool:
    single = [entry for entry in entries if "amount" in entry.anchor.figures]
    sides = {side_of(entry.run, is_card) for entry in single}
    if not single or None in sides:
        return False
    texts = (entry.anchor.figures["amount"] for entry in single)
    return len(sides) == 2 or not any(marked_side(text) or {*text} & {*"-−–+("} for text in texts)


def _adds_up(statement: Statement) -> bool:
    amounts, balances = (statement.rows.table[name] for name in ("amount_minor", "balance_minor"))
    printed = Figures(np.array(balances.fill_null(0), np.int64), np.array(balances.is_valid(), bool))
    moved = np.array(amounts.fill_null(0), np.int64)
    holds = fit(moved, printed, statement.opening_minor, statement.closing_minor).proved
    return holds and not any(query.code == "stated-figure" for query in statement.queries)


def _placed(statement: Statement, draft: Draft) -> Statement:
    """With the grid's lines turned back into rows and boxes on pages."""
    table = statement.rows.table
    places = [draft.places[line - 1] for line in table["line"].to_pylist()]
    for name in ("line", "page", "box"):
        column = pa.array([getattr(place, name) for place in places], ROW_SCHEMA.field(name).type)
        table = table.set_column(ROW_SCHEMA.get_field_index(name), name, column)
    if table["balance_minor"].null_count == len(table) and not table["date"].null_count:
        table = table.sort_by("date")  # sections each run through the period
    queries = (
        replace(q, place=draft.places[q.place.line - 1]) if q.place.line else q for q in statement.queries
    )
    return replace(statement, rows=Rows(table), queries=tuple(queries), excluded=())


def _paging(part: Part, pagings: list[Paging]) -> Paging:
    last = next((item for item in reversed(part.items) if isinstance(item, Mark | Run)), None)
    # A balance carried to the next page has no date. One carried to the next statement has.
    runs_on = isinstance(last, Mark) and last.label == "carried" and not last.cells.dates
    is_closed = any(fact.kind == "closing" for fact in summary.balances_of(part))
    paging = next((paging for paging in pagings if paging.missing), pagings[-1])
    return replace(paging, runs_on=runs_on and not is_closed)


def _kind_doubts(kind: Kind, entries: list[Entry], statement: Statement) -> Iterator[Query]:
    """A supplier's statement has one column of amounts, most of which raise the balance."""
    if kind == "unsure" and any("amount" in entry.anchor.figures for entry in entries[:1]):
        amounts = np.array(statement.rows.table["amount_minor"].fill_null(0))
        if not mostly_negative(amounts) and not statement.queries:
            message = (
                "Nothing on these pages shows that they are from a bank, and not a supplier's or customer's "
                "statement of account. Accept them if they are a bank's."
            )
            yield Query("not-a-statement", message, Status.REVIEW)
