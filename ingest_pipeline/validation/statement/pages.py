"""What is asked only of a printed statement: every page is there (V3), and arithmetic proves every row."""

import pandas as pd
import pandera.pandas as pa

from ingest_pipeline.model.query import Outcome, Query, Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.validation.gate import MOST_NAMED, failures, outcome, rule

PROOF = pa.DataFrameSchema({"proved": pa.Column(bool, rule("proved", lambda proved: proved))}, name="proof")


def check_pages(statement: Statement, arithmetic: Verdict) -> Verdict:
    paging = statement.paging
    if paging is None:
        return Verdict({})
    has_ends = statement.opening_minor is not None and statement.closing_minor is not None
    adds_up = has_ends and arithmetic.checks.get("V2") is Outcome.PASSED
    if paging.missing:
        # Rows on a lost page could cancel out, but not in the totals of each side too.
        if adds_up and statement.total_in_minor is not None and statement.total_out_minor is not None:
            return Verdict({})
        named = ", ".join(map(str, paging.missing[:MOST_NAMED])) + " and more" * (
            len(paging.missing) > MOST_NAMED
        )
        pages = f"page {named} is" if len(paging.missing) == 1 else f"pages {named} are"
        message = f"by the statement's own numbering, {pages} missing. Send the whole statement."
        return Verdict(
            {}, (Query("missing-page", message, Status.REVIEW if adds_up else Status.BLOCKED, "V3"),)
        )
    if paging.runs_on and paging.count is None:
        message = (
            "the last page carries its balance forward and no closing balance is stated, so a page may be "
            "missing. Send the whole statement, or accept it if this is all of it."
        )
        return Verdict({}, (Query("missing-page", message, Status.REVIEW, "V3"),))
    return Verdict({"V3": outcome(applies=paging.count is not None or adds_up)})


def check_proof(statement: Statement, frame: pd.DataFrame) -> Verdict:
    """For sums that all come out: a row is proved between two balances, or by the total of its side."""
    if frame.empty:
        return Verdict({})
    amounts, balances = frame["amount_minor"], frame["balance_minor"]
    printed = balances.notna()
    # A first balance that is just the sum of the rows so far shows an account that started empty.
    from_nothing = bool((balances == amounts.cumsum())[printed].head(1).any())
    opened = (printed.cumsum() > printed) | (statement.opening_minor is not None or from_nothing)
    closed = (printed[::-1].cumsum()[::-1] > 0) | (statement.closing_minor is not None)
    totalled = (amounts > 0) & (statement.total_in_minor is not None)
    totalled |= (amounts < 0) & (statement.total_out_minor is not None)
    proved = ((opened & closed) | totalled | (amounts == 0)).astype(bool)
    unproved = failures(PROOF, pd.DataFrame({"proved": proved}))["proved"]
    if not unproved:
        return Verdict({})
    rows = "this row" if len(unproved) == 1 else f"this row and {len(unproved) - 1:,} more"
    message = (
        f"no printed balance or total proves {rows}. Check the amounts against the page and accept them, "
        "or send the bank's export."
    )
    return Verdict({}, (Query("unproved", message, Status.REVIEW, place=statement.rows[unproved[0]].place),))
