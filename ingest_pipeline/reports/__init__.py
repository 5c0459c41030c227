"""What the books say, as values that any shell can print."""
