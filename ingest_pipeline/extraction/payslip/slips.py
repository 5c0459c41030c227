"""Where each payslip starts and ends: a page may hold two, and one may run to a second page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ingest_pipeline.extraction.amounts import amount_parser
from ingest_pipeline.extraction.dates import find_dates, read_date
from ingest_pipeline.extraction.payslip.details import NI_NUMBER, Details, Found
from ingest_pipeline.extraction.payslip.figures import Row, blocks_of
from ingest_pipeline.extraction.payslip.money import Money
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.model.page import Page
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.query import NOWHERE, Query, Status
from ingest_pipeline.reading.layout import lines_of

_SIGN = re.compile(r"(?i)pay ?(?:slip|advice)|tax ?code|national ?ins|\bPAYE\b|(?:net|gross|home) ?pay\b")
_OTHER_KIND = re.compile(r"(?i)invoice|end of year certificate|\bP32\b|payroll summary")
_MOST_DATED_LINES = 10  # a page with more is a list of transactions
# Each stands once on a payslip, and in the same spot on the next.
_ANCHORS = (NI_NUMBER, re.compile(r"(?i)tax ?code"), re.compile(r"(?i)pay(?:ment)? ?date"))
_MOST_WORDS = 1500  # a page with more is some other document
_MOST_PAGES = 2
_UNPROVED = {
    "pay_date": "pay date",
    "employer_ni_minor": "employer's NI",
    "employer_pension_minor": "employer's pension",
}


def is_payslip(page: Page) -> bool:
    """It speaks of pay, and labels amounts as only a payslip does. A bank line may name PAYE too."""
    if len(page.words) > _MOST_WORDS or not re.search(
        "(?i)pay", " ".join([word.text for word in page.words])
    ):
        return False
    rows = _rows(page)
    text = "\n".join(row.line.text for row in rows)
    if not _SIGN.search(text) or _OTHER_KIND.search(text):
        return False
    if sum(bool(find_dates(row.line.text)) for row in rows) > _MOST_DATED_LINES:
        return False
    blocks = blocks_of(rows)
    roles = {figure.role for block in blocks for figure in block.figures}
    has_pay = roles & {"gross", "taxable_pay"} or any(block.heading == "payments" for block in blocks)
    return bool(has_pay and roles & {"net", "tax", "ni"}) or roles >= {"salary", "net", "tax", "ni"}


def read_payslips(pages: Iterable[Page], hints: Hints) -> list[Extraction]:
    scans: dict[int, Page] = {}
    slips: list[tuple[list[Row], Payslip]] = []
    for page in pages:
        if page.is_scan:
            scans[page.number] = page
        for rows in _parts(_rows(page)):
            slip = _read(rows, hints)
            if slips and _continues(*slips[-1], slip, page.number):
                rows = slips.pop()[0] + rows
                slip = _read(rows, hints)
            slips.append((rows, slip))
    return [_looked_at_again(slip, scans) for _, slip in slips if slip.lines or slip.net_minor is not None]


def _rows(page: Page) -> list[Row]:
    return [Row(page.number, line) for line in lines_of(page.words)]


def _parts(rows: list[Row]) -> Iterator[list[Row]]:
    for anchor in _ANCHORS:
        marks = [index for index, row in enumerate(rows) if anchor.search(row.line.text)]
        if len(marks) > 1:
            cuts = [0, *(_start(rows, marks[0], *pair) for pair in pairwise(marks)), len(rows)]
            parts = [rows[start:end] for start, end in pairwise(cuts)]
            if all(Money(blocks_of(part)).stated["net"] for part in parts):
                yield from parts
                return
    yield rows


def _start(rows: list[Row], first: int, before: int, mark: int) -> int:
    """As far above its anchor as the first payslip starts, or else at the widest gap on the way there."""
    top = rows[mark].line.top - (rows[first].line.top - rows[0].line.top)
    window = [index for index in range(before + 1, mark + 1) if rows[index].line.bottom > top]
    if abs(rows[window[0]].line.top - top) < rows[0].line.height / 2:
        return window[0]
    return max(window, key=lambda index: rows[index].line.top - rows[index - 1].line.bottom)


def _continues(rows: Sequence[Row], before: Payslip, slip: Payslip, page: int) -> bool:
    is_next_page = rows and 0 < page - rows[0].page < _MOST_PAGES
    pairs = [(getattr(before, name), getattr(slip, name)) for name in ("ni_number", "pay_date", "employee")]
    is_another = any(one and other and one != other for one, other in pairs)
    return bool(is_next_page) and not is_another and (before.net_minor is None or slip.net_minor is None)


def _read(rows: Sequence[Row], hints: Hints) -> Payslip:
    slip, details = Money(blocks_of(rows)).payslip(), Details(rows)
    employer, dates = details.employer(hints.company_name), details.pay_dates()
    named: dict[str, Found | None] = {
        "employer": employer,
        "employee": details.employee(employer),
        "ni_number": details.ni_number(),
        "tax_code": details.tax_code(),
        "pay_date": dates[0] if len(dates) == 1 else None,
    }
    found = {name: each for name, each in named.items() if each}
    values: dict[str, Any] = {
        name: read_date(each.text) if name == "pay_date" else each.text for name, each in found.items()
    }
    places = slip.places | {name: each.place for name, each in found.items()}
    return replace(slip, places=places, open_to_hints=employer is None, **values)


def _looked_at_again(slip: Payslip, scans: dict[int, Page]) -> Payslip:
    """No sum proves the date or the employer's costs, so on a scan a second engine must read the same."""
    doubts = []
    for name, what in _UNPROVED.items():
        place = slip.places.get(name, NOWHERE)
        page = scans.get(place.page or 0)
        if not (place.box and page and page.look_again):
            continue
        [second] = page.look_again([place.box])
        readings = [amount_parser()(second), *map(read_date, [second, *find_dates(second)])]
        is_with_sacrifice = name == "employer_pension_minor" and (
            slip.sum_of(name, "pension_sacrifice_minor") in readings
        )
        if getattr(slip, name) not in readings and not is_with_sacrifice:
            message = f"the {what} reads {second!r} on a second look. Check it against the page."
            doubts.append(Query("unclear-scan", message, Status.REVIEW, None, place, (name,)))
    return replace(slip, queries=(*slip.queries, *doubts))
