"""The VAT in a platform's sales and fees."""

from collections.abc import Hashable, Sequence
from decimal import Decimal

from ingest_pipeline.accounting.settlements.repeats import Row
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.settlement import Part, Settlement
from ingest_pipeline.model.vat import STANDARD_RATE, vat_on, vat_within

TAXED: tuple[Part, ...] = ("sales", "refunds", "disputes")


def _order(row: Row) -> Hashable:
    """Some reports give an order's price, its tax and the tax withheld on separate lines."""
    return row.line.order_id or (row.paper.batch_id, row.position)


class SalesTax:
    """Amounts are signed as they affect the payout."""

    def __init__(self, rows: Sequence[Row], rate: Decimal | None, *, is_registered: bool) -> None:
        self._rate, self._is_registered = rate, is_registered
        self._withheld = {_order(row) for row in rows if row.line.parts.get("withheld_tax")}
        self._sold = {_order(row) for row in rows if row.line.parts.keys() & TAXED}
        taxed = [row for row in rows if row.line.sales_tax_minor]
        self._taxed = {(_order(row), "sales" in row.line.parts) for row in taxed}
        papers = {row.paper.batch_id: row.paper for row in rows}
        # A platform that is not set up to work out VAT prints zero throughout, which proves nothing.
        self._calculating = {batch_id for batch_id, paper in papers.items() if self._calculates(paper)}

    def _calculates(self, paper: Paper[Settlement]) -> bool:
        return any(
            line.sales_tax_minor and _order(Row(paper, position, line)) not in self._withheld
            for position, line in enumerate(paper.document.lines)
        )

    def within(self, row: Row) -> tuple[dict[Part, int], str] | None:
        """The VAT in each part of a line, and where it comes from. None if nothing says."""
        line = row.line
        gross = {part: line.parts[part] for part in TAXED if line.parts.get(part)}
        if not gross or not self._is_registered:
            return {}, ""
        is_believed = line.sales_tax_minor is not None and row.paper.batch_id in self._calculating
        if is_believed or (_order(row), "sales" in line.parts) in self._taxed:
            return {next(iter(gross)): line.sales_tax_minor or 0}, "VAT as the report gives it"
        if _order(row) in self._withheld:
            return {}, "the platform accounts for its tax"
        if (rate := self._rate) is None:
            return None
        return {part: vat_within(gross[part], rate) for part in gross}, f"VAT at {rate.normalize():f}%"

    def withheld_from(self, row: Row) -> str | None:
        """The account that holds the tax which this line takes back, if its order is known."""
        is_sale = row.line.parts["withheld_tax"] < 0
        if self._is_registered and (_order(row), is_sale) in self._taxed:
            return "vat_output"
        return ("sales" if is_sale else "refunds") if _order(row) in self._sold else None


class FeeTax:
    def __init__(self, papers: Sequence[Paper[Settlement]], treatment: str | None) -> None:
        self._treatment = treatment
        self._itemising = {
            paper.batch_id for paper in papers if any(line.fee_tax_minor for line in paper.document.lines)
        }

    def charged(self, row: Row) -> int:
        """The VAT within a line's fees that the company claims."""
        if self._treatment != "standard":
            return 0
        if row.paper.batch_id in self._itemising:
            return row.line.fee_tax_minor or 0
        return vat_within(row.line.parts.get("fees", 0), STANDARD_RATE)

    def reversed(self, row: Row) -> int:
        """The VAT on top of a line's fees that the company charges itself."""
        if self._treatment != "reverse_charge" or row.line.fee_tax_minor:
            return 0
        return vat_on(row.line.parts.get("fees", 0), STANDARD_RATE)
