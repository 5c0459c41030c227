"""Paperless's REST API. Every address is built here from the configured one, never taken from a reply."""

import hashlib
import json
import ssl
import time
from collections.abc import Callable
from email.message import EmailMessage
from itertools import count
from typing import Any, NamedTuple, Self, TypeVar

import httpx

from ingest_pipeline.connectors.paperless.config import Config
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.reading.limits import MAX_WHOLE_BYTES

T = TypeVar("T")

_PAGE_SIZE = 100
_TIMEOUTS_A_REPLY = 10  # a reply that trickles in must end too
_DIGESTS = {32: "md5", 64: "sha256"}  # by length: Paperless 2 and Paperless 3
_NOT_PAPERLESS = "The reply is not from Paperless's API. Check PAPERLESS_URL."


class NotFetched(Refused):
    may_pass = False


class Missing(NotFetched):
    pass


class Misconfigured(NotFetched):
    """Asking again at once is no use, but the job should outlast the mending."""

    may_pass = True


class Unavailable(NotFetched):
    may_pass = True


class Original(NamedTuple):
    name: str
    content: bytes


class Paperless:
    def __init__(self, config: Config) -> None:
        self._config = config
        try:
            self._http = httpx.Client(
                base_url=f"{config.url}/api/documents/",
                # No API version is named: none suits every release, and all of them have what we use.
                headers={
                    "Authorization": f"Token {config.token}",
                    "Accept": "application/json",
                    "Accept-Encoding": "identity",
                },
                timeout=config.timeout_seconds,
                follow_redirects=False,
                trust_env=False,
                proxy=config.proxy,
                verify=ssl.create_default_context(),
            )
        except (httpx.InvalidURL, ValueError, ImportError):
            raise BadInput("PAPERLESS_URL or PAPERLESS_PROXY is not an HTTP address.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def listing(self, tag: str | None) -> dict[int, str]:
        """When each document with this tag was last modified, by id. None means every document."""
        found: dict[int, str] = {}
        for number in count(1):
            page, has_next = self._patiently(self._page, tag, number)
            if has_next and page.keys() <= found.keys():
                raise Misconfigured("Paperless keeps sending the same page of documents.")
            found |= page
            if not has_next:
                break
        return found

    def original(self, document_id: int) -> Original:
        return self._patiently(self._original, document_id)

    def _patiently(self, ask: Callable[..., T], *arguments: object) -> T:
        for pause in self._config.pauses:
            try:
                return ask(*arguments)
            except Unavailable:
                time.sleep(pause)
        return ask(*arguments)

    def _page(self, tag: str | None, number: int) -> tuple[dict[int, str], bool]:
        query = {"ordering": "id", "fields": "id,modified", "page_size": str(_PAGE_SIZE), "page": str(number)}
        try:
            reply = self._json("", query | ({"tags__name__iexact": tag} if tag else {}))
            page = {int(each["id"]): str(each.get("modified")) for each in reply["results"]}
        except Missing:
            if number == 1:
                raise Misconfigured(_NOT_PAPERLESS) from None
            return {}, False  # the list has shrunk since the last page
        except (KeyError, TypeError, ValueError):
            raise Misconfigured(_NOT_PAPERLESS) from None
        return page, bool(reply.get("next"))

    def _original(self, document_id: int) -> Original:
        # Without exactly "true", Paperless sends the PDF that it rewrote, which has another hash.
        content, headers = self._get(f"{document_id}/download/", {"original": "true"})
        # A sign-in page in front of Paperless also answers 200. This is what tells it from a document.
        about = self._json(f"{document_id}/metadata/", {})
        checksum = str(about.get("original_checksum") or "").lower()
        digest = _DIGESTS.get(len(checksum))
        if digest and hashlib.new(digest, content, usedforsecurity=False).hexdigest() != checksum:
            raise Unavailable("The file that came does not match Paperless's own checksum.")
        disposition = EmailMessage()
        disposition["Content-Disposition"] = headers.get("content-disposition", "")
        return Original(str(about.get("original_filename") or disposition.get_filename("")), content)

    def _json(self, path: str, query: dict[str, str]) -> dict[str, Any]:
        try:
            return {**json.loads(self._get(path, query)[0])}
        except (ValueError, TypeError, RecursionError):
            raise Misconfigured(_NOT_PAPERLESS) from None

    def _get(self, path: str, query: dict[str, str]) -> tuple[bytes, httpx.Headers]:
        deadline = time.monotonic() + _TIMEOUTS_A_REPLY * self._config.timeout_seconds
        content = bytearray()
        try:
            with self._http.stream("GET", path, params=query) as reply:
                _require_success(reply.status_code)
                for chunk in reply.iter_bytes():
                    content += chunk
                    if len(content) > MAX_WHOLE_BYTES:
                        raise NotFetched(f"The file is over the limit of {MAX_WHOLE_BYTES:,} bytes.")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("too slow")
        except httpx.TimeoutException:
            raise Unavailable("Paperless did not answer in time.") from None
        except httpx.ConnectError as error:
            raise Unavailable(f"Paperless cannot be reached: {error}") from None
        except httpx.HTTPError as error:
            raise Unavailable(f"The connection to Paperless failed ({type(error).__name__}).") from None
        return bytes(content), reply.headers


def _require_success(status: int) -> None:
    answered = f"Paperless answered {status}."
    if status >= 500 or status in (408, 429):
        raise Unavailable(answered)
    if status == 401:
        raise Misconfigured(f"{answered} Check PAPERLESS_API_TOKEN.")
    if status == 403:
        raise NotFetched(f"{answered} The token's user needs permission to view documents, and this one.")
    if status == 404:
        raise Missing(f"{answered} The document is gone, or the token's user may not see it.")
    if 300 <= status < 400:
        raise Misconfigured(f"{answered} Redirects are not followed: set PAPERLESS_URL to the final address.")
    if status != 200:
        raise NotFetched(answered)
