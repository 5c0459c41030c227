"""`extract` on each format, beside its peers and beside our own CSV."""

import sys
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

from benchmarks import peers
from benchmarks.exports import history, pounds, start_books, write_csv
from benchmarks.harness import INGEST, Bench, Result, benchmark, extracted, faster, timed, within
from benchmarks.statements import LIST_WORDS
from ingest_pipeline.model.money import format_minor

Rows = list[tuple[date, str, int, int]]


def ofx(path: Path, rows: Rows) -> None:
    body = "".join(
        f"<STMTTRN>\n<TRNTYPE>OTHER\n<DTPOSTED>{day:%Y%m%d}\n<TRNAMT>{pounds(amount)}\n"
        f"<FITID>{index}\n<NAME>{text}\n</STMTTRN>\n"
        for index, (day, text, amount, _) in enumerate(rows)
    )
    account = "<CURDEF>GBP<BANKACCTFROM><ACCTID>11112222</BANKACCTFROM>"
    path.write_text(
        f"OFXHEADER:100\n<OFX><STMTRS>{account}<BANKTRANLIST>\n{body}</BANKTRANLIST></STMTRS></OFX>"
    )


def qif(path: Path, rows: Rows) -> None:
    body = (f"D{day:%d/%m/%Y}\nT{pounds(amount)}\nP{text}\n^\n" for day, text, amount, _ in rows)
    path.write_text("!Type:Bank\n" + "".join(body))


def camt(path: Path, rows: Rows) -> None:
    def money(minor: int) -> str:
        side = "DBIT" if minor < 0 else "CRDT"
        return f'<Amt Ccy="GBP">{pounds(abs(minor))}</Amt><CdtDbtInd>{side}</CdtDbtInd>'

    ends = ("OPBD", rows[0][3] - rows[0][2], rows[0][0]), ("CLBD", rows[-1][3], rows[-1][0])
    balances = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{money(minor)}<Dt><Dt>{day}</Dt></Dt></Bal>"
        for code, minor, day in ends
    )
    body = "".join(
        f"<Ntry>{money(amount)}<Sts>BOOK</Sts><BookgDt><Dt>{day}</Dt></BookgDt>"
        f"<AddtlNtryInf>{text}</AddtlNtryInf></Ntry>\n"
        for day, text, amount, _ in rows
    )
    path.write_text(
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>'
        f"<Acct><Id><Othr><Id>11112222</Id></Othr></Id></Acct>{balances}{body}</Stmt></BkToCstmrStmt></Document>"
    )


def mt940(path: Path, rows: Rows) -> None:
    def money(minor: int, between: str = "") -> str:
        return f"{'D' if minor < 0 else 'C'}{between}{pounds(abs(minor)).replace('.', ',')}"

    body = "".join(
        f":61:{day:%y%m%d}{money(amount)}NMSCNONREF\n:86:{text}\n" for day, text, amount, _ in rows
    )
    opening = money(rows[0][3] - rows[0][2], f"{rows[0][0]:%y%m%d}GBP")
    closing = money(rows[-1][3], f"{rows[-1][0]:%y%m%d}GBP")
    path.write_text(f":20:SAMPLE\n:25:11112222\n:28C:1\n:60F:{opening}\n{body}:62F:{closing}\n-\n")


def xlsx(path: Path, rows: Rows) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["Date", "Description", "Amount", "Balance"])
    for day, text, amount, balance in rows:
        sheet.append([day, text, amount / 100, balance / 100])
    book.save(path)


WRITERS: dict[str, Callable[[Path, Rows], None]] = {
    "OFX": ofx,
    "QIF": qif,
    "CAMT": camt,
    "MT940": mt940,
    "XLSX": xlsx,
}


@benchmark
def formats(bench: Bench, count: int = 20_000) -> Iterator[Result]:
    as_csv = extracted(write_csv(bench.folder / "bank.csv", count, bench.seed), count)
    for name, write in WRITERS.items():
        write(path := bench.folder / name, list(history(count, bench.seed)))
        yield within(f"`extract`, {count:,} rows of {name}", extracted(path, count), "as CSV", as_csv, 3)


@benchmark
def csv_extract(bench: Bench, count: int = 100_000) -> Iterator[Result]:
    path, work = write_csv(bench.folder / "bank.csv", count, bench.seed), f"`extract`, {count:,} rows of CSV"
    ours = extracted(path, count)
    theirs = timed([peers.installed("beangulp") / "python", "-c", peers.BEANGULP, path])
    yield faster(work, ours, "beangulp", theirs, 3)
    theirs = timed([peers.installed("bankstatementparser") / "python", "-c", peers.BANKSTATEMENTPARSER, path])
    yield Result(work, ours, "bankstatementparser, which only parses", theirs)


def plain_pdf(path: Path, rows: Rows) -> None:
    """Forty rows a page, in a layout that monopoly's generic parser can read. It fails on most others."""
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(path))
    for start in range(0, len(rows), 40):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(40, 800, f"Example Bank    Statement date: {rows[-1][0]:%d %b %Y}")
        lines = [("Date", "Description", "Paid out", "Paid in", "Balance")]
        if start == 0:
            lines.append(
                ("", "Balance brought forward", "", "", format_minor(rows[0][3] - rows[0][2], "GBP"))
            )
        for day, text, amount, balance in rows[start : start + 40]:
            sides = (format_minor(-amount, "GBP"), "") if amount < 0 else ("", format_minor(amount, "GBP"))
            lines.append((f"{day:%d %b %Y}", text, *sides, format_minor(balance, "GBP")))
        for number, (day, text, *figures) in enumerate(lines):
            y = 760 - 16 * number
            canvas.drawString(40, y, day)
            canvas.drawString(110, y, text)
            for x, figure in zip((400, 470, 550), figures, strict=True):
                canvas.drawRightString(x, y, figure)
        canvas.showPage()
    canvas.save()


@benchmark
def pdf_plain(bench: Bench) -> Iterator[Result]:
    monopoly = peers.installed("monopoly-core") / "monopoly"
    for pages, times in ((1, 1), (100, 3)):
        path, work = bench.folder / f"{pages}.pdf", f"`extract`, plain {pages}-page PDF"
        plain_pdf(path, list(history(40 * pages, bench.seed, days=28 if pages == 1 else 365)))
        ours = extracted(path, 40 * pages)
        (out := bench.folder / f"monopoly-{pages}").mkdir()
        theirs = timed([monopoly, path, "--nosafe", "--single-process", "--output", out], exits=(0,))
        if not any(out.iterdir()):
            raise RuntimeError("monopoly read nothing")
        yield faster(work, ours, "monopoly", theirs, times)
    yield faster(
        work, ours, "pdfplumber listing its words", timed([sys.executable, "-c", LIST_WORDS, path]), 4
    )


@benchmark
def start_up(bench: Bench) -> Iterator[Result]:
    pandera, books = timed([sys.executable, "-c", "import pandera.pandas"]), bench.folder / "books"
    yield within("`--help`", timed([INGEST, "--help"]), "importing pandera", pandera, 0.5)
    start_books(books)
    export = write_csv(bench.folder / "bank.csv", 10_000, bench.seed)
    timed([INGEST, "--books", books, "run", export, "--account", "current"], repeats=1)
    ours = timed([INGEST, "--books", books, "report", "balances"])
    yield within("`report balances`, 10,000 entries", ours, "importing pandera", pandera, 2)
