"""Pages. Every value is escaped, and no page loads anything from elsewhere."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import month_span, spell

_CHECKS = {
    "V1": "Running balance",
    "V2": "Totals",
    "V3": "Pages",
    "V4": "Dates",
    "V5": "Signs",
    "V6": "VAT",
    "V7": "No repeats",
    "V8": "Currency",
}
_TITLES = {
    "balance-break": "A balance does not follow",
    "total-in": "The total paid in differs",
    "total-out": "The total paid out differs",
    "closing-balance": "The closing balance differs",
    "which-document": "Which document does this pay?",
    "possible-payment": "Does this pay an open document?",
}


def _words(code: str) -> str:
    spaced = re.sub("[-_]", " ", code).capitalize()
    return _TITLES.get(code) or re.sub(r"(?i)\b(vat|ni|paye|rsu)\b", lambda found: found[0].upper(), spaced)


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "day": lambda day: spell(day) if day else "",
    "month": lambda month: f"{month_span(month).start:%b %y}",
    "words": _words,
    "check": _CHECKS.get,
    # The desk has a field for the password.
    "for_desk": lambda message: message.replace(" Send it again with --password.", ""),
}


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def page(template: str, company: Any = None, status: int = 200, **values: Any) -> HTMLResponse:
    currency = company.currency if company else None

    def money(minor: int | None, *, grouped: bool = True) -> str:
        return "" if minor is None else format_minor(minor, currency, grouped=grouped)

    return HTMLResponse(
        _templates.get_template(template).render(company=company, money=money, **values), status
    )


def sign_in_page(*, is_wrong: bool = False) -> HTMLResponse:
    """It carries its own style, because nothing else is served before signing in."""
    response = page("sign_in.html", status=401, is_wrong=is_wrong)
    response.headers["Content-Security-Policy"] = (
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
    )
    return response
