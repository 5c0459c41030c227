"""A batch that is being judged, with what the books know."""

from dataclasses import dataclass

from ingest_pipeline.model.decision import Decisions
from ingest_pipeline.model.results import Document
from ingest_pipeline.settings import Settings
from ingest_pipeline.storage.batches import Batch
from ingest_pipeline.storage.database import Connection


@dataclass(frozen=True)
class Case:
    connection: Connection
    batch: Batch
    document: Document
    settings: Settings
    decided: Decisions
