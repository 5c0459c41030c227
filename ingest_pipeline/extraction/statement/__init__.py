"""Bank and card statements."""
