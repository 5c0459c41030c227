"""Accepted invoices, payslips and reports on their way to the journal, a group at a time."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ingest_pipeline.model.claims import Claim
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry, Line
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.query import Query
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.workings import UnpostedRow

Document = TypeVar("Document", bound=Extraction)


@dataclass(frozen=True)
class Placement:
    """Where a document belongs in these books, or what must be asked first."""

    scope: str | None = None  # the group that it is posted with; None keeps it as evidence only
    summary: dict[str, Any] = field(default_factory=dict)  # what posting needs besides the document
    queries: tuple[Query, ...] = ()
    account: str | None = None  # shown beside it


@dataclass
class Worked:
    """What a group of papers comes to."""

    entries: list[Entry] = field(default_factory=list)
    unposted: list[UnpostedRow] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    # By claim key, the entries that only the bank can prove. They are held if the bank shows otherwise.
    behind: dict[str, list[Entry]] = field(default_factory=dict)

    def without(self, disputed: Iterable[str]) -> "Worked":
        held = {entry for key in disputed for entry in self.behind.get(key, ())}
        rows = {UnpostedRow(e.date, e.acceptance_id or 0, e.position or 0, "queried") for e in held}
        return replace(
            self, entries=[e for e in self.entries if e not in held], unposted=[*self.unposted, *rows]
        )


def netted(lines: Iterable[Line]) -> tuple[Line, ...]:
    """One line for each account, and none for nothing."""
    totals: dict[str, int] = defaultdict(int)
    for account, amount in lines:
        totals[account] += amount
    return tuple((account, amount) for account, amount in totals.items() if amount)


def once_each(
    papers: Iterable[Paper[Document]],
    worked: Worked,
    decided: Decisions,
    *,
    identity: Callable[[Document], Hashable],
    figures: Callable[[Document], Hashable],
    told: Callable[[Document], str],
    merit: Callable[[Document], int] = lambda _: 0,
) -> list[Paper[Document]]:
    """V7: the papers to post. A copy is a duplicate; one with other figures waits to be confirmed.

    A confirmed correction stands, or else the first to arrive. Of its copies, that with most `merit` posts.
    """
    versions: dict[Hashable, dict[Hashable, list[Paper[Document]]]] = defaultdict(lambda: defaultdict(list))
    for paper in sorted(papers, key=lambda paper: (not paper.is_correction, paper.batch_id)):
        versions[identity(paper.document)][figures(paper.document)].append(paper)
    kept = []
    for by_figures in versions.values():
        standing = next(iter(by_figures.values()))[0]
        for copies in by_figures.values():
            best = max(copies, key=lambda paper: merit(paper.document))
            pair = pair_subject(copies[0], standing)
            if copies[0] is standing or decided.value(Topic.HELD_ROW, pair) == "different":
                kept.append(best)
                worked.unposted += [repeat_of(best, paper) for paper in copies if paper is not best]
                continue
            worked.questions.append(about_correction(copies[0], standing, told))
            worked.unposted += [UnpostedRow(p.span.start, p.acceptance_id, 0, "queried") for p in copies]
    return kept


def pair_subject(paper: Paper[Extraction], standing: Paper[Extraction]) -> str:
    return f"{paper.subject}={standing.subject}"


def replaced_in(pair: str) -> tuple[str, str]:
    """The subject of a pair's standing document, and its file's hash."""
    subject = pair.partition("=")[2]
    return subject, subject.partition(":")[0]


def about_correction(
    paper: Paper[Document], standing: Paper[Document], told: Callable[[Document], str]
) -> Question:
    message = (
        f"{told(paper.document)} is not posted, because {standing.filename} is already "
        f"{told(standing.document)}. Is this a correction that replaces it, or a different document?"
    )
    answers = "replaces", "different", "set-aside"
    return paper.question("possible-correction", message, *answers, about=pair_subject(paper, standing))


def repeat_of(posted: Paper[Extraction], copy: Paper[Extraction]) -> UnpostedRow:
    return UnpostedRow(copy.span.start, copy.acceptance_id, 0, "duplicate", posted.acceptance_id, 0)
