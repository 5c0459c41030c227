"""Invoices and credit notes in seeded layouts. Start at `printer`."""
