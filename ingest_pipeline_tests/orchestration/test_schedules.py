import sqlite3
from contextlib import closing

import dagster as dg
import pytest

from ingest_pipeline.books import Books


def edit_index(folder, _):
    index = folder / "documents/index.json"
    index.write_text(index.read_text().replace("export-2025-06", "export-2025-07"))


def behind_the_guards(statement):
    def damage(folder, _):
        with closing(sqlite3.connect(folder / "books.sqlite")) as database, database:
            for (guard,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            ).fetchall():
                database.execute(f"DROP TRIGGER {guard}")
            database.execute(statement)

    return damage


DAMAGE = {
    "document edited": ("CHANGED", ".csv", lambda _, stored: stored.write_text("altered")),
    "document deleted": ("MISSING", ".csv", lambda _, stored: stored.unlink()),
    "document added": ("UNINDEXED", "stray.csv", lambda _, stored: stored.with_name("stray.csv").touch()),
    "index edited": ("CHANGED", "index.json", edit_index),
    "index deleted": ("MISSING", "index.json", lambda folder, _: (folder / "documents/index.json").unlink()),
    "index table edited": ("CHANGED", "index.json", behind_the_guards("UPDATE documents SET source = 'x'")),
    "journal edited": (
        "CHANGED",
        "journal",
        behind_the_guards("UPDATE lines SET amount_minor = -amount_minor"),
    ),
    "last entry deleted": (
        "CHANGED",
        "journal",
        behind_the_guards("DELETE FROM entries WHERE id = (SELECT max(id) FROM entries)"),
    ),
}


@pytest.mark.parametrize(("state", "subject", "damage"), DAMAGE.values(), ids=DAMAGE)
def test_the_scheduled_verify_fails_on_any_change(defs, folder, drop, state, subject, damage):
    drop("2025-06")
    with Books(folder) as books:
        stored = folder / "documents" / books.run().arrivals[0].document.stored_path
    job = defs.resolve_job_def(defs.resolve_schedule_def("daily_retention_verify").job_name)
    assert job.execute_in_process().success
    damage(folder, stored)
    with dg.DagsterInstance.ephemeral() as instance:  # the sensor ticks all night, and must hide nothing
        context = dg.build_sensor_context(instance=instance, definitions=defs)
        defs.resolve_sensor_def("file_arrival").evaluate_tick(context)
    result = job.execute_in_process(raise_on_error=False)
    failure = result.failure_data_for_node("verify_books").user_failure_data
    assert not result.success
    assert f"1 {state}" in failure.description
    [found] = failure.metadata["findings"].records
    assert found.data["state"] == state
    assert subject in found.data["subject"]
