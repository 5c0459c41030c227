"""The staging CSV, for another package's trial balance or for our own."""

import csv
from collections.abc import Iterable
from typing import TextIO

from ingest_pipeline.model.cells import as_text
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.trial_balance import STAGING_COLUMNS, TrialRow


def _figure(minor: int | None, currency: str) -> str:
    whole, _, fraction = format_minor(minor or 0, currency, grouped=False).partition(".")
    return f"{whole}.{fraction}" if fraction.strip("0") else whole


def write_staging(rows: Iterable[TrialRow], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(STAGING_COLUMNS)
    for row in rows:
        sides = (_figure(side, row.currency) for side in (row.debit_minor, row.credit_minor))
        writer.writerow(
            map(as_text, [row.account, row.description, *sides, row.entity, row.period, row.currency])
        )
