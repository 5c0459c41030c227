"""Triggers by which the database itself keeps the journal append-only and the gate shut."""

from alembic import op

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
    for table in _APPEND_ONLY:
        for action in ("UPDATE", "DELETE"):
            _refuse(table, action, "TRUE", f"{table} can only be added to")
        if op.get_bind().dialect.name == "postgresql":
            _refuse(table, "TRUNCATE", "TRUE", f"{table} can only be added to")
    _refuse("entries", "INSERT", _NOT_ACCEPTED, "an entry needs an accepted document")
    _refuse("acceptances", "INSERT", _NOT_READY, "only a ready document can be accepted")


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
