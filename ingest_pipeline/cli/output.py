"""Writing to the terminal. Text from a document is always shown as text."""

import re
import sys

REFUSED = 2  # or done, with something that needs a person
BAD_INPUT = 3

# Control characters, and the marks that reorder text on the screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)
