"""From a balance or a VAT box to its entries, and from an entry to its page."""

from datetime import date
from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import FileResponse, Response

from ingest_pipeline.model.closing import VAT_BOXES
from ingest_pipeline.model.entry import entry_id_of
from ingest_pipeline.model.period import month_span, spell
from ingest_pipeline.web import sources
from ingest_pipeline.web.rendering import page
from ingest_pipeline.web.shared import OpenBooks

router = APIRouter()

_PAGE_ROWS = 200
First = Annotated[date | None, Query(alias="from")]
Last = Annotated[date | None, Query(alias="to")]


@router.get("/balances")
def balances(books: OpenBooks) -> Response:
    return page(
        "balances.html", books.settings.company, balances=books.balances(), gaps=books.completeness().gaps
    )


@router.get("/accounts/{key}")
def account(books: OpenBooks, key: str, before: str = "") -> Response:
    lines, known = books.account_lines(key, entry_id_of(before), _PAGE_ROWS), books.settings.chart.get(key)
    more = f"?before={lines[-1].ref}" if len(lines) == _PAGE_ROWS else None
    title, note = known.name if known else key, "The latest posted first. Debits are positive."
    return page(
        "lines.html", books.settings.company, title=title, note=note, lines=lines, more=more, tab="balances"
    )


@router.get("/vat")
def vat(
    books: OpenBooks,
    first: First = None,
    last: Last = None,
    box: Annotated[int, Query(ge=0, le=9)] = 0,
    skip: int = 0,
) -> Response:
    if not (first and last):  # the latest three months that have statements
        months = books.overview().months
        first, last = month_span(months[-3]).start, month_span(months[-1]).end
    found, company, period = books.vat(first, last), books.settings.company, f"from={first}&to={last}"
    if not box:
        gaps = books.completeness(first, last).gaps
        return page("vat.html", company, found=found, names=VAT_BOXES, period=period, gaps=gaps)
    lines, end = found.lines[box], skip + _PAGE_ROWS
    more = f"?{period}&box={box}&skip={end}" if end < len(lines) else None
    title, note = f"Box {box}: {VAT_BOXES[box]}", f"{spell(first)} to {spell(last)}"
    return page(
        "lines.html",
        company,
        title=title,
        note=note,
        lines=lines[skip:end],
        more=more,
        total=found.boxes[box],
        tab="vat",
    )


@router.get("/entries/{ref}")
def entry(
    books: OpenBooks, ref: str, evidence: int = 0, number: Annotated[int | None, Query(alias="page")] = None
) -> Response:
    found = books.trace(ref)
    chosen = found.evidence[evidence] if 0 <= evidence < len(found.evidence) else None
    shown = chosen and sources.show(
        books, books.spot(chosen.document.sha256, chosen.part, chosen.place), number
    )
    return page("entry.html", books.settings.company, entry=found, chosen=evidence, shown=shown)


@router.get("/payroll")
def payroll(books: OpenBooks) -> Response:
    people = sorted(
        books.payroll(), key=lambda year: (year.employee or "", year.employer or "", year.tax_year)
    )
    grouped = [list(years) for _, years in groupby(people, lambda year: (year.employee, year.employer))]
    return page("payroll.html", books.settings.company, people=grouped)


@router.get("/documents/{sha256}/pages/{number}")
def page_picture(books: OpenBooks, sha256: str, number: Annotated[int, Path(ge=1)]) -> Response:
    return Response(sources.picture(books.folder, sha256, number).jpeg, media_type="image/jpeg")


@router.get("/documents/{sha256}")
def original(books: OpenBooks, sha256: str) -> Response:
    """Only ever as a download, so that no uploaded file runs as one of our pages."""
    path = books.original(sha256)
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'"}
    return FileResponse(path, headers=headers, media_type="application/octet-stream", filename=path.name)
