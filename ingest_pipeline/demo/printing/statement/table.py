"""The table of movements."""

from datetime import timedelta

from ingest_pipeline.demo.printing.sheet import Font
from ingest_pipeline.demo.printing.statement.history import History, Movement
from ingest_pipeline.demo.printing.statement.layout import GUTTER, TYPE_CODES
from ingest_pipeline.demo.printing.statement.pages import Pages

_SUFFIX_LETTERS = " CDOR)-"


class Table:
    def __init__(self, pages: Pages, history: History) -> None:
        self.pages, self.history, self.layout = pages, history, pages.layout
        self.columns = self.layout.columns
        self.line_height = self.layout.leading + self.layout.row_gap
        self.shaded = False

    def draw(self) -> None:
        layout, history = self.layout, self.history
        positions = list(range(len(history.movements)))
        if layout.signs == "sections":
            for sign in (1, -1) if layout.in_first else (-1, 1):
                self._section([n for n in positions if history.movements[n].amount_minor * sign > 0], sign)
            return
        step = -1 if layout.newest_first else 1
        ends = [(layout.ends[0], history.opening_minor), (layout.ends[1], history.closing_minor)][::step]
        days = [layout.day(history.start), layout.day(history.end)][::step]
        self.pages.keep(10 * self.line_height)
        self._header()
        if layout.ends_in_table:
            self._balance_line(*ends[0], days[0])
        self._entries(positions[::step])
        if layout.totals_row:
            totals = {"out": history.total_out_minor, "in": history.total_in_minor}
            self._bold_line("Totals", {role: layout.unsigned(minor) for role, minor in totals.items()})
        if layout.ends_in_table:
            self._balance_line(*ends[1], days[1])

    def _section(self, positions: list[int], sign: int) -> None:
        if not positions:
            return
        layout, pages = self.layout, self.pages
        title = layout.out_and_in[sign > 0]
        pages.keep(12 * self.line_height)
        self._title(title)
        self._header()
        self._entries(positions, title)
        if layout.totals_row:
            total = self.history.total_in_minor if sign > 0 else self.history.total_out_minor
            self._bold_line(f"Total {title.lower()}", {"amount": layout.unsigned(total)})
        pages.y += 14

    def _title(self, words: str) -> None:
        font = self.layout.bold._replace(size=11)
        self.pages.sheet.write(self.layout.label(words), self.layout.margin, self.pages.y, font)
        self.pages.y += 17

    def _entries(self, positions: list[int], section: str = "") -> None:
        layout, pages, movements = self.layout, self.pages, self.history.movements
        description = self.columns["description"]
        previous: Movement | None = None
        for position in positions:
            movement = movements[position]
            text = movement.text if layout.multi_line else movement.text.replace("\n", " ")
            lines = layout.font.wrap(text, description.right - description.left) or [""]
            # Room stays for the lines that close a page or the table.
            if previous and pages.room < len(lines) * layout.leading + 2 * self.line_height + layout.row_gap:
                self._continue_overleaf(previous.balance_minor, section)
                previous = None
            dated = not (layout.once_a_day and previous and previous.day == movement.day)
            self._entry(position, lines, dated)
            pages.rows[-1].append(position)
            previous = movement

    def _continue_overleaf(self, balance: int, section: str) -> None:
        if self.layout.carried_forward:
            self._balance_line("Balance carried forward", balance)
        self.pages.turn_over()
        if self.layout.header_repeats:
            if section:
                self._title(f"{section} (continued)")
            self._header()
        if self.layout.carried_forward:
            self._balance_line("Balance brought forward", balance)

    def _entry(self, position: int, lines: list[str], dated: bool) -> None:
        layout, movements = self.layout, self.history.movements
        day, text, amount, balance = movements[position]
        top = self._band(len(lines))
        for number, line in enumerate(lines):
            self._cells({"description": line}, top + number * layout.leading, layout.font)
        drop = {"first": 0, "middle": 0.5, "last": 1}[layout.amount_line] * (len(lines) - 1) * layout.leading
        codes = TYPE_CODES[amount > 0]
        labels = {
            "date": layout.day(day) if dated else "",
            "second": layout.day(min(day + timedelta(abs(amount) % 3), self.history.end)),
            "type": codes[len(text) % len(codes)],
        }
        self._cells(labels, top + (drop if layout.amount_line == "middle" else 0), layout.font)
        figures = dict.fromkeys(["amount", "in" if amount > 0 else "out"], layout.amount(amount))
        ends_day = position + 1 == len(movements) or movements[position + 1].day != day
        if layout.balances == "every-row" or ends_day:
            figures["balance"] = layout.balance(balance)
        self._cells(figures, top + drop, layout.font)

    def _balance_line(self, words: str, minor: int, day: str = "") -> None:
        role = "balance" if "balance" in self.columns else "amount"
        self._bold_line(words, {"date": day, role: self.layout.balance(minor)})

    def _bold_line(self, words: str, cells: dict[str, str]) -> None:
        self._cells({"description": self.layout.label(words), **cells}, self._band(1), self.layout.bold)

    def _cells(self, cells: dict[str, str], top: float, font: Font) -> None:
        """Those for which this layout has a column."""
        for role, column in self.columns.items():
            if text := cells.get(role):
                x = column.anchor
                if column.align == "right" and self.layout.marks_hang:
                    x += font.width(text[len(text.rstrip(_SUFFIX_LETTERS)) :]) - self._overhang(role)
                self.pages.sheet.write(text, x, top, font, column.align)

    def _overhang(self, role: str) -> float:
        negative = 1 if self.layout.debt_positive else -1
        marked = self.layout.balance(negative) if role == "balance" else self.layout.amount(negative)
        return self.layout.font.width(marked.partition("0.01")[2])

    def _band(self, lines: int) -> float:
        """Take up the height of a row, rule or shade it, and return where its text starts."""
        layout, sheet, top = self.layout, self.pages.sheet, self.pages.y
        bottom = self.pages.y = top + lines * layout.leading + layout.row_gap
        self.shaded = not self.shaded
        if layout.ruling == "shaded" and self.shaded:
            sheet.shade(layout.margin, top, layout.right, bottom)
        if layout.ruling in ("rows", "grid"):
            sheet.rule(layout.margin, bottom, layout.right, bottom)
        if layout.ruling == "grid":
            sheet.rule(layout.margin, top, layout.right, top)
            for x in (layout.margin, *(column.right + GUTTER / 2 for column in self.columns.values())):
                sheet.rule(x, top, x, bottom)
        return top + layout.row_gap / 2 + 0.5

    def _header(self) -> None:
        layout, sheet, top = self.layout, self.pages.sheet, self.pages.y
        bottom = self.pages.y = top + layout.leading + 7
        reversed_out = layout.header_style == "reversed"
        if reversed_out or layout.header_style == "shaded":
            sheet.shade(layout.margin, top, layout.right, bottom, 0.2 if reversed_out else 0.84)
        if layout.header_style == "ruled":
            sheet.rule(layout.margin, bottom, layout.right, bottom)
        font = layout.bold._replace(grey=reversed_out)
        for column in self.columns.values():
            sheet.write(column.heading, column.anchor, top + 4, font, column.align)
