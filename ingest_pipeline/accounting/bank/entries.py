"""The entry for each bank line."""

from collections.abc import Iterable

from ingest_pipeline.accounting.bank.categories import UNEXPLAINED, Categoriser
from ingest_pipeline.accounting.bank.months import BankLine
from ingest_pipeline.model.entry import Entry, Line
from ingest_pipeline.model.workings import Unexplained


def bank_entries(
    account: str, bank_lines: Iterable[BankLine], categoriser: Categoriser
) -> tuple[list[Entry], list[Unexplained]]:
    """The entries, and the payees of those that had to go to suspense."""
    entries = []
    unexplained: dict[str, Unexplained] = {}
    for day, amount, acceptance_id, position, wordings in bank_lines:
        row = wordings[0]
        lines: tuple[Line, ...] = ((account, amount),)
        basis = "the bank's fee"
        if before_fee := amount - row.fee_minor:
            category = categoriser.place(day, amount, wordings)
            if isinstance(category, str):
                _, _, count, total = unexplained.get(category, (day, category, 0, 0))
                unexplained[category] = Unexplained(day, category, count + 1, total + before_fee)
                category = UNEXPLAINED
            lines += ((category.account, -before_fee),)
            basis = category.basis
        if row.fee_minor:
            lines += (("fees", -row.fee_minor),)
        entries.append(Entry(day, row.description, lines, acceptance_id, position, basis))
    return entries, list(unexplained.values())
