"""Writes one reading of a printed statement as a grid, as though the bank had exported it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ingest_pipeline.extraction.statement.headings import DATE_ROLES
from ingest_pipeline.extraction.statement.printed import summary
from ingest_pipeline.extraction.statement.printed.entries import Entry
from ingest_pipeline.extraction.statement.printed.parts import Part
from ingest_pipeline.extraction.statement.printed.sheets import BALANCES, Mark, Run
from ingest_pipeline.extraction.statement.vocabulary import mentions, section, words_in
from ingest_pipeline.model.query import NOWHERE, Place
from ingest_pipeline.reading.grid import Grid

ROUTE = "pdf-text"

_LABELS = {"opening": "Opening balance", "closing": "Closing balance", "total_in": "Total in", "total_out": "Total out"}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One way to take a whole statement."""

    entries: Sequence[Entry]
    by_section: bool = False  # an amount's side is that of the title above it
    opens_late: bool = False  # the balance given for the first day is the one at its end


@dataclass
class Sheet:
    lines: list[list[str]] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)  # of each line, on the page

    def add(self, cells: list[str], place: Place = NOWHERE) -> None:
        self.lines.append(cells)
        self.places.append(place)

    @property
    def grid(self) -> Grid:
        return Grid(ROUTE, lambda: enumerate(self.lines, 1))


def side_of(run: Run, is_card: bool) -> str | None:
    if run.section == "payments":
        return "money_in" if is_card else "money_out"
    return run.section if run.section.startswith("money") else None


def about(part: Part, is_card: bool) -> list[list[str]]:
    """The lines that say whose statement it is, and when."""
    period = summary.period_of(part)
    days = part.facts("issued") or part.facts("day") or part.facts("aside_day")
    stated = {
        "Account": summary.account_of(part, is_card),
        "Currency": summary.currency_of(part),
        "Period": period and " to ".join(period),
        "Statement date": days[0].text if days and not period else None,
    }
    return [[label, text] for label, text in stated.items() if text]


def write(part: Part, reading: Reading, heading: list[list[str]], *, is_card: bool, is_scan: bool, first_row: int) -> Sheet:
    sheet = Sheet()
    for line in heading:
        sheet.add(line)
    for fact in summary.balances_of(part):
        if not (reading.opens_late and fact.kind == "opening"):
            sheet.add([_LABELS[fact.kind], fact.text], Place(page=fact.page))
    if is_card and (due := summary.amount_due(part)):
        sheet.add([_LABELS["closing"], due])
    for kind, text in summary.totals_of(part, is_card).items():
        sheet.add([_LABELS[kind], text])
    rows = [entry for entry in reading.entries if not entry.is_balance]
    period = summary.period_of(part)
    dates = _dates(reading.entries, period[1] if period else "", is_scan)
    figures = {id(entry): _figures(entry, reading.by_section and side_of(entry.run, is_card)) for entry in rows}
    used = {role for each in (*dates.values(), *figures.values()) for role in each}
    money = ["money_out", "money_in"] if used & {"money_out", "money_in"} else ["amount"]
    dated = [role for role in DATE_ROLES if role in used] or ["date"]
    money += ["balance"] * ("balance" in used)
    if not rows or any(entry.run.frame.is_named for entry in rows):
        sheet.add([words_in(section("columns")[role])[0] for role in (*dated, "description", *money)])
    number = first_row
    for item in _in_order(part, reading.entries):
        if isinstance(item, Mark):
            figure = item.cells.figures.get("balance") or [*item.cells.figures.values()][-1]
            label = _LABELS.get(item.label, "Balance")
            sheet.add([*[""] * len(dated), label, *[""] * (len(money) - 1), figure], Place(page=item.cells.page))
            continue
        day, amounts = dates[id(item)], figures[id(item)]
        if "amount" in amounts and "amount" not in money:
            amounts = {**amounts, "money_in": amounts["amount"]}
        only = next(iter(day.values()), "")
        cells = [*(day.get(role, only) for role in dated), item.description, *(amounts.get(r, "") for r in money)]
        if not item.anchor.moves:
            cells[len(dated) + 1] = "?"
        sheet.add(cells, Place(number, item.anchor.page, item.box))
        number += 1
    return sheet


def _figures(entry: Entry, side: str | bool | None) -> dict[str, str]:
    figures = entry.anchor.figures
    return {side if role == "amount" else role: text for role, text in figures.items()} if isinstance(side, str) else figures


def _in_order(part: Part, entries: Sequence[Entry]) -> Iterator[Entry | Mark]:
    by_run: dict[int, list[Entry]] = {}
    for entry in entries:
        by_run.setdefault(id(entry.run), []).append(entry)
    for item in part.items:
        if isinstance(item, Mark) and item.label in BALANCES:
            yield item
        elif isinstance(item, Run):
            yield from (Mark("balance", e.anchor) if e.is_balance else e for e in by_run.get(id(item), []))


def _dates(entries: Sequence[Entry], last_day: str, is_scan: bool) -> dict[int, dict[str, str]]:
    """A row with no date shares the one above, where the statement prints each date once."""
    dated = [entry for entry in entries if entry.dates and not entry.is_balance]
    repeats = sum(one.dates == other.dates and one.run is other.run for one, other in pairwise(dated))
    undated = sum(not entry.dates and not entry.is_balance for entry in entries)
    is_once_a_day = 4 * repeats < undated or not repeats
    found: dict[int, dict[str, str]] = {}
    day: dict[str, str] = {}
    for before, entry in pairwise([None, *entries]):
        assert entry is not None
        # One bare row on a scan may have lost its date, unless the day above has yet to reach its balance.
        is_lone = is_scan and undated == 1 and not (before and entry.anchor.figures.keys() - before.anchor.figures.keys() >= {"balance"})
        if entry.dates:
            day = entry.dates
        elif last_day and "balance" not in entry.run.frame.roles and dated and _is_closing_charge(entry, entries, dated[-1]):
            day = {next(iter(dated[-1].dates)): last_day}
        elif not is_once_a_day or is_lone:
            day = {}
        found[id(entry)] = day
    return found


def _is_closing_charge(entry: Entry, entries: Sequence[Entry], last_dated: Entry) -> bool:
    """A card lists its interest last, undated, and charges it on the statement's last day."""
    is_after = (entry.anchor.page, entry.anchor.top) > (last_dated.anchor.page, last_dated.anchor.top)
    return is_after and all(mentions(each.description, "charged_at_close") for each in entries if not each.dates)
