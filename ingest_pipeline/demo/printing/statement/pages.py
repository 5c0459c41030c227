"""The pages of a statement file as they fill, and what is printed round the edge of each."""

from dataclasses import dataclass, field

from ingest_pipeline.demo.printing.sheet import Sheet
from ingest_pipeline.demo.printing.statement.layout import GUTTER, PANEL_WIDTH, Layout

_FOOT = 62
_PANEL = [
    ("Get in touch", "Call 01632 960 000, 8.00 to 18.00, Monday to Friday."),
    ("Your rates", "From 1 March 2020\nUp to £5,000.00  0.25%\nAbove that  0.40%"),
    ("Charges", "Monthly fee  8.50\nUnpaid item  12.00\nCopy statement  5.00"),
    ("Keep safe", "We will never ask you to move money to another account."),
]


@dataclass
class Pages:
    layout: Layout
    sheets: list[Sheet] = field(default_factory=list)
    rows: list[list[int]] = field(default_factory=list)  # for each sheet, the positions of its movements
    y: float = 0

    @property
    def sheet(self) -> Sheet:
        return self.sheets[-1]

    @property
    def room(self) -> float:
        return self.layout.paper[1] - _FOOT - self.y

    @property
    def filled(self) -> float:
        return len(self.sheets) - self.room / self.layout.paper[1]

    def turn_over(self) -> None:
        layout = self.layout
        self.sheets.append(Sheet(layout.paper, layout.watermark))
        self.rows.append([])
        self.sheet.write(layout.bank, layout.margin, 32, layout.bold._replace(size=15))
        small = layout.font._replace(size=6.5, grey=0.3)
        notice = f"{layout.bank} is made up. Registered number 00000000."
        self.sheet.write(notice, layout.margin, layout.paper[1] - 40, small)
        if layout.side_panel:
            self._side_panel()
        self.y = 66

    def keep(self, height: float) -> None:
        """Turn over unless this much more will fit."""
        if self.room < height:
            self.turn_over()

    def number(self, first: int = 0) -> None:
        """Number the sheets from this one on."""
        layout, sheets = self.layout, self.sheets[first:]
        for number, sheet in enumerate(sheets, 1):
            words = layout.page_numbers.format(number, len(sheets))
            sheet.write(words, layout.paper[0] - layout.margin, layout.paper[1] - 41, layout.font, "right")

    def _side_panel(self) -> None:
        layout = self.layout
        left, top = layout.right + 2 * GUTTER, 250.0
        font = layout.font._replace(size=7)
        self.sheet.rule(left - GUTTER / 2, top, left - GUTTER / 2, top + 230)
        for title, words in _PANEL:
            top = self.sheet.paragraph(title, left, top, PANEL_WIDTH, font._replace(bold=True))
            top = self.sheet.paragraph(words, left, top + 2, PANEL_WIDTH, font) + 16
