"""The whole journal as CSV, a row for each line."""

import csv
from typing import TextIO

from ingest_pipeline.model.cells import as_text
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span
from ingest_pipeline.reports.balances import named
from ingest_pipeline.reports.exports.sources import Sources
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import ledger
from ingest_pipeline.storage.database import Connection

_HEADER = "entry,date,account,code,name,description,debit,credit,currency,reverses,document,sha256"


def write_journal(connection: Connection, settings: Settings, out: TextIO, span: Span) -> None:
    currency, sources = settings.company.currency, Sources(connection)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_HEADER.split(","))
    for posting in ledger.booked(connection, span):
        entry, document = posting.entry, sources.document(posting.entry.acceptance_id)
        head = entry_ref(posting.id), posting.book_date
        tail = (
            currency,
            entry_ref(posting.reverses_id) if posting.reverses_id else "",
            *((document.stored_path, document.sha256) if document else ("", "")),
        )
        for line in named(entry.lines, settings):
            amount = format_minor(abs(line.amount_minor), currency, grouped=False)
            sides = (amount, "") if line.amount_minor > 0 else ("", amount)
            texts = map(as_text, (line.account, line.code, line.name, entry.description))
            writer.writerow((*head, *texts, *sides, *tail))
