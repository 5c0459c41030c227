"""What could not be proved, and the verdict on a document."""

from dataclasses import dataclass
from enum import StrEnum

# Left, top, right, bottom, measured from the page's top-left corner.
Box = tuple[float, float, float, float]

CHECKS = ("V1", "V2", "V3", "V4", "V5", "V6", "V7", "V8")


class Status(StrEnum):
    READY = "ready"
    REVIEW = "review"
    BLOCKED = "blocked"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_APPLICABLE = "not_applicable"


@dataclass(frozen=True, slots=True)
class Place:
    """Where a figure stands: a line of a file, or a page and a box on it."""

    line: int | None = None
    page: int | None = None
    box: Box | None = None

    def holds(self, page: int, box: Box) -> bool:
        """Whether the box is on the same lines of the same page."""
        return (
            page == self.page and self.box is not None and self.box[1] <= (box[1] + box[3]) / 2 <= self.box[3]
        )

    def __str__(self) -> str:
        if self.page is None:
            return f"line {self.line}" if self.line else ""
        return f"page {self.page}, row {self.line}" if self.line else f"page {self.page}"


NOWHERE = Place()


@dataclass(frozen=True, slots=True)
class Query:
    """Something for a person: `message` says what is wrong, then what would settle it."""

    code: str
    message: str
    status: Status = Status.BLOCKED
    check: str | None = None  # which of V1 to V8 this fails, if any
    place: Place = NOWHERE
    fields: tuple[str, ...] = ()  # of the document: a person settles the query by setting all of these

    def told(self, filename: str) -> str:
        where = ", ".join(filter(None, [filename, str(self.place)]))
        return f"{where}: {self.message}"


@dataclass(frozen=True, slots=True)
class Verdict:
    checks: dict[str, Outcome]
    queries: tuple[Query, ...] = ()

    @property
    def status(self) -> Status:
        statuses = {query.status for query in self.queries}
        return next((s for s in (Status.BLOCKED, Status.REVIEW) if s in statuses), Status.READY)
