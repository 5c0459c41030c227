"""What matching has to ask a person."""

from collections.abc import Iterator, Sequence

from ingest_pipeline.accounting.matching.allocate import Matches
from ingest_pipeline.model.claims import NO_MATCH, Candidate, Claim
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span, spell
from ingest_pipeline.model.question import Question


def _told(line: Candidate, currency: str) -> str:
    amount = format_minor(abs(line.amount_minor), currency)
    return f'{amount} {"in" if line.amount_minor > 0 else "out"} on {spell(line.date)}, "{line.text}"'


def told_claim(claim: Claim, currency: str) -> str:
    amount = format_minor(abs(claim.amount_minor), currency)
    return f"{claim.kind} {claim.label} ({', '.join(filter(None, [claim.name, spell(claim.date), amount]))})"


def told_fits(ref: str, invoices: Sequence[Claim], currency: str) -> str:
    """For a line in suspense that names nobody. An equal amount alone is only a hint."""
    fitting = " or ".join(told_claim(claim, currency) for claim in invoices)
    return f" {ref} equals unpaid {fitting}. If it pays that, use `ingest match {ref} DOCUMENT` instead."


def about_matches(matches: Matches, currency: str) -> Iterator[Question]:
    for doubt in matches.doubts:
        line = doubt.line
        fitting = " or ".join(told_claim(claim, currency) for claim in doubt.claims[:5])
        meanwhile = "It is posted against the oldest" if doubt.is_posted else "It is not matched"
        is_twice = line.is_explained and not doubt.is_posted
        if is_twice:
            meanwhile = "A rule or the payee's history places it, so it may be counted twice"
        yield Question(
            code="possible-payment" if is_twice else "which-document",
            message=f"{_told(line, currency)}, could be for {fitting}. {meanwhile} until you say which.",
            span=Span(line.date, line.date),
            subjects=(line.subject, *(claim.label for claim in doubt.claims[:5])),
            answers=("DOCUMENT", NO_MATCH),
        )
    for payout, line in matches.differing:
        difference = format_minor(abs(payout.amount_minor - line.amount_minor), currency)
        message = (
            f"{told_claim(payout, currency)} is what the report adds up to, but the bank shows "
            f"{_told(line, currency)}: a difference of {difference}. Unless the report states "
            "that total itself, its sales are not posted. Send the whole report for that payout."
        )
        yield Question(
            code="payout-differs",
            message=message,
            span=Span(payout.date, payout.date),
            subjects=(payout.key, payout.party),
            answers=("post-anyway",),
        )
