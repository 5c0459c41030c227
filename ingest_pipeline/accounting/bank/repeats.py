"""V7: which rows of overlapping statements are one movement.

Rows within one file are all real. Across files, rows pair off one to one, and only on days that
both files cover. Statements are taken in a fixed order, so the order of arrival changes nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import accumulate, combinations
from typing import Literal

from rapidfuzz import fuzz, utils

from ingest_pipeline.accounting.bank.sources import Sighting, Source
from ingest_pipeline.model.period import Span, merged

# A card's statement may date a purchase by the day it was made, and its export by the day it cleared.
NEAR_DAYS = 4
_SIMILAR_TEXT = 70
# This many rows that agree, with none that does not, are not a coincidence.
_CORROBORATING_ROWS = 3

Movement = list[Sighting]
Judgement = Literal["same", "unsure"] | None


@dataclass(frozen=True)
class Held:
    """A row that waits for a person: it may repeat `twin`, or `against` says that it never happened."""

    sighting: Sighting
    against: Source
    twin: Sighting | None = None

    @property
    def subject(self) -> str:
        """A later arrival can change which of two rows is held, so an answer is about the pair."""
        return "=".join(sorted(row.subject for row in (self.sighting, self.twin) if row))


@dataclass
class Overlaps:
    """What became of the rows on days that more than one statement covers."""

    days: list[Span]
    movements: list[Movement] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    left_out: list[Sighting] = field(default_factory=list)


def _shared(one: Source, other: Source) -> Span:
    return Span(max(one.span.start, other.span.start), min(one.span.end, other.span.end))


def _sightings(source: Source, span: Span) -> list[Sighting]:
    return [Sighting(source, position, row) for position, row in source.within(span) if row.amount_minor]


def _similar(one: Sighting, other: Sighting) -> bool:
    texts = (f"{sighting.row.payee} {sighting.row.description}" for sighting in (one, other))
    return fuzz.token_set_ratio(*texts, processor=utils.default_process) >= _SIMILAR_TEXT


class _Pair:
    """Two statements whose dates overlap, and what they show about each other as wholes."""

    def __init__(self, earlier: Source, incoming: Source) -> None:
        self.earlier, self.incoming = earlier, incoming
        self.span = _shared(earlier, incoming)
        self.theirs = _sightings(earlier, self.span)
        self.ours = _sightings(incoming, self.span)
        self.worded_alike = (earlier.statement.route, earlier.statement.layout) == (
            incoming.statement.route,
            incoming.statement.layout,
        )

    def _steps(self, source: Source, sightings: list[Sighting]) -> list[Hashable]:
        before, _ = source.balances_around(self.span.start) or (0, 0)
        moved = accumulate(s.amount_minor for s in sightings)
        return [
            (s.day, s.amount_minor, before + so_far, self.worded_alike and s.row.description)
            for s, so_far in zip(sightings, moved, strict=True)
        ]

    @cached_property
    def in_step(self) -> list[tuple[Sighting, Sighting]]:
        """The shared rows, if both are pieces of one chain of balances.

        A balance can come round again within a day, so it is the run of rows that must agree, not each alone.
        """
        if not (self.earlier.is_proved and self.incoming.is_proved and self.theirs and self.ours):
            return []
        theirs, ours = self._steps(self.earlier, self.theirs), self._steps(self.incoming, self.ours)
        starts = [(at, 0) for at, step in enumerate(theirs) if step == ours[0]]
        starts += [(0, at) for at, step in enumerate(ours) if step == theirs[0]]
        runs = [(min(len(theirs) - i, len(ours) - j), i, j) for i, j in starts]
        for count, i, j in sorted(runs, reverse=True):
            if (
                theirs[i : i + count] == ours[j : j + count]
                and _lie_beyond(self.theirs[:i], self.theirs[i + count :], self.incoming)
                and _lie_beyond(self.ours[:j], self.ours[j + count :], self.earlier)
            ):
                return list(zip(self.theirs[i:], self.ours[j:], strict=False))
        return []

    @cached_property
    def consecutive(self) -> bool:
        """One closes on the balance that the other opens with, so they share dates but no rows."""
        first, second = sorted((self.earlier, self.incoming), key=lambda source: source.span)
        orders = [(first, second), (second, first)] if first.span == second.span else [(first, second)]
        follower = next((b for a, b in orders if _leads_into(a, b)), None)
        if follower is None or self.in_step:
            return False
        by_balance = all(sighting.row.balance_minor is not None for sighting in (*self.theirs, *self.ours))
        theirs, ours = (
            Counter((s.day, s.amount_minor, by_balance and s.row.balance_minor) for s in side)
            for side in (self.theirs, self.ours)
        )
        common = list((theirs & ours).elements())
        # Shared rows that cancel out would leave the same balances, as would a copy of a few rows.
        cancel_out = common and sum(amount for _, amount, _ in common) == 0
        return not cancel_out and len(common) < len(follower.statement.rows)

    @cached_property
    def _corroborated(self) -> bool:
        """Differently worded, but the amounts are the same from one end of the overlap to the other."""
        theirs, ours = (Counter(s.amount_minor for s in side) for side in (self.theirs, self.ours))
        agreed, disputed = (theirs & ours).total(), ((theirs - ours) + (ours - theirs)).total()
        return not self.worded_alike and agreed >= _CORROBORATING_ROWS and disputed * 4 <= agreed

    @cached_property
    def _is_contradicted(self) -> bool:
        """They differ as much as they agree, as two cardholders' exports of one account would."""
        theirs, ours = (Counter(s.amount_minor for s in side) for side in (self.theirs, self.ours))
        lacking = sum(s.amount_minor not in ours and self.incoming.holds_whole(s.day) for s in self.theirs)
        lacking += sum(s.amount_minor not in theirs and self.earlier.holds_whole(s.day) for s in self.ours)
        return lacking >= (theirs & ours).total()

    def _aligned(self, day: date) -> bool:
        """Both give the same balance at the start or at the end of this day."""
        theirs, ours = self.earlier.balances_around(day), self.incoming.balances_around(day)
        return bool(theirs and ours and (theirs[0] == ours[0] or theirs[1] == ours[1]))

    @property
    def _is_join(self) -> bool:
        """One stops on the day that the other starts, so each may hold a different part of that day."""
        one, other = self.earlier.span, self.incoming.span
        return one.end == other.start or other.end == one.start

    def certainly(self, theirs: Sighting, ours: Sighting) -> Judgement:
        return "same"

    def by_wording(self, theirs: Sighting, ours: Sighting) -> Judgement:
        if not self._is_join:
            return "unsure" if self._is_contradicted and not self._aligned(ours.day) else "same"
        if self._aligned(ours.day):
            return "same"
        if theirs.row.balance_minor is not None and ours.row.balance_minor is not None:
            return None
        # Some banks number the rows afresh in each export, so differing ids are only a doubt.
        return "unsure" if self.worded_alike and theirs.row.bank_id != ours.row.bank_id else "same"

    def by_amount(self, theirs: Sighting, ours: Sighting) -> Judgement:
        if self._aligned(ours.day) and self.earlier.is_proved and self.incoming.is_proved:
            return "same"
        if self._is_join:
            both_balances = theirs.row.balance_minor is not None and ours.row.balance_minor is not None
            if both_balances or (self.worded_alike and not _similar(theirs, ours)):
                return None
        return "same" if self._corroborated else "unsure"

    def by_near_date(self, theirs: Sighting, ours: Sighting) -> Judgement:
        if not 0 < abs((theirs.day - ours.day).days) <= NEAR_DAYS:
            return None
        if not _similar(theirs, ours):
            return "unsure" if self._corroborated else None
        if self._corroborated:
            return "same"
        # A row on the part of a day that the other export stops short of is simply not in it.
        expected = self.earlier.holds_whole(ours.day) or self.incoming.holds_whole(theirs.day)
        return "unsure" if expected or not self.worded_alike else None


def _lie_beyond(before: list[Sighting], after: list[Sighting], source: Source) -> bool:
    """Whether these rows could come before the statement's first and after its last."""
    return all(s.day <= source.span.start for s in before) and all(s.day >= source.last_date for s in after)


def _denies(source: Source, sighting: Sighting) -> bool:
    """Its balances leave no room for the row. Another proved statement may simply have been made later."""
    is_later = sighting.source.is_proved and sighting.day >= source.last_date
    return source.is_proved and source.holds_whole(sighting.day) and not is_later


def _leads_into(first: Source, second: Source) -> bool:
    closing = first.statement.balance_after_minor
    ends_first = first.span.end <= second.span.end
    return ends_first and closing is not None and closing == second.statement.balance_before_minor


def _key_balance(s: Sighting) -> Hashable:
    return None if s.row.balance_minor is None else (s.day, s.amount_minor, s.row.balance_minor)


def _key_bank_id(s: Sighting) -> Hashable:
    return (s.day, s.amount_minor, s.row.bank_id) if s.row.bank_id else None


def _key_wording(s: Sighting) -> Hashable:
    return s.day, s.amount_minor, "".join(s.row.description.casefold().split())


# Strongest evidence first. Rows with the same key are candidates, and the method judges each.
_PASSES: list[tuple[Callable[[Sighting], Hashable], Callable[[_Pair, Sighting, Sighting], Judgement]]] = [
    (_key_balance, _Pair.certainly),
    (lambda s: _key_bank_id(s) and (_key_bank_id(s), s.row.description), _Pair.certainly),
    (_key_wording, _Pair.by_wording),
    (_key_bank_id, lambda _, a, b: "same" if _similar(a, b) else None),
    (lambda s: (s.day, s.amount_minor), lambda p, a, b: p.by_amount(a, b) if _similar(a, b) else None),
    (lambda s: (s.day, s.amount_minor), _Pair.by_amount),
    (lambda s: s.amount_minor, _Pair.by_near_date),
]


class _Merge:
    def __init__(self, days: list[Span], answers: Mapping[str, str]) -> None:
        self.result = Overlaps(days)
        self._answers = answers
        self._movement_of: dict[tuple[int, int], Movement] = {}

    def take(self, incoming: Source, earlier: Iterable[Source]) -> None:
        waiting = {s.position: s for span in self.result.days for s in _sightings(incoming, span)}
        pairs = [_Pair(source, incoming) for source in earlier if source.span.overlaps(incoming.span)]
        pairs = [pair for pair in pairs if not pair.consecutive]
        claimed: set[int] = set()
        for theirs, ours in (shared for pair in pairs for shared in pair.in_step):
            movement = self._movement_of.get((theirs.source.acceptance_id, theirs.position))
            if movement and id(movement) not in claimed and waiting.pop(ours.position, None):
                claimed.add(id(movement))
                self._note(ours, movement)
        for key, judge in _PASSES:
            for pair in (pair for pair in pairs if not pair.in_step):
                for theirs, ours, judgement in self._pair_off(pair, waiting, claimed, key, judge):
                    self._join(theirs, ours, judgement)
        for sighting in waiting.values():
            self._add(sighting, (pair.earlier for pair in pairs))

    def _pair_off(
        self,
        pair: _Pair,
        waiting: dict[int, Sighting],
        claimed: set[int],
        key: Callable[[Sighting], Hashable],
        judge: Callable[[_Pair, Sighting, Sighting], Judgement],
    ) -> Iterable[tuple[Sighting, Sighting, Judgement]]:
        unpaired = [ours for ours in pair.ours if ours.position in waiting]
        candidates = defaultdict(list)
        for theirs in pair.theirs if unpaired else ():
            movement = self._movement_of.get((pair.earlier.acceptance_id, theirs.position))
            if movement and id(movement) not in claimed and (found := key(theirs)) is not None:
                candidates[found].append((theirs, movement))
        for ours in unpaired:
            alike = candidates.get(key(ours), [])
            for index, (theirs, movement) in enumerate(alike):
                if judgement := judge(pair, theirs, ours):
                    del alike[index], waiting[ours.position]
                    claimed.add(id(movement))
                    yield theirs, ours, judgement
                    break

    def _join(self, theirs: Sighting, ours: Sighting, judgement: Judgement) -> None:
        held = Held(ours, theirs.source, theirs)
        answer = self._answers.get(held.subject)
        if judgement == "same" or answer == "same":
            self._note(ours, self._movement_of[theirs.source.acceptance_id, theirs.position])
        elif answer == "different":
            self._add(ours, ())
        else:
            self.result.held.append(held)

    def _add(self, sighting: Sighting, others: Iterable[Source]) -> None:
        against = next((other for other in others if _denies(other, sighting)), None)
        answer = self._answers.get(sighting.subject)
        if against is None or answer == "post":
            self.result.movements.append([])
            self._note(sighting, self.result.movements[-1])
        elif answer == "leave-out":
            self.result.left_out.append(sighting)
        else:
            self.result.held.append(Held(sighting, against))

    def _note(self, sighting: Sighting, movement: Movement) -> None:
        movement.append(sighting)
        self._movement_of[sighting.source.acceptance_id, sighting.position] = movement


def find_repeats(sources: list[Source], answers: Mapping[str, str]) -> Overlaps:
    """Each movement's first sighting is the one to post."""
    days = merged(_shared(a, b) for a, b in combinations(sources, 2) if a.span.overlaps(b.span))
    ranked = sorted(sources, key=lambda source: (not source.is_proved, source.span, source.subject))
    merge = _Merge(days, answers)
    for index, source in enumerate(ranked):
        merge.take(source, ranked[:index])
    for movement in merge.result.movements:
        if len(movement) > 1:
            _put_preferred_first(movement)
    return merge.result


def _put_preferred_first(movement: Movement) -> None:
    """The best wording; among rows that would post alike, the one that arrived first and so is posted."""

    def posts_as(sighting: Sighting) -> object:
        return sighting.day, sighting.row.description, sighting.row.fee_minor, sighting.source.is_page

    best = posts_as(min(movement, key=lambda s: (s.source.is_page, not s.row.fee_minor)))
    movement.sort(key=lambda s: (posts_as(s) != best, s.source.acceptance_id))
