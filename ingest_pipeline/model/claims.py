"""What documents expect to see on the bank, the lines that may settle them, and the matches between."""

import datetime as dt
from enum import IntEnum
from typing import Literal, NamedTuple

from ingest_pipeline.model.period import Span

ClaimKind = Literal["invoice", "receipt", "pay", "payout"]

# How many days before and after its own date each kind may be seen on the bank.
REACH: dict[str, tuple[int, int]] = {
    "invoice": (120, 550),
    "receipt": (2, 7),
    "pay": (10, 60),
    "payout": (3, 7),
}

RECEIPTS = "receipt:"  # starts the party of all receipts for one amount
ALSO = ", also "  # parts the names of a party whose copies of one invoice bear several
NO_MATCH = "no-match"


class Claim(NamedTuple):
    party: str  # claims and lines are matched within one party at a time
    key: str  # names it in a decision, and outlives a better copy of its document
    kind: ClaimKind
    date: dt.date
    amount_minor: int  # as the bank would show it: negative for what the company pays
    account: str  # where it waits to be settled
    name: str  # of the supplier, customer, employee or platform
    reference: str  # such as the invoice's number; may be empty
    acceptance_id: int
    label: str  # what a person calls it: the reference, or else the start of the document's hash
    is_estimate: bool = False  # converted from another currency, so the bank's figure will differ
    due: dt.date | None = None

    @property
    def reach(self) -> Span:
        before, after = REACH[self.kind]
        return Span(self.date - dt.timedelta(before), self.date + dt.timedelta(after))


class Naming(IntEnum):
    """How plainly a bank line names a party."""

    NOT_AT_ALL = 0
    LOOSELY = 1
    FULLY = 2


class Candidate(NamedTuple):
    """A bank line that may settle some of one party's claims."""

    scope: str
    date: dt.date
    acceptance_id: int
    position: int
    party: str
    amount_minor: int  # before any fee
    text: str
    subject: str  # names it in a decision
    naming: int
    is_explained: bool  # a rule or the payee's history would place it otherwise
    chosen: str  # the keys of the claims that a person matched it to, one a line, or NO_MATCH


class Allocation(NamedTuple):
    """Part of a bank line, put against a claim."""

    scope: str
    date: dt.date
    acceptance_id: int
    position: int
    party: str
    claim_key: str  # empty for money paid on account
    account: str
    amount_minor: int
    basis: str
