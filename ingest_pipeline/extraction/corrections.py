"""A person's correction to one row. The result is validated like any other reading."""

from dataclasses import replace
from datetime import date
from typing import Any

from ingest_pipeline.extraction.amendments import amended
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import Excluded, Extraction
from ingest_pipeline.model.money import typed_amount
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.results import Amendment, Correction
from ingest_pipeline.model.statement import Row, Rows, Statement

_FIGURE_BY_CHECK = {None: "amount", "V1": "balance", "V4": "date"}


def as_recorded(correction: Correction | Amendment) -> dict[str, Any]:
    if isinstance(correction, Amendment):
        return correction.values
    return {**vars(correction), "date": correction.date and correction.date.isoformat()}


def from_recorded(value: dict[str, Any]) -> Correction | Amendment:
    if "line" not in value:
        return Amendment(value)
    return Correction(**{**value, "date": value["date"] and date.fromisoformat(value["date"])})


def corrected(extraction: Extraction, correction: Correction | Amendment) -> Extraction:
    if isinstance(correction, Amendment):
        return amended(extraction, correction.values)
    if not isinstance(extraction, Statement):
        raise BadInput("No rows were read from this document, so there is none to correct.")
    rows = list(extraction.rows)
    matching = [position for position, row in enumerate(rows) if row.line == correction.line]
    adds_first = correction.action == "add-after" and correction.line == 0
    if len(matching) != 1 and not adds_first:
        raise BadInput(f"{len(matching) or 'No'} rows stand on line {correction.line} of this document.")
    position = -1 if adds_first else matching[0]
    excluded = extraction.excluded
    if correction.action == "remove":
        del rows[position]
        excluded += (Excluded(correction.line, "removed by a person"),)
    elif correction.action == "add-after":
        if correction.date is None or correction.amount is None:
            raise BadInput("A new row needs a date and an amount.")
        line = max([0, *(row.line for row in rows), *(item.line for item in excluded)]) + 1
        blank = Row(line, None, "", None, page=rows[max(position, 0)].page if rows else None)
        rows.insert(position + 1, _changed(blank, correction, extraction.currency))
    else:
        rows[position] = _changed(rows[position], correction, extraction.currency)
    queries = tuple(query for query in extraction.queries if not _settles(correction, query))
    return replace(extraction, rows=Rows.of(rows), excluded=excluded, queries=queries)


def _settles(correction: Correction, query: Query) -> bool:
    """Only a fault in the very figure that was corrected. A doubt takes an answer of its own."""
    figure = _FIGURE_BY_CHECK.get(query.check)
    if figure is None or query.place.line != correction.line or query.status is not Status.BLOCKED:
        return False
    return correction.action == "remove" or (correction.action == "change" and getattr(correction, figure))


def _changed(row: Row, correction: Correction, currency: str | None) -> Row:
    amounts = {"amount_minor": correction.amount, "balance_minor": correction.balance}
    given: dict[str, Any] = {name: typed_amount(text, currency) for name, text in amounts.items() if text}
    given |= {
        name: getattr(correction, name) for name in ("date", "description") if getattr(correction, name)
    }
    if not given:
        raise BadInput("Say what to change: the date, amount, balance or description.")
    return row._replace(**given)
