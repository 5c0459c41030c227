"""Loads words.toml, and matches a line's letters against it."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from ingest_pipeline.extraction.amounts import UNIT
from ingest_pipeline.extraction.dates import fold
from ingest_pipeline.extraction.invoice.words import letters_in, over_letters

_WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
SIGNS: dict[str, str] = _WORDS["money"]["signs"]
DAY_FIRST: list[str] = _WORDS["money"]["day_first"]
UNITS = "|".join([UNIT, *SIGNS])

_LONGEST_LINE = 200
_UNIT = re.compile(rf"(?<![A-Za-z])(?:{UNITS})(?![A-Za-z])")


def letters_of(text: str) -> str:
    """`T0TAL Inc l. (RM): 4.20` is `totallncl`."""
    bare = re.sub(r"(?<=[a-z])0(?=[a-z])", "o", fold(_UNIT.sub(" ", text[:_LONGEST_LINE])))
    return letters_in(bare)


@cache
def _pattern(section: str, name: str) -> re.Pattern[str]:
    return over_letters(_WORDS[section][name])


def says(letters: str, phrase: str) -> bool:
    return _pattern("phrases", phrase).search(letters) is not None


def role_of(letters: str) -> str | None:
    role = next((role for role in _WORDS["roles"] if _pattern("roles", role).search(letters)), None)
    return role or ("tax" if says(letters, "tax_amount") else None)
