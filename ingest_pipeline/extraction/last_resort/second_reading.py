"""When a model is asked, and what its answer may change.

The page can show that a figure is printed, and a sum that some figures agree. Neither shows that a model
chose the right ones, or was not told which to choose by the document. So its reading is never `ready`.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ingest_pipeline.extraction.last_resort import answers, papers, service, statements
from ingest_pipeline.extraction.last_resort.errors import NoHelp
from ingest_pipeline.extraction.last_resort.printed import Printed
from ingest_pipeline.model.extraction import BY_MODEL, MODEL_NO_HELP, NOT_FOR_POSTING, Extraction
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.query import Outcome, Query, Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.source import Source
from ingest_pipeline.settings import ModelSettings

PRINTED_ROUTES = ("pdf-text", "pdf-ocr", "image")
MAX_PAGES, MAX_CHARACTERS = 20, 60_000

_NEVER_SENT = (MODEL_NO_HELP, NOT_FOR_POSTING, "missing-page", "blank-pages")
_SUMS = ("V1", "V2", "V5", "V6")

Validate = Callable[[Extraction], Verdict]


def second_reading(own: Extraction, path: Path, model: ModelSettings, validate: Validate) -> Extraction:
    """For a file's only document: the model's reading, or `own`, with a note if the model was no help."""
    if own.route not in PRINTED_ROUTES or own.amended or not _is_unproved(verdict := validate(own)):
        return own
    try:
        printed = _printed(path)
        if printed is None:
            return own
        answer = answers.parse(service.ask(model, answers.INSTRUCTIONS, printed.text))
        found = _on_the_page(answer, printed, own.route + BY_MODEL)
        _require_no_less(found, own, verdict)
        if failed := validate(found).queries:
            raise NoHelp(f"its reading did not pass the checks ({failed[0].code})")
    except NoHelp as reason:
        message = f"the model was no help: {reason}. The reading made without it stands."
        return replace(own, queries=(*own.queries, Query(MODEL_NO_HELP, message, Status.REVIEW)))
    return replace(found, queries=(_for_review(own, verdict),))


def _is_unproved(verdict: Verdict) -> bool:
    codes = {query.code for query in verdict.queries}
    return codes.isdisjoint(_NEVER_SENT) and (verdict.status is Status.BLOCKED or "unproved" in codes)


def _printed(path: Path) -> Printed | None:
    """No password is passed on, so the text of a locked file is never sent, even once it has been opened."""
    from ingest_pipeline.reading.pdf import read_pages
    from ingest_pipeline.reading.scans import read_image_file

    source = Source(path)
    try:
        pages = list(islice((read_pages if source.is_pdf else read_image_file)(source), MAX_PAGES + 1))
        printed = Printed(pages)
    except (Unreadable, OSError):
        return None
    except Exception as error:  # one file, however odd, must not hold up the rest
        raise NoHelp(f"the pages could not be read for it ({type(error).__name__})") from None
    if len(pages) > MAX_PAGES or len(printed.text) > MAX_CHARACTERS:
        raise NoHelp(f"nothing over {MAX_PAGES} pages or {MAX_CHARACTERS:,} characters is sent")
    return printed if printed.text else None


def _on_the_page(answer: answers.Answer, printed: Printed, route: str) -> Extraction:
    if isinstance(answer, answers.InvoiceAnswer):
        return papers.invoice(answer, printed, route)
    if isinstance(answer, answers.PayslipAnswer):
        return papers.payslip(answer, printed, route)
    return statements.statement(answer, printed, route)


def _require_no_less(found: Extraction, own: Extraction, verdict: Verdict) -> None:
    """A sum that failed may not be mended by changing what it must come to, or by leaving part of it out."""
    if all(verdict.checks[check] is not Outcome.FAILED for check in _SUMS):
        return
    (totals, count), (new_totals, new_count) = _outline(own), _outline(found)
    if new_count < count or any(v is not None and new_totals.get(k) != v for k, v in totals.items()):
        raise NoHelp("it made the document add up by changing a total or leaving out a line")


def _outline(document: Extraction) -> tuple[dict[str, int | None], int]:
    """The totals that the rest must come to, and the number of lines."""
    if isinstance(document, Invoice):
        return {"gross": document.gross_minor}, len(document.items_minor)
    if isinstance(document, Payslip):
        return {"net pay": document.net_minor}, sum(line.side == "payment" for line in document.lines)
    if isinstance(document, Statement):
        return {"opening": document.opening_minor, "closing": document.closing_minor}, len(document.rows)
    return {}, 0


def _for_review(own: Extraction, verdict: Verdict) -> Query:
    message = (
        "a model read this. Its figures are on the page and no check fails, but nothing proves that it chose "
        "the right ones. Check them against the page, then accept or correct them."
    )
    if own.kind != Extraction.kind:
        gravest = min(verdict.queries, key=lambda query: (query.check not in _SUMS, query.status))
        message += f" Without the model, the query was: {gravest.message}"
    return Query("model-reading", message, Status.REVIEW)
