import shutil
import zlib
from collections import defaultdict
from contextlib import ExitStack
from itertools import count

import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.storage.database import FILENAME, Database
from ingest_pipeline_tests.builders import SETTINGS
from ingest_pipeline_tests.postgresql_server import INITDB, running_server

# By folder or file: one test in this many also runs on PostgreSQL.
ON_POSTGRESQL = {
    "storage": 1,
    "test_store.py": 3,
    "stages": 1,
    "test_api.py": 1,
    "test_races.py": 1,
    "accounting": 6,
    "closing": 6,
    "invoice_posting": 6,
    "settlement_posting": 6,
}


def pytest_addoption(parser):
    parser.addoption("--all-on-postgresql", action="store_true", help="every test that opens books")
    parser.addoption("--kills", type=int, default=4, help="how many runs the crash test kills")


def pytest_generate_tests(metafunc):
    if "database_kind" not in metafunc.fixturenames or metafunc.definition.get_closest_marker("postgresql"):
        return
    path = metafunc.definition.path
    one_in = ON_POSTGRESQL.get(path.name) or ON_POSTGRESQL.get(path.parent.name)
    is_chosen = one_in and zlib.crc32(metafunc.definition.name.encode()) % one_in == 0
    if is_chosen or metafunc.config.getoption("all_on_postgresql"):
        metafunc.parametrize("database_kind", ["sqlite", "postgresql"])


@pytest.fixture
def database_kind(request):
    return "postgresql" if request.node.get_closest_marker("postgresql") else "sqlite"


@pytest.fixture(scope="session")
def postgresql():
    if INITDB is None:
        pytest.skip("PostgreSQL is not installed")
    with running_server() as server:
        yield server


@pytest.fixture(scope="session")
def postgresql_template(postgresql, tmp_path_factory):
    with postgresql.database() as name:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("DB_CONNECTION_STRING", postgresql.url(name))
            Database(tmp_path_factory.getbasetemp()).close()
        yield name


@pytest.fixture
def new_postgresql_url(postgresql, postgresql_template):
    """Make a migrated database that lasts for this test."""
    with ExitStack() as made:
        yield lambda: postgresql.url(made.enter_context(postgresql.database(postgresql_template)))


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Migrated once, because copying it is quicker."""
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DB_CONNECTION_STRING", raising=False)
        Database(folder).close()
    return folder / FILENAME


@pytest.fixture
def open_books(request, tmp_path, monkeypatch, empty_database, database_kind):
    """Open books with these additions to the usual settings. The same `name` opens the same books again.

    On PostgreSQL, DB_CONNECTION_STRING is left naming the books that were opened last.
    """
    monkeypatch.delenv("DB_CONNECTION_STRING", raising=False)
    new_url = request.getfixturevalue("new_postgresql_url") if database_kind == "postgresql" else None
    urls = defaultdict(new_url)

    def open_them(more="", *, name="books", settings=SETTINGS):
        folder = tmp_path / name
        if new_url:
            folder.mkdir(exist_ok=True)
            monkeypatch.setenv("DB_CONNECTION_STRING", urls[name])
        elif not folder.exists():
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
