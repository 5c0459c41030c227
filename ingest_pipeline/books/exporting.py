"""The books as files for other programs, and for safe keeping."""

from datetime import date
from pathlib import Path
from typing import TextIO

from ingest_pipeline.books.reporting import Reporting
from ingest_pipeline.model.period import between, today
from ingest_pipeline.model.results import (
    Exported,
)
from ingest_pipeline.reports.exports import packages, plain_text, quickbooks, xero
from ingest_pipeline.reports.exports.journal import write_journal
from ingest_pipeline.reports.exports.vat_file import write_vat
from ingest_pipeline.reports.trial_balance import own_rows
from ingest_pipeline.storage import archive, ledger
from ingest_pipeline.storage.staging_file import write_staging


class Exporting(Reporting):
    def export_journal(self, out: TextIO, start: date | None = None, end: date | None = None) -> None:
        with self._workspace.database.read() as connection:
            write_journal(connection, self.settings, out, between(start, end))

    def export_hledger(self, out: TextIO) -> None:
        with self._workspace.database.read() as connection:
            plain_text.write_hledger(connection, self.settings, out)

    def export_beancount(self, out: TextIO) -> None:
        with self._workspace.database.read() as connection:
            plain_text.write_beancount(connection, self.settings, out)

    def export_trial_balance(self, out: TextIO, until: date | None = None) -> None:
        with self._workspace.database.read() as connection:
            write_staging(
                own_rows(connection, self.settings, until or ledger.dates(connection)[1] or today()), out
            )

    def export_vat(self, out: TextIO, start: date, end: date) -> None:
        write_vat(self.vat(start, end), out)

    def export_package(
        self,
        package: str,
        out: Path,
        start: date | None = None,
        end: date | None = None,
        *,
        everything: bool = False,
    ) -> Exported:
        """Files for `xero` or `quickbooks`, holding what it has not been sent yet."""
        route = {"xero": xero.route, "quickbooks": quickbooks.route}[package]
        return packages.export(
            self._workspace, package, route, out, between(start, end), everything=everything
        )

    def export_audit_pack(self, out: Path, start: date | None = None, end: date | None = None) -> Exported:
        from ingest_pipeline.reports.exports.audit_pack import write_audit_pack

        return write_audit_pack(self._workspace, between(start, end), out)

    def backup(self, out: Path | str) -> int:
        """Write one archive of everything, and say how many documents it holds."""
        return archive.back_up(self._workspace, Path(out))
