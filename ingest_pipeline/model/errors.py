"""Failures that a person can act on. A bad document is a Query, never one of these."""


class Refused(Exception):
    """The request was not carried out. The message says why, in plain words."""


class BadInput(Refused):
    """The request itself is malformed, or names something that does not exist."""
