"""An invoice from XML, by the paths in syntaxes.toml."""

import datetime as dt
import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal
from importlib.resources import files
from typing import Any, cast

from ingest_pipeline.model.extraction import Extraction, Hints, evidence_only
from ingest_pipeline.model.invoice import TOTALS, Invoice, VatLine
from ingest_pipeline.model.money import exponent, format_minor, number_parser
from ingest_pipeline.model.query import NOWHERE, Place, Query, Status
from ingest_pipeline.reading import limits, xml
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.source import Source
from ingest_pipeline.reading.xml import Element

_DATA = tomllib.loads(files(__package__).joinpath("syntaxes.toml").read_text("utf-8"))
_SYNTAXES = {root: syntax for syntax in _DATA["syntax"] for root in syntax["roots"]}
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")
_DECIMAL = re.compile(r"[+-]?(?=\.?\d)\d{0,18}(?:\.\d{0,18})?", re.ASCII)
_REVERSE_CHARGE = "AE"
_LINES_DESCRIBED = 3


def read(source: Source, _: Hints) -> list[Extraction]:
    limits.require_holdable(source.size)
    if found := documents_in(source.path.read_bytes()):
        return found
    message = "the XML holds no invoice or credit note. Send the invoice itself, as XML or a PDF."
    raise Unreadable("no-invoice", message)


def documents_in(data: bytes) -> list[Extraction]:
    """The root, or whatever an envelope such as Peppol's holds."""
    root = xml.parse(data.lstrip())
    for element in root.iter():
        element.tag = str(element.tag).rpartition("}")[2]
    return [_Reading(element).document() for element in _outermost(root)]


def _outermost(element: Element) -> Iterator[Element]:
    if element.tag in _SYNTAXES:
        yield element
    else:
        for child in element:
            yield from _outermost(child)


def _text(element: Element | None) -> str:
    return "" if element is None else " ".join((element.text or "").split())


def _place(element: Element | None) -> Place:
    return NOWHERE if element is None else Place(line=xml.line_of(element))


class _Reading:
    def __init__(self, root: Element) -> None:
        self.root, self.syntax = root, _SYNTAXES[str(root.tag)]
        self.queries: list[Query] = []
        self.places: dict[str, Place] = {}
        self.type = _text(self.first("type"))
        self.sign = -1 if root.tag == "CreditNote" or self.type in _DATA["types"]["credits"] else 1
        totals = self.all("gross_minor")
        stated = self.text("currency") or (totals[0].get("currencyID", "") if totals else "")
        self.currency = stated.upper() or None

    def document(self) -> Extraction:
        if what := _DATA["types"]["never_posted"].get(self.type):
            return evidence_only(what, self.syntax["route"])
        net, vat, gross = (self.total(name) for name in TOTALS)
        rates = tuple(self.rates())
        rates += self.untaxed(net, rates)
        if vat is None and net is not None and gross is not None:
            vat = 0  # the total is left out when no VAT is charged; V6 tests that
        if self.sign < 0 and gross is not None and gross > 0:
            self.doubt_sign(gross)
        items = self.items()
        if items and gross is not None:  # profiles with no lines cannot say what was prepaid
            self.check_payable(gross)
        fields: dict[str, Any] = {
            **{name: self.text(name) for name in ("supplier", "customer", "number")},
            **{name: self.vat_number(name) for name in ("supplier_vat_number", "customer_vat_number")},
            **{name: self.day(name) for name in ("date", "tax_point", "due_date")},
            "sterling_vat_minor": self.sterling_vat(),
        }
        return Invoice(
            route=self.syntax["route"],
            currency=self.currency,
            description="; ".join(filter(None, map(_text, self.all("description")[:_LINES_DESCRIBED]))),
            net_minor=net,
            vat_minor=vat,
            gross_minor=gross,
            rates=rates,
            items_minor=items,
            reverse_charge=_REVERSE_CHARGE in map(_text, self.all("categories")),
            places=self.places,
            queries=tuple(self.queries),
            **fields,
        )

    def all(self, name: str, start: Element | None = None) -> list[Element]:
        return cast(list[Element], (self.root if start is None else start).xpath(self.syntax["paths"][name]))

    def first(self, name: str, start: Element | None = None) -> Element | None:
        return next(filter(_text, self.all(name, start)), None)

    def text(self, name: str) -> str | None:
        if (element := self.first(name)) is not None:
            self.places[name] = _place(element)
        return _text(element) or None

    def vat_number(self, name: str) -> str | None:
        return (self.text(name) or "").replace(" ", "").upper() or None

    def day(self, name: str) -> dt.date | None:
        if (text := self.text(name)) is None:
            return None
        try:
            return dt.date.fromisoformat("".join(found.groups()) if (found := _DATE.match(text)) else "")
        except ValueError:
            if name != "due_date":
                message = f"{text[:30]!r} is not a date. Set it, or ask for a corrected invoice."
                self.queries.append(
                    Query("no-date", message, Status.BLOCKED, "V4", self.places[name], (name,))
                )
            return None

    def minor(self, element: Element | None, currency: str | None) -> int | None:
        """With a credit note's sign."""
        if not (text := _text(element)):
            return None
        minor = number_parser(".", exponent(currency))(text) if _DECIMAL.fullmatch(text) else None
        if minor is None:
            self.ask("no-amount", f"{text[:30]!r} is not an amount in whole minor units.", element)
        return minor and self.sign * minor

    def is_in_currency(self, element: Element) -> bool:
        return element.get("currencyID", "").upper() in ("", self.currency)

    def total(self, name: str) -> int | None:
        """A total may be given twice, once in each currency."""
        stated = self.all(name)
        element = next(filter(self.is_in_currency, stated), None)
        if element is None and stated:
            message = f"the invoice is in {self.currency}, but a total is in {stated[0].get('currencyID')}."
            self.ask("mixed-currencies", message, stated[0], "V8")
        if element is not None and name in TOTALS:
            self.places[name] = _place(element)
        return self.minor(element, self.currency)

    def sterling_vat(self) -> int | None:
        others = (each for each in self.all("vat_minor") if not self.is_in_currency(each))
        return self.minor(next((each for each in others if each.get("currencyID") == "GBP"), None), "GBP")

    def rates(self) -> Iterator[VatLine]:
        for element in self.all("rates"):
            net, vat = self.first("rate_net", element), self.first("rate_vat", element)
            if vat is None or self.is_in_currency(vat):
                percent = _text(self.first("rate", element))
                rate = (
                    Decimal(percent) if _DECIMAL.fullmatch(percent) and abs(Decimal(percent)) < 1000 else None
                )
                yield VatLine(
                    rate, self.minor(net, self.currency), self.minor(vat, self.currency), _place(element)
                )

    def untaxed(self, net: int | None, rates: tuple[VatLine, ...]) -> tuple[VatLine, ...]:
        """The lines that name no tax, where they are just what the rates leave of the net."""
        rest = (net or 0) - sum(line.net_minor or 0 for line in rates)
        lines = self.all("untaxed") if rates and rest and "untaxed" in self.syntax["paths"] else []
        if lines and rest == sum(self.minor(line, self.currency) or 0 for line in lines):
            return (VatLine(None, rest, 0, _place(lines[0])),)
        return ()

    def items(self) -> tuple[int, ...]:
        """Empty unless there are lines, all in whole minor units."""
        signs = {"lines": self.sign, "charges": self.sign, "allowances": -self.sign}
        parse = number_parser(".", exponent(self.currency))
        items = [(sign, parse(_text(each))) for name, sign in signs.items() for each in self.all(name)]
        if not self.all("lines") or any(minor is None for _, minor in items):
            return ()
        return tuple(sign * (minor or 0) for sign, minor in items)

    def check_payable(self, gross: int) -> None:
        payable, due = (
            self.total("payable"),
            gross - (self.total("prepaid") or 0) + (self.total("rounding") or 0),
        )
        if payable is not None and payable != due:
            stated, worked, gap = (format_minor(m, self.currency) for m in (payable, due, abs(payable - due)))
            message = (
                f"the amount payable is {stated}, but the total after prepayment and rounding is {worked}, "
                f"a difference of {gap}."
            )
            self.ask("payable", message, self.first("payable"), "V6")

    def doubt_sign(self, gross: int) -> None:
        charge = format_minor(gross, self.currency)
        message = (
            f"this credit note's total is negative, which makes it a charge of {charge}. "
            "Accept that, or set the net, VAT and gross as negative if it is a credit."
        )
        self.queries.append(
            Query("credit-sign", message, Status.REVIEW, "V5", self.places["gross_minor"], TOTALS)
        )

    def ask(self, code: str, fault: str, element: Element | None, check: str | None = None) -> None:
        message = f"{fault} Set the net, VAT and gross, or ask for a corrected invoice."
        self.queries.append(Query(code, message, Status.BLOCKED, check, _place(element), TOTALS))
