"""Writing to the terminal. Text from a document is shown as text, never as markup or escapes."""

import json
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from functools import cache
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from rich.console import Console

REFUSED = 2  # or done, with something that needs a person
BAD_INPUT = 3

_WIDEST_PROSE = 100
_COLOURS = {"ready": "green", "review": "yellow", "blocked": "red"}

# Control characters, the marks that reorder text on the screen, and bytes of a file name that are not text.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


def say(text: str = "", *, indent: int = 0, style: str | None = None) -> None:
    margin = " " * indent
    wrapped = textwrap.fill(
        printable(text),
        min(_console().width, _WIDEST_PROSE),
        initial_indent=margin,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    _console().print(wrapped, style=style, soft_wrap=True)


def heading(text: str, status: str = "") -> None:
    say(text, style=f"bold {_COLOURS.get(status, '')}")


def show_command(command: str, indent: int = 2) -> None:
    """On one line however long it is, so that it can be copied."""
    _console().print(" " * indent + printable(command), style="cyan", soft_wrap=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, figures: Sequence[str] = ()) -> None:
    """Columns named in `figures` are aligned right. Long text folds; nothing is cut short."""
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="bold")
    for name in headings:
        is_figure = name in figures
        grid.add_column(name, justify="right" if is_figure else "left", no_wrap=is_figure, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell), style=_COLOURS.get(cell, "")) for cell in row))
    _console().print(grid)


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=_plain))


def _plain(value: object) -> object:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)


def complain(message: str) -> None:
    for line in message.split("\n"):
        print(printable(line), file=sys.stderr)


def finish(*, needs_a_person: bool) -> None:
    raise typer.Exit(REFUSED if needs_a_person else 0)
