import pytest

from ingest_pipeline.books import Books

DAMAGE = {
    "CHANGED": lambda stored: stored.write_text("altered"),
    "MISSING": lambda stored: stored.unlink(),
    "UNINDEXED": lambda stored: stored.with_name("stray.csv").touch(),
}


@pytest.mark.parametrize("state", DAMAGE)
def test_verify_fails_on_any_finding_that_is_not_ok(defs, folder, drop, state):
    with Books(folder) as books:
        stored = folder / "documents" / books.add(drop("2025-06")).document.stored_path
    job = defs.resolve_job_def("retention_verify")
    assert job.execute_in_process().success
    DAMAGE[state](stored)
    failure = (
        job.execute_in_process(raise_on_error=False).failure_data_for_node("verify_books").user_failure_data
    )
    assert f"1 {state}" in failure.description
    assert [found.data["state"] for found in failure.metadata["findings"].records] == [state]
