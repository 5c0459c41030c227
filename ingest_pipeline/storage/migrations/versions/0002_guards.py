"""What the database itself sees to: the journal is append-only, the gate shut, and text in byte order."""

from alembic import op
from sqlalchemy import Text, inspect

from ingest_pipeline.storage.tables import metadata

revision = "0002"
down_revision = "0001"

_APPEND_ONLY = ("entries", "lines", "decisions", "readings", "sent")
_NOT_ACCEPTED = (
    "NEW.reverses_id IS NULL AND NOT EXISTS "
    "(SELECT 1 FROM acceptances WHERE id = NEW.acceptance_id AND NOT withdrawn) AND NOT "
    "(NEW.scope = 'manual' AND EXISTS "
    "(SELECT 1 FROM decisions WHERE topic = 'journal' AND subject = CAST(NEW.position AS TEXT)))"
)
_NOT_READY = (
    "NOT EXISTS (SELECT 1 FROM batches "
    "WHERE id = NEW.batch_id AND state = 'ready' AND reading_sha256 = NEW.reading_sha256)"
)


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        _order_text_by_bytes()
    for table in _APPEND_ONLY:
        for action in ("UPDATE", "DELETE"):
            _refuse(table, action, "TRUE", f"{table} can only be added to")
        if op.get_bind().dialect.name == "postgresql":
            _refuse(table, "TRUNCATE", "TRUE", f"{table} can only be added to")
    _refuse("entries", "INSERT", _NOT_ACCEPTED, "an entry needs an accepted document")
    _refuse("acceptances", "INSERT", _NOT_READY, "only a ready document can be accepted")


def _order_text_by_bytes() -> None:
    """As SQLite does. In the server's own language, comparisons and the order of posting would differ."""
    found = inspect(op.get_bind()).get_multi_columns(filter_names=list(metadata.tables))
    for (_, table), columns in found.items():
        names = [column["name"] for column in columns if isinstance(column["type"], Text)]
        changes = ", ".join(f'ALTER "{name}" TYPE text COLLATE "C"' for name in names)
        op.execute(f"ALTER TABLE {table} {changes}")


def _refuse(table: str, action: str, condition: str, message: str) -> None:
    name = f"{table}_{action.lower()}_guard"
    trigger = f"CREATE TRIGGER {name} BEFORE {action} ON {table}"
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"{trigger} WHEN {condition} BEGIN SELECT RAISE(ABORT, '{message}'); END")
        return
    body = f"BEGIN IF {condition} THEN RAISE EXCEPTION '{message}'; END IF; RETURN NEW; END"
    op.execute(f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
    op.execute(
        f"{trigger} FOR EACH {'STATEMENT' if action == 'TRUNCATE' else 'ROW'} EXECUTE FUNCTION {name}()"
    )
