"""The documents behind many entries, each looked up once."""

from functools import cache, lru_cache

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.results import Document
from ingest_pipeline.storage import acceptances, batches, documents
from ingest_pipeline.storage.database import Connection


class Sources:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.document = cache(self._document)
        self.reading = lru_cache(maxsize=256)(self._reading)

    def _document(self, acceptance_id: int | None) -> Document | None:
        """None for a manual journal."""
        if acceptance_id is None:
            return None
        return documents.find(self._connection, acceptances.get(self._connection, acceptance_id).sha256)

    def _reading(self, acceptance_id: int) -> Extraction:
        acceptance = acceptances.get(self._connection, acceptance_id)
        return batches.load(self._connection, acceptance.batch_id, acceptance.reading_sha256)
