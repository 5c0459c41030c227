"""Find a column map's headings in a grid, and read the title lines above them."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest

from ingest_pipeline.extraction.amounts import currency_in, is_amount
from ingest_pipeline.extraction.dates import ORDERS, find_dates, fold, month_number, read_date
from ingest_pipeline.extraction.trial_balance.column_map import ColumnMap, Headings
from ingest_pipeline.model.period import month_of
from ingest_pipeline.reading.grid import Line

_MOST_TITLE_LINES = 40
_SIDE = re.compile("debit|credit")
_DATED = re.compile(r"\b(as at|as of|end of|end date|ended|ending|period|to)\b", re.I)
_ENTITY_LABEL = re.compile(r"(?:company|entity|subsidiary|organi[sz]ation)(?: name)?\s*:\s*(.+)", re.I)
_NOT_A_NAME = re.compile(r"trial balance|basis|:|\b(?:19|20)\d\d\b", re.I)


@dataclass(frozen=True)
class Header:
    index: int  # among the grid's lines
    at: dict[str, int]  # each column's place, by its name in staging, or "amount"
    rival_columns: bool  # there is another pair of debits and credits that might be the one meant


@dataclass(frozen=True)
class Title:
    entity: str = ""
    period: str = ""
    currency: str = ""
    as_at: date | None = None
    says_so: bool = False  # it calls itself a trial balance


def _key(heading: str) -> str:
    """Without a currency, so that `Debit (£)` is `Debit`."""
    return re.sub(
        r"[^a-z0-9/#]", "", fold(re.sub(r"\b(?:GBP|USD|EUR|AUD|NZD|CAD)\b", "", heading, flags=re.I))
    )


def _names(above: list[str], cells: list[str]) -> list[set[str]]:
    """Each column's heading, alone and under whatever stands over it, which may span several columns."""
    names, over = [], ""
    for upper, cell in zip_longest(above, cells, fillvalue=""):
        over = upper.strip() or (over if _SIDE.search(cell.lower()) else "")
        names.append({_key(cell), _key(over + cell), _key(cell + over)} - {""})
    return names


def _places(headings: Headings, names: list[set[str]]) -> list[int]:
    for heading in [headings] if isinstance(headings, str) else headings:
        key = _key(heading)
        is_open = heading.endswith("*")
        found = [
            at
            for at, own in enumerate(names)
            if any(n == key or (is_open and n.startswith(key)) for n in own)
        ]
        if found:
            return found
    return []


def find_header(lines: list[Line], column_map: ColumnMap, *, is_guess: bool) -> Header | None:
    wanted: dict[str, Headings] = {str(name): headings for name, headings in column_map.map.items()}
    figures = ["amount"] if column_map.amount_column else ["debit", "credit"]
    wanted |= {"amount": column_map.amount_column} if column_map.amount_column else {}
    for index, (_, cells) in enumerate(lines[:_MOST_TITLE_LINES]):
        names = _names(lines[index - 1][1] if index else [], cells)
        found = {name: places for name, headings in wanted.items() if (places := _places(headings, names))}
        if not found.keys() >= set(figures) or _is_upper_row(lines[index + 1 : index + 2]):
            continue
        at = {name: places[0] for name, places in found.items()}
        if "description" in at and at["description"] == at.get(
            "account"
        ):  # unless it has a column of its own
            others = [set() if place == at["account"] else own for place, own in enumerate(names)]
            at["description"] = (_places(wanted["description"], others) or [at["account"]])[0]
        if (
            "account" not in at
            and column_map.joined_codes
            and (column := _unheaded(lines[index + 1 :], cells)) is not None
        ):
            at["account"] = column
        if "account" in at and (column_map.joined_codes or found.keys() >= wanted.keys()):
            sides = sum(bool(_SIDE.search(cell.lower())) for cell in cells)
            is_plain = is_guess and not any(
                re.search("ytd|yeartodate|closing|ending", n) for n in names[at[figures[0]]]
            )
            is_repeated = any(len(found[name]) > 1 for name in figures)
            return Header(index, at, is_repeated or (is_plain and sides > 2 * ("debit" in at)))
    return None


def _is_upper_row(below: list[Line]) -> bool:
    """Whether the next line is the lower half of a two-row header."""
    cells = [cell for _, line in below for cell in line if cell.strip()]
    return any(_key(cell) in ("debit", "credit", "number", "name") for cell in cells) and not any(
        map(is_amount, cells)
    )


def _unheaded(rows: list[Line], headings: list[str]) -> int | None:
    """Of the columns with no heading, the one with the most text."""
    texts = Counter(
        at
        for _, cells in rows
        for at, cell in enumerate(cells)
        if cell.strip() and not is_amount(cell) and not "".join(headings[at : at + 1]).strip()
    )
    return max(texts, key=texts.__getitem__, default=None)


def period_in(text: str) -> tuple[str, date | None]:
    """The month of the last date in the text, and its day if it gives one."""
    if iso := re.fullmatch(r"\s*([12]\d{3}-(?:0[1-9]|1[0-2]))\s*", text):
        return iso[1], None
    for written in find_dates(text)[-1:]:
        days = {day for order in ORDERS if (day := read_date(written, order))}
        if len(days) == 1 and not re.fullmatch(r"\d\d \w+ \d\d|\w+ \d{4}", written):
            return month_of(min(days)), min(days)
    for name, year in re.findall(r"([a-z]{3,9})[ -]([12]\d{3})", fold(text))[-1:]:
        if month := month_number(name):
            return f"{year}-{month:02}", None
    return "", None


def read_title(lines: list[Line], headings: list[str]) -> Title:
    texts = [" ".join(cell.strip() for cell in cells if cell.strip()) for _, cells in lines]
    # A report's own date and time are printed at the right, so only the start of a line is taken.
    starts = [[cell.strip() for cell in cells if cell.strip()] for _, cells in lines]
    leads = [" ".join(cells[:2]) if cells[0].endswith(":") else cells[0] for cells in starts if cells]
    labelled = [found[1] for lead in leads if (found := _ENTITY_LABEL.fullmatch(lead))]
    names = [lead for lead in leads if not _NOT_A_NAME.search(lead) and not find_dates(lead)]
    dates = (period_in(lead) for lead in leads if _DATED.search(lead))
    period, as_at = next((found for found in dates if found[0]), ("", None))
    says_so = any("trial balance" in text.lower() for text in texts)
    entity = next(iter(labelled or (names if says_so else [])), "")
    return Title(entity, period, currency_in(" ".join([*texts, *headings])) or "", as_at, says_so)
