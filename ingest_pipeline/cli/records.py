"""The JSON Lines that `ingest extract --json` writes."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from itertools import islice
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, TextIO

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.query import Query, Verdict
from ingest_pipeline.model.statement import Statement

_ROWS_A_WRITE = 5000


def write_record(out: TextIO, file: str, sha256: str | None, found: Extraction, verdict: Verdict) -> None:
    """One line for one document. Its rows are streamed, so a very large file is never held as text."""
    fields, rows = (statement_fields(found), _rows(found)) if isinstance(found, Statement) else ({}, iter(()))
    head = {
        "file": file,
        "sha256": sha256,
        "kind": found.kind,
        "route": found.route,
        "status": verdict.status,
        "checks": verdict.checks,
        "queries": [_query(query, file) for query in verdict.queries],
        "fields": fields,
        "rereadings": [asdict(each) for each in found.rereadings],
    }
    out.write(json.dumps(head, default=str).removesuffix("}") + ', "rows": [')
    separator = ""
    while chunk := ", ".join(islice(rows, _ROWS_A_WRITE)):
        out.write(separator + chunk)
        separator = ", "
    out.write("]}\n")


def statement_fields(statement: Statement) -> dict[str, Any]:
    # A lone stated balance says nothing of the other end; printed running balances do.
    has_running = statement.rows.table["balance_minor"].null_count < len(statement.rows)
    return {
        "account": statement.account,
        "currency": statement.currency,
        "period_start": statement.period_start,
        "period_end": statement.period_end,
        "opening_minor": statement.balance_before_minor if has_running else statement.opening_minor,
        "closing_minor": statement.balance_after_minor if has_running else statement.closing_minor,
    }


def _query(query: Query, file: str) -> dict[str, Any]:
    return {
        "code": query.code,
        "message": query.told(file),
        "check": query.check,
        "line": query.place.line,
        "page": query.place.page,
    }


def _rows(statement: Statement) -> Iterator[str]:
    """Written out directly, which takes half the time of a dictionary and `json.dumps` for each row."""
    spelt = cache(lambda day: f'"{day}"' if day else "null")
    for line, day, description, amount, balance, fee, payee, _, page, box in statement.rows:
        place = f'"line": {line}' if page is None else f'"page": {page}, "box": {json.dumps(box)}'
        yield (
            f'{{"date": {spelt(day)}, "description": {quoted(description)}, "payee": {quoted(payee)}, '
            f'"amount_minor": {"null" if amount is None else amount}, "fee_minor": {fee}, '
            f'"balance_minor": {"null" if balance is None else balance}, {place}}}'
        )
