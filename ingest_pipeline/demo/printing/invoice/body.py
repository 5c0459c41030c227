"""An invoice's lines and totals, over as many pages as they need."""

from collections.abc import Sequence

from ingest_pipeline.demo.printing.invoice.bill import Bill, Item
from ingest_pipeline.demo.printing.invoice.heading import LEFT, RIGHT
from ingest_pipeline.demo.printing.invoice.layout import Layout
from ingest_pipeline.demo.printing.sheet import Font, Sheet

_BOTTOM, _CONTINUED_TOP = 775.0, 70.0
_COLUMN_ENDS = (305.0, 395.0, 460.0, RIGHT)


class Body:
    def __init__(self, sheet: Sheet, top: float, bill: Bill, layout: Layout) -> None:
        self.sheets, self.top, self.bill, self.layout = [sheet], top, bill, layout
        self.totals = bill.totals
        self.sign = -1 if bill.is_credit and layout.credits_negative else 1
        moves_extras = layout.extras_in_totals and layout.totals == "beside"
        self.extras = [item for item in bill.items if item.is_extra and moves_extras]
        self.items = [item for item in bill.items if item not in self.extras]

    def draw(self) -> list[Sheet]:
        self._lines()
        rows = self._total_rows()
        self.top += self.layout.leading
        self._make_room(len(rows) + len(self.totals.bands) + len(self.bill.notes) + 7)
        if self.layout.totals == "above" and len(rows) <= 4:
            self._totals_across(rows)
        else:
            self._totals_down(rows)
        if self.layout.vat == "analysis" and self.totals.bands:
            self._analysis()
        self.top += self.layout.leading
        for note in (*self.bill.notes, self.layout.words["terms"]):
            self.top = self.sheets[-1].paragraph(note, LEFT, self.top, RIGHT - LEFT, self.layout.font)
        return self.sheets

    def _money(self, minor: int, *, is_total: bool = False) -> str:
        return self.layout.money(self.sign * minor, self.bill.currency, is_total=is_total)

    def _make_room(self, rows: int) -> bool:
        """Returns whether that took a new page."""
        if is_full := self.top + rows * self.layout.leading > _BOTTOM:
            self.sheets.append(Sheet())
            self.top = _CONTINUED_TOP
        return is_full

    def _row(self, first: str, cells: Sequence[str], ends: Sequence[float], font: Font) -> None:
        self.sheets[-1].write(first, LEFT, self.top, font)
        for cell, end in zip(cells, ends, strict=False):
            self.sheets[-1].write(cell, end, self.top, font, "right")
        self.top += self.layout.leading

    def _lines(self) -> None:
        for position, item in enumerate(self.items):
            if self._make_room(1) or not position:
                if self.layout.ruled:
                    self.sheets[-1].shade(
                        LEFT - 3, self.top - 3, RIGHT + 3, self.top + self.layout.leading - 3
                    )
                self._line(self.layout.words["columns"].split("|"), self.layout.bold)
            self._line(self._cells(item), self.layout.font)
        if self.layout.ruled:
            self.sheets[-1].rule(LEFT, self.top, RIGHT, self.top)

    def _cells(self, item: Item) -> list[str]:
        unit, rate = self._money(item.unit_minor), self.layout.rate(item.rate)
        return [item.description, str(item.quantity), unit, rate, self._money(item.net_minor)]

    def _line(self, cells: list[str], font: Font) -> None:
        layout, bands = self.layout, len(self.totals.bands)
        shown = (layout.shows_quantities, layout.shows_quantities, bands + layout.shows_rates > 1, True)
        self._row(
            cells[0], [cell * show for cell, show in zip(cells[1:], shown, strict=True)], _COLUMN_ENDS, font
        )

    def _total_rows(self) -> list[tuple[str, int]]:
        words, totals = self.layout.words, self.totals
        net, vat, gross = words["totals"].split("|")
        rows = [(item.description, item.net_minor) for item in self.extras]
        if rows:
            rows.insert(0, (words["goods_total"], totals.net_minor - sum(minor for _, minor in rows)))
        if totals.vat_minor is None:
            rows.append(("Total", totals.gross_minor))
        else:
            rows += [
                (net, totals.net_minor),
                *self._vat_rows(vat, totals.vat_minor),
                (gross, totals.gross_minor),
            ]
        if paid := self.bill.paid_minor:
            rows += [(words["paid"], paid), (words["owing"], totals.gross_minor - paid)]
        return rows

    def _vat_rows(self, label: str, vat_minor: int) -> list[tuple[str, int]]:
        if self.layout.vat != "rates":
            return [(label, vat_minor)]
        return [(f"{label} {self.layout.rate(band.rate)}", band.vat_minor) for band in self.totals.bands]

    def _totals_down(self, rows: list[tuple[str, int]]) -> None:
        for position, (label, minor) in enumerate(rows, 1):
            font = self.layout.bold if position == len(rows) else self.layout.font
            self._row("", [label + self.layout.colon, self._money(minor, is_total=True)], (450, RIGHT), font)

    def _totals_across(self, rows: list[tuple[str, int]]) -> None:
        ends = [RIGHT - 120 * column for column in reversed(range(len(rows)))]
        self._row("", [label for label, _ in rows], ends, self.layout.bold)
        self._row("", [self._money(minor, is_total=True) for _, minor in rows], ends, self.layout.font)

    def _analysis(self) -> None:
        title, first, *headings = self.layout.words["analysis"].split("|")
        ends = (180, 270)
        self.top += self.layout.leading
        self._row(title, (), ends, self.layout.bold)
        self._row(first, headings, ends, self.layout.bold)
        for rate, net, vat in self.totals.bands:
            self._row(self.layout.rate(rate), [self._money(net), self._money(vat)], ends, self.layout.font)
