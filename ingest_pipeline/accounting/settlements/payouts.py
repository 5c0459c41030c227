"""One platform's payouts, each with its lines from every report that shows them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.accounting.settlements.repeats import Row
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.period import month_of
from ingest_pipeline.model.settlement import Payout, Settlement


@dataclass(frozen=True)
class WholePayout:
    id: str
    date: date
    paper: Paper[Settlement]  # the first to show it
    stated: frozenset[int]  # more than one if its reports disagree
    rows: list[Row]  # none if it draws on a running balance

    @property
    def key(self) -> str:
        return f"{PAYOUT}{self.paper.document.provider}:{self.id}"

    @cached_property
    def lines_minor(self) -> int:
        return sum(row.line.net_minor for row in self.rows)

    @property
    def amount_minor(self) -> int:
        return max(self.stated, default=self.lines_minor)

    @property
    def adds_up(self) -> bool:
        return self.stated <= {self.lines_minor} if self.rows else len(self.stated) < 2

    @cached_property
    def months(self) -> dict[str, int]:
        """What its lines come to in each month. It straddles a month end if there are several."""
        totals: dict[str, int] = defaultdict(int)
        for row in self.rows:
            if row.line.parts.keys() - {"payout"}:
                totals[month_of(row.date)] += row.line.net_minor
        return dict(sorted(totals.items()))


def whole_payouts(papers: Sequence[Paper[Settlement]], rows: Sequence[Row]) -> list[WholePayout]:
    lines = defaultdict(list)
    for row in rows:
        lines[row.line.payout_id].append(row)
    shown = defaultdict(list)
    for paper in sorted(papers, key=lambda paper: paper.batch_id):
        for payout in paper.document.payouts:
            shown[payout.id].append((paper, payout))
    found = (_whole(copies, lines[payout_id]) for payout_id, copies in shown.items())
    return sorted(found, key=lambda payout: (payout.date, payout.id))


def _whole(copies: list[tuple[Paper[Settlement], Payout]], rows: list[Row]) -> WholePayout:
    (paper, first), payouts = copies[0], [payout for _, payout in copies]
    last_line = max((row.date for row in rows), default=paper.span.end)
    return WholePayout(
        first.id,
        max((payout.date for payout in payouts if payout.date), default=last_line),
        paper,
        frozenset(payout.stated_minor for payout in payouts if payout.stated_minor is not None),
        rows if any(payout.is_itemised for payout in payouts) else [],
    )
