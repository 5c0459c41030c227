"""The tables. migrations/ creates them, along with the triggers that keep the journal append-only."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    column,
)

metadata = MetaData()


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


# Evidence: documents, what was read from them, and what people decided.

documents = Table(
    "documents",
    metadata,
    Column("sha256", Text, primary_key=True),
    _required("original_filename", Text),
    _required("stored_path", Text, unique=True),
    _required("doc_type", Text),
    _required("period", Text),
    _required("keep_until", Text),
    Column("source", Text),
    _required("received_at", Text),
    _required("received_is_stated", Boolean),
    Column("tax_point", Text),
    _required("extracted", Text),
    Column("posted_ref", Text),
    Column("superseded_by", ForeignKey("documents.sha256")),
    Column("account", Text),
    _required("linked_by_hand", Boolean, default=False),
)

batches = Table(
    "batches",
    metadata,
    _id(),
    _required("sha256", ForeignKey("documents.sha256"), index=True),
    _required("part", Integer),
    _required("parts", Integer),
    _required("kind", Text),
    _required("route", Text),
    _required("start", Date),
    _required("end", Date),
    _required("rows_read", Integer),
    _required("rows_excluded", Integer),
    _required("total_minor", BigInteger),
    _required("hints", JSON),
    _required("reading_sha256", Text),
    # `new` until validated, then a verdict's status, `previewed` or `set-aside`; `replaced` once read again.
    _required("state", Text, index=True),
    _required("checks", JSON),
    Column("account", Text),
)

readings = Table(
    "readings",
    metadata,
    Column("batch_id", ForeignKey("batches.id"), primary_key=True),
    _required("fields", Text),
    Column("rows_parquet", LargeBinary),
)

decisions = Table(
    "decisions",
    metadata,
    _id(),
    _required("topic", Text, index=True),
    _required("subject", Text),
    _required("value", JSON),
    _required("who", Text),
    _required("why", Text),
    _required("at", Text),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    _required("sha256", Text, unique=True),
    _required("filename", Text),
    Column("account", Text),
    _required("status", Text, index=True),
    Column("error", Text),
    _required("created_at", Text),
    _required("is_released", Boolean),
)

sent = Table(
    "sent",
    metadata,
    _required("target", Text),
    _required("number", Integer),
    _required("at", Text),
    _required("key", Text),
    _required("item", Text),
    _required("sign", Integer),  # -1 for a reversal
)

# The gate, and the journal behind it.

acceptances = Table(
    "acceptances",
    metadata,
    _id(),
    _required("batch_id", ForeignKey("batches.id"), index=True),
    _required("sha256", ForeignKey("documents.sha256")),
    _required("reading_sha256", Text),
    _required("contract_version", Integer),
    _required("scope", Text, index=True),
    _required("start", Date),
    _required("end", Date),
    _required("summary", JSON),
    _required("withdrawn", Boolean, default=False),
)

entries = Table(
    "entries",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    _required("scope", Text),
    _required("date", Date),
    _required("description", Text),
    Column("acceptance_id", ForeignKey("acceptances.id")),
    Column("position", Integer),
    _required("basis", Text),
    Column("tax_date", Date),
    Column("reverses_id", ForeignKey("entries.id")),
    _required("posted_at", Text),
    Column("open_from", Date),  # for an entry that arrived after its period was locked: the first open day
    _required("chain_sha256", LargeBinary),
    Index("ix_entries_scope_date", "scope", "date"),
    Index("ix_entries_source", "acceptance_id", "position"),
    Index(
        "ix_entries_reverses",
        "reverses_id",
        unique=True,
        sqlite_where=column("reverses_id").is_not(None),
        postgresql_where=column("reverses_id").is_not(None),
    ),
)

lines = Table(
    "lines",
    metadata,
    Column("entry_id", ForeignKey("entries.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("account", Text),
    _required("amount_minor", BigInteger),
    sqlite_with_rowid=False,
)

# Working: all of it follows from the evidence, and is kept so that a run redoes only what changed.

state = Table("state", metadata, Column("name", Text, primary_key=True), _required("value", Text))

stale = Table("stale", metadata, _required("scope", Text), _required("start", Date), _required("end", Date))

parties = Table(
    "parties",
    metadata,
    Column("name", Text, primary_key=True),
    Column("vat_number", Text, primary_key=True, index=True),
    _required("key", Text),
)

queries = Table(
    "queries",
    metadata,
    _required("scope", Text, index=True),
    _required("start", Date),
    _required("end", Date),
    _required("code", Text),
    _required("message", Text),
    _required("answers", JSON),
    _required("subjects", JSON),
    _required("fields", JSON),
    Column("batch_id", ForeignKey("batches.id")),
    _required("place", JSON),
)

unposted_rows = Table(
    "unposted_rows",
    metadata,
    _required("scope", Text),
    _required("date", Date),
    _required("acceptance_id", Integer, index=True),
    _required("position", Integer),
    _required("fate", Text),
    Column("twin_acceptance_id", Integer),
    Column("twin_position", Integer),
    Index("ix_unposted_rows_scope_date", "scope", "date"),
    Index("ix_unposted_rows_twin", "twin_acceptance_id", "twin_position"),
)

bank_days = Table(
    "bank_days",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("date", Date, primary_key=True),
    _required("moved_minor", BigInteger),
)

undocumented = Table(
    "undocumented",
    metadata,
    _required("scope", Text),
    _required("date", Date),  # of the last such line in that month
    _required("account", Text),
    _required("payee", Text),
    _required("count", Integer),
    _required("total_minor", BigInteger),
    Index("ix_undocumented_scope_date", "scope", "date"),
)

claims = Table(
    "claims",
    metadata,
    _required("scope", Text, index=True),
    _required("party", Text, index=True),
    _required("key", Text),
    _required("kind", Text),
    _required("date", Date, index=True),
    _required("amount_minor", BigInteger),
    _required("account", Text),
    _required("name", Text),
    _required("reference", Text),
    _required("acceptance_id", Integer, index=True),
    _required("label", Text),
    _required("is_estimate", Boolean),
    Column("due", Date),
)


def _of_bank_lines(name: str, *columns: Column[Any]) -> Table:
    return Table(
        name,
        metadata,
        _required("scope", Text),
        _required("date", Date),
        _required("acceptance_id", Integer),
        _required("position", Integer),
        _required("party", Text, index=True),
        *columns,
        Index(f"ix_{name}_scope_date", "scope", "date"),
    )


candidates = _of_bank_lines(
    "candidates",
    _required("amount_minor", BigInteger),
    _required("text", Text),
    _required("subject", Text),
    _required("naming", Integer),
    _required("is_explained", Boolean),
    _required("chosen", Text),
)

allocations = _of_bank_lines(
    "allocations",
    _required("claim_key", Text),
    _required("account", Text),
    _required("amount_minor", BigInteger),
    _required("basis", Text),
)
