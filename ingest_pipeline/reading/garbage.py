"""Less time in the garbage collector, for processes that are this program's own."""

import atexit
import gc


def collect_rarely() -> None:
    # Rows are many small tuples, and searching them for cycles is a fifth of a run.
    gc.set_threshold(200_000, 20, 100)
    # Taking pandas and pandera apart at exit is a quarter of a short one.
    atexit.register(gc.freeze)
