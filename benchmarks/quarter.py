"""Whole books: a VAT quarter, years of invoices matched to bank lines, and a little more on top."""

import random
import shutil
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby, product
from pathlib import Path

from benchmarks.exports import PAYEES, pounds
from benchmarks.harness import (
    INGEST,
    Bench,
    Result,
    Timing,
    benchmark,
    beside_command,
    through_dagster,
    timed,
    within,
)

INVOICES = 20_000
LINES_AN_INVOICE = 10
FIRST_DAY, DAYS = date(2020, 4, 1), 2191  # six years
SUPPLIERS = [
    f"{first} {trade} Ltd"
    for first, trade in product(
        ("Sample", "Specimen", "Placeholder", "Madeup", "Fictive", "Notional", "Pretend", "Imaginary"),
        ("Timber", "Glazes", "Couriers", "Printing", "Packaging"),
    )
]
SETTINGS = """\
[company]
name = "Example Ltd"
vat_number = "GB999999973"
[accounts.current]
type = "bank"
identifiers = ["00-00-00 11112222"]
""" + "".join(f'[[rules]]\nmatch = "{payee}"\naccount = "sundries"\n' for payee in PAYEES)
UBL = """\
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
 xmlns:a="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
 xmlns:b="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
<b:ID>{number}</b:ID><b:IssueDate>{day}</b:IssueDate><b:InvoiceTypeCode>380</b:InvoiceTypeCode>
<b:DocumentCurrencyCode>GBP</b:DocumentCurrencyCode>
<a:AccountingSupplierParty><a:Party><a:PartyName><b:Name>{supplier}</b:Name></a:PartyName>
<a:PartyTaxScheme><b:CompanyID>{vat_number}</b:CompanyID><a:TaxScheme><b:ID>VAT</b:ID></a:TaxScheme>
</a:PartyTaxScheme></a:Party></a:AccountingSupplierParty>
<a:AccountingCustomerParty><a:Party><a:PartyName><b:Name>Example Ltd</b:Name></a:PartyName></a:Party>
</a:AccountingCustomerParty>
<a:TaxTotal><b:TaxAmount currencyID="GBP">{vat}</b:TaxAmount><a:TaxSubtotal>
<b:TaxableAmount currencyID="GBP">{net}</b:TaxableAmount><b:TaxAmount currencyID="GBP">{vat}</b:TaxAmount>
<a:TaxCategory><b:ID>S</b:ID><b:Percent>20</b:Percent></a:TaxCategory></a:TaxSubtotal></a:TaxTotal>
<a:LegalMonetaryTotal><b:TaxExclusiveAmount currencyID="GBP">{net}</b:TaxExclusiveAmount>
<b:TaxInclusiveAmount currencyID="GBP">{gross}</b:TaxInclusiveAmount>
<b:PayableAmount currencyID="GBP">{gross}</b:PayableAmount></a:LegalMonetaryTotal>
<a:InvoiceLine><b:ID>1</b:ID><b:LineExtensionAmount currencyID="GBP">{net}</b:LineExtensionAmount>
<a:Item><b:Name>Materials</b:Name></a:Item></a:InvoiceLine>
</Invoice>
"""

Line = tuple[date, str, int]


def write_invoice(folder: Path, index: int, day: date, chance: random.Random) -> Line:
    """Returns the bank line that pays it. Half of those quote its number."""
    which, vat, number = chance.randrange(len(SUPPLIERS)), chance.randint(200, 40_000), f"INV-{index:06}"
    body = str(9_990_000 + which)
    check = -sum(int(digit) * (8 - place) for place, digit in enumerate(body)) % 97
    figures = {"net": pounds(5 * vat), "vat": pounds(vat), "gross": pounds(6 * vat)}
    supplier = {"supplier": SUPPLIERS[which], "vat_number": f"GB{body}{check:02}"}
    (folder / f"{number}.xml").write_text(UBL.format(number=number, day=day, **supplier, **figures))
    text = f"{SUPPLIERS[which].upper()} {chance.choice([number, 'BACS'])}"
    return day + timedelta(chance.randint(0, 30)), text, -6 * vat


def other_lines(count: int, first: date, days: int, chance: random.Random) -> Iterator[Line]:
    for index in range(count):
        text = f"{chance.choice(PAYEES)} REF {chance.randrange(10**7)}"
        yield first + timedelta(index * days // count), text, chance.randint(-30_000, 60_000) or 1


def write_statement(path: Path, lines: list[Line], balance: int) -> int:
    """Returns the closing balance."""
    with path.open("w") as file:
        file.write("Date,Sort Code,Account Number,Description,Amount,Balance\n")
        for day, text, amount in lines:
            balance += amount
            file.write(f"{day},00-00-00,11112222,{text},{pounds(amount)},{pounds(balance)}\n")
    return balance


def write_years(folder: Path, invoices: int, seed: int) -> tuple[Path, Path]:
    """A folder of invoices and monthly statements, and the statement that comes next."""
    chance, papers = random.Random(seed), folder / f"papers-{invoices}"
    papers.mkdir()
    days = (FIRST_DAY + timedelta(index * (DAYS - 31) // invoices) for index in range(invoices))
    lines = [write_invoice(papers, index, day, chance) for index, day in enumerate(days)]
    lines += other_lines(invoices * (LINES_AN_INVOICE - 1), FIRST_DAY, DAYS, chance)
    balance = 1_000_000
    for month, of_month in groupby(sorted(lines), key=lambda line: f"{line[0]:%Y-%m}"):
        balance = write_statement(papers / f"bank-{month}.csv", list(of_month), balance)
    following = folder / f"next-{invoices}.csv"
    write_statement(following, list(other_lines(200, FIRST_DAY + timedelta(DAYS), 30, chance)), balance)
    return papers, following


def time_on_copy(books: Path, *paths: Path, repeats: int = 3) -> tuple[Timing, Path]:
    """Time `run` on a fresh copy of these books, and return the copy too."""
    copy = books.with_name(f"{books.name}-run")

    def fresh() -> None:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(books, copy)

    return timed([INGEST, "--books", copy, "run", *paths], before=fresh, repeats=repeats), copy


def empty_books(folder: Path) -> Path:
    """With their database already made, as any books in use have."""
    folder.mkdir()
    (folder / "ingest.toml").write_text(SETTINGS)
    timed([INGEST, "--books", folder, "run"], repeats=1)
    return folder


@benchmark
def quarter_run(bench: Bench) -> Iterator[Result]:
    from ingest_pipeline.demo.quarter import write_quarter

    books = bench.folder / "books"
    quarter = write_quarter(books, bench.seed, papers=bench.folder / "papers")
    ours, _ = time_on_copy(books, quarter.papers)
    imports = timed([sys.executable, "-c", "import pandera.pandas, sqlalchemy"])
    yield within(f"`run`, a quarter of {len(quarter.files)} documents", ours, "bare imports", imports, 5)


@benchmark
def years_run(bench: Bench, invoices: int = INVOICES) -> Iterator[Result]:
    empty = empty_books(bench.folder / "empty")
    tenth, _ = time_on_copy(empty, write_years(bench.folder, invoices // 10, bench.seed)[0], repeats=1)
    papers, following = write_years(bench.folder, invoices, bench.seed)
    whole, copy = time_on_copy(empty, papers, repeats=1)
    work = f"`run`, {invoices:,} invoices and {invoices * LINES_AN_INVOICE:,} bank lines"
    yield within(work, whole, "a tenth of that", tenth, 12)

    full = copy.rename(bench.folder / "full")
    for work, paths, times in (("one more statement", [following], 1.5), ("nothing new", [], 2)):
        ours, theirs = (time_on_copy(books, *paths)[0] for books in (full, empty))
        yield within(f"`run`, {work} on those books", ours, "on empty books", theirs, times)

    def with_next_statement() -> None:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(full, copy)
        shutil.copy(following, copy / "documents/inbox")
        time.sleep(2)  # Dagster takes only files that have stopped changing

    dagster = through_dagster(copy, f"{FIRST_DAY + timedelta(DAYS):%Y-%m}", with_next_statement)
    yield beside_command(
        "Dagster, one more statement on those books", dagster, time_on_copy(full, following)[0]
    )
