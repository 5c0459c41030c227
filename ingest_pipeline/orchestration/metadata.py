"""What each stage shows. Words from a document go in table cells, never in Markdown or a log."""

from collections.abc import Sequence

import dagster as dg

from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.payouts import Decomposed
from ingest_pipeline.model.query import Outcome, Status
from ingest_pipeline.model.results import Arrival, BatchSummary, Document, JournalTotals, OpenQuery, Posted

Metadata = dict[str, int | str | dg.TableMetadataValue]

# Each run's tables stay in Dagster's history for good. The counts beside them are always whole.
MOST_ROWS = 200


def table(name: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Metadata:
    records = [dg.TableRecord(dict(zip(columns, row, strict=True))) for row in rows[:MOST_ROWS]]
    title = name if len(rows) <= MOST_ROWS else f"{name}_first_{MOST_ROWS}"
    return {title: dg.MetadataValue.table(records)} if records else {}


def of_documents(documents: list[Document], arrivals: list[Arrival]) -> Metadata:
    listed = [(d.sha256[:12], d.original_filename, d.doc_type, d.stored_path) for d in documents]
    problems = [(arrival.filename, arrival.problem) for arrival in arrivals if arrival.problem]
    return {
        "documents": len(documents),
        **table("index", ("id", "file", "type", "stored as"), listed),
        **table("left_in_inbox", ("file", "why"), problems),
    }


def of_batches(batches: list[BatchSummary], currency: str) -> Metadata:
    listed = [
        (b.filename, b.route, b.account or "", f"{b.rows_read:,}", format_minor(b.total_minor, currency))
        for b in batches
    ]
    return {
        "documents": len(batches),
        "rows": sum(batch.rows_read for batch in batches),
        **table("batches", ("file", "route", "account", "rows", "total"), listed),
    }


def of_payouts(payouts: list[Decomposed], currency: str) -> Metadata:
    listed = [
        (
            payout.provider,
            payout.id or "",
            format_minor(payout.amount_minor, currency),
            ", ".join(f"{part} {format_minor(amount, currency)}" for part, amount in payout.parts.items()),
            " ".join(payout.straddles),
        )
        for payout in payouts
    ]
    columns = ("provider", "payout", "amount", "parts", "straddles")
    return {"payouts": len(payouts), **table("decomposed", columns, listed)}


def of_verdicts(batches: list[BatchSummary]) -> Metadata:
    standing = [batch for batch in batches if not batch.set_aside]
    listed = [
        (b.filename, str(b.status), _with(b, Outcome.PASSED), _with(b, Outcome.FAILED)) for b in standing
    ]
    return {
        **{status.value: sum(batch.status is status for batch in standing) for status in Status},
        "rows_accepted": sum(batch.rows_read for batch in standing if batch.status is Status.READY),
        **table("verdicts", ("file", "status", "passed", "failed"), listed),
    }


def _with(batch: BatchSummary, outcome: Outcome) -> str:
    return " ".join(check for check, found in batch.checks.items() if found == outcome)


def of_journal(posted: Posted, totals: JournalTotals, batches: list[BatchSummary], currency: str) -> Metadata:
    return {
        "entries_added": posted.entries,
        "reversals_added": posted.reversals,
        "entries": totals.entries,
        "debits": f"{format_minor(totals.debits_minor, currency)} {currency}",
        "credits": f"{format_minor(totals.credits_minor, currency)} {currency}",
        **{
            name: sum(getattr(batch, name) for batch in batches)
            for name in (
                "rows_read",
                "rows_posted",
                "rows_duplicate",
                "rows_excluded",
                "rows_queried",
                "rows_waiting",
            )
        },
    }


def of_queries(queries: list[OpenQuery]) -> Metadata:
    listed = [(query.id, query.message, ", ".join(query.answers)) for query in queries]
    return {"open_queries": len(queries), **table("queries", ("id", "query", "answers"), listed)}
