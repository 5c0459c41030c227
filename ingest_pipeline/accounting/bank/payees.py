"""The payee in a bank line's description, without the dates and references that change each time."""

import re

_LEAD_INS = (
    "CARD PAYMENT|CARD PURCHASE|CARD TRANSACTION|DEBIT CARD|DIRECT DEBIT|STANDING ORDER|FASTER PAYMENTS?|"
    "BILL PAYMENT|BANK GIRO CREDIT|BANK CREDIT|VISA PURCHASE|CONTACTLESS|AUTOMATED CREDIT|ONLINE|PAYMENT|"
    "RECEIPT|PURCHASE|TRANSFER|SENT MONEY|RECEIVED MONEY|VIA|TO|FROM|"
    "BACS|BGC|BP|CR|DD|DEB|DR|FPI|FPO|POS|SO|TFR|VIS"
)
_MONTHS = "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEPT?|OCT|NOV|DEC"
# One digit may be part of a name, as in O2. Two make it a reference.
_WORD = r"(?=[^\W\d]|&)[^\s\d,]*+(?:\d[^\s\d,]*+)?+(?![^\s,])"
_ENDS_NAME = rf"(?:ON|REF|REFERENCE|CD|INV|INVOICE|{_MONTHS})\b"
_PAYEE = re.compile(
    rf"(?:(?:(?:{_LEAD_INS})(?!\S)|(?!{_WORD})\S+)\s*)*+({_WORD}(?: (?!{_ENDS_NAME}){_WORD}){{0,3}})"
).match


def payee_of(text: str) -> str:
    """Up to four words of the name. With no name, as on a cheque, the whole text stands for it."""
    upper = text.upper()
    found = _PAYEE(upper)
    return found[1] if found else " ".join(upper.split()) or "(NO DESCRIPTION)"
