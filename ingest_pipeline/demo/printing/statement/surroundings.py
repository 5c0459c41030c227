"""What comes before and after the table: whose account it is, its summary, and tables that are not rows."""

from datetime import timedelta

from ingest_pipeline.demo.printing.statement.history import History
from ingest_pipeline.demo.printing.statement.layout import Layout
from ingest_pipeline.demo.printing.statement.pages import Pages


def address(pages: Pages, history: History) -> None:
    layout = pages.layout
    title = "Credit card statement" if history.is_card else "Business account statement"
    pages.sheet.write(title, layout.paper[0] - layout.margin, 35, layout.font._replace(size=12), "right")
    lines = f"{history.holder}\n1 Specimen Street\nSampletown\nZZ1 1ZZ"
    pages.y = pages.sheet.paragraph(lines, layout.margin, pages.y, 250, layout.font) + 14


def account_and_summary(pages: Pages, history: History) -> None:
    layout = pages.layout
    pages.keep(330)
    period = (layout.day(day, layout.period_format) for day in (history.start, history.end))
    lines = "\n".join([*_account_lines(history, layout), layout.period_words.format(*period)])
    pages.y = (
        pages.sheet.paragraph(lines, layout.margin, pages.y, layout.right - layout.margin, layout.font) + 12
    )
    if layout.summary != "none":
        (_stacked if layout.summary == "stacked" else _across)(pages, _summary(history, layout))
        pages.y += 16


def _account_lines(history: History, layout: Layout) -> list[str]:
    if history.is_card:
        return [f"Card number **** **** **** {history.account}", "Credit limit £12,000.00"]
    sort_code, number = history.account.split()
    if layout.header_style == "ruled":
        return [f"Sort code {sort_code}    Account number {number}"]
    return [f"Sort code: {sort_code}", f"Account no: {number}"]


def _summary(history: History, layout: Layout) -> list[tuple[str, str]]:
    out, into = layout.out_and_in
    if out == "Out":
        out, into = "Total out", "Total in"
    totals = [(out, history.total_out_minor), (into, history.total_in_minor)][:: -1 if layout.in_first else 1]
    figures = [
        (layout.ends[0], layout.balance(history.opening_minor, pound=True)),
        *((words, layout.unsigned(minor, pound=True)) for words, minor in totals),
        (layout.ends[1], layout.balance(history.closing_minor, pound=True)),
    ]
    if layout.summary == "stacked":
        extra = ("Minimum payment", 2500) if history.is_card else ("Overdraft limit", 500_000)
        figures.append((extra[0], layout.unsigned(extra[1], pound=True)))
    return [(layout.label(words), figure) for words, figure in figures]


def _stacked(pages: Pages, figures: list[tuple[str, str]]) -> None:
    """Beside the address where there is room, and otherwise under the account's details."""
    layout, sheet = pages.layout, pages.sheet
    width, step = 26 * layout.font.size, layout.leading + 2
    left = layout.paper[0] - layout.margin - width
    details = [text for text in sheet.texts if 60 < text.baseline < pages.y]
    beside = pages.y < 200 and all(text.left + text.font.width(text.text) < left - 20 for text in details)
    left, top = (left, 70.0) if beside else (layout.margin + 5, pages.y)
    bottom = top + step * (len(figures) + 1)
    if layout.header_style in ("shaded", "reversed"):
        sheet.shade(left - 5, top - 4, left + width + 5, bottom + 2)
    sheet.write("Account summary", left, top, layout.bold)
    for number, (words, figure) in enumerate(figures, 1):
        sheet.write(words, left, top + number * step, layout.font)
        sheet.write(figure, left + width, top + number * step, layout.font, "right")
    pages.y = max(pages.y, bottom)


def _across(pages: Pages, figures: list[tuple[str, str]]) -> None:
    layout, sheet = pages.layout, pages.sheet
    width = (layout.right - layout.margin) / len(figures)
    labels = [layout.font.wrap(words, width - 16) for words, _ in figures]
    figure_top = pages.y + max(map(len, labels)) * layout.leading + 8
    for number, (lines, (_, figure)) in enumerate(zip(labels, figures, strict=True)):
        middle = layout.margin + (number + 0.5) * width
        for row, line in enumerate(lines):
            sheet.write(line, middle, pages.y + 5 + row * layout.leading, layout.font, "centre")
        sheet.write(figure, middle, figure_top, layout.bold, "centre")
    for y in (pages.y, figure_top + layout.leading + 4):
        sheet.rule(layout.margin, y, layout.right, y)
    pages.y = figure_top + layout.leading + 4


def decoys(pages: Pages, history: History) -> None:
    layout = pages.layout
    for name in layout.decoys:
        title, rows = _decoy(name, history, layout)
        pages.y += 20
        pages.keep((len(rows) + 2) * (layout.leading + 3))
        pages.sheet.write(title, layout.margin, pages.y, layout.bold._replace(size=10.5))
        pages.y += 17
        for number, (first, second, figure) in enumerate(rows):
            font = layout.font if number else layout.bold
            pages.sheet.write(first, layout.margin, pages.y, font)
            pages.sheet.write(second, layout.margin + 105, pages.y, font)
            pages.sheet.write(figure, layout.margin + 330, pages.y, font, "right")
            pages.y += layout.leading + 3


def _decoy(name: str, history: History, layout: Layout) -> tuple[str, list[tuple[str, str, str]]]:
    money = layout.unsigned
    if name == "fees":
        fees = [("Transfers", "Sent abroad", money(1500)), ("Cash", "For each withdrawal", money(300))]
        return "Our fees", [("Service", "When it applies", "Fee"), *fees, ("Copies", "Each page", money(50))]
    if name == "rates":
        since = layout.day(history.start - timedelta(90), "%d %b %Y")
        rates = [(since, f"Up to {money(100_000)}", "19.90%"), (since, "Above that", "24.90%")]
        return "Interest rates", [("Effective from", "Borrowing", "Rate"), *rates]
    if name == "upcoming":
        due = layout.day(history.end + timedelta(14))
        charges = [(due, "Account fee", money(850)), (due, "Service charges", money(420))]
        return "Charges to be taken next month", [("Due on", "Charge", "Amount"), *charges]
    by_day = {movement.day: movement.balance_minor for movement in history.movements}
    days = [(layout.day(day), "", layout.balance(minor)) for day, minor in by_day.items()]
    return "Daily balance summary", [("Date", "", "Balance"), *days[:31]]
