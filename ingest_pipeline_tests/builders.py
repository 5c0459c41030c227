"""Made-up paperwork, and short ways to ask a set of books what it holds."""

import csv
import hashlib
import io
from datetime import date, timedelta
from itertools import accumulate
from typing import NamedTuple

SETTINGS = """\
[company]
name = "Example Ltd"

[accounts.current]
type = "bank"
identifiers = ["00-00-00 11112222"]

[accounts.savings]
type = "bank"
identifiers = ["00-00-00 33334444"]

[accounts.card]
type = "card"
identifiers = ["5555"]
"""


class Move(NamedTuple):
    date: date
    description: str
    amount_minor: int
    bank_id: str = ""


def june(day, description, amount_minor, bank_id=""):
    """A movement in June 2025. Day 31 is 1 July, and day 0 is 31 May."""
    return Move(date(2025, 5, 31) + timedelta(day), description, amount_minor, bank_id)


JUNE = (
    june(13, "EXAMPLE STATIONERS", -1250),
    june(17, "SAMPLE CUSTOMER", 20000),
    june(23, "EXAMPLE STATIONERS", -725),
)
JULY = (june(44, "SAMPLE CUSTOMER", 5000), june(50, "EXAMPLE RAILWAYS", -3000))


def total(moves):
    return sum(move.amount_minor for move in moves)


def pounds(minor):
    return f"{'-' if minor < 0 else ''}{abs(minor) // 100}.{abs(minor) % 100:02}"


def rule(match, account, direction=None):
    text = f'\n[[rules]]\nmatch = "{match}"\naccount = "{account}"\n'
    return text + (f'direction = "{direction}"\n' if direction else "")


def csv_export(moves, opening=None, *, newest_first=False, balances=None, words="Description"):
    """With a running balance if there is an `opening`. Other `words` make it another layout."""
    if opening is not None:
        balances = list(accumulate((move.amount_minor for move in moves), initial=opening))[1:]
    rows = [[f"{move.date:%d/%m/%Y}", move.description, pounds(move.amount_minor)] for move in moves]
    for row, balance in zip(rows, balances or (), strict=False):
        row.append(pounds(balance))
    out = io.StringIO()
    header = ["Date", words, "Amount", *(["Balance"] if balances else [])]
    csv.writer(out).writerows([header, *(rows[::-1] if newest_first else rows)])
    return out.getvalue()


def ofx_account(moves, number="11112222", *, closing=None, currency="GBP", kind=None):
    rows = "".join(
        f"<STMTTRN><TRNTYPE>{kind or 'OTHER'}<DTPOSTED>{move.date:%Y%m%d}<TRNAMT>{pounds(move.amount_minor)}"
        f"<FITID>{move.bank_id}<NAME>{move.description}</STMTTRN>\n"
        for move in moves
    )
    ledger = f"<LEDGERBAL><BALAMT>{pounds(closing or 0)}<DTASOF>{moves[-1].date:%Y%m%d}</LEDGERBAL>"
    return (
        f"<STMTRS><CURDEF>{currency}<BANKACCTFROM><ACCTID>{number}</BANKACCTFROM>\n"
        f"<BANKTRANLIST>\n{rows}</BANKTRANLIST>{'' if closing is None else ledger}</STMTRS>\n"
    )


def ofx_file(*accounts):
    return f"OFXHEADER:100\n<OFX>\n{''.join(accounts)}</OFX>\n"


def ofx_export(moves, number="11112222", **options):
    return ofx_file(ofx_account(moves, number, **options))


def mt940_export(moves, opening, start, end):
    """It states its period and its opening and closing balances."""

    def figure(minor):
        return ("D" if minor < 0 else "C"), pounds(abs(minor)).replace(".", ",")

    def balance(minor, day):
        return f"{day:%y%m%d}GBP".join(figure(minor))

    rows = "".join(
        f":61:{move.date:%y%m%d}{''.join(figure(move.amount_minor))}NMSCNONREF\n:86:{move.description}\n"
        for move in moves
    )
    return (
        f":20:SAMPLE\n:25:00000011112222\n:28C:1\n:60F:{balance(opening, start)}\n{rows}"
        f":62F:{balance(opening + total(moves), end)}\n-\n"
    )


def sha256_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def balances(books):
    return {balance.account: balance.amount_minor for balance in books.balances()}


def journal(books):
    out = io.StringIO()
    books.export_journal(out)
    return list(csv.DictReader(io.StringIO(out.getvalue(), newline="")))


def standing(books, account="current"):
    """An account's journal lines that have not been reversed, in date order."""
    lines = journal(books)
    undone = {line["reverses"] for line in lines}
    kept = [line for line in lines if not line["reverses"] and line["entry"] not in undone]
    return sorted((line for line in kept if line["account"] == account), key=lambda line: line["date"])


def problems(books):
    """Open queries, other than those about a payee in suspense."""
    return [query for query in books.queries() if query.code != "unexplained-payee"]


def codes(books):
    return [query.code for query in problems(books)]


def query(books, code, containing=""):
    return next(q for q in books.queries() if q.code == code and containing in q.message)


def assert_sound(books):
    """What must hold after any run."""
    for batch in books.batches():
        fates = batch.rows_posted, batch.rows_duplicate, batch.rows_excluded, batch.rows_queried
        assert (batch.rows_read, batch.rows_waiting) == (sum(fates), 0), batch
    assert sum(balances(books).values()) == 0
    assert {finding.state for finding in books.verify()} <= {"OK"}
