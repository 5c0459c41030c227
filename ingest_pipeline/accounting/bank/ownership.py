"""Which of the company's accounts a statement belongs to."""

import re
from itertools import accumulate
from typing import NamedTuple

from ingest_pipeline.accounting.bank.categories import payee_in
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.statement import Statement
from ingest_pipeline.settings import Settings

_SHORTEST_IDENTIFIER = 4


class Ownership(NamedTuple):
    account: str | None
    doubt: str = ""  # why there is no account
    by_layout: bool = False  # only because an export of this shape was said to be that account's


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text.upper())


def _tail(identifier: str) -> str:
    """What follows any masking, without separators."""
    return _bare(re.split(r"[*•]+|X{2,}|\.{3,}", identifier.upper())[-1])


def _agreement(one: str, other: str) -> int:
    """How many characters agree. A number may be given alone, with its sort code, or inside an IBAN."""
    shorter, longer = sorted((_tail(one), _tail(other)), key=len)
    is_end = longer.endswith(shorter) and len(shorter) >= _SHORTEST_IDENTIFIER and shorter[-1].isdigit()
    return len(shorter) if is_end or shorter == longer else 0


def memory_of(statement: Statement, label: str | None) -> str:
    """What an answer about this statement's account should also hold for."""
    if statement.account:
        return f"number:{_tail(statement.account) or statement.account}"
    return f"label:{label}" if label else f"layout:{statement.route}:{statement.layout}"


def named_account(label: str | None, settings: Settings) -> str | None:
    """The account that a folder or flag names, by its key or its name."""
    for key in settings.statement_accounts if label else ():
        if _bare(label or "") in (_bare(key), _bare(settings.chart[key].name)):
            return key
    return None


def _by_number(statement: Statement, settings: Settings, decisions: Decisions) -> list[str]:
    if not statement.account:
        return []
    if answered := decisions.value(Topic.ACCOUNT, memory_of(statement, None)):
        return [answered]
    scores = {
        key: max((_agreement(statement.account, known) for known in given.identifiers), default=0)
        for key, given in settings.statement_accounts.items()
    }
    return [key for key, score in scores.items() if score and score == max(scores.values())]


def find_owner(
    statement: Statement, subject: str, label: str | None, settings: Settings, decisions: Decisions
) -> Ownership:
    """`label` is the inbox folder or `--account` that came with a file of one statement."""
    found = _find_owner(statement, subject, label, settings, decisions)
    if found.account and found.account not in settings.statement_accounts:
        return Ownership(None, f"it was placed in {found.account!r}, which is no longer in the settings")
    return found


def _find_owner(
    statement: Statement, subject: str, label: str | None, settings: Settings, decisions: Decisions
) -> Ownership:
    if answered := decisions.value(Topic.ACCOUNT, subject):
        return Ownership(answered)
    numbered = _by_number(statement, settings, decisions)
    named = named_account(label, settings) or decisions.value(Topic.ACCOUNT, f"label:{label}")
    if named:
        has_other_numbers = named in settings.accounts and settings.accounts[named].identifiers
        is_number = re.search(r"\d{4}", statement.account or "")
        if named not in numbered and (numbered or (is_number and has_other_numbers)):
            return Ownership(None, f"it was sent as {named!r}, but {statement.account} is not that account")
        return Ownership(named)
    if len(numbered) == 1:
        return Ownership(numbered[0])
    if statement.account:
        known = f"could be {' or '.join(numbered)}" if numbered else "is not in the settings"
        return Ownership(None, f"account {statement.account} {known}")
    if label:
        return Ownership(None, f"it was sent as {label!r}, which is not in the settings")
    answers = {decision.value for decision in decisions.history(Topic.ACCOUNT, memory_of(statement, None))}
    if len(answers) == 1:
        return Ownership(answers.pop(), by_layout=True)
    return Ownership(None, "it does not say which account it is for")


def belongs_with(statement: Statement, others: list[Statement], *, is_only_account: bool) -> bool:
    """Whether a statement with no account number fits those nearest to it in an account."""
    if any(_contradicts(statement, other) for other in others):
        return False
    if statement.balance_before_minor is not None:
        return any(_opens_within(statement, other) or _opens_within(other, statement) for other in others)
    payees = {payee_in(row) for row in statement.rows}
    familiar = payees & {payee_in(row) for other in others for row in other.rows}
    return is_only_account or len(familiar) * 2 >= len(payees)


def _opens_within(one: Statement, other: Statement) -> bool:
    """It opens on a balance that the other reaches. Any two new accounts both start from nil."""
    opening, start = one.balance_before_minor, other.balance_before_minor
    if opening is None or start is None:
        return False
    reached = accumulate((row.amount_minor or 0 for row in other.rows), initial=start)
    return opening in reached if opening else other.balance_after_minor == 0


def _contradicts(one: Statement, other: Statement) -> bool:
    """On the days that both hold whole, most of their rows differ."""
    if not (one.span and other.span):
        return False
    start, end = max(one.span.start, other.span.start), min(one.span.end, other.span.end)
    ours, theirs = (
        {(row.date, row.amount_minor) for row in side.rows if row.date and start < row.date < end}
        for side in (one, other)
    )
    return len(ours ^ theirs) > len(ours & theirs)
