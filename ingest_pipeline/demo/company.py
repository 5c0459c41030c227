"""Lay out the example company's folder, never over anything else."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from ingest_pipeline.demo.exports import MISTYPED, exports
from ingest_pipeline.model.entry import entry_ref
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.results import OpenQuery


def lay_out(folder: Path) -> Path:
    """Write whatever is missing of the settings and the exports, and return the exports' folder."""
    if os.environ.get("DB_CONNECTION_STRING"):
        raise Refused(
            "DB_CONNECTION_STRING is set, so the example would go into that database. Unset it first."
        )
    settings = files(__package__).joinpath("settings.toml").read_bytes()
    if folder.exists() and any(folder.iterdir()) and not _holds(folder / "ingest.toml", settings):
        raise Refused(f"{folder} holds something other than the example. Name a new folder: ingest demo DIR")
    downloads = folder / "bank-exports"
    wanted = {downloads / name: text.encode() for name, text in exports().items()}
    for path, content in {folder / "ingest.toml": settings, **wanted}.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return downloads


def next_steps(queries: Sequence[OpenQuery]) -> list[str]:
    """Commands to try, beginning with the answers to whichever of the example's queries are open."""
    balance = format_minor(MISTYPED.balance_minor, grouped=False)
    answers = {
        "balance-break": "--line {} --balance " + balance + " --why Typo",
        "unexplained-payee": "meals",
    }
    return [
        *(f"resolve {q.id} {answers[q.code].format(q.place.line)}" for q in queries if q.code in answers),
        "report balances",
        f"trace {entry_ref(2)}",
        "export journal",
        "ui",
    ]


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
