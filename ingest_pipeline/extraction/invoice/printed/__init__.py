"""Invoices and credit notes from any sender, read from the words on their pages."""

from ingest_pipeline.extraction.invoice.printed.invoices import may_be_from_a_bank, read_invoices

__all__ = ["may_be_from_a_bank", "read_invoices"]
