"""Cells to an Extraction, with a folder for each kind of document."""
