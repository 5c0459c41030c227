"""The chart of accounts."""

from dataclasses import dataclass
from typing import Literal

AccountType = Literal["bank", "card", "asset", "liability", "equity", "income", "expense"]


@dataclass(frozen=True, slots=True)
class Account:
    key: str
    type: AccountType
    code: str
    name: str
    is_control: bool = False  # it holds what is owed or on its way, and is cleared by other documents
    in_vat_return: bool = True  # its income or costs count in boxes 6 and 7

    @property
    def takes_invoices(self) -> bool:
        return self.type in ("income", "expense", "asset") and not self.is_control

    @property
    def has_statements(self) -> bool:
        return self.type in ("bank", "card")


# Where the nominal codes of a user's own accounts start, by type.
FIRST_FREE_CODE: dict[AccountType, int] = {
    "asset": 1010,
    "bank": 1200,
    "card": 1240,
    "liability": 2400,
    "equity": 3300,
    "income": 4100,
    "expense": 8000,
}

UK_CHART = (
    Account("equipment", "asset", "0030", "Equipment"),
    Account("debtors", "asset", "1100", "Trade debtors", is_control=True),
    Account("reserves", "asset", "1150", "Held back by platforms", is_control=True),
    Account("transfers", "asset", "1290", "Transfers in transit", is_control=True),
    Account("creditors", "liability", "2100", "Trade creditors", is_control=True),
    Account("vat_output", "liability", "2200", "VAT on sales", is_control=True),
    Account("vat_input", "asset", "2201", "VAT on purchases", is_control=True),
    Account("vat_owed", "liability", "2202", "VAT owed to HMRC", is_control=True),
    Account("paye", "liability", "2210", "PAYE and National Insurance owed", is_control=True),
    Account("net_pay", "liability", "2220", "Net pay owed", is_control=True),
    Account("pension", "liability", "2230", "Pension contributions owed", is_control=True),
    Account("payroll_deductions", "liability", "2240", "Other payroll deductions owed", is_control=True),
    Account("directors_loan", "liability", "2301", "Director's loan"),
    Account("corporation_tax", "liability", "2320", "Corporation tax"),
    Account("opening_balances", "equity", "3000", "Opening balances"),
    Account("retained_earnings", "equity", "3200", "Retained earnings"),
    Account("dividends", "equity", "3100", "Dividends"),
    Account("sales", "income", "4000", "Sales"),
    Account("refunds", "income", "4009", "Refunds and chargebacks"),
    Account("interest", "income", "4900", "Interest received", in_vat_return=False),
    Account("other_income", "income", "4910", "Other income", in_vat_return=False),
    Account("purchases", "expense", "5000", "Purchases"),
    Account("advertising", "expense", "6200", "Advertising"),
    Account("wages", "expense", "7000", "Wages", in_vat_return=False),
    Account("employer_ni", "expense", "7006", "Employer's National Insurance", in_vat_return=False),
    Account("employer_pension", "expense", "7007", "Employer's pension", in_vat_return=False),
    Account("rent", "expense", "7100", "Rent and rates"),
    Account("utilities", "expense", "7200", "Utilities"),
    Account("travel", "expense", "7400", "Travel"),
    Account("postage", "expense", "7501", "Postage and carriage"),
    Account("office", "expense", "7502", "Office costs"),
    Account("software", "expense", "7552", "Software"),
    Account("professional", "expense", "7600", "Professional fees"),
    Account("insurance", "expense", "7700", "Insurance"),
    Account("fees", "expense", "7900", "Bank and platform fees"),
    Account("sundries", "expense", "7990", "Sundries"),
    Account("exchange", "expense", "7906", "Exchange differences", in_vat_return=False),
    Account("suspense", "asset", "9998", "Suspense", is_control=True),
)
