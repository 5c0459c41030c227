"""The documents folder. Originals are kept byte for byte, and nothing in it is overwritten."""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from ingest_pipeline.model.results import Integrity

INDEX = "index.json"
_FLUSHED_AT_ONCE = 16
_ABANDONED_SECONDS = 7 * 24 * 3600
_UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".tmp")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_below(folder: Path) -> list[Path]:
    """Files that a person would see, without system files and unfinished downloads."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [
            Path(parent, name)
            for name in sorted(names)
            if not name.startswith((".", "~$"))
            and not name.lower().endswith(_UNFINISHED)
            and name.lower() not in _SYSTEM_FILES
        ]
    return found


def _flush(path: Path) -> None:
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class DocumentStore:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.inbox = root / "inbox"
        self.inbox.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder on the store's own disk, so that a move out of it is atomic."""
        folder = self.root / ".incoming" / uuid.uuid4().hex
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @staticmethod
    def upload_path(sha256: str) -> str:
        """Where an upload waits until it has been read, and so can be filed."""
        return f".uploads/{sha256}"

    def free_path(self, wanted: str, sha256: str, *, is_indexed: bool) -> str:
        """`wanted`, unless another document has it. A copy left by an interrupted run is adopted."""
        if not is_indexed and self.integrity(wanted, sha256) != Integrity.CHANGED:
            return wanted
        path = PurePosixPath(wanted)
        return str(path.with_stem(f"{path.stem}-{sha256[:12]}"))

    @contextmanager
    def filing(self, copies: Sequence[Path]) -> Iterator[Callable[[Path, str, str], bool]]:
        """Gives `keep(copy, stored_path, sha256)`, which says whether the right bytes are now there.

        It fills only an empty place. What it kept is on the disk by the end of the block. Flushing
        many files side by side costs little more than flushing one.
        """
        folders = set()

        def keep(copy: Path, stored_path: str, sha256: str) -> bool:
            found, target = self.integrity(stored_path, sha256), self.root / stored_path
            if found == Integrity.MISSING:
                target.parent.mkdir(parents=True, exist_ok=True)
                copy.replace(target)
                folders.add(target.parent)
            return found != Integrity.CHANGED

        with ThreadPoolExecutor(_FLUSHED_AT_ONCE) as threads:
            list(threads.map(_flush, copies))
            yield keep
            list(threads.map(_flush, folders))

    def sweep(self) -> None:
        """Remove the working copies that a killed run left behind. Their originals were never touched."""
        for folder in (self.root / ".incoming").glob("*"):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(folder)

    def integrity(self, stored_path: str, sha256: str) -> Integrity:
        path = self.root / stored_path
        if not path.is_file():
            return Integrity.MISSING
        return Integrity.OK if sha256_of(path) == sha256 else Integrity.CHANGED

    def stored_paths(self) -> set[str]:
        paths = {path.relative_to(self.root).as_posix() for path in files_below(self.root)}
        return {path for path in paths if path != INDEX and not path.startswith("inbox/")}

    def replace_index(self, text: str) -> None:
        with written_atomically(self.root / INDEX) as path:
            path.write_text(text, encoding="utf-8")


@contextmanager
def written_atomically(target: Path) -> Iterator[Path]:
    """A path to write to, which replaces `target` only if all goes well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield temporary
        _flush(temporary)
        temporary.replace(target)
        _flush(target.parent)
    finally:
        temporary.unlink(missing_ok=True)
