"""The example company's history, written out in the shapes that banks use."""

from collections.abc import Sequence
from datetime import date

from ingest_pipeline.demo.history import CARD, CURRENT, SAVINGS, Movement
from ingest_pipeline.model.money import format_minor

MISTYPED = CURRENT[-3]


def exports() -> dict[str, str]:
    """Each file's text, by its name. The first two overlap; the third has a wrong balance."""
    return {
        "current-apr-may.csv": _current(_between(date(2025, 4, 1), date(2025, 5, 31))),
        "current-may-jun.csv": _current(_between(date(2025, 5, 10), date(2025, 6, 15))),
        "current-late-jun.csv": _current(_mistyped(_between(date(2025, 6, 16), date(2025, 6, 30)))),
        "card.csv": _card(CARD),
        "savings.ofx": _savings(SAVINGS),
    }


def _between(start: date, end: date) -> list[Movement]:
    return [movement for movement in CURRENT if start <= movement.day <= end]


def _mistyped(movements: list[Movement]) -> list[Movement]:
    """With two digits of one balance swapped."""
    digits = str(MISTYPED.balance_minor)
    swapped = digits[:-5] + digits[-4] + digits[-5] + digits[-3:]
    return [m._replace(balance_minor=int(swapped)) if m == MISTYPED else m for m in movements]


def _pounds(minor: int) -> str:
    return format_minor(minor, grouped=False)


def _current(movements: Sequence[Movement]) -> str:
    """Newest first, with money out and in apart, and a running balance."""
    lines = ["Date,Sort Code,Account Number,Description,Paid Out,Paid In,Balance"]
    for day, text, amount, balance in reversed(movements):
        out_and_in = f"{_pounds(-amount)}," if amount < 0 else f",{_pounds(amount)}"
        lines.append(f"{day:%d/%m/%Y},00-00-00,11112222,{text},{out_and_in},{_pounds(balance)}")
    return "\n".join(lines) + "\n"


def _card(movements: Sequence[Movement]) -> str:
    """Spending positive, and no balances."""
    lines = [
        f"{day:%d %b %Y},************5555,{text},{_pounds(-amount)}" for day, text, amount, _ in movements
    ]
    return "\n".join(["Date,Card Number,Description,Amount", *lines]) + "\n"


def _savings(movements: Sequence[Movement]) -> str:
    rows = "\n".join(
        f"<STMTTRN><TRNTYPE>CREDIT</TRNTYPE><DTPOSTED>{day:%Y%m%d}</DTPOSTED>"
        f"<TRNAMT>{_pounds(amount)}</TRNAMT><FITID>{day:%Y%m%d}</FITID><NAME>{text}</NAME></STMTTRN>"
        for day, text, amount, _ in movements
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<?OFX OFXHEADER="200" VERSION="220" SECURITY="NONE" OLDFILEUID="NONE" NEWFILEUID="NONE"?>
<OFX><BANKMSGSRSV1><STMTTRNRS><TRNUID>1</TRNUID><STMTRS><CURDEF>GBP</CURDEF>
<BANKACCTFROM><BANKID>000000</BANKID><ACCTID>33334444</ACCTID><ACCTTYPE>SAVINGS</ACCTTYPE></BANKACCTFROM>
<BANKTRANLIST><DTSTART>20250401</DTSTART><DTEND>20250630</DTEND>
{rows}
</BANKTRANLIST>
<LEDGERBAL><BALAMT>{_pounds(movements[-1].balance_minor)}</BALAMT><DTASOF>20250630</DTASOF></LEDGERBAL>
</STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>
"""
