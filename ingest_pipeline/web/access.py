"""Who may come in: a bearer token, or its cookie in a request from one of our own pages."""

import hashlib
import hmac
import os
import secrets
from dataclasses import dataclass, field
from typing import Self

from starlette.requests import HTTPConnection

OPEN_PATHS = ("/health", "/sign-in")
WEBHOOK_PATH = "/webhook"


def _is_same(given: str | None, wanted: str | None) -> bool:
    return bool(given and wanted) and hmac.compare_digest((given or "").encode(), (wanted or "").encode())


@dataclass(frozen=True)
class Access:
    token: str = field(repr=False)
    webhook_token: str | None = field(repr=False)
    is_made_up: bool  # none was set, so this one lasts until the server stops

    @classmethod
    def from_environment(cls) -> Self:
        given = os.environ.get("INGEST_API_TOKEN", "").strip()
        for_webhook = os.environ.get("WEBHOOK_BEARER_TOKEN", "").strip()
        return cls(given or secrets.token_urlsafe(24), for_webhook or None, not given)

    @property
    def cookie(self) -> tuple[str, str]:
        """Cookies are shared between a host's ports, so it has its own name and is not the token."""
        digest = hmac.new(self.token.encode(), b"signed in", hashlib.sha256).hexdigest()
        return f"ingest_{digest[:8]}", digest[8:]

    def is_token(self, given: str | None) -> bool:
        return _is_same(given, self.token)

    def refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        path = request.scope["path"]
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        bearer = given.strip() if scheme.lower() == "bearer" else None
        if path == WEBHOOK_PATH:
            return (
                None
                if _is_same(bearer, self.webhook_token)
                else (401, "Send WEBHOOK_BEARER_TOKEN as a bearer token.")
            )
        if path in OPEN_PATHS or self.is_token(bearer):
            return None
        name, value = self.cookie
        if not _is_same(request.cookies.get(name), value):
            return 401, "Sign in, or send INGEST_API_TOKEN as a bearer token."
        if request.scope["method"] not in ("GET", "HEAD") and not _is_from_our_page(request):
            return 403, "That request came from another site."
        return None


def _is_from_our_page(request: HTTPConnection) -> bool:
    """Another port on this machine is the same site to a cookie, so the whole origin is compared."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin") or request.headers.get("referer") or ""
    return origin.split("/")[2:3] == [request.headers.get("host")]
