"""Who issued a receipt, under what number and in what money."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ingest_pipeline.extraction.amounts import currency_in
from ingest_pipeline.extraction.invoice.printed.parties import vat_number_in
from ingest_pipeline.extraction.invoice.till.rows import Row
from ingest_pipeline.extraction.invoice.till.words import SIGNS, UNITS, says
from ingest_pipeline.model.query import Place
from ingest_pipeline.model.vat import uk_vat_number

_HEAD_LINES = 5
_NUMBER = re.compile(
    r"(?i)\b(?:receipt|rcpt|inv(?:oice)?|bill|doc(?:ument)?|trans(?:action)?|ticket)"
    r"\s*(?:no\b|number|num\b|#|:)[\s.:#]*(?P<it>[a-z/-]*\d[a-z\d/-]*)(?![\w.,:])"
)
_VAT_LABEL = re.compile(r"(?i)\bV[. ]?A[. ]?T[a-z\s.:#]{0,28}?(?=(?:GB|XI)? ?\d)|\b(?=GB ?\d)")
_PRICED = re.compile(rf"(?<![A-Za-z])({UNITS})(?=\s?-?\d*[.,]\d\d|\))|[.,]\d\d ?({UNITS})(?![A-Za-z])")


class Detail(NamedTuple):
    text: str
    place: Place


def shop(rows: Sequence[Row]) -> Detail | None:
    head = [row for row in rows[:_HEAD_LINES] if len(row.letters) > 1 and not row.figures]
    named = [row for row in head if not says(row.letters, "not_a_shop")]
    named = [row for row in named if len(row.letters) > sum(map(str.isdigit, row.text))]
    if not named:
        return None
    row = next((row for row in named if says(row.letters, "company")), named[0])
    return Detail(re.sub(r"(?i)^welcome to ", "", " ".join(row.text.split())).strip("*=- "), row.place())


def number(rows: Sequence[Row]) -> Detail | None:
    """No sum proves it, so on a scan it is kept only if it reads the same twice."""
    for row in rows:
        if found := _NUMBER.search(row.text):
            word = row.line.piece(*found.span("it"))
            if word.text == row.second_reading(word).replace(" ", "").strip(".:#"):
                return Detail(word.text, row.place(word))
    return None


def vat_number(rows: Sequence[Row], own: str | None) -> Detail | None:
    """One whose check digits hold is preferred. `own` is the buyer's."""
    seen = []
    for row in rows:
        label = _VAT_LABEL.search(row.text)
        if label and (text := vat_number_in(row.text[label.end() :].strip())):
            word = row.line.piece(label.end(), len(row.text))
            again = text if uk_vat_number(text) else vat_number_in(row.second_reading(word))
            text = again if again and uk_vat_number(again) else text
            if not uk_vat_number(own) or uk_vat_number(text) != uk_vat_number(own):
                seen.append(Detail(text, row.place(word)))
    return max(seen, key=lambda each: bool(uk_vat_number(each.text)), default=None)


def currencies(rows: Sequence[Row]) -> list[str]:
    """Signs, and codes that stand by an amount, the most frequent first."""
    units = [before or after for row in rows for before, after in _PRICED.findall(row.text)]
    units += [word.text for row in rows for word in row.line.words if word.text in (*SIGNS, "£", "€")]
    codes = [code for unit in units if (code := SIGNS.get(unit) or currency_in(unit))]
    return sorted(dict.fromkeys(codes), key=codes.count, reverse=True)
