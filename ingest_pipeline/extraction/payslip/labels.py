"""Loads labels.toml, and says what a label means."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

_LONGEST = 80
_NOT_LETTERS = re.compile(r"\b[sc]?\d{3,4}[lmnt]\b|[^a-z]")  # a tax code goes whole
_EMPLOYERS = re.compile(r"(?i)(?<![\w'’])er'?s?\b")  # as in a pension provider's name, then "- ER"


@cache
def _tables() -> dict[str, dict[str, re.Pattern[str]]]:
    loaded = tomllib.loads(files(__package__).joinpath("labels.toml").read_text(encoding="utf-8"))
    return {name: {key: re.compile(text) for key, text in table.items()} for name, table in loaded.items()}


def letters(text: str) -> str:
    """Spaces go too, because text layers and scans both lose them."""
    return _NOT_LETTERS.sub("", text[:_LONGEST].lower())


def sounds_statutory(label: str) -> bool:
    return bool(_tables()["marks"]["statutory"].search(label))


def includes_sacrifice(label: str) -> bool:
    return bool(_tables()["marks"]["with_sacrifice"].search(letters(label)))


@lru_cache(maxsize=4096)
def meaning(table: str, label: str) -> str | None:
    plain = letters(label)
    return next((key for key, pattern in _tables()[table].items() if pattern.fullmatch(plain)), None)


@lru_cache(maxsize=4096)
def figure_meaning(label: str) -> tuple[str | None, bool]:
    """What the figure is, and whether its label says that it is for the year to date."""
    marks = _tables()["marks"]
    plain, to_date = marks["to_date"].subn("", letters(label))
    if to_date and re.search(r"(?i)\bltd\b", label):
        plain, to_date = letters(label), 0
    role = meaning("figures", marks["this_period"].sub("", plain))
    is_employers = role in (None, "pension_employee") and _EMPLOYERS.search(label)
    return "employer_pension" if is_employers else role, bool(to_date)
