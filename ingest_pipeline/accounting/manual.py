"""Journals that people enter themselves."""

from datetime import date

from ingest_pipeline.model.decision import Decisions, Topic
from ingest_pipeline.model.entry import Entry

MANUAL = "manual"


def manual_entries(decided: Decisions) -> list[Entry]:
    return [
        Entry(
            date.fromisoformat(journal["date"]),
            journal["description"],
            tuple((account, amount) for account, amount in journal["lines"]),
            None,
            int(number),
            "a manual journal",
        )
        for number, journal in decided.values(Topic.JOURNAL).items()
        if journal
    ]
