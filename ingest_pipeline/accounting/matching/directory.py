"""Whose a bank line is, by the names and references in it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta

from rapidfuzz import fuzz

from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.accounting.bank.words import WORDS
from ingest_pipeline.accounting.names import name_key, reference_key, references_in, words_of
from ingest_pipeline.model.claims import ALSO, REACH, Claim, Naming
from ingest_pipeline.model.entry import SALE

_LONGEST_NAME_WORDS = 6
# Banks cut a name short, commonly at 18 characters. This much of one is still that name.
_SHORTEST_CUT_NAME = 10
_FULL_FIELD = 14  # letters in those 18 characters
_AFTER_A_NAME, _WAGES, _GENERIC = (frozenset(WORDS[name]) for name in ("after_a_name", "wages", "generic"))
# An amount with no name is a hint only this near an invoice's date.
_HINT_DAYS_BEFORE, _HINT_DAYS_AFTER = 7, 60
_TIP = 0.25

Found = tuple[str, Naming]


def is_telling(reference: str) -> bool:
    """Unlikely to stand in a bank line by chance."""
    return len(reference) >= (7 if reference.isdigit() else 5) and not reference.isalpha()


class Directory:
    def __init__(self, claims: Iterable[Claim], aliases: Mapping[str, str]) -> None:
        """`aliases` are payees whose party a person has shown, by matching one of their lines."""
        self._aliases = aliases
        self._by_reference: dict[str, list[Claim]] = defaultdict(list)
        self._by_amount: dict[int, list[Claim]] = defaultdict(list)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._staff: dict[str, set[str]] = defaultdict(set)
        self._payrolls: set[str] = set()
        self._receipts: dict[str, dict[date, list[Claim]]] = {}  # by the shop's first word
        named: set[tuple[str, str, str]] = set()
        for claim in claims:
            self._by_amount[claim.amount_minor].append(claim)
            self._by_reference[reference_key(claim.reference)].append(claim)
            named.update((name, claim.party, claim.kind) for name in claim.name.split(ALSO))
            if claim.kind == "receipt" and (shop := words_of(claim.name)):
                self._receipts.setdefault(shop[0], {}).setdefault(claim.date, []).append(claim)
        for name, party, kind in named:
            if kind == "invoice" and len(name_key(name)) > 1:
                self._by_name[name_key(name)].add(party)
            elif kind == "pay":
                self._payrolls.add(party)
                self._staff[(words_of(name) or [""])[-1]].add(party)
        self._has_wordy_reference = any(map(str.isalpha, self._by_reference))
        self._names = sorted(self._by_name)
        self._starts = {name[:length] for name in self._names for length in range(1, len(name) + 1)}

    def party_of(self, day: date, amount_minor: int, text: str) -> Found | None:
        """The strongest evidence wins: reference and name, then the amount with either, then either alone."""
        words = words_of(text)
        named = self._named(words, amount_minor)
        may_quote = self._has_wordy_reference or not "".join(words).isalpha()
        cited = [
            c
            for found in (references_in(text) if may_quote else ())
            for c in self._by_reference.get(found, ())
            if c.reach.holds(day)
        ]
        equal = [claim for claim in self._by_amount.get(amount_minor, ()) if claim.reach.holds(day)]
        alias = self._aliases.get(payee_of(text)) if self._aliases else None
        # A payee may be no more than CHEQUE, so an alias never makes a line a part payment.
        taught = (alias, Naming.LOOSELY) if alias else None
        if not (named or cited or equal) or (not named and any(claim.party == alias for claim in equal)):
            return taught
        return next(self._ranked(named, cited, equal, words), taught)

    def suspected(self, day: date, amount_minor: int, text: str) -> Found | None:
        """Too weak for a match: a shop's receipt for nearly this amount, or anyone's invoice for just it."""
        words = words_of(text) if self._receipts else []
        before, after = REACH["receipt"]
        hints = [
            claim
            for word in words
            if word in self._receipts
            for days in range(-after, before + 1)
            for claim in self._receipts[word].get(day + timedelta(days), ())
            if is_with_tip(amount_minor, claim) and names_loosely(words, claim)
        ] or [claim for claim in self._by_amount.get(amount_minor, ()) if is_hint(day, claim)]
        if not hints:
            return None
        best = min(hints, key=lambda c: (abs(c.date - day), abs(c.amount_minor - amount_minor), c.key))
        return best.party, Naming.NOT_AT_ALL

    def _ranked(
        self, named: set[str], cited: list[Claim], equal: list[Claim], words: list[str]
    ) -> Iterator[Found]:
        def alone(claims: Iterable[Claim], naming: Naming) -> list[Found]:
            """Two parties that fit equally are no answer, and the line is asked about as it stands."""
            parties = {claim.party for claim in claims}
            return [(parties.pop(), naming)] if len(parties) == 1 else []

        yield from alone((claim for claim in cited if claim.party in named), Naming.FULLY)
        yield from alone((claim for claim in equal if claim.party in named), Naming.FULLY)
        yield from alone((c for c in cited if c in equal and len(c.reference) > 3), Naming.LOOSELY)
        # A first word in common counts for nothing against another party's whole name.
        is_alike = _names_nearly if named - self._payrolls else names_loosely
        yield from alone((claim for claim in equal if is_alike(words, claim)), Naming.LOOSELY)
        if len(whole := named - self._payrolls or named) == 1:  # a surname may be part of a firm's name
            yield next(iter(whole)), Naming.FULLY
        yield from alone((c for c in cited if is_telling(reference_key(c.reference))), Naming.NOT_AT_ALL)
        yield from alone((claim for claim in equal if claim.kind == "receipt"), Naming.NOT_AT_ALL)

    def _named(self, words: list[str], amount_minor: int) -> set[str]:
        parties = self._longest_name(words)
        if self._payrolls and amount_minor < 0:
            parties = parties.union(*(self._staff[word] for word in words if word in self._staff))
            parties |= set() if _WAGES.isdisjoint(words) else self._payrolls
        # A party may be both supplier and customer. Money then goes the usual way, unless it cannot.
        usual = {party for party in parties if party.startswith(SALE) == (amount_minor > 0)}
        return usual or parties

    def _longest_name(self, words: list[str]) -> set[str]:
        best, best_length = set[str](), 0
        for start in range(len(words)):
            joined = ""
            for end, word in enumerate(words[start : start + _LONGEST_NAME_WORDS], start + 1):
                joined += word
                if joined not in self._starts:
                    break
                if len(joined) > best_length and (parties := self._parties_called(joined, words[end:])):
                    best, best_length = parties, len(joined)
        return best

    def _parties_called(self, joined: str, rest: list[str]) -> set[str]:
        # A name that goes on in another way was not cut short: it is somebody else's.
        goes_on = rest and rest[0].isalpha() and len(rest[0]) > 3 and rest[0] not in _AFTER_A_NAME
        if joined in self._by_name or len(joined) < (_FULL_FIELD if goes_on else _SHORTEST_CUT_NAME):
            return self._by_name.get(joined, set())
        first = bisect_left(self._names, joined)
        longer = [name for name in self._names[first : first + 8] if name.startswith(joined)]
        return set().union(*(self._by_name[name] for name in longer))


def is_hint(day: date, claim: Claim) -> bool:
    return claim.kind == "invoice" and -_HINT_DAYS_BEFORE <= (day - claim.date).days <= _HINT_DAYS_AFTER


def is_with_tip(amount_minor: int, receipt: Claim) -> bool:
    return abs(amount_minor - receipt.amount_minor) <= abs(receipt.amount_minor) * _TIP


def says_wages(text: str) -> bool:
    return not _WAGES.isdisjoint(words_of(text))


def names_loosely(words: list[str], claim: Claim) -> bool:
    """Enough only beside the exact amount: the name's first word, or something close to the whole."""
    name = words_of(claim.name)
    if not name or claim.kind == "payout":
        return False
    return (len(name[0]) >= 3 and name[0] not in _GENERIC and name[0] in words) or _names_nearly(words, claim)


def _names_nearly(words: list[str], claim: Claim) -> bool:
    whole, line = "".join(words_of(claim.name)), "".join(words)
    return min(len(whole), len(line)) >= 5 and fuzz.partial_ratio(whole, line) >= 85
