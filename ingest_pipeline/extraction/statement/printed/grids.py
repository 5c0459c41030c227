"""Writes one reading of a printed statement as a grid, as though the bank had exported it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count, pairwise

from ingest_pipeline.extraction.dates import read_date
from ingest_pipeline.extraction.statement.headings import DATE_ROLES
from ingest_pipeline.extraction.statement.printed import summary
from ingest_pipeline.extraction.statement.printed.entries import Entry
from ingest_pipeline.extraction.statement.printed.parts import Part
from ingest_pipeline.extraction.statement.printed.sheets import BALANCES, Mark, Run
from ingest_pipeline.extraction.statement.tables import UNREADABLE
from ingest_pipeline.extraction.statement.vocabulary import mentions, section, words_in
from ingest_pipeline.model.query import NOWHERE, Place
from ingest_pipeline.reading.grid import Grid

ROUTE = "pdf-text"

_LABELS = {
    "opening": "Opening balance",
    "closing": "Closing balance",
    "total_in": "Total in",
    "total_out": "Total out",
}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One way to take a whole statement."""

    entries: Sequence[Entry]
    by_section: bool = False  # an amount's side is that of the title above it
    opens_late: bool = False  # the balance given for the first day is the one at its end


@dataclass(frozen=True, kw_only=True)
class Context:
    """What holds for every reading of a statement."""

    heading: list[list[str]]  # the lines that say whose it is, and when
    is_card: bool
    first_row: int  # rows are numbered through the whole file


@dataclass
class Draft:
    """A grid being written."""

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
        "Period": period and " to ".join(map(_plainest, period)),
        "Statement date": _plainest(days[0].text) if days and not period else None,
    }
    return [[label, text] for label, text in stated.items() if text]


def _plainest(day: str) -> str:
    """As YYYY-MM-DD if its month is named. Figures alone stay as they are, since they show the date order."""
    read = read_date(day) if any(map(str.isalpha, day)) else None
    return read.isoformat() if read else day


def write(part: Part, reading: Reading, context: Context) -> Draft:
    draft = Draft()
    for line in context.heading:
        draft.add(line)
    for fact in summary.balances_of(part):
        if not (reading.opens_late and fact.kind == "opening"):
            draft.add([_LABELS[fact.kind], fact.text], Place(page=fact.page))
    if context.is_card and (due := summary.amount_due(part)):
        draft.add([_LABELS["closing"], due])
    for kind, text in summary.totals_of(part, context.is_card).items():
        draft.add([_LABELS[kind], text])
    _write_table(draft, part, reading, context)
    return draft


def _write_table(draft: Draft, part: Part, reading: Reading, context: Context) -> None:
    entries = reading.entries
    rows = [entry for entry in entries if not entry.is_balance]
    figures = {
        row: _figures(row, side_of(row.run, context.is_card) if reading.by_section else None) for row in rows
    }
    used = {role for each in figures.values() for role in each}
    money = ["money_out", "money_in"] if used & {"money_out", "money_in"} else ["amount"]
    money += ["balance"] * ("balance" in used)
    dated = next((role for role in DATE_ROLES if any(role in entry.dates for entry in entries)), "date")
    period = summary.period_of(part)
    days = dict(zip(entries, _days(entries, dated, period[1] if period else ""), strict=True))
    if not rows or any(row.run.frame.is_named for row in rows):
        draft.add([words_in(section("columns")[role])[0] for role in ("date", "description", *money)])
    numbers = count(context.first_row)
    for item in _in_order(part, entries):
        if isinstance(item, Mark):
            figure = item.cells.figures.get("balance") or [*item.cells.figures.values()][-1]
            label = _LABELS.get(item.label, "Balance")
            draft.add(["", label, *[""] * (len(money) - 1), figure], Place(page=item.cells.page))
            continue
        amounts = figures[item]
        cells = [days[item], item.description, *[amounts.get(role, "") for role in money]]
        if not item.anchor.moves:
            cells[2] = UNREADABLE
        elif "amount" in amounts and money[0] != "amount":  # a signed table among those with two columns
            cells[3] = amounts["amount"]
        draft.add(cells, Place(next(numbers), item.anchor.page, item.box))


def _figures(entry: Entry, side: str | None) -> dict[str, str]:
    figures = entry.anchor.figures
    return {side if role == "amount" else role: text for role, text in figures.items()} if side else figures


def _in_order(part: Part, entries: Sequence[Entry]) -> Iterator[Entry | Mark]:
    by_run: dict[int, list[Entry]] = {}
    for entry in entries:
        by_run.setdefault(id(entry.run), []).append(entry)
    for item in part.items:
        if isinstance(item, Mark) and item.label in BALANCES:
            yield item
        elif isinstance(item, Run):
            yield from (Mark("balance", e.anchor) if e.is_balance else e for e in by_run.get(id(item), []))


def _days(entries: Sequence[Entry], role: str, last_day: str) -> list[str]:
    """Each entry's date. One with none shares the date above, where the statement prints each day once."""
    rows = [entry for entry in entries if not entry.is_balance]
    dated = [entry for entry in rows if role in entry.dates]
    undated = [entry for entry in rows if role not in entry.dates]
    repeats = sum(
        one.dates[role] == other.dates[role] and one.run is other.run for one, other in pairwise(dated)
    )
    is_once_a_day = 4 * repeats < len(undated) or not repeats
    if last_day and undated and _are_closing_charges(undated, rows):
        return [entry.dates.get(role, last_day) for entry in entries]
    days = [entry.dates.get(role, "") for entry in entries]
    shared: Iterator[str] = accumulate(days, lambda above, own: own or above)
    return list(shared) if is_once_a_day else days


def _are_closing_charges(undated: Sequence[Entry], rows: Sequence[Entry]) -> bool:
    """A card lists its interest last, undated, and charges it on the statement's last day."""
    is_last = rows[-len(undated)] is undated[0] and "balance" not in undated[0].run.frame.roles
    return is_last and all(mentions(entry.description, "charged_at_close") for entry in undated)
