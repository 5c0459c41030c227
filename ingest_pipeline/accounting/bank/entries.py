"""The entry for each bank line."""

from collections.abc import Iterable

from ingest_pipeline.accounting.bank.months import BankLine
from ingest_pipeline.accounting.rules import Category
from ingest_pipeline.model.entry import Entry, Line
from ingest_pipeline.model.workings import Undocumented


def bank_entries(
    account: str, placed: Iterable[tuple[BankLine, Category]]
) -> tuple[list[Entry], list[Undocumented]]:
    """The entries, and a tally of the lines that have no document behind them."""
    entries = []
    tallies: dict[tuple[str, str, bool], list[BankLine]] = {}
    for line, category in placed:
        day, amount, acceptance_id, position, wordings = line
        fee = wordings[0].fee_minor
        lines: tuple[Line, ...] = ((account, amount),)
        if category.parts:
            lines += tuple((other, -part) for other, part in category.parts)
        elif amount != fee:
            lines += ((category.account, fee - amount),)
            tallies.setdefault((category.account, category.payee, amount > 0), []).append(line)
        if fee:
            lines += (("fees", -fee),)
        entries.append(Entry(day, wordings[0].description, lines, acceptance_id, position, category.basis))
    return entries, [
        Undocumented(alike[-1].date, other, payee, len(alike), sum(line.before_fee_minor for line in alike))
        for (other, payee, _), alike in tallies.items()
    ]
