"""How a stage tells a shell where it has got to."""

from collections.abc import Callable

# The stage's name, how much is done, and how much there is.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """For callers that do not show progress."""
