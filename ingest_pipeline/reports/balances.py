"""Account balances, debit positive."""

from collections.abc import Iterable
from datetime import date

from ingest_pipeline.model.entry import Line
from ingest_pipeline.model.results import Balance
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage import ledger
from ingest_pipeline.storage.database import Connection


def named(lines: Iterable[Line], settings: Settings) -> list[Balance]:
    """An account that has since left the settings keeps its key."""
    chart = settings.chart
    return [
        Balance(key, chart[key].code, chart[key].name, amount)
        if key in chart
        else Balance(key, "", key, amount)
        for key, amount in lines
    ]


def balances(connection: Connection, settings: Settings, until: date | None) -> list[Balance]:
    found = named(ledger.balances(connection, until).items(), settings)
    return sorted((balance for balance in found if balance.amount_minor), key=lambda balance: balance.code)
