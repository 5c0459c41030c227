"""V2 and V4 on a payslip: payments less deductions is the net pay, exactly, and the date is possible."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

import pandas as pd
import pandera.pandas as pa

from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.period import spell, today
from ingest_pipeline.model.query import NOWHERE, Outcome, Query, Status, Verdict
from ingest_pipeline.validation.gate import failures, outcome, rule

_EARLIEST = date(1990, 1, 1)
_FURTHEST_AHEAD = timedelta(days=62)  # payslips go out before pay day
# The most that is likely, as a percentage of pay. The employer's rate of NI is 15%.
_EMPLOYERS_MOST = {"employer_ni_minor": ("NI", 16), "employer_pension_minor": ("pension", 50)}


@cache
def _schema() -> pa.DataFrameSchema:
    """A row for each figure that the payslip states and that its other figures also give."""
    return pa.DataFrameSchema(
        {"stated": pa.Column("int64"), "worked": pa.Column("int64")},
        checks=[rule("agrees", lambda frame: frame["stated"] == frame["worked"])],
        name="payslip",
    )


class _Sum(NamedTuple):
    field: str
    what: str
    stated: int
    worked: int
    how: str


def check_payslips(slips: Sequence[Payslip]) -> list[list[Verdict]]:
    sums = [(index, each) for index, slip in enumerate(slips) for each in _sums(slip)]
    frame = pd.DataFrame([(s.stated, s.worked) for _, s in sums], columns=["stated", "worked"], dtype="int64")
    broken: list[list[_Sum]] = [[] for _ in slips]
    for row in failures(_schema(), frame)["agrees"]:
        broken[sums[row][0]].append(sums[row][1])
    return [
        [_arithmetic(slip, wrong), _date(slip), _likelihood(slip)]
        for slip, wrong in zip(slips, broken, strict=True)
    ]


def _sums(slip: Payslip) -> Iterator[_Sum]:
    gross, net, deducted = slip.gross_minor, slip.net_minor, slip.deducted_minor
    if gross is None or net is None:
        return
    # What a person has read outranks our reading of the lines.
    payments = [line.amount_minor for line in slip.lines if line.side == "payment"]
    if payments and "gross_minor" not in slip.amended:
        yield _Sum("gross_minor", "total of payments", gross, sum(payments), "their sum")
    if (total := slip.total_deductions_minor) is not None:
        yield _Sum("total_deductions_minor", "total of deductions", total, deducted, "their sum")
    working = f"{format_minor(gross)} less deductions of {format_minor(deducted)}"
    yield _Sum("net_minor", "net pay", net, gross - deducted, working)


def _arithmetic(slip: Payslip, wrong: list[_Sum]) -> Verdict:
    if slip.gross_minor is None or slip.net_minor is None:
        name = "gross" if slip.gross_minor is None else "net"
        message = f"no {name} pay was found, so the payslip cannot be proved. Set it from the page."
        return Verdict({}, (Query("missing-figure", message, fields=(f"{name}_minor",)),))
    queries = tuple(
        Query(
            "payslip-sum",
            f"the {what} should be {format_minor(worked)} ({how}) but reads {format_minor(stated)}. "
            "Check the figures against the page, or ask for the payslip again.",
            check="V2",
            place=slip.places.get(name, NOWHERE),
            fields=(name,),
        )
        for name, what, stated, worked, how in wrong
    )
    return Verdict({"V2": outcome(applies=True, failed=bool(queries))}, queries)


def _date(slip: Payslip) -> Verdict:
    day = slip.pay_date
    if day is None or _EARLIEST <= day <= today() + _FURTHEST_AHEAD:
        return Verdict({"V4": outcome(applies=day is not None)})
    message = f"the pay date reads {spell(day)}, which is not likely. Check it against the page."
    query = Query(
        "pay-date", message, Status.REVIEW, "V4", slip.places.get("pay_date", NOWHERE), ("pay_date",)
    )
    return Verdict({"V4": Outcome.FAILED}, (query,))


def _likelihood(slip: Payslip) -> Verdict:
    return Verdict({}, (*_beyond_year_to_date(slip), *_unnamed(slip), *_employers_costs(slip)))


def _employers_costs(slip: Payslip) -> list[Query]:
    """No sum proves these, so pay or a year's figure could pass for one."""
    pay = slip.sum_of("gross_minor", "pension_sacrifice_minor")
    return [
        Query(
            "employer-cost",
            f"the employer's {what} of {format_minor(cost)} is over {most}% of the pay of "
            f"{format_minor(pay)}. Accept it if it is this period's cost, or set it.",
            Status.REVIEW,
            place=slip.places.get(name, NOWHERE),
            fields=(name,),
        )
        for name, (what, most) in _EMPLOYERS_MOST.items()
        if slip.gross_minor is not None and name not in slip.amended
        if 100 * (cost := slip.sum_of(name)) > most * max(pay, 0)
    ]


def _tax_and_ni(slip: Payslip) -> list[tuple[str, int | None, int | None]]:
    """Each for the period, and for the year to date."""
    return [("tax", slip.tax_minor, slip.ytd_tax_paid_minor), ("NI", slip.ni_minor, slip.ytd_ni_minor)]


def _unnamed(slip: Payslip) -> list[Query]:
    """Tax under a misread label still adds up, as another deduction, and is then not owed to HMRC."""
    return [
        Query(
            "unnamed-deduction",
            f"no {what} was found, and {format_minor(other)} was read as other deductions. "
            f"Check against the page that none of it is {what}.",
            Status.REVIEW,
            place=slip.places.get("other_deductions_minor", NOWHERE),
        )
        for what, period, year in _tax_and_ni(slip)
        if period is None and year != 0 and (other := slip.other_deductions_minor)
    ]


def _beyond_year_to_date(slip: Payslip) -> list[Query]:
    """The year's column adds up as well as the period's, so only this shows one taken for the other."""
    return [
        Query(
            "year-to-date",
            f"this period's {what} of {format_minor(period)} is more than the {format_minor(year)} for the "
            "year to date. Check both against the page.",
            Status.REVIEW,
        )
        for what, period, year in _tax_and_ni(slip)
        if period is not None and year is not None and period > max(year, 0)
    ]
