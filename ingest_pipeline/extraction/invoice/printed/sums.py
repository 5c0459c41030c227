"""All of an invoice's money: its totals, lines and rates, with the signs that the books need."""

import re
from dataclasses import dataclass, replace

from ingest_pipeline.extraction.amounts import amount_parser
from ingest_pipeline.extraction.invoice.printed.cells import Cell, Sheet
from ingest_pipeline.extraction.invoice.printed.figures import Found, find_figures, value_reader
from ingest_pipeline.extraction.invoice.printed.items import Items, read_items, with_nets
from ingest_pipeline.extraction.invoice.printed.totals import Totals, choose_totals
from ingest_pipeline.extraction.invoice.printed.vocabulary import sum_words
from ingest_pipeline.extraction.invoice.words import lowered, mentions, names_premium_tax
from ingest_pipeline.model.invoice import Invoice

_STERLING_VAT = re.compile(r"(?:VAT|Tax)\b[^\n£]{0,45}?(?:£|GBP\)?:?) ?-?£?(\d[\d,]*\.\d\d)(?!\d)")


@dataclass
class Sums:
    """As printed, but turned over if the total is negative."""

    found: Found
    totals: Totals
    items: Items
    sign: int
    sterling_vat: int | None
    unread_vat: bool  # there is a label for it among the totals, with no amount

    @property
    def is_uncorroborated(self) -> bool:
        """A net that is only the gross less the VAT proves nothing."""
        totals = self.totals
        is_shown = "net_minor" in totals.sources or self.items.amounts or totals.rates
        repeats = sum(each.minor in (totals.gross, totals.net) for each in self.found.figures)
        return totals.vat is not None and not is_shown and repeats < 2

    @property
    def is_sound(self) -> bool:
        totals, lines = self.totals, self.items.amounts
        return (
            totals.adds_up and not totals.strays and (not lines or sum(lines) in (totals.net, totals.gross))
        )

    @property
    def cells(self) -> list[Cell]:
        return [*(each.cell for each in self.found.figures if each.role), *self.items.cells]


def read_sums(sheet: Sheet, currency: str | None) -> Sums:
    value = value_reader(sheet, currency)
    found = find_figures(sheet, value)
    _set_premium_tax_apart(found, sheet)
    converted = [each for each in found.figures if currency and each.currency not in (None, currency)]
    found.figures = [each for each in found.figures if each not in converted]
    main = [each.minor for each in found.figures if each.role in ("gross", "total")]
    main = main or [each.minor for each in found.figures if each.role == "due"]
    sign = -1 if main and max(main, key=abs) < 0 else 1
    if sign < 0:
        _turn_over(found)
    totals = choose_totals(found.figures)
    items = read_items(found, totals, lambda cell: (minor := value(cell)) and sign * minor)
    vat = totals.sources.get("vat_minor")
    sterling = [
        abs(each.minor)
        for each in converted
        if each.currency == "GBP"
        if each.role == "vat" or (vat and not each.label and each.row == vat.row + 1)
    ]
    if currency != "GBP" and totals.vat and not sterling:
        sterling = [amount_parser()(text) or 0 for text in _STERLING_VAT.findall(sheet.text)]
    unread_vat = totals.vat is None and _has_vat_label(sheet, items)
    return Sums(found, totals, items, sign, sterling[-1] if sterling else None, unread_vat)


def _set_premium_tax_apart(found: Found, sheet: Sheet) -> None:
    """It is a charge like any other. On a page that names it, only what is called VAT is VAT."""
    for each in [each for each in found.figures if each.role == "vat"]:
        label = lowered(each.label).replace(".", "")
        if mentions(label, "premium_tax") or ("vat" not in label and names_premium_tax(sheet.lower)):
            each.role = each.rate = None


def _has_vat_label(sheet: Sheet, items: Items) -> bool:
    """Whether `VAT` stands alone under the lines, and is not followed by words such as `exempt`."""
    rows = sheet.rows[items.cells[-1].row + 1 :] if items.cells else []
    return any(
        sum_words(row[-1].text) - {"total", "amount"} == {"tax"} and "%" not in row[-1].text for row in rows
    )


def _turn_over(found: Found) -> None:
    """Some credit notes put the minus on the total alone."""
    parts = [each for each in found.figures if each.role in ("net", "subtotal", "vat")]
    is_total_alone = bool(parts) and all(each.minor >= 0 for each in parts)
    for each in found.figures:
        if not is_total_alone or each.role in ("gross", "total", "due"):
            each.minor, each.before = -each.minor, tuple(-minor for minor in each.before)


def with_sums(invoice: Invoice, sums: Sums, *, is_credit: bool) -> Invoice:
    sign = -1 if is_credit else sums.sign

    def signed(minor: int | None) -> int | None:
        return None if minor is None else sign * minor

    totals = sums.totals
    return replace(
        invoice,
        description=sums.items.description,
        net_minor=signed(totals.net),
        vat_minor=signed(totals.vat),
        gross_minor=signed(totals.gross),
        items_minor=tuple(sign * minor for minor in sums.items.amounts),
        sterling_vat_minor=signed(sums.sterling_vat),
        rates=tuple(
            replace(line, net_minor=signed(line.net_minor), vat_minor=signed(line.vat_minor))
            for line in with_nets(totals, sums.items)
        ),
    )
