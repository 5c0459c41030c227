"""The checks on a bank or card statement."""
