"""Whose payslip it is, from which employer, and for what day."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ingest_pipeline.extraction.dates import find_dates, read_date
from ingest_pipeline.extraction.payslip.figures import COMPANY, Row
from ingest_pipeline.extraction.payslip.labels import figure_meaning, letters, meaning
from ingest_pipeline.model.page import Word
from ingest_pipeline.model.query import Place
from ingest_pipeline.reading.layout import overlap

NI_NUMBER = re.compile(r"\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b")

_TAX_CODE = re.compile(r"[SC]?(?:\d{1,4}[LMNT]|K\d{1,4}|BR|D[0-3]|NT)\b(?: ?(?:W1|M1|X)\b)?")
_NAME = re.compile(r"[A-ZÀ-Þ](?:[^\W\d]|['’.-])*,?(?: (?:[^\W\d]|['’.-])+){1,4}")
_TITLE = re.compile(r"(?i)(?:mr|mrs|ms|miss|mx|dr)\b")
_SOFTWARE = re.compile(r"(?i)©|\(c\)|copyright|powered by|(?:produced|prepared|processed) (?:by|with)")
_TITLE_OF_PAGE = re.compile(r"(?i)^pay ?(?:slip|advice)\W+(?:from )?")
_REFERENCE = re.compile(r"\d{5}|\d[./]\w")  # or an amount: what follows Company or Employer may be no name
_MOST_LABEL_WORDS = 3


class Found(NamedTuple):
    text: str
    place: Place


class Details:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = [(page, line.phrases()) for page, line in rows]
        self._labelled: dict[str, list[Found]] = {}
        for kind, found in self._pairs():
            self._labelled.setdefault(kind, []).append(found)
        self._phrases = [_found(page, phrase) for page, phrases in self._rows for phrase in phrases]

    def _pairs(self) -> Iterator[tuple[str, Found]]:
        """A label's value is in its own phrase, or beside it, or else under it."""
        for index, (page, phrases) in enumerate(self._rows):
            for position, phrase in enumerate(phrases):
                kind, rest = _split(phrase.text)
                if kind is None:
                    continue
                beside = [each for each in phrases[position + 1 : position + 2] if not _is_label(each.text)]
                under = [
                    each
                    for _, lower in self._rows[index + 1 : index + 3]
                    for each in lower
                    if overlap(each, phrase) > 0 and each.top - phrase.bottom < 2 * (each.bottom - each.top)
                ]
                values = [phrase._replace(text=rest)] if rest else beside or under[:1]
                yield from ((kind, _found(page, value)) for value in values if not _is_label(value.text))

    def ni_number(self) -> Found | None:
        matches = ((NI_NUMBER.search(text), place) for text, place in self._phrases)
        return next((Found(match[0].replace(" ", ""), place) for match, place in matches if match), None)

    def tax_code(self) -> Found | None:
        matches = ((_TAX_CODE.match(text), place) for text, place in self._labelled.get("tax_code", []))
        return next((Found(match[0], place) for match, place in matches if match), None)

    def pay_dates(self) -> list[Found]:
        """Those with the best claim, one for each day. An unlabelled date counts only if it stands alone."""
        taken = {found.place for found in self._labelled.get("other", [])}
        bare = [each for each in self._phrases if each.place not in taken and read_date(each.text)]
        for candidates in (self._labelled.get("pay_date", []), self._labelled.get("date", []), bare):
            dates = [Found(text, each.place) for each in candidates for text in find_dates(each.text)]
            if days := {day: found for found in dates if (day := read_date(found.text))}:
                return list(days.values())
        return []

    def employer(self, company_name: str | None) -> Found | None:
        """Unlabelled, it is the one company on the page. Of two, one may be the payroll bureau."""
        for each in self._labelled.get("employer", []):
            if letters(each.text) and not _REFERENCE.search(each.text):
                return each
        companies: dict[str, Found] = {}
        own = _bare_name(company_name or "")
        for text, place in self._phrases:
            name = _TITLE_OF_PAGE.sub("", text)
            if _SOFTWARE.search(text) or figure_meaning(text)[0] in ("pension_employee", "employer_pension"):
                continue
            if match := COMPANY.match(name):
                companies.setdefault(_bare_name(match[0]), Found(match[0], place))
            elif own and _bare_name(name) == own:
                companies.setdefault(own, Found(name, place))
        return companies.popitem()[1] if len(companies) == 1 else companies.get(own)

    def employee(self, employer: Found | None) -> Found | None:
        """Unlabelled, it has a title, or shares a line with the NI number, or is printed twice."""
        labelled = [each for each in self._labelled.get("employee", []) if _NAME.match(each.text)]
        taken = {found.place for values in self._labelled.values() for found in values}
        names = [
            each
            for each in self._phrases
            if each.place not in taken and each != employer and _is_name(each.text)
        ]
        number = self.ni_number()
        titled = [each for each in names if _TITLE.match(each.text)]
        beside = [
            e for e in names if number and e.place.box and number.place.holds(e.place.page or 0, e.place.box)
        ]
        texts = [each.text for each in names]
        twice = [each for each in names if texts.count(each.text) > 1]
        return next(iter(labelled + titled + beside + twice), None)


def _bare_name(name: str) -> str:
    return letters(re.sub(r"(?i)\b(?:ltd|limited)\b", "", name))


def _found(page: int, word: Word) -> Found:
    return Found(word.text, Place(page=page, box=word.box))


def _split(text: str) -> tuple[str | None, str]:
    """The kind of label that a phrase starts with, and what follows it."""
    label, colon, rest = text.partition(":")
    if colon:
        return meaning("details", label), rest.strip()
    words = text.split()
    if not any(map(str.isdigit, text)) and (kind := meaning("details", text)):
        return kind, ""
    for count in range(min(len(words) - 1, _MOST_LABEL_WORDS), 0, -1):
        label, rest = " ".join(words[:count]), " ".join(words[count:])
        kind = None if any(map(str.isdigit, label)) else meaning("details", label)
        if kind and (any(map(str.isdigit, rest)) if count == 1 else True):
            return kind, rest
    return None, ""


def _is_label(text: str) -> bool:
    return bool(_split(text)[0] or meaning("headings", text) or figure_meaning(text)[0] in ("gross", "net"))


def _is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and not (
        _is_label(text) or figure_meaning(text)[0] or COMPANY.match(text)
    )
