"""Statements on pages: words with boxes become a grid, which the interpreter reads as it would an export."""

from ingest_pipeline.extraction.statement.printed.statements import read_statements

__all__ = ["read_statements"]
