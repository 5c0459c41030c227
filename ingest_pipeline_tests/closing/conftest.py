from itertools import count

import pytest

from ingest_pipeline_tests.builders import csv_export, ofx_export
from ingest_pipeline_tests.paperwork import REGISTERED


@pytest.fixture
def open_books(open_books):
    return lambda more="", settings=REGISTERED, **options: open_books(more, settings=settings, **options)


@pytest.fixture
def post(books, file):
    """Run the books on PDFs with these contents."""
    numbers = count(1)
    return lambda *pdfs: books.run([file(pdf, f"paper-{next(numbers)}.pdf") for pdf in pdfs])


@pytest.fixture
def bank(books, file):
    """Run the books on an export of these movements, whose balance starts at nil."""

    def run(*moves, account="current", into=books):
        number = {"savings": "33334444", "card": "5555"}.get(account)
        export = file(ofx_export(moves, number), f"{account}.ofx") if number else file(csv_export(moves, 0))
        return into.run([export], account=account)

    return run
