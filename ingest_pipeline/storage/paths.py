"""Where a document is filed. A path is derived, never supplied, and leads with the period."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePath

PATTERNS = {
    "statement": "bank/{account}/{year}/{period}-statement",
    "purchase_invoice": "purchases/{year}/{period}/{supplier}-{reference}",
    "sales_invoice": "sales/{year}/{period}/{reference}",
    "receipt": "purchases/{year}/{period}/{supplier}-receipt-{reference}",
    "settlement": "settlements/{provider}/{year}/{period}-settlement",
    "payroll": "payroll/{year}/{period}-payroll-run",
    "trial_balance": "trial-balances/{year}/{period}-trial-balance",
    "filing": "filings/{year}/{reference}",
    "unknown": "unsorted/{year}/{period}/{reference}",
}


@dataclass(frozen=True, kw_only=True)
class Label:
    """What a document is. Whatever its sender leaves out is taken from its contents."""

    doc_type: str | None = None
    period: str | None = None
    account: str | None = None
    supplier: str | None = None
    provider: str | None = None
    reference: str | None = None
    tax_point: str | None = None

    def completed_by(self, other: "Label") -> "Label":
        return Label(**{name: value or getattr(other, name) for name, value in vars(self).items()})


def slug(text: str | None) -> str:
    plain = unicodedata.normalize("NFKD", text or "").encode("ascii", "ignore").decode().lower()
    return re.sub("[^a-z0-9]+", "-", plain)[:60].strip("-") or "unknown"


def derive_path(label: Label, filename: str) -> str:
    parts = {name: slug(value) for name, value in vars(label).items()}
    suffix = PurePath(filename).suffix.lower()
    path = PATTERNS[label.doc_type or "unknown"].format(year=parts["period"][:4], **parts)
    return path + (suffix if re.fullmatch(r"\.[a-z0-9]{1,8}", suffix) else "")
