"""The validation contract: one verdict for each document."""

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.query import CHECKS, NOWHERE, Outcome, Query, Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.validation.gate import Uncheckable
from ingest_pipeline.validation.statement.checks import check_statement

# Raise this when a check changes, so that stored verdicts are made again.
CONTRACT_VERSION = 2


def validate(extraction: Extraction) -> Verdict:
    """Run every check that applies, and add what they find to the reader's own queries."""
    checks = dict.fromkeys(CHECKS, Outcome.NOT_APPLICABLE)
    found: list[Query] = []
    for part in _check(extraction):
        checks |= part.checks
        found += part.queries
    checks |= {query.check: Outcome.FAILED for query in (*extraction.queries, *found) if query.check}
    # The reader can quote a cell that it could not read, so its query for that row is the better one.
    explained = {query.place for query in extraction.queries if query.status is Status.BLOCKED} - {NOWHERE}
    return Verdict(checks, (*extraction.queries, *(q for q in found if q.place not in explained)))


def _check(extraction: Extraction) -> list[Verdict]:
    try:
        if isinstance(extraction, Statement):
            return check_statement(extraction)
    except Uncheckable as error:
        message = f"what was read could not be checked ({error}). Send the document in another format."
        return [Verdict({}, (Query("uncheckable", message),))]
    if extraction.queries:
        return []
    message = "this is not a kind of document that can be posted. Send a bank's export, such as CSV or OFX."
    return [Verdict({}, (Query("unknown-kind", message),))]
