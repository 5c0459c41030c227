"""A server in this process whose queue is worked by the test, and short ways to call it."""

from fastapi.testclient import TestClient

from ingest_pipeline.web.access import Access
from ingest_pipeline.web.app import create_app

TOKEN, WEBHOOK_TOKEN = "made-up-token", "made-up-webhook-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


class Api(TestClient):
    def __init__(self, books, headers=BEARER):
        super().__init__(create_app(books.folder, Access(TOKEN, WEBHOOK_TOKEN, False)), headers=headers)
        self.books, self.follow_redirects = books, False

    def close(self):
        self.app.state.shelf.close()
        super().close()

    def send_file(self, content, name="export.csv", account="current"):
        content = content.encode() if isinstance(content, str) else content
        return self.post("/statements", files={"file": (name, content)}, data={"account": account})

    def work(self):
        while session := self.books.imports.claim():
            self.books.imports.process(session.id)

    def read(self, content, **options):
        """Upload it and work the queue. Gives the session's id."""
        session_id = self.send_file(content, **options).json()["id"]
        self.work()
        return session_id

    def preview(self, session_id):
        return self.get(f"/statements/{session_id}/import-preview").json()

    def status(self, session_id):
        return self.preview(session_id)["status"]

    def act(self, session_id, action):
        return self.post(f"/statements/{session_id}/{action}")

    def commit(self, session_id, resolution=None):
        """With this resolution for every conflict that is not certain, or else with no body."""
        if resolution is None:
            return self.act(session_id, "import-commit")
        doubtful = [found["id"] for found in self.preview(session_id)["conflicts"] if not found["is_certain"]]
        body = {"resolutions": dict.fromkeys(doubtful, resolution)}
        return self.post(f"/statements/{session_id}/import-commit", json=body)
