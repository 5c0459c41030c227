"""The one interpreter: any grid of cells becomes the statements that it holds."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from ingest_pipeline.extraction.conventions import (
    DateChoice,
    choose_date_order,
    choose_decimal_mark,
    usual_order,
)
from ingest_pipeline.extraction.dates import is_date
from ingest_pipeline.extraction.statement.accounts import Part, describe, split, units_of
from ingest_pipeline.extraction.statement.arrays import distinct
from ingest_pipeline.extraction.statement.assemble import Conventions, assemble
from ingest_pipeline.extraction.statement.columns import MONEY_ROLES
from ingest_pipeline.extraction.statement.notes import is_british
from ingest_pipeline.extraction.statement.tables import Table, find_tables
from ingest_pipeline.model.extraction import Extraction, Hints, unreadable
from ingest_pipeline.model.money import DecimalMark
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.reading.grid import Grid


def interpret(grid: Grid, hints: Hints) -> list[Extraction]:
    """A Statement for each account and currency, or nothing when the grid holds no table of movements."""
    found = find_tables(grid)
    if isinstance(found, str):
        message = (
            f"This looks like {found}, not a bank statement. Keep it as evidence, or send the bank's export."
        )
        return [unreadable("not-a-statement", message, grid.route)]
    tables = [(table, table.entries()) for table in found]
    tables = [(table, entries) for table, entries in tables if len(entries)] or tables[:1]
    if not tables:
        return []
    wholes = [describe(table, entries, is_whole_table=True) for table, entries in tables]
    british = any(part.currency == "GBP" or is_british(part.account or "") for part in wholes)
    mark, mark_query = choose_decimal_mark(_cells(wholes, *MONEY_ROLES), british)
    dates = _date_order(wholes, hints, british, mark)
    conventions = Conventions(
        route=grid.route, spending=grid.spending, date_order=dates.order, mark=mark, hints=hints
    )
    doubts = tuple(filter(None, [dates.query, mark_query]))
    return [
        replace(each, queries=doubts + each.queries, open_to_hints=each.open_to_hints or dates.open_to_hints)
        for (table, _), whole in zip(tables, wholes, strict=True)
        for each in _statements(table, whole, conventions)
    ]


def _statements(table: Table, whole: Part, conventions: Conventions) -> list[Statement]:
    groups = split(table, whole.entries)
    if len(groups) == 1:
        return [assemble(whole, conventions)[0]]
    if "balance" in table.columns.at:
        # If one balance runs through every row, the columns that vary describe the other party.
        units = whole.units if len(whole.units) == 1 else units_of(table, whole.entries)
        statement, proved = assemble(replace(whole, units=units), conventions)
        if proved:
            return [statement]
    return [assemble(describe(table, group, is_whole_table=False), conventions)[0] for group in groups]


def _cells(parts: Sequence[Part], *roles: str) -> pa.ChunkedArray:
    columns = [part.entries[role] for part in parts for role in roles if role in part.columns.at]
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


def _date_order(parts: Sequence[Part], hints: Hints, british: bool, mark: DecimalMark) -> DateChoice:
    dates = _cells(parts, "date")
    currencies = {"GBP"} if british else {part.currency for part in parts}
    return choose_date_order(
        dates,
        [text for text in distinct(_cells(parts, "other_date")) if is_date(text)],
        [note for part in parts for note in part.notes],
        profile=parts[0].columns.profile.date_order,
        hint=hints.date_order,
        custom=usual_order(mark, currencies, "".join(dates[:1].to_pylist())),
    )
