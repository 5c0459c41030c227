"""The nine boxes as a file for bridging software, which keeps Making Tax Digital's link unbroken."""

import csv
from typing import TextIO

from ingest_pipeline.model.closing import VatReturn
from ingest_pipeline.model.money import format_minor

# As HMRC's VAT API names them.
_FIELDS = (
    "vatDueSales",
    "vatDueAcquisitions",
    "totalVatDue",
    "vatReclaimedCurrPeriod",
    "netVatDue",
    "totalValueSalesExVAT",
    "totalValuePurchasesExVAT",
    "totalValueGoodsSuppliedExVAT",
    "totalAcquisitionsExVAT",
)


def write_vat(found: VatReturn, out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["box", "field", "value", "from", "to"])
    for box, field in enumerate(_FIELDS, 1):
        amount = found.boxes[box]
        pounds = abs(amount) // 100 * (-1 if amount < 0 else 1)  # boxes 6 to 9 drop their pence
        writer.writerow(
            [box, field, format_minor(amount, grouped=False) if box <= 5 else pounds, found.start, found.end]
        )
