"""One bank's way of printing: its traits, how it spells dates and money, and where its columns stand."""

from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from ingest_pipeline.demo.printing.sheet import Align, Finish, Font
from ingest_pipeline.model.money import format_minor

PANEL_WIDTH = 118
GUTTER = 10
# Codes for money out, then money in. They stand beside a description and are no part of it.
TYPE_CODES = (("DD", "VIS", "SO", "BP", "DR", ")))", "FPO"), ("CR", "BGC", "FPI", "TFR"))

# How a negative figure is written, and a positive one.
Marks = tuple[str, str]


class Column(NamedTuple):
    role: str
    heading: str
    left: float
    right: float
    align: Align

    @property
    def anchor(self) -> float:
        return {"left": self.left, "centre": (self.left + self.right) / 2, "right": self.right}[self.align]


@dataclass(frozen=True, kw_only=True)
class Layout:
    is_card: bool
    bank: str
    paper: tuple[float, float]
    margin: int
    font: Font
    row_gap: float  # in points, between one entry and the next
    ruling: Literal["none", "rows", "grid", "shaded"]
    header_style: Literal["plain", "ruled", "shaded", "reversed"]
    header_repeats: bool
    capitals: bool  # headings, labels and months

    signs: Literal["columns", "marks", "sections"]
    in_first: bool
    debt_positive: bool  # a card printed from the bank's side
    amount_marks: Marks
    balance_marks: Marks
    marks_hang: bool  # a suffix stands outside the digits' right edge
    pound_signs: bool
    thousands: bool
    money_align: Align
    balances: Literal["every-row", "end-of-day", "none"]
    newest_first: bool

    date_format: str
    period_format: str
    once_a_day: bool
    second_date: Literal["none", "beside", "after-description"]
    type_column: Literal["none", "before", "after"]
    multi_line: bool
    amount_line: Literal["first", "last", "middle"]

    date_heading: str
    description_heading: str
    money_heading: str  # a pattern, which may add the currency
    out_and_in: tuple[str, str]
    ends: tuple[str, str]  # the words for the opening and closing balances
    period_words: str
    summary: Literal["stacked", "across", "none"]
    ends_in_table: bool
    totals_row: bool
    carried_forward: bool
    page_numbers: str
    side_panel: bool
    watermark: str
    decoys: tuple[str, ...]
    several: Literal["no", "accounts", "months"]
    run_on: bool  # a further account starts on the same page
    finish: Finish

    def __str__(self) -> str:
        traits = ((field.name, getattr(self, field.name)) for field in fields(self))
        shown = ((name, value) for name, value in traits if value and value not in ("none", "no"))
        return ", ".join(name if value is True else f"{name}={value}" for name, value in shown)

    @property
    def bold(self) -> Font:
        return self.font._replace(bold=True)

    @property
    def leading(self) -> float:
        return 1.2 * self.font.size

    @property
    def right(self) -> float:
        """Of everything but the side panel."""
        return self.paper[0] - self.margin - self.side_panel * (PANEL_WIDTH + 2 * GUTTER)

    def label(self, words: str) -> str:
        return words.upper() if self.capitals else words

    def day(self, day: date, pattern: str = "") -> str:
        ending = "th" if 10 < day.day < 20 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        pattern = (pattern or self.date_format).format(day=day.day, nth=f"{day.day}{ending}")
        return self.label(day.strftime(pattern))

    def unsigned(self, minor: int, *, pound: bool = False) -> str:
        return "£" * (pound or self.pound_signs) + format_minor(abs(minor), grouped=self.thousands)

    def amount(self, minor: int) -> str:
        return self._marked(minor, self.amount_marks) if self.signs == "marks" else self.unsigned(minor)

    def balance(self, minor: int, *, pound: bool = False) -> str:
        return self._marked(minor, self.balance_marks, pound)

    def _marked(self, minor: int, marks: Marks, pound: bool = False) -> str:
        negative = minor > 0 if self.debt_positive else minor < 0
        return marks[not negative].format(self.unsigned(minor, pound=pound))

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Left to right. The description takes the room that the others leave."""
        headings = self._headings()
        day = self.day(date(2024, 9, 22))
        widest = {"date": day, "second": day, "type": "BGC", "balance": self.balance(-9_999_999)}
        widths = {
            role: max(self.bold.width(text) for text in (widest.get(role, self.amount(-9_999_999)), heading))
            + 5
            for role, heading in headings.items()
            if role != "description"
        }
        spare = self.right - self.margin - sum(widths.values()) - GUTTER * len(headings)
        columns, left = {}, self.margin + GUTTER / 2
        for role, heading in headings.items():
            width = widths.get(role, spare)
            align = self.money_align if role in ("out", "in", "amount", "balance") else "left"
            columns[role] = Column(role, heading, left, left + width, align)
            left += width + GUTTER
        return columns

    def _headings(self) -> dict[str, str]:
        second = ("second", "Processed" if self.is_card else "Value date")
        money = [("amount", "Amount")]
        if self.signs == "columns":
            money = list(zip(("out", "in"), self.out_and_in, strict=True))[:: -1 if self.in_first else 1]
        money += [("balance", "Balance")] * (self.balances != "none")
        headings = [
            ("date", self.date_heading),
            *[second] * (self.second_date == "beside"),
            *[("type", "Type")] * (self.type_column == "before"),
            ("description", self.description_heading),
            *[("type", "Type")] * (self.type_column == "after"),
            *[second] * (self.second_date == "after-description"),
            *((role, self.money_heading.format(words)) for role, words in money),
        ]
        return {role: self.label(words) for role, words in headings}
