"""What must be true of the example quarter's books, part-way and at the end."""

import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

from ingest_pipeline_tests.builders import assert_sound, balances, journal, sha256_of

INGEST = Path(sys.executable).with_name("ingest")


def inbox_files(books):
    return [path for path in (books.folder / "documents/inbox").rglob("*") if path.is_file()]


def assert_nothing_lost(books, quarter):
    """Each document is in the inbox or safely stored, and each entry is whole."""
    stored = [books.folder / "documents" / document.stored_path for document in books.documents()]
    assert set(map(sha256_of, stored + inbox_files(books))) == set(map(sha256_of, quarter.files))
    sums = Counter()
    for line in journal(books):
        sums[line["entry"]] += Decimal(line["debit"] or 0) - Decimal(line["credit"] or 0)
    assert not any(sums.values())


def assert_finished(books, quarter):
    assert {account: minor for account, minor in balances(books).items() if minor} == quarter.balances
    assert (len(books.documents()), books.queries(), inbox_files(books)) == (len(quarter.files), [], [])
    assert books.open_items() == []
    assert [c for c in books.controls() if c.ledger_minor != c.evidence_minor] == []
    assert_sound(books)
