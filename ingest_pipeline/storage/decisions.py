"""People's decisions, which are only ever added to."""

from datetime import date

from sqlalchemy import func, insert, select

from ingest_pipeline.model.decision import Decision, Decisions, Topic
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.tables import decisions


def record(connection: Connection, decision: Decision) -> None:
    values = {name: getattr(decision, name) for name in Decision.__slots__}
    connection.execute(insert(decisions), {**values, "topic": decision.topic.value})


def load(connection: Connection) -> Decisions:
    rows = connection.execute(select(decisions).order_by(decisions.c.id))
    return Decisions(Decision(Topic(r.topic), r.subject, r.value, r.who, r.why, r.at) for r in rows)


def latest_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(decisions.c.id))) or 0


def locked_until(connection: Connection) -> date | None:
    day = connection.scalar(
        select(func.max(decisions.c.subject)).where(decisions.c.topic == Topic.LOCK.value)
    )
    return date.fromisoformat(day) if day else None
