"""The currency, and what the addresses say of where an invoice comes from."""

import re
from collections import Counter

from ingest_pipeline.extraction.amounts import currency_in
from ingest_pipeline.extraction.invoice.printed.cells import Sheet
from ingest_pipeline.extraction.invoice.printed.vocabulary import sum_role

_STATES = (
    "AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC "
    "ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY California Texas Washington York Delaware"
).replace(" ", "|")
_AMERICAN = re.compile(
    rf"[a-z],? (?:{_STATES}),? \d{{5}}(?:-\d{{4}})?\b(?! [A-Z][a-z]+$)|United States|\bUSA\b"
)
_OTHER_DOLLARS = re.compile(
    r"Canada|Australia|New Zealand|Singapore|Hong Kong|\b(?:ABN|GST|HST|BSB)\b|\b(?:NSW|VIC|QLD),? \d{4}\b"
    r"|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
)
POSTCODE = re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}\b")
_NAMES = {"us dollar": "USD", "u.s. dollar": "USD", "pounds sterling": "GBP", "in euro": "EUR"}


def is_american(sheet: Sheet) -> bool:
    return _AMERICAN.search(sheet.text) is not None


def is_british(sheet: Sheet) -> bool:
    return POSTCODE.search(sheet.text) is not None or "united kingdom" in sheet.lower


def currency_of(sheet: Sheet) -> str | None:
    """None where the page leaves it open."""
    for label in sheet.labelled("currency"):
        if stated := next(filter(None, (currency_in(cell.text) for cell in sheet.values(label))), None):
            return stated
    signs = Counter(_sign(cell.text) for cell in sheet.cells if cell.is_money)
    del signs[None]
    if signs and (commonest := signs.most_common(1)[0][0]) != "$":
        return commonest
    named = _named(sheet)
    if signs:
        dollars = {code for code in named if code.endswith("D") or code == "MXN"}
        if dollars:
            return dollars.pop() if len(dollars) == 1 else None
        return "USD" if is_american(sheet) and not _OTHER_DOLLARS.search(sheet.text) else None
    if named:
        in_totals = {
            currency_in(cell.text) for cell in sheet.cells if sum_role(cell.text) in ("total", "gross")
        }
        named = named & in_totals or named
        return named.pop() if len(named) == 1 else None
    return "GBP" if is_british(sheet) and not is_american(sheet) and "$" not in sheet.text else None


def likeliest_currency(sheet: Sheet) -> str | None:
    """What to suggest in the query about a bare dollar sign."""
    return "USD" if "$" in sheet.text and not _OTHER_DOLLARS.search(sheet.text) else None


def _sign(text: str) -> str | None:
    return currency_in(text) or ("$" if "$" in text else "CZK" if "Kč" in text else None)


def _named(sheet: Sheet) -> set[str]:
    codes = {currency_in(cell.text) for cell in sheet.cells if "IBAN" not in cell.text}
    return {code for code in codes if code} | {code for name, code in _NAMES.items() if name in sheet.lower}
