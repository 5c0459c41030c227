import random
import resource
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

from ingest_pipeline_tests.endurance.checks import INGEST, assert_finished, assert_nothing_lost

DYING = Path(__file__).with_name("dying.py")


def run_until(step, books):
    command = [sys.executable, DYING, str(step), "--books", books.folder, "run"]
    # This also waits for the run's workers, which hold its output open, so none may outlive it.
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_kills_lose_nothing_and_a_clean_run_finishes_the_work(quarter_books, quarter, pytestconfig):
    steps = run_until(0, quarter_books("undisturbed")).stdout.splitlines()[-1].split()
    chance, kills_left, names = random.Random(8), pytestconfig.getoption("kills"), count()
    while kills_left:
        books = quarter_books(f"books-{next(names)}")
        # Books that are finished have no steps left to die at, so a few kills are enough for each.
        for _ in range(min(kills_left, 4)):
            kind = chance.choice(sorted(set(steps)))  # or statements would crowd out the rest
            step = chance.choice([number for number, found in enumerate(steps, 1) if found == kind])
            ended = run_until(step, books)
            assert ended.returncode in (0, -signal.SIGKILL), ended.stderr
            kills_left -= ended.returncode != 0
            assert_nothing_lost(books, quarter)
            if ended.returncode == 0:
                break
        books.run()
        assert_finished(books, quarter)


def test_a_disk_that_fills_loses_nothing_and_the_next_run_finishes(quarter_books, quarter):
    books = quarter_books()
    for room in (2_500, 100_000, 400_000):
        ended = subprocess.run(
            [INGEST, "--books", books.folder, "run"],
            capture_output=True,
            text=True,
            preexec_fn=lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )
        assert ended.returncode in (1, 2) and "unexpectedly" not in ended.stderr, ended.stderr
        assert_nothing_lost(books, quarter)
    books.run()
    assert_finished(books, quarter)
