"""The opening balance, and the proof that the ledger follows every statement's balances."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from typing import NamedTuple

from ingest_pipeline.accounting.bank.sources import Source
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.period import Span

_DAY = timedelta(1)


@dataclass(frozen=True)
class Stated:
    """A statement's balances around its first day's rows and around its last day's."""

    acceptance_id: int
    span: Span
    first_day: tuple[int, int] | None
    last_day: tuple[int, int] | None


def summarise(source: Source) -> dict[str, list[int] | None]:
    days = {"first_day": source.span.start, "last_day": source.span.end}
    around = {name: source.balances_around(day) for name, day in days.items()}
    return {name: list(pair) if pair else None for name, pair in around.items()}


class Claim(NamedTuple):
    """What a statement says the balance was at the end of a day. One of `balances` is right."""

    day: date
    balances: frozenset[int]
    stated: Stated


class Break(NamedTuple):
    """Between two claims, the ledger moved by `missing_minor` less than the statements did."""

    before: Claim
    after: Claim
    missing_minor: int


def _claims(statements: list[Stated]) -> Iterator[Claim]:
    """An export may start or stop in the middle of a day, so it vouches only for midnights inside it."""
    known = [(s, s.first_day, s.last_day) for s in statements if s.first_day and s.last_day]
    longer = [s.span for s, _, _ in known if s.span.start < s.span.end]
    for stated, first_day, last_day in known:
        start, end = stated.span
        if start < end:
            yield Claim(start, frozenset([first_day[1]]), stated)
            yield Claim(end - _DAY, frozenset([last_day[0]]), stated)
        elif not any(span.start <= start < span.end for span in longer):
            if not any(span.end == start for span in longer):
                yield Claim(
                    start - _DAY, frozenset(f[0] for s, f, _ in known if s.span.start == start), stated
                )
            yield Claim(end, frozenset(last[1] for s, _, last in known if s.span.end == end), stated)


def follow(
    account: str, statements: list[Stated], moved: Mapping[date, int]
) -> tuple[list[Entry], list[Break]]:
    """The opening entry, if one is due, and each place where the ledger parts from the statements."""
    days = sorted(moved)
    totals = [0, *accumulate(moved[day] for day in days)]
    claims = sorted(
        _claims(statements), key=lambda claim: (claim.day, claim.stated.span, min(claim.balances))
    )
    # Each claim implies an opening balance. While nothing is missing, they all imply the same one.
    runs: list[tuple[Claim, Claim, set[int]]] = []
    for claim in claims:
        implied = {balance - totals[bisect_right(days, claim.day)] for balance in claim.balances}
        if runs and implied & runs[-1][2]:
            runs[-1] = (runs[-1][0], claim, implied & runs[-1][2])
        else:
            runs.append((claim, claim, implied))
    breaks = [Break(a[1], b[0], min(b[2]) - min(a[2])) for a, b in zip(runs, runs[1:], strict=False)]  # noqa: RUF007
    opening = min(runs[0][2]) if runs else 0
    if not opening:
        return [], breaks
    earliest = min((claim.stated for claim in claims), key=lambda s: (s.span.start, s.acceptance_id))
    day = min(stated.span.start for stated in statements)
    lines = ((account, opening), ("opening_balances", -opening))
    basis = "the account's earliest known balance"
    return [Entry(day, "Opening balance", lines, earliest.acceptance_id, None, basis)], breaks
