"""One bank account's or card's part of the journal."""

from ingest_pipeline.accounting.bank import questions
from ingest_pipeline.accounting.bank.categories import Categoriser, MovementKey, key_of
from ingest_pipeline.accounting.bank.continuity import Stated, follow
from ingest_pipeline.accounting.bank.entries import bank_entries
from ingest_pipeline.accounting.bank.months import by_month
from ingest_pipeline.accounting.bank.repeats import NEAR_DAYS, Overlaps, find_repeats
from ingest_pipeline.accounting.bank.sources import BANK, Source
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.period import Span, merged, whole_months
from ingest_pipeline.model.results import Posted
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages.progress import Progress
from ingest_pipeline.storage import (
    acceptances,
    batches,
    ledger,
    queries,
    workings,
)
from ingest_pipeline.storage.acceptances import Acceptance
from ingest_pipeline.storage.database import Connection


class BankAccount:
    def __init__(self, connection: Connection, scope: str, settings: Settings, decided: Decisions) -> None:
        self._connection, self._scope, self._settings, self._decided = connection, scope, settings, decided
        self._account = scope.removeprefix(BANK)
        self._accepted = acceptances.in_scope(connection, scope)
        self.touched: set[str] = set()  # the documents whose entries may have changed

    def post(self, stale: list[Span], progress: Progress) -> Posted:
        posted = Posted()
        # New evidence can change which row is posted a few days either side of itself.
        windows = merged(whole_months(span.widened(NEAR_DAYS)) for span in stale)
        for window in windows:
            posted += self._post_window(window, progress)
        opening = self._post_opening()
        for acceptance in self._accepted:
            if opening != Posted() or any(acceptance.span.overlaps(window) for window in windows):
                self.touched.add(acceptance.sha256)
        return posted + opening

    def movement_of(self, entry: Entry) -> MovementKey:
        window = whole_months(Span(entry.date, entry.date))
        [(_, month)] = by_month(*self._evidence(window), window.months())
        for count, line in enumerate(month.lines):
            if (line.acceptance_id, line.position) == (entry.acceptance_id, entry.position):
                return key_of(self._account, line, month.lines[:count])
        raise Refused("That entry is about to be reversed. Run the books, then try again.")

    def _evidence(self, window: Span) -> tuple[list[Source], Overlaps]:
        nearby = window.widened(NEAR_DAYS)
        sources = [self._source(found) for found in self._accepted if found.span.overlaps(nearby)]
        return sources, find_repeats(sources, self._decided.values(Topic.HELD_ROW))

    def _post_window(self, window: Span, progress: Progress) -> Posted:
        connection, scope, posted = self._connection, self._scope, Posted()
        sources, overlaps = self._evidence(window)
        categoriser = Categoriser(self._account, self._settings.rules, self._decided)
        months = window.months()
        for done, (span, month) in enumerate(by_month(sources, overlaps, months)):
            progress("posted_journal", done, len(months))
            entries, payees = bank_entries(self._account, month.lines, categoriser)
            posted += ledger.bring_into_line(connection, scope, entries, span)
            moved = month.moved_by_day()
            workings.save(connection, scope, span, moved=moved, payees=payees)
            workings.save_unposted(connection, scope, span, month.unposted)
            asked = questions.about_held(month.held, self._settings.company.currency)
            queries.replace(connection, scope, asked, span)
        return posted

    def _source(self, acceptance: Acceptance) -> Source:
        batch = batches.get(self._connection, acceptance.batch_id)
        statement = batches.load(self._connection, batch.id, acceptance.reading_sha256)
        assert isinstance(statement, Statement)
        is_proved = acceptance.summary["is_proved"]
        return Source(
            acceptance.id, batch.id, batch.subject, batch.filename, statement, batch.span, is_proved
        )

    def _post_opening(self) -> Posted:
        connection, scope = self._connection, f"opening:{self._account}"
        stated = [Stated.of(a.id, a.span, a.summary) for a in self._accepted]
        opening, breaks = follow(self._account, stated, workings.moved_by_day(connection, self._scope))
        asked = [
            questions.about_break(
                self._account,
                found,
                (self._filename(found.before.stated), self._filename(found.after.stated)),
                self._settings.company.currency,
            )
            for found in breaks
        ]
        queries.replace(connection, scope, asked)
        return ledger.bring_into_line(connection, scope, opening)

    def _filename(self, stated: Stated) -> str:
        return batches.get(
            self._connection, acceptances.get(self._connection, stated.acceptance_id).batch_id
        ).filename
