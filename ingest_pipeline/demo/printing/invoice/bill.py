"""What an invoice says, whatever its layout, and made-up ones."""

import datetime as dt
import random
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from ingest_pipeline.demo.printing.invoice.wording import WORDINGS
from ingest_pipeline.model.vat import STANDARD_RATE, vat_on


class Party(NamedTuple):
    name: str
    vat_number: str | None = None
    address: tuple[str, ...] = ("1 Sample Street", "Exampleton", "EX1 2MP")


class Item(NamedTuple):
    description: str
    unit_minor: int  # before VAT
    rate: Decimal | None = STANDARD_RATE  # None where no VAT is charged or shown
    quantity: int = 1
    is_extra: bool = False  # a discount or delivery, which some layouts put among the totals

    @property
    def net_minor(self) -> int:
        return self.unit_minor * self.quantity


class Band(NamedTuple):
    rate: Decimal
    net_minor: int
    vat_minor: int


class Totals(NamedTuple):
    net_minor: int
    vat_minor: int | None
    gross_minor: int
    bands: tuple[Band, ...]


@dataclass(frozen=True)
class Bill:
    """A credit note's figures are positive here."""

    supplier: Party
    customer: Party
    number: str
    date: dt.date
    items: tuple[Item, ...]
    currency: str = "GBP"
    title: str | None = None  # the layout's own word, unless given
    is_credit: bool = False
    tax_point: dt.date | None = None
    paid_minor: int = 0
    notes: tuple[str, ...] = ()
    stated: Totals | None = None  # printed in place of the true totals

    @property
    def totals(self) -> Totals:
        if self.stated:
            return self.stated
        rates = sorted({item.rate for item in self.items if item.rate is not None}, reverse=True)
        nets = {rate: sum(item.net_minor for item in self.items if item.rate == rate) for rate in rates}
        bands = tuple(Band(rate, net, vat_on(net, rate)) for rate, net in nets.items())
        net, vat = sum(item.net_minor for item in self.items), sum(band.vat_minor for band in bands)
        return Totals(net, vat if bands else None, net + vat, bands)


_NAMES = ("Sample", "Specimen", "Placeholder", "Madeup", "Fictive", "Notional", "Pretend", "Mock & Model")
_CUSTOMERS = ("Example Ltd", "Example Trading Limited", "Example Studio Ltd")


def made_up(seed: int, language: str = "en", length: int | None = None) -> Bill:
    chance, words = random.Random(f"bill {seed}"), WORDINGS[language]
    is_taxed = language != "en" or chance.random() < 0.9
    name = f"{chance.choice(_NAMES)} {chance.choice(words['trades'])}"
    vat_number = _vat_number(language, chance) if is_taxed and chance.random() < 0.92 else None
    own_number = _vat_number("en", chance) if chance.random() < 0.3 else None
    date = dt.date(2025, 1, 1) + dt.timedelta(chance.randrange(540))
    items = _items(language, length or chance.choice([1, 1, 2, 3, 4, 5, 7, 9]), is_taxed, chance)
    is_credit = chance.random() < 0.12
    has_deposit = not is_credit and chance.random() < 0.2
    has_tax_point = is_taxed and chance.random() < 0.1 and language == "en"
    return Bill(
        Party(name, vat_number, (f"{chance.randint(2, 180)} {words['address'][0]}", *words["address"][1:])),
        Party(chance.choice(_CUSTOMERS), own_number),
        _number(date, "CN" if is_credit else chance.choice(words["prefixes"]), chance),
        date,
        items,
        currency="GBP" if language == "en" else "EUR",
        is_credit=is_credit,
        tax_point=date - dt.timedelta(chance.randint(1, 12)) if has_tax_point else None,
        paid_minor=sum(item.net_minor for item in items) // 300 * 100 if has_deposit else 0,
    )


def _items(language: str, length: int, is_taxed: bool, chance: random.Random) -> tuple[Item, ...]:
    words = WORDINGS[language]
    rates: list[Decimal | None] = [Decimal(rate) for rate in words["rates"]] if is_taxed else [None]
    if chance.random() < 0.7:
        rates = rates[:1]
    items = [
        Item(
            chance.choice(words["goods"]),
            chance.choice([chance.randint(150, 9_999), chance.randint(2, 180) * 500]),
            chance.choice(rates) if position else rates[0],
            chance.choice([1, 1, 1, 2, 3, 5, 12]),
        )
        for position in range(length)
    ]
    if chance.random() < 0.2:
        items.append(Item(chance.choice(words["discount"]), -(items[0].net_minor // 10), rates[0], 1, True))
    if chance.random() < 0.25:
        items.append(
            Item(chance.choice(words["delivery"]), chance.randint(4, 30) * 50 - 5, rates[0], 1, True)
        )
    return tuple(items)


def _number(date: dt.date, prefix: str, chance: random.Random) -> str:
    serial = chance.randint(101, 98_765)
    return chance.choice(
        [
            f"{prefix}-{serial}",
            f"{prefix}{serial:06}",
            f"{serial:05}",
            f"{date.year}/{serial:04}",
            f"{prefix}-{date.year}-{serial}",
        ]
    )


def _vat_number(language: str, chance: random.Random) -> str:
    from stdnum import luhn
    from stdnum.iso7064 import mod_11_10, mod_97_10

    body = str(chance.randint(10_000_000, 99_999_999))
    if language == "de":
        return f"DE{body}{mod_11_10.calc_check_digit(body)}"
    if language == "fr":
        siren = body + luhn.calc_check_digit(body)
        return f"FR{(12 + 3 * int(siren)) % 97:02}{siren}"
    if language == "nl":
        numbers = (f"NL{body}{last}B{branch:02}" for branch in range(1, 100) for last in range(10))
        return next(number for number in numbers if mod_97_10.is_valid(number))
    weighted = sum(int(digit) * weight for digit, weight in zip(body, range(8, 1, -1), strict=False))
    return f"GB{body[:7]}{-weighted % 97:02}"
