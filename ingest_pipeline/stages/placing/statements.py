"""What only the books can check of a statement: its currency, and whose it is."""

from ingest_pipeline.accounting.bank.continuity import summarise
from ingest_pipeline.accounting.bank.ownership import Ownership, belongs_with
from ingest_pipeline.accounting.bank.sources import BANK, Source
from ingest_pipeline.accounting.papers import Placement
from ingest_pipeline.model.money import exponent
from ingest_pipeline.model.query import Outcome, Query, Status, Verdict
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.stages.extraction_batch import owner_of
from ingest_pipeline.stages.placing.case import Case
from ingest_pipeline.storage import batches


def place_statement(statement: Statement, verdict: Verdict, case: Case) -> Placement:
    currency, batch = case.settings.company.currency, case.batch
    if stated := _other_currency(statement, currency):
        message = (
            f"the statement {stated} and these books are in {currency}. "
            "It is kept, and is not posted at face value."
        )
        return Placement(queries=(Query("foreign-currency", message, check="V8"),))
    owner = find_account(statement, case)
    if not owner.account:
        known = ", ".join(case.settings.statement_accounts)
        message = (
            f"{owner.doubt}. Say which account it is{f' ({known})' if known else ''}, "
            "or name a new one as bank:KEY or card:KEY."
        )
        return Placement(queries=(Query("unknown-account", message, Status.REVIEW),))
    if verdict.status is Status.BLOCKED:
        return Placement(account=owner.account)
    is_proved = Outcome.PASSED in (verdict.checks["V1"], verdict.checks["V2"])
    source = Source(0, batch.id, batch.subject, batch.filename, statement, batch.span, is_proved)
    summary = {"is_proved": is_proved, "states_period": bool(statement.period_start), **summarise(source)}
    return Placement(f"{BANK}{owner.account}", summary, (), owner.account)


def _other_currency(statement: Statement, currency: str) -> str | None:
    if statement.currency:
        return None if statement.currency == currency else f"is in {statement.currency}"
    if statement.possible_currencies and currency not in statement.possible_currencies:
        return f"is in {statement.possible_currencies[0]} or another currency with the same sign,"
    return None if exponent(None) == exponent(currency) else "names no currency"


def find_account(statement: Statement, case: Case) -> Ownership:
    batch, settings = case.batch, case.settings
    owner = owner_of(statement, batch, case.document, settings, case.decided)
    if not owner.by_layout or owner.account == batch.account:
        return owner
    placed = [other for other in batches.current(case.connection) if other.account == owner.account]
    placed.sort(key=lambda other: max(other.start - batch.end, batch.start - other.end))
    readings = (batches.load(case.connection, other.id, other.reading_sha256) for other in placed[:4])
    nearest = [reading for reading in readings if isinstance(reading, Statement)]
    if nearest and belongs_with(statement, nearest, is_only_account=len(settings.statement_accounts) == 1):
        return owner
    return Ownership(None, f"it has the layout of {owner.account!r} but does not follow on from it")
