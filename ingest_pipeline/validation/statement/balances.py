"""V1, V2 and V5: every balance and total that a statement gives must follow from its rows."""

from functools import partial
from typing import NamedTuple

import pandas as pd
import pandera.pandas as pa

from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.query import NOWHERE, Place, Query, Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.validation.gate import failures, first_few, outcome, rule

# A step runs from one printed balance to the next, and is indexed by the row that it ends on.
STEPS = pa.DataFrameSchema(
    {
        "moved": pa.Column("Int64"),
        "difference": pa.Column("Int64", rule("V1", lambda difference: difference == 0)),
        "reversed": pa.Column("boolean", rule("V5", lambda reversed_: ~reversed_)),
    },
    name="steps",
)

STATED = pa.DataFrameSchema(
    {"difference": pa.Column("Int64", rule("V2", lambda difference: difference == 0))}, name="stated"
)


class _Claim(NamedTuple):
    """A figure that the statement gives, and the sum that should lead to it."""

    code: str
    name: str
    reads: int
    start: int | None  # None for a total
    moved: int
    place: Place = NOWHERE

    @property
    def difference(self) -> int:
        return self.reads - (self.start or 0) - self.moved

    @property
    def is_reversed(self) -> bool:
        return self.moved != 0 and self.difference == -2 * self.moved

    def query(self, check: str, currency: str | None, advice: str) -> Query:
        money = partial(format_minor, currency=currency)
        if self.start is None:
            working = "the sum of the rows"
        else:
            working = f"{money(self.start)} {'less' if self.moved < 0 else 'plus'} {money(abs(self.moved))}"
        message = (
            f"the {self.name} should be {money(self.reads - self.difference)} ({working}) "
            f"but reads {money(self.reads)}, a difference of {money(abs(self.difference))}. "
        )
        if self.is_reversed:
            message += "Money in and money out may be the wrong way round. "
        return Query(self.code, message + advice, check=check, place=self.place)


def check_balances(statement: Statement, frame: pd.DataFrame) -> Verdict:
    printed = pd.DataFrame({"balance": frame["balance_minor"], "so_far": frame["amount_minor"].cumsum()})
    printed = printed.dropna()
    steps = _steps(printed)
    broken = failures(STEPS, steps) if len(steps) else {}
    queries = first_few(
        _causes(steps, broken.get("V1", [])),
        partial(_break_in_chain, statement, steps),
        "a balance that does not follow from the one before",
    )

    claims = _stated_balances(statement, printed) + _stated_totals(statement, frame["amount_minor"])
    differences = pd.DataFrame({"difference": [claim.difference for claim in claims]}, dtype="Int64")
    false = [claims[position] for position in failures(STATED, differences)["V2"]] if claims else []
    advice = "Check for a missing, repeated or altered row, or send a fresh export from the bank."
    # Where rows already show the break, the sum from end to end would only say it again.
    told = [claim for claim in false if claim.code != "does-not-add-up" or printed.empty]
    queries += [claim.query("V2", statement.currency, advice) for claim in told]

    is_reversed = bool(broken.get("V5")) or any(claim.is_reversed for claim in false)
    checks = {
        "V1": outcome(applies=len(steps) > 0, failed=bool(broken)),
        "V2": outcome(applies=bool(claims), failed=bool(false)),
        # Sums that come out vouch for the signs. Sums that do not may say nothing about them.
        "V5": outcome(applies=bool(len(steps) or claims) and not (broken or false), failed=is_reversed),
    }
    return Verdict(checks, tuple(queries))


def check_end_rows(statement: Statement, frame: pd.DataFrame) -> Verdict:
    """An export cut inside a row leaves part of an amount with no balance, where the other rows have one."""
    printed = frame["balance_minor"].notna().to_numpy().nonzero()[0]
    if not 0 < len(printed) < len(frame) or printed[-1] - printed[0] >= len(printed):
        return Verdict({})
    days = frame["date"].iloc[printed]
    # Where only each day's last row has a balance, the first day can start without one.
    is_one_a_day = days.is_unique and (frame["date"].iloc[: printed[0]] == days.iloc[0]).all()
    bare = [
        *(range(printed[0]) if statement.opening_minor is None and not is_one_a_day else ()),
        *(range(printed[-1] + 1, len(frame)) if statement.closing_minor is None else ()),
    ]
    if not bare:
        return Verdict({})
    message = (
        "this row has no balance, though others have, so it may be cut short or not yet booked. "
        "Check its amount and accept it, or send a fresh export from the bank."
    )
    return Verdict({}, (Query("unproved", message, Status.REVIEW, place=statement.rows[bare[0]].place),))


def _steps(printed: pd.DataFrame) -> pd.DataFrame:
    change = (printed - printed.shift()).iloc[1:]
    moved = change["so_far"]
    return pd.DataFrame(
        {
            "moved": moved,
            "difference": change["balance"] - moved,
            "reversed": (moved != 0) & (change["balance"] == -moved),
        }
    )


def _causes(steps: pd.DataFrame, broken: list[int]) -> list[int]:
    """One wrong balance breaks the step to it and the step from it. Only the first is worth a query."""
    if not broken:
        return []
    difference = steps["difference"]
    undoes = (difference + difference.shift(fill_value=0) == 0) & (difference != 0)
    echoes = set(steps.index[undoes & ~undoes.shift(fill_value=False)].tolist())
    return [position for position in broken if position not in echoes]


def _break_in_chain(statement: Statement, steps: pd.DataFrame, position: int) -> Query:
    row = statement.rows[position]
    moved, difference = (int(steps[column][position]) for column in ("moved", "difference"))
    reads = row.balance_minor or 0
    claim = _Claim("balance-break", "balance", reads, reads - difference - moved, moved, row.place)
    is_sparse = statement.rows[position - 1].balance_minor is None
    rows = (
        "the rows since the last balance" if is_sparse else "that row, and whether one is missing before it"
    )
    return claim.query("V1", statement.currency, f"Check {rows}, or send a fresh export from the bank.")


def _stated_balances(statement: Statement, printed: pd.DataFrame) -> list[_Claim]:
    opening, closing, total = statement.opening_minor, statement.closing_minor, statement.rows.total_minor()
    claims = []
    if opening is not None and len(printed):
        balance, so_far = map(int, printed.iloc[0])
        place = statement.rows[printed.index[0]].place
        claims.append(_Claim("opening-balance", "first balance", balance, opening, so_far, place))
    if closing is not None and len(printed):
        balance, so_far = map(int, printed.iloc[-1])
        claims.append(_Claim("closing-balance", "closing balance", closing, balance, total - so_far))
    if opening is not None and closing is not None:
        claims.append(_Claim("does-not-add-up", "closing balance", closing, opening, total))
    return claims


def _stated_totals(statement: Statement, amounts: "pd.Series[int]") -> list[_Claim]:
    sides = [("in", statement.total_in_minor, 1), ("out", statement.total_out_minor, -1)]
    return [
        _Claim(f"total-{side}", f"total paid {side}", stated, None, int(amounts[amounts * sign > 0].sum()))
        for side, stated, sign in sides
        if stated is not None
    ]
