"""The ingest command. A command imports its heavy libraries when it runs, so that --help is quick."""

from ingest_pipeline.cli.app import main

__all__ = ["main"]
