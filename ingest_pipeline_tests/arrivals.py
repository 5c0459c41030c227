"""The property that every way of running the books must have. INGEST_TEST_SEEDS=N tries N seeds."""

import os
import random
from itertools import pairwise

from ingest_pipeline.books import Books
from ingest_pipeline.demo.quarter import write_quarter
from ingest_pipeline.model.period import month_of, month_span


def seeds(usually):
    return range(int(os.environ.get("INGEST_TEST_SEEDS", usually)))


def a_quarter(folder, seed):
    month = random.Random(seed).randint(1, 12)
    return write_quarter(folder, seed, first_month=f"2024-{month:02}")


def in_batches(files, seed, most):
    """Shuffled and cut anywhere, with two files that come twice."""
    chance = random.Random(seed)
    files = chance.sample([*files, *chance.sample(files, 2)], len(files) + 2)
    cuts = sorted(chance.sample(range(1, len(files)), chance.randint(1, most - 1)))
    return [files[start:end] for start, end in pairwise([0, *cuts, len(files)])]


def figures(folder, start, end):
    """The balances at `end`, or of everything if that is None, and the VAT boxes."""
    with Books(folder) as books:
        balances = {line.account: line.amount_minor for line in books.balances(end) if line.amount_minor}
        return balances, books.vat(start, end).boxes


def assert_closed(folder, quarter):
    assert figures(folder, quarter.start, None) == (quarter.balances, quarter.vat_boxes)
    with Books(folder) as books:
        assert [query.message for query in books.queries()] == []


def check_any_order(folder, quarter, batches, deliver):
    for batch in batches:
        deliver(batch)
    assert_closed(folder, quarter)
    assert figures(folder, quarter.start, quarter.end) == (quarter.balances, quarter.vat_boxes)


def check_locking(folder, quarter, batches, deliver, seed):
    """The first month or the whole quarter is locked part way. What comes later still counts, afterwards."""
    chance = random.Random(f"lock {seed}")
    early = chance.randrange(1, len(batches))
    until = chance.choice([month_span(month_of(quarter.start)).end, quarter.end])
    for batch in batches[:early]:
        deliver(batch)
    filed = figures(folder, quarter.start, until)
    with Books(folder) as books:
        books.lock(until)
    for batch in batches[early:]:
        deliver(batch)
        assert figures(folder, quarter.start, until) == filed
    assert_closed(folder, quarter)
