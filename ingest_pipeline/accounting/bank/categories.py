"""What people's choices, the rules and a payee's history say about a bank line."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from ingest_pipeline.accounting.bank.months import BankLine
from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.accounting.rules import Category, History, Rules
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.statement import Row
from ingest_pipeline.settings import Rule

SUSPENSE = "suspense"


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


def keys_of(account: str, lines: Sequence[BankLine], wanted: Iterable[int]) -> dict[int, MovementKey]:
    """The keys of some of a month's lines, by their index."""
    return {index: keys[0] for index, keys in _keys(account, lines, {lines[i][:2] for i in wanted})}


def _keys(
    account: str, lines: Sequence[BankLine], wanted: Container[tuple[date, int]]
) -> Iterator[tuple[int, list[MovementKey]]]:
    """A line has a key for each way that its payee is worded."""
    seen: Counter[tuple[date, int, str]] = Counter()
    for index, line in enumerate(lines):
        if line[:2] in wanted:
            alike = [(*line[:2], payee) for payee in dict.fromkeys(map(payee_in, line.wordings))]
            yield index, [MovementKey(account, str(key[0]), key[1], key[2], seen[key]) for key in alike]
            seen.update(alike)


def _histories(answers: dict[str, dict[str, str]], confirmed: dict[MovementKey, str]) -> dict[str, History]:
    rows = defaultdict(list)
    for key in sorted(confirmed, key=lambda key: key.date):
        rows[key.payee].append((date.fromisoformat(key.date), confirmed[key]))
    firsts = {payee: (date.fromisoformat(a["through"]), a["account"]) for payee, a in answers.items()}
    return {payee: History(rows[payee], firsts.get(payee)) for payee in {*answers, *rows}}


class Categoriser:
    """For one account."""

    def __init__(self, account: str, rules: Sequence[Rule], decisions: Decisions) -> None:
        self._account = account
        self._rules = Rules(rules)
        chosen = decisions.values(Topic.CATEGORY)
        self._choices = {MovementKey.of(subject): value for subject, value in chosen.items()}
        self._chosen_on = {(date.fromisoformat(key.date), key.amount_minor) for key in self._choices}
        confirmed = {key: choice for key, choice in self._choices.items() if isinstance(choice, str)}
        self._histories = _histories(decisions.values(Topic.PAYEE), confirmed)

    def chosen(self, lines: Sequence[BankLine]) -> dict[int, Any]:
        """What people have chosen for a month's lines, by their index."""
        keyed = _keys(self._account, lines, self._chosen_on) if self._choices else ()
        return {
            index: self._choices[key]
            for index, keys in keyed
            for key in reversed(keys)
            if key in self._choices
        }

    def by_rule(self, line: BankLine) -> Category | None:
        ruled = self._rules.first(line.text, money_in=line.amount_minor > 0)
        return ruled.category if ruled else None

    def by_history(self, line: BankLine) -> Category:
        payees = [payee_in(row) for row in line.wordings]
        for payee in payees:
            if payee in self._histories and (account := self._histories[payee].default(line.date)):
                return Category(account, f"the history of {payee}")
        return Category(SUSPENSE, "nothing explains it yet", (), payees[0])

    def usual_account(self, line: BankLine) -> str | None:
        """Where a rule or the payee's history would put it."""
        category = self.by_rule(line) or (self.by_history(line) if self._histories else None)
        return category.account if category and category.account != SUSPENSE else None
