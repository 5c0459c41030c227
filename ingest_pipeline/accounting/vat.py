"""Which VAT boxes an entry feeds, on standard invoice accounting."""

from collections import Counter
from collections.abc import Mapping

from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.accounting.manual import MANUAL
from ingest_pipeline.accounting.opening import OPENING
from ingest_pipeline.model.chart import Account
from ingest_pipeline.model.entry import BANK_OPENING, PURCHASE, SALE, Entry

LOCKED_TYPES = "account types when locked"
# Ends the description of a purchase from a British supplier, whose value stays out of box 6.
DOMESTIC_REVERSE_CHARGE = " (domestic reverse charge)"


def boxes_of(scope: str, entry: Entry, chart: Mapping[str, Account]) -> dict[int, int]:
    amounts = Counter[str]()
    for key, amount in entry.lines:
        amounts[key] += amount
    # Balances brought forward, and the journal that clears a filed return, are not supplies.
    if scope.startswith((BANK_OPENING, OPENING)) or "vat_owed" in amounts:
        return {}
    boxes = Counter[int]()
    if not scope.startswith(BANK):  # a bank line is no evidence of VAT
        boxes[1], boxes[4] = -amounts["vat_output"], amounts["vat_input"]
    for key, amount in amounts.items():
        if box := value_box(scope, key, amounts, chart):
            boxes[box] += amount if box == 7 else -amount
    is_reverse_charge = boxes[4] and boxes[1] == boxes[4] and not boxes[6]
    if is_reverse_charge and not entry.description.endswith(DOMESTIC_REVERSE_CHARGE):
        boxes[6] = boxes[7]  # a service from abroad is a sale to oneself too
    return {box: amount for box, amount in boxes.items() if amount}


def value_box(scope: str, key: str, amounts: Mapping[str, int], chart: Mapping[str, Account]) -> int | None:
    """Box 6 or 7, for one account of an entry. What is invoiced or taxed counts wherever it goes."""
    if scope.startswith(SALE):
        return None if key in ("debtors", "vat_output") else 6
    account = chart.get(key)
    if not (account and account.takes_invoices):
        return None
    is_purchase, is_manual = scope.startswith(PURCHASE), scope == MANUAL
    output_vat, input_vat = amounts.get("vat_output", 0), amounts.get("vat_input", 0)
    if account.type == "income":
        return 6 if account.in_vat_return or (is_manual and output_vat) else None
    if is_manual and key == "equipment" and output_vat * amounts[key] > 0:
        return 6
    is_cost = account.type == "expense" or is_purchase or key == "equipment"
    return 7 if is_cost and (account.in_vat_return or (is_purchase and input_vat)) else None
