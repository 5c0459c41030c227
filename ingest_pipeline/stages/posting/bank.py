"""The bank accounts' and cards' part of the journal."""

from collections.abc import Iterable, Iterator

from ingest_pipeline.accounting.bank import questions
from ingest_pipeline.accounting.bank.categories import MovementKey, keys_of
from ingest_pipeline.accounting.bank.continuity import Stated, follow
from ingest_pipeline.accounting.bank.entries import bank_entries
from ingest_pipeline.accounting.bank.months import Month, by_month
from ingest_pipeline.accounting.bank.placing import PartlyPlaced, Placer
from ingest_pipeline.accounting.bank.repeats import NEAR_DAYS, find_repeats
from ingest_pipeline.accounting.bank.sources import BANK, Source
from ingest_pipeline.accounting.matching.transfers import DAYS_APART, Leg, find_transfers
from ingest_pipeline.accounting.opening import OPENING
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import BANK_OPENING, Entry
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
    matching,
    queries,
    workings,
)
from ingest_pipeline.storage.acceptances import Acceptance
from ingest_pipeline.storage.database import Connection


class Banks:
    """Accounts are posted side by side, a month at a time, because a transfer has a leg in two of them."""

    def __init__(self, connection: Connection, settings: Settings, decided: Decisions) -> None:
        self._connection = connection
        self.accounts = [
            BankAccount(connection, scope, settings, decided)
            for scope in acceptances.scopes(connection, BANK)
        ]
        self._is_several = len(self.accounts) > 1

    def windows(self, stale: Iterable[Span]) -> list[Span]:
        """New evidence can change how lines are posted a few days either side of itself."""
        margin = NEAR_DAYS + (2 * DAYS_APART if self._is_several else 0)
        return merged(whole_months(span.widened(margin)) for span in stale)

    def clipped(self, spans: list[Span]) -> list[Span]:
        """The parts of these spans that some statement covers."""
        covered = merged(found.span for account in self.accounts for found in account.accepted)
        return [
            Span(max(a.start, b.start), min(a.end, b.end)) for a in spans for b in covered if a.overlaps(b)
        ]

    def post(self, windows: list[Span], progress: Progress) -> tuple[Posted, set[str]]:
        """What was posted, and the documents whose entries may have changed."""
        posted, touched = Posted(), set()
        for window in windows:
            posted += self._post_window(window, progress)
        for account in self.accounts:
            opening = account.post_opening()
            posted += opening
            touched |= {
                found.sha256
                for found in account.accepted
                if opening != Posted() or any(found.span.overlaps(window) for window in windows)
            }
        return posted, touched

    def _post_window(self, window: Span, progress: Progress) -> Posted:
        posted, total = Posted(), len(window.months())
        wider = whole_months(window.widened(1))
        months = zip(
            *(account.partly_placed(wider if self._is_several else window) for account in self.accounts),
            strict=True,
        )
        for done, (nearby, current) in enumerate(
            _with_neighbours(months) if self._is_several else ((m, m) for m in months)
        ):
            progress("posted_journal", done, total)
            transfers = find_transfers(leg for _, placed in nearby for leg in placed.legs.values())
            for account, (span, placed) in zip(self.accounts, current, strict=True):
                posted += account.post_month(span, placed, transfers)
        return posted


Months = tuple[tuple[Span, PartlyPlaced], ...]  # one month, in each account


def _with_neighbours(months: Iterator[Months]) -> Iterator[tuple[Months, Months]]:
    before, current = next(months), next(months)
    for after in months:
        yield before + current + after, current
        before, current = current, after


class BankAccount:
    def __init__(self, connection: Connection, scope: str, settings: Settings, decided: Decisions) -> None:
        self._connection, self.scope, self._settings, self._decided = connection, scope, settings, decided
        self._account = scope.removeprefix(BANK)
        self.accepted = acceptances.in_scope(connection, scope)
        self.placer = Placer(self._account, settings, decided)

    def months(self, window: Span) -> Iterator[tuple[Span, Month]]:
        nearby = window.widened(NEAR_DAYS)
        sources = [self._source(found) for found in self.accepted if found.span.overlaps(nearby)]
        return by_month(sources, find_repeats(sources, self._decided.values(Topic.HELD_ROW)), window.months())

    def partly_placed(self, window: Span) -> Iterator[tuple[Span, PartlyPlaced]]:
        for span, month in self.months(window):
            allocations = matching.allocations_in(self._connection, self.scope, span) if month.lines else []
            yield span, self.placer.begin(month, allocations)

    def post_month(self, span: Span, placed: PartlyPlaced, transfers: set[Leg]) -> Posted:
        connection, scope, month = self._connection, self.scope, placed.month
        entries, tallies = bank_entries(self._account, self.placer.finish(placed, transfers))
        workings.save(connection, scope, span, moved=month.moved_by_day(), tallies=tallies)
        workings.save_unposted(connection, scope, span, month.unposted)
        queries.replace(
            connection, scope, questions.about_held(month.held, self._settings.company.currency), span
        )
        return ledger.bring_into_line(connection, scope, entries, span)

    def movement_of(self, entry: Entry) -> tuple[MovementKey, int]:
        """What a decision about this entry's line is recorded against, and its amount before any fee."""
        [(_, month)] = self.months(whole_months(Span(entry.date, entry.date)))
        for index, line in enumerate(month.lines):
            if (line.acceptance_id, line.position) == (entry.acceptance_id, entry.position):
                return keys_of(self._account, month.lines, [index])[index], line.before_fee_minor
        raise Refused("That entry is about to be reversed. Run the books, then try again.")

    def _source(self, acceptance: Acceptance) -> Source:
        batch = batches.get(self._connection, acceptance.batch_id)
        statement = batches.load(self._connection, batch.id, acceptance.reading_sha256)
        assert isinstance(statement, Statement)
        is_proved = acceptance.summary["is_proved"]
        return Source(
            acceptance.id, batch.id, batch.subject, batch.filename, statement, batch.span, is_proved
        )

    def post_opening(self) -> Posted:
        connection, scope = self._connection, BANK_OPENING + self._account
        stated = [Stated.of(a.id, a.span, a.summary) for a in self.accepted]
        brought = [posting.entry for posting in ledger.live(connection, OPENING)]
        amount = sum(
            amount for entry in brought for account, amount in entry.lines if account == self._account
        )
        opening, breaks = follow(self._account, stated, workings.moved_by_day(connection, self.scope), amount)
        asked = [
            questions.about_break(
                self._account,
                found,
                (self._filename(found.before.stated), self._filename(found.after.stated)),
                self._settings.company.currency,
            )
            for found in breaks
        ]
        if brought and opening:
            asked.append(
                questions.about_opening(self._account, amount, opening[0], self._settings.company.currency)
            )
        queries.replace(connection, scope, asked)
        return ledger.bring_into_line(connection, scope, opening)

    def _filename(self, stated: Stated) -> str:
        return batches.get(
            self._connection, acceptances.get(self._connection, stated.acceptance_id).batch_id
        ).filename
