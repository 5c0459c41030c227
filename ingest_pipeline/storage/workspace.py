"""One set of books' settings, files and database, as the stages and reports use them."""

from dataclasses import dataclass
from pathlib import Path

from ingest_pipeline.settings import Settings
from ingest_pipeline.storage.database import Database
from ingest_pipeline.storage.files import DocumentStore


@dataclass(frozen=True)
class Workspace:
    folder: Path
    settings: Settings
    store: DocumentStore
    database: Database
