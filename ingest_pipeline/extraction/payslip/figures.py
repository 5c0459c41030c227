"""A payslip's amounts, each with its label, the heading over it, and whether it is for the year to date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest_pipeline.extraction.amounts import amount_parser
from ingest_pipeline.extraction.payslip.labels import figure_meaning, meaning
from ingest_pipeline.model.page import Word
from ingest_pipeline.model.query import Place
from ingest_pipeline.reading.layout import TextLine, overlap

COMPANY = re.compile(r"(?i)\w.*\b(?:ltd|limited|plc|llp|cic|trust|council|university)\b\.?")

# Figures at the end of a phrase. A pound sign in the wrong encoding has a stray character before it.
_NUMBER = r"[-−–(]?(?:[^\w\s]?Â?£ ?)?[-−–(]?\d[\d,]{0,14}\.\d{2,4}\)?(?: ?(?:-|R|CR)(?!\S))?"
_NUMBERS = re.compile(rf"(?<![^\s:]){_NUMBER}(?= {_NUMBER}|\t|$)")
_STRAY = re.compile(r"[^\w\s(−–-]?Â?£ ?")
_WORD = re.compile(r"[^\W\d]{2}|[^\W\d]\.[^\W\d]")
_QUANTITY = re.compile(r"(?i)[\d.,£ @x]+(?:hours|hrs|days)[\d.,£ @x]*")
_WIDEST_GAP = 3.2  # between the lines of one block, in heights of the text


class Row(NamedTuple):
    page: int
    line: TextLine


@dataclass
class Block:
    """Figures that stand one under another, with the kind of heading over them if there is one."""

    heading: str | None
    first: Word
    last: Word
    page: int
    figures: list["Figure"] = field(default_factory=list)


@dataclass(frozen=True)
class Figure:
    label: str
    role: str | None  # a key of [figures] in labels.toml
    minor: int
    to_date: bool
    place: Place
    is_one_of_many: bool  # other amounts stand on its line, and no heading tells them apart


class _Item(NamedTuple):
    label: Word | None
    values: list[Word]

    @property
    def extent(self) -> Word:
        return (self.label or self.values[0])._replace(right=self.values[-1].right)


def blocks_of(rows: Sequence[Row]) -> list[Block]:
    blocks: list[Block] = []
    columns: list[list[tuple[Word, str]]] = []
    above: list[Word] = []
    for page, line in rows:
        items, texts = _items(line)
        for item in items:
            _file(_labelled_above(item, above), page, blocks, columns)
        headings = [(text, kind) for text in texts if (kind := meaning("headings", text.text))]
        if headings:
            columns.append(headings)
            blocks += [
                Block(kind, text, text, page) for text, kind in headings if kind not in ("amount", "quantity")
            ]
        above = texts or ([] if items else above)
    return [block for block in blocks if block.figures]


def _items(line: TextLine) -> tuple[list[_Item], list[Word]]:
    """The amounts, grouped under the label to their left, and the phrases that label nothing on the line."""
    items: list[_Item] = []
    texts: list[Word] = []
    start = 0
    for number in _NUMBERS.finditer(line.text):
        before = [
            phrase
            for phrase in line.phrases(start, number.start())
            if _WORD.search(phrase.text) and not _QUANTITY.fullmatch(phrase.text)
        ]
        if before or not items:
            is_label = before and (
                figure_meaning(before[-1].text)[0] or not COMPANY.fullmatch(before[-1].text)
            )
            items.append(_Item(before.pop() if is_label else None, []))
        texts += before
        items[-1].values.append(line.piece(*number.span()))
        start = number.end()
    if items and items[0].label is None:
        items[:1] = [_Item(None, [value]) for value in items[0].values]
    return items, texts + line.phrases(start)


def _labelled_above(item: _Item, above: list[Word]) -> _Item:
    """In a row of boxes, the words to the left of an amount are the value of the box before."""
    if own := item.label:
        is_a_value = any(overlap(text, own) > 0 and meaning("details", text.text) for text in above)
        if not is_a_value or figure_meaning(own.text)[0] or len(item.values) > 1:
            return item
    value = item.values[0]
    height = value.bottom - value.top
    near = [text for text in above if overlap(text, value) > -height and value.top - text.bottom < 2 * height]
    label = max(near, key=lambda text: overlap(text, value), default=None)
    if label is None or not figure_meaning(label.text)[0] or (own and meaning("headings", label.text)):
        return item
    return _Item(value._replace(text=label.text, left=min(label.left, value.left)), item.values)


def _file(item: _Item, page: int, blocks: list[Block], columns: list[list[tuple[Word, str]]]) -> None:
    extent = item.extent
    block = _block_over(extent, page, blocks) if item.label else None
    if block is None:
        blocks.append(block := Block(None, extent, extent, page))
    block.last = extent
    label = item.label.text.strip(" :") if item.label else ""
    role, is_to_date = figure_meaning(label)
    kinds = _column_kinds(item, columns)
    amounts = [(value, kind) for value, kind in zip(item.values, kinds, strict=True) if kind != "quantity"]
    if block.heading == "to_date" and not any(kinds):  # it has no units or rates, so more is another panel's
        amounts = amounts[:1]
    by_period = {
        is_to_date or kind == "to_date" or (kind is None and block.heading == "to_date"): value
        for value, kind in amounts
    }
    for to_date, value in by_period.items():
        if (minor := _minor(value.text)) is not None:
            is_one_of_many = len(amounts) > len(by_period)
            place = Place(page=page, box=value.box)
            block.figures.append(Figure(label, role, minor, to_date, place, is_one_of_many))


def _block_over(extent: Word, page: int, blocks: list[Block]) -> Block | None:
    """The nearest one above. Of several, a heading that says what the lines are comes before a column's."""
    reach = _WIDEST_GAP * (extent.bottom - extent.top)
    near = [
        block
        for block in blocks
        if block.page == page
        and (overlap(block.last, extent) > 0 or (block.heading and overlap(block.first, extent) > 0))
        and extent.top - block.last.bottom < (reach if block.figures else 1.5 * reach)
    ]
    if not near:
        return None
    latest = max(block.last.top for block in near)
    level = sorted((block for block in near if block.last.top == latest), key=lambda block: block.last.left)
    if level[0].figures or level[0].heading not in ("summary", "to_date") or len(level) == 1:
        return level[0]
    # This Period and Year to Date over the same lines are columns. Any heading just above them stands.
    titles = [block for block in near if not block.figures and block not in level]
    return titles[-1] if titles else None


def _column_kinds(item: _Item, columns: list[list[tuple[Word, str]]]) -> list[str | None]:
    """For each value, the kind of column that it stands in, where a row of headings names columns."""
    extent = item.extent
    slack = 3 * (extent.bottom - extent.top)
    for headings in reversed(columns):
        named = [
            (word, kind)
            for word, kind in headings
            if kind in ("amount", "quantity", "summary", "to_date") and word.left > extent.left + slack
        ]
        over = [(word, kind) for word, kind in named if word.left < extent.right]
        if over and (len(item.values) > 1 or {kind for _, kind in named} != {"to_date"}):
            kinds = [_kind_over(value, over, slack) for value in item.values]
            if kinds[-1] == "quantity" and len(over) == len(named) and "amount" not in kinds:
                kinds[-1] = None  # the amounts have no heading of their own
            return kinds
        if any(kind in ("to_date", "summary") and overlap(word, extent) > 0 for word, kind in headings):
            break
    return [None] * len(item.values)


def _kind_over(value: Word, headings: list[tuple[Word, str]], slack: float) -> str | None:
    started = [(word, kind) for word, kind in headings if word.left < value.right]
    return started[-1][1] if started and overlap(started[-1][0], value) > -2 * slack else None


def _minor(text: str) -> int | None:
    """R and CR mark a refund."""
    plain = _STRAY.sub("", text)
    minor = amount_parser()(plain.rstrip("CR "))
    return -minor if minor and plain.endswith("R") else minor
