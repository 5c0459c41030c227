"""Journal entries. Debits are positive and the lines of an entry sum to zero."""

import datetime as dt
import re
from typing import NamedTuple

# An account's key and an amount in minor units.
Line = tuple[str, int]

# How scopes start. A scope is a group of entries that are worked out together, such as one supplier's.
PURCHASE, SALE, BANK_OPENING = "purchase:", "sale:", "opening:"


class Entry(NamedTuple):
    date: dt.date
    description: str
    lines: tuple[Line, ...]
    acceptance_id: int | None  # the accepted document that it comes from; None for a manual journal
    position: int | None  # of the row in that document, or the manual journal's number
    basis: str  # why it goes to these accounts
    tax_date: dt.date | None = None  # where its VAT belongs to another day

    @property
    def substance(self) -> tuple[object, ...]:
        """Entries alike in this need no reposting, even if the reason has been reworded."""
        return *self[:5], self.tax_date

    def reversal(self) -> "Entry":
        lines = tuple((account, -amount) for account, amount in self.lines)
        return self._replace(lines=lines, basis="reversal")


def entry_ref(entry_id: int) -> str:
    return f"JNL-{entry_id:06}"


def entry_id_of(ref: str) -> int | None:
    found = re.fullmatch(r"JNL-?(\d{1,15})", ref.strip(), re.IGNORECASE | re.ASCII)
    return int(found[1]) if found else None
