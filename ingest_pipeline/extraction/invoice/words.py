"""Loads the words.toml that every reader of invoices and receipts shares."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from ingest_pipeline.extraction.dates import fold

_WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
_NOT_LETTERS = re.compile("[^a-z]+")
_SENTENCE_END = re.compile(r"[.;] (?=[A-Z])|\n(?![a-z])")


def lowered(text: str) -> str:
    return text.lower() if text.isascii() else fold(text)


def letters_in(text: str) -> str:
    return _NOT_LETTERS.sub("", lowered(text)).replace("i", "l")


def over_letters(expressions: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(expressions).replace("i", "l"))


@cache
def _phrase(name: str) -> re.Pattern[str]:
    return over_letters(_WORDS["phrases"][name])


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(_WORDS["patterns"][name]))


def declares(letters: str, phrase: str) -> bool:
    return _phrase(phrase).search(letters) is not None


def mentions(lower: str, pattern: str) -> bool:
    return _pattern(pattern).search(lower) is not None


def sentences_in(text: str) -> list[str]:
    """In lower case. One runs on to the next line only if that starts with a small letter."""
    return [" ".join(lowered(sentence).split()) for sentence in _SENTENCE_END.split(text)]


def names_premium_tax(lower: str) -> bool:
    """Away from insurance, IPT may be anyone's initials."""
    return mentions(lower, "premium_tax") and mentions(lower, "insurance")


def on_reverse_charge(text: str) -> list[str]:
    """The sentences that speak of it, but for those that say that it does not apply."""
    return [
        sentence
        for sentence in sentences_in(text)
        if mentions(sentence, "reverse_charge") and not mentions(sentence, "no_reverse_charge")
    ]
