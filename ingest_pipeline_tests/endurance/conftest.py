import shutil

import pytest

from ingest_pipeline.demo.quarter import write_quarter


@pytest.fixture(scope="session")
def quarter(tmp_path_factory):
    return write_quarter(tmp_path_factory.mktemp("quarter"), seed=8)


@pytest.fixture
def quarter_books(open_books, quarter):
    """Open empty books for the example quarter, with its documents in the inbox."""

    def open_them(name="books"):
        books = open_books(name=name, settings=(quarter.papers.parent / "ingest.toml").read_text())
        shutil.copytree(quarter.papers, books.folder / "documents/inbox", dirs_exist_ok=True)
        return books

    return open_them
