"""Which kind of document a table of cells is."""

from ingest_pipeline.extraction.settlement.headings import find_layout
from ingest_pipeline.extraction.settlement.reports import read_report
from ingest_pipeline.extraction.statement.interpret import interpret
from ingest_pipeline.model.extraction import Extraction, Hints
from ingest_pipeline.platforms import with_own
from ingest_pipeline.reading.grid import Grid


def documents_in(grid: Grid, hints: Hints) -> list[Extraction]:
    if layout := find_layout(grid, with_own(hints.profiles)):
        return read_report(grid, layout, hints)
    found = interpret(grid, hints)
    if all(extraction.kind == Extraction.kind for extraction in found):
        from ingest_pipeline.extraction.trial_balance.adapter import is_unmistakable, read_trial_balance

        if (trial_balance := read_trial_balance(grid)) and is_unmistakable(grid, trial_balance):
            return [trial_balance]
    return found
