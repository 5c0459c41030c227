"""The nine VAT boxes: a working, not a filing."""

from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.vat import boxes_of
from ingest_pipeline.model.closing import VAT_BOXES, EntryLine, VatReturn
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import ledger
from ingest_pipeline.storage.database import Connection


def vat_return(connection: Connection, settings: Settings, span: Span) -> VatReturn:
    if (scheme := settings.company.vat_scheme) != "standard":
        raise Refused(
            f"These books use the {scheme} VAT scheme, which changes the whole calculation. "
            "Only standard invoice accounting is worked out."
        )
    lines: dict[int, list[EntryLine]] = {box: [] for box in VAT_BOXES}
    uninvoiced = 0
    for posting in ledger.for_vat(connection, span):
        entry = posting.entry
        for box, amount in boxes_of(posting.scope, entry, settings.chart).items():
            lines[box].append(EntryLine(entry_ref(posting.id), entry.date, entry.description, amount))
            uninvoiced += amount if box == 6 and posting.scope.startswith(BANK) else 0
    lines[3] = lines[1] + lines[2]
    lines[5] = lines[3] + [EntryLine(ln.ref, ln.date, ln.description, -ln.amount_minor) for ln in lines[4]]
    boxes = {box: sum(line.amount_minor for line in lines[box]) for box in VAT_BOXES}
    boxes[5] = abs(boxes[5])
    notes = []
    if uninvoiced:
        notes.append(
            f"{format_minor(uninvoiced, settings.company.currency)} in box 6 comes from bank lines with no "
            "invoice. No VAT is counted on it."
        )
    ordered = {box: sorted(found, key=lambda line: line.date) for box, found in lines.items()}
    return VatReturn(start=span.start, end=span.end, boxes=boxes, lines=ordered, notes=notes)
