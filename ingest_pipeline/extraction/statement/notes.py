"""What the lines around the movements state: the account, currency, period, balances and totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from ingest_pipeline.extraction.amounts import currency_in, is_amount, units_in
from ingest_pipeline.extraction.dates import Order, find_dates, read_date
from ingest_pipeline.extraction.statement.vocabulary import meaning, mentions, pattern, plain, section
from ingest_pipeline.model.period import Span
from ingest_pipeline.reading.grid import Line

FIGURE_LABELS = ("opening", "closing", "balance", "total_in", "total_out", "turnover", "total")

_LONGEST_NOTE = 300
_DAYS_AFTER_ISSUE = 34  # some statements are dated by their first day
IBAN = r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?\b"
_SORT_CODE_AND_NUMBER = r"\b\d\d[- ]?\d\d[- ]?\d\d[- /]+\d{8}\b"
_ACCOUNT = re.compile(f"{IBAN}|{_SORT_CODE_AND_NUMBER}")
_NUMBER = re.compile(r"[*xX•\d][*xX•\d -]{2,}\d")
_CARD = re.compile(r"[3-6]\d{14,15}|[3-6]\d{3,5}[*xX•]{4,10}\d{4,5}|[*xX•]{11,12}\d{4,5}")
_LABEL_THEN_FIGURE = re.compile(r"([^\d£€$(+-]{3,}?) +([£€$(+-]*[\d*].*)")
_QUALIFIER = re.compile(r"\b(?:as (?:of|at|on)|on|at|am|vom|au|per|for (?:the )?period)$")


class Stated(NamedTuple):
    """A labelled figure, still as text."""

    line: int
    label: str
    text: str


def label_start() -> str:
    """A regular expression for a text that starts as the label of a figure does."""
    return rf"^\W*{pattern(', '.join(section('labels')[label] for label in FIGURE_LABELS))}\b"


def label_of(text: str) -> str | None:
    """The kind of label that the whole text is, less any date or currency: `Balance on 1 May 2026`."""
    text = text[:_LONGEST_NOTE]
    for extra in (*find_dates(text), currency_in(text) or "£"):
        text = text.replace(extra, " ")
    return meaning(_QUALIFIER.sub("", plain(text)), "labels") if text.strip() else None


def labelled(cells: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each label on a line, with the texts between it and the next."""
    found: list[tuple[str, list[str]]] = []
    for piece in _pieces(cells):
        if label := label_of(piece):
            found.append((label, []))
        elif found:
            found[-1][1].append(piece)
    return iter(found)


def _pieces(cells: Sequence[str]) -> Iterator[str]:
    for cell in cells:
        for piece in re.split(r"(?<!\d):|:(?!\d)|;", cell[:_LONGEST_NOTE]):
            piece = piece.strip()
            joined = None if label_of(piece) else _LABEL_THEN_FIGURE.fullmatch(piece)
            yield from joined.groups() if joined and label_of(joined[1]) else filter(None, [piece])


def stated_figures(notes: Iterable[Line]) -> Iterator[Stated]:
    for number, cells in notes:
        for label, values in labelled(cells):
            amounts = [value for value in values if is_amount(value) and not find_dates(value)]
            if amounts and label in ("opening", "closing", "total_in", "total_out"):
                yield Stated(number, label, amounts[-1])


def _values(notes: Sequence[Line], wanted: str) -> list[str]:
    return [
        values[0] for _, cells in notes for label, values in labelled(cells) if label == wanted and values
    ]


def named_account(notes: Sequence[Line]) -> str | None:
    """The account that a label introduces: its number if there is one, and otherwise its name."""
    values = _values(notes, "account")
    numbers = [found[0] for value in values if (found := _ACCOUNT.search(value) or _NUMBER.search(value))]
    if not numbers:
        return values[0] if values else None
    number = max(numbers, key=lambda number: (is_bank_number(number), len(number)))
    return " ".join([*_values(notes, "sort_code")[:1], number]) if re.fullmatch(r"\d{8}", number) else number


def account_in(notes: Sequence[Line]) -> str | None:
    unlabelled = (found[0] for text in texts_of(notes) if (found := _ACCOUNT.search(text)))
    return named_account(notes) or next(unlabelled, None)


def is_bank_number(account: str) -> bool:
    return _ACCOUNT.search(account) is not None


def is_british(account: str) -> bool:
    return re.search(rf"{_SORT_CODE_AND_NUMBER}|\bGB\d\d", account) is not None


def is_card_number(account: str) -> bool:
    return _CARD.fullmatch(re.sub(r"[ '-]", "", account)) is not None


def units_stated(notes: Sequence[Line]) -> list[str]:
    """A labelled currency, or the only one that stands alone or beside a figure, or the balances' sign."""
    if len(named := units_in(" | ".join(_values(notes, "currency")))) == 1:
        return named
    cells = [piece for _, cells in notes for piece in _pieces(cells) if len(piece) == 3 or is_amount(piece)]
    code = currency_in(" ".join(cells))
    return [code] if code else units_in(" ".join(figure.text for figure in stated_figures(notes)))


def texts_of(notes: Iterable[Line]) -> list[str]:
    return [" ".join(cells)[:_LONGEST_NOTE].strip() for _, cells in notes]


def period_texts(notes: Sequence[Line]) -> list[tuple[str, str]]:
    """The first and last day of each stated period, as written."""
    periods, start = [], None
    for text in texts_of(notes):
        days = find_dates(text)
        starts, ends = mentions(text, "period_start"), mentions(text, "period_end")
        if len(days) == 2 and (starts or ends or mentions(text, "period") or re.search(r"\d [-–] \w", text)):
            periods.append((days[0], days[1]))
        elif len(days) == 1 and starts != ends:
            periods += [(start, days[0])] if start and ends else []
            start = days[0] if starts else None
    return periods


def calendar_in(notes: Sequence[Line], order: Order) -> Span | None:
    """The days that a date with no year may be: the period, or the year up to the statement's date."""
    issued = (read_date(text, order) for text in _values(notes, "issued"))
    spans = (
        Span(day - timedelta(364 - _DAYS_AFTER_ISSUE), day + timedelta(_DAYS_AFTER_ISSUE))
        for day in issued
        if day
    )
    return period_in(notes, order) or next(spans, None)


def period_in(notes: Sequence[Line], order: Order) -> Span | None:
    """From the first day to the last of every stated period."""
    spans = []
    for texts in period_texts(notes):
        start, end = (read_date(text, order) for text in texts)
        if not (start and end and start <= end):
            return None
        spans.append(Span(start, end))
    return Span(min(span.start for span in spans), max(span.end for span in spans)) if spans else None
