"""Stage 1: hash, store and index each file that arrives.

Filing a document means knowing what it is, so it is read here, once, and the reading is kept.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from ingest_pipeline.accounting.bank.ownership import named_account
from ingest_pipeline.extraction.files import extract_files
from ingest_pipeline.extraction.passwords import Keyring
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.period import now
from ingest_pipeline.model.results import Arrival, Document, Integrity
from ingest_pipeline.model.sessions import SessionStatus
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages.extraction_batch import hints_for
from ingest_pipeline.stages.labels import label_of_file
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage import batches, decisions, documents, sessions
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.files import files_below, sha256_of
from ingest_pipeline.storage.paths import Label, derive_path
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import checkers

_GROUP_FILES, _GROUP_BYTES = 200, 5_000_000


@dataclass(frozen=True)
class Delivery:
    """A file, and whatever its sender said about it."""

    path: Path
    label: Label = field(default_factory=Label)
    source: str | None = None
    received_at: str | None = None
    extracted: str | None = None
    from_inbox: bool = False  # and so is removed once it is stored
    name: str | None = None  # what its sender called it, where the path does not say

    @property
    def filename(self) -> str:
        return self.name or os.fsencode(self.path.name).decode(errors="replace")


def in_inbox(workspace: Workspace, settled_seconds: float = 0) -> list[Delivery]:
    """Files that have not changed for this long. A folder's name says which account they are for."""
    inbox = workspace.store.inbox
    found = []
    for path in files_below(inbox):
        *folders, _ = path.relative_to(inbox).parts
        stamp = _stamp(path)
        if stamp and (not settled_seconds or time.time() - stamp[1] >= settled_seconds):
            found.append(Delivery(path, Label(account=folders[0] if folders else None), from_inbox=True))
    return found


def at_paths(workspace: Workspace, paths: Iterable[Path], account: str | None) -> list[Delivery]:
    """These files, and those below these folders, apart from the books' own."""
    found = []
    books, store = workspace.folder.resolve(), workspace.store.root.resolve()
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path} does not exist.")
        if not path.is_dir():
            found.append(path)
            continue
        for file in files_below(path.resolve()):
            is_books_own = file.parent == books and file.name.startswith(("ingest.toml", "books.sqlite"))
            is_stored = file.is_relative_to(store) and not path.resolve().is_relative_to(store / "inbox")
            found += [] if is_books_own or is_stored else [file]
    return [Delivery(path, Label(account=account)) for path in found]


@dataclass(frozen=True)
class _Copy:
    """A private copy of a delivery, so that what is hashed, read and stored is the same."""

    delivery: Delivery
    path: Path
    stamp: tuple[int, float] | None
    sha256: str
    hints: Hints | None  # None for a file that is not to be read


def run(
    workspace: Workspace,
    deliveries: list[Delivery],
    progress: Progress = silent,
    keyring: Keyring | None = None,
    *,
    dry_run: bool = False,
) -> list[Arrival]:
    keyring = keyring or Keyring()
    with workspace.database.read() as connection:
        decided = decisions.load(connection) if deliveries else Decisions()
    workspace.store.sweep()
    arrivals: list[Arrival] = []
    with ExitStack() as at_the_end:
        at_the_end.callback(documents.publish_index, workspace)
        scratch = cache(lambda: at_the_end.enter_context(workspace.store.scratch()))
        with workspace.database.read() as connection:
            found = [
                _copy(connection, workspace.settings, sent, scratch, str(at), decided)
                for at, sent in enumerate(deliveries)
            ]
        copies = list(filter(None, found))
        files = [(copy.path, copy.hints) for copy in copies if isinstance(copy, _Copy) and copy.hints]
        readings = at_the_end.enter_context(
            closing(extract_files(files, keyring.given, checkers if files else tuple))
        )
        for group in _groups(copies):
            read: list[tuple[_Copy, list[Extraction]]] = []
            for copy in (copy for copy in group if isinstance(copy, _Copy)):
                progress("document_index", len(arrivals) + len(read), len(copies))
                name = copy.delivery.filename
                read.append(
                    (
                        copy,
                        keyring.unlocked(next(readings), copy.path, copy.hints, name) if copy.hints else [],
                    )
                )
            taken = iter(_take(workspace, read, decided, dry_run))
            arrivals += [next(taken) if isinstance(copy, _Copy) else copy for copy in group]
    return arrivals


def _groups(copies: list[_Copy | Arrival]) -> Iterator[list[_Copy | Arrival]]:
    """Small files share a transaction, which spares each its own waits for the disk."""
    group: list[_Copy | Arrival] = []
    size = 0
    for copy in copies:
        group.append(copy)
        size += copy.stamp[0] if isinstance(copy, _Copy) and copy.stamp else 0
        if len(group) == _GROUP_FILES or size > _GROUP_BYTES:
            yield group
            group, size = [], 0
    yield group


def _stamp(path: Path) -> tuple[int, float] | None:
    """A file's size and when it last changed. Copying can keep an old mtime, so ctime counts too."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_size, stat.st_ctime if os.name == "posix" else stat.st_mtime


def _not_stored(delivery: Delivery, error: OSError) -> Arrival:
    return Arrival(delivery.filename, None, problem=f"it could not be stored ({error.strerror or error})")


def _copy(
    connection: Connection,
    settings: Settings,
    delivery: Delivery,
    scratch: Callable[[], Path],
    name: str,
    decided: Decisions,
) -> _Copy | Arrival | None:
    """None for an inbox file that has gone, since another run has taken it."""
    stamp = _stamp(delivery.path)
    try:
        path = shutil.copyfile(delivery.path, scratch() / name)
        sha256 = sha256_of(path)
    except OSError as error:
        is_taken = delivery.from_inbox and not os.path.lexists(delivery.path)
        return None if is_taken else _not_stored(delivery, error)
    is_read = documents.find(connection, sha256) is None and delivery.label.doc_type != "filing"
    hints = hints_for(named_account(delivery.label.account, settings), None, settings, decided)
    return _Copy(delivery, path, stamp, sha256, hints if is_read else None)


def _take(
    workspace: Workspace, read: list[tuple[_Copy, list[Extraction]]], decided: Decisions, dry_run: bool
) -> list[Arrival]:
    try:
        with (
            workspace.database.rehearsal() if dry_run else workspace.database.write() as connection,
            workspace.store.filing([copy.path for copy, _ in read if copy.path.exists()]) as keep,
        ):
            keeping = (lambda *_: True) if dry_run else keep
            arrivals = [_store(connection, workspace, copy, found, decided, keeping) for copy, found in read]
    except OSError as error:
        if len(read) > 1:  # one must not hold up the rest
            return [_take(workspace, [each], decided, dry_run)[0] for each in read]
        return [_not_stored(copy.delivery, error) for copy, _ in read]
    for (copy, _), arrival in zip(read, arrivals, strict=True):
        # Only now is the copy safe. A file that changed meanwhile stays, to be taken again.
        if copy.delivery.from_inbox and not arrival.problem and _stamp(copy.delivery.path) == copy.stamp:
            copy.delivery.path.unlink(missing_ok=True)
    return arrivals


def _store(
    connection: Connection,
    workspace: Workspace,
    copy: _Copy,
    found: list[Extraction],
    decided: Decisions,
    keep: Callable[[Path, str, str], bool],
) -> Arrival:
    delivery, sha256, store = copy.delivery, copy.sha256, workspace.store
    document = documents.find(connection, sha256)
    is_new = document is None
    if document is None:
        document = _describe(workspace, delivery, sha256, found, decided)
        is_taken = documents.has_path(connection, document.stored_path)
        document = replace(
            document, stored_path=store.free_path(document.stored_path, sha256, is_indexed=is_taken)
        )
    was_lost = not is_new and store.integrity(document.stored_path, sha256) == Integrity.MISSING
    if not keep(copy.path, document.stored_path, sha256):
        problem = f"its stored copy, {document.stored_path}, has been changed. Move that aside and run again"
        return Arrival(delivery.filename, None, problem=problem)
    if is_new:
        _index(connection, document, found, copy.hints or Hints())
    elif delivery.label.account not in (None, document.account):
        _relabel(connection, document, delivery.label.account)
    if (not delivery.name and _take_over_from_session(connection, sha256)) or was_lost:
        batches.reopen(connection, batches.in_file(connection, sha256))
    return Arrival(delivery.filename, document, is_new)


def _take_over_from_session(connection: Connection, sha256: str) -> bool:
    """A file whose import was cancelled is wanted after all, if someone hands it in again."""
    session = sessions.of_document(connection, sha256)
    if session is None or session.status is not SessionStatus.CANCELLED:
        return False
    sessions.change(connection, session.id, SessionStatus.COMPLETED, is_released=True)
    return True


def _index(connection: Connection, document: Document, found: list[Extraction], hints: Hints) -> None:
    documents.add(connection, document)
    for part, extraction in enumerate(found):
        batches.add(connection, document, extraction, hints, part, len(found))


def _relabel(connection: Connection, document: Document, account: str | None) -> None:
    """Sending a file again with its account answers the query about whose it is."""
    unplaced = [batch for batch in batches.in_file(connection, document.sha256) if not batch.account]
    if unplaced:
        documents.change(connection, document.sha256, account=account)
        batches.reopen(connection, unplaced)


def _describe(
    workspace: Workspace, delivery: Delivery, sha256: str, found: list[Extraction], decided: Decisions
) -> Document:
    label = label_of_file(delivery.label, delivery.filename, found, workspace.settings, decided)
    assert label.doc_type and label.period
    return Document(
        sha256=sha256,
        original_filename=delivery.filename,
        stored_path=derive_path(label, delivery.filename),
        doc_type=label.doc_type,
        period=label.period,
        keep_until=workspace.settings.keep_until(label.period),
        source=delivery.source,
        received_at=delivery.received_at or now(),
        received_is_stated=delivery.received_at is not None,
        tax_point=label.tax_point,
        extracted=delivery.extracted or ("pending" if found else "none"),
        account=delivery.label.account,
    )
