"""What posting a platform's reports has to ask a person."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ingest_pipeline.accounting.settlements.payouts import WholePayout
from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.accounting.settlements.repeats import Row
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.question import Question


def _span(rows: Sequence[Row]) -> Span:
    return Span(min(row.date for row in rows), max(row.date for row in rows))


def _counted(rows: Sequence[object], what: str) -> str:
    return f"{len(rows):,} {what}{'s' * (len(rows) != 1)}"


def about_rate(scope: str, name: str, rows: Sequence[Row]) -> Question:
    message = (
        f"{name}'s reports do not give the VAT in {_counted(rows, 'line')} of sales and refunds, so those "
        "are not posted. Give the rate of VAT in its prices, such as 20 or 0, or set sales_vat_rate "
        f"under [providers.{scope.removeprefix(PAYOUT)}]."
    )
    return Question(
        code="sales-vat-rate", message=message, span=_span(rows), subjects=(scope,), answers=("RATE",)
    )


def about_unexplained(subject: str, scope: str, lines: Sequence[tuple[Row, int]], currency: str) -> Question:
    rows, total = [row for row, _ in lines], format_minor(sum(amount for _, amount in lines), currency)
    message = (
        f'{rows[0].paper.filename}, line {rows[0].line.line}: nothing explains "{rows[0].text}". '
        f"In suspense: {_counted(rows, 'line')}, {total}. Name the account."
    )
    return Question(
        code="unexplained-line",
        message=message,
        span=_span(rows),
        subjects=(subject, scope),
        answers=("ACCOUNT",),
    )


def about_disagreements(disagreements: Sequence[Sequence[Row]]) -> Iterator[Question]:
    """One question for each set of reports, put to the latest of them."""
    by_reports = defaultdict(list)
    for versions in disagreements:
        by_reports[tuple(dict.fromkeys(row.paper.subject for row in versions))].append(versions)
    for subjects, found in by_reports.items():
        first, last = found[0][0], found[0][-1]
        message = (
            f"it disagrees with {first.paper.filename} about {_counted(found, 'transaction')}, starting with "
            f"{last.line.transaction_id} on line {last.line.line}. Neither version is posted. "
            "Set aside the report that is wrong."
        )
        yield last.paper.question("reports-disagree", message, "set-aside", about="=".join(subjects))


def about_total(payout: WholePayout, currency: str) -> Question:
    stated = " and as ".join(format_minor(amount, currency) for amount in sorted(payout.stated))
    message = f"payout {payout.id} is stated as {stated}"
    if payout.rows:
        total = format_minor(payout.lines_minor, currency)
        message += f", but its lines in all the reports come to {total}, so they are not posted"
    message += ". Set aside the report that is wrong."
    return payout.paper.question("reports-disagree", message, "set-aside", about=payout.key)
