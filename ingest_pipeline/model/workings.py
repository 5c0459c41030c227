"""What posting learns about bank lines besides their entries."""

import datetime as dt
from typing import Literal, NamedTuple

Fate = Literal["duplicate", "queried", "excluded"]


class UnpostedRow(NamedTuple):
    date: dt.date
    acceptance_id: int
    position: int
    fate: Fate
    twin_acceptance_id: int | None = None  # with `twin_position`, the posted row that a duplicate repeats
    twin_position: int | None = None


class Undocumented(NamedTuple):
    """Bank lines that went to one account with no document behind them."""

    last_date: dt.date
    account: str
    payee: str  # only for lines in suspense
    lines: int
    total_minor: int
