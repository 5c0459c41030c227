"""A module for each kind of document: its fields and rows as JSON, and a few lines for a person."""

from typing import Any

from ingest_pipeline.model.query import Place


def as_json(place: Place) -> dict[str, Any]:
    return {"line": place.line} if place.page is None else {"page": place.page, "box": place.box}
