"""Changes after which a statement's rows no longer lead from its opening balance to its closing one."""

import random
from dataclasses import replace
from typing import Literal, get_args

from ingest_pipeline.demo.printing.digits import one_digit_changed
from ingest_pipeline.demo.printing.statement.history import History
from ingest_pipeline.demo.printing.statement.pages import Pages

Tampering = Literal["digit", "dropped-row", "repeated-row", "flipped-sign", "lost-page", "wrong-closing"]
TAMPERINGS: tuple[Tampering, ...] = get_args(Tampering)


def altered(history: History, how: Tampering, chance: random.Random) -> History:
    """With one thing changed, and every other figure left as the bank printed it."""
    if how == "wrong-closing":
        return replace(history, closing_minor=one_digit_changed(history.closing_minor, chance))
    position = chance.randrange(len(history.movements))
    row = history.movements[position]
    instead = {
        "digit": [row._replace(amount_minor=one_digit_changed(row.amount_minor, chance))],
        "dropped-row": [],
        "repeated-row": [row, row],
        "flipped-sign": [row._replace(amount_minor=-row.amount_minor)],
    }[how]
    return replace(
        history, movements=(*history.movements[:position], *instead, *history.movements[position + 1 :])
    )


def lose_page(pages: Pages, history: History, chance: random.Random) -> History:
    """Take out a page of rows whose loss the other pages show, and return what is left."""
    layout, movements = pages.layout, history.movements
    with_rows = [index for index, rows in enumerate(pages.rows) if rows]
    counted = layout.page_numbers.count("{}") == 2
    first = 0 if counted else 1
    last = None if counted or layout.summary != "none" else -1
    index = chance.choice(
        [n for n in with_rows[first:last] if sum(movements[r].amount_minor for r in pages.rows[n])]
    )
    del pages.sheets[index]
    lost = set(pages.rows.pop(index))
    return replace(history, movements=tuple(row for n, row in enumerate(movements) if n not in lost))
