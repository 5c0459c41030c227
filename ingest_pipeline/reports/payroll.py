"""Pay by tax year and employee, with tax split between cash pay and RSU vests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import groupby

from ingest_pipeline.accounting.papers import Worked
from ingest_pipeline.accounting.payroll import OWN, PERSONAL, by_employee
from ingest_pipeline.model.paper import Paper
from ingest_pipeline.model.payslip import Payslip, tax_year_of
from ingest_pipeline.model.period import month_of
from ingest_pipeline.storage import acceptances, decisions
from ingest_pipeline.storage.database import Connection
from ingest_pipeline.storage.papers import accepted_papers


@dataclass(frozen=True)
class Pay:
    payslips: int
    gross_minor: int
    salary_minor: int
    bonus_minor: int
    rsu_vest_minor: int
    pension_sacrifice_minor: int
    tax_minor: int
    ni_minor: int
    student_loan_minor: int
    pension_employee_minor: int
    other_deductions_minor: int
    net_minor: int
    employer_ni_minor: int
    employer_pension_minor: int
    cash_tax_minor: int
    rsu_tax_minor: int


@dataclass(frozen=True)
class PayYear:
    """One person's pay from one employer."""

    tax_year: str
    employer: str | None
    employee: str | None
    is_own: bool  # the company's payroll, and so posted
    total: Pay
    months: dict[str, Pay]  # by YYYY-MM of the pay date


def pay_years(connection: Connection) -> list[PayYear]:
    decided = decisions.load(connection)
    years = [
        _year(tax_year, list(papers), scope == OWN)
        for start in (OWN, PERSONAL)
        for scope in acceptances.scopes(connection, start)
        for series in by_employee(accepted_papers(connection, scope), Worked(), decided)
        for tax_year, papers in groupby(series, lambda paper: tax_year_of(paper.span.start))
    ]
    return sorted(years, key=lambda year: (year.tax_year, year.employer or "", year.employee or ""))


def _year(tax_year: str, papers: Sequence[Paper[Payslip]], is_own: bool) -> PayYear:
    months: dict[str, list[Pay]] = {}
    for paper, pay in zip(papers, _pays(paper.document for paper in papers), strict=True):
        months.setdefault(month_of(paper.span.start), []).append(pay)
    totals, last = {month: _total(pays) for month, pays in months.items()}, papers[-1].document
    return PayYear(
        tax_year, last.employer, last.employee or last.ni_number, is_own, _total(totals.values()), totals
    )


def _pays(slips: Iterable[Payslip]) -> Iterator[Pay]:
    """A vest bears tax at the year-to-date rate: as stated, or else from the payslips so far."""
    tax_so_far = taxable_so_far = 0
    for slip in slips:
        tax = slip.sum_of("tax_minor")
        tax_so_far += tax
        taxable_so_far += slip.taxable_pay_minor or slip.sum_of("gross_minor")
        if slip.ytd_tax_paid_minor is not None and slip.ytd_taxable_pay_minor:
            tax_so_far, taxable_so_far = slip.ytd_tax_paid_minor, slip.ytd_taxable_pay_minor
        on_vest = 0
        if taxable_so_far > 0:  # to the nearest penny
            on_vest = (2 * slip.sum_of("rsu_vest_minor") * tax_so_far + taxable_so_far) // (
                2 * taxable_so_far
            )
        shown = {name: slip.sum_of(name) for name in Pay.__annotations__ if hasattr(slip, name)}
        yield Pay(payslips=1, cash_tax_minor=tax - on_vest, rsu_tax_minor=on_vest, **shown)


def _total(pays: Iterable[Pay]) -> Pay:
    return Pay(*map(sum, zip(*map(astuple, pays), strict=True)))
