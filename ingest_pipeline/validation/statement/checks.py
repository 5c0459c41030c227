"""Is a statement whole enough to check? If so, its balances, dates and currency."""

import pandas as pd
import pandera.pandas as pa
import pyarrow

from ingest_pipeline.model.money import MAX_MINOR, format_minor, is_currency
from ingest_pipeline.model.query import Query, Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.validation.gate import failures, first_few, outcome, rule
from ingest_pipeline.validation.statement.balances import check_balances, check_end_rows
from ingest_pipeline.validation.statement.dates import check_dates
from ingest_pipeline.validation.statement.pages import check_pages, check_proof

_IN_RANGE = rule("in-range", lambda minor: minor.between(-MAX_MINOR, MAX_MINOR).fillna(True))

ROWS = pa.DataFrameSchema(
    {
        "date": pa.Column("datetime64[ms]", rule("has-date", pd.notna), nullable=True),
        "amount_minor": pa.Column("Int64", [rule("has-amount", pd.notna), _IN_RANGE], nullable=True),
        "balance_minor": pa.Column("Int64", _IN_RANGE, nullable=True),
        "fee_minor": pa.Column("Int64", _IN_RANGE),
    },
    name="rows",
)

HEADING = pa.DataFrameSchema(
    {
        "currency": pa.Column(object, rule("V8", lambda codes: codes.map(is_currency))),
    },
    name="heading",
)


def check_statement(statement: Statement) -> list[Verdict]:
    frame = statement.rows.table.select(list(ROWS.columns)).to_pandas(
        types_mapper={pyarrow.int64(): pd.Int64Dtype()}.get, date_as_object=False
    )
    failed = failures(ROWS, frame)
    undated = _unread(statement, failed["has-date"], "date")
    unusable = [
        *_unread(statement, failed["has-amount"], "amount"),
        *_too_large(statement, sorted(set(failed["in-range"]))),
    ]
    if unusable:
        # The chain of balances cannot be followed through a figure that is not known.
        chain = outcome(applies=False, failed=bool(frame["balance_minor"].notna().any()))
        arithmetic = Verdict({"V1": chain}, tuple(unusable))
    else:
        arithmetic = check_balances(statement, frame)
    check_unproved = check_proof if statement.paging else check_end_rows
    return [
        Verdict({}, (*_emptiness(statement), *undated)),
        arithmetic,
        check_pages(statement, arithmetic),
        Verdict({}) if arithmetic.queries else check_unproved(statement, frame),
        check_dates(statement, frame["date"].dropna()),
        _check_currency(statement.currency),
    ]


def _emptiness(statement: Statement) -> list[Query]:
    if statement.rows or statement.opening_minor is not None or statement.closing_minor is not None:
        return []
    message = (
        "there are no booked rows and no balances, so nothing shows that the account was quiet. "
        "Check the dates that the export was made for."
    )
    return [Query("empty-statement", message, Status.REVIEW)]


def _unread(statement: Statement, positions: list[int], what: str) -> list[Query]:
    def describe(position: int) -> Query:
        message = f"the {what} cannot be read. Correct that row, or send a fresh export from the bank."
        check = "V4" if what == "date" else None
        return Query(f"no-{what}", message, check=check, place=statement.rows[position].place)

    return first_few(positions, describe, f"no {what} that can be read")


def _too_large(statement: Statement, positions: list[int]) -> list[Query]:
    limit = format_minor(MAX_MINOR, statement.currency)
    advice = f"is beyond the limit of {limit}. Check that it is not an account number or a reference."

    def describe(position: int) -> Query:
        return Query("too-large", f"a figure {advice}", place=statement.rows[position].place)

    stated = {
        "opening balance": statement.opening_minor,
        "closing balance": statement.closing_minor,
        "total paid in": statement.total_in_minor,
        "total paid out": statement.total_out_minor,
    }
    return first_few(positions, describe, "a figure that is too large") + [
        Query(f"{name.replace(' ', '-')}-too-large", f"the {name} {advice}", check="V2")
        for name, minor in stated.items()
        if abs(minor or 0) > MAX_MINOR
    ]


def _check_currency(currency: str | None) -> Verdict:
    if currency is None:
        return Verdict({})
    if not failures(HEADING, pd.DataFrame({"currency": [currency]}, dtype=object)):
        return Verdict({"V8": outcome(applies=True)})
    message = f"{currency[:20]!r} is not a currency. Send an export that names its currency, such as GBP."
    return Verdict({}, (Query("unknown-currency", message, check="V8"),))
