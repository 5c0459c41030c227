"""Passwords for locked files. They live for one call, in memory, and are kept apart from the stored Hints."""

from collections.abc import Callable
from pathlib import Path

from ingest_pipeline.extraction.files import extract_files
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.reading.errors import LOCKED

# The password, or a function that is given a locked file's name and answers with one, or with None.
Password = str | Callable[[str], str | None] | None

_TRIES = 3


def is_locked(found: list[Extraction]) -> bool:
    return any(query.code == LOCKED for extraction in found for query in extraction.queries)


def _read(path: Path, hints: Hints, password: str | None) -> list[Extraction]:
    [found] = extract_files([(path, hints)], password)
    return found


class Keyring:
    def __init__(self, password: Password = None) -> None:
        self.given = password if isinstance(password, str) else None
        self._ask = password if callable(password) else None
        self._answers: list[str] = []  # a bank tends to use one for all its statements

    def __bool__(self) -> bool:
        return bool(self.given or self._ask)

    @property
    def has_password(self) -> bool:
        return bool(self.given or self._answers)

    def read(self, path: Path, hints: Hints, name: str) -> list[Extraction]:
        return self.unlocked(_read(path, hints, self.given), path, hints, name)

    def unlocked(self, found: list[Extraction], path: Path, hints: Hints, name: str) -> list[Extraction]:
        """`found`, unless the file was locked: then it is read with earlier answers, and then new ones."""
        for answer in self._answers:
            if is_locked(found) and not is_locked(again := _read(path, hints, answer)):
                return again
        for _ in range(_TRIES):
            if not (is_locked(found) and self._ask and (typed := self._ask(name))):
                break
            found = _read(path, hints, typed)
            self._answers += [] if is_locked(found) else [typed]
        return found
