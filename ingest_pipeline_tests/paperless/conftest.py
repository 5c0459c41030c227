"""A stand-in for Paperless-ngx on this machine."""

import hashlib
import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from ingest_pipeline.connectors.paperless.config import Config
from ingest_pipeline_tests.builders import JUNE, ofx_account, ofx_file


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.asked.append(self.path)
        fault = server.faults.pop(0) if server.faults else None
        if fault == "silence":
            server.closing.wait(5)
            return
        if self.headers["Authorization"] != "Token example-token":
            fault = 401
        found = server.answer(url.path, dict(parse_qsl(url.query)))
        body = found if isinstance(found, bytes) else json.dumps(found).encode()
        self.send_response(fault if isinstance(fault, int) else 404 if found is None else 200)
        self.send_header("Location", server.elsewhere)
        self.end_headers()
        self.wfile.write(b"<html>Sign in</html>" if fault == "page" else body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = self.elsewhere = f"http://127.0.0.1:{self.server_port}"
        self.config = Config(self.url, "example-token", pauses=(0, 0))
        self.documents, self.asked, self.faults, self.digest = {}, [], [], "sha256"
        self.closing = threading.Event()

    def put(self, number, moves=JUNE, name="june.ofx", tag="payslip", content=None):
        content = content or ofx_file(ofx_account(moves)).encode()
        self.documents[number] = {"name": name, "tag": tag, "content": content}

    def answer(self, path, query):
        if path == "/api/documents/":
            tag, end = query.get("tags__name__iexact"), 2 * int(query["page"])
            listed = [
                {"id": number, "modified": str(hash(each["content"]))}
                for number, each in sorted(self.documents.items())
                if tag is None or tag.lower() == each["tag"]
            ]
            following = f"{self.elsewhere}/api/documents/?page=9" if end < len(listed) else None
            return {"count": len(listed), "next": following, "results": listed[end - 2 : end]}
        *_, number, action, _ = path.split("/")
        if not (document := self.documents.get(int(number))):
            return None
        if action == "metadata":
            checksum = hashlib.new(self.digest, document["content"]).hexdigest()
            return {"original_filename": document["name"], "original_checksum": checksum}
        return document["content"] if query.get("original") == "true" else b"the rewritten archive"


@pytest.fixture
def start_server():
    def start():
        server = running.enter_context(Server())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        running.callback(server.shutdown)
        running.callback(server.closing.set)
        return server

    with ExitStack() as running:
        yield start


@pytest.fixture
def other_host(start_server):
    """Every test offers it as a proxy, a redirect and a next page. None may call it."""
    server = start_server()
    yield server
    assert server.asked == []


@pytest.fixture
def paperless(start_server, other_host, monkeypatch):
    server = start_server()
    server.elsewhere = other_host.url
    for name in ("NO_PROXY", "no_proxy", "PAPERLESS_TAG", "PAPERLESS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", other_host.url)
    monkeypatch.setenv("PAPERLESS_URL", server.url + "/")
    monkeypatch.setenv("PAPERLESS_API_TOKEN", "example-token")
    return server
