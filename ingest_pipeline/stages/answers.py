"""Turn a person's answer into recorded decisions, and mark what has to be worked out again."""

from dataclasses import dataclass
from typing import Any

from ingest_pipeline.extraction.corrections import as_recorded, corrected
from ingest_pipeline.model.decision import Decision, Topic
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.period import Span, now
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.results import Correction
from ingest_pipeline.settings import Settings, suggestion
from ingest_pipeline.stages.posted_journal import BankAccount
from ingest_pipeline.stages.validated_rows import BANK
from ingest_pipeline.storage import batches, decisions, documents, ledger, state, workings
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection


@dataclass(frozen=True)
class Answering:
    connection: Connection
    settings: Settings
    who: str
    why: str

    def query(self, question: Question, answer: str | Correction) -> None:
        if isinstance(answer, Correction):
            self._correct(self._batch(question), answer)
        elif answer.lower() in question.answers:
            self._choose(question, answer.lower())
        elif question.code == "unknown-account":
            self._place_statement(question, answer)
        elif question.code == "unexplained-payee":
            self._place_payee(question, answer)
        elif question.answers:
            raise BadInput(
                f"{answer!r} does not answer {question.id}. Choose from: {', '.join(question.answers)}."
            )
        else:
            raise BadInput(f"{question.id} is settled by a document, not by an answer: {question.message}")

    def entry(self, entry_id: int, account: str) -> None:
        """Move one bank line to another account."""
        self._require_category(account)
        posting = ledger.get_live(self.connection, entry_id)
        if posting is None or not posting.scope.startswith(BANK):
            raise BadInput("Only a standing entry for a bank line can be given another account.")
        bank = BankAccount(self.connection, posting.scope, self.settings, decisions.load(self.connection))
        self._record(Topic.CATEGORY, bank.movement_of(posting.entry).subject, account)
        state.mark_all_stale(self.connection)  # the payee's default may move, in any account

    def _record(self, topic: Topic, subject: str, value: Any) -> None:
        decisions.record(self.connection, Decision(topic, subject, value, self.who, self.why, now()))

    def _batch(self, question: Question) -> Batch:
        if question.batch_id is None:
            raise BadInput(f"{question.id} is not about one document.")
        return batches.get(self.connection, question.batch_id)

    def _require_reason(self) -> None:
        if not self.why.strip():
            raise BadInput("Say why, for the record: this overrules what was read from the document.")

    def _require_category(self, account: str) -> None:
        if problem := self.settings.category_problem(account):
            raise BadInput(f"That cannot be used: {problem}.")

    def _choose(self, question: Question, choice: str) -> None:
        batch = self._batch(question)
        reopened = [batch]
        if choice == "set-aside":
            self._record(Topic.SET_ASIDE, batch.subject, "as evidence only")
        elif choice == "accept":
            self._require_reason()
            self._record(Topic.ACCEPT, f"{batch.subject}:{batch.reading_sha256}", "as read")
        elif question.code == "date-order":
            self._record(Topic.DATE_ORDER, batch.subject, choice)
        elif question.code == "sign":
            self._record(Topic.SPENDING, batch.account or "", choice.removeprefix("spending-"))
            reopened += self._in_review()
        else:
            for subject in question.subjects:
                self._record(Topic.HELD_ROW, subject, choice)
            state.mark_stale(self.connection, f"{BANK}{batch.account}", question.span)
            reopened = []
        batches.reopen(self.connection, reopened)

    def _in_review(self) -> list[Batch]:
        held = (batches.current(self.connection, state=status) for status in (Status.REVIEW, Status.BLOCKED))
        return [batch for group in held for batch in group]

    def _place_statement(self, question: Question, account: str) -> None:
        known = self.settings.statement_accounts
        if account not in known:
            raise BadInput(
                f"{account!r} is not a bank or card account in the settings.{suggestion(account, known)} "
                f"For a new one, answer bank:{account} or card:{account}."
            )
        for subject in question.subjects:
            self._record(Topic.ACCOUNT, subject, account)
        batches.reopen(self.connection, self._in_review())

    def _place_payee(self, question: Question, account: str) -> None:
        self._require_category(account)
        payee = question.subjects[0]
        self._record(Topic.PAYEE, payee, {"account": account, "through": question.span.end.isoformat()})
        for scope, day in workings.where_unexplained(self.connection, payee):
            state.mark_stale(self.connection, scope, Span(day, day))

    def _correct(self, batch: Batch, correction: Correction) -> None:
        self._require_reason()
        extraction = corrected(batches.load(self.connection, batch.id, batch.reading_sha256), correction)
        self._record(Topic.CORRECTION, batch.subject, as_recorded(correction))
        document = documents.get(self.connection, batch.sha256)
        batches.replace(self.connection, batch, document, extraction, Hints(**batch.hints))
