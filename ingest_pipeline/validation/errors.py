"""What stops a check from giving an answer."""


class Uncheckable(Exception):
    """A frame has the wrong columns or types, or a check could not run: no row of it can be trusted."""
