"""What the example company did in a quarter, with its books kept by hand alongside.

Nothing here uses the accounting code, so the figures are a check on it. Amounts are pence.
"""

import random
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from ingest_pipeline.demo.printing.invoice.bill import Bill, Item, Party
from ingest_pipeline.demo.printing.payslip import Pay

COMPANY = Party("Example Pottery Ltd", "GB999999973")
OPENING = {"current": 1_420_000, "savings": 600_000, "card": -18_450}
UNEXPLAINED = "MOCK KILN REPAIRS"

_LANDLORD = Party("Sample Estates Ltd", "GB999000103", ("2 Sample Square", "Exampleton", "EX1 3MP"))
_CLAY = Party("Specimen Clay Ltd", "GB999000201", ("3 Specimen Wharf", "Sampletown", "ZZ2 2ZZ"))
_SOFTWARE = Party("Dummy Software Ltd", "GB999000396", ("4 Dummy Road", "Sampletown", "ZZ3 3ZZ"))
_COURIER = Party("Notional Couriers Ltd", "GB999000494", ("5 Notional Way", "Sampletown", "ZZ4 4ZZ"))
_STATIONER = Party("Fictional Stationers", "GB999000592", ("6 Fictional Parade", "Exampleton"))
_CUSTOMERS = [
    Party(name, None, ("7 Pretend Lane", "Sampletown", "ZZ5 5ZZ"))
    for name in ("Madeup Gallery Ltd", "Pretend Homewares Ltd", "Placeholder Hotels Ltd")
]
_STAFF = {"A Sample": "QQ123456C", "B Specimen": "QQ654321A"}


class StripeLine(NamedTuple):
    day: date
    gross: int  # negative for a refund
    fee: int
    paid_out: date | None


class Trading:
    """`size` multiplies sales and clay. `faults` drops a VAT number and adds an unexplained payment."""

    def __init__(self, seed: int, start: date, size: int, faults: bool) -> None:
        self._chance = random.Random(f"quarter {seed}")
        firsts = [(start + timedelta(31 * n)).replace(day=1) for n in range(4)]
        self.months = [(firsts[n], firsts[n + 1] - timedelta(1)) for n in range(3)]
        self.start, self.end = start, self.months[-1][1]
        self.balances = Counter({**OPENING, "opening_balances": -sum(OPENING.values())})
        self.rows: dict[str, list[tuple[date, str, int]]] = {account: [] for account in OPENING}
        self.bills: list[Bill] = []
        self.pays: list[Pay] = []
        self.stripe: list[StripeLine] = []
        self._serials = Counter[str]()
        for month, (first, last) in enumerate(self.months):
            self._move_money(first, last)
            self._pay_overheads(first, lacks_vat_number=faults and month == 1)
            self._pay_staff(first)
            for turn in range(size):
                self._buy_clay(first, some_broken=(month, turn) == (1, 0))
                self._sell(first)
            self._sell_online(first, size)
        self.receipt = self._buy_stationery(start + timedelta(19))
        if faults:
            self._bank("current", start + timedelta(50), UNEXPLAINED, -18_500, "suspense")

    def vat_boxes(self) -> dict[int, int]:
        held = self.balances
        due, reclaimed = -held["vat_output"], held["vat_input"]
        sales = -held["sales"] - held["refunds"]
        costs = sum(held[k] for k in ("purchases", "rent", "software", "postage", "office", "travel", "fees"))
        return {1: due, 2: 0, 3: due, 4: reclaimed, 5: abs(due - reclaimed), 6: sales, 7: costs, 8: 0, 9: 0}

    def _post(self, **debits: int) -> None:
        assert sum(debits.values()) == 0
        self.balances.update(debits)

    def _bank(self, account: str, day: date, text: str, amount: int, against: str) -> None:
        """What falls after the quarter stays owing."""
        if day <= self.end:
            self.rows[account].append((day, text.upper(), amount))
            self._post(**{account: amount, against: -amount})

    def _day(self, first: date, earliest: int, latest: int) -> date:
        return first.replace(day=self._chance.randint(earliest, latest))

    def _item(self, description: str, least: int, most: int, quantity: int = 1) -> Item:
        """Priced in steps of 5p, so that a fifth is exact."""
        return Item(description, 5 * self._chance.randint(least * 20, most * 20), quantity=quantity)

    def _bill(self, supplier: Party, customer: Party, prefix: str, day: date, *items: Item) -> Bill:
        self._serials[prefix] += 1
        number = f"{prefix}-{1000 + self._serials[prefix]}"
        return Bill(supplier, customer, number, day, items, is_credit=prefix == "CN")

    def _buy(self, supplier: Party, prefix: str, day: date, account: str, *items: Item) -> tuple[str, int]:
        """Returns the document's number, and what it adds to the debt."""
        self.bills.append(bill := self._bill(supplier, COMPANY, prefix, day, *items))
        gross = _gross(bill)
        claimed = gross // 6 if supplier.vat_number else 0
        self._post(**{account: gross - claimed}, vat_input=claimed, creditors=-gross)
        return bill.number, gross

    def _move_money(self, first: date, last: date) -> None:
        owed, saved = -self.balances["card"], 5_000 * self._chance.randint(6, 14)
        self._bank("current", first.replace(day=11), "Card repayment 5555", -owed, "transfers")
        self._bank("card", first.replace(day=13), "Payment received - thank you", owed, "transfers")
        self._bank("current", first.replace(day=14), "Transfer to savings", -saved, "transfers")
        self._bank("savings", first.replace(day=15), "Transfer from current", saved, "transfers")
        self._bank("savings", last, "Interest", self.balances["savings"] // 400, "interest")
        self._bank("current", last, "Account fee", -850, "fees")

    def _pay_overheads(self, first: date, *, lacks_vat_number: bool) -> None:
        number, gross = self._buy(_LANDLORD, "SE", first, "rent", Item("Studio rent", 85_000))
        self._bank("current", first, f"{_LANDLORD.name} {number}", -gross, "creditors")
        day = first.replace(day=2)
        _, gross = self._buy(_SOFTWARE, "DS", day, "software", Item("Monthly plan", 2_500))
        self._bank("card", day + timedelta(1), "Dummy Software", -gross, "creditors")
        courier = _COURIER._replace(vat_number=None) if lacks_vat_number else _COURIER
        day = self._day(first, 13, 18)
        _, gross = self._buy(courier, "NC", day, "postage", self._item("Parcels", 220, 340))
        self._bank("current", day + timedelta(7), courier.name, -gross, "creditors")
        # Two tickets at one price on one day are both real.
        day, fare = self._day(first, 16, 24), 10 * self._chance.randint(150, 290)
        for _ in range(2):
            self._bank("card", day, "Imaginary Railways", -fare, "travel")

    def _buy_clay(self, first: date, *, some_broken: bool) -> None:
        day = self._day(first, 13, 20)
        items = self._item("Stoneware clay", 14, 22, 20), self._item("Clear glaze", 30, 60, 3)
        number, gross = self._buy(_CLAY, "SC", day, "purchases", *items)
        if some_broken:
            returned = items[1]._replace(quantity=1)
            gross += self._buy(_CLAY, "CN", day + timedelta(4), "purchases", returned)[1]
        self._bank("current", day + timedelta(21), f"{_CLAY.name} {number}", -gross, "creditors")

    def _buy_stationery(self, day: date) -> Bill:
        items = self._item("PRINTER PAPER", 4, 9), self._item("INK", 14, 30)
        receipt = self._bill(_STATIONER, COMPANY, "FS", day, *items)
        gross = _gross(receipt)
        self._post(office=gross - gross // 6, vat_input=gross // 6, creditors=-gross)
        self._bank("card", day + timedelta(1), _STATIONER.name, -gross, "creditors")
        return receipt

    def _sell(self, first: date) -> None:
        for customer, days_to_pay in zip(_CUSTOMERS, (5, 14, 30), strict=True):
            day = self._day(first, 3, 24)
            items = self._item("Dinner plates", 18, 30, 48), self._item("Serving bowls", 35, 70, 12)
            self.bills.append(bill := self._bill(COMPANY, customer, "EP", day, *items))
            gross = _gross(bill)
            self._post(debtors=gross, vat_output=-gross // 6, sales=gross // 6 - gross)
            paid = day + timedelta(days_to_pay)
            self._bank("current", paid, f"{customer.name} {bill.number}", gross, "debtors")

    def _sell_online(self, first: date, size: int) -> None:
        """Each week is paid out five days after it ends. The second has a refund."""
        for week in range(4):
            paid_out = first + timedelta(7 * week + 11)
            amounts = [self._chance.randint(2_400, 14_000) for _ in range(4 * size)]
            days = sorted(first + timedelta(7 * week + self._chance.randrange(7)) for _ in amounts)
            sold = [(day, gross, 20 + gross * 15 // 1000) for day, gross in zip(days, amounts, strict=True)]
            if week == 1:
                sold.append((days[-1], -amounts[0], 0))
            for day, gross, fee in sold:
                self.stripe.append(StripeLine(day, gross, fee, paid_out if paid_out <= self.end else None))
                vat = (abs(gross) + 3) // 6 * (1 if gross > 0 else -1)
                income = {"sales" if gross > 0 else "refunds": vat - gross}
                self._post(**income, vat_output=-vat, fees=fee, stripe_clearing=gross - fee)
            net = sum(gross - fee for _, gross, fee in sold)
            self._bank("current", paid_out, "Stripe Payments UK", net, "stripe_clearing")

    def _pay_staff(self, first: date) -> None:
        """The deductions are plausible, and no payroll calculation."""
        day, owed = first.replace(day=27), 0
        for salary, (name, ni_number) in zip((195_000, 150_000), _STAFF.items(), strict=True):
            overtime = 500 * self._chance.randint(0, 30)
            gross = salary + overtime
            tax, ni = (gross - 104_800) // 5, (gross - 104_800) * 8 // 100
            employer_ni = (gross - 41_700) * 15 // 100
            pay = Pay(day=day, salary=salary, overtime=overtime, tax=tax, ni=ni, employer_ni=employer_ni)
            # The tax year starts again in April.
            earlier = tuple(p for p in self.pays if p.employee == name and not p.day.month < 4 <= day.month)
            self.pays.append(
                replace(pay, employer=COMPANY.name, employee=name, ni_number=ni_number, earlier=earlier)
            )
            net, to_hmrc = gross - tax - ni, tax + ni + employer_ni
            self._post(wages=gross, employer_ni=employer_ni, paye=-to_hmrc, net_pay=-net)
            self._bank("current", day, f"{name} wages", -net, "net_pay")
            owed += to_hmrc
        self._bank("current", day + timedelta(23), "HMRC PAYE", -owed, "paye")


def _gross(bill: Bill) -> int:
    net = sum(item.unit_minor * item.quantity for item in bill.items)
    return (net + net // 5) * (-1 if bill.is_credit else 1)
