"""Which months have work waiting, for a scheduler to start."""

from ingest_pipeline.model.period import Span, month_of, month_span, today
from ingest_pipeline.stages import extraction_batch, posted_journal
from ingest_pipeline.storage import batches, decisions, state
from ingest_pipeline.storage.workspace import Workspace


def months_waiting(workspace: Workspace) -> dict[str, str]:
    """Each month, with a token that changes with the evidence, the settings and the day."""
    settings = workspace.settings
    with workspace.database.write() as connection:
        extraction_batch.reopen_if_grounds_changed(connection, settings)
        posted_journal.mark_if_grounds_changed(connection, settings)
        spans = [batch.span for batch in batches.current(connection, state=batches.NEW)]
        # Any month's run posts everything accepted, so one month will do for each stale account.
        spans += [Span(max(stale).end, max(stale).end) for stale in state.stale_spans(connection).values()]
        evidence = f"{batches.latest_id(connection)}-{decisions.latest_id(connection)}"
    token = f"{evidence}-{today()}-{settings.fingerprint('company', 'accounts', 'providers', 'rules')}"
    first, last = month_span(settings.company.first_month).start, today()
    clamped = (Span(*(min(max(day, first), last) for day in span)) for span in spans)
    months = {month for span in clamped for month in span.months() if month <= month_of(last)}
    return dict.fromkeys(sorted(months, reverse=True), token)
