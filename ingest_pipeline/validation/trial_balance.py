"""A trial balance is whole and balances, for each entity and currency in it."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import pandera.pandas as pa

from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.query import Outcome, Place, Query, Verdict
from ingest_pipeline.model.trial_balance import TrialBalance
from ingest_pipeline.validation.gate import MOST_NAMED, failures, outcome, rule


def _difference(frame: pd.DataFrame) -> "pd.Series[int]":
    net = frame["debit_minor"].fillna(0) - frame["credit_minor"].fillna(0)
    return net.groupby([frame["entity"], frame["currency"]]).transform("sum")


_SCHEMA = pa.DataFrameSchema(
    {
        "account": pa.Column(str, rule("account", lambda cells: cells != "")),
        "debit_minor": pa.Column("Int64", rule("amount", pd.Series.notna), nullable=True),
        "credit_minor": pa.Column("Int64", rule("amount", pd.Series.notna), nullable=True),
        "entity": pa.Column(str),
        "period": pa.Column(str, rule("period", lambda cells: cells == cells.iloc[0])),
        "currency": pa.Column(str),
    },
    checks=[rule("balance", lambda frame: _difference(frame) == 0)],
    name="trial balance",
)
_ROW_FAULTS = {
    "account": "this row has an amount but no account.",
    "amount": "an amount on this row cannot be read.",
    "period": "this row is for another period than the first. A trial balance is for one.",
}


def check_trial_balance(found: TrialBalance) -> list[Verdict]:
    if not found.rows:
        return [Verdict({}, (Query("no-rows", "it has no accounts under its headings. Export it again."),))]
    if found.stated_totals_minor is None and all(
        row.debit_minor == row.credit_minor == 0 for row in found.rows
    ):
        message = "it has no amounts and no total, so it may be cut short. Export it again."
        return [Verdict({}, (Query("no-rows", message),))]
    columns = {name: [getattr(row, name) for row in found.rows] for name in _SCHEMA.columns}
    frame = pd.DataFrame(
        {name: pd.Series(cells, dtype="Int64" if "minor" in name else str) for name, cells in columns.items()}
    )
    failed = failures(_SCHEMA, frame)
    queries = [
        Query(f"bad-{name}", message, place=Place(found.rows[position].line))
        for name, message in _ROW_FAULTS.items()
        for position in sorted(set(failed[name]))[:MOST_NAMED]
    ]
    queries += [] if failed["amount"] else _differences(found, failed["balance"])
    totals = outcome(applies=found.stated_totals_minor is not None)
    return [Verdict({"V2": totals, "V6": Outcome.PASSED}, tuple(queries))]


def _differences(found: TrialBalance, unbalanced: list[int]) -> Iterator[Query]:
    money = partial(format_minor, currency=found.currency)
    groups = dict.fromkeys(
        (found.rows[position].entity, found.rows[position].currency) for position in unbalanced
    )
    for group in list(groups)[:MOST_NAMED]:
        rows = [row for row in found.rows if (row.entity, row.currency) == group]
        debits, credits = (
            sum(getattr(row, side) for row in rows) for side in ("debit_minor", "credit_minor")
        )
        whose = f"{group[0]}'s debits" if len(rows) < len(found.rows) else "its debits"
        message = (
            f"{whose} come to {money(debits)} and credits to {money(credits)}, a difference of "
            f"{money(abs(debits - credits))}. Check for a missing row, or export it again."
        )
        yield Query("unbalanced", message, check="V6")
    stated = found.stated_totals_minor
    if stated and not groups and stated != (found.total_minor, found.total_minor):
        furthest = max(stated, key=lambda total: abs(total - found.total_minor))
        message = (
            f"its rows come to {money(found.total_minor)} a side but its total is {money(furthest)}, a "
            f"difference of {money(abs(furthest - found.total_minor))}. Rows are missing: export it again."
        )
        yield Query("total-differs", message, check="V2")
