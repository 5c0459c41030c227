"""What has been exported to each accounting package."""

from sqlalchemy import func, select

from ingest_pipeline.model.period import now
from ingest_pipeline.storage.database import Connection, insert_tuples
from ingest_pipeline.storage.tables import sent


def standing(connection: Connection, target: str) -> dict[str, tuple[int, str]]:
    """By key: how many the package holds, and the item as it was last sent."""
    found = select(sent.c.key, func.sum(sent.c.sign), func.max(sent.c.item)).where(sent.c.target == target)
    rows = connection.execute(found.group_by(sent.c.key).order_by(sent.c.key))
    return {key: (int(count), item) for key, count, item in rows}


def next_number(connection: Connection, target: str) -> int:
    return (connection.scalar(select(func.max(sent.c.number)).where(sent.c.target == target)) or 0) + 1


def record(connection: Connection, target: str, number: int, items: list[tuple[str, str, int]]) -> None:
    at = now()
    insert_tuples(connection, sent, [(target, number, at, *item) for item in items])
