"""What `ingest extract` tells of each kind of document, and the JSON Lines that `--json` writes."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any, NamedTuple, TextIO

from ingest_pipeline.cli.views import as_json, invoice, payslip, settlement, statement, trial_balance
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.query import Query, Verdict

_ROWS_A_WRITE = 5000


class View(NamedTuple):
    fields: Callable[[Any], dict[str, Any]]
    rows: Callable[[Any], Iterator[str]]  # each as JSON
    describe: Callable[[Any], list[str]]  # lines for a person


VIEWS = {
    "statement": View(statement.fields, statement.rows, statement.describe),
    "trial_balance": View(trial_balance.fields, trial_balance.rows, trial_balance.describe),
    "invoice": View(invoice.fields, invoice.rows, invoice.describe),
    "receipt": View(invoice.fields, invoice.rows, invoice.describe),
    "payslip": View(payslip.fields, payslip.rows, payslip.describe),
    "settlement": View(settlement.fields, settlement.rows, settlement.describe),
}


def write_record(out: TextIO, file: str, sha256: str | None, found: Extraction, verdict: Verdict) -> None:
    """One line for one document. Its rows are streamed, so a very large file is never held as text."""
    view = VIEWS.get(found.kind)
    fields, rows = (view.fields(found), view.rows(found)) if view else ({}, iter(()))
    head = {
        "file": file,
        "sha256": sha256,
        "kind": found.kind,
        "route": found.route,
        "status": verdict.status,
        "checks": verdict.checks,
        "queries": [_query(query, file) for query in verdict.queries],
        "fields": fields,
        "places": {name: as_json(place) for name, place in found.places.items()},
        "rereadings": [asdict(each) for each in found.rereadings],
    }
    out.write(json.dumps(head, default=str).removesuffix("}") + ', "rows": [')
    separator = ""
    while chunk := ", ".join(islice(rows, _ROWS_A_WRITE)):
        out.write(separator + chunk)
        separator = ", "
    out.write("]}\n")


def _query(query: Query, file: str) -> dict[str, Any]:
    return {
        "code": query.code,
        "message": query.told(file),
        "check": query.check,
        "line": query.place.line,
        "page": query.place.page,
        "box": query.place.box,
        "fields": query.fields,
    }
