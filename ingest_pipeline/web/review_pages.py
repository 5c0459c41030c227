"""The front page, queries and imports."""

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse, Response
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.results import Amendment, Answer, Correction, OpenQuery
from ingest_pipeline.model.sessions import Resolution, SessionStatus
from ingest_pipeline.web.rendering import page
from ingest_pipeline.web.shared import OpenBooks
from ingest_pipeline.web.sources import figure_in_doubt, show, twin_of

router = APIRouter()

_LISTED = 50
_UNFINISHED = (SessionStatus.PENDING, SessionStatus.PROCESSING, SessionStatus.PREVIEW, SessionStatus.FAILED)
Line = Annotated[int | None, Query(ge=1, lt=2**31)]


class Reply(BaseModel, extra="allow"):
    """One of a query's forms. A field or a cell counts only where it differs from its `was_` twin."""

    action: Literal["answer", "change", "add-after", "remove", "amend"] = "answer"
    answer: str = ""
    rule: str = ""
    line: int = 0
    shown: int = Field(0, ge=0, lt=2**31)  # the row that the page had open
    password: str = ""
    why: str = ""
    who: str = ""

    def changed(self) -> dict[str, str]:
        typed = {name: str(value).strip() for name, value in (self.model_extra or {}).items()}
        names = (name.removeprefix("set_") for name in typed if name.startswith("set_"))
        is_new_row = self.action == "add-after"
        return {
            n: typed[f"set_{n}"]
            for n in names
            if typed[f"set_{n}"] != ("" if is_new_row else typed.get(f"was_{n}", ""))
        }

    def typed(self) -> dict[str, str]:
        """What to put back in the form after a refusal."""
        return {"action": self.action, "answer": self.answer, "why": self.why, **self.changed()}

    def decision(self) -> Answer:
        if self.action == "answer":
            return self.answer.strip()
        changed = self.changed()
        if self.action == "amend":
            if not changed:
                raise BadInput("Change a field first.")
            return Amendment(changed)
        if not changed and self.action != "remove":
            raise BadInput("Change what was read wrongly first.")
        try:
            day = date.fromisoformat(changed["date"]) if "date" in changed else None
        except ValueError:
            raise BadInput("Write the date as YYYY-MM-DD.") from None
        texts = {name: changed.get(name) for name in ("amount", "balance", "description")}
        return Correction(line=self.line, date=day, action=self.action, **texts)


@router.get("/")
def front(books: OpenBooks, until: str | None = None) -> Response:
    return page(
        "front.html",
        books.settings.company,
        overview=books.overview(until),
        chart=books.settings.chart,
        queries=_in_order(books.queries()),
        sessions=books.imports.listed(*_UNFINISHED)[::-1][:_LISTED],
        most=_LISTED,
    )


def _in_order(queries: list[OpenQuery]) -> list[OpenQuery]:
    """A document's queries stay together, a row's first: mending the row often settles the totals."""
    first: dict[str, int] = {}
    return sorted(queries, key=lambda q: (first.setdefault(q.sha256 or q.id, len(first)), not q.place.line))


def _query_page(
    books: Books,
    query_id: str,
    number: int | None,
    line: int | None,
    problem: str = "",
    given: Reply | None = None,
) -> Response:
    queries = _in_order(books.queries())
    at = next((at for at, query in enumerate(queries) if query.id == query_id), None)
    if at is None:
        return RedirectResponse("/", 303)
    query = queries[at]
    spot = books.spot(query.sha256, query.part, query.place, line) if query.sha256 else None
    figure = figure_in_doubt(query, spot) if spot else ""
    return page(
        "query.html",
        books.settings.company,
        422 if problem else 200,
        query=query,
        shown=spot and show(books, spot, number, figure),
        twin=twin_of(books, query),
        figure=figure,
        typed=given.typed() if given else {},
        position=(at + 1, len(queries)),
        previous=queries[at - 1],
        following=queries[(at + 1) % len(queries)],
        accounts=[
            a for a in books.settings.chart.values() if a.has_statements == (query.code == "unknown-account")
        ],
        problem=problem,
    )


@router.get("/queries/{query_id}")
def query(books: OpenBooks, query_id: str, page: int | None = None, line: Line = None) -> Response:
    return _query_page(books, query_id, page, line)


@router.post("/queries/{query_id}")
def reply(books: OpenBooks, query_id: str, given: Annotated[Reply, Form()]) -> Response:
    before = _in_order(books.queries())
    at = next((at for at, query in enumerate(before) if query.id == query_id), None)
    if at is None:
        return RedirectResponse("/", 303)
    try:
        who, password = given.who or None, given.password or None
        done = books.resolve(
            query_id, given.decision(), why=given.why, who=who, password=password, rule=given.rule
        )
    except Refused as refusal:
        return _query_page(books, query_id, None, given.shown or None, str(refusal), given)
    return RedirectResponse(_next_stop(books, before[at], before[at + 1 :], _in_order(done.queries)), 303)


def _next_stop(books: Books, answered: OpenQuery, later: list[OpenQuery], still_open: list[OpenQuery]) -> str:
    """The same document until it is settled, then its import if that waits, then the next query."""
    if same := [query for query in still_open if answered.sha256 and query.sha256 == answered.sha256]:
        return f"/queries/{same[0].id}"
    if waiting := [
        session for session in books.imports.listed(*_UNFINISHED) if session.sha256 == answered.sha256
    ]:
        return f"/imports/{waiting[0].id}"
    open_ids = {query.id for query in still_open}
    following = next((query for query in (*later, *still_open) if query.id in open_ids), None)
    return f"/queries/{following.id}" if following else "/"


@router.get("/imports/{session_id}")
def preview(books: OpenBooks, session_id: str) -> Response:
    found = books.imports.preview(session_id)
    posted = next((d.posted_ref for d in books.documents(sha256=found.session.sha256)), None)
    return page("import.html", books.settings.company, preview=found, posted_ref=posted or "", most=500)


@router.post("/imports/{session_id}")
async def act_on_import(request: Request, books: OpenBooks, session_id: str) -> Response:
    form = dict(await request.form())
    action, who = form.pop("action", "commit"), str(form.pop("who", ""))
    if action == "commit":
        try:
            resolutions = TypeAdapter(dict[str, Resolution]).validate_python(form)
        except ValidationError:
            raise BadInput("Resolve each conflict as skip, force_import or mark_duplicate.") from None
        await run_in_threadpool(books.imports.commit, session_id, resolutions, who=who or None)
    elif action not in ("cancel", "reprocess"):
        raise BadInput("An import can be committed, cancelled or reprocessed.")
    else:
        await run_in_threadpool(
            books.imports.cancel if action == "cancel" else books.imports.reprocess, session_id
        )
        request.app.state.parsers.wake()
    return RedirectResponse(f"/imports/{session_id}", 303)
