"""An accepted invoice, payslip or report, with what posting needs to know about it."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.question import Question

Document_co = TypeVar("Document_co", bound=Extraction, covariant=True)


@dataclass(frozen=True)
class Paper(Generic[Document_co]):
    acceptance_id: int
    batch_id: int
    subject: str  # names the document in a decision
    filename: str
    span: Span
    summary: dict[str, Any]
    document: Document_co
    is_correction: bool = False  # a person has said that it replaces another

    def question(self, code: str, message: str, *answers: str, about: str | None = None) -> Question:
        return Question(
            code=code,
            message=f"{self.filename}: {message}",
            span=self.span,
            subjects=(about or self.subject,),
            answers=answers,
            batch_id=self.batch_id,
            place=self.document.at(0)[0],
        )
