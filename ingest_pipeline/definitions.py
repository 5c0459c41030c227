"""Dagster's entry point: `defs`, for the books that INGEST_BOOKS names, or those in the current folder."""

import os
from pathlib import Path

from ingest_pipeline.orchestration.build import build_definitions
from ingest_pipeline.reading.garbage import collect_rarely

collect_rarely()
defs = build_definitions(Path(os.environ.get("INGEST_BOOKS", "")).expanduser().resolve())
