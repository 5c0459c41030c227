"""One set of books, opened from its folder. Every shell is a thin layer over this class."""

import getpass
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Self

from ingest_pipeline.books import running
from ingest_pipeline.books.exporting import Exporting
from ingest_pipeline.books.running import READ_AGAIN
from ingest_pipeline.extraction.passwords import Keyring, Password
from ingest_pipeline.imports import Imports
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.results import (
    Answer,
    Arrival,
    BatchSummary,
    Document,
    Posted,
    RunSummary,
)
from ingest_pipeline.reports.batches import summaries
from ingest_pipeline.settings.file import append, write_starter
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
from ingest_pipeline.stages.extraction_batch import UNLOCK
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage import archive, batches
from ingest_pipeline.storage.paths import Label


class Books(Exporting):
    """Wherever a method takes a `period`, it is a month, YYYY-MM, and None means all of them.

    A `password` opens locked PDFs, and is forgotten when the call returns. In its place can stand a
    function that is given each locked file's name.
    """

    @classmethod
    def restore(cls, backup: Path | str, folder: Path | str) -> Self:
        archive.restore(Path(backup), Path(folder))
        return cls(folder)

    @classmethod
    def create(cls, folder: Path | str, company_name: str) -> Self:
        write_starter(Path(folder), company_name)
        return cls(folder)

    @property
    def imports(self) -> Imports:
        return Imports(self._workspace, self._deciding)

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
        arrivals = running.take_in(workspace, deliveries, progress, keyring)
        return running.work_through(workspace, arrivals, span, progress, keyring)

    def in_inbox(self, settled_seconds: float = 0) -> list[Path]:
        """The inbox files that have not changed for this long."""
        return [found.path for found in document_index.in_inbox(self._workspace, settled_seconds)]

    def index_inbox(
        self, *, settled_seconds: float = 0, limit: int | None = None, only: Container[Path] | None = None
    ) -> list[Arrival]:
        """Take in up to `limit` of those files."""
        waiting = document_index.in_inbox(self._workspace, settled_seconds)
        chosen = [found for found in waiting if only is None or found.path in only]
        return document_index.run(self._workspace, chosen[:limit])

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
        [arrival] = running.take_in(self._workspace, [delivery], silent, keyring)
        if keyring.has_password and arrival.document and arrival.is_new:  # the next run will not have it
            unlocking.run(self._workspace, arrival.document.sha256, keyring)
        return arrival

    def scratch(self) -> AbstractContextManager[Path]:
        """A private folder beside the store, for files on their way in."""
        return self._workspace.store.scratch()

    def link(
        self, id_prefix: str, posted_ref: str, *, extracted: str | None = None, force: bool = False
    ) -> Document:
        document = filing.link(self._workspace, id_prefix, posted_ref, extracted, force)
        validated_rows.run(self._workspace, None, sha256=document.sha256)
        return document

    def supersede(self, old: str, new: str) -> Posted:
        """Keep the old document, reverse its entries, and post the new one if it is proved."""
        filing.supersede(self._workspace, old, new)
        return self._carry_on().posted

    # Queries and answers.

    def resolve(
        self,
        target: str,
        answer: Answer,
        *,
        why: str = "",
        who: str | None = None,
        password: Password = None,
        rule: str = "",
    ) -> RunSummary:
        """Answer a query (Q…), or change an entry (JNL-…) or a document (the start of its hash).

        Where an answer is an account, `TYPE:KEY` makes a new one, and `rule` is text that sends other
        lines there too.
        """
        keyring = Keyring(password)
        if answer == UNLOCK:
            running.unlock(self._workspace, target, keyring)
        elif answer == READ_AGAIN:
            running.read_again(self._workspace, target, keyring)
        else:
            with self._deciding(who, why) as answering:
                running.answer(answering, target, answer)
                if rule.strip():
                    answering.add_rule(rule.strip(), str(answer).strip())
        return self._carry_on(keyring)

    def match(
        self, ref: str, documents: Sequence[str], *, why: str = "", who: str | None = None
    ) -> RunSummary:
        """Match a bank line's entry to documents, by number or by entry. With none, it matches nothing."""
        with self._deciding(who, why) as deciding:
            adjustments.match(deciding, adjustments.bank_line(deciding, ref)[0], documents)
        return self._carry_on()

    def split(
        self, ref: str, parts: Sequence[TypedLine], *, why: str = "", who: str | None = None
    ) -> RunSummary:
        """Share a bank line between accounts: `[("travel", "30.00"), ("office", "12.50")]`."""
        with self._deciding(who, why) as deciding:
            adjustments.split(deciding, ref, parts)
        return self._carry_on()

    def journal(
        self, day: date, description: str, lines: Sequence[TypedLine], *, why: str, who: str | None = None
    ) -> RunSummary:
        """Enter a manual journal. Debits are positive."""
        with self._deciding(who, why) as deciding:
            adjustments.journal(deciding, day, description, lines)
        return self._carry_on()

    def open_with(self, trial_balance: Path | str, *, why: str = "", who: str | None = None) -> RunSummary:
        """Store a trial balance, and post it as the opening balances."""
        arrival = self.add(trial_balance)
        if arrival.document is None:
            raise BadInput(f"{arrival.filename}: {arrival.problem}.")
        with self._deciding(who, why) as deciding:
            adjustments.open_with(deciding, arrival.document.sha256)
        return running.work_through(self._workspace, [arrival], None)

    def add_rule(self, match: str, account: str) -> RunSummary:
        """Add a rule to the end of ingest.toml, and post what it changes."""
        with self._deciding(None, "") as deciding:
            deciding.add_rule(match, account)
        return self._carry_on()

    def lock(self, until: date, *, why: str = "", who: str | None = None) -> None:
        """Close every day up to this one as it stands now. What comes later counts on the first open day."""
        with self._deciding(who, why) as deciding:
            adjustments.lock(deciding, until)

    @contextmanager
    def _deciding(self, who: str | None, why: str) -> Iterator[Answering]:
        workspace = self._workspace
        with workspace.database.write() as connection:
            answering = Answering(workspace, connection, self.settings, who or getpass.getuser(), why)
            yield answering
            if answering.addition:
                append(self.folder, answering.addition)
        self._workspace = replace(workspace, settings=answering.settings)

    def _carry_on(self, keyring: Keyring | None = None) -> RunSummary:
        return running.work_through(self._workspace, [], None, silent, keyring)
