"""Where Paperless is, from the environment."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ingest_pipeline.model.errors import BadInput


@dataclass(frozen=True)
class Config:
    url: str
    token: str = field(repr=False)
    tag: str = "payslip"
    proxy: str | None = field(default=None, repr=False)
    timeout_seconds: float = 30
    pauses: tuple[float, ...] = (0.5, 2)  # between the tries of one request


def _setting(name: str) -> str:
    return os.environ.get(f"PAPERLESS_{name}", "").strip()


def is_configured() -> bool:
    return bool(_setting("URL") and _setting("API_TOKEN"))


def from_environment() -> Config:
    if not is_configured():
        raise BadInput("Set PAPERLESS_URL and PAPERLESS_API_TOKEN to fetch documents from Paperless.")
    url, token = _setting("URL").rstrip("/").removesuffix("/api"), _setting("API_TOKEN")
    if not _is_plain_address(url):
        raise BadInput("PAPERLESS_URL must be an address such as https://paperless.example.com, and no more.")
    if not (token.isascii() and token.isprintable()):
        raise BadInput("PAPERLESS_API_TOKEN holds characters that no token has. Copy it again.")
    return Config(url, token, _setting("TAG") or Config.tag, _setting("PROXY") or None)


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not set(url) & set("@?# ")
