"""Trial balances from any accounting package, through one adapter and a column map."""
