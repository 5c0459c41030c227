"""How an invoice looks, and a seeded choice of it."""

import datetime as dt
import random
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from ingest_pipeline.demo.printing.invoice.wording import WORDINGS
from ingest_pipeline.demo.printing.sheet import FAMILIES, Finish, Font
from ingest_pipeline.model.money import format_minor

_SYMBOLS = {"GBP": "£", "EUR": "€", "USD": "US$"}
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}


@dataclass(frozen=True)
class Layout:
    language: str
    words: dict[str, str] = field(repr=False)
    font: Font
    colon: str
    supplier_at: str  # left, right, centre, or "beside" the customer under a label
    customer_at: str  # left or right
    labels_customer: bool
    details: str  # labels "beside" values, "inline" with them, "above" them in a strip, or "stacked"
    decoys: tuple[str, ...]
    vat_number_at: str  # head, details or foot
    spaces_vat_number: bool
    shows_quantities: bool
    shows_rates: bool  # on each line, which mixed rates always do
    extras_in_totals: bool
    totals: str  # labels "beside" or "above"
    vat: str  # one "sum", a row for each of the "rates", or a sum and an "analysis"
    currency_as: str  # a symbol on "all" amounts or on the "totals", or its "code" on the totals
    credits_negative: bool
    ruled: bool
    finish: Finish

    @property
    def bold(self) -> Font:
        return self.font._replace(bold=True)

    @property
    def leading(self) -> float:
        return 1.5 * self.font.size

    def date(self, day: dt.date) -> str:
        month = WORDINGS[self.language]["months"][day.month - 1]
        numbers = {"d": day.day, "m": day.month, "y": day.year, "yy": f"{day:%y}"}
        return self.words["dates"].format(
            **numbers, month=month, mon=month[:3], th=_ORDINALS.get(day.day, "th")
        )

    def money(self, minor: int, currency: str, *, is_total: bool = False) -> str:
        sign, digits = "-" * (minor < 0), self._marked(format_minor(abs(minor), currency))
        if not is_total and self.currency_as != "all":
            return sign + digits
        if self.currency_as == "code" or currency not in _SYMBOLS:
            return f"{sign}{digits} {currency}"
        symbol = _SYMBOLS[currency]
        return f"{sign}{digits} {symbol}" if self.language in ("de", "fr") else f"{sign}{symbol}{digits}"

    def rate(self, rate: Decimal | None) -> str:
        return "" if rate is None else f"{self._marked(str(rate))}%"

    def vat_number(self, number: str) -> str:
        if self.spaces_vat_number and number.startswith("GB"):
            return f"GB {number[2:5]} {number[5:9]} {number[9:]}"
        return number

    def _marked(self, number: str) -> str:
        return number.translate(dict(zip(b",.", self.words["marks"].split("|"), strict=True)))


def choose_layout(seed: int, **traits: Any) -> Layout:
    chance = random.Random(f"invoice layout {seed}")
    pick = chance.choice
    language = traits.get("language", pick(["en"] * 13 + ["de", "fr", "nl"]))
    family = pick(list(FAMILIES))
    layout = Layout(
        language=language,
        words={name: pick(choices) for name, choices in WORDINGS[language].items()},
        font=Font(family, pick([8, 8.5] if family in ("Courier", "Vera") else [8.5, 9, 10])),
        colon=pick([":", ""]),
        supplier_at=pick(["left", "left", "right", "centre", "beside"]),
        customer_at=pick(["left", "left", "right"]),
        labels_customer=chance.random() < 0.8,
        details=pick(["beside", "beside", "inline", "above", "stacked"]),
        decoys=tuple(name for name in ("due", "order", "order_date", "account") if chance.random() < 0.5),
        vat_number_at=pick(["head", "head", "details", "foot", "foot"]),
        spaces_vat_number=pick([True, False]),
        shows_quantities=chance.random() < 0.8,
        shows_rates=pick([True, False]),
        extras_in_totals=pick([True, False]),
        totals=pick(["beside"] * 4 + ["above"]),
        vat=pick(["sum", "rates", "analysis"]),
        currency_as=pick(["all", "totals", "totals", "code"]),
        credits_negative=pick([True, False]),
        ruled=pick([True, False]),
        finish=Finish(order=pick(("reading", "reading", "columns", "shuffled"))),
    )
    return replace(layout, **traits)
