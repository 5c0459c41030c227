"""One question to an OpenAI-compatible chat endpoint."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic, sleep

import httpx

from ingest_pipeline.extraction.last_resort.errors import NoHelp
from ingest_pipeline.settings import ModelSettings

KEY_VARIABLE = "INGEST_MODEL_KEY"
MAX_REPLY_BYTES = 1_000_000

_BUSY = (409, 429)
_PAUSES = (1, 2, 4, 8)
_LONGEST_PAUSE = 60


def ask(model: ModelSettings, instructions: str, text: str) -> str:
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
    try:
        body = _post(model, {"model": model.name, "messages": messages})
    except httpx.TimeoutException:
        raise NoHelp("its service took too long") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
        raise NoHelp("its service could not be reached") from None
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if isinstance(content := json.loads(body)["choices"][0]["message"]["content"], str):
            return content
    raise NoHelp("its service did not answer with a chat completion")


def _post(model: ModelSettings, request: dict[str, object]) -> bytes:
    url = model.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    headers = {"Accept-Encoding": "identity"}  # a compressed reply could unpack to any size
    if key := os.environ.get(KEY_VARIABLE, "").strip():
        headers["Authorization"] = f"Bearer {key}"
    # No proxy or login from the environment, and no redirect: the text goes only where the settings say.
    with httpx.Client(
        headers=headers, timeout=model.timeout_seconds, trust_env=False, follow_redirects=False
    ) as client:
        for pause in (*_PAUSES, None):
            deadline = monotonic() + model.timeout_seconds
            with client.stream("POST", url, json=request) as response:
                if response.status_code not in _BUSY:
                    return _body(response, deadline)
                asked = _seconds_asked(response.headers.get("Retry-After", ""))
            if pause is None or asked > _LONGEST_PAUSE:
                break
            sleep(max(pause, asked))
    raise NoHelp("its service stayed busy")


def _body(response: httpx.Response, deadline: float) -> bytes:
    if response.status_code != 200:
        remedy = f"; check {KEY_VARIABLE}" if response.status_code in (401, 403) else ""
        raise NoHelp(f"its service answered HTTP {response.status_code}{remedy}")
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise NoHelp(f"its answer ran past {MAX_REPLY_BYTES:,} bytes")
        if monotonic() > deadline:
            raise httpx.ReadTimeout("the reply is still arriving")
    return bytes(body)


def _seconds_asked(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return int(retry_after)
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return 0
