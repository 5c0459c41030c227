import csv
import json
from datetime import date

import openpyxl
import pytest

from ingest_pipeline.inspection import inspect_file
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.staging import check_staged, stage
from ingest_pipeline_tests.builders import JUNE, assert_sound, balances, codes, csv_export, query, total

HEADER = "account,description,debit,credit,entity,period,currency\n"
STAGED = (
    HEADER
    + "090,Example Bank,1200.50,0,Example Ltd,2025-05,GBP\n"
    + "200,Sales,0,3000,Example Ltd,2025-05,GBP\n"
    + "469,Rent (2019 lease),1799.50,0,Example Ltd,2025-05,GBP\n"
)

SHAPES = {
    "xero": """Trial Balance
Example Ltd
As at 31 May 2025

Account Code,Account,Account Type,Debit - Month,Credit - Month,Debit - Year to date,Credit - Year to date,2024
090,Example Bank,Bank,100.00,,"1,200.50",,5.00
200,Sales,Revenue,,100.00,,"3,000.00",(5.00)
469,Rent (2019 lease),Overhead,,,"1,799.50",,0.00
Total,,,100.00,100.00,"3,000.00","3,000.00",0.00
""",
    "xero with sections": """Trial Balance
Example Ltd
As at 31 May 2025
Account,Debit,Credit,YTD Debit,YTD Credit
Assets
Example Bank (090),100.00,,1200.50,
Revenue
Sales (200),,100.00,,3000.00
Rent (2019 lease) (469),,,1799.50,
Total,0,0,0,0
""",
    "quickbooks online": """Example Ltd
Trial Balance
"As of May 31, 2025"

,Debit,Credit
090 Example Bank,"1,200.50",
200 Sales,,"3,000.00"
400 Overheads:469 Rent (2019 lease),"1,799.50",
TOTAL,"£3,000.00","£3,000.00"

"Monday, June 2, 2025 09:15 AM - Accrual Basis"
""",
    "netsuite": """Example Ltd
Trial Balance
End of May 2025
Subsidiary,Account,Amount (Debit),Amount (Credit)
Example Ltd,090 - Example Bank,1200.50,
,200 - Sales,,3000.00
,469 - Rent (2019 lease),1799.50,
Total,,3000.00,3000.00
""",
    "sage intacct": """Company name:,Example Ltd
Report name:,Trial Balance Report
Start Date:,2025-05-01
End Date:,2025-05-31
Account,Account,Opening balance,,,Closing balance
Number,Name,on 2025-05-01,Debit,Credit,on 2025-05-31
090,Example Bank,1100.50,100.00,0.00,1200.50
200,Sales,(2900.00),0.00,100.00,"(3,000.00)"
469,Rent (2019 lease),1799.50,0.00,0.00,1799.50
Totals:,,0.00,100.00,100.00,0.00
""",
    "columns in another order": """Trial Balance
Example Ltd
As at 31 May 2025
Credit,Account,Debit,Account Code
,Example Bank,1200.50,090
3000,Sales,,200
,Rent (2019 lease),1799.50,469
3000,,3000,Total
""",
    "semicolons and decimal commas": """Trial Balance
Example Ltd
As at 31.05.2025
CODE;NAME;DEBIT;CREDIT
090;Example Bank;1.200,50;
200;Sales;;3.000,00
469;Rent (2019 lease);1.799,50;
;;3.000,00;3.000,00
""",
}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "staged" / "tb.csv"


@pytest.mark.parametrize("shape", SHAPES)
def test_each_package_stages_with_no_map(file, out, shape):
    stage(file(SHAPES[shape]), out, currency="gbp")
    assert out.read_text() == STAGED
    assert check_staged(out).total_minor == 300000


def test_a_desktop_workbook_with_spacers_and_uncalculated_totals(tmp_path, out):
    book = openpyxl.Workbook()
    book.active.append(["Tips for exporting"])
    sheet = book.create_sheet()
    for row in [
        ["Example Ltd", None, None, None, "8:03 PM"],
        ["Trial Balance", None, None, None, date(2025, 9, 2)],
        ["As of May 31, 2025", None, None, None, "Accrual Basis"],
        [None, None, "May 31, 25"],
        [None, None, "Debit", None, "Credit"],
        [None, "090 · Example Bank", 1200.5],
        [None, "200 · Sales", None, None, 3000],
        [None, "400 · Overheads:469 · Rent (2019 lease)", 1799.5],
        ["TOTAL", None, "=SUM(C6:C8)", None, "=SUM(E6:E8)"],
    ]:
        sheet.append(row)
    book.save(tmp_path / "tb.xlsx")
    stage(tmp_path / "tb.xlsx", out, currency="GBP")
    assert out.read_text() == STAGED


def column_map(file, **more):
    given = {"map": {"account": "No", "description": "Title"}, "amount_column": "Net", **more}
    return file(json.dumps(given), "map.json")


SIGNED = "No,Title,Net\n090,Example Bank,-1200.50\n200,Sales,3000\n469,Rent (2019 lease),-1799.5\n"


def test_a_map_gives_the_sign_and_flags_override_it(file, out):
    constants = {"entity": "Other Ltd", "currency": "GBP"}
    given = column_map(file, amount_sign="credit_positive", constants=constants, close_period="2020-01")
    stage(file(SIGNED), out, given, entity="Example Ltd", period="2025-05")
    assert out.read_text() == STAGED


@pytest.mark.parametrize(
    ("raw", "said"),
    [
        (SHAPES["xero"].replace('"1,799.50"', '"1,789.50"'), "a difference of 10.00"),
        (SHAPES["xero"].replace('"1,799.50"', "#REF!"), "line 8: an amount on this row cannot be read"),
        (SHAPES["netsuite"].replace("Total,,3000.00,3000.00", "Total,,3500,3500"), "a difference of 500.00"),
        ("Account,Debit,Credit\n", "no accounts"),
        ("Account,Debit,Credit\nCash,5,\nSales,,5\n", "no valid period"),
        ("Account,Debit,Credit,Debit,Credit\nCash,5,,9,\nSales,,5,,9\n", "more than one pair"),
        ("Date,Amount\n", "no row has the headings"),
        ("", "empty"),
    ],
)
def test_a_refusal_says_why_and_leaves_the_earlier_output(file, out, raw, said):
    stage(file(SHAPES["xero"]), out, currency="GBP")
    with pytest.raises(Refused, match=said):
        stage(file(raw), out)
    assert [path.read_text() for path in out.parent.iterdir()] == [STAGED]


def test_a_currency_is_never_guessed(file, out):
    assert stage(file(SHAPES["xero"]), out).currency == "XXX"
    with pytest.raises(Refused, match="no valid currency"):
        stage(file(SIGNED), out, column_map(file), entity="Example Ltd", period="2025-05")


def test_a_bracket_among_bare_names_is_not_a_code(file, out):
    raw = "Account,Debit,Credit\nCash,5,\nLoan (2019),,3\n=SUM(A1),,2\n"
    stage(file(raw), out, entity="Example Ltd", period="2025-05")
    accounts = [row["account"] for row in csv.DictReader(out.read_text().splitlines())]
    assert accounts == ["Cash", "Loan (2019)", "'=SUM(A1)"]


@pytest.mark.parametrize(
    ("staged", "said"),
    [
        (STAGED.replace("debit,credit", "credit,debit"), "must be exactly"),
        (STAGED.replace("3000", "3001"), "a difference of 1.00"),
        (STAGED.replace("3000,Example Ltd,2025-05", "3000,Example Ltd,2025-06"), "another period"),
        (STAGED.replace("3000,Example Ltd", "3000,"), "no valid entity"),
        (STAGED.replace("200,Sales", ",Sales"), "no account"),
    ],
)
def test_a_bad_staging_file_is_refused(file, staged, said):
    with pytest.raises(Refused, match=said):
        check_staged(file(staged))


def test_among_other_paperwork_it_is_evidence_only(books, send, file):
    [(found, verdict)] = inspect_file(file(SHAPES["xero"]))
    assert (found.kind, verdict.status) == ("trial_balance", "ready")
    send(SHAPES["xero"], account=None)
    assert (balances(books), books.queries()) == ({}, [])
    assert books.documents()[0].stored_path == "trial-balances/2025/2025-05-trial-balance.csv"
    [path], refusals = books.stage_trial_balances("2025-05")
    assert (path.read_text(), refusals) == (STAGED, [])


ONE_BANK = '[company]\nname = "Example Ltd"\n[accounts.current]\ntype = "bank"\n'


@pytest.mark.parametrize("statement_first", [True, False])
def test_opening_balances_count_the_bank_once(open_books, file, statement_first):
    books = open_books(settings=ONE_BANK)
    statement = [file(csv_export(JUNE, 120050))]
    books.run(statement * statement_first, account="current")
    books.open_with(file(STAGED))
    books.resolve(query(books, "opening-bank", "090 Example Bank").id, "090")
    books.run(statement, account="current")
    assert balances(books) == {
        "current": 120050 + total(JUNE),
        "sales": -300000,
        "469_rent_2019_lease": 179950,
        "suspense": -total(JUNE),
    }
    assert codes(books) == []
    assert books.vat(date(2025, 4, 1), date(2025, 6, 30)).boxes[6] == 0
    assert_sound(books)


def test_a_bank_that_opens_otherwise_is_queried(open_books, file):
    books = open_books('code = "090"\n', settings=ONE_BANK)
    books.open_with(file(STAGED))
    books.run([file(csv_export(JUNE, 120000))], account="current")
    assert (balances(books)["current"], balances(books)["opening_balances"]) == (120000 + total(JUNE), 50)
    assert codes(books) == ["opening-differs"]


def test_entries_before_the_opening_are_queried(open_books, file):
    books = open_books('code = "090"\n', settings=ONE_BANK)
    books.run([file(csv_export(JUNE))], account="current")
    books.open_with(file(STAGED.replace("2025-05", "2025-06")))
    assert "before-opening" in codes(books)
