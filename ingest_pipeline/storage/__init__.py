"""The document store, the tables and the ledger. The only SQL."""
