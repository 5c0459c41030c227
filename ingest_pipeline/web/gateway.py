"""What every request passes through: access, a limit on its size, safe headers, and one line of log."""

import re
import time
import uuid

import structlog
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ingest_pipeline.web.access import Access
from ingest_pipeline.web.rendering import sign_in_page, wants_page

# What a multipart form adds to the file inside it.
FORM_BYTES = 64 * 1024
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")
_REQUEST_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")

log = structlog.get_logger()


def too_large(most_bytes: int) -> HTTPException:
    return HTTPException(413, f"An upload may be at most {most_bytes / 2**20:g} MB. MAX_UPLOAD_MB sets that.")


class Gateway:
    def __init__(self, app: ASGIApp, access: Access, most_bytes: int) -> None:
        self._app, self._access, self._most_bytes = app, access, most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, started, status = Request(scope), time.perf_counter(), None
        given = request.headers.get("x-request-id", "")
        parent = _TRACEPARENT.fullmatch(request.headers.get("traceparent", ""))
        ids = {
            "request_id": given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex[:16],
            "trace_id": parent[1] if parent else uuid.uuid4().hex,
        }

        async def with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in {**_HEADERS, "X-Request-ID": ids["request_id"]}.items():
                    headers.setdefault(name, value)
            await send(message)

        with structlog.contextvars.bound_contextvars(**ids):
            try:
                await (self._refusal(request) or self._app)(scope, self._limited(receive), with_headers)
            except Exception as error:  # its text could quote a document, so only its type is logged
                log.error("fault", error=type(error).__name__)
                if status is None:
                    await JSONResponse({"detail": "The server failed."}, 500)(scope, receive, with_headers)
            # The route's pattern, because a path or query string can hold a token or a name.
            route = getattr(scope.get("route"), "path", None)
            took = round((time.perf_counter() - started) * 1000)
            log.info("request", method=request.method, route=route, status=status, milliseconds=took)
        return None

    def _refusal(self, request: Request) -> Response | None:
        if refused := self._access.refusal(request):
            status, reason = refused
            if status == 401 and wants_page(request):
                return sign_in_page()
            return JSONResponse(
                {"detail": reason}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None
            )
        length = request.headers.get("content-length", "")
        if length.isdecimal() and int(length) > self._most_bytes + FORM_BYTES:
            return JSONResponse({"detail": too_large(self._most_bytes).detail}, 413)
        return None

    def _limited(self, receive: Receive) -> Receive:
        """A body need not state its length."""
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._most_bytes + FORM_BYTES:
                raise too_large(self._most_bytes)
            return message

        return counted
