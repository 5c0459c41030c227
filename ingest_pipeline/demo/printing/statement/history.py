"""What a statement says, and made-up activity to fill one. Signs are the holder's."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple, Self


class Movement(NamedTuple):
    day: date
    text: str
    amount_minor: int  # money out is negative
    balance_minor: int


@dataclass(frozen=True, kw_only=True)
class History:
    """One account over one period, in pounds. A line break in a row's text is a place to start a new line."""

    account: str  # a sort code and number with a space between, or a card's last four digits
    is_card: bool
    holder: str
    start: date
    end: date
    opening_minor: int
    closing_minor: int
    total_in_minor: int
    total_out_minor: int  # negative
    movements: tuple[Movement, ...]  # oldest first

    @classmethod
    def of(
        cls,
        rows: Iterable[tuple[date, str, int]],
        *,
        opening_minor: int,
        start: date,
        end: date,
        account: str = "00-00-00 11112222",
        is_card: bool = False,
        holder: str = "Example Ltd",
    ) -> Self:
        """From each row's date, text and amount."""
        movements, balance = [], opening_minor
        for day, text, amount in rows:
            balance += amount
            movements.append(Movement(day, text, amount, balance))
        return cls(
            account=account,
            is_card=is_card,
            holder=holder,
            start=start,
            end=end,
            opening_minor=opening_minor,
            closing_minor=balance,
            total_in_minor=sum(max(m.amount_minor, 0) for m in movements),
            total_out_minor=sum(min(m.amount_minor, 0) for m in movements),
            movements=tuple(movements),
        )


_FIRST_WORDS = ["Example", "Sample", "Specimen", "Pretend", "Imaginary", "Fictional", "Dummy", "Made-Up"]
_SUPPLIERS = ["Stationers", "Railways", "Energy", "Cafe", "Software", "Couriers", "Insurance", "Tools 4 U"]
_SUPPLIERS += ["Fuel 24", "Hotel & Spa", "Total Cleaning", "Balance Studio", "Telecom", "Print Co."]
_CUSTOMERS = ["Gallery Ltd", "Homewares", "Trading plc", "Partners LLP", "Market", "Credit Union"]
_DETAILS = [
    "Ref {number}",
    "Invoice {short}",
    "Card {short} on {earlier:%d %b}",
    "Order {short} of {earlier:%d/%m/%Y}",
    "EUR {foreign} at 1.{short}",
    "Includes fee of {small}",
    "Sampletown GB",
    "Mandate no {number}",
    "{earlier:%d %b %y} Exampleton",
    "Unit {digit} Specimen Park",
]
_HOLDERS = ["Example Ltd", "Example Trading Ltd", "Sample Works Ltd", "A Sample"]


def made_up(seed: int, rows: int, *, is_card: bool, after: History | None = None, other: int = 0) -> History:
    """A seed's activity. With `after`, that account's next month; `other` numbers the holder's accounts.

    More rows add to the same descriptions and amounts, so the number of pages grows steadily with them.
    """
    chance = random.Random(f"history {seed}")
    holder = chance.choice(_HOLDERS)
    start = date(chance.randint(2021, 2024), chance.choice([*range(1, 13), 12, 12, 12]), 1)
    # Some end of the period is past the 12th, which shows whether days or months come first.
    start = (
        after.end + timedelta(1) if after else start.replace(day=chance.choice([1, chance.randint(14, 28)]))
    )
    month = start.month - 1 + min(11, 1 + rows // 150)
    end = date(start.year + month // 12, month % 12 + 1, start.day) - timedelta(1)

    chance = random.Random(f"account {seed} {other}")
    account = f"{chance.randint(1000, 9999)}" if is_card else f"00-00-00 {chance.randrange(10**7, 10**8)}"
    usual = -chance.randint(40_000, 300_000) if is_card else int(10 ** chance.uniform(4, 6.5))
    opening = after.closing_minor if after else usual * (-1 if 0 < usual < 20_000 else 1)

    chance = random.Random(f"days {seed} {other} {start}")
    days = sorted(start + timedelta(chance.randint(0, (end - start).days)) for _ in range(rows))
    chance = random.Random(f"rows {seed} {other} {start}")
    activity = _activity(chance, days, opening - usual, is_card)
    return History.of(
        activity, opening_minor=opening, start=start, end=end, account=account, is_card=is_card, holder=holder
    )


def _activity(
    chance: random.Random, days: list[date], drift: int, is_card: bool
) -> list[tuple[date, str, int]]:
    """Money comes in more often while the balance is below its usual level."""
    rows: list[tuple[date, str, int]] = []
    capitals = chance.choice([True, True, False])
    for index, day in enumerate(days):
        name, size = chance.choice(_FIRST_WORDS), int(10 ** chance.uniform(1.8, 5))
        comes_in = index == 2 or (index > 2 and chance.random() < (0.4 if drift < 0 else 0.08))
        if not comes_in:
            text, amount = f"{name} {chance.choice(_SUPPLIERS)}", -size
        elif not is_card:
            text, amount = f"{name} {chance.choice(_CUSTOMERS)}", 4 * size
        elif drift < -50_000 or index == 2:
            text, amount = "Payment received - thank you", max(-drift, 2500) + size // 10
        else:
            text, amount = f"Refund {name} {chance.choice(_SUPPLIERS)}", size // 20 + 100
        text = "\n".join([text, *_details(chance, day)])
        text = text.upper() if capitals else text
        if chance.random() < 0.03 and index > 3:  # two purchases alike are both real
            _, text, amount = rows[-1] if rows[-1][2] < 0 else (day, text, amount)
        drift += amount
        rows.append((day, text, amount))
    return rows


def _details(chance: random.Random, day: date) -> list[str]:
    return [
        detail.format(
            number=chance.randrange(10**5, 10**9),
            short=chance.randint(1000, 9999),
            digit=chance.randint(1, 9),
            earlier=day - timedelta(chance.randint(1, 4)),
            foreign=f"{chance.randint(5, 400)}.{chance.randrange(100):02}",
            small=f"0.{chance.randint(10, 99)}",
        )
        for detail in chance.sample(_DETAILS, chance.choice([0, 0, 1, 1, 1, 2]))
    ]
