"""The five stages. They pass nothing to one another: the books hold all the state."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import dagster as dg

from ingest_pipeline.books import Books
from ingest_pipeline.model.results import Arrival
from ingest_pipeline.orchestration import checks, metadata
from ingest_pipeline.orchestration.folder import SETTLED_SECONDS, has_arrivals, open_books
from ingest_pipeline.orchestration.sensors import EVIDENCE_TAG

Result = dg.MaterializeResult[None]
Stage = Callable[[dg.AssetExecutionContext, Books], Result]


def document_index(context: dg.AssetExecutionContext, books: Books) -> Result:
    """Each file that has arrived, hashed, stored byte for byte and indexed."""
    arrivals = [] if EVIDENCE_TAG in context.run.tags else _take_inbox(books)  # the sensor takes its own
    return dg.MaterializeResult(
        metadata=metadata.of_documents(books.documents(context.partition_key), arrivals)
    )


def _take_inbox(books: Books) -> list[Arrival]:
    arrivals = books.index_inbox(settled_seconds=SETTLED_SECONDS)
    if has_arrivals(books.folder):  # dropped a moment ago, or still being written
        time.sleep(SETTLED_SECONDS)
        arrivals = books.index_inbox(settled_seconds=SETTLED_SECONDS)
    return arrivals


def extraction_batch(context: dg.AssetExecutionContext, books: Books) -> Result:
    """The rows read from each document that touches the month."""
    batches = books.extract(context.partition_key)
    return dg.MaterializeResult(metadata=metadata.of_batches(batches, books.settings.company.currency))


def validated_rows(context: dg.AssetExecutionContext, books: Books) -> Result:
    """A verdict on each document: ready, review or blocked. Only those that are ready go on."""
    batches = books.validate(context.partition_key)
    return dg.MaterializeResult(
        metadata=metadata.of_verdicts(batches) | metadata.of_queries(books.queries(context.partition_key)),
        check_results=[checks.contract_holds(books, context.partition_key)],
    )


def settlement_decomposition(context: dg.AssetExecutionContext, books: Books) -> Result:
    """Each payout as its sales less refunds, fees and the rest. Other documents pass through as they are."""
    month, currency = context.partition_key, books.settings.company.currency
    check = checks.payouts_decompose(books)
    payouts = books.settlements(*books.settings.days_of(month)).payouts if check.passed else []
    shown = metadata.of_batches(books.decompose(month), currency) | metadata.of_payouts(payouts, currency)
    return dg.MaterializeResult(metadata=shown, check_results=[check])


def posted_journal(context: dg.AssetExecutionContext, books: Books) -> Result:
    """The double-entry journal, brought into line with everything that has been accepted."""
    month, currency = context.partition_key, books.settings.company.currency
    posted = books.post()
    queries = books.queries(month)
    shown = metadata.of_journal(posted, books.journal_totals(month), books.batches(month), currency)
    return dg.MaterializeResult(
        metadata=shown | metadata.of_queries(queries),
        check_results=[checks.no_open_queries(queries), checks.is_complete(books, month)],
    )


def stage_assets(folder: Path, months: dg.TimeWindowPartitionsDefinition) -> list[dg.AssetsDefinition]:
    def asset(
        stage: Stage, after: Stage | None, specs: Sequence[dg.AssetCheckSpec] = ()
    ) -> dg.AssetsDefinition:
        @dg.asset(
            name=stage.__name__,
            description=stage.__doc__,
            deps=[after.__name__] if after else [],
            check_specs=specs,
            partitions_def=months,
            group_name="books",
        )
        def run_stage(context: dg.AssetExecutionContext) -> dg.MaterializeResult:  # type: ignore[type-arg]
            # Dagster refuses a type argument in that annotation when the asset has checks.
            with open_books(folder) as books:
                return stage(context, books)

        return run_stage

    return [
        asset(document_index, None),
        asset(extraction_batch, document_index),
        asset(validated_rows, extraction_batch, [checks.CONTRACT]),
        asset(settlement_decomposition, validated_rows, [checks.DECOMPOSITION]),
        asset(posted_journal, settlement_decomposition, checks.monthly_specs(months)),
    ]
