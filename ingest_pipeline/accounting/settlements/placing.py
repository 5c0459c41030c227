"""Each platform's reports are posted together."""

from ingest_pipeline.accounting.papers import Placement
from ingest_pipeline.model.query import Query
from ingest_pipeline.model.settlement import Settlement
from ingest_pipeline.platforms import clearing_account
from ingest_pipeline.settings import Settings

PAYOUT = "payout:"


def place_settlement(report: Settlement, settings: Settings) -> Placement:
    currency = settings.company.currency
    possible = (report.currency,) if report.currency else report.possible_currencies
    if possible and currency not in possible:
        stated = report.currency or f"{possible[0]} or another currency with the same sign,"
        message = (
            f"the report is in {stated} and these books are in {currency}, so it is not posted. "
            f"Send the report in {currency}, or set this aside and enter its figures as a journal."
        )
        return Placement(queries=(Query("currency", message, check="V8"),))
    return Placement(PAYOUT + report.provider, account=clearing_account(report.provider))
