"""Loads words.toml and banks.toml, and matches text against them."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

from ingest_pipeline.extraction.dates import fold
from ingest_pipeline.model.extraction import DateOrder, Spending

_LONGEST_NAME = 200


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def words_in(listed: str) -> list[str]:
    return [word.strip() for word in listed.split(",")]


def section(name: str) -> dict[str, str]:
    return dict(_load("words.toml")[name])


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Text as words.toml writes it: `RunningBal.` is `running bal`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID|\d)", " ", text[:_LONGEST_NAME])
    letters = fold(spaced).replace("ø", "o").replace("æ", "ae")
    return " ".join(re.findall(r"[^\W_]+", letters)) or letters


@cache
def pattern(listed: str) -> str:
    """A regular expression for any of the listed words, which both Python and Arrow can run."""
    words = (
        r"\W+".join(".+" if w == "*" else re.escape(w) for w in word.split()) for word in words_in(listed)
    )
    return f"(?:{'|'.join(words)})"


@cache
def _compiled(listed: str) -> re.Pattern[str]:
    return re.compile(pattern(listed))


def fits(name: str, listed: str) -> bool:
    return _compiled(listed).fullmatch(name) is not None


@lru_cache(maxsize=4096)
def meaning(text: str, section_name: str) -> str | None:
    """The key, in a section of words.toml, that lists the whole of this text."""
    return next((key for key, listed in section(section_name).items() if fits(plain(text), listed)), None)


@cache
def phrase(name: str) -> str:
    return rf"\b{pattern(section('phrases')[name])}\b"


def mentions(text: str, name: str) -> bool:
    return re.search(phrase(name), plain(text)) is not None


@lru_cache(maxsize=4096)
def kinds_in(text: str, section_name: str) -> list[str]:
    """The keys, in a section of words.toml, that list a phrase found in this text."""
    listed = section(section_name).items()
    return [key for key, words in listed if re.search(rf"\b{pattern(words)}\b", plain(text))]


def other_kind(headings: Sequence[str], titles: Sequence[str]) -> str | None:
    """What a table is, if its headings or the lines above it show that it is no statement."""
    for kind in _load("words.toml")["other_kinds"]:
        if "titles" in kind and any(_compiled(kind["titles"]).match(plain(title)) for title in titles):
            return str(kind["name"])
        for rule in kind["rules"]:
            if all(any(fits(heading, part) for heading in headings) for part in rule):
                return str(kind["name"])
    return None


@dataclass(frozen=True, kw_only=True)
class Profile:
    """An entry in banks.toml. The default stands for a bank that we do not know."""

    headings: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    cells: Sequence[str] = ()
    columns: Sequence[str] = ()
    date_order: DateOrder | None = None
    spending: Spending | None = None
    is_card: bool = False
    fee: Literal["added", "included"] | None = None
    fees_are: Literal["negative", "positive"] | None = None  # when charged
    shuffled: bool = False

    def fits_row(self, row: Sequence[str]) -> bool:
        return len(row) == len(self.cells) and all(map(re.fullmatch, self.cells, map(str.strip, row)))


@cache
def profiles() -> list[Profile]:
    return [Profile(**entry) for entry in _load("banks.toml").values()]


def profile_for_headings(headings: Sequence[str]) -> Profile:
    fitting = [p for p in profiles() if p.headings and set(words_in(p.headings)) <= set(headings)]
    return max(fitting, key=lambda profile: len(words_in(profile.headings)), default=Profile())


def profile_for_rows(rows: Sequence[Sequence[str]]) -> Profile:
    return next((p for p in profiles() if 2 * sum(map(p.fits_row, rows)) > len(rows)), Profile())
