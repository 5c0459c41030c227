"""OFX, CAMT.053 and MT940, from the file to the verdict."""

import datetime as dt
import re

import pytest

from ingest_pipeline.extraction.files import extract_file
from ingest_pipeline.model.extraction import Excluded, Hints
from ingest_pipeline.validation.contract import validate


@pytest.fixture
def extract(tmp_path):
    def run(text, encoding="utf-8", **hints):
        path = tmp_path / "export.csv"
        path.write_text(text, encoding)
        return extract_file(path, Hints(**hints))

    return run


def june(day):
    return dt.date(2026, 6, day)


def amounts(statement):
    return [row.amount_minor for row in statement.rows]


def codes(statement):
    return [query.code for query in validate(statement).queries]


def transaction(amount, kind="DEBIT", day="20260610", more=""):
    return (
        f"<STMTTRN><TRNTYPE>{kind}<DTPOSTED>{day}<TRNAMT>{amount}<FITID>01<NAME>A&amp;B Ltd{more}</STMTTRN>\n"
    )


def ofx(*entries, tag="STMTRS", balance="-87.50", struck="20260630", end="20260630"):
    return (
        f"OFXHEADER:100\n<OFX><{tag}><CURDEF>GBP<BANKACCTFROM><BANKID>000000<ACCTID>00012345</BANKACCTFROM>"
        f"<BANKTRANLIST><DTSTART>20260601<DTEND>{end}\n{''.join(entries)}</BANKTRANLIST>"
        f"<LEDGERBAL><BALAMT>{balance}<DTASOF>{struck}</LEDGERBAL>"
        f"<AVAILBAL><BALAMT>999.00<DTASOF>20260630</AVAILBAL></{tag}></OFX>"
    )


def entry(amount, way="DBIT", status="BOOK", more="", currency="GBP"):
    return (
        f'<Ntry>\n<Amt Ccy="{currency}">{amount}</Amt><CdtDbtInd>{way}</CdtDbtInd><Sts>{status}</Sts>'
        f"<BookgDt><DtTm>2026-06-10T23:30:00-05:00</DtTm></BookgDt>"
        f"<ValDt><Dt>2026-06-12</Dt></ValDt>{more}</Ntry>\n"
    )


def camt(*entries, closing="87.50", more=""):
    balances = "".join(
        f'<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="GBP">{amount}</Amt>'
        f"<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>2026-{day}</Dt></Dt></Bal>"
        for code, amount, day in [
            ("PRCD", "100", "05-31"),
            ("CLBD", closing, "06-30"),
            ("CLAV", "999", "06-30"),
        ]
    )
    return (
        '\n<?xml version="1.0"?><Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02">'
        "<BkToCstmrStmt>"
        f"<Stmt><Acct><Id><Othr><Id>00012345</Id></Othr></Id></Acct>{balances}{more}\n{''.join(entries)}"
        "</Stmt></BkToCstmrStmt></Document>"
    )


def mt940(*entries, opening="F:C260531GBP100,", closing="F:C260630GBP87,50"):
    lines = ["{1:F01EXAMPLE}{4:", ":20:A", ":25:00012345", ":28C:1/1", f":60{opening}"]
    return "\n".join([*lines, *(f":61:{text}" for text in entries), f":62{closing}", "-}\n"])


OFX = ofx(transaction("-12.50", day="20260610233000[-5:EST]", more="<BANKACCTTO><ACCTID>9</BANKACCTTO>"))
CAMT = camt(
    entry(
        "12.50",
        more="<AcctSvcrRef>01</AcctSvcrRef><NtryDtls><TxDtls><RltdPties><Dbtr><Nm>Example Ltd</Nm></Dbtr>"
        "<Cdtr><Pty><Nm>A&amp;B Ltd</Nm></Pty></Cdtr></RltdPties></TxDtls></NtryDtls>",
    )
)
MT940 = mt940("2606120610D12,5NTRFNONREF//01\n:86:105?20Rent?32A&B\n Ltd")


@pytest.mark.parametrize(
    ("text", "line", "closing"),
    [
        (OFX, 3, -8750),
        (re.sub(r"<(\w+)>([^<\n]+)", r"<\1>\2</\1>", OFX), 3, -8750),
        (OFX.replace("A&amp;B Ltd", "<![CDATA[A&B Ltd]]>").replace("-12.50", "-12,5"), 3, -8750),
        (re.sub(r"</?\w+>", lambda tag: tag[0].lower(), OFX.replace("</STMTTRN>", "")), 3, -8750),
        (CAMT, 3, 8750),
        (re.sub(r"<(/?)(?=\w)", r"<\1c:", CAMT).replace("xmlns", "xmlns:c"), 3, 8750),
        (CAMT.replace("BOOK", "<Cd>BOOK</Cd>").replace("001.02", "001.08"), 3, 8750),
        (MT940, 6, 8750),
        (MT940.replace("\n", "\r\n"), 6, 8750),
    ],
    ids=lambda _: "",
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_one_payment_on_the_banks_own_day(extract, text, line, closing, encoding):
    (statement,) = extract(text, encoding)
    (row,) = statement.rows
    assert (row.line, row.date, row.amount_minor, row.payee, row.bank_id) == (
        line,
        june(10),
        -1250,
        "A&B Ltd",
        "01",
    )
    assert (statement.currency, statement.closing_minor, statement.span) == (
        "GBP",
        closing,
        (june(1), june(30)),
    )
    assert statement.account.endswith("00012345")
    assert codes(statement) == []


@pytest.mark.parametrize("text", [OFX, CAMT, MT940.removesuffix("0\n-}\n")], ids=["ofx", "camt", "mt940"])
def test_a_file_cut_short_is_never_ready(extract, text):
    for length in range(len(text) - 1, 0, -5):
        for found in extract(text[:length]):
            assert set(codes(found)) - {"reader-failed"}, length


def test_ofx_keeps_rows_that_share_an_id_and_puts_the_oldest_first(extract):
    (statement,) = extract(ofx(transaction("-3", day="20260611"), *map(transaction, ["-2", "-1", "-1"])))
    assert amounts(statement) == [-100, -100, -200, -300]


def test_ofx_accounts_stay_apart(extract):
    card = ofx(transaction("-2"), tag="CCSTMTRS").partition("<OFX>")[2].replace("00012345", "4000")
    bank, card = extract(OFX.removesuffix("</OFX>") + card)
    assert (amounts(bank), amounts(card), card.account) == ([-1250], [-200], "000000 4000")


@pytest.mark.parametrize(
    "stated",
    [
        {"struck": "20260705"},
        {"struck": "20260609"},
        {"struck": "20260701150000", "end": "20260701000000"},
        {"tag": "CCSTMTRS", "balance": "87.50"},
    ],
)
def test_a_ledger_balance_that_may_not_close_the_list_is_not_used(extract, stated):
    assert extract(ofx(transaction("-1"), **stated))[0].closing_minor is None


def test_ofx_pending_rows_are_listed_apart(extract):
    (statement,) = extract(
        ofx(transaction("-1"), transaction("-2").replace("STMTTRN", "STMTTRNP"), transaction("-3", "HOLD"))
    )
    assert (amounts(statement), statement.excluded) == (
        [-100],
        (Excluded(4, "pending"), Excluded(5, "pending")),
    )


def test_a_card_with_spending_positive_is_asked_about_once(extract):
    text = ofx(transaction("5"), transaction("-2", "CREDIT"), tag="CCSTMTRS")
    (asked,), (told,) = extract(text), extract(text, spending="positive")
    assert (codes(asked), asked.open_to_hints) == (["sign"], True)
    assert (codes(told), amounts(told)) == ([], [-500, 200])


def test_a_hint_does_not_overturn_signs_that_the_types_confirm(extract):
    assert amounts(extract(OFX, spending="positive")[0]) == [-1250]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ofx(transaction("-1", more="<CURRENCY><CURRATE>0.8<CURSYM>USD</CURRENCY>")), ["foreign-currency"]),
        (ofx(transaction("-1", more="<ORIGCURRENCY><CURRATE>0.8<CURSYM>USD</ORIGCURRENCY>")), []),
        (ofx(transaction("-1", day="20260631")), ["no-date"]),
        (ofx(transaction("-1,230")), ["no-amount"]),
        (ofx(transaction("5"), transaction("2", "CREDIT")), ["unsigned-amounts"]),
        (ofx(transaction("-1", more="<CORRECTFITID>00<CORRECTACTION>REPLACE")), ["bank-correction"]),
        (ofx(transaction("-1"), transaction("-2").removeprefix("<STMTTRN>")), ["damaged-file"]),
        (camt(entry("12.50", currency="EUR")), ["foreign-currency"]),
        (camt(entry("12.50", way="")), ["no-amount"]),
        (camt(entry("12.50"), closing="n/a"), ["no-balance"]),
        (
            camt(entry("12.50"), more="<TxsSummry><TtlDbtNtries><Sum>13</Sum></TtlDbtNtries></TxsSummry>"),
            ["total-out"],
        ),
        (CAMT.replace("Stmt>", "Rpt>"), ["no-statement"]),
        (mt940("260610D12.50NTRFNONREF"), ["no-amount"]),
        (mt940("260631D12,50NTRFNONREF"), ["no-date"]),
        (mt940("260610D12,50NTRFNONREF", closing="M:C260630GBP87,50"), ["missing-page"]),
    ],
    ids=lambda value: "" if isinstance(value, str) else "-".join(value),
)
def test_what_cannot_be_trusted_is_queried(extract, text, expected):
    assert codes(extract(text)[0]) == expected


def test_camt_batches_reversals_and_pending_entries(extract):
    batch = "<NtryDtls>" + '<TxDtls><Amt Ccy="GBP">10</Amt></TxDtls>' * 2 + "</NtryDtls>"
    reversal = entry("7.50", "CRDT", more="<RvslInd>true</RvslInd>")
    (statement,) = extract(camt(entry("20", more=batch), reversal, entry("5", status="PDNG")))
    assert (amounts(statement), statement.excluded, codes(statement)) == (
        [-2000, 750],
        (Excluded(7, "pending"),),
        [],
    )


def test_camt_line_numbers_stay_true_in_a_long_file(extract):
    assert extract(camt("\n" * 70_000, entry("12.50")))[0].rows[0].line == 70_003


def test_camt_never_reads_another_file(extract, tmp_path):
    (tmp_path / "other").write_text("12.50")
    declared = f'<!DOCTYPE Document [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]><Document'
    assert codes(extract(camt(entry("&e;")).replace("<Document", declared))[0]) == ["over-limit"]


def test_mt940_reversals_take_the_opposite_sign(extract):
    (statement,) = extract(mt940("260610RC20,NTRFA", "260610RDP7,50NTRF" + "LONG" * 9))
    assert (amounts(statement), codes(statement)) == ([-2000, 750], [])


def test_mt940_entry_dates_cross_new_year_and_outrank_an_impossible_value_date(extract):
    (statement,) = extract(mt940("2601021231D1,NTRFA", "2512310102D1,NTRFA", "2602300302D1,NTRFA"))
    assert [str(row.date) for row in statement.rows] == ["2025-12-31", "2026-01-02", "2026-03-02"]


@pytest.mark.parametrize(("carried", "expected"), [("93,75", []), ("93,70", ["page-balance"])])
def test_mt940_pages_make_one_statement(extract, carried, expected):
    row, between = "260610D6,25NTRFNONREF", f"M:C260610GBP{carried}"
    following = mt940(opening="F:C260630GBP87,50", closing="F:C260701GBP87,50")
    paged, quiet = extract(mt940(row, closing=between) + mt940(row, opening=between) + following)
    assert (amounts(paged), codes(paged)) == ([-625, -625], expected)
    assert (amounts(quiet), codes(quiet)) == ([], [])


def test_mt940_in_a_dos_code_page_keeps_its_figures(extract):
    assert amounts(extract(MT940.replace("Rent", "Gebühr"), "cp852")[0]) == [-1250]
