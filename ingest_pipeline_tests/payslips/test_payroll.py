import json
from dataclasses import replace
from datetime import date

import pytest
from typer.testing import CliRunner

from ingest_pipeline.cli.app import app
from ingest_pipeline.demo.printing.payslip import Pay, print_payslip
from ingest_pipeline.model.payslip import tax_year_of
from ingest_pipeline.model.results import Amendment

APRIL = Pay(day=date(2025, 4, 28), salary=300000, tax=40000, ni=15000)
MAY = replace(APRIL, day=date(2025, 5, 28), earlier=(APRIL,))
JUNE = replace(APRIL, day=date(2025, 6, 27), earlier=(APRIL, MAY))


@pytest.fixture
def pay(books, file):
    def run(*pays, seed=0):
        pdfs = [print_payslip(each, seed=seed, layout="side-by-side") for each in pays]
        return books.run([file(pdf, f"pay-{index}.pdf") for index, pdf in enumerate(pdfs)]).queries

    return run


def balances(books):
    return {balance.account: balance.amount_minor for balance in books.balances()}


def test_every_part_reaches_its_account_and_a_sacrifice_is_taken_once(books, pay):
    parts = {"sacrifice": 20000, "student_loan": 3000, "pension": 5000, "other": 1000}
    assert pay(replace(APRIL, employer_ni=35000, employer_pension=9000, **parts)) == []
    assert balances(books) == {
        "wages": 280000,
        "employer_ni": 35000,
        "employer_pension": 29000,
        "paye": -93000,
        "pension": -34000,
        "payroll_deductions": -1000,
        "net_pay": -216000,
    }


def test_the_entry_says_when_employer_costs_are_not_shown(books, pay):
    pay(APRIL)
    assert "does not show the employer's NI" in books.trace("JNL-1").basis


def test_a_copy_posts_once_and_a_colleague_on_the_same_pay_posts_too(books, pay):
    pay(APRIL, replace(APRIL, employee="B Specimen", ni_number="QQ654321A"))
    assert pay(APRIL, seed=1) == []
    assert balances(books)["wages"] == 600000


def test_other_figures_for_the_same_day_wait(books, pay):
    pay(APRIL)
    assert [query.code for query in pay(replace(APRIL, salary=310000))] == ["possible-correction"]
    assert balances(books)["wages"] == 300000


def test_a_missing_payslip_is_named_until_it_arrives(books, pay):
    [query] = pay(APRIL, JUNE)
    assert "between 28 Apr 2025 and 27 Jun 2025" in query.message and "gross pay 3,000.00" in query.message
    assert pay(MAY) == []
    assert balances(books)["wages"] == 900000


def test_a_gap_can_be_noted(books, pay):
    [query] = pay(APRIL, JUNE)
    assert books.resolve(query.id, "noted").queries == []


def test_the_year_to_date_starts_again_on_6_april(books, pay):
    assert (tax_year_of(date(2025, 4, 5)), tax_year_of(date(2025, 4, 6))) == ("2024/25", "2025/26")
    assert pay(replace(JUNE, day=date(2025, 4, 5)), APRIL) == []
    assert [year.tax_year for year in books.payroll()] == ["2024/25", "2025/26"]


def test_one_that_does_not_add_up_posts_only_once_corrected(books, pay):
    [query] = pay(replace(APRIL, misprint=("net", 100)))
    assert "should be 2,450.00" in query.message and balances(books) == {}
    assert books.resolve(query.id, Amendment({"net": "2450.00"}), why="as paid").queries == []
    assert balances(books)["net_pay"] == -245000


@pytest.mark.parametrize(("answer", "wages"), [("own", 600000), ("another", None)])
def test_an_unnamed_employer_is_asked_about_once(books, pay, answer, wages):
    [query] = pay(replace(APRIL, employer=""))
    books.resolve(query.id, answer)
    assert pay(replace(MAY, employer="")) == []
    assert balances(books).get("wages") == wages


def test_another_employers_pay_is_reported_with_tax_split_and_never_posted(books, pay):
    april = replace(APRIL, employer="Notional Widgets plc")
    may = replace(april, day=MAY.day, rsu_vest=400000, tax=210000, earlier=(april,))
    assert pay(april, may) == [] and balances(books) == {}
    result = CliRunner().invoke(app, ["--books", str(books.folder), "report", "payroll", "--json"])
    [year] = json.loads(result.stdout)
    # 2,500 of tax on 10,000 to date is a quarter, so the vest of 4,000 bears 1,000.
    assert (year["total"]["rsu_tax_minor"], year["total"]["cash_tax_minor"]) == (100000, 150000)
    assert (year["is_own"], year["months"]["2025-05"]["cash_tax_minor"]) == (False, 110000)
