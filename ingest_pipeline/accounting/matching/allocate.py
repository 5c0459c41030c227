"""Put one party's bank lines against its claims, the surest matches first.

The outcome depends only on the claims and lines, so the order in which they arrived changes nothing.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache
from itertools import accumulate, combinations, islice

from ingest_pipeline.accounting.matching.directory import is_hint, is_telling, is_with_tip, names_loosely
from ingest_pipeline.accounting.matching.habits import PREPAID_DAYS, Habits, is_near
from ingest_pipeline.accounting.names import reference_key, references_in, serial_of, words_of
from ingest_pipeline.model.claims import NO_MATCH, REACH, Allocation, Candidate, Claim, Naming

EXCHANGE = "exchange"
_EXCHANGE_TOLERANCE = 0.1
# Among more invoices than this, some few will add up to any amount by chance.
_MOST_COMBINED = 12
_LONGEST_RUN = 60


@dataclass(frozen=True)
class Doubt:
    """Any of `claims` would fit. If `is_posted`, the first was taken, since all go to one account."""

    line: Candidate
    claims: Sequence[Claim]
    is_posted: bool


@dataclass
class Matches:
    allocations: list[Allocation] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    differing: list[tuple[Claim, Candidate]] = field(default_factory=list)  # payouts that the bank disputes


def allocate(claims: Sequence[Claim], lines: Sequence[Candidate]) -> Matches:
    ledger = _Ledger(claims)
    in_order = sorted(lines, key=lambda line: (line.date, line.subject))
    waiting = [line for line in in_order if line.chosen != NO_MATCH]
    for step in (
        ledger.as_chosen,
        ledger.by_reference,
        ledger.in_part_by_reference,
        ledger.by_amount,
        ledger.before_the_invoice,
        ledger.several_at_once,
        ledger.with_exchange_difference,
    ):
        waiting = [line for line in waiting if not step(line)]
    declined = [line for line in in_order if line.chosen == NO_MATCH]
    waiting = ledger.by_instalments(waiting, Habits(waiting, declined))
    habits = Habits(waiting, declined)
    return ledger.finished([line for line in waiting if not ledger.in_part_by_name(line, habits)], habits)


class _Ledger:
    """Each step says whether it settled the line."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._matches = Matches()
        self._claims = {claim.key: claim for claim in claims}
        self._owed = {claim.key: claim.amount_minor for claim in claims}
        self._open = sorted(claims, key=_order)
        self._by_reference: dict[str, list[Claim]] = defaultdict(list)
        self._by_amount: dict[int, list[Claim]] = defaultdict(list)
        self._shapes = {_shape(reference_key(claim.reference)) for claim in claims}
        for claim in self._open:
            self._by_amount[claim.amount_minor].append(claim)
            for reference in {reference_key(claim.reference), serial_of(claim.reference)}:
                self._by_reference[reference].append(claim)

    def as_chosen(self, line: Candidate) -> bool:
        chosen = [self._claims[key] for key in line.chosen.splitlines() if key in self._claims]
        return bool(chosen) and self._settle(line, chosen, "a person matched it to")

    def by_reference(self, line: Candidate) -> bool:
        if not (cited := self._cited(line)):
            return False
        rest = line.amount_minor - sum(self._owed[claim.key] for claim in cited)
        if not rest or self._is_exchange_difference(line, cited):
            return self._settle(line, cited)
        # There is room on a bank line for only some of the references.
        others = self._sums([claim for claim in self._open_on(line) if claim not in cited]).get(rest, [])
        return bool(line.naming) and self._first_of(line, [[*cited, *group] for group in others])

    def in_part_by_reference(self, line: Candidate) -> bool:
        cited = self._cited(line)
        owed = sum(self._owed[claim.key] for claim in cited)
        # Many suppliers have an INV-1001, while the company has only one.
        is_rare = line.amount_minor > 0 or all(len(serial_of(claim.reference)) > 4 for claim in cited)
        is_sure = line.naming or (is_rare and abs(line.amount_minor) < abs(owed) and not line.is_explained)
        # A standing order goes on quoting its first invoice, while paying each later one in full.
        is_for_another = line.naming and self._equal(line, prepaid=False)
        return bool(owed * line.amount_minor > 0 and is_sure and not is_for_another) and self._settle(
            line, cited
        )

    def by_amount(self, line: Candidate) -> bool:
        equal = self._equal(line, prepaid=False)
        if equal and not line.naming:
            nameless = [claim for claim in equal if claim.kind == "receipt" and not claim.name]
            return len(equal) == len(nameless) == 1 and self._settle(line, nameless)
        return self._first_of(line, [[claim] for claim in equal])

    def before_the_invoice(self, line: Candidate) -> bool:
        return bool(line.naming) and self._first_of(
            line, [[claim] for claim in self._equal(line, prepaid=True)]
        )

    def several_at_once(self, line: Candidate) -> bool:
        nearby = [claim for claim in self._open_on(line) if claim.kind != "receipt"] if line.naming else []
        return self._first_of(line, self._sums(nearby).get(line.amount_minor, []))

    def with_exchange_difference(self, line: Candidate) -> bool:
        nearby = self._open_on(line) if line.naming else []
        return self._first_of(line, [[c] for c in nearby if self._is_exchange_difference(line, [c])])

    def by_instalments(self, waiting: list[Candidate], habits: Habits) -> list[Candidate]:
        """The lines that are left."""
        settled: set[Candidate] = set()
        for claim in [claim for claim in self._open if claim.kind in ("invoice", "pay")] if waiting else ():
            run = habits.instalments(claim, self._owed[claim.key])
            if settled.isdisjoint(run) and not any(map(self._quotes_a_missing_invoice, run)):
                settled.update(run)
                for line in run:
                    self._settle(line, [claim])
        return [line for line in waiting if line not in settled]

    def in_part_by_name(self, line: Candidate, habits: Habits) -> bool:
        if line.naming and self.by_amount(line):  # the last instalment
            return True
        if line.naming != Naming.FULLY:
            return False
        larger = [
            [claim]
            for claim in self._open_on(line)
            if claim.kind == "invoice" and 0 < line.amount_minor / self._owed[claim.key] < 1
            if not line.is_explained or habits.pays_part(line, claim, self._owed[claim.key])
        ]
        nearly = [way for way in larger if is_near(line, self._owed[way[0].key])]
        return (
            bool(larger)
            and not self._quotes_a_missing_invoice(line)
            and self._first_of(line, nearly or larger)
        )

    def finished(self, unmatched: list[Candidate], habits: Habits) -> Matches:
        """A choice between claims matters only while one of them is still unpaid, and only the last time."""
        last_doubts = {
            next(claim.key for claim in reversed(doubt.claims) if self._owed[claim.key]): doubt
            for doubt in self._matches.doubts
            if any(self._owed[claim.key] for claim in doubt.claims)
        }
        self._matches.doubts = list(last_doubts.values())
        disputed = set()
        for line in unmatched:
            if receipts := [claim for claim in self._equal(line, prepaid=False) if claim.kind == "receipt"]:
                self._matches.doubts.append(Doubt(line, receipts, is_posted=False))
            if payouts := [
                claim for claim in self._open_on(line) if claim.kind == "payout" and claim.key not in disputed
            ]:
                nearest = min(payouts, key=lambda claim: abs(claim.date - line.date))
                disputed.add(nearest.key)
                self._matches.differing.append((nearest, line))
        asked = {doubt.line for doubt in self._matches.doubts}
        ruled = [line for line in unmatched if line.is_explained and line not in asked] if self._open else []
        # One line at a time, the likeliest first, since its answer often settles the party's others.
        doubts = (
            Doubt(line, claims, is_posted=False)
            for fitting in (self._nearly_paid, self._partly_paid)
            for line in ruled
            if (claims := [claim for claim in fitting(line, habits) if not habits.is_declined(line, claim)])
            and not self._quotes_a_missing_invoice(line)
        )
        self._matches.doubts += islice(doubts, 1)
        return self._matches

    def _nearly_paid(self, line: Candidate, _: Habits) -> list[Claim]:
        if line.naming == Naming.FULLY:
            return [c for c in self._open_on(line) if c.kind != "payout" and is_near(line, self._owed[c.key])]
        if line.naming:
            return []
        receipts = [
            c for c in self._open_on(line) if c.kind == "receipt" and is_with_tip(line.amount_minor, c)
        ]
        return (
            [claim for claim in receipts if names_loosely(words_of(line.text), claim)]
            or [claim for claim in self._cited(line) if self._owed[claim.key] * line.amount_minor > 0]
            or [claim for claim in self._equal(line, prepaid=True) if is_hint(line.date, claim)]
        )

    def _partly_paid(self, line: Candidate, habits: Habits) -> list[Claim]:
        nearby = _within_reach(self._open, line, prepaid=True) if line.naming == Naming.FULLY else []
        return [
            claim
            for claim in nearby[-_LONGEST_RUN:]
            if claim.kind in ("invoice", "pay") and habits.may_pay_part(line, claim, self._owed[claim.key])
        ]

    def _cited(self, line: Candidate) -> list[Claim]:
        """A reference inside a longer one is not quoted, nor is a number that several share, like a year."""
        if not (quoted := references_in(line.text) & self._by_reference.keys()):
            return []
        text = reference_key(line.text)
        found = {
            claim.key: claim
            for reference in quoted
            if (len(reference) > 2 if line.naming else is_telling(reference))
            and text.count(reference) > sum(other.count(reference) for other in quoted - {reference})
            for claim in self._by_reference[reference]
            if self._owed[claim.key] and claim.reach.holds(line.date)
            if len(self._by_reference[reference]) == 1 or reference == reference_key(claim.reference)
        }
        return sorted(found.values(), key=_order)

    def _quotes_a_missing_invoice(self, line: Candidate) -> bool:
        unknown = (found for found in references_in(line.text) if found not in self._by_reference)
        return any(len(found) > 3 and _shape(found) in self._shapes for found in unknown)

    def _equal(self, line: Candidate, *, prepaid: bool) -> list[Claim]:
        """Oldest first for invoices; for other claims, the nearest in date."""
        equal = [
            claim
            for claim in _within_reach(self._by_amount.get(line.amount_minor, []), line, prepaid=prepaid)
            if claim.reach.holds(line.date) and self._owed[claim.key] == line.amount_minor
        ]
        if equal and equal[0].kind != "invoice":
            surnames = set(references_in(line.text))
            equal.sort(key=lambda c: (surnames.isdisjoint(c.name.upper().split()), abs(c.date - line.date)))
            if line.naming and equal[0].kind == "receipt":  # one shop's line never takes another's receipt
                return [claim for claim in equal if names_loosely(words_of(line.text), claim)][:1]
            return equal[:1] if line.naming else equal
        return equal

    def _open_on(self, line: Candidate) -> list[Claim]:
        """The latest claims that were open when the line was paid."""
        return _within_reach(self._open, line, prepaid=False)[-_LONGEST_RUN:]

    def _sums(self, claims: list[Claim]) -> dict[int, list[tuple[Claim, ...]]]:
        return _sums(tuple(claims), tuple(self._owed[claim.key] for claim in claims))

    def _is_exchange_difference(self, line: Candidate, claims: Sequence[Claim]) -> bool:
        owed = sum(self._owed[claim.key] for claim in claims)
        is_near = abs(line.amount_minor - owed) <= abs(owed) * _EXCHANGE_TOLERANCE
        return is_near and all(claim.is_estimate for claim in claims)

    def _first_of(self, line: Candidate, ways: Sequence[Sequence[Claim]]) -> bool:
        if len(ways) > 1 and ways[0][0].kind == "invoice":
            fitting = list(dict.fromkeys(claim for way in ways[:_MOST_COMBINED] for claim in way))
            self._matches.doubts.append(Doubt(line, fitting, is_posted=True))
        return bool(ways) and self._settle(line, ways[0])

    def _settle(self, line: Candidate, claims: Sequence[Claim], basis: str = "it settles") -> bool:
        """Credit notes are used up first. What is left over is an exchange difference, or paid on account."""
        in_full = self._is_exchange_difference(line, claims)
        basis = f"{basis} {', '.join(f'{claim.kind} {claim.label}' for claim in claims)}"
        left = line.amount_minor
        for claim in sorted(claims, key=lambda claim: claim.amount_minor * line.amount_minor > 0):
            owed = self._owed[claim.key]
            part = owed if in_full or owed * line.amount_minor < 0 else min(owed, left, key=abs)
            left -= part
            self._allocate(line, claim, claim.account, part, basis)
        if left:
            self._allocate(line, None, EXCHANGE if in_full else claims[0].account, left, basis)
        return True

    def _allocate(self, line: Candidate, claim: Claim | None, account: str, amount: int, basis: str) -> None:
        self._matches.allocations.append(
            Allocation(
                scope=line.scope,
                date=line.date,
                acceptance_id=line.acceptance_id,
                position=line.position,
                party=line.party,
                claim_key=claim.key if claim else "",
                account=account,
                amount_minor=amount,
                basis=basis,
            )
        )
        if claim is None or not amount:
            return
        _remove(self._by_amount[self._owed[claim.key]], claim)
        self._owed[claim.key] -= amount
        if owed := self._owed[claim.key]:
            alike = self._by_amount[owed]
            alike.insert(bisect_left(alike, _order(claim), key=_order), claim)
        else:
            _remove(self._open, claim)


def _shape(reference: str) -> str:
    return re.sub(r"\d", "0", reference)


def _order(claim: Claim) -> tuple[object, ...]:
    return claim.date, claim.key


def _remove(claims: list[Claim], claim: Claim) -> None:
    del claims[bisect_left(claims, _order(claim), key=_order)]


def _within_reach(claims: list[Claim], line: Candidate, *, prepaid: bool) -> list[Claim]:
    """`claims` are of one kind, in date order."""
    if not claims:
        return []
    before, after = REACH[claims[0].kind]
    if claims[0].kind == "invoice":
        before = PREPAID_DAYS if prepaid else 0
    first = bisect_left(claims, line.date - timedelta(after), key=lambda claim: claim.date)
    return claims[first : bisect_right(claims, line.date + timedelta(before), key=lambda claim: claim.date)]


@lru_cache(maxsize=4)
def _sums(claims: tuple[Claim, ...], owed: tuple[int, ...]) -> dict[int, list[tuple[Claim, ...]]]:
    """What groups of these claims add up to."""
    ways: dict[int, list[tuple[Claim, ...]]] = defaultdict(list)
    for group in dict.fromkeys(_groups(claims)):
        ways[sum(owed[index] for index in group)].append(tuple(claims[index] for index in group))
    return dict(ways)


def _groups(claims: tuple[Claim, ...]) -> Iterator[tuple[int, ...]]:
    """The oldest so many, each month's and each day's together, and any few of the latest."""
    indexes = range(len(claims))
    yield from accumulate((index,) for index in indexes)
    together: dict[object, list[int]] = defaultdict(list)
    for index, claim in enumerate(claims):
        together[claim.date.year, claim.date.month].append(index)
        together[claim.date].append(index)
    yield from map(tuple, together.values())
    for size in (1, 2, 3, 4):
        yield from combinations(indexes[-_MOST_COMBINED:], size)
