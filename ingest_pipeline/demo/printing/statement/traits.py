"""Draw a layout's traits from a seed, in combinations that leave a person in no doubt."""

import random
from typing import Any

from ingest_pipeline.demo.printing.sheet import A4, LETTER, Finish, Font, Order
from ingest_pipeline.demo.printing.statement.layout import Layout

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


class _Traits:
    def __init__(self, chance: random.Random, wanted: dict[str, Any]) -> None:
        self.chance, self.chosen = chance, dict(wanted)

    def pick(self, name: str, *options: Any) -> Any:
        return self.chosen.setdefault(name, self.chance.choice(options))

    def maybe(self, name: str, odds: float) -> bool:
        return self.pick(name, self.chance.random() < odds)


def choose_layout(seed: int, **wanted: Any) -> Layout:
    """A seed's layout. Traits that are `wanted` are fixed, and the rest are drawn to suit them."""
    chance = random.Random(f"layout {seed}")
    for _ in range(1000):
        traits = _Traits(chance, wanted)
        for draw in (_draw_figures, _draw_arrangement, _draw_appearance):
            draw(traits)
        layout = Layout(**traits.chosen)
        description = layout.columns["description"]
        if description.right - description.left > layout.bold.width("BALANCE BROUGHT FORWARD"):
            return layout
    raise ValueError(f"No layout with {wanted} fits on a page.")


def _draw_figures(traits: _Traits) -> None:
    pick, maybe = traits.pick, traits.maybe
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


def _draw_arrangement(traits: _Traits) -> None:
    pick, maybe, chance = traits.pick, traits.maybe, traits.chance
    card, signs = traits.chosen["is_card"], traits.chosen["signs"]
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


def _draw_appearance(traits: _Traits) -> None:
    pick, maybe, chance = traits.pick, traits.maybe, traits.chance
    turn = chance.choice([0] * 27 + [90, 180, 270])
    order: Order = chance.choice(["reading", "reading", "reading", "columns", "shuffled"])
    password = f"sample{chance.randrange(10**4)}" if chance.random() < 0.04 else None
    pick("finish", Finish(order, turn, chance.random() < 0.6, password))
    family = chance.choice(["Helvetica", "Helvetica", "Helvetica", "Times", "Courier", "Vera"])
    pick("font", Font(family, chance.choice([8, 8.5, 9, 9.5]) + (family == "Times")))
    for name, options in _FREE_CHOICES.items():
        pick(name, *options)
    for name, odds in _FREE_ODDS.items():
        maybe(name, odds)
