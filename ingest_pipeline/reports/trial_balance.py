"""The books' own trial balance."""

from collections import Counter
from datetime import date, timedelta

from ingest_pipeline.model.period import month_of
from ingest_pipeline.model.trial_balance import TrialRow
from ingest_pipeline.reports.balances import named
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import ledger
from ingest_pipeline.storage.database import Connection


def own_rows(connection: Connection, settings: Settings, until: date) -> list[TrialRow]:
    """Income and costs are the year's so far. Earlier years' are in retained earnings."""
    company, balances = settings.company, Counter(ledger.balances(connection, until))
    for key, amount in ledger.balances(connection, settings.year_holding(until).start - timedelta(1)).items():
        if key in settings.chart and settings.chart[key].type in ("income", "expense"):
            balances.update({key: -amount, "retained_earnings": amount})
    dimensions = company.name or "Company", month_of(until), company.currency
    return [
        TrialRow(
            0,
            line.code or line.account,
            line.name,
            max(line.amount_minor, 0),
            max(-line.amount_minor, 0),
            *dimensions,
        )
        for line in sorted(named(balances.items(), settings), key=lambda line: line.code)
        if line.amount_minor
    ]
