"""Bank and card statements in seeded layouts. Start at `printer`."""
