"""What `ingest ui` and `ingest worker` need in order to share one set of books between machines."""

import os
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, cast

import dagster as dg
from filelock import FileLock
from sqlalchemy import URL, NullPool, create_engine, make_url
from sqlalchemy.exc import DBAPIError

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.storage.database import URL_VARIABLE
from ingest_pipeline.storage.files import written_atomically

if TYPE_CHECKING:
    from ingest_pipeline.orchestration.launcher import WorkerLauncher

BROKER_VARIABLE = "INGEST_BROKER_URL"
_BROKER_FORM = "redis://:PASSWORD@HOST:PORT/0"
_EXTRA = ("dagster_celery", "dagster_postgres", "redis")
_CONNECT_SECONDS = 10


def is_configured() -> bool:
    return bool(os.environ.get(BROKER_VARIABLE))


def has_workers(instance: dg.DagsterInstance) -> bool:
    return _launcher_of(instance).has_workers()


def _launcher_of(instance: dg.DagsterInstance) -> "WorkerLauncher":
    return cast("WorkerLauncher", instance.run_launcher)


def work(folder: Path) -> int:
    """`ingest worker`. Returns the exit code."""
    folder = folder.resolve()
    join(folder)
    with dg.DagsterInstance.get() as instance:
        launcher = _launcher_of(instance)
    print(f"Working on {folder}. Ctrl-C stops after the current run.", flush=True)
    return launcher.work()


def join(folder: Path) -> None:
    """Check everything that is shared, then point Dagster at it."""
    if not is_configured():
        raise Refused(f"Workers need a Redis server. Set {BROKER_VARIABLE} to {_BROKER_FORM}.")
    if not os.environ.get(URL_VARIABLE, "").strip().startswith("postgres"):
        raise Refused(
            f"Machines cannot share SQLite books. Move them to PostgreSQL and set {URL_VARIABLE}, "
            f"or unset {BROKER_VARIABLE}."
        )
    if not all(map(find_spec, _EXTRA)):
        raise Refused("Workers need an extra. In the checkout: pip install '.[workers]'")
    _check_broker(os.environ[BROKER_VARIABLE])
    with Books(folder):
        history = _history_beside(make_url(os.environ[URL_VARIABLE].strip()))
    home = folder / ".dagster" / "workers"
    for private in (home.parent, home):
        private.mkdir(mode=0o700, exist_ok=True)
    os.environ.update(
        DAGSTER_HOME=str(home),
        INGEST_BOOKS=str(folder),
        INGEST_HISTORY_URL=history.render_as_string(hide_password=False),
    )
    with FileLock(home / "join.lock"):  # whoever is first makes Dagster's tables
        with written_atomically(home / "dagster.yaml") as path:
            path.write_bytes(files(__package__).joinpath("workers.yaml").read_bytes())
        dg.DagsterInstance.get().dispose()


def _check_broker(url: str) -> None:
    """No message quotes the library's, which can hold part of a mistyped password."""
    import redis

    unusable = Refused(f"Write {BROKER_VARIABLE} as {_BROKER_FORM}, with the password percent-encoded.")
    if not url.startswith(("redis://", "rediss://")):
        raise unusable
    try:
        with redis.Redis.from_url(url, socket_timeout=_CONNECT_SECONDS) as broker:
            broker.ping()
    except (ValueError, TypeError):
        raise unusable from None
    except redis.AuthenticationError:
        raise Refused(f"Redis refused the password in {BROKER_VARIABLE}.") from None
    except redis.RedisError:
        raise Refused(f"Redis cannot be reached. Check {BROKER_VARIABLE}, and that it is running.") from None


def _history_beside(books: URL) -> URL:
    """Dagster needs a database of its own, since it and the books each have an alembic_version table."""
    if not books.database or "dbname" in books.query:
        raise Refused(f"For workers, {URL_VARIABLE} must name its database: postgresql://HOST/DATABASE.")
    options = {"connect_timeout": str(_CONNECT_SECONDS), **books.query}
    if "ssl" in options:
        options["sslmode"] = options.pop("ssl")
    name = f"{books.database}_dagster"
    history = books.set(drivername="postgresql+psycopg2", database=name, query=options)
    try:
        create_engine(history, poolclass=NullPool).connect().close()
    except DBAPIError:
        raise Refused(
            f"Dagster's history needs a database called {name}, which cannot be opened. "
            "Create it beside the books' database, with the same owner."
        ) from None
    return history
