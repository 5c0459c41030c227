"""A platform's invoice for fees that it has already taken, and that its reports post."""

from ingest_pipeline.accounting.names import words_of
from ingest_pipeline.accounting.papers import Worked
from ingest_pipeline.accounting.trade import amounts
from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.workings import UnpostedRow
from ingest_pipeline.settings import Provider, Settings


def _spaced(text: str | None) -> str:
    return f" {' '.join(words_of(text))} "


def charging_platform(invoice: Invoice, settings: Settings) -> str | None:
    """The key of the platform whose fees these are."""
    if isinstance(invoice, Receipt):
        return None
    supplier = _spaced(invoice.supplier)
    for key, platform in settings.platforms.items():
        if any(supplier.startswith(_spaced(name)) for name in platform.invoice_names):
            what = _spaced(invoice.description)
            if not platform.fee_words or any(_spaced(words) in what for words in platform.fee_words):
                return key
    return None


def post_fee_invoice(
    paper: Paper[Invoice], key: str, worked: Worked, settings: Settings, decided: Decisions
) -> None:
    """Its VAT moves out of the fees, unless the provider's setting has dealt with that line by line."""
    invoice, company, day = paper.document, settings.company, paper.span.start
    treatment = settings.providers.get(key, Provider()).fee_vat
    if treatment in (None, "exempt") and amounts.is_claimable(invoice, company):
        vat = amounts.vat_charged(paper, company)
        description = " ".join(filter(None, [invoice.supplier, invoice.number]))
        basis = "VAT on fees that the platform's reports post"
        lines = ("vat_input", vat), ("fees", -vat)
        tax_date = amounts.vat_date(paper, is_purchase=True)
        worked.entries.append(Entry(day, description, lines, paper.acceptance_id, 0, basis, tax_date))
        return
    worked.unposted.append(UnpostedRow(day, paper.acceptance_id, 0, "excluded"))
    is_open = treatment is None and not decided.value(Topic.NOTED, f"fee-vat:{paper.subject}")
    if is_open and invoice.reverse_charge and company.vat_number:
        message = (
            f"it says that the reverse charge applies to {settings.platforms[key].name}'s fees, and none is "
            f'posted. Set fee_vat under [providers.{key}] to "reverse_charge", or to "exempt".'
        )
        worked.questions.append(paper.question("fee-vat", message, "noted"))
