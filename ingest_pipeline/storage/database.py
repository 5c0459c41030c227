"""Connections, the one write lock, and migrations."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    Select,
    Table,
    bindparam,
    create_engine,
    event,
    inspect,
    make_url,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError

from ingest_pipeline.model.errors import Refused

__all__ = ["Connection", "Database", "by_equality", "insert_tuples"]

Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")

FILENAME = "books.sqlite"
URL_VARIABLE = "DB_CONNECTION_STRING"
REVISION = "0003"
_ROWS_A_STATEMENT = 200
_LOCK_WAIT_SECONDS = 600
_UNUSABLE = (
    f"{URL_VARIABLE} cannot be used. Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
    "with any @ in the password as %40, or as sqlite:///FILE."
)


class Database:
    def __init__(self, folder: Path, *, local: bool = False) -> None:
        """The folder's SQLite file if `local`, or if the environment names no other database."""
        named = None if local else os.environ.get(URL_VARIABLE)
        self.is_local = not named
        url = _parsed(named) if named else URL.create("sqlite", database=str(folder / FILENAME))
        self._engine, self._begin_read, self._begin_write = _engine_for(url)
        with self.read() as connection:
            revision = _revision(connection)
        if revision != REVISION:
            with self.write() as connection:
                _migrate(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the books."""
        with self._transaction(self._begin_read) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing, and one writer at a time across processes."""
        with self._transaction(self._begin_write) as connection:
            yield connection

    @contextmanager
    def rehearsal(self) -> Iterator[Connection]:
        """A write that is undone."""
        with self.write() as connection:
            yield connection
            connection.rollback()

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[Connection]:
        try:
            connection = self._engine.connect()
        except DBAPIError as error:
            advice = "" if self.is_local else f" Check {URL_VARIABLE}, and that the server is running."
            raise Refused(f"The database cannot be reached: {_reason(error)}.{advice}") from None
        try:
            with connection, connection.begin():
                connection.exec_driver_sql(opening)
                yield connection
        except (DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:  # COPY raises the driver's own
            raise Refused(f"The database refused: {_reason(error)}. This step changed nothing.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()


def insert_tuples(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert values in column order, dates as ISO text. Skipping SQLAlchemy's binding halves the time."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        markers = f"({','.join('?' * len(table.columns))})"
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            statement = f"INSERT INTO {table.name} VALUES {','.join([markers] * len(some))}"
            connection.exec_driver_sql(statement, tuple(chain.from_iterable(some)))
    else:
        from ingest_pipeline.storage.postgresql import copy_in

        copy_in(connection, table.name, rows)


def _parsed(named: str) -> URL:
    """No message quotes it. After a bare @, the rest of a password would be taken for the host, and shown."""
    if re.match(r"[^:]*://[^:/]*:[^@]*@.*@", named):
        raise Refused(_UNUSABLE)
    try:
        return make_url(named.strip())
    except (ArgumentError, ValueError):
        raise Refused(_UNUSABLE) from None


def _engine_for(url: URL) -> tuple[Engine, str, str]:
    """With the statements that begin a read and a write."""
    try:
        if url.get_backend_name() == "sqlite":
            # Parameters hold documents' contents, which must stay out of errors and logs.
            engine = create_engine(url.set(drivername="sqlite"), hide_parameters=True)
            event.listen(engine, "connect", _configure_sqlite)
            return engine, "BEGIN", "BEGIN IMMEDIATE"
        if url.get_backend_name() in ("postgres", "postgresql"):
            from ingest_pipeline.storage.postgresql import BEGIN_READ, BEGIN_WRITE, make_engine

            return make_engine(url, _LOCK_WAIT_SECONDS), BEGIN_READ, BEGIN_WRITE
    except ImportError:
        raise Refused("PostgreSQL needs its driver: pip install 'psycopg[binary]'") from None
    except ArgumentError:
        raise Refused(_UNUSABLE) from None
    raise Refused(_UNUSABLE)


def _reason(error: Exception) -> str:
    """Only the first line, since the rest may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `_transaction` issues BEGIN itself
    wait = f"busy_timeout={_LOCK_WAIT_SECONDS * 1000}"
    for pragma in (
        wait,
        "journal_mode=WAL",
        "foreign_keys=ON",
        "temp_store=MEMORY",
        "case_sensitive_like=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if (_revision(connection) or "") > REVISION:
        raise Refused("These books were written by a newer version of ingest-pipeline. Upgrade to open them.")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "ingest_pipeline.storage:migrations")
    command.upgrade(config, "head")


def by_equality(found: Query, **columns: ColumnElement[Any]) -> Query:
    """A query to build once and run for each document, since building one costs more than running it."""
    return found.where(*(column == bindparam(name) for name, column in columns.items()))
