"""Electronic invoices: UBL, CII, and either of them inside a PDF."""
