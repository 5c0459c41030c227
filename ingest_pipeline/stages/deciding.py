"""One person's decision, on its way into the record."""

from dataclasses import dataclass
from typing import Any

from ingest_pipeline.model.decision import Decision, Topic
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.period import now
from ingest_pipeline.settings import Settings
from ingest_pipeline.settings.file import account_table, rule_table, settings_with
from ingest_pipeline.storage import decisions
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.workspace import Workspace


@dataclass
class Deciding:
    """Use it inside one write transaction. If all goes well, append `addition` to ingest.toml."""

    workspace: Workspace
    connection: Connection
    settings: Settings
    who: str
    why: str
    addition: str = ""

    def record(self, topic: Topic, subject: str, value: Any) -> None:
        decisions.record(self.connection, Decision(topic, subject, value, self.who, self.why, now()))

    def require_reason(self, because: str = "this overrules what was read from the document") -> None:
        if not self.why.strip():
            raise BadInput(f"Say why, for the record: {because}.")

    def category(self, answer: str) -> str:
        account = self._account(answer)
        if problem := self.settings.category_problem(account):
            raise BadInput(f"That cannot be used: {problem}.")
        return account

    def _account(self, answer: str) -> str:
        kind, _, key = answer.rpartition(":")
        if kind and key not in self.settings.chart:
            self._add_to_settings(account_table(key, kind))
        return key

    def add_rule(self, match: str, account: str) -> None:
        self._add_to_settings(rule_table(match, self.category(account)))

    def _add_to_settings(self, table: str) -> None:
        self.addition += table
        self.settings = settings_with(self.workspace.folder, self.addition)
