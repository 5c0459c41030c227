"""Telling whether two names are one person's or company's."""

import re
import unicodedata

from rapidfuzz import fuzz

_LEGAL_FORMS = frozenset(
    ["THE", "AND", "LTD", "LIMITED", "LLP", "PLC", "CO", "COMPANY", "INC", "LLC", "GMBH", "BV", "SARL", "SAS"]
)
_TITLES = frozenset(["MR", "MRS", "MS", "MISS", "DR"])
_SERIALS = re.compile(r"\d{4,}").findall
_WORDS = re.compile(r"[^\W_]+").findall


def words_of(text: str | None) -> list[str]:
    """In capitals, without accents, punctuation, titles or legal forms."""
    upper = (text or "").upper().replace("'", "").replace("’", "")
    if not upper.isascii():
        upper = "".join(c for c in unicodedata.normalize("NFKD", upper) if not unicodedata.combining(c))
    return [word for word in _WORDS(upper) if word not in _LEGAL_FORMS and word not in _TITLES]


def name_key(name: str | None) -> str:
    return "".join(words_of((name or "").replace(".", "")))


def reference_key(reference: str | None) -> str:
    return "".join(_WORDS((reference or "").upper()))


def is_same_name(one: str | None, other: str | None) -> bool:
    """Allowing for a misread letter, or for words that run on after the name."""
    shorter, longer = sorted((name_key(one), name_key(other)), key=len)
    if re.findall(r"\d", shorter) != re.findall(r"\d", longer[: len(shorter) + 1]):
        return False
    is_start = len(shorter) >= 10 and longer.startswith(shorter)
    return bool(shorter) and (is_start or fuzz.ratio(shorter, longer) >= 92)


def references_in(text: str) -> set[str]:
    """Each run of up to four words, since a bank may print INV-1001 as INV 1001."""
    words = _WORDS(text.upper())
    runs = (
        "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + 4, len(words)) + 1)
    )
    return {*runs, *_SERIALS(text)}


def serial_of(reference: str) -> str:
    """The number inside a reference, which is often all that a payer quotes."""
    return max(_SERIALS(reference), key=len, default="")
