"""From accepted invoices and receipts to entries in creditors and debtors."""
