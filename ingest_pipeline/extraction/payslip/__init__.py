"""UK payslips, from the words on their pages."""

from ingest_pipeline.extraction.payslip.slips import is_payslip, read_payslips

__all__ = ["is_payslip", "read_payslips"]
