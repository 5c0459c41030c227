"""The nine VAT boxes: a working, not a filing."""

import json
from dataclasses import replace

from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.vat import LOCKED_TYPES, boxes_of
from ingest_pipeline.model.chart import Account
from ingest_pipeline.model.closing import VAT_BOXES, EntryLine, VatReturn
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import decisions, ledger, state
from ingest_pipeline.storage.database import Connection


def _chart(connection: Connection, settings: Settings, span: Span) -> dict[str, Account]:
    """A locked period keeps the types that its accounts had, even if they have left the settings since."""
    now, locked = settings.chart, decisions.locked_until(connection)
    then = {
        key: replace(now[key], type=kind) if key in now else Account(key, kind, "", key)
        for key, kind in json.loads(state.get(connection, LOCKED_TYPES) or "{}").items()
    }
    return {**now, **then} if locked and span.end <= locked else {**then, **now}


def vat_return(connection: Connection, settings: Settings, span: Span) -> VatReturn:
    if (scheme := settings.company.vat_scheme).lower() != "standard":
        raise Refused(
            f"These books use the {scheme} VAT scheme, which changes the whole calculation. "
            "Only standard invoice accounting is worked out."
        )
    lines: dict[int, list[EntryLine]] = {box: [] for box in VAT_BOXES}
    chart = _chart(connection, settings, span)
    uninvoiced = uncounted = 0
    for posting in ledger.for_vat(connection, span):
        entry = posting.entry
        if posting.scope.startswith(BANK):
            uncounted += sum(amount for key, amount in entry.lines if key in ("vat_input", "vat_output"))
        for box, amount in boxes_of(posting.scope, entry, chart).items():
            lines[box].append(EntryLine(entry_ref(posting.id), entry.date, entry.description, amount))
            uninvoiced += amount if box == 6 and posting.scope.startswith(BANK) else 0
    lines[3] = lines[1] + lines[2]
    boxes = {box: sum(line.amount_minor for line in lines[box]) for box in VAT_BOXES}
    more, less = (lines[3], lines[4]) if boxes[3] >= boxes[4] else (lines[4], lines[3])
    lines[5] = more + [EntryLine(ln.ref, ln.date, ln.description, -ln.amount_minor) for ln in less]
    boxes[5] = abs(boxes[3] - boxes[4])
    notes = []
    if uninvoiced:
        notes.append(
            f"{format_minor(uninvoiced, settings.company.currency)} in box 6 comes from bank lines with no "
            "invoice. No VAT is counted on it."
        )
    if uncounted:
        notes.append(
            f"{format_minor(abs(uncounted), settings.company.currency)} went to the VAT accounts from bank "
            "lines, and is in no box. Send the invoice, or enter a manual journal."
        )
    ordered = {box: sorted(found, key=lambda line: line.date) for box, found in lines.items()}
    return VatReturn(start=span.start, end=span.end, boxes=boxes, lines=ordered, notes=notes)
