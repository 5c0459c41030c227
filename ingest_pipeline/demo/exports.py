"""The example company's downloads, in the shapes that banks and Stripe use."""

from collections.abc import Iterable

from ingest_pipeline.demo.printing.statement.history import History
from ingest_pipeline.demo.trading import StripeLine
from ingest_pipeline.model.money import format_minor


def pounds(minor: int) -> str:
    return format_minor(minor, grouped=False)


def bank_csv(history: History) -> bytes:
    """Newest first, with money out and in apart, and a running balance."""
    lines = ["Date,Sort Code,Account Number,Description,Paid Out,Paid In,Balance"]
    account = history.account.replace(" ", ",")
    for day, text, amount, balance in reversed(history.movements):
        out_and_in = f"{pounds(-amount)}," if amount < 0 else f",{pounds(amount)}"
        lines.append(f"{day:%d/%m/%Y},{account},{text},{out_and_in},{pounds(balance)}")
    return "\n".join([*lines, ""]).encode()


def savings_ofx(history: History) -> bytes:
    sort_code, number = history.account.replace("-", "").split()
    rows = "\n".join(
        f"<STMTTRN><TRNTYPE>CREDIT</TRNTYPE><DTPOSTED>{day:%Y%m%d}</DTPOSTED>"
        f"<TRNAMT>{pounds(amount)}</TRNAMT><FITID>{day:%Y%m%d}</FITID><NAME>{text}</NAME></STMTTRN>"
        for day, text, amount, _ in history.movements
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<?OFX OFXHEADER="200" VERSION="220" SECURITY="NONE" OLDFILEUID="NONE" NEWFILEUID="NONE"?>
<OFX><BANKMSGSRSV1><STMTTRNRS><TRNUID>1</TRNUID><STMTRS><CURDEF>GBP</CURDEF>
<BANKACCTFROM><BANKID>{sort_code}</BANKID><ACCTID>{number}</ACCTID><ACCTTYPE>SAVINGS</ACCTTYPE></BANKACCTFROM>
<BANKTRANLIST><DTSTART>{history.start:%Y%m%d}</DTSTART><DTEND>{history.end:%Y%m%d}</DTEND>
{rows}
</BANKTRANLIST>
<LEDGERBAL><BALAMT>{pounds(history.closing_minor)}</BALAMT><DTASOF>{history.end:%Y%m%d}</DTASOF></LEDGERBAL>
</STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>
""".encode()


def stripe_csv(activity: Iterable[StripeLine]) -> bytes:
    """The itemised report. It states no payout's amount, so the bank has to prove each."""
    lines = [
        "balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,reporting_category,"
        "description,automatic_payout_id,automatic_payout_effective_at"
    ]
    for index, (day, gross, fee, paid_out) in enumerate(activity):
        payout = f"po_sample{paid_out:%Y%m%d},{paid_out} 00:00:00" if paid_out else ","
        lines.append(
            f"txn_sample{day:%Y%m}{index:04},{day} 12:00:00,{day} 12:00:00,gbp,{pounds(gross)},{pounds(fee)},"
            f"{pounds(gross - fee)},{'charge' if gross > 0 else 'refund'},Online order,{payout}"
        )
    return "\n".join([*lines, ""]).encode()
