"""What is unpaid, and each control account beside its evidence."""

from collections import Counter
from datetime import date, timedelta

from ingest_pipeline.accounting import payroll
from ingest_pipeline.accounting.bank.categories import SUSPENSE
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.settlements.payouts import whole_payouts
from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.accounting.settlements.repeats import merge
from ingest_pipeline.model.closing import Control, Unpaid
from ingest_pipeline.model.period import Span, spell, whole_months
from ingest_pipeline.platforms import clearing_account
from ingest_pipeline.reports.completeness import coverage
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import acceptances, ledger, matching
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.papers import accepted_papers

_EVIDENCE = {
    "creditors": "unpaid purchases",
    "debtors": "unpaid sales invoices",
    "net_pay": "unpaid payslips",
}


def unpaid(connection: Connection, until: date) -> list[Unpaid]:
    return [
        Unpaid(
            account=claim.account,
            kind=claim.kind,
            name=claim.name,
            label=claim.label,
            date=claim.date,
            due=claim.due,
            amount_minor=claim.amount_minor,
            outstanding_minor=left,
        )
        for claim, left in matching.outstanding(connection, until)
    ]


def controls(connection: Connection, settings: Settings, until: date) -> list[Control]:
    balances = Counter(ledger.balances(connection, until))
    owed = Counter[str]()
    for item in unpaid(connection, until):
        owed[item.account] += item.outstanding_minor
    expected = {key: (owed[key], _EVIDENCE.get(key, "payouts not yet banked")) for key in {*owed, *_EVIDENCE}}
    expected |= {
        key: (0, "payouts not yet banked") for key in balances.keys() - owed if key.endswith("_clearing")
    }
    for key, held in _not_paid_out(connection, until).items():
        # Unless the bank has had it already, in a payout that no report names.
        if held > 0 and balances[key] != owed[key]:
            expected[key] = (owed[key] + held, "sales not yet paid out or banked")
    expected |= {"transfers": (0, "every leg has its partner"), SUSPENSE: (0, "every line is explained")}
    expected |= _latest_payroll(connection, until)
    found = [
        Control(account=key, ledger_minor=balances[key], evidence_minor=amount, evidence=evidence)
        for key, (amount, evidence) in sorted(expected.items())
        if balances[key] or amount
    ]
    banks = (_bank(connection, account, until) for account in settings.statement_accounts)
    return [*filter(None, banks), *found]


def _not_paid_out(connection: Connection, until: date) -> dict[str, int]:
    """What each platform still holds, by its own reports."""
    held = {}
    for scope in acceptances.scopes(connection, PAYOUT):
        papers = accepted_papers(connection, scope)
        rows = merge(papers).rows
        parts = (each for row in rows if row.date <= until for each in row.line.parts.items())
        paid = sum(payout.amount_minor for payout in whole_payouts(papers, rows) if payout.date <= until)
        taken = sum(amount for part, amount in parts if part != "payout")
        held[clearing_account(scope.removeprefix(PAYOUT))] = taken - paid
    return held


def _bank(connection: Connection, account: str, until: date) -> Control | None:
    stated = [s for s in coverage(connection, account) if s.span.end <= until and s.closing_minor is not None]
    if not stated:
        return None
    end, closing = max((statement.span.end, statement.closing_minor or 0) for statement in stated)
    balance = ledger.balances(connection, end).get(account, 0)
    return Control(
        account=account, ledger_minor=balance, evidence_minor=closing, evidence=f"statement to {spell(end)}"
    )


def _latest_payroll(connection: Connection, until: date) -> dict[str, tuple[int, str]]:
    """HMRC and the pension provider are paid a month behind."""
    days = [found.end for found in acceptances.in_scope(connection, payroll.OWN) if found.end <= until]
    if not days:
        return {}
    month = Span(whole_months(Span(max(days), max(days))).start, max(days))
    lines = [line for posting in ledger.live(connection, payroll.OWN, month) for line in posting.entry.lines]
    if (month_end := whole_months(month).end) < until:
        since = ledger.booked(connection, Span(month_end + timedelta(1), until))
        lines += [line for posting in since if posting.scope.startswith(BANK) for line in posting.entry.lines]
    evidence = f"payslips for {month.start:%B %Y}, less payments since"
    return {
        key: (sum(amount for account, amount in lines if account == key), evidence)
        for key in ("paye", "pension")
    }
