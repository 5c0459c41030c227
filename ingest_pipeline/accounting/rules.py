"""What a rule, or the accounts chosen before, say about a bank line, an invoice or a report's line."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from ingest_pipeline.model.entry import Line
from ingest_pipeline.settings import Rule

CHOSEN = "a person chose it"


class Category(NamedTuple):
    account: str
    basis: str
    parts: tuple[Line, ...] = ()  # in place of `account`, for a line that is matched or split
    payee: str = ""  # to ask about


class Ruled(NamedTuple):
    rule: Rule
    category: Category


def plain(text: str) -> str:
    return " ".join(text.casefold().split())


class Rules:
    def __init__(self, rules: Iterable[Rule]) -> None:
        ruled = [Ruled(rule, Category(rule.account, f'the rule "{rule.match}"')) for rule in rules]
        self._by_direction = {
            money_in: [
                (plain(each.rule.match), each)
                for each in ruled
                if each.rule.direction in (None, "in" if money_in else "out")
            ]
            for money_in in (True, False)
        }

    def first(self, text: str, *, money_in: bool) -> Ruled | None:
        text = plain(text)
        for match, ruled in self._by_direction[money_in]:
            if match in text:
                return ruled
        return None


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
