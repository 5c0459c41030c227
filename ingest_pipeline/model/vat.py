"""UK VAT numbers, rates and rounding."""

import re
from decimal import ROUND_HALF_UP, Decimal

STANDARD_RATE = Decimal(20)
# A receipt up to this, VAT included, supports a claim without showing the VAT (VAT Regulations 1995, reg 16).
SIMPLIFIED_LIMIT_MINOR = 25_000


def uk_vat_number(text: str | None) -> str | None:
    """The number as GB and its digits, if its check digits hold."""
    from stdnum.gb import vat

    digits = re.sub(r"^(GB|XI)|[\s.-]", "", (text or "").strip().upper())
    if not digits.strip("0") or not vat.is_valid(digits):
        return None
    # stdnum also takes a third series of check digits, which HMRC does not issue.
    return f"GB{digits[:9]}" if not digits.isdigit() or vat.checksum(digits[:9]) in (0, 42) else None


def rounded(amount: Decimal) -> int:
    """To a whole minor unit, with a half going up as HMRC asks."""
    return int(amount.quantize(Decimal(1), ROUND_HALF_UP))


def vat_on(net_minor: int, rate: Decimal) -> int:
    return rounded(net_minor * rate / 100)


def vat_within(gross_minor: int, rate: Decimal) -> int:
    return rounded(gross_minor * rate / (100 + rate))
