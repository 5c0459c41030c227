"""Which VAT boxes an entry feeds, on standard invoice accounting."""

from collections import Counter
from collections.abc import Mapping

from ingest_pipeline.accounting.bank.sources import BANK
from ingest_pipeline.model.chart import Account
from ingest_pipeline.model.entry import Entry

LOCKED_TYPES = "account types when locked"


def boxes_of(scope: str, entry: Entry, chart: Mapping[str, Account]) -> dict[int, int]:
    amounts = Counter[str]()
    for key, amount in entry.lines:
        amounts[key] += amount
    # Balances brought forward, and the journal that clears a filed return, are not supplies.
    if scope.startswith("opening") or "vat_owed" in amounts:
        return {}
    boxes = Counter[int]()
    if not scope.startswith(BANK):  # a bank line is no evidence of VAT
        boxes[1], boxes[4] = -amounts["vat_output"], amounts["vat_input"]
    for key, amount in amounts.items():
        account = chart.get(key)
        if account and account.in_vat_return and account.takes_invoices:
            if account.type == "income":
                boxes[6] -= amount
            elif account.type == "expense" or scope.startswith("purchase:") or key == "equipment":
                boxes[7] += amount
    if boxes[4] and boxes[1] == boxes[4] and not boxes[6]:  # the reverse charge is a sale to oneself too
        boxes[6] = boxes[7]
    return {box: amount for box, amount in boxes.items() if amount}
