"""What people have decided. Decisions are evidence: they are kept, and outlive every re-run."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Topic(StrEnum):
    ACCOUNT = "account"  # of a document, an account number or a layout
    SPENDING = "spending"  # of an account: how its exports sign money out
    DATE_ORDER = "date-order"  # of a document
    ACCEPT = "accept"  # of one reading of a document
    SET_ASIDE = "set-aside"  # of a document: evidence only
    CORRECTION = "correction"  # of a document
    HELD_ROW = "held-row"  # of a row that another document casts doubt on
    PLATFORM = "platform"  # the VAT rate in its sales, or the account for some of its lines
    PAYEE = "payee"  # its category
    CATEGORY = "category"  # of one movement: an account, a split or a match
    OPENING = "opening"  # of a trial balance: that it opens the books, and which row is each bank
    JOURNAL = "journal"  # entered by hand
    LOCK = "lock"  # of a filed period
    SIDE = "side"  # of invoices between two names: purchase or sale
    RATE = "rate"  # of exchange, for a currency and month
    INVOICE_ACCOUNT = "invoice-account"  # of an invoice
    SENDER = "sender"  # a field that one sender's documents need correcting in
    NOTED = "noted"  # of a warning


@dataclass(frozen=True, slots=True)
class Decision:
    topic: Topic
    subject: str
    value: Any
    who: str
    why: str
    at: str

    def __str__(self) -> str:
        value = self.value
        if isinstance(value, dict):
            value = ", ".join(f"{name} {part}" for name, part in value.items() if part is not None)
        return f"{self.at[:10]} {self.who}: {self.topic} {value}" + (f" ({self.why})" if self.why else "")


class Decisions:
    """Every decision so far, oldest first. On one subject the latest stands."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self._by_topic: dict[Topic, dict[str, list[Decision]]] = defaultdict(dict)
        self._all = list(decisions)
        for decision in self._all:
            self._by_topic[decision.topic].setdefault(decision.subject, []).append(decision)

    def history(self, topic: Topic, subject: str) -> list[Decision]:
        return self._by_topic[topic].get(subject, [])

    def value(self, topic: Topic, subject: str) -> Any:
        history = self.history(topic, subject)
        return history[-1].value if history else None

    def values(self, topic: Topic) -> dict[str, Any]:
        return {subject: history[-1].value for subject, history in self._by_topic[topic].items()}

    def in_order(self) -> list[Decision]:
        return self._all
