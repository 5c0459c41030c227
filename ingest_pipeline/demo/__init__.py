"""A made-up company, with a quarter's bank exports, for `ingest demo`."""
