"""What the notes on a page state: balances, totals, the account, the period and the currency."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, takewhile
from typing import NamedTuple

from ingest_pipeline.extraction.dates import ORDERS, read_date
from ingest_pipeline.extraction.statement.notes import IBAN, is_card_number
from ingest_pipeline.extraction.statement.printed.sheets import Note
from ingest_pipeline.extraction.statement.printed.spotting import (
    DATE_IN_TEXT,
    dates_in,
    is_figure,
    page_label,
    tidy_date,
    tidy_figure,
)
from ingest_pipeline.extraction.statement.vocabulary import mentions
from ingest_pipeline.model.page import Word
from ingest_pipeline.reading.layout import overlap

_NO_FIGURE = ("account", "sort_code", "currency", "issued")
_NEARBY = 12  # lines
_STACKED = 3.2  # the furthest that a label stands above its value, in heights of the text
_TO = r" ?(?:[-–—]|(?i:to|through|thru|until|and|au|bis|tot|t/m)):? ?"
_PERIOD = re.compile(
    rf"(?P<start>{DATE_IN_TEXT}|(?<![\w/.-])\d\d?(?i:st|nd|rd|th)?){_TO}(?P<end>{DATE_IN_TEXT})"
)
_SORT_CODE = re.compile(r"(?<![\d-])\d\d[- ]?\d\d[- ]?\d\d(?![\d-])")
_NUMBER = re.compile(r"(?<![\w.,/])(?:[A-Z]{2}(?=\d))?[\d*xX•][\d*xX• -]{2,}\d(?![\w/]|[.,]\d)")
_ACCOUNT_LABEL = re.compile(
    r"(?:acc(?:oun)?t|a/c|card|membership)(?:number|no\.?|#|ending(?:in)?)?[:;#—–-]*$|numerodecompte:?$|numérodecompte:?$"
    r"|kontonummer:?$|rekeningnummer:?$"
)


class Fact(NamedTuple):
    kind: str  # a label, a kind of account number, "period", "issued", "day", "currency", or "figure"
    text: str
    page: int
    top: float
    day: str = ""  # a balance's date, or the end of a period
    is_stacked: bool = False  # under its label, as in a table of several accounts
    is_total: bool = False  # its label says so


def facts_in(notes: Sequence[Note], index: int) -> Iterator[Fact]:
    """What one of a page's notes states. The others may hold its labels."""
    page, phrases = notes[index]
    above, below = notes[max(index - _NEARBY, 0) : index][::-1], notes[index + 1 : index + _NEARBY]
    for place, phrase in enumerate(phrases):
        if not re.search(r"\d", phrase.text):
            continue
        before = [each.text for each in phrases[max(place - 2, 0) : place] if not _is_unit(each.text)]
        over = list(_column(phrase, above))
        if is_figure(phrase.text):
            yield _figure(page, phrase, before, over, below)
            continue
        lead = before[-1] if before and not re.search(r"\d", before[-1]) else ""
        for kind, text, day in _stated(phrase.text, lead, over[0] if over else ""):
            yield Fact(kind, text, page, phrase.top, day)
    line = " ".join(phrase.text for phrase in phrases)
    if len(phrases) > 1 and not any(_period(phrase.text) for phrase in phrases) and (period := _period(line)):
        yield Fact("period", period[0], page, phrases[0].top, period[1])


def _is_unit(text: str) -> bool:
    return (len(text) <= 3 and text.isupper()) or not re.search(r"\w", text)


def _column(phrase: Word, notes: Sequence[Note]) -> Iterator[str]:
    """The phrases stacked over or under this one, nearest first, as far as one with a figure beside it."""
    last = phrase
    for _, phrases in notes:
        if abs(last.top - phrases[0].top) > _STACKED * (phrase.bottom - phrase.top):
            return
        place = next((at for at, each in enumerate(phrases) if overlap(each, phrase) > 0), None)
        if place is not None:
            last = phrases[place]
            if not is_figure(last.text) and any(
                is_figure(each.text) for each in phrases[place + 1 : place + 2]
            ):
                return
            yield last.text


def _figure(page: int, figure: Word, before: list[str], over: list[str], below: Sequence[Note]) -> Fact:
    beside = [] if not before or is_figure(before[-1]) else [" ".join(before), before[-1]]
    for text in chain(beside, _stacked_labels(figure, over, below)):
        if (label := page_label(text)) and label not in _NO_FIGURE:
            is_brought = label == "carried" and not re.search(r"(?i)carried|c/?f|next", text.replace(" ", ""))
            day = next(iter(dates_in(text)), "")
            kind, is_total = "brought" if is_brought else label, "total" in text.lower()
            return Fact(kind, tidy_figure(figure.text), page, figure.top, day, text not in beside, is_total)
    kind = "part" if beside and beside[-1].lower().startswith("total") else "figure"
    return Fact(kind, tidy_figure(figure.text), page, figure.top)


def _stacked_labels(figure: Word, over: list[str], below: Sequence[Note]) -> Iterator[str]:
    """Labels stand over their figures, unless the column starts with a figure and ends with a label."""
    words = list(takewhile(lambda text: not is_figure(text), over))
    stacked = [" ".join(reversed(words[:lines])) for lines in (3, 2, 1) if len(words) >= lines]
    if len(words) < len(over) or not any(map(page_label, stacked)):
        under = [text for text in _column(figure, below) if is_figure(text) or page_label(text)]
        top = [text for text in over if is_figure(text) or page_label(text)][-1:]
        if under and not is_figure(under[0]) and not is_figure(under[-1]) and all(map(is_figure, top)):
            yield under[0]
    yield from stacked


@lru_cache(maxsize=1024)
def _stated(text: str, lead: str, over: str) -> list[tuple[str, str, str]]:
    found = [(kind, number, "") for kind, number in _accounts(text, lead, over)]
    if period := _period(text):
        return found if mentions(lead, "other_period") else [*found, ("period", *period)]
    for day in filter(_has_year, dates_in(text)):
        rest = text.replace(day, "").strip(" :")
        label = rest or lead or over
        is_issue = len(label.split()) < 7 and mentions(label, "statement_date") and "due" not in label.lower()
        is_next = mentions(label, "other_period")
        found.append(("issued" if is_issue and not is_next else "aside_day" if rest else "day", day, ""))
        if (
            not is_next
            and len(label.split()) < 4
            and mentions(label, "period_start") != mentions(label, "period_end")
        ):
            found.append(("start" if mentions(label, "period_start") else "end", day, ""))
    return found


def _has_year(day: str) -> bool:
    return any(read_date(day, order) for order in ORDERS)


@lru_cache(maxsize=1024)
def _period(text: str) -> tuple[str, str] | None:
    """The first and last day. The first may leave its year, or its month too, to the last."""
    for start in (word.start() for word in re.finditer(r"\b\w", text[:120])):
        found = _PERIOD.match(text, start)
        if (
            not found
            or not _has_year(found["end"])
            or not (tidy_date(found["start"]) or len(found["start"]) < 5)
        ):
            continue
        if mentions(text[:start], "other_period") or len(text[:start].split()) > 6 or len(text.split()) > 16:
            return None
        first, last = found["start"], found["end"]
        if not tidy_date(first):
            first = re.sub(r"^\d\d?(?i:st|nd|rd|th)?", first, last) if last[0].isdigit() else ""
        if first and not _has_year(first):
            first = _with_year(first, last)
        return (first, last) if first else None
    return None


def _with_year(first: str, last: str) -> str:
    end = read_date(last) or read_date(last, "month-first")
    assert end is not None
    spellings = [f"{first}{'/' if '/' in first else ' '}{year}" for year in (end.year, end.year - 1)]
    return next((text for text in spellings if (day := read_date(text)) and day <= end), "")


def _accounts(text: str, lead: str, over: str) -> Iterator[tuple[str, str]]:
    if len(text.split()) > 14 or mentions(f"{lead} {text}", "other_account"):
        return
    if iban := re.search(IBAN, text) or re.search(r"(?<=IBAN: )[A-Z]{2}[A-Z\d ]{10,}\d", text):
        if re.search(r"(?i)iban|account|compte|konto|rekening", f"{over} {lead} {text}"):
            yield "iban", iban[0]
        return
    for found in _NUMBER.finditer(text):
        number, before = found[0].strip(" -"), text[: found.start()]
        labels = [label.replace(" ", "").lower() for label in ([before] if before else [lead, over])]
        code = _SORT_CODE.match(number)
        if code and any(re.search(r"sortcode\W*$", label) for label in labels):
            yield "sort_code", "-".join(re.findall(r"\d\d", code[0]))
            yield from (("number", rest) for rest in re.findall(r"\b\d{8}\b", number[code.end() :]))
        elif both := re.fullmatch(r"(\d\d-\d\d-\d\d) (\d{8})", number):
            yield from (("sort_code", both[1]), ("number", both[2]))
        elif is_card_number(number) and (
            re.search(r"\D", number) or any("card" in label for label in labels)
        ):
            yield "card", number
        elif (
            any(map(_ACCOUNT_LABEL.search, labels))
            and len(number) > 3
            and (number.isdigit() or not tidy_date(number))
        ):
            yield "card" if any(re.search("card", label) for label in labels) else "number", number
