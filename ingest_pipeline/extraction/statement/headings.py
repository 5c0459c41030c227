"""What a line of headings says that each column is."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from ingest_pipeline.extraction.amounts import currency_in, is_amount
from ingest_pipeline.extraction.dates import is_date
from ingest_pipeline.extraction.statement.vocabulary import fits, plain, section, words_in

DATE_ROLES = ("date", "posted", "other_date")
MOVEMENT_ROLES = ("amount", "money_in", "money_out")

_WIDEST = 300
_NOTE = re.compile(r"\(.*?\)|\[.*?\]|\b(?:in |en )?(?:gbp|eur|euros?|usd|chf|utc)\b|[£€$]", re.IGNORECASE)


@lru_cache(maxsize=1024)
def heading_name(cell: str) -> str:
    """A heading without its unit: `Amount (GBP)` is `amount`. A side in brackets stays."""
    side = re.search(r"\((debit|credit|dr|cr|in|out)\)", cell, re.IGNORECASE)
    if re.match(r"\W*(paid|money)\W", cell, re.IGNORECASE):
        cell = re.sub(r"(?i)\bin\b", "in ()", cell)  # the "in" of "Paid in GBP" is no part of the unit
    name = plain(_NOTE.sub(" ", cell[:200].replace("_", " ")))
    name = f"{name} {side[1].lower()}".replace(" dr", " debit").replace(" cr", " credit") if side else name
    return name.removesuffix(f" {(currency_in(cell.upper()) or '?').lower()}")


@cache
def _ranked() -> list[tuple[str, int, str]]:
    ranked = [
        (role, rank, word)
        for role, listed in section("columns").items()
        for rank, word in enumerate(words_in(listed))
    ]
    # "Debit amount GBP" fits two wildcards, and the side says more.
    return sorted(ranked, key=lambda entry: entry[0] not in ("balance", "money_in", "money_out"))


@lru_cache(maxsize=1024)
def roles_of(name: str) -> dict[str, int]:
    """The roles that a heading may have, each with its rank among that role's words."""
    if exact := {role: rank for role, rank, word in _ranked() if word == name}:
        return exact
    if set(name.split()) & set(words_in(section("headings")["never"])):
        return {}
    return {role: rank for role, rank, word in _ranked() if "*" in word and fits(name, word)}


def is_heading_line(cells: Sequence[str]) -> bool:
    """Whether the line names a date column and a column of money, and holds neither."""
    texts = [cell for cell in cells[:_WIDEST] if cell.strip()]
    if len(texts) < 2 or any(is_amount(text) for text in texts):
        return False
    roles = {role for text in texts for role in roles_of(heading_name(text))}
    named = roles.intersection(DATE_ROLES) and roles.intersection((*MOVEMENT_ROLES, "balance"))
    return bool(named) and not any(map(is_date, texts))
