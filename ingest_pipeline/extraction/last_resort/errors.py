"""The one way in which a second reading fails."""


class NoHelp(Exception):
    """Its message goes into a query, so it never quotes the model or its service."""
