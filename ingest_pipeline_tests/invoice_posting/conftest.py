from itertools import count

import pytest

from ingest_pipeline_tests.paperwork import REGISTERED


@pytest.fixture
def open_books(open_books):
    return lambda more="", settings=REGISTERED, **options: open_books(more, settings=settings, **options)


@pytest.fixture
def post(file):
    """Run these books on PDFs with these contents."""
    numbers = count(1)
    return lambda books, *pdfs: books.run([file(pdf, f"paper-{next(numbers)}.pdf") for pdf in pdfs])
