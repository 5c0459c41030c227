"""A breach of the contract stops posting. A bad document is only a query, and holds up nothing else."""

import warnings

import dagster as dg

from ingest_pipeline.books import Books
from ingest_pipeline.model.results import OpenQuery
from ingest_pipeline.orchestration import metadata

CONTRACT = dg.AssetCheckSpec(
    "contract_holds",
    asset="validated_rows",
    blocking=True,
    description="Every accepted document still passes V1 to V8, with the very rows that were accepted.",
)


def contract_holds(books: Books) -> dg.AssetCheckResult:
    # Any month's run posts all that has been accepted, so the check cannot stop at its own month.
    breaches = books.contract_breaches()
    return dg.AssetCheckResult(
        check_name=CONTRACT.name,
        passed=not breaches,
        severity=dg.AssetCheckSeverity.ERROR,
        metadata={
            "breaches": len(breaches),
            **metadata.table("found", ("breach",), [(b,) for b in breaches]),
        },
    )


def queries_spec(months: dg.TimeWindowPartitionsDefinition) -> dg.AssetCheckSpec:
    # Dagster keeps a result for each month only if the check has partitions, which it calls a preview.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.AssetCheckSpec(
            "no_open_queries",
            asset="posted_journal",
            partitions_def=months,
            description="Nothing in the month needs a person. Answer a query with `ingest resolve`.",
        )


def no_open_queries(queries: list[OpenQuery]) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        passed=not queries, severity=dg.AssetCheckSeverity.WARN, metadata=metadata.of_queries(queries)
    )
