"""What people do to the index by hand: label, link and supersede documents."""

import re
from datetime import date, datetime

from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.period import month_span
from ingest_pipeline.model.results import Document
from ingest_pipeline.stages.document_index import Delivery
from ingest_pipeline.storage import batches, documents
from ingest_pipeline.storage.paths import PATTERNS
from ingest_pipeline.storage.workspace import Workspace

SOURCES = ("email", "download", "woocommerce", "bank_export", "scan", "portal", "post")
EXTRACTED = ("none", "pending", "validated", "failed")


def _require_one_of(name: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise BadInput(f"{value!r} is not a {name}. Choose from: {', '.join(choices)}.")


def check_delivery(delivery: Delivery) -> None:
    label = delivery.label
    if not delivery.path.is_file():
        raise BadInput(f"{delivery.path} is not a file.")
    _require_one_of("document type", label.doc_type, tuple(PATTERNS))
    _require_one_of("source", delivery.source, SOURCES)
    _require_one_of("state of extraction", delivery.extracted, EXTRACTED)
    if label.period and not (label.doc_type == "filing" and re.fullmatch(r"[12]\d{3}", label.period)):
        month_span(label.period)
    for text, parse in (
        (label.tax_point, date.fromisoformat),
        (delivery.received_at, datetime.fromisoformat),
    ):
        try:
            if text is not None:
                parse(text)
        except ValueError:
            raise BadInput(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None


def link(workspace: Workspace, prefix: str, posted_ref: str, extracted: str | None, force: bool) -> Document:
    """Record that a document was dealt with somewhere else. That closes its queries."""
    _require_one_of("state of extraction", extracted, EXTRACTED)
    if not posted_ref.strip():
        raise BadInput("The reference is empty.")
    with workspace.database.write() as connection:
        document = documents.get(connection, prefix)
        if document.posted_ref not in (None, posted_ref) and not force:
            raise Refused(
                f"{document.stored_path} is already linked to {document.posted_ref}. Force it to relink."
            )
        changes = {"posted_ref": posted_ref, "extracted": extracted or document.extracted}
        documents.change(connection, document.sha256, linked_by_hand=True, **changes)
        batches.reopen(connection, batches.in_file(connection, document.sha256))
        return documents.get(connection, document.sha256)


def supersede(workspace: Workspace, old_prefix: str, new_prefix: str) -> None:
    with workspace.database.write() as connection:
        old, new = documents.get(connection, old_prefix), documents.get(connection, new_prefix)
        if old == new:
            raise BadInput("A document cannot supersede itself.")
        for document in (old, new):
            if document.superseded_by:
                raise Refused(
                    f"{document.stored_path} is already superseded by {document.superseded_by[:12]}."
                )
        documents.change(connection, old.sha256, superseded_by=new.sha256)
        batches.reopen(connection, batches.in_file(connection, old.sha256))
