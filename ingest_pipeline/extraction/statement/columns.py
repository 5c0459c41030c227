"""What each column means: by its heading where that is known, and otherwise by what it holds."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, zip_longest

import numpy as np

from ingest_pipeline.extraction.amounts import amount_parser, decimal_mark, is_amount, units_in
from ingest_pipeline.extraction.dates import is_date
from ingest_pipeline.extraction.statement.arrays import Figures
from ingest_pipeline.extraction.statement.chain import fit
from ingest_pipeline.extraction.statement.headings import DATE_ROLES, MOVEMENT_ROLES, heading_name, roles_of
from ingest_pipeline.extraction.statement.vocabulary import (
    Profile,
    fits,
    meaning,
    profile_for_headings,
    profile_for_rows,
    section,
)

MONEY_ROLES = (*MOVEMENT_ROLES, "balance", "fee")
ACCOUNT_ROLES = ("sort_code", "account", "product")
BLANKS = ("", "-", "--", "–", "—", "n/a", "N/A", "NA", "null", "NULL", "None")

_MOST_MONEY_COLUMNS = 6
_Sample = list[list[str]]  # the cells of each column


@dataclass(frozen=True, kw_only=True)
class Columns:
    at: dict[str, int]  # the position of each role
    texts: tuple[int, ...]  # the columns that make up a description
    width: int
    names: tuple[str, ...]  # empty when there are no headings
    profile: Profile
    units: tuple[str, ...]  # the currencies or signs that the money headings state
    sides_named: bool  # False when only position says which column is money in and which is money out
    guessed: bool  # another column might be the amount

    @property
    def layout(self) -> str:
        shape = "|".join(self.names).rstrip("|") or f"{self.width}|{self.at['date']}|{self.texts[:1]}"
        return hashlib.sha256(shape.encode()).hexdigest()[:16]

    def has_heading(self, kind: str) -> bool:
        return any(fits(name, section("headings")[kind]) for name in self.names)


def find_columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Columns | None:
    """None unless there is a column of dates and one of movements. `rows` is a sample of the dated lines."""
    names = tuple(map(heading_name, headings))
    sample = [[cell.strip() for cell in column] for column in zip_longest(*rows, fillvalue="")]
    sample += [[""] * len(rows)] * (len(names) - len(sample))
    profile = profile_for_headings(names) if names else profile_for_rows(rows)
    candidates = _candidates(names, sample, profile)
    at = {role: found[0] for role, found in candidates.items()}
    _choose_date(at, sample)
    if "date" not in at:
        return None
    if ("money_in" in at) != ("money_out" in at):  # half a pair proves nothing about the other half
        at = {role: place for role, place in at.items() if role not in ("money_in", "money_out")}
    named = any(role in at for role in MOVEMENT_ROLES)
    guessed = _rival_amounts(names, candidates) if named else _infer_money(at, sample, bool(names))
    if not any(role in at for role in MOVEMENT_ROLES):
        return None
    _find_direction(at, sample)
    texts = candidates.get("description") or _infer_text(at, sample)
    money_headings = [headings[at[role]] for role in MONEY_ROLES if at.get(role, len(names)) < len(names)]
    usual_width = len(names) or sorted(map(len, rows))[(len(rows) - 1) // 2]
    return Columns(
        at={role: place for role, place in at.items() if role != "description"},
        texts=tuple(dict.fromkeys([*([at["payee"]] if "payee" in at else []), *texts])),
        width=max(usual_width, *(place + 1 for place in (*at.values(), *texts))),
        names=names,
        profile=profile,
        units=tuple(units_in(" | ".join(money_headings))),
        sides_named=named,
        guessed=guessed,
    )


def _share(cells: list[str], test: Callable[[str], object]) -> float | None:
    """The share of the filled cells that pass the test."""
    present = [cell for cell in cells if cell not in BLANKS]
    return sum(bool(test(cell)) for cell in present) / len(present) if present else None


def _may_be(role: str, name: str, cells: list[str]) -> bool:
    if role == "status" and "status" not in name:  # "State" may be part of an address
        return bool(_share(cells, lambda cell: meaning(cell, "status")))
    if role in MONEY_ROLES:
        return _share(cells, lambda cell: re.search(r"\d", cell) and not is_date(cell)) != 0
    if role == "direction":
        return _share(cells, is_amount) in (0, None)
    if role == "currency":
        return _share(cells, lambda cell: re.fullmatch(r"[A-Za-z]{3}|[£€]", cell)) != 0
    return role not in DATE_ROLES or _share(cells, lambda cell: re.search(r"\d", cell)) != 0


def _candidates(names: Sequence[str], sample: _Sample, profile: Profile) -> dict[str, list[int]]:
    """For each role, the columns that might have it, best first."""
    ranked = [(False, 0, place, role) for place, role in enumerate(profile.columns) if role]
    for place, name in enumerate(names):
        roles = {profile.roles[name]: 0} if name in profile.roles else roles_of(name)
        if role := next((role for role in roles if _may_be(role, name, sample[place])), None):
            ranked.append((not any(sample[place]), roles[role], place, role))
    candidates: dict[str, list[int]] = {}
    for _, _, place, role in sorted(ranked):
        candidates.setdefault(role, []).append(place)
    return candidates


def _rival_amounts(names: Sequence[str], candidates: dict[str, list[int]]) -> bool:
    """Whether two columns have an equal claim to be the amount."""
    if not names or ("money_in" in candidates and "money_out" in candidates):
        return False
    ranks = [roles_of(names[place]).get("amount") for place in candidates["amount"]]
    return ranks.count(ranks[0]) > 1


def _choose_date(at: dict[str, int], sample: _Sample) -> None:
    preferred = ("posted", *DATE_ROLES) if "balance" in at else DATE_ROLES
    places = [at.pop(role) for role in preferred if role in at]
    places = places or [place for place, cells in enumerate(sample) if (_share(cells, is_date) or 0) > 0.5]
    at.update(zip(("date", "other_date"), places, strict=False))


def _find_direction(at: dict[str, int], sample: _Sample) -> None:
    """Any column that holds nothing but words such as DR and CR gives the direction."""
    if "direction" in at or "amount" not in at:
        return
    for place, cells in enumerate(sample):
        free = place == at.get("type") or place not in at.values()
        sides = {meaning(cell, "cells") for cell in cells if cell} if free else set()
        # A lone letter or dash on every row is more likely some other code.
        if sides and None not in sides and (len(sides) == 2 or max(map(len, cells)) > 1):
            at["direction"] = place
            return


def _infer_text(at: dict[str, int], sample: _Sample) -> list[int]:
    if "payee" in at:
        return []
    letters = {
        place: sum(map(str.isalpha, "".join(set(cells))))
        for place, cells in enumerate(sample)
        if place == at.get("type") or place not in at.values()
    }
    return [max(letters, key=letters.__getitem__)] if any(letters.values()) else []


def _infer_money(at: dict[str, int], sample: _Sample, has_headings: bool) -> bool:
    """Add the money columns that the running balance proves, or else the likeliest. True for a guess."""
    numeric = [
        place
        for place, cells in enumerate(sample)
        if (place == at.get("balance") or place not in at.values())
        and (_share(cells, is_amount) or 0) > 0.7
        and not _share(cells, is_date)
    ]
    # Bare whole numbers are more often references than money.
    money = [place for place in numeric if _share(sample[place], lambda cell: not cell.isdigit())]
    parse = amount_parser(decimal_mark(cell for place in money for cell in sample[place]) or ".", 3)
    values = {}
    for place in sorted(numeric, key=lambda place: place not in money)[:_MOST_MONEY_COLUMNS]:
        parsed = [parse(cell) for cell in sample[place]]
        values[place] = Figures(np.array([v or 0 for v in parsed]), np.array([v is not None for v in parsed]))
    readings = list(_movement_readings(values))
    chains = [
        (_steps_held(movements, values[place]), {**roles, "balance": place})
        for roles, movements in readings
        for place in values
        if place not in roles.values()
    ]
    held, roles = max(chains, key=lambda chain: chain[0], default=(0, {}))
    if held > 0.5:
        at.update(roles)
        return False
    free = [place for place in values if place != at.get("balance")]
    likely = [roles for roles, _ in readings if set(roles.values()) <= set(free)]
    likely.sort(key=lambda roles: not set(roles.values()) & set(money))
    at.update(likely[0] if likely else {})
    left_over = set(money) - set(at.values())
    return has_headings or bool(left_over) or (not money and len(numeric) > 1)


def _movement_readings(values: dict[int, Figures]) -> Iterator[tuple[dict[str, int], np.ndarray]]:
    """Neighbouring columns that are never both used may be a pair. Any column may be a signed amount."""
    for left, right in combinations(sorted(values), 2):
        first, second = values[left].values, values[right].values
        if right == left + 1 and first.any() and second.any() and not np.logical_and(first, second).any():
            yield {"money_out": left, "money_in": right}, abs(second) - abs(first)
    for place, column in values.items():
        yield {"amount": place}, column.values


def _steps_held(movements: np.ndarray, balances: Figures) -> float:
    """The share of the balance's steps that the sizes of the movements explain, read up or down."""
    sizes = abs(np.diff(balances.values))
    shares = [float(np.mean(sizes == abs(side))) for side in (movements[1:], movements[:-1]) if sizes.any()]
    for step in (1, -1):
        for sign in (1, -1):
            held, broken = fit(
                movements[::step] * sign, Figures(balances.values[::step], balances.known[::step])
            )
            shares.append(held / (held + broken) if held and sizes.any() else 0)
    return max(shares) if movements.any() else 0
