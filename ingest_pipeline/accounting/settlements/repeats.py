"""V7 for one platform's reports: each line once, however they overlap and in whatever order they came."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import combinations
from typing import NamedTuple

from ingest_pipeline.accounting.rules import plain
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.settlement import Settlement, SettlementLine
from ingest_pipeline.model.workings import Fate, UnpostedRow


class Row(NamedTuple):
    paper: Paper[Settlement]
    position: int
    line: SettlementLine

    @property
    def date(self) -> date:
        return self.line.date or self.paper.span.start

    @property
    def figures(self) -> Hashable:
        return frozenset((part, amount) for part, amount in self.line.parts.items() if amount)

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.line.type, self.line.description or self.line.order_id]))

    def unposted(self, fate: Fate, *twin: int) -> UnpostedRow:
        return UnpostedRow(self.date, self.paper.acceptance_id, self.position, fate, *twin)


@dataclass
class Merged:
    rows: list[Row] = field(default_factory=list)
    duplicates: list[UnpostedRow] = field(default_factory=list)
    disagreements: list[list[Row]] = field(default_factory=list)  # each is one transaction's versions


def merge(papers: Sequence[Paper[Settlement]]) -> Merged:
    rows = [
        Row(paper, position, line)
        for paper in sorted(papers, key=lambda paper: paper.batch_id)
        for position, line in enumerate(paper.document.lines)
    ]
    merged = Merged(disagreements=list(_disagreements(rows)))
    held = {(row.line.transaction_id, row.line.type) for versions in merged.disagreements for row in versions}
    alike = defaultdict(list)
    for row in rows:
        if (row.line.transaction_id, row.line.type) not in held:
            alike[_identity(row), row.figures].append(row)
    for copies in (copies for group in alike.values() for copies in _movements(group)):
        best = min(
            copies, key=lambda r: (r.line.sales_tax_minor is None, r.line.fee_tax_minor is None, r.date)
        )
        twin = best.paper.acceptance_id, best.position
        merged.duplicates += [row.unposted("duplicate", *twin) for row in copies if row is not best]
        merged.rows.append(_with_its_payout(best, copies))
    return merged


def _identity(row: Row) -> Hashable:
    line = row.line
    return line.transaction_id or (line.date, plain(line.type), line.order_id, plain(line.description))


def _disagreements(rows: list[Row]) -> Iterator[list[Row]]:
    """Two reports disagree about a transaction when each has figures for it that the other lacks."""
    by_id = defaultdict(list)
    for row in rows:
        if row.line.transaction_id:
            by_id[row.line.transaction_id, row.line.type].append(row)
    for versions in by_id.values():
        told = defaultdict(set)
        for row in versions:
            told[row.paper.batch_id].add(row.figures)
        if any(one - other and other - one for one, other in combinations(told.values(), 2)):
            yield versions


def _movements(alike: list[Row]) -> list[list[Row]]:
    """Identical rows in one report are separate movements, as are those in different payouts.

    A row that is in no payout yet may be any movement that its own report has not already shown.
    """
    movements: dict[tuple[str, int], list[Row]] = defaultdict(list)
    counts: Counter[tuple[int, str]] = Counter()
    loose = defaultdict(list)
    for row in alike:
        if row.line.payout_id and not row.line.transaction_id:
            counts[row.paper.batch_id, row.line.payout_id] += 1
            movements[row.line.payout_id, counts[row.paper.batch_id, row.line.payout_id]].append(row)
        else:
            loose[row.paper.batch_id].append(row)
    found = [movements[key] for key in sorted(movements)]
    for batch_id, rows in loose.items():
        unshown = [copies for copies in found if all(row.paper.batch_id != batch_id for row in copies)]
        for copies, row in zip(unshown, rows, strict=False):
            copies.append(row)
        found += [[row] for row in rows[len(unshown) :]]
    return found


def _with_its_payout(row: Row, copies: list[Row]) -> Row:
    """A later report may know which payout the line went into."""
    payout_id = max(copy.line.payout_id for copy in copies)
    return (
        row if payout_id == row.line.payout_id else row._replace(line=replace(row.line, payout_id=payout_id))
    )
