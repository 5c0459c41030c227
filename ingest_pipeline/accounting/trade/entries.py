"""The entries for one supplier's or customer's invoices."""

from collections.abc import Sequence

from ingest_pipeline.accounting.bank.categories import CHOSEN, Category, History, plain
from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.accounting.names import reference_key
from ingest_pipeline.accounting.papers import Worked, netted
from ingest_pipeline.accounting.settlements.fee_invoices import charging_platform, post_fee_invoice
from ingest_pipeline.accounting.trade import amounts
from ingest_pipeline.accounting.trade.repeats import to_post, told
from ingest_pipeline.accounting.trade.sides import Side, other_party
from ingest_pipeline.model.claims import Claim
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry, Line
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.vat import STANDARD_RATE, vat_on
from ingest_pipeline.model.workings import UnpostedRow
from ingest_pipeline.settings import Rule, Settings


def work_out(scope: str, papers: Sequence[Paper[Invoice]], settings: Settings, decided: Decisions) -> Worked:
    worked = Worked()
    party = _Party(scope, papers, settings, decided)
    for paper in to_post(papers, worked, decided):
        is_open = scope.startswith("purchase:") and not decided.value(Topic.INVOICE_ACCOUNT, paper.subject)
        if is_open and (platform := charging_platform(paper.document, settings)):
            post_fee_invoice(paper, platform, worked, settings, decided)
        else:
            party.post(paper, worked)
    return worked


class _Party:
    def __init__(
        self, scope: str, papers: Sequence[Paper[Invoice]], settings: Settings, decided: Decisions
    ) -> None:
        side: Side = "sale" if scope.startswith("sale:") else "purchase"
        self._scope, self._side, self._settings, self._decided = scope, side, settings, decided
        self._keys: set[str] = set()
        self._company = settings.company
        chosen = ((paper.span.start, decided.value(Topic.INVOICE_ACCOUNT, paper.subject)) for paper in papers)
        confirmed = sorted((day, account) for day, account in chosen if account)
        self._history = History(confirmed, confirmed[0] if confirmed else None)
        # A rule that sends a bank line to creditors or PAYE says nothing about what was bought.
        self._rules = [
            (plain(rule.match), rule)
            for rule in settings.rules
            if rule.direction != ("in" if side == "purchase" else "out") and self._suits(rule.account)
        ]

    def _suits(self, account: str) -> bool:
        known = self._settings.chart.get(account)
        return bool(known and known.takes_invoices and (known.type == "income") == (self._side == "sale"))

    def post(self, paper: Paper[Invoice], worked: Worked) -> None:
        invoice, name = paper.document, other_party(paper.document, self._side)
        text = plain(f"{name} | {invoice.description}")
        rule = next((rule for match, rule in self._rules if match in text), None)
        category = self._category(paper, name, rule)
        gross = amounts.in_books_currency(paper, invoice.total_minor, self._company)
        notes = [category.basis]
        if rate := paper.summary["rate"]:
            notes.append(f"{invoice.currency} at {rate['rate']} ({rate['source']})")
        if self._side == "sale":
            vat = amounts.vat_charged(paper, self._company)
            lines: list[Line] = [("debtors", gross), (category.account, vat - gross), ("vat_output", -vat)]
        else:
            lines = self._purchase(paper, category.account, gross, rule, notes)
            if not (rule and rule.vat and (rule.vat == "blocked" or not invoice.vat_minor)):
                self._flag_unclaimed(paper, worked, notes)
        day = paper.span.start
        if not gross:
            worked.unposted.append(UnpostedRow(day, paper.acceptance_id, 0, "excluded"))
            return
        description = " ".join(filter(None, [name or invoice.kind.capitalize(), invoice.number]))
        basis = "; ".join(notes)
        tax_date = amounts.vat_date(paper, is_purchase=self._side == "purchase")
        worked.entries.append(Entry(day, description, netted(lines), paper.acceptance_id, 0, basis, tax_date))
        worked.claims.append(self._claim(paper, name or "", gross))

    def _claim(self, paper: Paper[Invoice], name: str, gross: int) -> Claim:
        invoice, is_sale = paper.document, self._side == "sale"
        # A foreign receipt's amount is only an estimate, so it is matched by name, as an invoice is.
        is_receipt = isinstance(invoice, Receipt) and not paper.summary["rate"]
        amount = gross if is_sale else -gross
        key = f"{self._scope}:{reference_key(invoice.number)}:{'credit' * (gross < 0)}"
        if is_receipt or not invoice.number or key in self._keys:
            key = paper.subject
        self._keys.add(key)
        return Claim(
            # A shop's name on a card statement is seldom the one on its till roll.
            party=f"receipt:{amount}" if is_receipt else self._scope,
            key=key,
            kind="receipt" if is_receipt else "invoice",
            date=paper.span.start,
            amount_minor=amount,
            account="debtors" if is_sale else "creditors",
            name=name,
            reference="" if is_receipt else invoice.number or "",
            acceptance_id=paper.acceptance_id,
            label=invoice.number or paper.subject[:8],
            is_estimate=bool(paper.summary["rate"]),
            due=invoice.due_date,
        )

    def _category(self, paper: Paper[Invoice], name: str | None, rule: Rule | None) -> Category:
        if chosen := self._decided.value(Topic.INVOICE_ACCOUNT, paper.subject):
            return Category(chosen, CHOSEN)
        if rule:
            return Category(rule.account, f'the rule "{rule.match}"')
        if name and (usual := self._history.default(paper.span.start)):
            return Category(usual, f"the history of {name}")
        answered = self._decided.value(Topic.PAYEE, payee_of(name or ""))
        if name and answered and self._suits(answered["account"]):
            return Category(answered["account"], f"the history of {name}")
        return Category("sales" if self._side == "sale" else "purchases", "no rule places it")

    def _purchase(
        self, paper: Paper[Invoice], account: str, gross: int, rule: Rule | None, notes: list[str]
    ) -> list[Line]:
        invoice, treatment = paper.document, rule.vat if rule else None
        if amounts.is_claimable(invoice, self._company) and treatment != "blocked":
            notes += ["VAT derived from the rate"] if invoice.vat_is_derived else []
            vat = amounts.vat_charged(paper, self._company)
            return [(account, gross - vat), ("vat_input", vat), ("creditors", -gross)]
        lines = [(account, gross), ("creditors", -gross)]
        is_reverse_charge = treatment == "reverse_charge" or (invoice.reverse_charge and not treatment)
        if is_reverse_charge and not invoice.vat_minor and self._company.vat_number:
            vat = vat_on(gross, STANDARD_RATE)
            notes.append("reverse charge")
            return [*lines, ("vat_input", vat), ("vat_output", -vat)]
        notes.append("no VAT claimed")
        return lines

    def _flag_unclaimed(self, paper: Paper[Invoice], worked: Worked, notes: list[str]) -> None:
        if not (lost := amounts.unclaimed(paper, self._company)):
            return
        notes.append(lost.reason)
        if self._company.vat_number and not self._decided.value(
            Topic.NOTED, f"vat-not-claimed:{paper.subject}"
        ):
            at_stake = format_minor(abs(lost.at_stake_minor), self._company.currency)
            message = (
                f"{told(paper.document)} is posted at gross, because {lost.reason}. VAT at stake: "
                f"{'' if paper.document.vat_minor else 'up to '}{at_stake}. Ask for a VAT invoice."
            )
            worked.questions.append(paper.question("vat-not-claimed", message, "noted"))
