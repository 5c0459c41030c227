"""A whole set of books in one zip archive: settings, documents, index and database, with every hash."""

import hashlib
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.period import now
from ingest_pipeline.settings.file import FILENAME as SETTINGS
from ingest_pipeline.storage import database, documents, ledger
from ingest_pipeline.storage.copying import copy_tables
from ingest_pipeline.storage.database import Database
from ingest_pipeline.storage.files import INDEX, files_below, written_atomically
from ingest_pipeline.storage.workspace import Workspace

MANIFEST = "manifest.json"
FORMAT = 1


def back_up(workspace: Workspace, out: Path) -> int:
    """How many documents it holds. They never change once stored, so a snapshot of the database fixes all."""
    if out.exists():
        raise Refused(f"{out} already exists. A backup never overwrites another.")
    store, hashes = workspace.store, {}
    with (
        store.scratch() as scratch,
        written_atomically(out) as path,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        # Before the snapshot: a file that is filed meanwhile is then in one or the other.
        for name, file in _unfiled(workspace):
            if sha256 := _pack(archive, name, file):
                hashes[name] = sha256
        with Database(scratch, local=True) as copy:
            copy_tables(workspace.database, copy)
            with copy.read() as connection:
                _require_unaltered(ledger.first_altered(connection))
                listed = documents.listed(connection)
                (scratch / INDEX).write_text(documents.index_text(connection), encoding="utf-8")
        for document in listed:
            name = f"documents/{document.stored_path}"
            hashes[name] = document.sha256
            if _pack(archive, name, workspace.folder / name) != document.sha256:
                raise Refused(f"{name} is missing or changed, so nothing was written. Run `ingest verify`.")
        for name in (f"documents/{INDEX}", database.FILENAME):
            hashes[name] = _pack(archive, name, scratch / PurePosixPath(name).name) or ""
        archive.writestr(
            MANIFEST, json.dumps({"format": FORMAT, "made_at": now(), "sha256": hashes}, indent=1)
        )
    return len(listed)


def _unfiled(workspace: Workspace) -> Iterator[tuple[str, Path]]:
    store, folder = workspace.store, workspace.folder
    uploads = store.root / store.upload_path("")
    for file in (
        folder / SETTINGS,
        *folder.glob("providers/*.toml"),
        *files_below(store.inbox),
        *uploads.glob("*"),
    ):
        yield file.relative_to(folder).as_posix(), file


def _pack(archive: zipfile.ZipFile, name: str, path: Path) -> str | None:
    """The hash of the very bytes that went in."""
    digest = hashlib.sha256()
    try:
        source = path.open("rb")
    except FileNotFoundError:
        return None
    with source, archive.open(name, "w", force_zip64=True) as member:
        while block := source.read(1 << 20):
            digest.update(block)
            member.write(block)
    return digest.hexdigest()


def _require_unaltered(entry_id: int | None) -> None:
    if entry_id:
        raise Refused(f"The journal has been altered, from entry {entry_id}. Go back to an earlier backup.")


def restore(archive_path: Path, folder: Path) -> None:
    """Into a folder and a database with no books. Nothing is put in place until all is verified."""
    kept = [folder / SETTINGS, folder / database.FILENAME, *files_below(folder / "documents")]
    if taken := next((path for path in kept if path.exists()), None):
        raise Refused(
            f"{taken} is in the way. Restore into an empty folder: existing books are never overwritten."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".restoring-") as temporary:
        unpacked = Path(temporary)
        try:
            with zipfile.ZipFile(archive_path) as archive:
                _unpack(archive, unpacked)
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            LookupError,
            ValueError,
            TypeError,
            NotImplementedError,
        ):
            raise Refused(f"{archive_path} is damaged, or is not a backup of a set of books.") from None
        with Database(unpacked, local=True) as saved:
            with saved.read() as connection:
                _require_unaltered(ledger.first_altered(connection))
            if is_external := bool(os.environ.get(database.URL_VARIABLE)):
                with Database(folder) as target:
                    copy_tables(saved, target)
        if is_external:
            (unpacked / database.FILENAME).unlink()
        # The settings go last, since they are what makes a folder a set of books.
        for file in sorted(
            (path for path in unpacked.rglob("*") if path.is_file()), key=lambda p: p.name == SETTINGS
        ):
            target_path = folder / file.relative_to(unpacked)
            target_path.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target_path)


def _unpack(archive: zipfile.ZipFile, folder: Path) -> None:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise Refused("This backup was written by a newer version of ingest-pipeline. Upgrade to restore it.")
    hashes = manifest["sha256"]
    if not {SETTINGS, database.FILENAME} <= hashes.keys() or set(archive.namelist()) != {*hashes, MANIFEST}:
        raise ValueError
    if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(folder).free:
        raise Refused("There is not enough room on the disk to restore this backup.")
    for name, sha256 in hashes.items():
        path = folder / name
        is_ours = name in (SETTINGS, database.FILENAME) or name.startswith(("documents/", "providers/"))
        if (
            not is_ours
            or ".." in PurePosixPath(name).parts
            or not path.resolve().is_relative_to(folder.resolve())
        ):
            raise ValueError
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(name) as member, path.open("xb") as file:
            shutil.copyfileobj(member, file)
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                raise Refused(f"{name} in the backup does not match its hash. Nothing was restored.")
