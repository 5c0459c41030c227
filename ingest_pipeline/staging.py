"""Trial-balance staging, for programs. It needs no set of books."""

from ingest_pipeline.stages.trial_balance_staging import check_staged, stage

__all__ = ["check_staged", "stage"]
