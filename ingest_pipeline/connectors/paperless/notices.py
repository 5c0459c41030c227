"""Which document a webhook is about.

The body is told by its shape: Paperless sends some with no content type, and a workflow's own header
replaces the right one.
"""

import io
import json
import re
from contextlib import suppress
from urllib.parse import parse_qsl

from python_multipart import parse_form
from python_multipart.multipart import Field

from ingest_pipeline.model.errors import BadInput

_MOST_TEXT_BYTES = 64 * 1024
_ID = re.compile(r"([1-9][0-9]{0,17})")
_URL = re.compile(r"\S*/documents/([1-9][0-9]{0,17})(?:[/?#]\S*)?")
_KEYS = {"document_id": _ID, "doc_id": _ID, "doc_url": _URL}
# Paperless escapes nothing in a hand-written body, so a quote in a title leaves it short of JSON.
_PAIR = re.compile(rf'"({"|".join(_KEYS)})"\s*:\s*"?([^\s",}}]*)')


def document_id(body: bytes) -> int:
    """Only the number is taken from `doc_url`. Its host means nothing."""
    if body.startswith(b"--"):
        fields = _multipart_fields(body)
    else:
        fields = _text_fields(body[:_MOST_TEXT_BYTES].decode(errors="replace").strip())
    for key, pattern in _KEYS.items():
        if found := pattern.fullmatch(str(fields.get(key, "")).strip()):
            return int(found[1])
    raise BadInput(
        "The webhook names no document. Send doc_url, doc_id or document_id as a parameter, "
        "from a Document Added or Document Updated trigger, with Include document off."
    )


def _text_fields(text: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        if isinstance(value, dict):
            return value
        if isinstance(value, str):  # a body that was sent as JSON is encoded twice
            return _text_fields(value.strip())
    bare = {"doc_id": text, "doc_url": text}
    return {**bare, **dict(_PAIR.findall(text) or parse_qsl(text))}


def _multipart_fields(body: bytes) -> dict[str, object]:
    fields: list[Field] = []
    boundary = body[2:200].partition(b"\r\n")[0]
    with suppress(ValueError):
        headers = {"Content-Type": b'multipart/form-data; boundary="%s"' % boundary}
        parse_form(headers, io.BytesIO(body), fields.append, None)
    return {
        (field.field_name or b"").decode(errors="replace"): (field.value or b"").decode(errors="replace")
        for field in fields
    }
