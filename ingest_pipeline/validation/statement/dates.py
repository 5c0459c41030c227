"""V4: dates are plausible, inside the stated period, and in order.

Banks list rows by the day they were booked but often date them by the day they were made, so
the limits are loose enough for that and tight enough for a wrong year.
"""

import datetime as dt
from collections.abc import Callable
from functools import partial

import pandas as pd
import pandera.pandas as pa

from ingest_pipeline.model.period import spell, today
from ingest_pipeline.model.query import Query, Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.validation.gate import failures, first_few, outcome, rule

EARLIEST = dt.date(1990, 1, 1)
DAYS_AHEAD = 7  # a payment made before a bank holiday weekend is dated after it
DAYS_OUTSIDE_PERIOD = 31
DAYS_AFTER_PRINTING = 4  # a printed statement closes with its period, give or take a long weekend
DAYS_OUT_OF_ORDER = 62
DAYS_APART = 330  # a first or last row this far from a busy account's other rows has the wrong year

DATES = pa.DataFrameSchema(
    {
        "day": pa.Column("int64", rule("too-old", lambda day: day >= _number(EARLIEST))),
        "ahead": pa.Column("int64", rule("future", lambda days: days <= DAYS_AHEAD)),
        "outside": pa.Column("int64", rule("outside", lambda days: days <= DAYS_OUTSIDE_PERIOD)),
        "late": pa.Column("int64", rule("outside", lambda days: days <= DAYS_AFTER_PRINTING)),
        "back": pa.Column("int64", rule("out-of-order", lambda days: days <= DAYS_OUT_OF_ORDER)),
        "apart": pa.Column("int64", rule("apart", lambda days: days < DAYS_APART)),
    },
    name="dates",
)


def check_dates(statement: Statement, dates: "pd.Series[pd.Timestamp]") -> Verdict:
    queries = _check_period(statement.period_start, statement.period_end)
    if dates.empty:
        return Verdict({}, tuple(queries))
    days = dates.astype("int64") // 86_400_000
    failed = failures(DATES, _measures(statement, days))
    period = " ".join(
        f"{word} {spell(day)}"
        for word, day in [("from", statement.period_start), ("to", statement.period_end)]
        if day
    )
    adrift = {_odd_one_out(days, position) for position in failed["out-of-order"]} or set(failed["apart"])
    faults = [
        ("date-too-old", Status.BLOCKED, failed["too-old"], f"before {EARLIEST.year}"),
        ("date-in-future", Status.BLOCKED, failed["future"], "in the future"),
        ("date-outside-period", Status.REVIEW, failed["outside"], f"outside the stated period, {period}"),
        ("date-out-of-order", Status.REVIEW, adrift, "far from those of the rows beside it"),
    ]
    told: set[int] = set()
    for code, status, positions, fault in faults:
        describe: Callable[[int], Query] = partial(_query, statement, code, status, fault)
        queries += first_few(sorted(set(positions) - told), describe, f"a date {fault}")
        told.update(positions)
    return Verdict({"V4": outcome(applies=True)}, tuple(queries))


def _number(day: dt.date) -> int:
    return (day - dt.date(1970, 1, 1)).days


def _measures(statement: Statement, days: "pd.Series[int]") -> pd.DataFrame:
    """How many days each row is from where it should be, by each rule."""
    start, end = statement.period_start, statement.period_end
    within = days.clip(_number(start or dt.date.min), _number(end or dt.date.max))
    forward = days - days.shift(fill_value=days.iloc[0])
    frame = pd.DataFrame(
        {
            "day": days,
            "ahead": days - _number(today()),
            "outside": (days - within).abs(),
            "late": days - within if statement.paging else 0,
            "back": -forward,
            "apart": 0,
        }
    )
    # A wrong year on the first or last row can leave the order unbroken.
    if len(days) >= 4 and forward.iloc[1:].median() <= 31:
        frame.loc[days.index[0], "apart"] = 0 if start else forward.iloc[1]
        frame.loc[days.index[-1], "apart"] = 0 if end else forward.iloc[-1]
    return frame


def _odd_one_out(days: "pd.Series[int]", position: int) -> int:
    """Of a row that steps back in time and the row before it, the one further from their neighbours."""
    at = int(days.index.searchsorted(position))
    values = days.to_numpy()
    nearby = sorted(values[max(at - 3, 0) : at + 3])
    usual = nearby[len(nearby) // 2]
    return int(days.index[max(at, at - 1, key=lambda i: abs(values[i] - usual))])


def _query(statement: Statement, code: str, status: Status, fault: str, position: int) -> Query:
    row = statement.rows[position]
    assert row.date is not None
    advice = "Correct it, or accept it if it is right." if status is Status.REVIEW else "Correct that row."
    return Query(code, f"the date, {spell(row.date)}, is {fault}. {advice}", status, "V4", row.place)


def _check_period(start: dt.date | None, end: dt.date | None) -> list[Query]:
    """A period may end a little way off, as an export of the current month or year does."""
    latest = today() + dt.timedelta(366)
    if start and end and start > end:
        fault = f"starts on {spell(start)}, after it ends on {spell(end)}"
    elif odd := [day for day in (start, end) if day and not dt.date(1970, 1, 1) <= day <= latest]:
        fault = f"reaches {spell(odd[0])}"
    else:
        return []
    message = f"the stated period {fault}. Check the dates of the rows, and accept them if they are right."
    return [Query("implausible-period", message, Status.REVIEW, "V4")]
