"""Chooses the net, VAT and gross among the labelled figures.

Labels choose the gross. Arithmetic only says what the other figures mean: where nothing adds up, the figures
are handed on as printed, for validation to refuse.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate

from ingest_pipeline.extraction.invoice.printed.figures import TOTALS, Figure
from ingest_pipeline.extraction.invoice.printed.vocabulary import pattern, sum_words
from ingest_pipeline.extraction.invoice.words import lowered
from ingest_pipeline.model.invoice import VatLine
from ingest_pipeline.model.vat import vat_on

_SLACK = 2  # for VAT that was rounded line by line
_ON_ACCOUNT = ("paid", "earlier")  # these change what is due, and not what was charged


@dataclass
class Totals:
    gross: int | None = None
    net: int | None = None
    vat: int | None = None
    sources: dict[str, Figure] = field(default_factory=dict)  # by the name of the field
    rates: tuple[VatLine, ...] = ()
    strays: list[Figure] = field(default_factory=list)  # totals that the others do not explain

    @property
    def adds_up(self) -> bool:
        return self.gross is not None and (self.net or 0) + (self.vat or 0) == self.gross


def choose_totals(figures: list[Figure]) -> Totals:
    gross = _gross(figures)
    if gross is None:
        return Totals()
    figures = [each for each in figures if each.cell.page <= gross.cell.page or each.role in ("vat", "net")]
    totals = _best_reading(figures, gross)
    if not totals.adds_up:
        figures, totals = _without_arrears(figures, gross) or (figures, totals)
    totals.rates = _rates(figures, totals)
    totals.strays = _strays(figures, totals)
    return totals


def _best_reading(figures: list[Figure], gross: Figure) -> Totals:
    readings = [_reading(figures, gross, vat, source) for vat, source in _vat_options(figures, gross)]
    return next((each for each in readings if each.adds_up), readings[0])


def _without_arrears(figures: list[Figure], total: Figure) -> tuple[list[Figure], Totals] | None:
    """A total that takes in other invoices is only an amount due. The net and VAT must prove what is left."""
    owed = sum({each.minor for each in figures if each.role == "earlier"})
    paid = sum(abs(each.minor) for each in figures if each.role == "paid" and each.row < total.row)
    figures = [replace(each, role="due") if each is total else each for each in figures]
    for arrears in (owed, owed - paid) if owed else ():
        totals = _best_reading(figures, replace(total, minor=total.minor - arrears, before=()))
        if totals.adds_up and "net_minor" in totals.sources:
            return figures, totals
    return None


def _having(figures: list[Figure], *roles: str) -> list[Figure]:
    """Those beside their labels, or failing that those under them."""
    found = [each for each in figures if each.role in roles]
    return [each for each in found if not each.is_in_column] or found


def _gross(figures: list[Figure]) -> Figure | None:
    totals = _having(figures, *TOTALS)
    dues = _having(figures, "due")
    if not totals:
        return _due_before_payments(figures, dues) or _unnamed_gross(figures)
    if named := [each for each in totals if each.role == "gross"]:
        totals = [each for each in named if each.cell.page == named[0].cell.page]
    # A summary of VAT ends with a total of its own, which may be of the net or the VAT alone.
    last = max(reversed(totals), key=lambda each: (each.cell.is_money, each.minor))
    due = _due_before_payments(figures, [each for each in dues if each.row > last.row])
    if due and last.role == "total" and due.minor != last.minor:
        between = [each for each in figures if last.row < each.row < due.row]
        is_net = any(
            each.role == "vat" and not sum_words(each.label) & {"with", "within"} for each in between
        )
        if is_net and due.minor:
            return due
    later = [each for each in totals if each.row > last.row and each.cell.page == last.cell.page]
    if later and any(each.role == "discount" and last.row < each.row < later[-1].row for each in figures):
        return later[-1]
    return last


def _due_before_payments(figures: list[Figure], dues: list[Figure]) -> Figure | None:
    """An amount due is the gross only if nothing was paid or brought forward before it."""
    paid = [each.row for each in figures if each.role in _ON_ACCOUNT and each.minor]
    sums = [each.row for each in figures if each.role in ("net", "subtotal", "vat")]
    clean = [due for due in dues if not paid or (sums and sums[0] <= due.row < paid[0])]
    return next((due for due in clean if sums and due.row >= sums[0]), clean[-1] if clean else None)


def _unnamed_gross(figures: list[Figure]) -> Figure | None:
    """`Total for May`, or what was paid plus what is left. The net and VAT must still prove it."""
    if asides := [each for each in figures if each.role == "aside" and each.cell.is_money]:
        return asides[-1]
    sums = [each.row for each in figures if each.role in ("net", "subtotal")]
    after = [each for each in figures if sums and each.row > sums[0]]
    parts = [*_having(after, "paid"), *_having(after, "due")[-1:]]
    return replace(parts[0], minor=sum(abs(each.minor) for each in parts), before=()) if parts else None


def _vat_options(figures: list[Figure], gross: Figure) -> Iterator[tuple[int | None, Figure | None]]:
    lines = _having(figures, "vat")
    lines = [each for each in lines if each.cell.page <= gross.cell.page] or lines
    if not lines:
        # A row of totals under the columns for net, VAT and gross.
        is_trio = len(gross.before) > 1 and sum(gross.before[-2:]) == gross.minor
        yield (gross.before[-1], gross) if is_trio else (None, None)
        return
    stated = [each for each in lines if each.rate is None]
    if overall := [each for each in stated if "total" in sum_words(each.label)]:
        yield overall[-1].minor, overall[-1]
        return
    if len(stated) == 1:
        yield stated[0].minor, stated[0]
    above = [each for each in lines if each.row <= gross.row] or lines
    rated = [each for each in above if each.rate is not None]
    for group in (rated, above, list({(each.rate, each.minor): each for each in rated}.values())):
        if group and (len(stated) != 1 or group is above):
            yield sum(each.minor for each in group), group[-1]
    if len(stated) > 1:
        yield stated[-1].minor, stated[-1]
        yield stated[0].minor, stated[0]


def adjustments(figures: list[Figure], after: int, before: int) -> list[int]:
    """Charges and discounts between two rows."""
    return [
        -abs(each.minor) if each.role == "discount" else each.minor
        for each in figures
        if after < each.row < before and each.role in (None, "discount") and each.label
    ]


def _reading(figures: list[Figure], gross: Figure, vat: int | None, source: Figure | None) -> Totals:
    net = gross.minor - (vat or 0)
    totals = Totals(gross.minor, net, vat, {"gross_minor": gross} | ({"vat_minor": source} if source else {}))
    bases = _bases([each for each in figures if each.row <= gross.row], gross) or _bases(figures, gross)
    if not bases:
        return totals
    base = next((each for each in reversed(bases) if each.minor == net and each.role == "net"), bases[-1])
    if base.is_in_column and len(bases) > 1 and base.rate is None and base.minor != net:
        return replace(totals, net=base.minor)
    if base.minor != net and base.before[-1:] == (net,) and base.minor == vat:
        return totals
    changes = adjustments(_in_column_of(gross, figures), base.row, gross.row)
    meanings = {base.minor, base.minor + sum(changes), sum(each.minor for each in bases)}
    if source:  # what follows the VAT may be only a note
        meanings.add(base.minor + sum(adjustments(figures, base.row, source.row)))
    totals.sources["net_minor"] = base
    includes_vat = base.role != "net" and gross.minor in meanings
    if net not in meanings and not includes_vat:
        totals.net = base.minor + sum(changes)
    return totals


def _bases(figures: list[Figure], gross: Figure) -> list[Figure]:
    """The figures that the net is, or is worked from."""
    named, subtotals = _having(figures, "net"), _having(figures, "subtotal")
    if named and not (named[0].is_in_column and subtotals and not subtotals[0].is_in_column):
        return named
    totals = _having(figures, "total")
    return subtotals or [each for each in totals if each.row <= gross.row and each.minor != gross.minor]


def _in_column_of(gross: Figure, figures: list[Figure]) -> list[Figure]:
    box = gross.cell.word
    return [
        each for each in figures if each.cell.word.right > box.left - 30 and each.cell.word.left < box.right
    ]


def _rates(figures: list[Figure], totals: Totals) -> tuple[VatLine, ...]:
    """The net and VAT at each rate, where the page accounts for all of the VAT that way."""
    lines: dict[object, VatLine] = {}
    for each in figures:
        line = _vat_line(each) if each.rate is not None and each.role in ("vat", None) else None
        if line and (each.rate not in lines or line.net_minor is not None):
            lines[each.rate] = line
    found = list(lines.values())
    if not found or totals.vat is None or sum(line.vat_minor or 0 for line in found) != totals.vat:
        return ()
    if len(found) == 1 and found[0].net_minor is None:
        found = [replace(found[0], net_minor=_net_before_untaxed(figures, totals))]
    if totals.net is not None and all(line.net_minor is not None for line in found):
        untaxed = totals.net - sum(line.net_minor or 0 for line in found)
        if untaxed >= 0:
            return (*found, VatLine(None, untaxed, 0)) if untaxed else tuple(found)
    return tuple(VatLine(line.rate, None, line.vat_minor, line.place) for line in found)


def _net_before_untaxed(figures: list[Figure], totals: Totals) -> int | None:
    """Where charges such as disbursements stand between the VAT and the total."""
    vat, gross = totals.sources["vat_minor"], totals.sources["gross_minor"]
    named = [each for each in figures if pattern("untaxed_charge").search(lowered(each.label))]
    untaxed = sum(adjustments(named, vat.row, gross.row))
    if untaxed <= 0 or totals.net is None or vat.rate is None:
        return None
    taxed = totals.net - untaxed
    return taxed if abs(vat_on(taxed, vat.rate) - vat.minor) <= _SLACK else None


def _vat_line(figure: Figure) -> VatLine | None:
    assert figure.rate is not None
    amounts = [*figure.before, figure.minor]
    pairs = [(net, vat) for net in amounts for vat in amounts if abs(net) > abs(vat)]
    for net, vat in pairs:
        if abs(vat_on(net, figure.rate) - vat) <= max(_SLACK, abs(vat) // 500):
            return VatLine(figure.rate, net, vat, figure.cell.place)
    return VatLine(figure.rate, None, figure.minor, figure.cell.place) if figure.role == "vat" else None


def _strays(figures: list[Figure], totals: Totals) -> list[Figure]:
    gross = totals.sources["gross_minor"]
    known = {gross.minor, totals.net, totals.vat, *(each.minor for each in _having(figures, "subtotal"))}
    known |= {each.minor for each in totals.sources.values()}
    stated = [each for each in figures if not each.is_in_column and each.cell.is_money]
    others = [each for each in stated if each.role in TOTALS and each.minor not in known]
    strays = [each for each in others if not _leads_to(each, figures, others, totals)]
    moved = [abs(each.minor) for each in figures if each.role in (*_ON_ACCOUNT, "discount", None)]
    paid = [each.minor for each in figures if each.role in _ON_ACCOUNT]
    explained = {0, gross.minor, *moved, abs(sum(paid)), sum(map(abs, paid))}
    explained |= {abs(one - other) for one in moved[-8:] for other in moved[-8:] if paid}
    dues = [each for each in stated if each.role == "due"]
    return strays + [each for each in dues if abs(gross.minor - abs(each.minor)) not in explained]


def _leads_to(total: Figure, figures: list[Figure], others: list[Figure], totals: Totals) -> bool:
    """Whether this is a total before charges and discounts, or of one section among several."""
    gross = totals.sources["gross_minor"]
    sums = accumulate(adjustments(figures, total.row, gross.row), initial=total.minor)
    return bool({totals.net, totals.gross} & {*sums, sum(each.minor for each in others)})
