"""Which account a movement goes to: a person's choice, else a rule, else the payee's history."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ingest_pipeline.accounting.bank.months import BankLine
from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.statement import Row
from ingest_pipeline.settings import Rule

SUSPENSE = "suspense"
CHOSEN = "a person chose it"


class Category(NamedTuple):
    account: str
    basis: str


UNEXPLAINED = Category(SUSPENSE, "nothing explains it yet")


class MovementKey(NamedTuple):
    """Names a movement in a decision, whichever export it is posted from."""

    account: str
    date: str
    amount_minor: int
    payee: str
    repeat: int  # how many just like it came earlier that day

    @property
    def subject(self) -> str:
        return json.dumps(self)

    @classmethod
    def of(cls, subject: str) -> "MovementKey":
        return cls(*json.loads(subject))


def payee_in(row: Row) -> str:
    return payee_of(row.payee or row.description)


def key_of(account: str, line: BankLine, earlier: Sequence[BankLine]) -> MovementKey:
    payee = payee_in(line.wordings[0])
    alike = (other for other in earlier if (other.date, other.amount_minor) == (line.date, line.amount_minor))
    repeat = sum(payee in map(payee_in, other.wordings) for other in alike)
    return MovementKey(account, line.date.isoformat(), line.amount_minor, payee, repeat)


def plain(text: str) -> str:
    return " ".join(text.casefold().split())


class History:
    """One payee's default account, which moves only when two of its three latest confirmed rows agree."""

    def __init__(self, confirmed: list[tuple[date, str]], first: tuple[date, str] | None = None) -> None:
        """`first` is an answer that confirmed every row up to its day."""
        self._moves: list[tuple[date, str]] = []  # each default, and the day from which it holds
        latest = []
        if first:
            self._moves, latest = [(date.min, first[1])], [first[1]] * 2
        for day, account in confirmed:
            if first is None or day > first[0]:
                latest = [*latest[-2:], account]
                if latest.count(account) >= 2:
                    self._moves.append((day if self._moves else date.min, account))

    def default(self, day: date) -> str | None:
        moves = self._moves
        return moves[bisect_right(moves, day, key=lambda move: move[0]) - 1][1] if moves else None


def _histories(answers: dict[str, dict[str, str]], confirmed: dict[MovementKey, str]) -> dict[str, History]:
    rows = defaultdict(list)
    for key in sorted(confirmed, key=lambda key: key.date):
        rows[key.payee].append((date.fromisoformat(key.date), confirmed[key]))
    firsts = {payee: (date.fromisoformat(a["through"]), a["account"]) for payee, a in answers.items()}
    return {payee: History(rows[payee], firsts.get(payee)) for payee in {*answers, *rows}}


class Categoriser:
    """For one account. Give it each movement once, in order, so that it can count identical ones."""

    def __init__(self, account: str, rules: Sequence[Rule], decisions: Decisions) -> None:
        self._account = account
        self._rules = {
            money_in: [
                (plain(rule.match), Category(rule.account, f'the rule "{rule.match}"'))
                for rule in rules
                if rule.direction in (None, "in" if money_in else "out")
            ]
            for money_in in (True, False)
        }
        chosen = decisions.values(Topic.CATEGORY)
        self._confirmed = {MovementKey.of(subject): value for subject, value in chosen.items()}
        self._confirmed_on = {(date.fromisoformat(key.date), key.amount_minor) for key in self._confirmed}
        self._seen: Counter[tuple[date, int, str]] = Counter()
        self._histories = _histories(decisions.values(Topic.PAYEE), self._confirmed)

    def place(self, day: date, amount_minor: int, wordings: Sequence[Row]) -> Category | str:
        """The category, or else the payee to ask about. `wordings` are the movement's rows in each file."""
        if (day, amount_minor) in self._confirmed_on and (
            chosen := self._chosen(day, amount_minor, wordings)
        ):
            return Category(chosen, CHOSEN)
        text = "\n".join([plain(f"{row.payee} | {row.description}") for row in wordings])
        for match, category in self._rules[amount_minor > 0]:
            if match in text:
                return category
        payees = [payee_in(row) for row in wordings]
        for payee in payees:
            if payee in self._histories and (account := self._histories[payee].default(day)):
                return Category(account, f"the history of {payee}")
        return payees[0]

    def _chosen(self, day: date, amount_minor: int, wordings: Sequence[Row]) -> str | None:
        chosen = None
        for payee in dict.fromkeys(map(payee_in, wordings)):
            key = MovementKey(
                self._account, day.isoformat(), amount_minor, payee, self._seen[day, amount_minor, payee]
            )
            self._seen[day, amount_minor, payee] += 1
            chosen = chosen or self._confirmed.get(key)
        return chosen
