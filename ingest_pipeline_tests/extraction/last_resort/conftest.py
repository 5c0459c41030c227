import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server
        service.seen.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        reply = service.replies.pop(0)
        if reply is None:
            service.finished.wait(10)
            return
        status, headers = reply if isinstance(reply, tuple) else (200, {})
        content = reply if isinstance(reply, str) else json.dumps(reply)
        body = json.dumps({"choices": [{"message": {"content": content}}]}).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    """Gives its `replies` in turn: an answer, a status with headers, or None for silence."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.seen, server.replies, server.pauses, server.finished = [], [], [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    monkeypatch.delenv("INGEST_MODEL_KEY", raising=False)
    monkeypatch.setattr("ingest_pipeline.extraction.last_resort.service.sleep", server.pauses.append)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()
