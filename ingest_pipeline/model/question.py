"""A query as the books hold it: with its dates, and with what an answer would be recorded against."""

import hashlib
from dataclasses import dataclass

from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import NOWHERE, Place


@dataclass(frozen=True, kw_only=True)
class Question:
    code: str
    message: str
    span: Span
    subjects: tuple[str, ...]
    answers: tuple[str, ...] = ()
    batch_id: int | None = None
    part: int = 0  # that batch's, in its file
    place: Place = NOWHERE
    fields: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """The same from run to run, for as long as the same thing is being asked."""
        asked = repr((self.code, self.subjects[0], self.place.line, self.place.page, self.fields))
        return "Q" + hashlib.sha256(asked.encode()).hexdigest()[:8]
