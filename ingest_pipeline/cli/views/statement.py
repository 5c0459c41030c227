"""A statement, as `ingest extract` tells it."""

import json
from collections.abc import Iterator
from functools import cache
from json.encoder import encode_basestring_ascii as quoted
from typing import Any

from ingest_pipeline.cli.output import count
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import spell
from ingest_pipeline.model.statement import Statement


def fields(statement: Statement) -> dict[str, Any]:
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


def rows(statement: Statement) -> Iterator[str]:
    """Written out directly, which takes half the time of a dictionary and `json.dumps` for each row."""
    spelt = cache(lambda day: f'"{day}"' if day else "null")
    for line, day, description, amount, balance, fee, payee, _, page, box in statement.rows:
        place = f'"line": {line}' if page is None else f'"page": {page}, "box": {json.dumps(box)}'
        yield (
            f'{{"date": {spelt(day)}, "description": {quoted(description)}, "payee": {quoted(payee)}, '
            f'"amount_minor": {"null" if amount is None else amount}, "fee_minor": {fee}, '
            f'"balance_minor": {"null" if balance is None else balance}, {place}}}'
        )


def describe(statement: Statement) -> list[str]:
    currency, span = statement.currency, statement.span
    about = [f"Statement read from {statement.route}", statement.account and f"account {statement.account}"]
    extent = [
        count(len(statement.rows), "row"),
        span and f"{spell(span.start)} to {spell(span.end)}",
        statement.excluded and f"{len(statement.excluded):,} more left out as not booked",
    ]
    stated = fields(statement)
    figures = {
        "Opening": stated["opening_minor"],
        "Movement": statement.rows.total_minor(),
        "Closing": stated["closing_minor"],
    }
    return [
        ", ".join(part for part in [*about, currency] if part),
        ", ".join(part for part in extent if part),
        "   ".join(f"{name} {format_minor(m, currency)}" for name, m in figures.items() if m is not None),
    ]
