"""One archive for a period, to be read with a browser and a spreadsheet."""

import csv
import io
import zipfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment

from ingest_pipeline.model.cells import as_text
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import ALL_TIME, Span, now
from ingest_pipeline.model.query import CHECKS
from ingest_pipeline.model.results import Document, Exported, Integrity
from ingest_pipeline.reports.balances import named
from ingest_pipeline.reports.batches import summaries
from ingest_pipeline.reports.completeness import completeness
from ingest_pipeline.reports.exports.journal import write_journal
from ingest_pipeline.reports.exports.sources import Sources
from ingest_pipeline.reports.trace import rows_behind
from ingest_pipeline.storage import batches, decisions, documents, ledger, matching
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.files import written_atomically
from ingest_pipeline.storage.workspace import Workspace


def write_audit_pack(workspace: Workspace, span: Span, out: Path) -> Exported:
    settings = workspace.settings
    with (
        workspace.database.read() as connection,
        written_atomically(out) as path,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):

        def text_file(name: str) -> io.TextIOWrapper:
            return io.TextIOWrapper(archive.open(name, "w", force_zip64=True), encoding="utf-8", newline="")

        packed = _of_period(connection, span)
        template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
            (files(__package__) / "audit_pack.html").read_text(encoding="utf-8")
        )
        with text_file("index.html") as file:
            file.writelines(
                template.generate(
                    company=settings.company,
                    span=None if span == ALL_TIME else span,
                    made=now(),
                    completeness=completeness(connection, settings, span),
                    entries=_entries(workspace, connection, span, packed),
                    documents=lambda: _checked(connection, packed),
                    decisions=decisions.load(connection).in_order(),
                    money=lambda minor: format_minor(minor, settings.company.currency),
                )
            )
        with text_file("journal.csv") as file:
            write_journal(connection, settings, file, span)
        with text_file("checks.csv") as file:
            csv.writer(file).writerows(
                [
                    ["document", "sha256", "original_filename", "kind", "route", "status", *CHECKS],
                    *(
                        map(
                            as_text,
                            [d.stored_path, d.sha256, d.original_filename, kind, route, status, *checks],
                        )
                        for d, kind, route, status, checks in _checked(connection, packed)
                    ),
                ]
            )
        for document in packed.values():
            if (state := workspace.store.integrity(document.stored_path, document.sha256)) != Integrity.OK:
                raise Refused(f"documents/{document.stored_path} is {state}. Restore it, then export again.")
            archive.write(workspace.store.root / document.stored_path, f"documents/{document.stored_path}")
        archive.writestr(
            "SHA256SUMS", "".join(f"{d.sha256}  documents/{d.stored_path}\n" for d in packed.values())
        )
        return Exported(files=[out], entries=ledger.totals(connection, span).entries, reversals=0)


def _of_period(connection: Connection, span: Span) -> dict[str, Document]:
    touching = {batch.sha256 for batch in batches.current(connection, span)}
    first, last = (f"{day.year:04}-{day.month:02}" for day in span)
    return {
        document.sha256: document
        for document in documents.listed(connection)
        if document.sha256 in touching or first[: len(document.period)] <= document.period <= last
    }


def _entries(
    workspace: Workspace, connection: Connection, span: Span, packed: dict[str, Document]
) -> Iterator[dict[str, Any]]:
    """Adds to `packed` the evidence from other periods, such as an old invoice that was paid in this one."""
    sources = Sources(connection)
    for posting in ledger.by_date(connection, span):
        evidence = []
        settled = matching.settled_by(connection, posting.scope, posting.entry)
        for acceptance_id, position in [
            *rows_behind(connection, posting),
            *((c.acceptance_id, None) for c in settled),
        ]:
            if document := sources.document(acceptance_id):
                packed[document.sha256] = document
                evidence.append((document, sources.reading(acceptance_id).at(position)[0]))
        yield {
            "ref": entry_ref(posting.id),
            "date": posting.book_date,
            "description": posting.entry.description,
            "basis": f"reverses {entry_ref(posting.reverses_id)}"
            if posting.reverses_id
            else posting.entry.basis,
            "lines": named(posting.entry.lines, workspace.settings),
            "evidence": evidence,
        }


def _checked(
    connection: Connection, packed: dict[str, Document]
) -> Iterator[tuple[Document, str, str, str, list[str]]]:
    for document in sorted(packed.values(), key=lambda each: each.stored_path):
        found = summaries(connection, batches.in_file(connection, document.sha256))
        for batch in found:
            status = (
                "superseded"
                if document.superseded_by
                else "evidence only"
                if batch.set_aside
                else batch.status
            )
            yield (
                document,
                batch.kind,
                batch.route,
                status or "waiting",
                [batch.checks.get(c, "") for c in CHECKS],
            )
        if not found:
            yield document, document.doc_type, "", "evidence only", [""] * len(CHECKS)
