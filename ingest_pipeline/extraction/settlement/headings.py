"""Recognise a report by its headings, and match a profile's words against a file's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

from ingest_pipeline.extraction.dates import fold
from ingest_pipeline.platforms import Platform
from ingest_pipeline.platforms.report import Report, Words
from ingest_pipeline.reading.grid import Grid

_LONGEST_PREAMBLE = 40
_FEWEST_HEADINGS = 3


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """Without case, accents or punctuation. A slash parts a type from its subtype, and a star is any text."""
    return (
        re.sub(r" ?/ ?", "/", " ".join(re.findall(r"[^\W_]+|[/*]", fold(text))))
        .replace(" *", "*")
        .replace("* ", "*")
    )


@cache
def _pattern(words: Words) -> re.Pattern[str]:
    signs = {"+": r"\+", "-": "-"}
    choices = (signs.get(word[:1], "[+-]") + re.escape(plain(word)).replace(r"\*", ".*") for word in words)
    return re.compile("|".join(choices) or "(?!)")


@lru_cache(maxsize=8192)
def is_among(text: str, words: Words, is_negative: bool = False) -> bool:
    """A word that starts with + or - fits only an amount of that sign."""
    return _pattern(words).fullmatch(("-" if is_negative else "+") + plain(text[:200])) is not None


@dataclass(frozen=True)
class Layout:
    provider: str
    platform: Platform
    report: Report
    line: int  # of the headings
    headings: list[str]
    preamble: str

    def first(self, names: Words) -> int | None:
        return next((self.headings.index(name) for name in map(plain, names) if name in self.headings), None)

    def every(self, names: Words) -> list[int]:
        return [at for at, heading in enumerate(self.headings) if is_among(heading, names)]


def find_layout(grid: Grid, platforms: Mapping[str, Platform]) -> Layout | None:
    """The books' own platforms come last in `platforms`, and are tried first."""
    signatures = [
        (set(map(plain, names)), key, report)
        for key, platform in reversed(list(platforms.items()))
        for report in platform.reports
        for names in report.recognised_by
        if names
    ]
    above: list[str] = []
    for number, cells in islice(grid.lines(), _LONGEST_PREAMBLE):
        if len(cells) >= _FEWEST_HEADINGS:
            headings = [plain(cell[:200]) for cell in cells]
            present = set(headings)
            for needed, key, report in signatures:
                if needed <= present:
                    return Layout(key, platforms[key], report, number, headings, " ".join(above))
        above += cells
    return None
