"""What can be asked of a set of books. None of it changes them."""

from datetime import date
from pathlib import Path

from ingest_pipeline.books.base import OpenFolder
from ingest_pipeline.model.closing import Completeness, Control, EntryLine, Unpaid, VatReturn
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.payouts import Settlements
from ingest_pipeline.model.period import ALL_TIME, between
from ingest_pipeline.model.query import Place
from ingest_pipeline.model.results import (
    Balance,
    BatchSummary,
    Document,
    Finding,
    JournalTotals,
    OpenQuery,
    Trace,
)
from ingest_pipeline.model.viewing import Overview, Picture, Spot
from ingest_pipeline.reports import balances, completeness, controls, integrity, queries, trace, vat, viewing
from ingest_pipeline.reports.batches import summaries
from ingest_pipeline.reports.payroll import PayYear, pay_years
from ingest_pipeline.stages import (
    settlement_decomposition,
)
from ingest_pipeline.storage import batches, documents, ledger


class Reporting(OpenFolder):
    def documents(self, period_prefix: str = "", *, sha256: str | None = None) -> list[Document]:
        with self._workspace.database.read() as connection:
            if sha256:
                return list(filter(None, [documents.find(connection, sha256)]))
            return documents.listed(connection, period_prefix)

    def open_items(self, period_prefix: str = "") -> list[Document]:
        return [d for d in self.documents(period_prefix) if not d.posted_ref and not d.superseded_by]

    def verify(self) -> list[Finding]:
        return integrity.verify(self._workspace)

    def queries(self, period: str | None = None) -> list[OpenQuery]:
        with self._workspace.database.read() as connection:
            return queries.open_queries(connection, self.settings.company.currency, self._span(period))

    def batches(self, period: str | None = None) -> list[BatchSummary]:
        with self._workspace.database.read() as connection:
            return summaries(connection, batches.current(connection, self._span(period)))

    def contract_breaches(self, period: str | None = None) -> list[str]:
        with self._workspace.database.read() as connection:
            return integrity.contract_breaches(connection, self._span(period))

    def balances(self, until: date | None = None) -> list[Balance]:
        with self._workspace.database.read() as connection:
            return balances.balances(connection, self.settings, until)

    def completeness(self, start: date | None = None, end: date | None = None) -> Completeness:
        with self._workspace.database.read() as connection:
            return completeness.completeness(connection, self.settings, between(start, end))

    def vat(self, start: date | None, end: date | None) -> VatReturn:
        with self._workspace.database.read() as connection:
            return vat.vat_return(connection, self.settings, between(start, end))

    def settlements(
        self, start: date | None = None, end: date | None = None, *, orders: Path | str | None = None
    ) -> Settlements:
        """Each payout in its parts. Given an export of `orders`, also the sales that disagree with it."""
        return settlement_decomposition.settlements(self._workspace, between(start, end), orders)

    def settlement_breaches(self) -> list[str]:
        return settlement_decomposition.breaches(self._workspace)

    def unpaid(self, until: date | None = None) -> list[Unpaid]:
        with self._workspace.database.read() as connection:
            return controls.unpaid(connection, until or date.max)

    def controls(self, until: date | None = None) -> list[Control]:
        with self._workspace.database.read() as connection:
            return controls.controls(connection, self.settings, until or date.max)

    def journal_totals(self, period: str | None = None) -> JournalTotals:
        with self._workspace.database.read() as connection:
            return ledger.totals(connection, self._span(period) or ALL_TIME)

    def payroll(self) -> list[PayYear]:
        with self._workspace.database.read() as connection:
            return pay_years(connection)

    def overview(self, last_month: str | None = None) -> Overview:
        with self._workspace.database.read() as connection:
            return viewing.overview(connection, self.settings, last_month)

    def account_lines(self, account: str, before_id: int | None, limit: int) -> list[EntryLine]:
        with self._workspace.database.read() as connection:
            return viewing.account_lines(connection, account, before_id, limit)

    def spot(self, sha256: str, part: int, place: Place, line: int | None = None) -> Spot:
        with self._workspace.database.read() as connection:
            return viewing.spot(self._workspace, connection, sha256, part, place, line)

    def picture(self, sha256: str, page: int) -> Picture:
        with self._workspace.database.read() as connection:
            return viewing.picture(self._workspace, connection, sha256, page)

    def trace(self, ref: str) -> Trace:
        with self._workspace.database.read() as connection:
            return trace.trace(self._workspace, connection, ref)

    def original(self, sha256: str) -> Path:
        """Where the stored copy of a document is."""
        found = self.documents(sha256=sha256)
        if not found or not (path := self._workspace.store.root / found[0].stored_path).is_file():
            raise BadInput("That document is not in the store.")
        return path
