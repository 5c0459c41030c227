"""Money is an integer count of minor units, parsed from text once."""

import re
from collections.abc import Callable
from functools import cache
from typing import Literal

from ingest_pipeline.model.errors import BadInput

DecimalMark = Literal[".", ","]

# Ten thousand million pounds: above any real figure, and a million of them still sum within int64.
MAX_MINOR = 10**12

# ISO 4217 currencies whose minor unit is not a hundredth.
_EXPONENTS = {
    **dict.fromkeys(["BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF"], 0),
    **dict.fromkeys(["UGX", "VND", "VUV", "XAF", "XOF", "XPF"], 0),
    **dict.fromkeys(["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"], 3),
}


def is_currency(code: str) -> bool:
    """XXX is ISO 4217's code for "no currency"."""
    return re.fullmatch("(?!XXX)[A-Z]{3}", code) is not None


def exponent(currency: str | None) -> int:
    return _EXPONENTS.get(currency or "", 2)


@cache
def number_parser(mark: DecimalMark = ".", places: int = 2) -> Callable[[str], int | None]:
    """A function from a bare number such as `-1,234.5` to minor units, or None if it is not exactly one.

    Thousands must be grouped properly, so `12,34` is never 1234. Nothing is rounded.
    """
    separator = "[{} '’\u00a0\u202f]".format("," if mark == "." else ".")
    grouped = rf"[1-9]\d{{0,2}}(?:{separator}\d{{2}})*(?:{separator}\d{{3}})+"
    match = re.compile(
        rf"([+-]?)(?=\D?\d)(?:(\d{{0,18}})|({grouped}))(?:[{mark}](\d{{0,{places}}})0*)?", re.ASCII
    ).fullmatch
    without_separators = re.compile(separator).sub

    def parse(text: str) -> int | None:
        found = match(text)
        if found is None or len(text) > 40:
            return None
        sign, plain, spaced, fraction = found.groups("")
        return int(sign + (plain or without_separators("", spaced) or "0") + fraction.ljust(places, "0"))

    return parse


def typed_amount(text: str, currency: str | None) -> int:
    minor = number_parser(".", exponent(currency))(text.strip().replace("£", ""))
    if minor is None or abs(minor) > MAX_MINOR:
        raise BadInput(f"{text!r} is not an amount. Write it like -1234.56, with money out negative.")
    return minor


def format_minor(minor: int, currency: str | None = None, *, grouped: bool = True) -> str:
    """`-123456` is `-1,234.56`, or `-1234.56` for another program to read."""
    places = exponent(currency)
    whole, fraction = divmod(abs(minor), 10**places)
    digits = f"{whole:,}" if grouped else str(whole)
    return ("-" if minor < 0 else "") + digits + (f".{fraction:0{places}}" if places else "")
