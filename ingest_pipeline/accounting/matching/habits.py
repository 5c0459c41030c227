"""Lines that a rule or the payee's history would post as a cost or a sale, though a document is unpaid.

Such a line may pay that document, and would then count twice. It may as well be a standing charge that never
has one. The party's other unmatched lines tell which. Only those within the document's reach are heeded,
because whether any others are known to be the party's depends on the order of arrival.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate

from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.model.claims import Candidate, Claim, Naming
from ingest_pipeline.model.period import Span

PREPAID_DAYS = 60
_MOST_INSTALMENTS = 12
_MOST_SHARES = 4
_NEAR = 0.02


def is_near(line: Candidate, owed: int) -> bool:
    return abs(line.amount_minor - owed) <= abs(owed) * _NEAR


def is_share(line: Candidate, owed: int) -> bool:
    """A half, a third or a quarter, as deposits and instalments are."""
    return any(abs(line.amount_minor * shares - owed) < shares for shares in range(2, _MOST_SHARES + 1))


def _count(days: Sequence[date], span: Span) -> int:
    return bisect_right(days, span.end) - bisect_left(days, span.start)


def _before(claim: Claim, line: Candidate) -> Span:
    return Span(claim.reach.start, min(claim.date, line.date) - timedelta(1))


class Habits:
    def __init__(self, unmatched: Sequence[Candidate], declined: Sequence[Candidate]) -> None:
        """Both are one party's, in date order. A person has said that the `declined` match nothing."""
        self._lines = [line for line in unmatched if line.is_explained and line.naming == Naming.FULLY]
        self._days = [line.date for line in self._lines]
        self._days_by_amount: dict[int, list[date]] = defaultdict(list)
        for line in self._lines:
            self._days_by_amount[line.amount_minor].append(line.date)
        self._declined = declined

    def instalments(self, claim: Claim, owed: int) -> list[Candidate]:
        """Lines in a row that come to just what is owed, unless such amounts are paid at other times too."""
        for since in (claim.date, claim.date - timedelta(PREPAID_DAYS)) if self._lines else ():
            first = bisect_left(self._days, max(since, claim.reach.start))
            run = self._lines[first : first + _MOST_INSTALMENTS]
            totals = list(accumulate(line.amount_minor for line in run))
            run = run[: totals.index(owed) + 1] if owed in totals else []
            counts = Counter(line.amount_minor for line in run)
            if (
                run
                and all(line.amount_minor * owed > 0 and claim.reach.holds(line.date) for line in run)
                and all(_count(self._days_by_amount[a], claim.reach) == n for a, n in counts.items())
                and not self._is_closed(claim, run[0])
            ):
                return run
        return []

    def pays_part(self, line: Candidate, claim: Claim, owed: int) -> bool:
        """Nearly all of it, or else a fair part, if the party was not being paid without invoices before."""
        if is_near(line, owed):
            return not (self._is_standing(line, claim) or self.is_declined(line, claim))
        is_large = abs(line.amount_minor) * _MOST_INSTALMENTS >= abs(claim.amount_minor)
        return is_large and not (_count(self._days, _before(claim, line)) or self._is_closed(claim, line))

    def may_pay_part(self, line: Candidate, claim: Claim, owed: int) -> bool:
        is_early = claim.kind == "invoice" and line.date < claim.date
        is_likely = is_share(line, owed) or not (is_early or self._is_standing(line, claim))
        return line.amount_minor * owed > 0 and is_likely and not self._is_closed(claim, line)

    def is_declined(self, line: Candidate, claim: Claim) -> bool:
        """A person has said so of a line just like it."""
        return any(
            other.amount_minor == line.amount_minor
            and claim.reach.holds(other.date)
            and payee_of(other.text) == payee_of(line.text)
            for other in self._declined
        )

    def _is_closed(self, claim: Claim, line: Candidate) -> bool:
        """Once a person has declined one line, the document is not offered the party's others."""
        since = min(claim.date, line.date)
        return self.is_declined(line, claim) or any(
            other.naming == Naming.FULLY and since <= other.date and claim.reach.holds(other.date)
            for other in self._declined
        )

    def _is_standing(self, line: Candidate, claim: Claim) -> bool:
        """The same amount was paid before there was this document to pay."""
        return _count(self._days_by_amount[line.amount_minor], _before(claim, line)) > 0
