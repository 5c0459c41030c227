"""What a report leaves open, although its rows add up."""

from collections.abc import Iterator, Sequence

from ingest_pipeline.extraction.settlement.headings import Layout, is_among
from ingest_pipeline.extraction.settlement.rows import AGAIN, Row
from ingest_pipeline.model.query import Place, Query, Status
from ingest_pipeline.model.settlement import Part, Payout, SettlementLine
from ingest_pipeline.platforms import built_in

MOST_TOLD = 5

_TRADE = ("sales", "refunds", "disputes")
_OUTGOING: tuple[Part, ...] = ("refunds", "disputes", "fees", "purchases", "payout")


def currency_doubts(rows: Sequence[Row]) -> Iterator[Query]:
    """For the rows that name no currency, in a report of several."""
    for row in rows:
        if row.amount or row.discount or row.fees or row.withheld_tax or row.net or row.payout_total:
            message = f"the report is in several currencies, and this row does not say which. {AGAIN}"
            yield Query("currency", message, check="V8", place=Place(row.line))
            return


def unproved_doubts(
    rows: Sequence[Row],
    lines: Sequence[SettlementLine],
    payouts: Sequence[Payout],
    layout: Layout,
    unread: Sequence[Query],
) -> list[Query]:
    """A stated payout or a running balance would show up a lost amount or sign, so its lines are spared."""
    stated = {payout.id for payout in payouts if payout.is_itemised and payout.stated_minor is not None}
    has_chain = sum(line.balance_minor is not None for line in lines) > 1
    unproved = [
        (row, line)
        for row, line in zip(rows, lines, strict=True)
        if line.payout_id not in stated and not (has_chain and line.balance_minor is not None)
    ]
    told = {query.place.line for query in unread}
    blank = [row.line for row, line in unproved if row.amount is None and _is_blank(row, line)]
    message = f"the row has no amount. {AGAIN}"
    return [
        *[Query("bad-amount", message, place=Place(line)) for line in blank if line not in told][:MOST_TOLD],
        *_sign_doubts(rows, lines, {row.line for row, _ in unproved}, layout),
    ]


def _is_blank(row: Row, line: SettlementLine) -> bool:
    """A fee may stand alone in its column, but not on a sale. Validation tells of a payout."""
    if row.discount is not None or row.net is not None or line.parts.keys() & {"payout", "unknown"}:
        return False
    return bool(line.parts.keys() & _TRADE) or (row.fees is None and row.withheld_tax is None)


def _sign_doubts(
    rows: Sequence[Row], lines: Sequence[SettlementLine], unproved: set[int], layout: Layout
) -> Iterator[Query]:
    """A row's net cannot show its sign: it agrees just as well when both lack their minus."""
    # The built-in platforms are known to sign their figures, and a credit can be a month's only dispute.
    is_built_in = layout.provider in built_in()
    for part in _OUTGOING[:1] if is_built_in else _OUTGOING:
        typed = [row for row, line in zip(rows, lines, strict=True) if next(iter(line.parts)) == part]
        if any((row.amount or 0) < 0 for row in typed):
            continue
        words = (*layout.platform.types.get(part, ()), *layout.report.types.get(part, ()))
        credits = tuple(word for word in words if word.startswith("+"))
        doubtful = (r for r in typed if r.amount and r.line in unproved and not is_among(r.type, credits))
        if row := next(doubtful, None):
            yield _ask(f"every line under {part}", f'unsigned_parts = ["{part}"]', row, layout)
    charged = [row for row in rows if row.fees]
    if charged and all((r.fees or 0) > 0 and r.net is None and r.line in unproved for r in charged):
        yield _ask("every fee", "fees_are", charged[0], layout)


def _ask(what: str, key: str, row: Row, layout: Layout) -> Query:
    message = (
        f"{what} adds to the payout, and no total confirms that. Accept it if that is right. If not, "
        f"send the report unedited, or set {key} in the books' providers/{layout.provider}.toml."
    )
    return Query("line-sign", message, Status.REVIEW, "V5", Place(row.line))
