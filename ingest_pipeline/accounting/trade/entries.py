"""The entries for one supplier's or customer's invoices."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from ingest_pipeline.accounting.bank.payees import payee_of
from ingest_pipeline.accounting.names import name_key, reference_key
from ingest_pipeline.accounting.papers import Worked, netted
from ingest_pipeline.accounting.rules import CHOSEN, Category, History, Ruled, Rules
from ingest_pipeline.accounting.settlements.fee_invoices import charging_platform, post_fee_invoice
from ingest_pipeline.accounting.trade import amounts
from ingest_pipeline.accounting.trade.repeats import to_post, told
from ingest_pipeline.accounting.trade.sides import Side, other_party
from ingest_pipeline.accounting.vat import DOMESTIC_REVERSE_CHARGE
from ingest_pipeline.model.claims import ALSO, RECEIPTS, Claim
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import PURCHASE, SALE, Entry, Line
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.workings import UnpostedRow
from ingest_pipeline.settings import Rule, Settings


def work_out(scope: str, papers: Sequence[Paper[Invoice]], settings: Settings, decided: Decisions) -> Worked:
    worked = Worked()
    party = _Party(scope, papers, settings, decided)
    for paper in to_post(papers, worked, decided):
        is_unassigned_purchase = scope.startswith(PURCHASE) and not decided.value(
            Topic.INVOICE_ACCOUNT, paper.subject
        )
        if is_unassigned_purchase and (platform := charging_platform(paper.document, settings)):
            post_fee_invoice(paper, platform, worked, settings, decided)
        else:
            party.post(paper, worked)
    return worked


def _copy_key(paper: Paper[Invoice]) -> Hashable:
    return reference_key(paper.document.number) or paper.subject, paper.span, paper.document.total_minor


class _Party:
    def __init__(
        self, scope: str, papers: Sequence[Paper[Invoice]], settings: Settings, decided: Decisions
    ) -> None:
        side: Side = "sale" if scope.startswith(SALE) else "purchase"
        self._scope, self._side, self._settings, self._decided = scope, side, settings, decided
        self._keys: set[str] = set()
        self._company = settings.company
        chosen = ((paper.span.start, decided.value(Topic.INVOICE_ACCOUNT, paper.subject)) for paper in papers)
        confirmed = sorted((day, account) for day, account in chosen if account)
        self._history = History(confirmed, confirmed[0] if confirmed else None)
        # A rule that sends a bank line to creditors or PAYE says nothing about what was bought.
        self._rules = Rules(rule for rule in settings.rules if self._suits(rule.account))
        self._names: dict[Hashable, dict[str, str]] = defaultdict(dict)
        for paper in papers:
            if name := other_party(paper.document, side):
                self._names[_copy_key(paper)].setdefault(name_key(name), name)

    def _suits(self, account: str) -> bool:
        known = self._settings.chart.get(account)
        return bool(known and known.takes_invoices and (known.type == "income") == (self._side == "sale"))

    def post(self, paper: Paper[Invoice], worked: Worked) -> None:
        invoice, name = paper.document, other_party(paper.document, self._side)
        # Whichever copy is posted, the name on any of them finds its rule and its payment.
        known = self._names.get(_copy_key(paper), {})
        names = ALSO.join(sorted(known.values())) if len(known) > 1 else name or ""
        ruled = self._rules.first(f"{names} | {invoice.description}", money_in=self._side == "sale")
        rule, category = ruled.rule if ruled else None, self._category(paper, name, ruled)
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
        is_reversed = self._side == "purchase" and "vat_output" in dict(lines)
        if is_reversed and amounts.is_domestic(invoice, self._company):
            description += DOMESTIC_REVERSE_CHARGE
        basis = "; ".join(notes)
        tax_date = amounts.vat_date(paper, is_purchase=self._side == "purchase")
        worked.entries.append(Entry(day, description, netted(lines), paper.acceptance_id, 0, basis, tax_date))
        worked.claims.append(self._claim(paper, names, gross))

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
            party=f"{RECEIPTS}{amount}" if is_receipt else self._scope,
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

    def _category(self, paper: Paper[Invoice], name: str | None, ruled: Ruled | None) -> Category:
        if chosen := self._decided.value(Topic.INVOICE_ACCOUNT, paper.subject):
            return Category(chosen, CHOSEN)
        if ruled:
            return ruled.category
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
            notes += [f"VAT from {paper.summary['vat_from']}"] if "vat_from" in paper.summary else []
            notes += ["VAT derived from the rate"] if invoice.vat_is_derived else []
            vat = amounts.vat_charged(paper, self._company)
            return [(account, gross - vat), ("vat_input", vat), ("creditors", -gross)]
        lines = [(account, gross), ("creditors", -gross)]
        is_reverse_charge = treatment == "reverse_charge" or (invoice.reverse_charge and not treatment)
        if is_reverse_charge and not invoice.vat_minor and self._company.vat_number:
            vat = amounts.reverse_charge(paper, self._company)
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
