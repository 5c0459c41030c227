"""From accepted statements to entries: each movement once, and each against the right account."""
