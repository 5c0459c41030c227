"""Print statements: made up from a seed, tampered with, or from a history that is given."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ingest_pipeline.demo.printing.sheet import Sheet, to_pdf
from ingest_pipeline.demo.printing.statement import surroundings
from ingest_pipeline.demo.printing.statement.history import History, made_up
from ingest_pipeline.demo.printing.statement.layout import Layout
from ingest_pipeline.demo.printing.statement.pages import Pages
from ingest_pipeline.demo.printing.statement.table import Table
from ingest_pipeline.demo.printing.statement.tampering import TAMPERINGS, Tampering, altered, lose_page
from ingest_pipeline.demo.printing.statement.traits import choose_layout


@dataclass(frozen=True)
class Printed:
    pdf: bytes
    truth: tuple[History, ...]  # each statement in the file, as its pages show it
    layout: Layout
    sheets: Sequence[Sheet]
    tampering: Tampering | None = None

    @property
    def password(self) -> str | None:
        return self.layout.finish.password


def generate(seed: int, *, rows: int | None = None, pages: int | None = None, **traits: Any) -> Printed:
    """A sound file. With `rows` or `pages` it holds one statement of that length. `traits` are Layout's."""
    if rows is not None or pages:
        traits = {"several": "no", **traits}
    layout = choose_layout(seed, **traits)
    if pages:
        histories = [_filling(pages, seed, layout)]
    else:
        usual = random.Random(f"length {seed}").choice([5, 9, 14, 20, 28, 40, 55, 80])
        histories = _histories(seed, usual if rows is None else rows, layout)
    return _printed(_compose(histories, layout), histories)


def print_history(history: History, seed: int, **traits: Any) -> Printed:
    layout = choose_layout(seed, **{"is_card": history.is_card, "several": "no", **traits})
    return _printed(_compose([history], layout), [history])


def tampered(seed: int, how: Tampering | None = None, **traits: Any) -> Printed:
    """One statement that does not add up. Consecutive seeds take each kind of tampering in turn."""
    how = how or TAMPERINGS[seed % len(TAMPERINGS)]
    chance = random.Random(f"tampering {seed}")
    layout = choose_layout(seed, **{"several": "no", **traits})
    if how == "lost-page":
        # Other tables could fill the last page, and leave no page of rows between two others.
        layout = replace(layout, decoys=())
        history = _filling(3, seed, layout)
        pages = _compose([history], layout)
        history = lose_page(pages, history, chance)
    else:
        history = altered(made_up(seed, chance.randint(6, 45), is_card=layout.is_card), how, chance)
        pages = _compose([history], layout)
    return replace(_printed(pages, [history]), tampering=how)


def _histories(seed: int, rows: int, layout: Layout) -> list[History]:
    histories = [made_up(seed, rows, is_card=layout.is_card)]
    if layout.several == "accounts":
        histories.append(made_up(seed, 4 + rows // 4, is_card=layout.is_card, other=1))
    if layout.several == "months":
        for _ in range(1 + seed % 2):
            histories.append(made_up(seed, 4 + rows // 2, is_card=layout.is_card, after=histories[-1]))
    return histories


def _filling(pages: int, seed: int, layout: Layout) -> History:
    rows = 12 * pages
    for _ in range(40):
        history = made_up(seed, rows, is_card=layout.is_card)
        composed = _compose([history], layout)
        if len(composed.sheets) == pages:
            return history
        step = round(rows * ((pages - 0.4) / composed.filled - 1))
        rows = max(1, rows + (step or (1 if len(composed.sheets) < pages else -1)))
    raise ValueError(f"The layout of seed {seed} cannot be made to fill {pages} pages.")


def _compose(histories: Sequence[History], layout: Layout) -> Pages:
    pages = Pages(layout)
    for history in histories:
        first = len(pages.sheets)
        if first and layout.run_on:
            pages.y += 30
        else:
            pages.turn_over()
            surroundings.address(pages, history)
        surroundings.account_and_summary(pages, history)
        Table(pages, history).draw()
        surroundings.decoys(pages, history)
        if layout.several == "months":  # separate statements, joined into one file
            pages.number(first)
    if layout.several != "months":
        pages.number()
    return pages


def _printed(pages: Pages, histories: Sequence[History]) -> Printed:
    truth = tuple(
        replace(h, movements=tuple(m._replace(text=m.text.replace("\n", " ")) for m in h.movements))
        for h in histories
    )
    return Printed(to_pdf(pages.sheets, pages.layout.finish), truth, pages.layout, pages.sheets)
