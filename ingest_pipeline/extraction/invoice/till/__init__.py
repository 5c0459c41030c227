"""Till receipts, read with no template."""

from ingest_pipeline.extraction.invoice.till.receipts import is_receipt, read_receipt

__all__ = ["is_receipt", "read_receipt"]
