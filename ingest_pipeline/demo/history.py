"""What happened on the example company's three accounts from April to June 2025."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

MONTHS = (4, 5, 6)


class Movement(NamedTuple):
    day: date
    text: str
    amount_minor: int  # money out is negative
    balance_minor: int


# Day of the month, description, and the pence in each of the three months; 0 where nothing happened.
_Pattern = tuple[int, str, tuple[int, int, int]]

_CURRENT: list[_Pattern] = [
    (1, "SAMPLE ESTATES STUDIO RENT", (-85_000, -85_000, -85_000)),
    (3, "MADE-UP GALLERY INVOICE", (184_000, 226_500, 197_250)),
    (6, "SPECIMEN CLAY SUPPLIES", (-31_240, -28_815, -40_260)),
    (9, "MARKET TAKINGS", (62_450, 71_900, 58_325)),
    (12, "CARD REPAYMENT", (0, -9_879, -7_839)),
    (14, "TRANSFER TO SAVINGS", (-50_000, -50_000, -50_000)),
    (18, "PRETEND HOMEWARES INVOICE", (132_000, 96_480, 154_800)),
    (23, "MARKET TAKINGS", (54_775, 66_310, 73_040)),
    (27, "A SAMPLE WAGES", (-145_000, -145_000, -145_000)),
    (28, "ACCOUNT FEE", (-850, -850, -850)),
]
_CARD: list[_Pattern] = [
    (2, "DUMMY SOFTWARE", (-2_999, -2_999, -2_999)),
    (12, "CARD REPAYMENT - THANK YOU", (0, 9_879, 7_839)),
    # Two tickets at one price on one day are both real.
    (16, "IMAGINARY RAILWAYS", (-3_440, -1_780, -2_150)),
    (16, "IMAGINARY RAILWAYS", (-3_440, -1_780, -2_150)),
    (21, "THE FICTIONAL CAFE", (0, -1_280, -1_645)),
]
_SAVINGS: list[_Pattern] = [
    (14, "TRANSFER FROM CURRENT", (50_000, 50_000, 50_000)),
    (30, "INTEREST", (1_712, 1_858, 2_004)),
]


def _movements(opening_minor: int, patterns: Iterable[_Pattern]) -> list[Movement]:
    dated = [
        (date(2025, month, day), text, amount)
        for day, text, amounts in patterns
        for month, amount in zip(MONTHS, amounts, strict=True)
        if amount
    ]
    movements, balance = [], opening_minor
    for day, text, amount in sorted(dated):
        balance += amount
        movements.append(Movement(day, text, amount, balance))
    return movements


CURRENT = _movements(420_000, _CURRENT)
CARD = _movements(0, _CARD)
SAVINGS = _movements(600_000, _SAVINGS)
