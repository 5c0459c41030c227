import shutil
from contextlib import ExitStack
from itertools import count

import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.storage.database import FILENAME, Database
from ingest_pipeline_tests.builders import SETTINGS


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Migrated once, because copying it is quicker."""
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DB_CONNECTION_STRING", raising=False)
        Database(folder).close()
    return folder / FILENAME


@pytest.fixture
def open_books(tmp_path, monkeypatch, empty_database):
    """Open books with these additions to the usual settings. The same `name` opens the same books again."""
    monkeypatch.delenv("DB_CONNECTION_STRING", raising=False)

    def open_them(more="", *, name="books", settings=SETTINGS):
        folder = tmp_path / name
        if not folder.exists():
            folder.mkdir()
            shutil.copy(empty_database, folder)
        (folder / "ingest.toml").write_text(settings + more, encoding="utf-8")
        return opened.enter_context(Books(folder))

    with ExitStack() as opened:
        yield open_them


@pytest.fixture
def books(open_books):
    return open_books()


@pytest.fixture
def database(books):
    opened = Database(books.folder)
    yield opened
    opened.close()


@pytest.fixture
def file(tmp_path):
    """Write text or bytes to a file outside the books, or to a whole path."""
    numbers = count(1)

    def write(content, name=None):
        path = tmp_path / "sent" / (name or f"export-{next(numbers)}.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def send(books, file):
    """Run `books` on files with these contents, as the current account's unless told otherwise."""
    return lambda *contents, account="current": books.run(map(file, contents), account=account)
