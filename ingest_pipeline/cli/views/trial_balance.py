"""A trial balance, as `ingest extract` shows it."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.trial_balance import TrialBalance


def fields(found: TrialBalance) -> dict[str, Any]:
    first = asdict(found.rows[0]) if found.rows else {}
    return {
        **{name: first.get(name) or None for name in ("entity", "period", "currency")},
        "debit_minor": found.total_minor,
        "credit_minor": sum(row.credit_minor or 0 for row in found.rows),
    }


def rows(found: TrialBalance) -> Iterator[str]:
    return (json.dumps(asdict(row)) for row in found.rows)


def describe(found: TrialBalance) -> list[str]:
    return [f"{len(found.rows):,} accounts, with debits of {format_minor(found.total_minor, found.currency)}"]
