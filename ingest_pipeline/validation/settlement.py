"""A settlement report: every row, balance and stated payout adds up exactly, and every line is understood."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, partial

import pandas as pd
import pandera.pandas as pa

from ingest_pipeline.model.money import format_minor, is_currency
from ingest_pipeline.model.period import spell, today
from ingest_pipeline.model.query import Place, Query, Status, Verdict
from ingest_pipeline.model.settlement import Payout, Settlement, SettlementLine
from ingest_pipeline.validation.gate import failures, first_few, outcome, rule

_EARLIEST = date(1990, 1, 1)
_FURTHEST_AHEAD = timedelta(days=7)
_AGAIN = "Download the report again, and send it unedited."
_FIGURES = ["stated", "worked"]
_FACTS = ["is_known", "is_dated", "follows", "has_amount"]


@cache
def _schema(*facts: str) -> pa.DataFrameSchema:
    return pa.DataFrameSchema(
        {name: pa.Column("int64") for name in _FIGURES}
        | {name: pa.Column("bool", rule(name, lambda column: column)) for name in facts},
        checks=[rule("agrees", lambda frame: frame["stated"] == frame["worked"])],
        name="settlement",
    )


def check_settlement(report: Settlement) -> list[Verdict]:
    queries = [*_line_queries(report), *_payout_queries(report)]
    if report.currency is not None and not is_currency(report.currency):
        queries.append(Query("currency", f"{report.currency[:20]!r} is not a currency. {_AGAIN}", check="V8"))
    applies = {
        "V1": sum(line.balance_minor is not None for line in report.lines) > 1,
        "V2": bool(_stated(report)) or any(line.stated_net_minor is not None for line in report.lines),
        "V4": bool(report.lines),
        "V8": report.currency is not None,
    }
    return [Verdict({check: outcome(applies=does) for check, does in applies.items()}, tuple(queries))]


def _line_queries(report: Settlement) -> list[Query]:
    lines = report.lines
    if not lines:
        return []
    worked = [sum(line.parts.values()) for line in lines]
    latest, breaks = today() + _FURTHEST_AHEAD, _breaks(report, worked)
    rows = [
        (
            total if line.stated_net_minor is None else line.stated_net_minor,
            total,
            "unknown" not in line.parts or not any(line.parts.values()),
            line.date is not None and _EARLIEST <= line.date <= latest,
            line.line not in breaks,
            line.parts.get("payout") != 0 or line.stated_net_minor is not None,
        )
        for line, total in zip(lines, worked, strict=True)
    ]
    failed = failures(_schema(*_FACTS), pd.DataFrame(rows, columns=_FIGURES + _FACTS))
    failed["is_known"] = sorted({lines[at].type: at for at in reversed(failed["is_known"])}.values())

    def told(name: str, describe: Callable[[Settlement, SettlementLine], Query], fault: str) -> list[Query]:
        return first_few(failed[name], lambda at: describe(report, lines[at]), fault)

    return [
        *told("agrees", _wrong_net, "parts that differ from the net"),
        *told("is_known", _unknown_type, "another unknown type"),
        *told("is_dated", _bad_date, "no likely date"),
        *told("follows", _broken_balance, "a balance that does not follow"),
        *told("has_amount", _no_amount, "a payout with no amount"),
    ]


def _breaks(report: Settlement, worked: list[int]) -> set[int]:
    """Each line must start from a balance that another left, in whatever order they are listed.

    Only one, on the first day, starts from a balance that the report does not show.
    """
    steps = [
        (line, line.balance_minor, moved)
        for line, moved in zip(report.lines, worked, strict=True)
        if line.balance_minor is not None and moved
    ]
    steps.sort(key=lambda step: step[0].date or date.min)
    left = Counter(balance for _, balance, _ in steps)
    starts = Counter(balance - moved for _, balance, moved in steps)
    unexplained = starts - left
    breaks = []
    for line, balance, moved in steps:
        if unexplained[balance - moved] > 0:
            unexplained[balance - moved] -= 1
            breaks.append(line)
    is_opening = bool(breaks) and breaks[0].date == steps[0][0].date
    return {line.line for line in breaks[is_opening:]}


def _wrong_net(report: Settlement, line: SettlementLine) -> Query:
    money = partial(format_minor, currency=report.currency)
    parts, net = money(sum(line.parts.values())), money(line.stated_net_minor or 0)
    message = f"the row's parts come to {parts}, but its net reads {net}. {_AGAIN}"
    return Query("row-sum", message, check="V2", place=Place(line.line))


def _unknown_type(report: Settlement, line: SettlementLine) -> Query:
    amount = format_minor(sum(line.parts.values()), report.currency)
    message = (
        f"the line type {line.type[:120]!r} ({amount}) is not known. "
        f"Say what it is under [types] in the books' providers/{report.provider}.toml."
    )
    return Query("unknown-line-type", message, place=Place(line.line))


def _bad_date(_: Settlement, line: SettlementLine) -> Query:
    fault = (
        f"is dated {spell(line.date)}, which is not likely" if line.date else "has no date that can be read"
    )
    return Query("line-date", f"the row {fault}. {_AGAIN}", check="V4", place=Place(line.line))


def _broken_balance(report: Settlement, line: SettlementLine) -> Query:
    before = format_minor((line.balance_minor or 0) - sum(line.parts.values()), report.currency)
    message = (
        f"the row starts from a balance of {before}, which no other row leaves, so a row is missing or "
        "changed. Download the report again with every kind of transaction."
    )
    return Query("running-balance", message, check="V1", place=Place(line.line))


def _no_amount(_: Settlement, line: SettlementLine) -> Query:
    return Query("bad-amount", f"the payout has no amount that can be read. {_AGAIN}", place=Place(line.line))


def _stated(report: Settlement) -> list[Payout]:
    return [payout for payout in report.payouts if payout.is_itemised and payout.stated_minor is not None]


def _payout_queries(report: Settlement) -> list[Query]:
    payouts = _stated(report)
    if not payouts:
        return []
    sums: Counter[str] = Counter()
    for line in report.lines:
        sums[line.payout_id] += line.net_minor
    frame = pd.DataFrame([(p.stated_minor, sums[p.id]) for p in payouts], columns=_FIGURES, dtype="int64")
    wrong = failures(_schema(), frame)["agrees"]
    return first_few(
        wrong, lambda at: _wrong_payout(report, payouts[at], sums[payouts[at].id]), "a payout that differs"
    )


def _wrong_payout(report: Settlement, payout: Payout, worked: int) -> Query:
    money, stated = partial(format_minor, currency=report.currency), payout.stated_minor or 0
    message = (
        f"payout {payout.id} is {money(stated)}, but its lines come to {money(worked)}, a difference of "
        f"{money(stated - worked)}. Download the report again, with dates that cover the whole payout."
    )
    # A report of a range of dates can start part of the way through its first payout.
    rows = [line for line in report.lines if "payout" in line.parts]
    is_first = bool(rows) and min(rows, key=lambda line: line.date or date.max).line == payout.line
    return Query(
        "payout-sum", message, Status.REVIEW if is_first else Status.BLOCKED, "V2", Place(payout.line)
    )
