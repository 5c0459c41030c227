"""Print invoices: made up from a seed, tampered with, or from a bill that is given."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ingest_pipeline.demo.printing.invoice.bill import Bill, made_up
from ingest_pipeline.demo.printing.invoice.body import Body
from ingest_pipeline.demo.printing.invoice.heading import draw_footer, draw_heading
from ingest_pipeline.demo.printing.invoice.layout import Layout, choose_layout
from ingest_pipeline.demo.printing.invoice.tampering import TAMPERINGS, Tampering, altered
from ingest_pipeline.demo.printing.sheet import Sheet, to_pdf


@dataclass(frozen=True)
class Printed:
    pdf: bytes
    truth: Bill
    layout: Layout
    sheets: Sequence[Sheet]
    tampering: Tampering | None = None


def generate(seed: int, *, lines: int | None = None, **traits: Any) -> Printed:
    """A sound invoice or credit note. `traits` are Layout's."""
    layout = choose_layout(seed, **traits)
    if lines is None and random.Random(f"length {seed}").random() < 0.08:
        lines = 48  # more than a page holds
    return _printed(made_up(seed, layout.language, lines), layout)


def print_bill(bill: Bill, seed: int = 0, **traits: Any) -> Printed:
    return _printed(bill, choose_layout(seed, **{"language": "en", **traits}))


def tampered(seed: int, how: Tampering | None = None, **traits: Any) -> Printed:
    """One that does not add up. Consecutive seeds take each kind of tampering in turn."""
    how = how or TAMPERINGS[seed % len(TAMPERINGS)]
    chance, layout = random.Random(f"tampering {seed}"), choose_layout(seed, **traits)
    bill = altered(made_up(seed, layout.language, chance.randint(2, 8)), how, chance)
    return replace(_printed(bill, layout), tampering=how)


def _printed(bill: Bill, layout: Layout) -> Printed:
    first = Sheet()
    sheets = Body(first, draw_heading(first, bill, layout), bill, layout).draw()
    for page, sheet in enumerate(sheets, 1):
        draw_footer(sheet, bill, layout, page, len(sheets))
    return Printed(to_pdf(sheets, layout.finish), bill, layout, sheets)
