"""The whole journal as CSV, a row for each line."""

import csv
from functools import cache
from typing import TextIO

from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.reports.balances import named
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import acceptances, documents, ledger
from ingest_pipeline.storage.database import Connection

_HEADER = "entry,date,account,code,name,description,debit,credit,currency,reverses,document,sha256"


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a document's words as a formula."""
    return (
        f"'{cell}"
        if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
        else cell
    )


def write_journal(connection: Connection, settings: Settings, out: TextIO) -> None:
    @cache
    def source(acceptance_id: int | None) -> tuple[str, str]:
        if acceptance_id is None:
            return "", ""
        document = documents.get(connection, acceptances.get(connection, acceptance_id).sha256)
        return document.stored_path, document.sha256

    currency = settings.company.currency
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_HEADER.split(","))
    for posting in ledger.postings(connection):
        entry = posting.entry
        head = entry_ref(posting.id), posting.book_date
        tail = (
            currency,
            entry_ref(posting.reverses_id) if posting.reverses_id else "",
            *source(entry.acceptance_id),
        )
        for line in named(entry.lines, settings):
            amount = format_minor(abs(line.amount_minor), currency, grouped=False)
            sides = (amount, "") if line.amount_minor > 0 else ("", amount)
            texts = map(as_text, (line.account, line.code, line.name, entry.description))
            writer.writerow((*head, *texts, *sides, *tail))
