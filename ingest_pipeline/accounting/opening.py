"""A trial balance as opening balances."""

import re
from collections.abc import Sequence

from ingest_pipeline.accounting.names import name_key
from ingest_pipeline.accounting.papers import Placement, Worked, netted, once_each
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.trial_balance import NO_CURRENCY, TrialBalance, TrialRow
from ingest_pipeline.settings import Settings

OPENING = "opening-trial-balance:"
BROUGHT_FORWARD = "Opening balances"  # describes its entry
NO_ROW = "none"

_ALSO_CALLED = {
    "debtors": ("Accounts Receivable", "Accounts Receivable (A/R)", "Debtors Control Account"),
    "creditors": ("Accounts Payable", "Accounts Payable (A/P)", "Creditors Control Account"),
    "vat_owed": ("VAT", "VAT Liability", "VAT Control"),
    "paye": ("PAYE", "PAYE Payable", "NIC Payable"),
    "net_pay": ("Net Wages", "Wages Payable"),
    "wages": ("Salaries", "Wages and Salaries"),
    "opening_balances": ("Opening Balance Equity", "Historical Adjustment"),
}


def _known_account(row: TrialRow, settings: Settings) -> str | None:
    """A code counts only if the settings give it, since 1200 is a bank in one chart and stock in another."""
    coded = (key for key, given in settings.accounts.items() if given.code == row.account)
    name = name_key(row.description)
    named = (
        key
        for key, account in settings.chart.items()
        if name and name in map(name_key, (key, account.name, *_ALSO_CALLED.get(key, ())))
    )
    return next(coded, None) or next(named, None)


def place_trial_balance(
    found: TrialBalance, subject: str, settings: Settings, decided: Decisions
) -> Placement:
    """It is evidence only, until a person says that it opens the books."""
    if not decided.value(Topic.OPENING, subject):
        return Placement()
    if problem := _unfit(found, settings):
        return Placement(queries=(Query("not-an-opening", f"it cannot open these books: {problem}."),))
    accounts = {row.account: _known_account(row, settings) for row in found.rows if row.net_minor}
    for bank in settings.statement_accounts:
        answer = decided.value(Topic.OPENING, f"{subject}:{bank}")
        if answer and answer != NO_ROW:
            accounts[answer] = bank
        elif not answer and bank not in accounts.values() and None in accounts.values():
            return Placement(queries=(_which_row(bank, found, accounts),), account=bank)
    return Placement(OPENING, {"accounts": accounts})


def _unfit(found: TrialBalance, settings: Settings) -> str | None:
    if found.span is None:
        return "it gives no date. Stage it with --period first"
    if len({row.entity for row in found.rows}) > 1:
        return "it is for several entities"
    others = {row.currency for row in found.rows} - {"", NO_CURRENCY, settings.company.currency}
    return f"it is in {others.pop()}" if others else None


def _which_row(bank: str, found: TrialBalance, accounts: dict[str, str | None]) -> Query:
    unknown = [row for row in found.rows if row.net_minor and not accounts[row.account]]
    likely = [
        row for row in unknown if re.search("bank|cash|card|account|saving|checking", row.description, re.I)
    ]
    listed = "; ".join(f"{row.account} {row.description}" for row in (likely or unknown)[:8])
    message = (
        f"which of its accounts is {bank!r}? Its balance must not be counted twice. "
        f"Answer with the account's code ({listed}), or {NO_ROW}."
    )
    return Query("opening-bank", message, Status.REVIEW)


def work_out(
    scope: str, papers: Sequence[Paper[TrialBalance]], settings: Settings, decided: Decisions
) -> Worked:
    worked = Worked()
    for paper in once_each(
        papers,
        worked,
        decided,
        identity=lambda _: scope,
        figures=lambda found: (found.span, frozenset((row.account, row.net_minor) for row in found.rows)),
        told=lambda found: f"an opening trial balance of {format_minor(found.total_minor, found.currency)}",
    ):
        accounts = paper.summary["accounts"]
        lines = netted(
            (accounts.get(row.account) or _own_key(row), row.net_minor) for row in paper.document.rows
        )
        if lines:
            basis = "the opening trial balance"
            worked.entries.append(
                Entry(paper.span.end, BROUGHT_FORWARD, lines, paper.acceptance_id, 0, basis)
            )
    return worked


def _own_key(row: TrialRow) -> str:
    """An account that the chart lacks keeps its own code and name."""
    words = dict.fromkeys([row.account, row.description])
    return re.sub("[^a-z0-9]+", "_", " ".join(words).lower()).strip("_")[:64] or "opening_balances"
