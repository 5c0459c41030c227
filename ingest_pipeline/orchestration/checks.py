"""A breach of the contract stops posting. A bad document is only a query, and holds up nothing else."""

import warnings

import dagster as dg

from ingest_pipeline.books import Books
from ingest_pipeline.model.period import month_span
from ingest_pipeline.model.results import OpenQuery
from ingest_pipeline.orchestration import metadata

CONTRACT = dg.AssetCheckSpec(
    "contract_holds",
    asset="validated_rows",
    blocking=True,
    description="Each document of the month, or about to be posted, still passes V1 to V8 as accepted.",
)


DECOMPOSITION = dg.AssetCheckSpec(
    "payouts_decompose",
    asset="settlement_decomposition",
    blocking=True,
    description="Every payout that an accepted report states is still the sum of its lines, to the penny.",
)


def contract_holds(books: Books, month: str) -> dg.AssetCheckResult:
    return _unbroken(CONTRACT, books.contract_breaches(month))


def payouts_decompose(books: Books) -> dg.AssetCheckResult:
    return _unbroken(DECOMPOSITION, books.settlement_breaches())


def _unbroken(check: dg.AssetCheckSpec, breaches: list[str]) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=not breaches,
        severity=dg.AssetCheckSeverity.ERROR,
        metadata={
            "breaches": len(breaches),
            **metadata.table("found", ("breach",), [(b,) for b in breaches]),
        },
    )


_MONTHLY = {
    "no_open_queries": "Nothing in the month needs a person. Answer a query with `ingest resolve`.",
    "is_complete": "No statement, report, payslip or invoice is missing for the month.",
}


def monthly_specs(months: dg.TimeWindowPartitionsDefinition) -> list[dg.AssetCheckSpec]:
    # Dagster keeps a result for each month only if the check has partitions, which it calls a preview.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [
            dg.AssetCheckSpec(name, asset="posted_journal", partitions_def=months, description=description)
            for name, description in _MONTHLY.items()
        ]


def is_complete(books: Books, month: str) -> dg.AssetCheckResult:
    found = books.completeness(*month_span(month))
    gaps = [(gap.missing, gap.impact, gap.remedy) for gap in found.gaps]
    return dg.AssetCheckResult(
        check_name="is_complete",
        passed=found.complete,
        severity=dg.AssetCheckSeverity.WARN,
        metadata=metadata.table("gaps", ("missing", "impact", "to resolve"), gaps),
    )


def no_open_queries(queries: list[OpenQuery]) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name="no_open_queries",
        passed=not queries,
        severity=dg.AssetCheckSeverity.WARN,
        metadata=metadata.of_queries(queries),
    )
