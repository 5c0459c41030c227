"""Bytes to grids of text cells. Nothing here knows what a cell means."""
