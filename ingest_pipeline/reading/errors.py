"""A file that cannot be read at all. `extract_file` turns this into a query."""

LOCKED = "locked-file"


class Unreadable(Exception):
    """The message names the cause, then what would settle it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return Unreadable, (self.code, str(self))


def damaged(cause: str) -> Unreadable:
    return Unreadable("damaged-file", f"{cause}. Download or save the file again, and send that copy.")


def locked(*, was_tried: bool) -> Unreadable:
    cause = "and the password given does not open it" if was_tried else "and needs a password"
    return Unreadable(LOCKED, f"the PDF is locked, {cause}. Send it again with --password.")
