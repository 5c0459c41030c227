"""Made-up payslips in seeded layouts. `print_payslip(pay)` prints one for given figures."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from ingest_pipeline.demo.printing.sheet import FAMILIES, Finish, Font, Sheet, to_pdf
from ingest_pipeline.model.money import format_minor

LAYOUTS = ("side-by-side", "vertical", "stationery", "stacked", "typed")

_WORDINGS = {
    "salary": ("Salary", "Basic Pay", "Monthly Pay", "Basic Salary"),
    "overtime": ("Overtime", "Shift premium", "On call"),
    "bonus": ("Bonus", "Performance Bonus"),
    "rsu_vest": ("RSU Tax Offset", "RSU Vest"),
    "sacrifice": ("AE Pension EE", "Salary Sacrifice Pension"),
    "tax": ("Tax", "PAYE", "PAYE Tax", "Income Tax"),
    "ni": ("National Insurance", "Employee NI", "NI A", "EE NIC"),
    "student_loan": ("Student Loan", "Student Loan (Plan 2)"),
    "pension": ("Pension", "Workplace Pension - EE", "Employee pension (5%)"),
    "other": ("Union dues", "Season ticket loan"),
    "gross": ("Total Payments", "Total Gross Pay", "Gross Pay", "Total Earnings"),
    "deducted": ("Total Deductions",),
    "net": ("Net Pay", "NET PAY", "Take-home pay", "Amount Paid"),
    "employer_ni": ("Employer NI", "Employer's NIC", "National Insurance (Employer)"),
    "employer_pension": ("Employer Pension", "Workplace Pension - ER"),
    "year": ("Year to Date", "YTD", "This Year"),
    "employee": ("Employee Name", "Name", "Employee"),
    "date": ("Pay Date", "Payment Date", "Process Date"),
}
_PAYMENTS = ("salary", "overtime", "bonus", "rsu_vest", "sacrifice")
_DEDUCTIONS = ("tax", "ni", "student_loan", "pension", "other")


@dataclass(frozen=True, kw_only=True)
class Pay:
    """One payslip's figures in pence, all positive. `earlier` holds the same year's payslips before it."""

    employer: str = "Example Ltd"
    employee: str = "A Sample"
    ni_number: str = "QQ123456C"
    day: date
    salary: int
    overtime: int = 0
    bonus: int = 0
    rsu_vest: int = 0
    sacrifice: int = 0
    tax: int
    ni: int
    student_loan: int = 0
    pension: int = 0
    other: int = 0
    employer_ni: int = 0
    employer_pension: int = 0
    earlier: tuple["Pay", ...] = ()
    misprint: tuple[str, int] = ("", 0)  # a figure's name, and how far out it is printed

    @property
    def gross(self) -> int:
        return self.salary + self.overtime + self.bonus + self.rsu_vest - self.sacrifice

    @property
    def deducted(self) -> int:
        return self.tax + self.ni + self.student_loan + self.pension + self.other

    @property
    def net(self) -> int:
        return self.gross - self.deducted

    def to_date(self, name: str) -> int:
        return sum(getattr(pay, name) for pay in (*self.earlier, self))


def made_up_pay(seed: int) -> Pay:
    chance = random.Random(seed)
    salary = chance.randint(90_000, 1_200_000)

    def share(least: int, most: int, odds: float = 1) -> int:
        return chance.randint(salary * least // 100, salary * most // 100) * (chance.random() < odds)

    pay = Pay(
        employee=chance.choice(["A Sample", "B Specimen", "Mx C Placeholder"]),
        day=date(2023, 1, 1) + timedelta(chance.randrange(1000)),
        salary=salary,
        overtime=share(2, 60, 0.3),
        bonus=share(2, 60, 0.3),
        rsu_vest=share(2, 60, 0.3),
        sacrifice=share(1, 6, 0.4),
        student_loan=share(1, 6, 0.4),
        pension=share(1, 6, 0.4),
        other=share(1, 6, 0.4),
        tax=share(5, 30),
        ni=share(2, 8),
        employer_ni=share(8, 14, 0.7),
        employer_pension=share(2, 4, 0.5),
    )
    return replace(pay, earlier=(pay,) * chance.randrange(11))


def tampered(pay: Pay, seed: int) -> Pay:
    """With one figure between gross and net printed wrongly."""
    chance = random.Random(seed)
    name = chance.choice([name for name in (*_PAYMENTS, *_DEDUCTIONS, "gross", "net") if getattr(pay, name)])
    return replace(pay, misprint=(name, chance.choice([1, -1, 9, 100, -90, 10_000])))


def print_payslip(*pays: Pay, seed: int = 0, layout: str | None = None, a_page: int = 1) -> bytes:
    """A PDF of these payslips, one or two to a page. The seed picks the wording and any layout not given."""
    chance = random.Random(seed)
    style = _Style(
        layout or chance.choice(LAYOUTS),
        Font(chance.choice(list(FAMILIES)), chance.choice([7, 7.5, 8])),
        {name: chance.choice(ways) for name, ways in _WORDINGS.items()},
        chance.choice(["{}", "{}", "£{}"]),
        chance.choice(["-{}", "({})", "{}-"]),
        chance.choice(["%d/%m/%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%y"]),
        chance.random() < 0.5,
    )
    sheets: list[Sheet] = []
    for index, pay in enumerate(pays):
        if index % a_page == 0:
            sheets.append(Sheet())
        _Printer(sheets[-1], pay, style, 30 + 410 * (index % a_page)).print()
    return to_pdf(sheets, Finish(order=chance.choice(["reading", "columns", "shuffled"])))


class _Style(NamedTuple):
    layout: str
    font: Font
    words: dict[str, str]
    amount: str
    negative: str
    day: str
    labels_above: bool


class _Printer:
    def __init__(self, sheet: Sheet, pay: Pay, style: _Style, top: float) -> None:
        self._sheet, self._pay, self._style, self._top = sheet, pay, style, top
        self._font = style.font._replace(family="Courier") if style.layout == "typed" else style.font
        self._step = 1.55 * self._font.size

    def print(self) -> None:
        if self._style.layout == "stationery":
            return self._stationery()
        top = self._details()
        if self._style.layout in ("vertical", "stacked"):
            return self._down_the_page(top)
        return self._side_by_side(top)

    def _money(self, minor: int) -> str:
        text = self._style.amount.format(format_minor(abs(minor)))
        return self._style.negative.format(text) if minor < 0 else text

    def _lines(self, *names: str, with_year: bool = False) -> list[list[str]]:
        pay, lines = self._pay, []
        for name in names:
            if minor := getattr(pay, name):
                sign = -1 if name == "sacrifice" else 1
                amounts = [minor + pay.misprint[1] * (pay.misprint[0] == name), pay.to_date(name)]
                shown = [self._money(sign * amount) for amount in amounts[: 1 + with_year]]
                lines.append([self._style.words[name], *shown])
        return lines

    def _year(self, mark: str = "") -> list[list[str]]:
        labels = {"Gross Pay": "gross", "Taxable Pay": "gross", "Tax Paid": "tax", "Employee NI": "ni"}
        return [[label + mark, self._money(self._pay.to_date(name))] for label, name in labels.items()]

    def _table(self, lines: Sequence[Sequence[str]], top: float, left: float, *rights: float) -> float:
        for label, *values in lines:
            self._sheet.write(label, left, top, self._font)
            for value, right in zip(values, rights, strict=False):
                self._sheet.write(value, right, top, self._font, "right")
            if self._style.layout == "typed":
                self._sheet.write("|", left - 8, top, self._font)
            top += self._step
        return top

    def _details(self) -> float:
        pay, style, top = self._pay, self._style, self._top
        self._sheet.write(pay.employer, 40, top, self._font._replace(size=12, bold=True))
        self._sheet.write("Payslip", 555, top, self._font._replace(size=12), "right")
        details = {
            style.words["employee"]: pay.employee,
            "Period End": f"{pay.day + timedelta(3):{style.day}}",
            style.words["date"]: f"{pay.day:{style.day}}",
            "Tax Code": "1257L",
            "NI Number": pay.ni_number,
        }
        for index, (label, value) in enumerate(details.items()):
            if style.labels_above:
                self._table([[label], [value]], top + 26, 40 + 105 * index)
            else:
                left, level = 40 + 270 * (index % 2), top + 22 + self._step * (index // 2)
                self._sheet.write(f"{label}:", left, level, self._font)
                self._sheet.write(value, left + 90, level, self._font)
        self._sheet.rule(40, top + 62, 555, top + 62)
        return top + 68

    def _side_by_side(self, top: float) -> None:
        self._table([["Payments"], *self._lines(*_PAYMENTS)], top, 30, 205)
        self._table([["Deductions"], *self._lines(*_DEDUCTIONS)], top, 222, 400)
        self._table([[self._style.words["year"]], *self._year()], top, 417, 570)
        foot = top + 8 * self._step
        self._table(self._lines("gross"), foot, 30, 205)
        self._table(self._lines("deducted"), foot, 222, 400)
        self._table(self._lines("employer_ni", "employer_pension"), foot + 4 * self._step, 30, 240)
        self._table(self._lines("net"), foot + 4 * self._step, 417, 570)

    def _down_the_page(self, top: float) -> None:
        columns = ["This Period", self._style.words["year"]]
        groups = {
            "Earnings": (*_PAYMENTS, "gross"),
            "Deductions": (*_DEDUCTIONS, "net"),
            "Employer Contributions": ("employer_ni", "employer_pension"),
        }
        if self._style.layout == "vertical":
            top = self._table([["Description", *columns]], top, 40, 400, 520)
        for heading, names in groups.items():
            lines = self._lines(*names, with_year=True)
            if self._style.layout == "stacked" and lines:
                top, lines = top + self._step / 2, [[heading, *columns], *lines]
            top = self._table(lines, top, 40, 400, 520)

    def _stationery(self) -> None:
        """The headings are part of the pre-printed form, and so are not in the file."""
        pay, top = self._pay, self._top
        for text, left in ((pay.employee, 120), (f"{pay.day:{self._style.day}}", 340), (pay.ni_number, 460)):
            self._sheet.write(text, left, top, self._font)
        payments = [[label, "1.00", amount, amount] for label, amount in self._lines(*_PAYMENTS)]
        self._table(payments, top + 30, 30, 185, 255, 325)
        self._table(self._lines(*_DEDUCTIONS, "employer_pension"), top + 30, 345, 560)
        self._table([[pay.employee], ["1 Example Street"]], top + 170, 30)
        self._table(self._lines("gross", "employer_ni"), top + 170, 150, 360)
        self._table(self._year(" TD"), top + 170, 390, 560)
        self._table([[pay.employer], [""], ["Tax Code: 1257L"]], top + 250, 30)
        self._sheet.write(self._lines("net")[0][1], 540, top + 259, self._font, "right")
