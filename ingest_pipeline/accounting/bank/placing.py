"""Where each of a month's bank lines goes. The first of these that has an answer decides:

a person's choice, a match with a document, a rule, a platform's name, a transfer, the payee's history.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ingest_pipeline.accounting import payroll
from ingest_pipeline.accounting.bank.categories import Categoriser, keys_of
from ingest_pipeline.accounting.bank.months import BankLine, Month
from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.matching.directory import Directory, says_wages
from ingest_pipeline.accounting.matching.transfers import TRANSFERS, Leg, Wording
from ingest_pipeline.accounting.papers import netted
from ingest_pipeline.accounting.rules import CHOSEN, Category
from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.model.claims import NO_MATCH, RECEIPTS, Allocation, Candidate, Naming
from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.entry import Line
from ingest_pipeline.platforms import clearing_account, payout_finder
from ingest_pipeline.settings import Settings

_TRANSFER = Category(TRANSFERS, "a transfer between own accounts")
_FEE = Category("fees", "the bank's fee")


@dataclass
class PartlyPlaced:
    """A month whose transfers cannot be told until the next month's lines are known."""

    month: Month
    categories: list[Category | None]
    legs: dict[int, Leg] = field(default_factory=dict)


class Placer:
    def __init__(self, account: str, settings: Settings, decided: Decisions) -> None:
        self._account, self._chart = account, settings.chart
        self._categoriser = Categoriser(account, settings.rules, decided)
        is_known = account in settings.statement_accounts
        has_others = is_known and (
            len(settings.statement_accounts) > 1 or self._chart[account].type == "card"
        )
        self._wording = Wording(account, settings) if has_others else None
        is_bank = is_known and self._chart[account].type == "bank"
        self._platform_in = payout_finder(settings.platforms if is_bank else {})

    def candidates(self, month: Month, directory: Directory, parties: Mapping[str, str]) -> list[Candidate]:
        """`parties` gives the party of each claim that a person has matched a line to."""
        chosen = self._categoriser.chosen(month.lines)
        found = {}
        for index, line in enumerate(month.lines):
            if index in chosen:
                keys = chosen[index].get("match", []) if isinstance(chosen[index], dict) else []
                if party := next((parties[key] for key in keys if key in parties), None):
                    found[index] = party, Naming.FULLY, "\n".join(keys)
                elif chosen[index] == {"match": []} and (whose := self._whose(line, directory)):
                    found[index] = *whose, NO_MATCH
            elif platform := self._platform(line, self._categoriser.by_rule(line)):
                found[index] = PAYOUT + platform, Naming.FULLY, ""
            elif whose := self._whose(line, directory):
                found[index] = *whose, ""
        keys_at = keys_of(self._account, month.lines, found)
        return [
            Candidate(
                f"{BANK}{self._account}",
                line.date,
                line.acceptance_id,
                line.position,
                party,
                line.before_fee_minor,
                line.text,
                keys_at[index].subject,
                int(naming),
                self._categoriser.usual_account(line) is not None,
                claim_keys,
            )
            for index, (party, naming, claim_keys) in found.items()
            if (line := month.lines[index]).before_fee_minor
        ]

    def _whose(self, line: BankLine, directory: Directory) -> tuple[str, Naming] | None:
        seen = line.date, line.before_fee_minor, line.text
        if whose := directory.party_of(*seen):
            party, naming = whose
            # A dividend or a loan bears the name too, and only the exact amount makes it a payment.
            is_other = naming == Naming.FULLY and self._is_trade(line, party) is False
            return party, Naming.LOOSELY if is_other else naming
        whose = directory.suspected(*seen)
        return whose if whose and self._is_trade(line, whose[0]) else None

    def _is_trade(self, line: BankLine, party: str) -> bool | None:
        """Whether a rule or its history makes it a cost or sale like the party's. None if neither does."""
        if (key := self._categoriser.usual_account(line)) is None:
            return None
        is_alike = party != payroll.OWN or key == "wages" or says_wages(line.text)
        return is_alike and key in self._chart and self._chart[key].takes_invoices

    def _platform(self, line: BankLine, ruled: Category | None) -> str | None:
        """A platform's payout is never sales, whatever a rule says."""
        if line.amount_minor < 0 or (ruled and self._chart[ruled.account].type != "income"):
            return None
        return self._platform_in(line.text)

    def begin(self, month: Month, allocations: Iterable[Allocation]) -> PartlyPlaced:
        matched = defaultdict(list)
        for allocation in allocations:
            matched[allocation.acceptance_id, allocation.position].append(allocation)
        chosen = self._categoriser.chosen(month.lines)
        placed = PartlyPlaced(month, [])
        for index, line in enumerate(month.lines):
            category = _as_chosen(chosen[index]) if index in chosen else None
            if matched and not category and (parts := matched.get((line.acceptance_id, line.position))):
                category = Category("", parts[0].basis, netted(self._part(line, p) for p in parts))
            category = category or self._by_wording(line)
            placed.categories.append(category)
            is_ruled = category is not None and category.account == TRANSFERS
            if self._wording and (is_ruled or not (category or index in chosen)):
                placed.legs[index] = self._wording.leg(
                    line.date, line.amount_minor, line.text, is_ruled=is_ruled
                )
        return placed

    def _part(self, line: BankLine, part: Allocation) -> Line:
        """What is paid beyond a receipt, such as a tip, is a cost: a till keeps no account."""
        is_tip = part.party.startswith(RECEIPTS) and not part.claim_key
        return (is_tip and self._categoriser.usual_account(line)) or part.account, part.amount_minor

    def _by_wording(self, line: BankLine) -> Category | None:
        if line.amount_minor == line.wordings[0].fee_minor:
            return _FEE
        ruled = self._categoriser.by_rule(line)
        if platform := self._platform(line, ruled):
            return Category(clearing_account(platform), "a payout that no report accounts for")
        return ruled

    def finish(self, placed: PartlyPlaced, transfers: set[Leg]) -> Iterator[tuple[BankLine, Category]]:
        for index, (line, category) in enumerate(zip(placed.month.lines, placed.categories, strict=True)):
            if category is None:
                is_transfer = placed.legs.get(index) in transfers
                category = _TRANSFER if is_transfer else self._categoriser.by_history(line)
            yield line, category


def _as_chosen(choice: str | dict[str, list[list[str | int]]]) -> Category | None:
    if isinstance(choice, str):
        return Category(choice, CHOSEN)
    parts = tuple((str(account), int(amount)) for account, amount in choice.get("split", ()))
    return Category("", CHOSEN, parts) if parts else None
