"""Money moved between the company's own accounts: one movement, seen twice.

A leg that names another own account stands alone. Any other needs a partner and wording to go with
it, because a customer's 500 and a supplier's 500 are not a transfer.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.accounting.bank.words import WORDS
from ingest_pipeline.accounting.names import words_of
from ingest_pipeline.settings import Settings

TRANSFERS = "transfers"
DAYS_APART = 7

_MOVING, _FILLER, _ISSUERS = (frozenset(WORDS[name]) for name in ("moving", "filler", "card_issuers"))
_REPAYMENT = re.compile("|".join(WORDS["repayment"]), re.I)


@dataclass(eq=False)
class Leg:
    """A bank line that nothing else explains, or that a rule has sent to transfers."""

    account: str
    date: date
    amount_minor: int
    text: str
    towards: frozenset[str] = frozenset()  # the own accounts that its wording points to
    is_sure: bool = False  # it is a transfer even with no partner
    sounds_like_one: bool = False
    # For a repayment that does not say where it came from: the card's own name and last digits.
    card_marks: frozenset[str] | None = None


class Wording:
    """What the wording of one account's lines says about transfers."""

    def __init__(self, account: str, settings: Settings) -> None:
        self._account = account
        self._is_card = settings.chart[account].type == "card"
        self._others = {key: given for key, given in settings.statement_accounts.items() if key != account}
        patterns = {
            key: "|".join(filter(None, map(_pattern, g.identifiers))) for key, g in self._others.items()
        }
        self._numbers = {key: re.compile(pattern, re.I) for key, pattern in patterns.items() if pattern}
        self._names = {
            key: {*words_of(key), *words_of(settings.chart[key].name)} - _FILLER or set(words_of(key))
            for key in self._others
        }
        own = settings.statement_accounts[account].identifiers
        self._marks = frozenset(
            {*words_of(account), *words_of(settings.chart[account].name)} - _FILLER
            | {re.sub(r"\D", "", identifier)[-4:] for identifier in own}
        )
        self._company = set(words_of(settings.company.name))
        self._own_words = _MOVING.union(_FILLER, self._company, *self._names.values())

    def leg(self, day: date, amount_minor: int, text: str, *, is_ruled: bool) -> Leg:
        leg = Leg(self._account, day, amount_minor, text)
        numbered = frozenset(key for key, pattern in self._numbers.items() if pattern.search(text))
        is_repayment = self._is_card and amount_minor > 0 and _REPAYMENT.search(text)
        if numbered or is_repayment or is_ruled:
            leg.towards, leg.is_sure, leg.sounds_like_one = numbered or frozenset(self._others), True, True
            leg.card_marks = self._marks if is_repayment and not numbered else None
            return leg
        words = {word for word in words_of(text) if word.isalpha()}
        if words and words <= self._own_words:
            leg.towards = frozenset(key for key, name in self._names.items() if name & words)
            leg.sounds_like_one = bool(leg.towards or words & (_MOVING | self._company))
        return leg


def _pattern(identifier: str) -> str:
    digits = re.sub(r"\D", "", identifier)
    if len(digits) >= 8 and len(digits) != 16:
        return rf"{digits[-8:]}(?!\d)"
    # Four digits alone could be any shop's number.
    lead_in = r"(?:ENDING(?: IN)?|CARD(?: [A-Z]+)?|[*X]{2}|\d{12})"
    return rf"{lead_in}\W*{digits[-4:]}(?!\d)" if len(digits) >= 4 else ""


def find_transfers(legs: Iterable[Leg]) -> set[Leg]:
    """Partners pair off one to one: those that sound like transfers first, and then the nearest in date."""
    by_amount: dict[int, list[Leg]] = defaultdict(list)
    for leg in legs:
        by_amount[leg.amount_minor].append(leg)
    worded = [leg for alike in by_amount.values() for leg in alike if leg.sounds_like_one]
    pairs = [
        (leg, other)
        for leg in worded
        for other in by_amount.get(-leg.amount_minor, ())
        if other.account != leg.account
        and abs((leg.date - other.date).days) <= DAYS_APART
        and _fit(leg, other)
    ]
    pairs.sort(key=lambda pair: (not pair[1].sounds_like_one, *_closeness(*pair)))
    partners: dict[Leg, set[str]] = defaultdict(set)
    for leg, other in pairs:
        partners[leg].add(other.text)
    paired: set[Leg] = set()
    for leg, other in pairs:
        is_a_guess = not other.sounds_like_one and len(partners[leg]) > 1
        if leg not in paired and other not in paired and not is_a_guess:
            paired |= {leg, other}
    return paired | {leg for leg in worded if leg.is_sure}


def _fit(leg: Leg, other: Leg) -> bool:
    if other.sounds_like_one:
        return all(not one.towards or two.account in one.towards for one, two in ((leg, other), (other, leg)))
    # Anyone may have repaid a card, so an equal payment to somebody else is not its partner.
    if leg.card_marks is not None and not _names_card(other.text, leg.card_marks):
        return False
    # A line with no such wording is taken only where the other leg must have a partner.
    return other.account in leg.towards and leg.is_sure and (leg.amount_minor > 0 or len(leg.towards) == 1)


def _names_card(text: str, marks: frozenset[str]) -> bool:
    payee = f" {' '.join(words_of(payee_of(text)))} "
    words = {word[-4:] if word[-4:].isdigit() else word for word in words_of(text)}
    return not marks.isdisjoint(words) or any(f" {issuer} " in payee for issuer in _ISSUERS)


def _closeness(leg: Leg, other: Leg) -> tuple[object, ...]:
    return abs(leg.date - other.date), leg.date, leg.account, leg.text, other.date, other.account, other.text
