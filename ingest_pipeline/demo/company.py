"""Lay out the example company's folder, never over anything else."""

import os
from collections.abc import Sequence
from pathlib import Path

from ingest_pipeline.demo.exports import pounds
from ingest_pipeline.demo.quarter import Quarter, settings, write_quarter
from ingest_pipeline.demo.trading import UNEXPLAINED
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.results import OpenQuery

SEED = 1


def lay_out(folder: Path) -> Quarter:
    """Write whatever is missing of the settings and the paperwork."""
    if os.environ.get("DB_CONNECTION_STRING"):
        raise Refused(
            "DB_CONNECTION_STRING is set, so the example would go into that database. Unset it first."
        )
    if folder.exists() and any(folder.iterdir()) and not _holds(folder / "ingest.toml", settings()):
        raise Refused(f"{folder} holds something other than the example. Name a new folder: ingest demo DIR")
    return write_quarter(folder, SEED, faults=True)


def next_steps(quarter: Quarter, queries: Sequence[OpenQuery]) -> list[str]:
    """Commands to try, beginning with the answers to whichever of the example's queries are open."""
    answers = {
        "balance-break": f"--line {{}} --amount {pounds(quarter.misprinted_minor or 0)} --why Typo",
        "unexplained-payee": "sundries",
        "vat-not-claimed": "noted",
    }
    # Correcting the card statement also explains its repayment.
    planted = [q for q in queries if q.code != "unexplained-payee" or UNEXPLAINED in q.message]
    return [
        *(f"resolve {q.id} {answers[q.code].format(q.place.line)}" for q in planted if q.code in answers),
        "report completeness",
        f"report vat --from {quarter.start} --to {quarter.end}",
        "report unpaid",
        f"trace {entry_ref(2)}",
        "ui",
    ]


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
