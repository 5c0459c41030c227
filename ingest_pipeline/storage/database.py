"""Connections, the one write lock, and migrations."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Select,
    Table,
    bindparam,
    create_engine,
    event,
    inspect,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError

from ingest_pipeline.model.errors import Refused

__all__ = ["Connection", "Database", "by_equality", "insert_tuples"]

Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")

FILENAME = "books.sqlite"
URL_VARIABLE = "DB_CONNECTION_STRING"
REVISION = "0002"
_LOCK_WAIT_SECONDS = 600
_ADVISORY_LOCK = 0x626F6F6B73


class Database:
    def __init__(self, folder: Path, *, local: bool = False) -> None:
        """The folder's SQLite file if `local`, or if the environment names no other database."""
        named = None if local else os.environ.get(URL_VARIABLE)
        self.is_local = not named
        url = named or URL.create("sqlite", database=str(folder / FILENAME))
        try:
            # Parameters hold documents' contents, which must stay out of errors and logs.
            self._engine = create_engine(url, hide_parameters=True)
        except (ArgumentError, ImportError) as error:
            raise Refused(f"DB_CONNECTION_STRING cannot be used: {error}") from None
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        if self._is_sqlite:
            event.listen(self._engine, "connect", _configure_sqlite)
        with self.read() as connection:
            revision = _revision(connection)
        if revision != REVISION:
            with self.write() as connection:
                _migrate(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the books."""
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction("BEGIN" if self._is_sqlite else snapshot) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing, and one writer at a time across processes."""
        lock = f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})"
        with self._transaction("BEGIN IMMEDIATE" if self._is_sqlite else lock) as connection:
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
            with self._engine.begin() as connection:
                connection.exec_driver_sql(opening)
                yield connection
        except DBAPIError as error:
            reason = str(error.orig).partition("\n")[0]
            raise Refused(f"The database refused: {reason}. This step changed nothing.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()


def insert_tuples(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert values in column order, dates as ISO text. Skipping SQLAlchemy's binding halves the time."""
    if rows:
        marker = "?" if connection.dialect.paramstyle == "qmark" else "%s"
        markers = ",".join([marker] * len(table.columns))
        connection.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({markers})", rows)


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `_transaction` issues BEGIN itself
    for pragma in (f"busy_timeout={_LOCK_WAIT_SECONDS * 1000}", "journal_mode=WAL", "foreign_keys=ON"):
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
