"""The ingest command."""
