"""Scans and photos as pages of words. Importing this loads the imaging libraries."""

from ingest_pipeline.reading.scans.files import read_image_file, scans_in
from ingest_pipeline.reading.scans.pages import read_scans, straightened

__all__ = ["read_image_file", "read_scans", "scans_in", "straightened"]
