"""Exports cut from one history give that history's books. Set INGEST_TEST_SEEDS to try more."""

import os
import random
from collections import Counter
from itertools import accumulate, pairwise

import pytest

from ingest_pipeline_tests.builders import (
    SETTINGS,
    assert_sound,
    balances,
    csv_export,
    june,
    problems,
    rule,
    sha256_of,
    total,
)

SEEDS = range(int(os.environ.get("INGEST_TEST_SEEDS", 10)))
OPENING = 500000
ACCOUNTS = {"EXAMPLE CAFE": "sundries", "EXAMPLE RAILWAYS": "travel", "SAMPLE CUSTOMER": "sales"}
RULES = "".join(rule(*pair) for pair in ACCOUNTS.items())


@pytest.fixture
def books(open_books):
    """A piece with nothing but money in cannot show how spending is signed, so the settings say."""
    return open_books(RULES, settings=SETTINGS.replace('"bank"', '"bank"\nspending = "negative"'))


def history(rng):
    """No day comes back to a balance: two exports could then fit more than one history."""
    moves, day = [], 13
    while len(moves) < 24:
        day += rng.choice([1, 1, 2, 9])
        choices = [
            june(day, rng.choice(list(ACCOUNTS)), rng.choice([-300, -300, -600, 900])) for _ in range(2)
        ]
        rows = rng.choices(choices, k=rng.randint(1, 5))
        reached = list(accumulate((row.amount_minor for row in rows), initial=0))
        moves += rows if len(set(reached)) == len(reached) else []
    return moves


def cut(rng, edges):
    """Pieces that between them hold every row, some touching and some overlapping, and a few more."""
    joins = [edges[0], *sorted(rng.sample(edges[1:-1], 2)), edges[-1]]
    pieces = [
        (rng.choice([edge for edge in edges if edge <= start][-4:]), end) for start, end in pairwise(joins)
    ]
    return pieces + [tuple(sorted(rng.sample(edges, 2))) for _ in range(rng.randint(0, 2))]


def export(rng, moves, start, end, has_balances=True):
    opening = OPENING + total(moves[:start]) if has_balances else None
    return csv_export(moves[start:end], opening, newest_first=rng.random() < 0.4)


def deliver(rng, books, paths):
    paths = [*paths, rng.choice(paths)]
    rng.shuffle(paths)
    while paths:
        count = rng.randint(1, 3)
        books.run(paths[:count], account="current")
        del paths[:count]


def expected(moves, opening):
    found = Counter({"current": opening + total(moves), "opening_balances": -opening})
    for move in moves:
        found[ACCOUNTS[move.description]] -= move.amount_minor
    return {account: amount for account, amount in found.items() if amount}


@pytest.mark.parametrize("seed", SEEDS)
def test_any_cuts_in_any_order_give_the_same_books(books, file, seed):
    rng = random.Random(seed)
    moves, has_balances = history(rng), seed % 4 != 3
    # Without balances nothing can tell where in a day a file starts, so those are cut at midnight.
    inner = [at for at in range(1, len(moves)) if has_balances or moves[at].date != moves[at - 1].date]
    pieces = cut(rng, [0, *inner, len(moves)])
    deliver(rng, books, [file(export(rng, moves, *piece, has_balances)) for piece in pieces])
    assert problems(books) == []
    assert balances(books) == expected(moves, OPENING if has_balances else 0)
    assert books.open_items() == []
    assert_sound(books)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_bad_row_keeps_its_file_out_while_the_others_post(books, file, seed):
    rng = random.Random(seed)
    moves = history(rng)
    rows = [(move, OPENING + total(moves[: at + 1])) for at, move in enumerate(moves)][rng.randrange(8) :]
    at = rng.randrange(1, len(rows) - 1)
    move, balance = rows[at]
    changed = move._replace(amount_minor=move.amount_minor + rng.choice([1, -300, -2 * move.amount_minor]))
    rows[at : at + 1] = [[(changed, balance)], [], [rows[at]] * 2][seed % 3]
    bad = file(
        csv_export([m for m, _ in rows], balances=[b for _, b in rows], newest_first=rng.random() < 0.4)
    )
    deliver(rng, books, [bad, file(export(rng, moves, 0, 9)), file(export(rng, moves, 6, 15))])
    assert balances(books) == expected(moves[:15], OPENING)
    assert {query.sha256 for query in problems(books)} == {sha256_of(bad)}
    assert [item.sha256 for item in books.open_items()] == [sha256_of(bad)]
    assert_sound(books)
