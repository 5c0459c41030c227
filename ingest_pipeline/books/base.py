"""An open set of books: its settings, its store and its database."""

from pathlib import Path
from typing import Self

from ingest_pipeline.model.period import Span
from ingest_pipeline.settings import Settings
from ingest_pipeline.settings.file import load_settings
from ingest_pipeline.storage.database import Database
from ingest_pipeline.storage.files import DocumentStore
from ingest_pipeline.storage.pairing import require_pair
from ingest_pipeline.storage.workspace import Workspace


class OpenFolder:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        settings = load_settings(self.folder)
        self._workspace = Workspace(
            self.folder, settings, DocumentStore(self.folder / "documents"), Database(self.folder)
        )
        require_pair(self._workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.database.close()

    @property
    def settings(self) -> Settings:
        return self._workspace.settings

    def _span(self, period: str | None) -> Span | None:
        return None if period is None else self.settings.days_of(period)
