"""Loads words.toml, and says what a label means."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from ingest_pipeline.extraction.amounts import UNIT
from ingest_pipeline.extraction.dates import find_dates
from ingest_pipeline.extraction.invoice.words import lowered

_WORDS: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("words.toml").read_text(encoding="utf-8")
)
_TOKEN = re.compile(r"[^\W\d_]+|[#№]|\d")
_LETTERS = re.compile(r"[a-z]+").findall
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{UNIT})(?![A-Za-z])")
_LONGEST_LABEL = 70


def _by_word(section: str) -> dict[str, str]:
    return {word.strip(): kind for kind, listed in _WORDS[section].items() for word in listed.split(",")}


def _by_key(section: str) -> dict[str, str]:
    spellings = ["no", *_by_word("same")]
    return {
        "".join(no if word == "no" else word for word in label.split()): kind
        for label, kind in _by_word(section).items()
        for no in spellings
    }


_LABELS, _EVIDENCE = _by_key("labels"), _by_key("evidence")
_STARTS = {key[:end] for key in (*_LABELS, *_EVIDENCE) for end in range(1, len(key) + 1)}
_SUMS, _HEADINGS = _by_word("sums"), _by_word("headings")
EVIDENCE = frozenset(_EVIDENCE.values())


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(_WORDS["patterns"][name].replace("\n", ""))


@lru_cache(maxsize=4096)
def label_at_start(text: str) -> tuple[str, int] | None:
    """The kind of the longest label that the text starts with, and where the label ends."""
    key, found = "", None
    for token in _TOKEN.finditer(text):
        key += "no" if token[0] in "#№" else lowered(token[0])
        if key not in _STARTS:
            break
        if kind := _LABELS.get(key) or _EVIDENCE.get(key):
            found = kind, token.end()
    return found


def evidence_named(text: str) -> str | None:
    """What a title such as `Quotation` or `Quote no` says that the paper is."""
    return _EVIDENCE.get("".join(_LETTERS(lowered(text))))


def headings_in(text: str) -> set[str]:
    return {_HEADINGS[word] for word in _LETTERS(lowered(text)) if word in _HEADINGS}


@lru_cache(maxsize=4096)
def sum_words(text: str) -> frozenset[str]:
    """The keys of [sums] that the text's words are under, and "unknown" for any other word."""
    for day in find_dates(text):
        text = text.replace(day, "")
    words = _LETTERS(lowered(_CURRENCY.sub(" ", text)).replace("v.a.t", "vat").replace("no vat", "vat"))
    return frozenset(_SUMS.get(word, "unknown") for word in words)


@lru_cache(maxsize=4096)
def sum_role(text: str) -> str | None:
    """What the label's amount is: net, subtotal, vat, gross, total, due, paid, earlier, discount or aside."""
    if len(text) > _LONGEST_LABEL:
        return None
    words, lower = sum_words(text), lowered(text)
    if pattern("arrears").search(lower):
        return "earlier"
    if pattern("withheld").search(lower) and not words & {"total", "due", "net"}:
        return "paid"
    if "earlier" in words or ("paid" in words and ("due" not in words or "unknown" in words)):
        return "paid"
    if "discount" in words and "net" not in words:
        return "subtotal" if {"with", "total"} <= words else "discount"
    if "unknown" in words:
        words = sum_words(re.sub(r"\(.*\)", "", text))
    if "unknown" in words:
        opening = sum_words(re.sub(r"^[\W\d]+", "", text).partition(" ")[0])
        if opening == {"tax"} and "%" in text:
            return "vat"
        return "aside" if opening == {"total"} else None
    return _role(words)


def _role(words: frozenset[str]) -> str | None:
    if "without" in words:
        return "net"
    if "tax" in words and "with" in words and words & {"total", "amount", "final", "sub", "due"}:
        return "due" if "due" in words else "subtotal" if "sub" in words else "gross"
    if "tax" in words:
        return "net" if "net" in words else "vat"
    roles = {"due": "due", "net": "net", "sub": "subtotal", "final": "gross", "total": "total"}
    return next((role for word, role in roles.items() if word in words), None)
