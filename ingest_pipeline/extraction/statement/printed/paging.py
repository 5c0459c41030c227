"""The page numbers that a statement prints, and the pages that they show to be missing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ingest_pipeline.model.statement import Paging
from ingest_pipeline.reading.layout import TextLine

_OF = r"(?:of|/|de|sur|von|van)"
_PAGE = r"\b(?:page|pagina|seite|blad)(?: no\.?| number)?:?\s?"
_WORDED = re.compile(rf"(?i){_PAGE}(\d{{1,4}})(?: ?{_OF} ?(\d{{1,4}}))?(?![\d.,/])")
_BARE = re.compile(r"(?:^|\t)([1-9]\d{0,3})(?: (?:of|de|sur|von|van) | ?(/) ?)([1-9]\d{0,3})(?=\t|$)")
_EDGE_LINES = 6


class PageNumber(NamedTuple):
    number: int
    of: int | None


def page_number(lines: Sequence[TextLine]) -> PageNumber | None:
    worded = [found for line in lines if (found := _WORDED.search(line.text))]
    for found in worded:
        if found[2] and int(found[1]) <= int(found[2]):
            return PageNumber(int(found[1]), int(found[2]))
    for line in (*reversed(lines[-_EDGE_LINES:]), *lines[:_EDGE_LINES]):
        # 1/3 is also a date, so it counts only away from figures and the start of a row.
        bare = _BARE.search(line.text)
        if bare is None or int(bare[1]) > int(bare[3]):
            continue
        if not bare[2] or (bare.end() == len(line.text) and not re.search(r"\d[.,]\d\d", line.text)):
            return PageNumber(int(bare[1]), int(bare[3]))
    alone = [found for found in worded if found[0] in found.string.split("\t")]
    return PageNumber(int(alone[0][1]), None) if alone else None


def paging_of(numbers: Sequence[PageNumber | None]) -> list[Paging]:
    """For each page of a file, what is known of the numbered set that it belongs to."""
    sets: list[list[PageNumber | None]] = [[]]
    last = None
    for number in numbers:
        if number and last and number.number == 1:
            sets.append([])
        sets[-1].append(number)
        last = number or last
    return [paging for pages in sets for paging in [_paging(pages)] * len(pages)]


def _paging(pages: list[PageNumber | None]) -> Paging:
    printed = [(place, page) for place, page in enumerate(pages) if page]
    if not printed:
        return Paging()
    counts = [page.of for _, page in printed if page.of]
    count = max(counts, key=counts.count) if counts else None
    seen = {page.number for _, page in printed}
    for place in (place for place, page in enumerate(pages) if page is None):
        # A page with no number, such as a cover, stands for the one that its neighbour implies.
        at, nearest = min(printed, key=lambda each: abs(each[0] - place))
        seen.add(nearest.number + place - at)
    missing = tuple(number for number in range(1, (count or max(seen)) + 1) if number not in seen)
    return Paging(count=count, missing=missing)
