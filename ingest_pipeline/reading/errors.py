"""A file that cannot be read at all. `extract_file` turns this into a query."""


class Unreadable(Exception):
    """The message names the cause, then what would settle it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def damaged(cause: str) -> Unreadable:
    return Unreadable("damaged-file", f"{cause}. Download or save the file again, and send that copy.")
