"""What PostgreSQL needs in order to behave as SQLite does. Imported only when it is the database."""

import re
from collections.abc import Sequence
from typing import Any

from psycopg import sql
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown, TextLoader
from sqlalchemy import URL, Connection, Engine, create_engine, event

_ADVISORY_LOCK = 0x626F6F6B73
_CONNECT_SECONDS = 10

BEGIN_READ = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
# A plan to scan a table that was small would be kept while one run adds 100,000 rows to it.
BEGIN_WRITE = f"SELECT set_config('enable_seqscan', 'off', true), pg_advisory_xact_lock({_ADVISORY_LOCK})"

# PostgreSQL's text cannot hold NUL, and the journal's hashes need back exactly what went in.
_MARK = "\uffff"  # which Unicode sets aside for a program's own use
_ESCAPED = re.compile(f"{_MARK}([01])")


class _EscapingDumper(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return obj.replace(_MARK, f"{_MARK}1").replace("\0", f"{_MARK}0").encode()


class _UnescapingLoader(TextLoader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return _ESCAPED.sub(lambda found: ("\0", _MARK)[int(found[1])], text) if _MARK in text else text


def make_engine(url: URL, lock_wait_seconds: int) -> Engine:
    """Whichever driver the URL names, psycopg is used."""
    options = {"connect_timeout": str(_CONNECT_SECONDS), **url.query, "client_encoding": "utf8"}
    if "ssl" in options:  # asyncpg's name for it
        options["sslmode"] = options.pop("ssl")
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query=options),
        hide_parameters=True,
        isolation_level="READ COMMITTED",  # a writer must see what was committed while it awaited the lock
        use_native_hstore=False,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.adapters.register_dumper(str, _EscapingDumper)
        for kind in ("text", "varchar"):
            connection.adapters.register_loader(kind, _UnescapingLoader)
        # Compiling a query takes longer than running any of ours.
        connection.execute(f"SET jit = off; SET lock_timeout = '{lock_wait_seconds}s'")
        connection.commit()

    return engine


def copy_in(connection: Connection, table_name: str, rows: Sequence[tuple[Any, ...]]) -> None:
    driver: Any = connection.connection.driver_connection
    statement = sql.SQL("COPY {} FROM STDIN").format(sql.Identifier(table_name))
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)
