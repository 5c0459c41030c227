"""What a bookkeeper does unasked: match, unmatch and split bank lines, enter journals, and lock periods."""

import json
from collections.abc import Sequence
from datetime import date

from ingest_pipeline.accounting.bank.categories import MovementKey
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.manual import MANUAL
from ingest_pipeline.accounting.matching.questions import told_claim
from ingest_pipeline.accounting.vat import LOCKED_TYPES
from ingest_pipeline.model.claims import Claim
from ingest_pipeline.model.decision import Topic
from ingest_pipeline.model.entry import Line, entry_id_of
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.money import format_minor, typed_amount
from ingest_pipeline.model.period import Span, spell, today
from ingest_pipeline.model.trial_balance import TrialBalance
from ingest_pipeline.stages.deciding import Deciding
from ingest_pipeline.stages.posting.bank import BankAccount
from ingest_pipeline.storage import batches, decisions, ledger, matching, state

# An account's key, and an amount as a person types it.
TypedLine = tuple[str, str]


def bank_line(deciding: Deciding, ref: str) -> tuple[MovementKey, int]:
    """The movement behind an entry, and its amount before any fee."""
    posting = ledger.get_live(deciding.connection, entry_id_of(ref) or 0)
    if posting is None or not posting.scope.startswith(BANK):
        raise BadInput(f"{ref} is not a standing entry for a bank line.")
    decided = decisions.load(deciding.connection)
    return BankAccount(deciding.connection, posting.scope, deciding.settings, decided).movement_of(
        posting.entry
    )


def choose(deciding: Deciding, movement: MovementKey, choice: object) -> None:
    """The latest choice for a line stands, whether it is an account, a split or a match."""
    deciding.record(Topic.CATEGORY, movement.subject, choice)
    state.mark_all_stale(deciding.connection, BANK)  # it may teach something about the payee's other lines


def match(deciding: Deciding, movement: MovementKey, names: Sequence[str]) -> None:
    """With no names, the line is to match nothing."""
    claims = [_claim(deciding, name.strip(), movement) for name in names]
    if len({claim.party for claim in claims}) > 1:
        raise BadInput(
            "Those documents belong to different parties. Split the line between accounts instead."
        )
    if claims and sum(claim.amount_minor for claim in claims) * movement.amount_minor <= 0:
        raise BadInput("The money on that line goes the wrong way to settle those documents.")
    choose(deciding, movement, {"match": list(dict.fromkeys(claim.key for claim in claims))})


def _claim(deciding: Deciding, name: str, movement: MovementKey) -> Claim:
    posting = ledger.get_live(deciding.connection, entry_id_of(name) or 0)
    if posting and posting.entry.acceptance_id:
        found = matching.claims_from(deciding.connection, posting.entry.acceptance_id)
    else:
        found = matching.claims_called(deciding.connection, name)
    if not found:
        raise BadInput(
            f"No invoice, receipt, payslip or payout is called {name!r}. `report unpaid` lists them."
        )
    found = [claim for claim in found if claim.amount_minor == movement.amount_minor] or found
    if len(found) > 1:
        listed = "; ".join(told_claim(claim, deciding.settings.company.currency) for claim in found[:5])
        raise BadInput(f"{name!r} could be any of: {listed}. Name its entry (JNL-…) instead.")
    return found[0]


def _lines(deciding: Deciding, typed: Sequence[TypedLine]) -> list[Line]:
    currency = deciding.settings.company.currency
    lines = [(deciding.category(account), typed_amount(amount, currency)) for account, amount in typed]
    if len(lines) < 2 or not all(amount for _, amount in lines):
        raise BadInput("Give at least two lines, none of them zero.")
    return lines


def split(deciding: Deciding, ref: str, typed: Sequence[TypedLine]) -> None:
    """Amounts are parts of the line, so they are positive whichever way the money went."""
    movement, amount = bank_line(deciding, ref)
    parts = _lines(deciding, typed)
    if (total := sum(part for _, part in parts)) != abs(amount):
        figures = (
            format_minor(figure, deciding.settings.company.currency) for figure in (total, abs(amount))
        )
        raise BadInput("The parts come to {}, and the line is {}.".format(*figures))
    choose(
        deciding, movement, {"split": [(account, part if amount > 0 else -part) for account, part in parts]}
    )


def journal(deciding: Deciding, day: date, description: str, typed: Sequence[TypedLine]) -> None:
    deciding.require_reason("a manual journal has no document behind it")
    lines = _lines(deciding, typed)
    if difference := sum(amount for _, amount in lines):
        excess = format_minor(abs(difference), deciding.settings.company.currency)
        raise BadInput(
            f"The journal does not balance: {'debits' if difference > 0 else 'credits'} are {excess} more."
        )
    number = len(decisions.load(deciding.connection).values(Topic.JOURNAL)) + 1
    deciding.record(
        Topic.JOURNAL, str(number), {"date": day.isoformat(), "description": description, "lines": lines}
    )
    state.mark_stale(deciding.connection, MANUAL, Span(day, day))


def lock(deciding: Deciding, until: date) -> None:
    if until >= today():
        raise BadInput(f"A period cannot be locked until it is over, and {spell(until)} has not passed.")
    if (locked := decisions.locked_until(deciding.connection)) and until < locked:
        raise Refused(f"The books are already locked up to {spell(locked)}, and a lock is never lifted.")
    deciding.record(Topic.LOCK, until.isoformat(), f"up to {spell(until)}")
    # An account's type decides its VAT box, and the settings could change it later.
    types = {key: account.type for key, account in deciding.settings.chart.items()}
    earlier = json.loads(state.get(deciding.connection, LOCKED_TYPES) or "{}")
    state.put(deciding.connection, LOCKED_TYPES, json.dumps(types | earlier))


def open_with(deciding: Deciding, sha256: str) -> None:
    found = batches.in_file(deciding.connection, sha256)
    if [batch.kind for batch in found] != [TrialBalance.kind]:
        raise BadInput("That file is not one trial balance.")
    deciding.record(Topic.OPENING, found[0].subject, "as the opening balances")
    batches.reopen(deciding.connection, found)
