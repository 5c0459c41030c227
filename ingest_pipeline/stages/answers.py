"""Turn a person's answer into recorded decisions, and mark what has to be worked out again."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ingest_pipeline.accounting.bank.categories import MovementKey
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.opening import NO_ROW
from ingest_pipeline.accounting.papers import replaced_in
from ingest_pipeline.accounting.trade.memory import to_remember
from ingest_pipeline.accounting.trade.placing import scope_starts
from ingest_pipeline.extraction.corrections import as_recorded, corrected
from ingest_pipeline.model.claims import NO_MATCH
from ingest_pipeline.model.decision import Topic
from ingest_pipeline.model.entry import entry_id_of
from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.invoice import Invoice
from ingest_pipeline.model.period import Span
from ingest_pipeline.model.query import Status
from ingest_pipeline.model.question import Question
from ingest_pipeline.model.results import Amendment, Answer, Correction
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.model.trial_balance import TrialBalance
from ingest_pipeline.settings import suggestion
from ingest_pipeline.stages import adjustments
from ingest_pipeline.stages.deciding import Deciding
from ingest_pipeline.storage import acceptances, batches, documents, ledger, state, workings
from ingest_pipeline.storage.batches import Batch


class Answering(Deciding):
    def query(self, question: Question, answer: Answer) -> None:
        if not isinstance(answer, str) or (answer.lower() == "set-aside" and question.batch_id):
            return self.document(self._batch(question), answer)
        is_choice = answer.lower() in question.answers
        if not is_choice and not any(offered.isupper() for offered in question.answers):
            if not question.answers:
                raise BadInput(f"{question.id} is settled by a document, not an answer: {question.message}")
            choices = ", ".join(question.answers)
            raise BadInput(f"{answer!r} does not answer {question.id}. Choose from: {choices}.")
        handle = _BY_ANSWER.get(answer.lower()) if is_choice else None
        return (handle or _BY_CODE[question.code])(self, question, answer.lower() if is_choice else answer)

    def entry(self, ref: str, answer: Answer) -> None:
        """An account moves a bank line. Anything else is about the entry's document, or its journal."""
        posting = ledger.get_live(self.connection, entry_id_of(ref) or 0)
        if posting is None or posting.entry.position is None:
            raise BadInput("Only a standing entry for a bank line or a document can be changed.")
        entry = posting.entry
        if posting.scope.startswith(BANK) and isinstance(answer, str):
            adjustments.choose(self, adjustments.bank_line(self, ref)[0], self.category(answer))
        elif entry.acceptance_id:
            acceptance = acceptances.get(self.connection, entry.acceptance_id)
            self.document(batches.get(self.connection, acceptance.batch_id), answer)
        elif answer == "set-aside":
            self.record(Topic.JOURNAL, str(entry.position), "")
            state.mark_stale(self.connection, posting.scope, Span(entry.date, entry.date))
        else:
            raise BadInput("A manual journal cannot be changed. Answer set-aside, and enter it again.")

    def document(self, batch: Batch, answer: Answer) -> None:
        """Correct it, set it aside or restore it, or give it another account."""
        if not isinstance(answer, str):
            return self._correct(batch, answer)
        if answer.lower() == "restore" and documents.get(self.connection, batch.sha256).superseded_by:
            raise BadInput(f"{batch.filename} has been superseded, and that is not undone.")
        if answer.lower() in ("set-aside", "restore"):
            self.record(Topic.SET_ASIDE, batch.subject, "as evidence only" * (answer.lower() != "restore"))
        elif batch.kind == Statement.kind:
            self.record(Topic.ACCOUNT, batch.subject, self._statement_account(answer))
        elif batch.account in ("creditors", "debtors"):
            self.record(Topic.INVOICE_ACCOUNT, batch.subject, self._invoice_account(answer))
            self._post_again(batch, batch.span)
        else:
            raise BadInput(f"{batch.filename} cannot be given an account. It can be corrected or set aside.")
        return batches.reopen(self.connection, [batch])

    def _invoice_account(self, answer: str) -> str:
        account = self.category(answer)
        if self.settings.chart[account].is_control:
            raise BadInput(f"{account!r} is cleared by other documents. Say what was bought or sold.")
        return account

    def _statement_account(self, answer: str) -> str:
        account = self._account(answer)
        if account not in (known := self.settings.statement_accounts):
            raise BadInput(
                f"{account!r} is not a bank or card account in the settings.{suggestion(account, known)} "
                f"For a new one, answer bank:{account} or card:{account}."
            )
        return account

    def _batch(self, question: Question) -> Batch:
        if question.batch_id is None:
            raise BadInput(f"{question.id} is not about one document.")
        return batches.get(self.connection, question.batch_id)

    def _post_again(self, batch: Batch, span: Span) -> None:
        if accepted := acceptances.of_batch(self.connection, batch.id):
            state.mark_stale(self.connection, accepted.scope, span)

    def _judge_held_again(self) -> None:
        """One answer can settle the same doubt about other documents."""
        for status in (Status.REVIEW, Status.BLOCKED):
            batches.reopen(self.connection, batches.current(self.connection, state=status))

    def _correct(self, batch: Batch, correction: Correction | Amendment) -> None:
        self.require_reason()
        read = batches.load(self.connection, batch.id, batch.reading_sha256)
        extraction = corrected(read, correction)
        self.record(Topic.CORRECTION, batch.subject, as_recorded(correction))
        document = documents.get(self.connection, batch.sha256)
        batches.replace(self.connection, batch, document, extraction, Hints(**batch.hints))
        if isinstance(read, Invoice) and isinstance(correction, Amendment):
            for subject, value in to_remember(read, correction.values).items():
                self.record(Topic.SENDER, subject, value)
                self._judge_held_again()

    def _accept(self, question: Question, _: str) -> None:
        self.require_reason()
        batch = self._batch(question)
        self.record(Topic.ACCEPT, f"{batch.subject}:{batch.reading_sha256}", "as read")
        batches.reopen(self.connection, [batch])

    def _settle_doubt(self, topic: Topic, subjects: tuple[str, ...], value: Any) -> None:
        for subject in subjects:
            self.record(topic, subject, value)
        self._judge_held_again()

    def _sign(self, question: Question, choice: str) -> None:
        account = self._batch(question).account or ""
        self._settle_doubt(Topic.SPENDING, (account,), choice.removeprefix("spending-"))

    def _rate(self, question: Question, answer: str) -> None:
        if not re.fullmatch(r"\d{1,7}(\.\d{1,10})?", answer, re.ASCII) or not Decimal(answer):
            raise BadInput(f"{answer!r} is not a rate. Write it like 1.2534.")
        self.require_reason("a rate is kept with its source")
        self._settle_doubt(Topic.RATE, question.subjects[1:], {"rate": answer, "source": self.why})

    def _sales_vat_rate(self, question: Question, answer: str) -> None:
        rate = answer.strip().removesuffix("%").strip()
        if not re.fullmatch(r"\d{1,2}(\.\d{1,3})?", rate, re.ASCII) or 0 < Decimal(rate) < 1:
            raise BadInput(f"{answer!r} is not a rate of VAT. Write it in per cent, like 20.")
        self._about_platform(question, rate)

    def _about_platform(self, question: Question, value: str) -> None:
        self.record(Topic.PLATFORM, question.subjects[0], value)
        state.mark_stale(self.connection, question.subjects[-1], question.span)

    def _held_row(self, question: Question, choice: str) -> None:
        for subject in question.subjects:
            self.record(Topic.HELD_ROW, subject, choice)
        self._post_again(self._batch(question), question.span)

    def _note(self, question: Question, _: str) -> None:
        self.record(Topic.NOTED, f"{question.code}:{question.subjects[0]}", question.code)
        self._post_again(self._batch(question), question.span)

    def _opening_bank(self, question: Question, code: str) -> None:
        batch = self._batch(question)
        found = batches.load(self.connection, batch.id, batch.reading_sha256)
        if isinstance(found, TrialBalance) and code not in (NO_ROW, *(row.account for row in found.rows)):
            raise BadInput(f"{batch.filename} has no account {code!r}.")
        self._settle_doubt(Topic.OPENING, (f"{batch.subject}:{batch.account}",), code)

    def _post_anyway(self, question: Question, _: str) -> None:
        self.require_reason("the bank does not prove this payout")
        self.record(Topic.NOTED, f"{question.code}:{question.subjects[0]}", question.code)
        state.mark_stale(self.connection, question.subjects[1], question.span)

    def _match(self, question: Question, answer: str) -> None:
        names = [] if answer == NO_MATCH else answer.split(",")
        adjustments.match(self, MovementKey.of(question.subjects[0]), names)

    def _replace(self, question: Question, _: str) -> None:
        subject, sha256 = replaced_in(question.subjects[0])
        old = batches.in_file(self.connection, sha256)
        if len(old) == 1:
            documents.change(self.connection, sha256, superseded_by=self._batch(question).sha256)
        self.record(Topic.SET_ASIDE, subject, "as replaced by a correction")
        batches.reopen(self.connection, old)

    def _place_payee(self, question: Question, answer: str) -> None:
        payee, account = question.subjects[0], self.category(answer)
        self.record(Topic.PAYEE, payee, {"account": account, "through": question.span.end.isoformat()})
        for scope, day in workings.where_unexplained(self.connection, payee):
            state.mark_stale(self.connection, scope, Span(day, day))
        for start in scope_starts(payee):  # the payee's invoices follow its bank lines
            state.mark_all_stale(self.connection, start)


_Handler = Callable[[Answering, Question, str], None]

_BY_ANSWER: dict[str, _Handler] = {
    "accept": Answering._accept,
    "noted": Answering._note,
    "replaces": Answering._replace,
    **dict.fromkeys(["same", "different", "post", "leave-out"], Answering._held_row),
}
_BY_CODE: dict[str, _Handler] = {
    "unknown-account": lambda it, asked, answer: it._settle_doubt(
        Topic.ACCOUNT, asked.subjects, it._statement_account(answer)
    ),
    "date-order": lambda it, asked, choice: it._settle_doubt(Topic.DATE_ORDER, asked.subjects, choice),
    "whose-invoice": lambda it, asked, choice: it._settle_doubt(Topic.SIDE, asked.subjects[1:], choice),
    "whose-payslip": lambda it, asked, choice: it._settle_doubt(Topic.SIDE, asked.subjects[1:], choice),
    "sign": Answering._sign,
    "payout-differs": Answering._post_anyway,
    "opening-bank": Answering._opening_bank,
    "which-document": Answering._match,
    "possible-payment": Answering._match,
    "exchange-rate": Answering._rate,
    "sales-vat-rate": Answering._sales_vat_rate,
    "unexplained-line": lambda it, asked, answer: it._about_platform(asked, it.category(answer)),
    "unexplained-payee": Answering._place_payee,
}
