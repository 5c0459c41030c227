"""The server."""

import logging
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from types import FrameType
from typing import Annotated

import structlog
import uvicorn
from fastapi import Depends, FastAPI, Form, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from ingest_pipeline.books import Books
from ingest_pipeline.connectors.paperless import config as paperless
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.sessions import NoSuchSession
from ingest_pipeline.web import api, ledger_pages, review_pages, webhook
from ingest_pipeline.web.access import Access
from ingest_pipeline.web.gateway import Gateway
from ingest_pipeline.web.parsing import Parsers
from ingest_pipeline.web.rendering import page, sign_in_page, wants_page
from ingest_pipeline.web.shelf import Shelf


def _number(variable: str, default: int, most: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise BadInput(f"{variable} must be a whole number from 1 to {most}.")
    return int(text)


def create_app(folder: Path, access: Access, *, warm: bool = False) -> FastAPI:
    """If `warm`, a reading process starts with the server and not with its first upload."""
    parsers = Parsers(folder, _number("STATEMENT_PARSING_CONCURRENCY", 5, 64), warm=warm)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            parsers.start()
        except Refused as refusal:  # the server would stop without a word
            structlog.get_logger().error("start", error=str(refusal))
            raise
        yield
        parsers.stop()
        app.state.shelf.close()

    # The interactive documentation loads its script from elsewhere, so only the schema is served.
    app = FastAPI(
        title="ingest-pipeline",
        version=version("ingest-pipeline"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.state.folder, app.state.parsers, app.state.access = folder, parsers, access
    app.state.shelf = Shelf(folder)
    app.state.most_bytes = _number("MAX_UPLOAD_MB", 10, 1000) * 2**20
    app.add_middleware(Gateway, access=access, most_bytes=app.state.most_bytes)
    app.add_exception_handler(Refused, _refused)
    app.add_exception_handler(RequestValidationError, _malformed)
    app.get("/health")(health)
    app.get("/sign-in", include_in_schema=False)(_sign_in_by_link)
    app.post("/sign-in", include_in_schema=False)(_sign_in)
    # The gateway checks the token. This only tells the schema about it.
    app.include_router(api.router, dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.include_router(webhook.router, dependencies=[Depends(HTTPBearer(auto_error=False))])
    for pages in (review_pages, ledger_pages):
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    return app


async def health() -> dict[str, str]:
    return {"status": "ok"}


def _sign_in_by_link(request: Request, token: str = "") -> Response:
    access: Access = request.app.state.access
    if not access.is_token(token):
        return sign_in_page(is_wrong=bool(token))
    response = RedirectResponse("/", 303)
    response.set_cookie(*access.cookie, httponly=True, samesite="lax", secure=request.url.scheme == "https")
    return response


def _sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    return _sign_in_by_link(request, token.strip())


def _refused(request: Request, refusal: Exception) -> Response:
    status = 404 if isinstance(refusal, NoSuchSession) else 422 if isinstance(refusal, BadInput) else 409
    if wants_page(request):
        return page("refused.html", status=status, message=str(refusal))
    return JSONResponse({"detail": str(refusal)}, status)


def _malformed(request: Request, error: Exception) -> Response:
    """Says what is wrong without sending the request back, which may not even be text."""
    assert isinstance(error, RequestValidationError)
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()[:5])
    return _refused(request, BadInput(" ".join(faults)))


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        assert isinstance(self.config.app, FastAPI)
        self.config.app.state.parsers.expect_stop()
        super().handle_exit(sig, frame)


def serve(folder: Path, host: str, port: int) -> None:
    with Books(folder) as books:
        folder = books.folder
    if paperless.is_configured():
        paperless.from_environment()  # refused here, it is explained; as the server starts, it would not be
    access = Access.from_environment()
    app = create_app(folder, access, warm=True)
    logging.disable(logging.ERROR)  # libraries' own lines are not JSON, and can quote a request
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    config = uvicorn.Config(
        app, host, port, ws="none", access_log=False, log_level="critical", timeout_graceful_shutdown=5
    )
    try:
        listening = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise Refused(f"Port {port} on {host} cannot be used: {os.strerror(error.errno or 0)}.") from None
    address = f"http://{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}"
    link = (
        f"Sign in at {address}/sign-in?token={access.token}"
        if access.is_made_up
        else f"The review desk is at {address}"
    )
    # A thread gives way at each query or write. Beside a busy one, the default 5 ms would be lost each time.
    sys.setswitchinterval(0.0005)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a request to stop, like Ctrl-C
    print(link, flush=True)
    _Server(config).run([listening])
