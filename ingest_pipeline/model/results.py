"""What `Books` answers with."""

import datetime as dt
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal

from ingest_pipeline.model.extraction import Rereading
from ingest_pipeline.model.query import NOWHERE, Outcome, Place, Status


@dataclass(frozen=True, kw_only=True)
class Document:
    """A stored file, as index.json lists it."""

    sha256: str
    original_filename: str
    stored_path: str  # below documents/
    doc_type: str
    period: str
    keep_until: str  # at the least. Nothing is deleted automatically
    source: str | None = None
    received_at: str
    received_is_stated: bool = False  # by a person, and not just the time that the file was loaded
    tax_point: str | None = None
    extracted: str = "none"  # none, pending, validated or failed
    posted_ref: str | None = None
    superseded_by: str | None = None
    account: str | None = None  # named by whoever handed it in


@dataclass(frozen=True)
class Arrival:
    """What became of a file that was handed in."""

    filename: str
    document: Document | None  # None when it could not be taken; `problem` says why
    is_new: bool = False
    problem: str = ""


class Integrity(StrEnum):
    OK = "OK"
    CHANGED = "CHANGED"
    MISSING = "MISSING"
    UNINDEXED = "UNINDEXED"


@dataclass(frozen=True)
class Finding:
    """The state of one thing that `verify` looked at: a stored file, index.json or the journal."""

    state: Integrity
    subject: str


@dataclass(frozen=True, kw_only=True)
class OpenQuery:
    id: str
    code: str
    message: str  # whole: where, what, and what would settle it
    answers: tuple[str, ...] = ()  # what `resolve` takes; one in capitals stands for a value
    candidates: tuple[str, ...] = ()  # documents that would answer it
    subject: str = ""  # such as the payee
    sha256: str | None = None
    part: int = 0  # which of that file's documents
    period: str | None = None
    place: Place = NOWHERE
    fields: tuple[str, ...] = ()  # setting these would settle it


@dataclass(frozen=True, kw_only=True)
class Correction:
    """A person's reading of one row, as typed. Only what is given changes."""

    line: int
    date: dt.date | None = None
    amount: str | None = None
    balance: str | None = None
    description: str | None = None
    action: Literal["change", "add-after", "remove"] = "change"


@dataclass(frozen=True)
class Amendment:
    """A person's reading of a document's own fields, as typed: `{"gross": "120.00"}`."""

    values: dict[str, str]


Answer = str | Correction | Amendment


@dataclass(frozen=True, kw_only=True)
class BatchSummary:
    """One document found in a file. Rows read = posted + duplicate + excluded + queried + waiting."""

    sha256: str
    filename: str
    kind: str
    route: str
    account: str | None
    start: dt.date | None
    end: dt.date | None
    status: Status | None  # None until it has been validated
    set_aside: bool  # superseded, or kept as evidence only
    checks: dict[str, Outcome]
    total_minor: int
    rows_read: int
    rows_posted: int
    rows_duplicate: int
    rows_excluded: int
    rows_queried: int
    rows_waiting: int  # for a stage that has not run yet


@dataclass(frozen=True)
class Posted:
    entries: int = 0
    reversals: int = 0

    def __add__(self, other: "Posted") -> "Posted":
        return Posted(self.entries + other.entries, self.reversals + other.reversals)


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    arrivals: list[Arrival]
    batches: list[BatchSummary]  # those that this run took in or judged afresh
    posted: Posted
    queries: list[OpenQuery]  # all that are open


@dataclass(frozen=True)
class Balance:
    account: str
    code: str
    name: str
    amount_minor: int  # debit positive


@dataclass(frozen=True, kw_only=True)
class Evidence:
    document: Document
    part: int
    route: str
    checks: dict[str, Outcome]
    place: Place
    description: str  # as this document words it
    integrity: Integrity
    rereadings: tuple[Rereading, ...] = ()  # on this row of a scan
    is_settled: bool = False  # a document that the bank line pays, and not a copy of the line


@dataclass(frozen=True, kw_only=True)
class Trace:
    ref: str
    date: dt.date
    description: str
    lines: list[Balance]
    basis: str  # why it went to these accounts
    reverses: str | None = None
    reversed_by: str | None = None
    evidence: list[Evidence] = field(default_factory=list)  # the source first, then any repeats of it
    decisions: list[str] = field(default_factory=list)  # who decided what about it, and why


@dataclass(frozen=True, kw_only=True)
class JournalTotals:
    entries: int
    debits_minor: int
    credits_minor: int


@dataclass(frozen=True, kw_only=True)
class Exported:
    files: list[Path]
    entries: int
    reversals: int
