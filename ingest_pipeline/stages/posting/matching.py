"""Match bank lines to claims, for only the parties that new evidence touches."""

import json
from collections.abc import Iterable
from datetime import timedelta

from ingest_pipeline.accounting.bank.categories import MovementKey
from ingest_pipeline.accounting.matching.allocate import allocate
from ingest_pipeline.accounting.matching.directory import Directory
from ingest_pipeline.accounting.matching.questions import about_matches
from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.model.claims import REACH, Claim
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.period import Span, merged, whole_months
from ingest_pipeline.settings import Settings
from ingest_pipeline.stages.posting.bank import Banks
from ingest_pipeline.storage import matching, queries, state
from ingest_pipeline.storage.database import Connection


def disputed_claims(connection: Connection, party: str) -> list[str]:
    return json.loads(state.get(connection, f"disputed:{party}") or "[]")


class Matching:
    def __init__(self, connection: Connection, settings: Settings, decided: Decisions) -> None:
        self._connection, self._settings, self._decided = connection, settings, decided
        self.moved: set[Span] = set()  # days on which a bank line's match changed
        self.disputes_changed: set[str] = set()  # for these parties

    def run(self, banks: Banks, stale: list[Span], changed: list[Claim], parties: Iterable[str]) -> None:
        touched = {*parties, *(claim.party for claim in changed)}
        if changed or matching.has_claims(self._connection):
            reaches = banks.clipped(merged(claim.reach for claim in changed))
            for window in merged(map(whole_months, [*stale, *reaches])):
                touched |= self._find_candidates(banks, window)
        for party in sorted(touched):
            self._allocate(party)

    def _find_candidates(self, banks: Banks, window: Span) -> set[str]:
        connection = self._connection
        chosen = {
            subject: choice["match"]
            for subject, choice in self._decided.values(Topic.CATEGORY).items()
            if isinstance(choice, dict) and choice.get("match")
        }
        matched = matching.claims_keyed(connection, {key for keys in chosen.values() for key in keys})
        parties = {claim.key: claim.party for claim in matched}
        taught = {claim.key: claim.party for claim in matched if claim.kind in ("invoice", "pay")}
        aliases = {
            MovementKey.of(subject).payee: taught[keys[0]]
            for subject, keys in chosen.items()
            if keys[0] in taught
        }
        before, after = (timedelta(days) for days in REACH["invoice"])
        directory = Directory(
            matching.claims_dated(connection, Span(window.start - after, window.end + before)), aliases
        )
        touched = set()
        for account in banks.accounts:
            for span, month in account.months(window):
                found = account.placer.candidates(month, directory, parties)
                touched |= {
                    line.party for line in matching.replace_candidates(connection, account.scope, span, found)
                }
        return touched

    def _allocate(self, party: str) -> None:
        connection = self._connection
        matches = allocate(matching.claims_of(connection, party), matching.candidates_of(connection, party))
        matches.differing = [
            (claim, line)
            for claim, line in matches.differing
            if not self._decided.value(Topic.NOTED, f"payout-differs:{claim.key}")
        ]
        changed = matching.replace_allocations(connection, party, matches.allocations)
        self.moved |= {Span(allocation.date, allocation.date) for allocation in changed}
        queries.replace(connection, f"match:{party}", about_matches(matches, self._settings.company.currency))
        disputed = sorted(claim.key for claim, _ in matches.differing)
        if party.startswith(PAYOUT) and disputed != disputed_claims(connection, party):
            state.put(connection, f"disputed:{party}", json.dumps(disputed))
            self.disputes_changed.add(party)
