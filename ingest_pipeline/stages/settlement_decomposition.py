"""Stage 4: break each payout into its parts. Other documents have none, and pass through as they are."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ingest_pipeline.accounting.settlements.orders import order_problems
from ingest_pipeline.accounting.settlements.payouts import WholePayout, whole_payouts
from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.accounting.settlements.repeats import Row, merge
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.payouts import Banked, Decomposed, Settlements
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.settlement import PARTS, Part
from ingest_pipeline.stages.posting.matching import disputed_claims
from ingest_pipeline.storage import acceptances, batches, matching
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.papers import accepted_papers
from ingest_pipeline.storage.workspace import Workspace


def run(workspace: Workspace, span: Span | None) -> list[int]:
    """The ids of the accepted batches that go on to be posted."""
    with workspace.database.read() as connection:
        return [batch.id for batch in batches.current(connection, span, state=Status.READY)]


def settlements(workspace: Workspace, span: Span, orders: Path | str | None) -> Settlements:
    """The payouts that are due in `span` or have a line in it, each of them whole."""
    found, rows = Settlements([], [], []), []
    with workspace.database.read() as connection:
        for scope in acceptances.scopes(connection, PAYOUT):
            papers, banked = accepted_papers(connection, scope), _banked(connection, scope)
            lines = merge(papers).rows
            payouts = whole_payouts(papers, lines)
            found.payouts.extend(
                _decomposed(payout, banked)
                for payout in payouts
                if span.holds(payout.date) or any(span.holds(row.date) for row in payout.rows)
            )
            found.outside_payouts.extend(_outside(payouts, [row for row in lines if span.holds(row.date)]))
            rows += lines
    if orders is not None:
        from ingest_pipeline.extraction.orders import read_orders

        totals = read_orders(Path(orders), workspace.settings.company.currency)
        found.order_problems.extend(order_problems(rows, totals, span))
    return found


def _banked(connection: Connection, scope: str) -> dict[str, Banked]:
    banked: dict[str, Banked] = {claim.key: "proved" for claim in matching.claims_of(connection, scope)}
    banked |= {claim.key: "waiting" for claim, _ in matching.outstanding(connection)}
    return banked | dict.fromkeys(disputed_claims(connection, scope), "differs")


def _parts(rows: Sequence[Row]) -> dict[Part, int]:
    totals = {part: sum(row.line.parts.get(part, 0) for row in rows) for part in PARTS if part != "payout"}
    return {part: amount for part, amount in totals.items() if amount}


def _decomposed(payout: WholePayout, banked: Mapping[str, Banked]) -> Decomposed:
    return Decomposed(
        provider=payout.paper.document.provider,
        id=payout.id,
        date=payout.date,
        amount_minor=payout.amount_minor,
        parts=_parts(payout.rows),
        is_stated=bool(payout.stated),
        bank=banked.get(payout.key, "waiting") if payout.amount_minor > 0 else None,
        straddles=payout.months if len(payout.months) > 1 else {},
    )


def _outside(payouts: Sequence[WholePayout], rows: Sequence[Row]) -> Iterator[Decomposed]:
    itemised = {payout.id for payout in payouts if payout.rows}
    if parts := _parts([row for row in rows if row.line.payout_id not in itemised]):
        provider, total = rows[0].paper.document.provider, sum(parts.values())
        yield Decomposed(provider=provider, id=None, date=None, amount_minor=total, parts=parts, straddles={})


def breaches(workspace: Workspace) -> list[str]:
    """Each report is taken alone. Two sound reports that disagree are a query, and stop nothing else."""
    with workspace.database.read() as connection:
        try:
            scopes = acceptances.scopes(connection, PAYOUT)
            papers = [paper for scope in scopes for paper in accepted_papers(connection, scope)]
        except Refused:
            return ["a report's rows are not the ones that were accepted"]
    return [
        f"{paper.subject[:12]}: payout {payout.id} is not the sum of its lines"
        for paper in papers
        for payout in whole_payouts([paper], merge([paper]).rows)
        if not payout.adds_up
    ]
