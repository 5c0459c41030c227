import re
import tomllib
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from ingest_pipeline.demo.printing.payslip import LAYOUTS, made_up_pay, print_payslip, tampered
from ingest_pipeline.extraction.payslip import is_payslip, read_payslips
from ingest_pipeline.model.extraction import Hints
from ingest_pipeline.model.page import Page, Word
from ingest_pipeline.reading.pdf import read_pages
from ingest_pipeline.reading.source import Source
from ingest_pipeline.validation.contract import validate

TYPED = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))


def page_of(text, number=1):
    words = [
        Word(word[0], 5 * word.start(), 12 * row, 5 * word.end(), 12 * row + 9)
        for row, line in enumerate(text.splitlines())
        for word in re.finditer(r"\S+", line)
    ]
    return Page(number, 595, 842, words)


def read(*texts):
    return read_payslips([page_of(text, number) for number, text in enumerate(texts, 1)], Hints())


@pytest.mark.parametrize("layout", TYPED)
def test_a_layout_is_read_and_proved(layout):
    assert is_payslip(page_of(TYPED[layout]))
    [slip] = read(TYPED[layout])
    assert validate(slip).queries == ()
    assert (slip.gross_minor, slip.tax_minor, slip.ni_minor, slip.net_minor) == (210000, 21040, 8416, 174244)
    assert (slip.pension_employee_minor, slip.ytd_tax_paid_minor) == (6300, 42080)
    assert (slip.employer, slip.pay_date, slip.tax_year) == ("Example Ltd", date(2025, 5, 28), "2025/26")
    assert slip.employee.lower().endswith("a sample")


@pytest.mark.parametrize("layout", TYPED)
def test_a_wrong_tax_figure_is_blocked(layout):
    [slip] = read(TYPED[layout].replace("210.40", "210.41"))
    assert validate(slip).status == "blocked"


@pytest.mark.parametrize("seed", range(20))
def test_printed_payslips_are_read_and_tampered_ones_held(seed, file):
    pay = made_up_pay(seed)
    pdf = print_payslip(pay, tampered(pay, seed), seed=seed, layout=LAYOUTS[seed % 5], a_page=1 + seed % 2)
    slip, altered = read_payslips(read_pages(Source(file(pdf, "pay.pdf"))), Hints())
    assert (validate(slip).status, validate(altered).status) == ("ready", "blocked")
    assert (slip.employer, slip.employee, slip.pay_date) == (pay.employer, pay.employee, pay.day)
    for name in ("gross", "salary", "bonus", "rsu_vest", "tax", "ni", "student_loan", "net", "employer_ni"):
        assert slip.sum_of(f"{name}_minor") == getattr(pay, name), name
    assert slip.sum_of("pension_sacrifice_minor") == pay.sacrifice
    assert slip.ytd_gross_minor == pay.to_date("gross")


def test_a_payslip_may_run_to_a_second_page():
    first, mark, rest = TYPED["one-list-with-minuses"].partition("Income tax")
    [slip] = read(first, mark + rest)
    assert (validate(slip).status, slip.net_minor, slip.places["net_minor"].page) == ("ready", 174244, 2)


def test_two_columns_under_unknown_headings_are_not_guessed_at():
    [slip] = read(
        "Payslip\nSalary    100.00    200.00\nTax        10.00     20.00\nNet pay    90.00    180.00"
    )
    assert validate(slip).status == "review"


@pytest.mark.parametrize(
    ("label", "status"), [("Tax (1257L)", "ready"), ("Tax w/held", "review"), ("PAVE", "review")]
)
def test_tax_under_a_strange_label_is_not_taken_for_another_deduction(label, status):
    [slip] = read(TYPED["sacrifice-among-deductions"].replace("PAYE tax   ", label.ljust(11)))
    assert validate(slip).status == status


@pytest.mark.parametrize(
    ("footer", "employer"),
    [
        ("Company No 01234567", "Example Ltd"),
        ("Employer ref 123/AB456", "Example Ltd"),
        ("Sums Bureau LLP", None),
    ],
)
def test_neither_a_reference_nor_a_second_company_is_taken_for_the_employer(footer, employer):
    assert read(TYPED["sacrifice-among-deductions"] + footer)[0].employer == employer


def test_gross_and_net_alone_prove_nothing():
    [slip] = read("Gross pay: £900.00\nNet pay: £800.00\nTax code: 1257L")
    assert (slip.gross_minor, slip.net_minor, validate(slip).status) == (90000, 80000, "blocked")


def test_a_scanned_date_must_read_the_same_twice():
    page = replace(page_of(TYPED["one-list-with-minuses"]), look_again=lambda _: ["23 May 2025"])
    assert [query.code for query in read_payslips([page], Hints())[0].queries] == ["unclear-scan"]


@pytest.mark.parametrize(
    "text",
    [
        "01/05/2025   HMRC PAYE     410.00    900.00\n02/05/2025   Net pay     800.00    100.00",
        "Invoice\nPayslip printing and PAYE filing    50.00\nNet    50.00\nTax    10.00\nTotal    60.00",
    ],
)
def test_other_documents_that_speak_of_pay_are_not_payslips(text):
    assert not is_payslip(page_of(text))


def with_lines(deduction=("Union", 0), note=("", "")):
    """Pay of 2,500.00, less 400.00 of tax and NI and the deduction, in pounds."""
    label, pounds = deduction
    [slip] = read(
        f"Payslip\n\n{'Payments':40}Deductions\n"
        f"Salary              2,500.00            {'PAYE tax':30}290.00\n"
        f"{'':40}{'National Insurance':30}110.00\n{'':40}{label:30}{pounds:6.2f}\n\n"
        f"{'':40}{'Net pay':28}{2100 - pounds:,.2f}\n\n{note[0]:50}{note[1]}"
    )
    return slip, [query.code for query in validate(slip).queries]


@pytest.mark.parametrize(
    "label",
    [
        "Employer NIable pay",
        "Employer NI earnings",
        "Employer pensionable pay",
        "Employer NI this tax year",
        "Employer pension for the year",
    ],
)
def test_neither_pay_nor_a_years_figure_is_the_employers_cost(label):
    slip, codes = with_lines(note=(label, "300.00"))
    assert (slip.employer_ni_minor, slip.employer_pension_minor, codes) == (None, None, [])


@pytest.mark.parametrize(
    ("note", "codes"),
    [
        (("Employer NI", "400.00"), []),
        (("Employer NI", "400.01"), ["employer-cost"]),
        (("Employer pension", "1,250.01"), ["employer-cost"]),
    ],
)
def test_an_unlikely_cost_is_a_query(note, codes):
    assert with_lines(note=note)[1] == codes


@pytest.mark.parametrize(
    ("note", "own", "codes"),
    [
        (("Employer pension (incl. salary sacrifice)", "200.00"), 7500, []),
        (("Employer pension (excl. salary sacrifice)", "150.00"), 15000, []),
        (("Employer pension", "125.00"), 12500, []),
        (("Employer pension", "200.00"), 20000, ["unclear-figure"]),
    ],
)
def test_a_sacrifice_is_not_also_the_employers_pension(note, own, codes):
    slip, found = with_lines(("Salary sacrifice", 125), note)
    assert (slip.pension_sacrifice_minor, slip.employer_pension_minor, found) == (12500, own, codes)


@pytest.mark.parametrize(
    ("label", "gross", "loan"),
    [("SL Plan 2", 250000, 10000), ("PG Loan", 250000, 10000), ("Unpaid leave", 240000, None)],
)
def test_loans_and_unpaid_leave_are_not_other_deductions(label, gross, loan):
    slip, codes = with_lines((label, 100))
    assert (slip.gross_minor, slip.student_loan_minor, slip.other_deductions_minor) == (gross, loan, None)
    assert codes == []
