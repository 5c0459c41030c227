"""What a period's books rest on, what is missing, the effect of that, and what would settle it."""

from collections.abc import Iterator

from ingest_pipeline.accounting.bank.categories import SUSPENSE
from ingest_pipeline.accounting.bank.coverage import Covered, missing_days
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.model.closing import Completeness, Gap
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import ALL_TIME, Span, merged, spell
from ingest_pipeline.model.workings import Undocumented
from ingest_pipeline.platforms import clearing_account
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import acceptances, batches, queries, workings
from ingest_pipeline.storage.database import Connection

_MOST_NAMED = 5
# Queries raised while posting that mean something is not in the books: its kind, and the effect.
_HOLES = {
    "missing-payslip": ("payslip", "wages and PAYE are understated"),
    "missing-statement": ("statement", "the bank balance is wrong, and so is whatever moved in between"),
    "before-opening": ("held", "those entries are counted twice"),
    "ledger-differs": ("statement", "the bank balance is wrong"),
    "payout-differs": ("settlement", "that payout's sales, VAT and fees are not proved"),
    "sales-vat-rate": ("settlement", "those sales, with their VAT and fees, are not posted"),
    "reports-disagree": ("settlement", "those lines are not posted"),
    "unexplained-line": ("invoice", "it is in suspense, outside income, costs and VAT"),
    "possible-duplicate": ("held", "it is not posted"),
    "possible-correction": ("held", "the earlier version stands"),
    "possible-payment": ("held", "that cost or sale may be counted twice"),
    "statements-disagree": ("held", "those rows are not posted"),
}


def coverage(connection: Connection, account: str) -> list[Covered]:
    found = []
    for accepted in acceptances.in_scope(connection, f"{BANK}{account}"):
        opening, *_, closing = accepted.summary["balances"] or (None, None)
        found.append(Covered(accepted.span, accepted.summary["states_period"], opening, closing))
    return found


def completeness(connection: Connection, settings: Settings, asked: Span = ALL_TIME) -> Completeness:
    """An open end of `asked` runs to the first or the last day that any statement covers."""
    covered = {account: coverage(connection, account) for account in settings.statement_accounts}
    spans = [statement.span for statements in covered.values() for statement in statements]
    start = asked.start if asked.start != ALL_TIME.start else min((s.start for s in spans), default=None)
    end = asked.end if asked.end != ALL_TIME.end else max((s.end for s in spans), default=None)
    period = Span(start, end) if start and end and start <= end else None
    extracted: list[str] = []
    gaps: list[Gap] = []
    for account, statements in covered.items():
        runs = merged(s.span for s in statements if s.span.overlaps(asked))
        if runs:
            proof = (
                "proved by balances"
                if all(s.opening_minor is not None for s in statements)
                else "as exported"
            )
            extracted.append(f"{account}: {_told(Span(runs[0].start, runs[-1].end))}, {proof}")
        gaps += _statement_gaps(account, statements, period)
    counts = batches.count_accepted(connection, asked)
    extracted += [f"{kind}s: {count:,}" for kind, count in sorted(counts.items()) if kind != "statement"]
    gaps += _held(connection, asked)
    gaps += _undocumented(workings.undocumented_lines(connection, asked), settings)
    complete = all(gap.is_minor for gap in gaps)
    return Completeness(start=start, end=end, complete=complete, extracted=extracted, gaps=gaps)


def _told(span: Span) -> str:
    return spell(span.start) if span.start == span.end else f"{spell(span.start)} to {spell(span.end)}"


def _statement_gaps(account: str, statements: list[Covered], period: Span | None) -> Iterator[Gap]:
    days = (
        [_told(span) for span in missing_days(statements, period)]
        if period
        else ["any day"] * (not statements)
    )
    for told in days:
        yield Gap(
            kind="statement",
            missing=f"{account}: no statement for {told}",
            impact="income, costs and VAT are understated by whatever moved on those days",
            remedy="the statement, or the bank's CSV export, for those days",
        )


def _held(connection: Connection, span: Span) -> Iterator[Gap]:
    held = [batch.filename for batch in batches.unaccepted(connection, span)]
    if held:
        more = f" and {len(held) - _MOST_NAMED:,} more" if len(held) > _MOST_NAMED else ""
        yield Gap(
            kind="held",
            missing=f"stored but not proved: {', '.join(held[:_MOST_NAMED])}{more}",
            impact="nothing in them is posted",
            remedy="answers to their queries, or better copies",
        )
    for question, _ in queries.stored(connection):
        if question.code in _HOLES and question.span.overlaps(span):
            kind, impact = _HOLES[question.code]
            yield Gap(
                kind=kind, missing=question.message, impact=impact, remedy=f"settling query {question.id}"
            )


def _undocumented(tallies: list[Undocumented], settings: Settings) -> Iterator[Gap]:
    platforms = {clearing_account(key): platform.name for key, platform in settings.platforms.items()}

    def told(some: list[Undocumented], what: str) -> str:
        count, total = sum(tally.lines for tally in some), abs(sum(tally.total_minor for tally in some))
        money = format_minor(total, settings.company.currency)
        return f"{count:,} {what}{'s' * (count != 1)} of {money}{' in all' * (count != 1)}"

    for tally in tallies:
        account = settings.chart.get(tally.account)
        if tally.account in platforms and tally.total_minor > 0:
            yield Gap(
                kind="settlement",
                missing=f"{platforms[tally.account]}: no report for {told([tally], 'payout')}",
                impact="the money waits in clearing, so sales, output VAT and fees are understated",
                remedy=f"{platforms[tally.account]}'s settlement report up to {spell(tally.last_date)}",
            )
        elif tally.account in ("net_pay", "wages"):
            yield Gap(
                kind="payslip",
                missing=f"no payslip for {told([tally], 'payment')}",
                impact="tax, National Insurance and pensions on that pay are not in the books",
                remedy=f"the payslips up to {spell(tally.last_date)}",
            )
        elif account and account.type == "expense" and account.in_vat_return and tally.total_minor < 0:
            yield Gap(
                kind="invoice",
                missing=f"{tally.account}: no invoice or receipt for {told([tally], 'payment')}",
                impact="the cost is posted in full, and no VAT is claimed",
                remedy="the invoices or receipts",
                is_minor=True,
            )
    if unexplained := [tally for tally in tallies if tally.account == SUSPENSE]:
        payees = ", ".join(tally.payee for tally in unexplained[:_MOST_NAMED])
        yield Gap(
            kind="invoice",
            missing=f"nothing explains {told(unexplained, 'bank line')}: {payees}"
            + " and others" * (len(unexplained) > _MOST_NAMED),
            impact="they are in suspense, outside income, costs and VAT",
            remedy="their invoices, or answers to their queries",
        )
