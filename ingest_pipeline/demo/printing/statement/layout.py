"""One bank's way of printing: traits drawn from a seed, in combinations that leave a person in no doubt."""

import random
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ingest_pipeline.demo.printing.sheet import A4, LETTER, Align, Finish, Font
from ingest_pipeline.model.money import format_minor

PANEL_WIDTH = 118
GUTTER = 10
# Codes for money out, then money in. They stand beside a description and are no part of it.
TYPE_CODES = (("DD", "VIS", "SO", "BP", "DR", ")))", "FPO"), ("CR", "BGC", "FPI", "TFR"))

# How a negative figure is written, and a positive one.
Marks = tuple[str, str]
_PLAIN_MARKS = [("-{}", "{}"), ("-{}", "{}"), ("({})", "{}"), ("{}-", "{}")]
_AMOUNT_MARKS = [*_PLAIN_MARKS, ("-{}", "+{}"), ("{} DR", "{} CR")]
_OVERDRAWN_MARKS = [("-{}", "{}"), ("{} OD", "{}"), ("{} D", "{}"), ("{} DR", "{}"), ("{} DR", "{} CR")]
_IN_CREDIT_MARKS = [*_PLAIN_MARKS, ("{} CR", "{}"), ("{} CR", "{}"), ("{}CR", "{}")]
_FULL_DATES = ["%d/%m/%Y", "%d/%m/%y", "%d %b %Y", "%d %b %y", "{day} %b %Y", "%d-%b-%Y", "%Y-%m-%d"]
_FULL_DATES += ["%d.%m.%Y", "%d-%m-%Y", "%d%b%y", "%b {day}, %Y"]
_YEARLESS_DATES = ["%d %b", "%d %b", "{day} %b", "{nth} %b", "%b %d", "%d/%m", "{day} %B"]
_PERIOD_DATES = ["{day} %B %Y", "%d %b %Y", "{nth} %B %Y", "%d/%m/%Y"]
_OUT_AND_IN = [
    ("Paid out", "Paid in"),
    ("Money out", "Money in"),
    ("Debit", "Credit"),
    ("Withdrawn", "Paid in"),
    ("Withdrawals", "Deposits"),
    ("Payments", "Receipts"),
    ("Debits", "Credits"),
    ("Out", "In"),
]
_BANK_ENDS = [
    ("Opening balance", "Closing balance"),
    ("Start balance", "End balance"),
    ("Previous balance", "New balance"),
    ("Balance brought forward", "Balance carried forward"),
    ("Beginning balance", "Ending balance"),
]
_CARD_ENDS = [_BANK_ENDS[0], _BANK_ENDS[2], ("Previous balance", "Closing balance")]
_CARD_OUT_AND_IN = [("Purchases", "Payments and refunds"), ("New charges", "Credits"), ("Debits", "Credits")]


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


def choose_layout(seed: int, **wanted: Any) -> Layout:
    """A seed's layout. Traits that are `wanted` are fixed, and the rest are drawn to suit them."""
    chance = random.Random(f"layout {seed}")
    for _ in range(1000):
        layout = _draw(chance, wanted)
        description = layout.columns["description"]
        if description.right - description.left > layout.bold.width("BALANCE BROUGHT FORWARD"):
            return layout
    raise ValueError(f"No layout with {wanted} fits on a page.")


def _draw(chance: random.Random, wanted: dict[str, Any]) -> Layout:
    traits: dict[str, Any] = {}

    def pick(name: str, *options: Any) -> Any:
        traits[name] = wanted.get(name, chance.choice(options))
        return traits[name]

    def maybe(name: str, odds: float) -> Any:
        return pick(name, chance.random() < odds)

    card = maybe("is_card", 0.22)
    signs = pick("signs", *["marks"] * (7 if card else 3), *["columns"] * (1 if card else 6), "sections")
    debt_positive = maybe("debt_positive", card * (0.7 if signs == "marks" else 1))
    marks = pick("amount_marks", *(_IN_CREDIT_MARKS if debt_positive else _AMOUNT_MARKS))
    same_marks = (marks[0], marks[1].lstrip("+"))
    pick("balance_marks", *([same_marks] if card or signs == "marks" else _OVERDRAWN_MARKS + _PLAIN_MARKS))
    newest_first = maybe("newest_first", 0.2 * (signs != "sections"))
    running = ["every-row"] * 5 + ["end-of-day"] * (0 if newest_first else 3)
    balances = pick(
        "balances",
        "none",
        *([] if signs == "sections" else ["every-row", *["none"] * 6] if card else running),
    )
    # Without a balance column, a balance in the table needs a lone column of signed amounts to stand in.
    table_holds_balances = balances != "none" or signs == "marks"
    summary = pick("summary", "stacked", "stacked", "across", *["none"] * (balances != "none" and not card))
    maybe("ends_in_table", 1 if summary == "none" else 0.55 * table_holds_balances)
    maybe("carried_forward", 0.5 * (balances != "none" and not newest_first))
    maybe("totals_row", {"columns": 0.3, "sections": 0.8, "marks": 0}[signs])
    amount_line = pick("amount_line", "first", "first", "first", "last", "last", "middle")
    maybe("once_a_day", 0.35 * (amount_line != "middle" and signs != "sections"))
    # Centred entries are told apart by the space between them.
    pick("row_gap", *([7, 9] if amount_line == "middle" else [1.5, 3, 4, 6, 8]))
    several = pick("several", *["no"] * 10, "months", "no" if card else "accounts")
    maybe("run_on", 0.5 * (several == "accounts"))
    out_and_in = _OUT_AND_IN[: -1 if signs != "columns" else None]
    pick(
        "out_and_in",
        *([("Debits", "Credits")] if signs == "columns" else _CARD_OUT_AND_IN) if card else out_and_in,
    )
    pick("ends", *(_CARD_ENDS if card else _BANK_ENDS))
    second_date = pick("second_date", *["none"] * 10, "beside", "beside", "after-description")
    pick(
        "date_heading",
        "Date",
        "Date",
        "Date",
        "Posting date" if second_date != "none" and not card else "Transaction date",
    )
    pick("type_column", *["none"] * 5, *["before", "after"] * (not card))
    pick("decoys", tuple(name for name in ("fees", "rates", "upcoming", "daily") if chance.random() < 0.2))
    turn = chance.choice([0] * 27 + [90, 180, 270])
    order = chance.choice(["reading", "reading", "reading", "columns", "shuffled"])
    password = f"sample{chance.randrange(10**4)}" if chance.random() < 0.04 else None
    pick("finish", Finish(order, turn, chance.random() < 0.6, password))  # type: ignore[arg-type]
    family = chance.choice(["Helvetica", "Helvetica", "Helvetica", "Times", "Courier", "Vera"])
    pick("font", Font(family, chance.choice([8, 8.5, 9, 9.5]) + (family == "Times")))
    for name, options in _FREE_CHOICES.items():
        pick(name, *options)
    for name, odds in _FREE_ODDS.items():
        maybe(name, odds)
    return Layout(**traits)


# Traits that go with any others.
_FREE_CHOICES: dict[str, list[Any]] = {
    "bank": ["Example Bank", "Specimen Savings Bank", "Sample & Co", "Imaginary Mutual", "Pretend Bank plc"],
    "paper": [A4, A4, A4, A4, LETTER],
    "margin": [28, 34, 40, 48, 56],
    "ruling": ["none", "none", "rows", "rows", "grid", "shaded"],
    "header_style": ["plain", "ruled", "ruled", "shaded", "reversed"],
    "money_align": ["right"] * 6 + ["left", "left", "centre"],
    "date_format": _FULL_DATES + _YEARLESS_DATES,
    "period_format": _PERIOD_DATES,
    "description_heading": [
        "Description",
        "Description",
        "Details",
        "Transaction details",
        "Narrative",
        "Particulars",
    ],
    "money_heading": ["{}", "{}", "{}", "{} (£)", "£ {}", "{} (GBP)"],
    "period_words": [
        "{} to {}",
        "Statement period: {} to {}",
        "Period {} - {}",
        "From {} to {}",
        "For {} – {}",
    ],
    "page_numbers": [
        "Page {} of {}",
        "Page {} of {}",
        "Page {} of {}",
        "{} of {}",
        "Page {}/{}",
        "Page {}",
        "",
    ],
    "watermark": [""] * 20 + ["COPY", "DUPLICATE", "SPECIMEN"],
}
_FREE_ODDS = {
    "header_repeats": 0.8,
    "capitals": 0.2,
    "in_first": 0.35,
    "marks_hang": 0.5,
    "pound_signs": 0.25,
    "thousands": 0.85,
    "multi_line": 0.6,
    "side_panel": 0.25,
}
