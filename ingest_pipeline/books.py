"""One set of books, opened from its folder. Every shell is a thin layer over this class."""

import getpass
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Self, TextIO

from ingest_pipeline.extraction.passwords import Keyring, Password
from ingest_pipeline.imports import Imports
from ingest_pipeline.model.closing import Completeness, Control, EntryLine, Unpaid, VatReturn
from ingest_pipeline.model.entry import entry_id_of
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.payouts import Settlements
from ingest_pipeline.model.period import ALL_TIME, Span, between, today
from ingest_pipeline.model.query import Place
from ingest_pipeline.model.results import (
    Answer,
    Arrival,
    Balance,
    BatchSummary,
    Document,
    Exported,
    Finding,
    JournalTotals,
    OpenQuery,
    Posted,
    RunSummary,
    Trace,
)
from ingest_pipeline.model.viewing import Overview, Picture, Spot
from ingest_pipeline.reports import balances, completeness, controls, integrity, queries, trace, vat, viewing
from ingest_pipeline.reports.batches import summaries
from ingest_pipeline.reports.exports import packages, plain_text, quickbooks, xero
from ingest_pipeline.reports.exports.journal import write_journal
from ingest_pipeline.reports.exports.vat_file import write_vat
from ingest_pipeline.reports.payroll import PayYear, pay_years
from ingest_pipeline.reports.trial_balance import own_rows
from ingest_pipeline.settings import Settings, add_rule, load_settings, write_starter
from ingest_pipeline.stages import (
    adjustments,
    document_index,
    extraction_batch,
    filing,
    posted_journal,
    settlement_decomposition,
    trial_balance_staging,
    unlocking,
    validated_rows,
    waiting,
)
from ingest_pipeline.stages.adjustments import TypedLine
from ingest_pipeline.stages.answers import Answering
from ingest_pipeline.stages.posting.papers import accepted_papers
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage import archive, batches, documents, ledger
from ingest_pipeline.storage.database import Database
from ingest_pipeline.storage.files import DocumentStore
from ingest_pipeline.storage.pairing import require_pair
from ingest_pipeline.storage.paths import Label
from ingest_pipeline.storage.staging_file import write_staging
from ingest_pipeline.storage.workspace import Workspace


class Books:
    """Wherever a method takes a `period`, it is a month, YYYY-MM, and None means all of them.

    A `password` opens locked PDFs, and is forgotten when the call returns. In its place can stand a
    function that is given each locked file's name.
    """

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        settings = load_settings(self.folder)
        self._workspace = Workspace(
            self.folder, settings, DocumentStore(self.folder / "documents"), Database(self.folder)
        )
        require_pair(self._workspace)

    @classmethod
    def restore(cls, backup: Path | str, folder: Path | str) -> Self:
        archive.restore(Path(backup), Path(folder))
        return cls(folder)

    @classmethod
    def create(cls, folder: Path | str, company_name: str) -> Self:
        write_starter(Path(folder), company_name)
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workspace.database.close()

    @property
    def settings(self) -> Settings:
        return self._workspace.settings

    @property
    def imports(self) -> Imports:
        return Imports(self._workspace, self._deciding)

    def _span(self, period: str | None) -> Span | None:
        return None if period is None else self.settings.days_of(period)

    # The main job, and its stages one at a time.

    def run(
        self,
        paths: Iterable[Path | str] = (),
        *,
        account: str | None = None,
        period: str | None = None,
        progress: Progress | None = None,
        password: Password = None,
        inbox: bool = True,
    ) -> RunSummary:
        """Take in these files and the inbox, then work through the documents that touch `period`."""
        workspace, span = self._workspace, self._span(period)
        deliveries = document_index.at_paths(workspace, map(Path, paths), account)
        progress, keyring = progress or silent, Keyring(password)
        deliveries += document_index.in_inbox(workspace) if inbox else []
        arrivals = self._take_in(deliveries, progress, keyring)
        return self._work_through(arrivals, span, progress, keyring)

    def _take_in(
        self, deliveries: list[document_index.Delivery], progress: Progress, keyring: Keyring
    ) -> list[Arrival]:
        arrivals = document_index.run(self._workspace, deliveries, progress, keyring)
        for arrival in arrivals:
            if keyring and arrival.document and not arrival.is_new:
                unlocking.run(self._workspace, arrival.document.sha256, keyring)
        return arrivals

    def _work_through(
        self,
        arrivals: list[Arrival],
        span: Span | None,
        progress: Progress = silent,
        keyring: Keyring | None = None,
    ) -> RunSummary:
        workspace = self._workspace
        extraction_batch.run(workspace, span, progress, keyring)
        judged = validated_rows.run(workspace, span, progress)
        posted = posted_journal.run(workspace, progress)
        with workspace.database.read() as connection:
            shown = {batch_id: batches.get(connection, batch_id) for batch_id in judged}
            for document in (arrival.document for arrival in arrivals if arrival.document and arrival.is_new):
                shown |= {batch.id: batch for batch in batches.in_file(connection, document.sha256)}
            listed = summaries(connection, shown.values())
        return RunSummary(arrivals=arrivals, batches=listed, posted=posted, queries=self.queries())

    def index_inbox(self, *, settled_seconds: float = 0, limit: int | None = None) -> list[Arrival]:
        """Take in up to `limit` inbox files that have not changed for `settled_seconds`."""
        return document_index.run(
            self._workspace, document_index.in_inbox(self._workspace, settled_seconds)[:limit]
        )

    def extract(self, period: str | None = None) -> list[BatchSummary]:
        extraction_batch.run(self._workspace, self._span(period))
        return self.batches(period)

    def validate(self, period: str | None = None) -> list[BatchSummary]:
        validated_rows.run(self._workspace, self._span(period))
        return self.batches(period)

    def decompose(self, period: str | None = None) -> list[BatchSummary]:
        passed = settlement_decomposition.run(self._workspace, self._span(period))
        with self._workspace.database.read() as connection:
            return summaries(connection, (batches.get(connection, batch_id) for batch_id in passed))

    def stage_trial_balances(self, period: str | None = None) -> tuple[list[Path], list[str]]:
        """The staging files written, and why any trial balance was refused."""
        return trial_balance_staging.run(self._workspace, self._span(period))

    def post(self) -> Posted:
        """Bring the journal into line with everything accepted so far."""
        return posted_journal.run(self._workspace)

    def months_waiting(self) -> dict[str, str]:
        """Months with work to do, newest first, each with a token that changes with the evidence."""
        return waiting.months_waiting(self._workspace)

    # The document store.

    def add(
        self,
        file: Path | str,
        *,
        source: str | None = None,
        received_at: str | None = None,
        extracted: str | None = None,
        dry_run: bool = False,
        password: Password = None,
        **label: str | None,
    ) -> Arrival:
        """Store and index one file. `label` takes the fields of `storage.paths.Label`."""
        delivery = document_index.Delivery(Path(file), Label(**label), source, received_at, extracted)
        filing.check_delivery(delivery)
        keyring = Keyring(password)
        if dry_run:
            return document_index.run(self._workspace, [delivery], silent, keyring, dry_run=True)[0]
        [arrival] = self._take_in([delivery], silent, keyring)
        if keyring.has_password and arrival.document and arrival.is_new:  # the next run will not have it
            unlocking.run(self._workspace, arrival.document.sha256, keyring)
        return arrival

    def documents(self, period_prefix: str = "", *, sha256: str | None = None) -> list[Document]:
        with self._workspace.database.read() as connection:
            if sha256:
                return list(filter(None, [documents.find(connection, sha256)]))
            return documents.listed(connection, period_prefix)

    def open_items(self, period_prefix: str = "") -> list[Document]:
        return [d for d in self.documents(period_prefix) if not d.posted_ref and not d.superseded_by]

    def link(
        self, id_prefix: str, posted_ref: str, *, extracted: str | None = None, force: bool = False
    ) -> Document:
        document = filing.link(self._workspace, id_prefix, posted_ref, extracted, force)
        validated_rows.run(self._workspace, None, sha256=document.sha256)
        return document

    def supersede(self, old: str, new: str) -> Posted:
        """Keep the old document, reverse its entries, and post the new one if it is proved."""
        filing.supersede(self._workspace, old, new)
        return self._work_through([], None).posted

    def backup(self, out: Path | str) -> int:
        """Write one archive of everything, and say how many documents it holds."""
        return archive.back_up(self._workspace, Path(out))

    def verify(self) -> list[Finding]:
        return integrity.verify(self._workspace)

    # Queries and answers.

    def queries(self, period: str | None = None) -> list[OpenQuery]:
        with self._workspace.database.read() as connection:
            return queries.open_queries(connection, self.settings.company.currency, self._span(period))

    def resolve(
        self, target: str, answer: Answer, *, why: str = "", who: str | None = None, password: Password = None
    ) -> RunSummary:
        """Answer a query (Q…), or change an entry (JNL-…) or a document (the start of its hash).

        Where an answer is an account, `TYPE:KEY` makes a new one.
        """
        keyring = Keyring(password)
        if answer == extraction_batch.UNLOCK and not entry_id_of(target):
            return self._unlock(target, keyring)
        with self._deciding(who, why) as answering:
            connection = answering.connection
            if entry_id_of(target):
                answering.entry(target, answer)
            elif target.strip().upper().startswith("Q"):
                answering.query(queries.find(connection, self.settings.company.currency, target), answer)
            else:
                answering.document(batches.named(connection, target), answer)
        return self._work_through([], None, keyring=keyring)

    def match(
        self, ref: str, documents: Sequence[str], *, why: str = "", who: str | None = None
    ) -> RunSummary:
        """Match a bank line's entry to documents, by number or by entry. With none, it matches nothing."""
        with self._deciding(who, why) as deciding:
            adjustments.match(deciding, adjustments.bank_line(deciding, ref)[0], documents)
        return self._work_through([], None)

    def split(
        self, ref: str, parts: Sequence[TypedLine], *, why: str = "", who: str | None = None
    ) -> RunSummary:
        """Share a bank line between accounts: `[("travel", "30.00"), ("office", "12.50")]`."""
        with self._deciding(who, why) as deciding:
            adjustments.split(deciding, ref, parts)
        return self._work_through([], None)

    def journal(
        self, day: date, description: str, lines: Sequence[TypedLine], *, why: str, who: str | None = None
    ) -> RunSummary:
        """Enter a manual journal. Debits are positive."""
        with self._deciding(who, why) as deciding:
            adjustments.journal(deciding, day, description, lines)
        return self._work_through([], None)

    def open_with(self, trial_balance: Path | str, *, why: str = "", who: str | None = None) -> RunSummary:
        """Store a trial balance, and post it as the opening balances."""
        arrival = self.add(trial_balance)
        if arrival.document is None:
            raise BadInput(f"{arrival.filename}: {arrival.problem}.")
        with self._deciding(who, why) as deciding:
            adjustments.open_with(deciding, arrival.document.sha256)
        return self._work_through([arrival], None)

    def add_rule(self, match: str, account: str) -> RunSummary:
        """Add a rule to the end of ingest.toml, and post what it changes."""
        with self._workspace.database.write():
            self._workspace = replace(self._workspace, settings=add_rule(self.folder, match, account))
        return self._work_through([], None)

    def lock(self, until: date, *, why: str = "", who: str | None = None) -> None:
        """Close every day up to this one as it stands now. What comes later counts on the first open day."""
        with self._deciding(who, why) as deciding:
            adjustments.lock(deciding, until)

    @contextmanager
    def _deciding(self, who: str | None, why: str) -> Iterator[Answering]:
        workspace = self._workspace
        with workspace.database.write() as connection, ExitStack() as on_success:
            answering = Answering(
                workspace, connection, on_success, self.settings, who or getpass.getuser(), why
            )
            yield answering
        self._workspace = replace(workspace, settings=answering.settings)

    def _unlock(self, query_id: str, keyring: Keyring) -> RunSummary:
        with self._workspace.database.read() as connection:
            question = queries.find(connection, self.settings.company.currency, query_id)
            if extraction_batch.UNLOCK not in question.answers or question.batch_id is None:
                raise BadInput(f"{question.id} is not about a locked file.")
            batch = batches.get(connection, question.batch_id)
        unlocking.run(self._workspace, batch.sha256, keyring)
        if any(query.id == question.id for query in self.queries()):
            raise BadInput(f"{batch.filename} is still locked. Give the password that opens it.")
        return self._work_through([], None, keyring=keyring)

    # Reports.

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
            return pay_years(connection, accepted_papers)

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

    # Exports.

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
