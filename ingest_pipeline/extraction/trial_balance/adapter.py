"""The one adapter: a grid and a column map become a TrialBalance."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ingest_pipeline.extraction.amounts import amount_parser, currency_in, decimal_mark, is_amount
from ingest_pipeline.extraction.trial_balance.column_map import ColumnMap, shipped
from ingest_pipeline.extraction.trial_balance.header import Header, find_header, period_in, read_title
from ingest_pipeline.model.money import exponent
from ingest_pipeline.model.query import Place, Query
from ingest_pipeline.model.trial_balance import TrialBalance, TrialRow
from ingest_pipeline.reading import limits
from ingest_pipeline.reading.grid import Grid, Line

MAX_ROWS = 200_000
_NOTHING = ("", "-", "–", "—")
_TOTAL = re.compile(r"(?:(?:grand|report|company|sub)[ -]?)?totals?\b(?P<of>.*)", re.I | re.S)
_CODE_FIRST = re.compile(r"(?P<code>\d[\d.-]*\d[A-Z]?|\d)(?:\s*[·:–-]\s+|\s*·\s*|\s+)(?P<name>.+)", re.S)
_CODE_LAST = re.compile(r"(?P<name>.+?)\s\((?P<code>[A-Za-z]{0,3}\d[\w.-]*)\)", re.S)


class _Cells(NamedTuple):
    line: int
    by_name: dict[str, str]
    label: str  # the first text on the line

    @property
    def figures(self) -> list[str]:
        return [self.by_name[name] for name in ("debit", "credit", "amount") if name in self.by_name]


def read_trial_balance(
    grid: Grid, column_map: ColumnMap | None = None, given: Mapping[str, str] | None = None
) -> TrialBalance | None:
    """None if the map's headings are not there. `given` dimensions outrank the map's and the file's."""
    lines = ((number, cells) for number, cells in grid.lines() if any(map(str.strip, cells)))
    top = list(islice(lines, 60))
    for candidate in [column_map] if column_map else shipped().values():
        if header := find_header(top, candidate, is_guess=column_map is None):
            rest = list(islice(lines, MAX_ROWS))
            limits.require_within(len(top) + len(rest), MAX_ROWS, "rows in a trial balance")
            found = _read([*top, *rest], header, candidate, given or {})
            return replace(found, route=grid.route)
    return None


def is_unmistakable(grid: Grid, found: TrialBalance) -> bool:
    """Among other paperwork, a table of debits and credits might as well be a journal or a statement."""
    is_titled = read_title(list(islice(grid.lines(), 10)), []).says_so
    accounts = {(row.entity, row.account) for row in found.rows}
    is_balanced = not sum(row.net_minor for row in found.rows) and found.total_minor > 0
    return is_titled or (is_balanced and len(accounts) == len(found.rows) > 1)


def _read(lines: list[Line], header: Header, column_map: ColumnMap, given: Mapping[str, str]) -> TrialBalance:
    title = read_title(lines[: header.index], lines[header.index][1])
    body = list(_with_figures(lines[header.index + 1 :], header, lines[header.index][1]))
    figures = [text for cells in body for text in cells.figures]
    fixed: dict[str, str] = {str(name): value for name, value in column_map.constants.items()}
    fixed |= {"period": column_map.close_period or fixed.get("period", ""), **given}
    shown = {
        "entity": title.entity,
        "period": title.period,
        "currency": title.currency or currency_in(" ".join(figures[-4:])) or "",
    }
    mark = decimal_mark(figures[:2000])
    is_open = mark is None and any(re.search(r"\.\d{3}(?!\d)", text) for text in figures)
    queries = [
        Query(
            "number-format", "a point could be a decimal mark or group thousands. Export it with pence shown."
        )
    ] * is_open
    if header.rival_columns:
        message = (
            "it has more than one pair of debit and credit columns. Name the pair to use in a column map."
        )
        queries.append(Query("columns", message, place=Place(lines[header.index][0])))
    rows: list[TrialRow] = []
    totals = None
    for cells in body:
        # A package's own report may name a subsidiary only on its first row.
        shown |= {k: v for k, v in cells.by_name.items() if k in shown and (v or not column_map.joined_codes)}
        entity, period, currency = (fixed.get(name) or shown[name] for name in shown)
        debit, credit = _sides(cells, column_map, amount_parser(mark or ".", exponent(currency.upper())))
        account, description = cells.by_name["account"], cells.by_name.get("description", "")
        total = _TOTAL.fullmatch(account or cells.label)
        if total:
            totals = totals if total["of"].strip(" :") else (debit or 0, credit or 0)
        elif (
            cells is body[-1] and debit and (debit, credit) == _sums(rows)
        ):  # no account could equal all the rest
            totals = debit or 0, credit or 0
        else:
            month = period_in(period)[0]
            rows.append(
                TrialRow(cells.line, account, description, debit, credit, entity, month, currency.upper())
            )
    return TrialBalance(
        route="",
        system=column_map.source_system,
        rows=tuple(_with_codes_parted(rows) if column_map.joined_codes else rows),
        as_at=title.as_at,
        # A workbook whose formulas were never calculated holds zero there.
        stated_totals_minor=totals if totals and any(totals) and "amount" not in header.at else None,
        queries=tuple(queries),
    )


def _sums(rows: list[TrialRow]) -> tuple[int, int]:
    return sum(row.debit_minor or 0 for row in rows), sum(row.credit_minor or 0 for row in rows)


def _with_figures(lines: list[Line], header: Header, headings: list[str]) -> Iterator[_Cells]:
    """Section headings, repeated headers and footers have none. An account with a code may have none too."""
    at = header.at
    figure_columns = {at.get(name) for name in ("debit", "credit", "amount")}
    for number, cells in lines:
        by_name = {name: cells[place].strip() if place < len(cells) else "" for name, place in at.items()}
        texts = [
            cell.strip()
            for place, cell in enumerate(cells)
            if place not in figure_columns and not is_amount(cell)
        ]
        found = _Cells(number, by_name, next(filter(None, texts), ""))
        is_coded = by_name["account"][:1].isdigit() and by_name.get("description", "") not in (
            "",
            by_name["account"],
        )
        if cells != headings and (any(found.figures) or is_coded):
            yield found


def _sides(
    cells: _Cells, column_map: ColumnMap, parse: Callable[[str], int | None]
) -> tuple[int | None, int | None]:
    amounts = [0 if text.strip("£$€ ") in _NOTHING else parse(text) for text in cells.figures]
    if None in amounts:
        return (amounts[0], amounts[-1]) if len(amounts) > 1 else (None, 0)
    debit, credit = amounts[0] or 0, amounts[-1] or 0
    if column_map.amount_column:
        is_marked = cells.figures[-1].rstrip(".").upper().endswith(("CR", "DR"))  # read as a bank means them
        is_credit_positive = is_marked or column_map.amount_sign == "credit_positive"
        debit, credit = -credit if is_credit_positive else credit, 0
    if debit < 0 or credit < 0:
        debit, credit = max(debit - credit, 0), max(credit - debit, 0)
    return debit, credit


def _with_codes_parted(rows: list[TrialRow]) -> Iterator[TrialRow]:
    """One style for the whole report, since `Loan (2019)` among bare names has no code."""
    joined = [row for row in rows if row.description in ("", row.account)]
    leaves = {row.line: row.account.rpartition(":")[2].strip() for row in joined}
    fits = {
        style: sum(bool(style.fullmatch(leaf)) for leaf in leaves.values())
        for style in (_CODE_FIRST, _CODE_LAST)
    }
    style = max(fits, key=fits.__getitem__)
    for row in rows:
        found = style.fullmatch(leaves.get(row.line, "")) if 2 * fits[style] > len(joined) else None
        if found:
            yield replace(row, account=found["code"], description=found["name"].strip())
        else:  # an account with no code goes by its name
            yield replace(
                row,
                account=row.account or row.description,
                description=leaves.get(row.line) or row.description,
            )
