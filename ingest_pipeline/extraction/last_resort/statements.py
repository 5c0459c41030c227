"""A model's statement, kept only if each row is a line of the page and no such line is left over."""

import hashlib
from collections import defaultdict
from itertools import combinations

from ingest_pipeline.extraction.last_resort.answers import RowAnswer, StatementAnswer
from ingest_pipeline.extraction.last_resort.errors import NoHelp
from ingest_pipeline.extraction.last_resort.papers import found_fields
from ingest_pipeline.extraction.last_resort.printed import Figure, Figures, Printed, missing
from ingest_pipeline.model.page import Word
from ingest_pipeline.model.statement import Paging, Row, Rows, Statement
from ingest_pipeline.reading.layout import overlap


def statement(answer: StatementAnswer, printed: Printed, route: str) -> Statement:
    currency = printed.currency(answer.currency)
    figures = Figures(printed, currency)
    # A last balance is often the closing one too, so the stated figures are claimed apart from the rows.
    fields = found_fields(answer, printed, Figures(printed, currency), lambda _, minor: (minor, -minor))
    rows: list[Row] = []
    amounts: list[tuple[Figure, int]] = []
    for number, given in enumerate(answer.rows, 1):
        row, figure = _row(given, number, amounts[-1][0].line + 1 if amounts else 0, printed, figures)
        rows.append(row)
        amounts.append((figure, row.amount_minor or 0))
    _require_one_sign_a_column(amounts)
    balances = [fields.get("opening_minor"), fields.get("closing_minor"), *(r.balance_minor for r in rows)]
    _require_every_row(printed, figures, {figure.line for figure, _ in amounts}, balances)
    return Statement(
        route=route,
        rows=Rows.of(rows[::-1] if answer.rows[0].date > answer.rows[-1].date else rows),
        currency=currency,
        paging=Paging(),
        # Its layout is unknown, so an answer about its account must hold for no other statement.
        layout=hashlib.sha256(printed.text.encode()).hexdigest()[:16],
        **fields,
    )


def _row(given: RowAnswer, number: int, start: int, printed: Printed, figures: Figures) -> tuple[Row, Figure]:
    amount = figures.minor("amount", given.amount)
    balance = None if given.balance is None else figures.minor("balance", given.balance)
    fitting = (f.line for f in figures.unclaimed if f.line >= start and abs(f.minor) == abs(amount))
    for at in fitting:
        if any(printed.is_day(word, given.date, needs_year=False) for word in _dates_over(printed, at)):
            break
    else:
        raise missing(f"date or amount of row {number}")
    figure, line = figures.claim("amount", amount, -amount, line=at), printed.lines[at]
    if balance is not None:
        figures.claim(f"balance of row {number}", balance, -balance, line=at)
    words = " ".join((given.description or "").split())
    description = words if words and words in " ".join(line.text.split()) else " ".join(line.text.split())
    return Row(number, given.date, description, amount, balance, page=line.page, box=line.place().box), figure


def _dates_over(printed: Printed, at: int) -> list[Word]:
    """Some banks print a day only on its first row."""
    return next(filter(None, reversed(printed.dates[: at + 1])), [])


def _require_one_sign_a_column(amounts: list[tuple[Figure, int]]) -> None:
    """Amounts that are printed alike, one above the other, move money the same way."""
    alike: dict[tuple[bool, str], list[tuple[Word, bool]]] = defaultdict(list)
    for figure, amount in amounts:
        if amount:
            marks = "".join(c for c in figure.word.text if c.isalpha() or c == "+")
            alike[figure.minor < 0, marks].append((figure.word, amount < 0))
    for group in alike.values():
        if any(a_out != b_out and overlap(a, b) > 0 for (a, a_out), (b, b_out) in combinations(group, 2)):
            raise NoHelp("it gave a row a sign that the page does not show")


def _require_every_row(
    printed: Printed, figures: Figures, used: set[int], balances: list[int | None]
) -> None:
    """Sums cannot show two omitted rows that cancel out, but their lines can."""
    known = {abs(balance or 0) for balance in balances}
    for figure in figures.unclaimed:
        first = printed.lines[figure.line].words[0]
        is_dated = any(word.left == first.left for word in printed.dates[figure.line])
        if is_dated and figure.line not in used and abs(figure.minor) not in known:
            raise NoHelp("it left out a row")
