"""Pages of text, rules and shading, and the PDF that shows them. Points, from the top-left corner."""

import io
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

Align = Literal["left", "centre", "right"]
Order = Literal["reading", "columns", "shuffled"]

A4 = (595.0, 842.0)
LETTER = (612.0, 792.0)
# Regular and bold. Vera comes with reportlab, and is the one that gets embedded.
FAMILIES = {
    "Helvetica": ("Helvetica", "Helvetica-Bold"),
    "Times": ("Times-Roman", "Times-Bold"),
    "Courier": ("Courier", "Courier-Bold"),
    "Vera": ("Vera", "VeraBd"),
}
_SHARE_BEFORE_ANCHOR = {"left": 0, "centre": 0.5, "right": 1}


@cache
def _face(family: str, bold: bool) -> str:
    name = FAMILIES[family][bold]
    if name not in pdfmetrics.standardFonts:
        pdfmetrics.registerFont(TTFont(name, f"{name}.ttf"))
    return name


class Font(NamedTuple):
    family: str
    size: float
    bold: bool = False
    grey: float = 0  # 0 is black and 1 is white

    @property
    def face(self) -> str:
        return _face(self.family, self.bold)

    def width(self, text: str) -> float:
        return pdfmetrics.stringWidth(text, self.face, self.size)

    def wrap(self, text: str, width: float) -> list[str]:
        return simpleSplit(text, self.face, self.size, width)


class Text(NamedTuple):
    text: str
    left: float
    baseline: float
    font: Font


@dataclass
class Sheet:
    size: tuple[float, float] = A4
    watermark: str = ""
    texts: list[Text] = field(default_factory=list)
    rules: list[tuple[float, float, float, float]] = field(default_factory=list)
    shades: list[tuple[float, float, float, float, float]] = field(default_factory=list)

    def write(self, text: str, x: float, top: float, font: Font, align: Align = "left") -> None:
        if text:
            left = x - _SHARE_BEFORE_ANCHOR[align] * font.width(text)
            self.texts.append(Text(text, left, top + 0.85 * font.size, font))

    def paragraph(self, text: str, left: float, top: float, width: float, font: Font) -> float:
        """Returns where the next line would start."""
        for line in font.wrap(text, width):
            self.write(line, left, top, font)
            top += 1.3 * font.size
        return top

    def rule(self, left: float, top: float, right: float, bottom: float) -> None:
        self.rules.append((left, top, right, bottom))

    def shade(self, left: float, top: float, right: float, bottom: float, grey: float = 0.92) -> None:
        self.shades.append((left, top, right, bottom, grey))


class Finish(NamedTuple):
    """How a PDF is put together, apart from what its pages say."""

    order: Order = "reading"  # in which text is drawn
    turn: int = 0  # degrees anticlockwise that the content is drawn at
    shown_upright: bool = True  # the page's /Rotate undoes the turn
    password: str | None = None


_PLAIN = Finish()


def to_pdf(sheets: Sequence[Sheet], finish: Finish = _PLAIN) -> bytes:
    out = io.BytesIO()
    lock = StandardEncryption(finish.password, strength=128) if finish.password else None
    canvas = Canvas(out, invariant=True, encrypt=lock)
    for sheet in sheets:
        _turn(canvas, sheet.size, finish)
        _draw_background(canvas, sheet)
        for text, left, baseline, font in _in_drawing_order(sheet.texts, finish):
            canvas.setFont(font.face, font.size)
            canvas.setFillGray(font.grey)
            canvas.drawString(left, sheet.size[1] - baseline, text)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def _turn(canvas: Canvas, size: tuple[float, float], finish: Finish) -> None:
    width, height = size
    # reportlab takes the size as shown, and swaps the media box itself for a /Rotate.
    canvas.setPageSize((height, width) if finish.turn % 180 and not finish.shown_upright else size)
    canvas.setPageRotation(finish.turn if finish.shown_upright else 0)
    canvas.translate(*{0: (0, 0), 90: (height, 0), 180: size, 270: (0, width)}[finish.turn])
    canvas.rotate(finish.turn)


def _draw_background(canvas: Canvas, sheet: Sheet) -> None:
    width, height = sheet.size
    for left, top, right, bottom, grey in sheet.shades:
        canvas.setFillGray(grey)
        canvas.rect(left, height - bottom, right - left, bottom - top, stroke=0, fill=1)
    if sheet.watermark:
        canvas.saveState()
        canvas.translate(width / 2, height / 2)
        canvas.rotate(40)
        canvas.setFont("Helvetica-Bold", 72)
        canvas.setFillGray(0.87)
        canvas.drawCentredString(0, 0, sheet.watermark)
        canvas.restoreState()
    canvas.setLineWidth(0.5)
    canvas.setStrokeGray(0.45)
    for left, top, right, bottom in sheet.rules:
        canvas.line(left, height - top, right, height - bottom)


def _in_drawing_order(texts: list[Text], finish: Finish) -> list[Text]:
    if finish.order == "shuffled":
        return random.Random(len(texts)).sample(texts, len(texts))
    if finish.order == "columns":
        return sorted(texts, key=lambda text: (text.left // 60, text.baseline))
    return texts
