"""The validation contract: one verdict for each document."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ingest_pipeline.model.extraction import MODEL_NO_HELP, Extraction
from ingest_pipeline.model.query import CHECKS, NOWHERE, Outcome, Query, Status, Verdict
from ingest_pipeline.validation.errors import Uncheckable

# Raise this when a check changes, so that stored verdicts are made again.
CONTRACT_VERSION = 5

# From documents of one kind to the parts of each one's verdict.
Checker = Callable[[Sequence[Any]], list[list[Verdict]]]


def _one_by_one(check: Callable[[Any], list[Verdict]]) -> Checker:
    return lambda documents: list(map(check, documents))


@cache
def checkers() -> dict[str, Checker]:
    """By kind. Loading pandera is most of a short run, so it waits until there is something to check."""
    from ingest_pipeline.validation.gate import warm_up
    from ingest_pipeline.validation.invoice import check_invoices
    from ingest_pipeline.validation.payslip import check_payslips
    from ingest_pipeline.validation.settlement import check_settlement
    from ingest_pipeline.validation.statement.checks import check_statement
    from ingest_pipeline.validation.trial_balance import check_trial_balance

    warm_up()
    return {
        "statement": _one_by_one(check_statement),
        "trial_balance": _one_by_one(check_trial_balance),
        "invoice": check_invoices,
        "receipt": check_invoices,
        "payslip": check_payslips,
        "settlement": _one_by_one(check_settlement),
    }


def validate(extraction: Extraction) -> Verdict:
    """Run every check that applies, and add what they find to the reader's own queries."""
    return validate_many([extraction])[0]


def validate_many(extractions: Sequence[Extraction]) -> list[Verdict]:
    """The same verdicts as one at a time, and far sooner for small documents."""
    kinds = defaultdict(list)
    for extraction in extractions:
        kinds[extraction.kind].append(extraction)
    parts = {kind: iter(_check(documents)) for kind, documents in kinds.items()}
    return [_verdict(extraction, next(parts[extraction.kind])) for extraction in extractions]


def _verdict(extraction: Extraction, parts: list[Verdict]) -> Verdict:
    checks = dict.fromkeys(CHECKS, Outcome.NOT_APPLICABLE)
    found: list[Query] = []
    for part in parts:
        checks |= part.checks
        found += part.queries
    checks |= {query.check: Outcome.FAILED for query in (*extraction.queries, *found) if query.check}
    # The reader can quote a cell that it could not read, so its query for that row is the better one.
    explained = {query.place for query in extraction.queries if query.status is Status.BLOCKED} - {NOWHERE}
    queries = (*extraction.queries, *(q for q in found if q.place not in explained))
    return Verdict(checks, queries if any(query.code != MODEL_NO_HELP for query in queries) else ())


def _check(documents: list[Extraction]) -> list[list[Verdict]]:
    """Of documents that are all of one kind."""
    try:
        return checkers().get(documents[0].kind, _one_by_one(_unknown))(documents)
    except Uncheckable as error:
        if len(documents) > 1:  # one must not hold up the rest
            return [parts for document in documents for parts in _check([document])]
        message = f"what was read could not be checked ({error}). Send the document in another format."
        return [[Verdict({}, (Query("uncheckable", message),))]]


def _unknown(extraction: Extraction) -> list[Verdict]:
    if extraction.queries:
        return []
    message = "this is not a kind of document that can be posted. Send a bank's export, such as CSV or OFX."
    return [Verdict({}, (Query("unknown-kind", message),))]
