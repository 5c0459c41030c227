"""A folder and a database are one set of books. With any other partner, each would corrupt the other."""

import json

from ingest_pipeline.model.errors import Refused
from ingest_pipeline.storage import documents
from ingest_pipeline.storage.files import INDEX
from ingest_pipeline.storage.workspace import Workspace

_ADVICE = "Check DB_CONNECTION_STRING and --books, or restore a backup into an empty folder."


def require_pair(workspace: Workspace) -> None:
    """The first document that the folder's index lists must be in the database, and the other way round."""
    index = workspace.store.root / INDEX
    listed = None
    if index.is_file():
        with index.open("rb") as file:
            line = file.readline(1000) and file.readline(10_000).strip().rstrip(b",")
        try:
            listed = json.loads(line)["sha256"]
        except (ValueError, LookupError, TypeError):
            return  # empty or altered, which `verify` reports
    with workspace.database.read() as connection:
        first = documents.first(connection)
        if listed and first is None:
            raise Refused(f"documents/{INDEX} lists documents, but the database is empty. {_ADVICE}")
        is_known = documents.find(connection, str(listed)) is not None
    if (
        first
        and not is_known
        and not workspace.database.is_local
        and not (workspace.store.root / first.stored_path).exists()
    ):
        raise Refused(f"The database holds another folder's books. {_ADVICE}")
