"""The payee in a bank line's description, without the dates and references that change each time."""

import re

from ingest_pipeline.accounting.bank.words import WORDS

_LEAD_INS, _MONTHS = ("|".join(WORDS[name]) for name in ("lead_ins", "months"))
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
