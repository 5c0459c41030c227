"""Copy one consistent view of a database into an empty one, of either kind."""

from sqlalchemy import Table, bindparam, delete, func, insert, select, update

from ingest_pipeline.model.errors import Refused
from ingest_pipeline.storage import tables
from ingest_pipeline.storage.database import Connection, Database

# The triggers admit a row only as it stood when it was first written, so these are set afterwards.
_AS_FIRST_WRITTEN = {
    "batches": ("state", "ready"),
    "acceptances": ("withdrawn", False),
    "documents": ("superseded_by", None),
}
_CHUNK_ROWS = 5000


def copy_tables(source: Database, target: Database) -> None:
    with source.read() as reading, target.write() as writing:
        if any(
            writing.scalar(select(func.count()).select_from(t)) for t in (tables.documents, tables.decisions)
        ):
            raise Refused("That database already holds a set of books, and they are never overwritten.")
        writing.execute(delete(tables.state))
        # A manual journal's entry needs its decision, though no foreign key says so.
        for table in sorted(tables.metadata.sorted_tables, key=lambda table: table is not tables.decisions):
            _copy(reading, writing, table)
        for name, (column, first) in _AS_FIRST_WRITTEN.items():
            table = tables.metadata.tables[name]
            [key] = table.primary_key
            changed = reading.execute(
                select(key, table.c[column]).where(table.c[column].is_distinct_from(first))
            )
            if values := [{"found": found, "value": value} for found, value in changed]:
                writing.execute(
                    update(table).where(key == bindparam("found")).values({column: bindparam("value")}),
                    values,
                )


def _copy(reading: Connection, writing: Connection, table: Table) -> None:
    first = dict([_AS_FIRST_WRITTEN[table.name]]) if table.name in _AS_FIRST_WRITTEN else {}
    chunk_rows = 20 if table is tables.readings else _CHUNK_ROWS
    found = select(table).order_by(*table.primary_key).execution_options(yield_per=chunk_rows)
    for chunk in reading.execute(found).mappings().partitions():
        writing.execute(insert(table), [{**row, **first} for row in chunk])
    if writing.dialect.name == "postgresql" and (counter := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counter.name)
        writing.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))
