"""Makes one account's Statement, once the document's date order and number format are known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ingest_pipeline.extraction.amounts import amount_parser
from ingest_pipeline.extraction.conventions import days_of
from ingest_pipeline.extraction.dates import Order
from ingest_pipeline.extraction.statement import notes as noted
from ingest_pipeline.extraction.statement.accounts import Part
from ingest_pipeline.extraction.statement.arrangement import (
    Arrangement,
    Printed,
    arrange,
    fee_is_open,
    order_is_open,
)
from ingest_pipeline.extraction.statement.arrays import (
    SLICE_ROWS,
    Figures,
    Ints,
    count,
    filled,
    rows_at,
)
from ingest_pipeline.extraction.statement.evidence import (
    BALANCE_LABELS,
    Evidence,
    clash_query,
    status_doubts,
    take_evidence,
    take_unbooked,
)
from ingest_pipeline.extraction.statement.movements import (
    Parse,
    column_figures,
    marked_sides,
    read_fees,
    read_movements,
)
from ingest_pipeline.extraction.statement.signs import (
    choose_balance_sign,
    is_card_account,
    settle_sign,
    sign_from_totals,
    sign_query,
)
from ingest_pipeline.model.extraction import Hints, Spending
from ingest_pipeline.model.money import DecimalMark, exponent, format_minor
from ingest_pipeline.model.query import Place, Query, Status
from ingest_pipeline.model.statement import ROW_SCHEMA, Rows, Statement


@dataclass(frozen=True, kw_only=True)
class Conventions:
    route: str
    spending: Spending | None  # as the format fixes it
    date_order: Order
    mark: DecimalMark
    hints: Hints


def assemble(part: Part, conventions: Conventions) -> tuple[Statement, bool]:
    """The statement, and whether its balances prove its amounts."""
    parse = amount_parser(conventions.mark, exponent(part.currency))
    period = noted.period_in(part.notes, conventions.date_order)
    evidence = Evidence()
    for stated in noted.stated_figures(part.notes if part.is_whole_table else []):
        evidence.add(stated, parse)
    entries, excluded = take_unbooked(part.entries, part.pending_lines)
    entries = take_evidence(entries, parse, evidence)
    days = days_of(
        entries["date"], conventions.date_order, noted.calendar_in(part.notes, conventions.date_order)
    )
    is_card = bool(is_card_account(part, conventions.hints))
    amounts, sides_shown, rival = read_movements(entries, parse, is_card, part.columns.sides_named)
    fees = read_fees(entries, parse, part.columns.profile.fees_are)
    printed = _read(entries, amounts, fees, evidence, parse, days, is_card)
    chosen = arrange(printed, part.columns.profile)
    if rival is not None:
        other = replace(printed, amounts=Figures(rival, printed.amounts.known))
        arranged = arrange(other, part.columns.profile)
        if _proof(arranged, is_card) > _proof(chosen, is_card):
            printed, chosen = other, arranged
    totalled = None if sides_shown else sign_from_totals(printed.amounts.values, evidence)
    sign = settle_sign(
        part,
        conventions.hints,
        entries,
        printed,
        chosen,
        shown=sides_shown,
        totalled=totalled,
        known=conventions.spending,
    )
    balance_sign = choose_balance_sign(part, conventions.hints, printed, chosen, sign)
    opening, closing, _, clashes = chosen.placed
    total_out = evidence.total("total_out")
    queries = [
        *evidence.queries,
        *(clash_query(*clash, part.currency) for clash in clashes[:1]),
        *_unread_balances(entries, printed),
        *_total_doubts(evidence, printed, part.currency),
        *([] if sign.settled else [sign_query(printed, sign, part.currency)]),
        *([] if chosen.fit.proved else _column_doubts(part, entries)),
        *([] if chosen.fit.proved or rival is None else [_reversal_query(printed, rival, part.currency)]),
        *_fee_doubts(part, printed, chosen),
        *_order_doubts(printed, chosen),
        *_currency_doubts(part),
    ]
    statement = Statement(
        route=conventions.route,
        queries=tuple(queries),
        open_to_hints=sign.open_to_hints,
        rows=_rows(entries, printed, chosen, sign.factor, balance_sign),
        excluded=tuple(excluded),
        account=" ".join(filter(None, [part.account, part.product])) or None,
        layout=part.columns.layout,
        currency=part.currency,
        possible_currencies=part.possible_currencies,
        period_start=period.start if period else None,
        period_end=period.end if period else None,
        opening_minor=None if opening is None else opening * balance_sign,
        closing_minor=None if closing is None else closing * balance_sign,
        total_in_minor=evidence.total("total_in"),
        total_out_minor=None if total_out is None else -total_out,
    )
    return statement, chosen.fit.proved


def _proof(arranged: Arrangement, is_card: bool) -> int:
    """Only a card's balance is as likely to move against the amounts as with them."""
    return arranged.fit.proved * (2 if is_card or arranged.sense == 1 else 1)


def _read(
    entries: pa.Table,
    amounts: Figures,
    fees: Figures,
    evidence: Evidence,
    parse: Parse,
    days: Figures,
    is_card: bool,
) -> Printed:
    balances = column_figures(entries, "balance", parse)
    stated = evidence.of(*BALANCE_LABELS)
    sides = marked_sides(entries["balance"]) if balances.known.any() else np.zeros(len(entries), np.int64)
    marks = {*np.unique(sides).tolist(), *(figure.side for figure in stated)}
    unmarked = count(balances.known & (sides == 0) & (balances.values > 0))
    unmarked += is_card and any(figure.minor > 0 and not figure.side for figure in stated)
    if marks == {0, 1} and unmarked and not (balances.values < 0).any():
        # Where only credit balances are marked, as on a card, the rest are debts.
        balances = balances.times(np.where(sides == 0, -1, 1))
        stated = [figure if figure.side else figure._replace(minor=-figure.minor) for figure in stated]
    return Printed(
        lines=np.array(entries["line"], dtype=np.int64),
        days=_carried_down(days, entries) if balances.known.any() else days,
        amounts=Figures(amounts.values, amounts.known & fees.known),
        fees=fees,
        balances=balances,
        stated=stated,
        balances_marked=bool(marks - {0}),
    )


def _carried_down(days: Figures, entries: pa.Table) -> Figures:
    """Where a document prints each date only once, the rows below a date share it."""
    written = filled(entries["date"])
    if count(~written) < 2 or not written[0] or not np.diff(days.values[written]).all():
        return days
    return days.at(np.maximum.accumulate(np.where(written, np.arange(len(written)), 0)))


def _rows(entries: pa.Table, printed: Printed, chosen: Arrangement, factor: int, balance_sign: int) -> Rows:
    texts = entries.select(
        [n for n in ("line", "description", "payee", "bank_id") if n in entries.column_names]
    )
    parts = [ROW_SCHEMA.empty_table()]
    for start in range(0, len(entries), SLICE_ROWS):
        order = chosen.order[start : start + SLICE_ROWS]
        amounts, fees = printed.amounts.at(order), printed.fees.values[order]
        taken = rows_at(texts, order)
        columns = {
            **dict.fromkeys(("payee", "bank_id"), pa.repeat("", len(order))),
            **dict.fromkeys(("page", "box"), pa.nulls(len(order))),
            **{name: taken[name] for name in taken.column_names},
            "date": printed.days.at(order).arrow().cast(pa.int32()).cast(pa.date32()),
            "amount_minor": Figures(
                amounts.values * factor + fees * chosen.fee_factor, amounts.known
            ).arrow(),
            "balance_minor": chosen.placed.balances.at(order).times(balance_sign).arrow(),
            "fee_minor": fees,
        }
        parts.append(pa.table(columns, ROW_SCHEMA))
    return Rows(pa.concat_tables(parts[1:] or parts))


def _reversal_query(printed: Printed, rival: Ints, currency: str | None) -> Query:
    row = int(np.argmax(printed.amounts.values != rival))
    amount = int(printed.amounts.values[row])
    message = (
        f"The sign on this row of {format_minor(abs(amount), currency)} may mark a reversal, or may be how "
        f"the bank writes such figures. It was read as money {'in' if amount > 0 else 'out'}. "
        "Check it against the bank, or export the file with its running balance."
    )
    return Query("reversal", message, Status.REVIEW, "V5", Place(int(printed.lines[row])))


def _unread_balances(entries: pa.Table, printed: Printed) -> Iterator[Query]:
    if "balance" in entries.column_names:
        for row in np.flatnonzero(filled(entries["balance"]) & ~printed.balances.known)[:1].tolist():
            text = entries["balance"][row].as_py()[:40]
            message = f"The balance {text!r} cannot be read. Correct it in the file."
            yield Query("stated-figure", message, check="V1", place=Place(int(printed.lines[row])))


def _total_doubts(evidence: Evidence, printed: Printed, currency: str | None) -> Iterator[Query]:
    amounts = printed.amounts.values
    total = int(amounts.sum())
    for figure in evidence.of("total")[-1:]:
        if abs(figure.minor) not in (abs(total), int(abs(amounts).sum())):
            message = (
                f"The total reads {format_minor(figure.minor, currency)} but the rows come to "
                f"{format_minor(total, currency)}. Check for missing rows, or export the period again."
            )
            yield Query("stated-figure", message, check="V2", place=Place(figure.line))


def _column_doubts(part: Part, entries: pa.Table) -> Iterator[Query]:
    """Doubts that a running balance would have settled."""
    yield from status_doubts(entries)
    if part.columns.guessed:
        role = "amount" if "amount" in part.columns.at else "money_out"
        message = (
            f"Column {part.columns.at[role] + 1} was taken as the amount, but no heading or running balance "
            "confirms it. Check the rows, or head the columns Date, Description and Amount."
        )
        yield Query("columns", message, Status.REVIEW)
    if not part.is_whole_table and "account" in part.columns.at and _is_nominal(part.account):
        message = (
            "The account column holds names or short codes, as an accounting journal's does, and no running "
            "balance shows that these are bank accounts. Check that this is a bank's export."
        )
        yield Query("columns", message, Status.REVIEW)


def _is_nominal(account: str | None) -> bool:
    return account is not None and sum(map(str.isdigit, account)) < 6 and "*" not in account


def _fee_doubts(part: Part, printed: Printed, chosen: Arrangement) -> Iterator[Query]:
    if part.columns.profile.fee is None and fee_is_open(printed, chosen):
        message = (
            "Fees were taken as charged on top of the amounts, but the amounts may already include them. "
            "Check one against the bank, or export the file with its running balance."
        )
        yield Query("columns", message, Status.REVIEW)


def _order_doubts(printed: Printed, chosen: Arrangement) -> Iterator[Query]:
    if order_is_open(printed, chosen):
        message = (
            "The rows are all of one day and add up from the top or from the bottom, with different opening "
            "balances. They were read from the top. Check the opening balance, or export a longer period."
        )
        yield Query("row-order", message, Status.REVIEW)


def _currency_doubts(part: Part) -> Iterator[Query]:
    if len(part.units) > 1:
        message = f"The figures are in {' and '.join(part.units)}. Export each currency on its own."
        yield Query("currency", message, check="V8")
