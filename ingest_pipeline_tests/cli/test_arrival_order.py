import pytest

from ingest_pipeline_tests.arrivals import a_quarter, check_any_order, check_locking, in_batches, seeds


@pytest.fixture
def deliver(ingest):
    def run(files):
        ran = ingest("run", *files)
        assert (ran.code in (0, 2), ran.err) == (True, "")

    return run


@pytest.mark.parametrize("seed", seeds(2))
def test_any_order_and_batching_gives_the_same_books(deliver, tmp_path, seed):
    quarter = a_quarter(tmp_path, seed)
    check_any_order(tmp_path, quarter, in_batches(quarter.files, seed, most=10), deliver)


@pytest.mark.parametrize("seed", seeds(1))
def test_a_locked_period_never_changes(deliver, tmp_path, seed):
    quarter = a_quarter(tmp_path, seed + 1000)
    check_locking(tmp_path, quarter, in_batches(quarter.files, seed + 1000, most=6), deliver, seed)
