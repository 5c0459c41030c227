"""Scans and photos as pages of words. Importing this loads the imaging libraries."""

from ingest_pipeline.reading.scans.files import read_image_file
from ingest_pipeline.reading.scans.pages import read_scans

__all__ = ["read_image_file", "read_scans"]
