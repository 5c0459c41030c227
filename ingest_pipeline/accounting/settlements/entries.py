"""The entries for one platform's reports: one for each line, on the day of the sale."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from ingest_pipeline.accounting.bank.categories import SUSPENSE
from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.accounting.papers import Worked, netted
from ingest_pipeline.accounting.rules import CHOSEN, Category, Rules
from ingest_pipeline.accounting.settlements import questions
from ingest_pipeline.accounting.settlements.payouts import WholePayout, whole_payouts
from ingest_pipeline.accounting.settlements.placing import PAYOUT
from ingest_pipeline.accounting.settlements.repeats import Row, merge
from ingest_pipeline.accounting.settlements.tax import FeeTax, SalesTax
from ingest_pipeline.model.claims import Claim
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry, Line
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.settlement import Part, Settlement
from ingest_pipeline.platforms import clearing_account
from ingest_pipeline.settings import Provider, Settings

_ACCOUNTS: dict[Part, str] = {
    "sales": "sales",
    "refunds": "refunds",
    "disputes": "refunds",
    "fees": "fees",
    "reserves": "reserves",
    "other_income": "other_income",
}


def work_out(
    scope: str, papers: Sequence[Paper[Settlement]], settings: Settings, decided: Decisions
) -> Worked:
    merged, currency = merge(papers), settings.company.currency
    platform = _Platform(scope, papers, merged.rows, settings, decided)
    worked = Worked(unposted=merged.duplicates)
    worked.questions += questions.about_disagreements(merged.disagreements)
    worked.unposted += [row.unposted("queried") for rows in merged.disagreements for row in rows]
    payouts = whole_payouts(papers, merged.rows)
    worked.claims += [platform.claim(payout) for payout in payouts if payout.amount_minor > 0]
    worked.questions += [questions.about_total(payout, currency) for payout in payouts if not payout.adds_up]
    itemised = {payout.id: payout for payout in payouts if payout.rows}
    for row in merged.rows:
        payout = itemised.get(row.line.payout_id)
        entries = platform.entries(row, payout) if not payout or payout.adds_up else None
        if not entries:
            worked.unposted.append(row.unposted("queried" if entries is None else "excluded"))
            continue
        worked.entries += entries
        if payout and not payout.stated:
            worked.behind.setdefault(payout.key, []).extend(entries)
    if platform.unrated:
        worked.questions.append(questions.about_rate(scope, platform.name, platform.unrated))
    worked.questions += [
        questions.about_unexplained(subject, scope, lines, currency)
        for subject, lines in platform.unexplained.items()
    ]
    return worked


class _Platform:
    def __init__(
        self,
        scope: str,
        papers: Sequence[Paper[Settlement]],
        rows: Sequence[Row],
        settings: Settings,
        decided: Decisions,
    ) -> None:
        key = scope.removeprefix(PAYOUT)
        self._scope, self._clearing, self._decided = scope, clearing_account(key), decided
        self.name = settings.platforms[key].name if key in settings.platforms else key
        self._rules = Rules(settings.rules)
        given, is_registered = settings.providers.get(key, Provider()), bool(settings.company.vat_number)
        rate = decided.value(Topic.PLATFORM, scope) if given.sales_vat_rate is None else given.sales_vat_rate
        self._sales_tax = SalesTax(
            rows, None if rate is None else Decimal(str(rate)), is_registered=is_registered
        )
        self._fee_tax = FeeTax(papers, given.fee_vat if is_registered else None)
        self.unrated: list[Row] = []
        self.unexplained: dict[str, list[tuple[Row, int]]] = defaultdict(list)

    def claim(self, payout: WholePayout) -> Claim:
        return Claim(
            party=self._scope,
            key=payout.key,
            kind="payout",
            date=payout.date,
            amount_minor=payout.amount_minor,
            account=self._clearing,
            name=self.name,
            reference="",
            acceptance_id=payout.paper.acceptance_id,
            label=payout.id,
        )

    def entries(self, row: Row, payout: WholePayout | None) -> list[Entry] | None:
        """None while the line's VAT is not known."""
        if (taxed := self._sales_tax.within(row)) is None:
            self.unrated.append(row)
            return None
        (vat, source), fee_vat, reversed_vat = taxed, self._fee_tax.charged(row), self._fee_tax.reversed(row)
        parts = {part: amount for part, amount in row.line.parts.items() if amount and part != "payout"}
        notes = [f"{self.name}'s report", source, _told(payout)]
        charge: list[Line] = []
        if reversed_vat:  # the VAT return knows a reverse charge by its being an entry of its own
            fee = parts.pop("fees")
            charge = [("fees", -fee), ("vat_input", -reversed_vat), ("vat_output", reversed_vat)]
            charge.append((self._clearing, fee))
        lines = [(self._clearing, sum(parts.values()))]
        for part, amount in parts.items():
            category = self._category(row, part)
            lines.append((category.account, vat.get(part, 0) + fee_vat * (part == "fees") - amount))
            notes.append(category.basis)
        lines += [("vat_output", -sum(vat.values())), ("vat_input", -fee_vat)]
        description, basis = f"{self.name}: {row.text}", "; ".join(filter(None, notes))
        entry = Entry(row.date, description, netted(lines), row.paper.acceptance_id, row.position, basis)
        on_fee = entry._replace(lines=tuple(charge), basis=f"{basis}; reverse charge on the fee")
        return [each for each in (entry, on_fee) if each.lines]

    def _category(self, row: Row, part: Part) -> Category:
        account = self._sales_tax.withheld_from(row) if part == "withheld_tax" else _ACCOUNTS.get(part)
        if account:
            return Category(account, "")
        amount = row.line.parts[part]
        subject = f"{self._scope}:{part}:{payee_of(row.line.description or row.line.type)}"
        if chosen := self._decided.value(Topic.PLATFORM, subject):
            return Category(chosen, CHOSEN)
        if ruled := self._rules.first(row.text, money_in=amount > 0):
            return ruled.category
        self.unexplained[subject].append((row, amount))
        return Category(SUSPENSE, "nothing explains it yet")


def _told(payout: WholePayout | None) -> str:
    if payout is None:
        return ""
    straddle = f", which straddles {' and '.join(payout.months)}" if len(payout.months) > 1 else ""
    return f"payout {payout.id}{straddle}"
