"""The index of stored documents. The database holds it; index.json is its published copy."""

import json
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, insert, select, update

from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import now
from ingest_pipeline.model.results import Document
from ingest_pipeline.storage import state
from ingest_pipeline.storage.database import Connection, by_equality
from ingest_pipeline.storage.files import INDEX
from ingest_pipeline.storage.tables import documents
from ingest_pipeline.storage.workspace import Workspace

_COLUMNS = [documents.c[field.name] for field in fields(Document)]
_BY_HASH = by_equality(select(*_COLUMNS), sha256=documents.c.sha256)
_BY_PATH = by_equality(select(documents.c.sha256), path=documents.c.stored_path)
_LINK = by_equality(select(documents.c.posted_ref, documents.c.linked_by_hand), sha256=documents.c.sha256)
_CHANGE = update(documents).where(documents.c.sha256 == bindparam("changed"))
_ADD = insert(documents)


def _records(connection: Connection, *conditions: ColumnElement[bool]) -> list[dict[str, Any]]:
    rows = connection.execute(select(*_COLUMNS).where(*conditions))
    names = list(rows.keys())
    records = [dict(zip(names, row, strict=True)) for row in rows]
    return sorted(records, key=lambda record: (record["period"], record["stored_path"]))


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Document]:
    return [Document(**record) for record in _records(connection, *conditions)]


def listed(connection: Connection, period_prefix: str = "") -> list[Document]:
    return _where(connection, documents.c.period.startswith(period_prefix, autoescape=True))


def find(connection: Connection, sha256: str) -> Document | None:
    row = connection.execute(_BY_HASH, {"sha256": sha256}).mappings().first()
    return Document(**row) if row else None


def get(connection: Connection, prefix: str) -> Document:
    """The one document whose hash starts like this."""
    start = prefix.strip().lower()
    if len(start) == 64 and (whole := find(connection, start)):
        return whole
    is_hash = re.fullmatch("[0-9a-f]+", start)
    found = _where(connection, documents.c.sha256.between(start, start + "g")) if is_hash else []
    if len(found) != 1:
        raise BadInput(f"{len(found) or 'No'} documents have a hash that starts with {prefix!r}.")
    return found[0]


def first(connection: Connection) -> Document | None:
    return find(connection, connection.scalar(select(func.min(documents.c.sha256))) or "")


def extend_retention(connection: Connection, keep_until: Callable[[str], str]) -> None:
    """After a change of year end. A date is only ever put back."""
    for period in connection.scalars(select(documents.c.period).distinct()).all():
        is_early = (documents.c.period == period) & (documents.c.keep_until < keep_until(period))
        if connection.execute(update(documents).where(is_early), {"keep_until": keep_until(period)}).rowcount:
            state.put(connection, "index", "behind")


def has_path(connection: Connection, stored_path: str) -> bool:
    return connection.scalar(_BY_PATH, {"path": stored_path}) is not None


def replacements(connection: Connection) -> set[str]:
    """The hashes of the documents that supersede another."""
    replaced_by = documents.c.superseded_by
    return set(connection.scalars(select(replaced_by).where(replaced_by.is_not(None))))


def is_linked_by_hand(connection: Connection, sha256: str) -> bool:
    return connection.execute(_LINK, {"sha256": sha256}).one().linked_by_hand


def add(connection: Connection, document: Document) -> None:
    connection.execute(_ADD, vars(document))
    state.put(connection, "index", "behind")


def change(connection: Connection, sha256: str, **values: object) -> None:
    connection.execute(_CHANGE, {"changed": sha256, **values})
    state.put(connection, "index", "behind")


def link(connection: Connection, sha256: str, posted_ref: str | None) -> None:
    """Tie a document to its entry, unless a person has given it a reference of their own."""
    linked = connection.execute(_LINK, {"sha256": sha256}).one()
    if linked.posted_ref != posted_ref and not linked.linked_by_hand:
        change(connection, sha256, posted_ref=posted_ref)


def publish_index(workspace: Workspace) -> None:
    """Bring index.json into step. The flag commits with each change, so a crash cannot lose one."""
    with workspace.database.write() as connection:
        if state.put(connection, "index", "in step") or not (workspace.store.root / INDEX).exists():
            workspace.store.replace_index(index_text(connection))


def index_text(connection: Connection) -> str:
    listing = ",\n".join(f"  {json.dumps(record)}" for record in _records(connection))
    head = f'"schema_version": "document-index.v1", "generated_at": "{now()}"'
    return f'{{{head}, "documents": [\n{listing}\n]}}\n'


def index_agrees(workspace: Workspace) -> bool:
    with workspace.database.write() as connection:
        if state.get(connection, "index") != "in step":
            return True  # another process is about to publish it
        try:
            published = json.loads((workspace.store.root / INDEX).read_bytes())["documents"]
        except (OSError, ValueError, LookupError, TypeError):
            return False
        return bool(published == _records(connection))
