"""Pages. Every value is escaped, and no page loads anything from elsewhere."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.period import month_span, spell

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
    "words": lambda code: str(code).replace("-", " ").replace("_", " ").capitalize(),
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
