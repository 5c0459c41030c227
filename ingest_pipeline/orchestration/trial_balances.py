"""Each month's trial balances, staged beside the books."""

from pathlib import Path

import dagster as dg

from ingest_pipeline.orchestration import metadata
from ingest_pipeline.orchestration.folder import open_books

NAME = "trial_balance_staging"
_CHECK = dg.AssetCheckSpec(
    "debits_equal_credits",
    asset=NAME,
    blocking=True,
    description="Each of the month's trial balances is whole and balances.",
)


def staging_asset(folder: Path, months: dg.TimeWindowPartitionsDefinition) -> dg.AssetsDefinition:
    @dg.asset(
        name=NAME, deps=["extraction_batch"], check_specs=[_CHECK], partitions_def=months, group_name="books"
    )
    def stage(context: dg.AssetExecutionContext) -> dg.MaterializeResult:  # type: ignore[type-arg]
        """Each stored trial balance for the month, as a staging CSV in the books' staging folder."""
        with open_books(folder) as books:
            staged, refusals = books.stage_trial_balances(context.partition_key)
        found = metadata.table("refused", ("why",), [(refusal,) for refusal in refusals])
        return dg.MaterializeResult(
            metadata={
                "staged": len(staged),
                **metadata.table("files", ("path",), [(str(path),) for path in staged]),
            },
            check_results=[dg.AssetCheckResult(passed=not refusals, metadata=found)],
        )

    return stage
