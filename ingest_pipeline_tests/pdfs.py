"""Small PDFs, drawn to order."""

from io import BytesIO

from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 600, 800


def pdf(*pages, **options):
    """Each page is a function that draws on a canvas."""
    out = BytesIO()
    canvas = Canvas(out, (WIDTH, HEIGHT), invariant=True, **options)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def saying(text):
    return lambda canvas: canvas.drawString(50, 700, text)


def statement(canvas):
    """From 1,000.00 to 1,180.25."""
    canvas.drawString(50, 760, "Example Bank statement for 1 June 2025 to 30 June 2025")
    rows = [
        ("Date", "Description", "Paid out", "Paid in", "Balance"),
        ("01 Jun 2025", "Balance brought forward", "", "", "1,000.00"),
        ("13 Jun 2025", "EXAMPLE STATIONERS", "12.50", "", "987.50"),
        ("17 Jun 2025", "SAMPLE CUSTOMER", "", "200.00", "1,187.50"),
        ("23 Jun 2025", "EXAMPLE STATIONERS", "7.25", "", "1,180.25"),
        ("30 Jun 2025", "Closing balance", "", "", "1,180.25"),
    ]
    for line, (day, description, *figures) in enumerate(rows):
        y = 700 - 16 * line
        canvas.drawString(50, y, day)
        canvas.drawString(130, y, description)
        for right, figure in zip((380, 460, 540), figures, strict=True):
            canvas.drawRightString(right, y, figure)
