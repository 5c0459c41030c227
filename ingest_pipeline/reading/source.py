"""A file, and the cheap looks at it from which its format is recognised."""

import lzma
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from ingest_pipeline.reading import limits
from ingest_pipeline.reading.errors import damaged

BOM = "\ufeff"
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the last fits any bytes
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_PDF = re.compile(rb"(?:^|[\r\0])(?:\xef\xbb\xbf)?\s*%PDF-", re.MULTILINE)
# zipfile also raises the built-in ones: for a version or method that it lacks, a bad name, or a bad offset.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)
_BLOCK_BYTES = 1 << 20
_HEAD_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class Source:
    path: Path
    password: str | None = field(default=None, repr=False)

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size

    @cached_property
    def magic(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(1024)

    @property
    def is_pdf(self) -> bool:
        """Some banks' servers put blank lines or headers in front of it, which viewers allow."""
        return _PDF.search(self.magic) is not None

    @cached_property
    def members(self) -> dict[str, int]:
        """The unpacked size of each file in a zip container; none for any other file."""
        if not self.magic.startswith(b"PK\x03\x04"):
            return {}
        with self._container() as container:
            unpacked = sum(member.file_size for member in container.infolist())
            limits.require_within(unpacked, limits.MAX_UNPACKED_BYTES, "bytes once unpacked")
            return {member.filename: member.file_size for member in container.infolist()}

    def unpacked(self, member: str) -> Iterator[bytes]:
        with self._container() as container, container.open(member) as file:
            while block := file.read(_BLOCK_BYTES):
                yield block

    @contextmanager
    def _container(self) -> Iterator[zipfile.ZipFile]:
        with self.path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as container:
                    yield container
            except _ZIP_FAULTS as error:
                raise damaged("this workbook, document or archive is cut short or damaged") from error

    @cached_property
    def encoding(self) -> str:
        # Rows of figures look like noise to the library, so it is left to judge by what decodes.
        data = self.path.read_bytes()
        matches = from_bytes(data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=_ENCODINGS)
        return matches[0].encoding

    @cached_property
    def head(self) -> str:
        """How the text starts; empty when the file is not text."""
        with self.open() as file:
            head = file.read(_HEAD_CHARACTERS).replace(BOM, "").rstrip("\0\x1a")
        is_binary = len(_CONTROL.findall(head)) > 4 + len(head) // 50  # text can hold a stray one
        return "" if is_binary else head

    def open(self) -> TextIO:
        """The text as a stream, with every kind of line ending as a newline."""
        return self.path.open(encoding=self.encoding, errors="replace")

    def text(self) -> str:
        limits.require_holdable(self.size)
        with self.open() as file:
            return file.read().replace(BOM, "")
