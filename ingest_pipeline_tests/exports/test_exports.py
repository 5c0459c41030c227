import csv
import hashlib
import io
import shutil
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import lxml.html
import pytest

from ingest_pipeline.books import Books
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.staging import check_staged
from ingest_pipeline_tests.builders import JULY, JUNE, balances, csv_export, june, query, sha256_of
from ingest_pipeline_tests.paperwork import COMPANY, CUSTOMER, REGISTERED, invoice

AWKWARD = [
    "=SUM(A1:A9)",
    "+44 CALL",
    "-MINUS",
    "@HOME",
    'SAY "HI"; \\ | #1',
    "TWO\nLINES",
    "<script>x</script>",
]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "books"
    subprocess.run(
        [Path(sys.executable).with_name("ingest"), "demo", folder], check=True, capture_output=True
    )
    with Books(folder) as books:
        yield books


@pytest.fixture
def books(open_books):
    return open_books(settings=REGISTERED)


@pytest.fixture
def awkward(books, send):
    send(csv_export([june(13 + at, text, -100 - at) for at, text in enumerate(AWKWARD)], 50000))
    return books


def written(export, path, *arguments):
    with path.open("w", encoding="utf-8", newline="") as out:
        export(out, *arguments)
    return path


def minor(text):
    return int(Decimal(text.split()[0]) * 100)


def rows_of(exported, name):
    paths = [path for path in exported.files if name in path.name]
    return [row for path in paths for row in csv.DictReader(io.StringIO(path.read_text(), newline=""))]


@pytest.mark.skipif(not shutil.which("hledger"), reason="hledger is not installed")
@pytest.mark.parametrize("which", ["example", "awkward"])
def test_hledger_accepts_the_export_and_agrees(request, tmp_path, which):
    books = request.getfixturevalue(which)
    path = written(books.export_hledger, tmp_path / "books.journal")
    environment = {"LC_ALL": "C.UTF-8"}

    def hledger(*arguments):
        return subprocess.check_output(
            [shutil.which("hledger"), "-f", path, *arguments], text=True, env=environment
        )

    hledger("check", "accounts", "commodities", "ordereddates")
    rows = list(csv.reader(hledger("balance", "--flat", "--no-total", "-O", "csv").splitlines()))[1:]
    assert {account.partition(":")[2]: minor(amount) for account, amount in rows} == balances(books)
    assert " = " in path.read_text() and "document: documents/bank/" in path.read_text()


@pytest.mark.parametrize("which", ["example", "awkward"])
def test_beancount_accepts_the_export_and_agrees(request, tmp_path, which):
    from beancount import loader
    from beancount.core import data

    books = request.getfixturevalue(which)
    path = written(books.export_beancount, tmp_path / "books.beancount")
    subprocess.run([Path(sys.executable).with_name("bean-check"), path], check=True)
    entries, _, _ = loader.load_file(str(path))
    found = {}
    for entry in data.filter_txns(entries):
        assert (books.folder / entry.meta["document"]).is_file()
        for posting in entry.postings:
            key = posting.account.partition(":")[2].lower().replace("-", "_")
            found[key] = found.get(key, 0) + int(posting.units.number * 100)
    assert {key: amount for key, amount in found.items() if amount} == balances(books)
    assert any(isinstance(entry, data.Balance) for entry in entries)


def test_a_balance_that_the_ledger_does_not_reach_is_told_and_not_asserted(books, send, tmp_path):
    send(csv_export(JUNE, 10000), csv_export(JULY, 99999))
    text = written(books.export_hledger, tmp_path / "books.journal").read_text()
    assert "= 280.25 GBP" in text
    assert "; A statement closes current at 1019.99 GBP" in text


def test_our_trial_balance_is_a_valid_staging_file(books, file, tmp_path):
    books.run([file(invoice(day=date(2025, 3, 14)), "a.pdf"), file(invoice(3000, number="INV-2"), "b.pdf")])
    found = check_staged(written(books.export_trial_balance, tmp_path / "tb.csv"))
    nets = {row.description: row.net_minor for row in found.rows}
    assert nets == {
        "Trade creditors": -15600,
        "VAT on purchases": 2600,
        "Retained earnings": 10000,
        "Purchases": 3000,
    }
    assert found.rows[0].period == "2025-06"


def test_the_vat_file_has_pence_in_boxes_1_to_5_only(books, file, tmp_path):
    books.run([file(invoice(10095), "a.pdf")])
    path = written(books.export_vat, tmp_path / "vat.csv", date(2025, 4, 1), date(2025, 6, 30))
    values = {row["field"]: row["value"] for row in csv.DictReader(path.read_text().splitlines())}
    assert (values["vatReclaimedCurrPeriod"], values["netVatDue"]) == ("20.19", "20.19")
    assert (values["totalValuePurchasesExVAT"], len(values)) == ("100", 9)


def test_xero_gets_lines_bills_and_journals_apart(books, file, send, tmp_path):
    sale = invoice(5000, number="S-1", supplier=COMPANY, customer=CUSTOMER)
    books.run([file(invoice(), "a.pdf"), file(sale, "b.pdf")])
    send(csv_export(JUNE, 10000))
    lines = [("sundries", "0.13"), ("vat_input", "0.02"), ("directors_loan", "-0.15")]
    books.journal(date(2025, 6, 20), "Paid in cash", lines, why="A till receipt")
    exported = books.export_package("xero", tmp_path / "xero")
    assert [row["Amount"] for row in rows_of(exported, "statement-current")] == ["-12.50", "200.00", "-7.25"]
    [bill] = rows_of(exported, "bills")
    wanted = "*ContactName", "*InvoiceNumber", "*InvoiceDate", "*UnitAmount", "TaxAmount", "*TaxType"
    assert [bill[name] for name in wanted] == [
        *("Sample Supplies Ltd", "INV-101", "16/06/2025", "100.00", "20.00", "20% (VAT on Expenses)")
    ]
    assert [(row["Total"], row["*AccountCode"]) for row in rows_of(exported, "sales")] == [("60.00", "4000")]
    # Xero will add 0.03 to the 0.13, so a penny comes off to keep the journal in balance.
    assert [(row["*TaxRate"], row["*Amount"]) for row in rows_of(exported, "journals")] == [
        ("20% (VAT on Expenses)", "0.13"),
        ("No VAT", "-0.01"),
        ("No VAT", "-0.15"),
    ]
    assert {row["Account"] for row in rows_of(exported, "by-hand")} == {"Current", "Opening balances"}


def test_every_xero_journal_of_the_example_balances_once_xero_adds_its_vat(example, tmp_path):
    exported = example.export_package("xero", tmp_path, everything=True)
    totals, files = {}, {}
    for path in (path for path in exported.files if "journals" in path.name):
        assert len(path.read_text().splitlines()) <= 300
        for row in csv.DictReader(path.read_text().splitlines()):
            net, narration = minor(row["*Amount"]), row["*Narration"]
            vat = (
                (abs(net) * 2 + 5) // 10 * (1 if net > 0 else -1) if row["*TaxRate"].startswith("20%") else 0
            )
            totals[narration] = totals.get(narration, 0) + net + vat
            assert files.setdefault(narration, path) == path
    assert set(totals.values()) == {0}


@pytest.mark.parametrize(("package", "name"), [("xero", "statement"), ("quickbooks", "bank")])
def test_only_what_is_new_is_sent(books, send, file, tmp_path, package, name):
    def sent():
        return [row["Amount"] for row in rows_of(books.export_package(package, tmp_path / "out"), name)]

    send(csv_export(JUNE))
    assert len(sent()) == 3
    books.resolve(query(books, "unexplained-payee", "STATIONERS").id, "office")
    assert sent() == []
    july = file(csv_export(JULY))
    books.run([july], account="current")
    assert sent() == ["50.00", "-30.00"]
    books.resolve(sha256_of(july), "set-aside")
    assert sent() == ["-50.00", "30.00"]
    assert (sent(), len(list((tmp_path / "out").iterdir()))) == ([], 3)


def test_files_keep_within_their_limits(books, send, tmp_path):
    send(
        csv_export(
            [
                june(13 + at % 15, "EXAMPLE " + "X" * 400, -1 - at)
                for at in sorted(range(1200), key=lambda at: at % 15)
            ]
        )
    )
    exported = books.export_package("quickbooks", tmp_path)
    assert len(rows_of(exported, "bank")) == 1200
    assert max(path.stat().st_size for path in exported.files) <= 350_000
    lengths = [len(path.read_text().splitlines()) for path in books.export_package("xero", tmp_path).files]
    assert lengths == [1000, 202]


def test_quickbooks_names_the_party_on_a_payable_line(books, file, tmp_path):
    books.run([file(invoice(), "a.pdf")])
    rows = rows_of(books.export_package("quickbooks", tmp_path), "journals")
    assert [(row["Account Name"], row["Debits"], row["Credits"], row["Name"]) for row in rows] == [
        ("Purchases", "100.00", "", ""),
        ("VAT on purchases", "20.00", "", ""),
        ("Trade creditors", "", "120.00", "Sample Supplies Ltd"),
    ]


@pytest.mark.parametrize(("package", "name"), [("xero", "statement"), ("quickbooks", "bank")])
def test_descriptions_stay_text(awkward, tmp_path, package, name):
    texts = [row["Description"] for row in rows_of(awkward.export_package(package, tmp_path), name)]
    assert texts == [*(f"'{text}" for text in AWKWARD[:4]), AWKWARD[4], "TWO LINES", AWKWARD[6]]


def test_the_audit_pack_stands_alone(awkward, file, tmp_path):
    old_invoice = file(invoice(day=date(2025, 3, 14)), "old.pdf")
    other = file(invoice(700, number="INV-9", day=date(2025, 3, 15)), "other.pdf")
    awkward.run([old_invoice, other])
    awkward.run([file(csv_export([june(25, "SAMPLE SUPPLIES INV-101", -12000)]))], account="savings")
    awkward.export_audit_pack(tmp_path / "pack.zip", date(2025, 6, 1), date(2025, 6, 30))
    with zipfile.ZipFile(tmp_path / "pack.zip") as archive:
        sums = dict(line.split("  ") for line in archive.read("SHA256SUMS").decode().splitlines())
        assert all(hashlib.sha256(archive.read(name)).hexdigest() == sha256 for sha256, name in sums.items())
        assert sha256_of(old_invoice) in sums and sha256_of(other) not in sums
        page = lxml.html.fromstring(archive.read("index.html"))
        links = {link.partition("#")[0] for link in page.xpath("//a/@href")} - {""}
        assert set(sums.values()) <= links <= set(archive.namelist())
        assert not page.xpath("//script") and AWKWARD[6] in page.text_content()
        journal = csv.DictReader(io.StringIO(archive.read("journal.csv").decode(), newline=""))
        assert {row["entry"] for row in journal} == set(page.xpath("//tr/@id"))
        checks = csv.DictReader(archive.read("checks.csv").decode().splitlines())
        assert {row["V6"] for row in checks if row["kind"] == "invoice"} == {"passed"}


def test_an_altered_document_is_never_packed(awkward, tmp_path):
    (awkward.folder / "documents" / awkward.documents()[0].stored_path).write_text("altered")
    with pytest.raises(Refused, match="CHANGED"):
        awkward.export_audit_pack(tmp_path / "out" / "pack.zip")
    assert not list((tmp_path / "out").iterdir())
