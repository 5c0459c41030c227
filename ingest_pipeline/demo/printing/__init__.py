"""Made-up paperwork as PDFs and scans, drawn from a seed, with the truth about what it says."""
