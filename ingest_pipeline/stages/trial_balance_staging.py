"""Stage a trial balance, or check a staged one. Only `run` needs a set of books."""

import re
from dataclasses import replace
from pathlib import Path

from ingest_pipeline.extraction.files import grids_in
from ingest_pipeline.extraction.trial_balance import column_map as maps
from ingest_pipeline.extraction.trial_balance.adapter import read_trial_balance
from ingest_pipeline.extraction.trial_balance.column_map import ColumnMap
from ingest_pipeline.model.decision import Topic
from ingest_pipeline.model.errors import BadInput, Refused
from ingest_pipeline.model.period import Span, month_span
from ingest_pipeline.model.trial_balance import NO_CURRENCY, STAGING_COLUMNS, TrialBalance
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.storage import batches, decisions, documents
from ingest_pipeline.storage.files import written_atomically
from ingest_pipeline.storage.paths import slug
from ingest_pipeline.storage.staging_file import write_staging
from ingest_pipeline.storage.workspace import Workspace
from ingest_pipeline.validation.contract import validate


def stage(
    raw: Path, out: Path, column_map: Path | str | None = None, **dimensions: str | None
) -> TrialBalance:
    """`entity`, `period` and `currency` override the map and the file. A refusal leaves `out` as it was."""
    given = {name: value.strip() for name, value in dimensions.items() if value and value.strip()}
    if "period" in given:
        month_span(given["period"])
    if out.exists() and raw.exists() and out.samefile(raw):
        raise BadInput("The staged file would overwrite the export. Choose another name for it.")
    found = _read(raw, maps.load(column_map) if column_map else None, given)
    if not column_map:  # few packages print their currency, and it is not to be guessed
        found = _with_dimensions(found, currency=NO_CURRENCY)
    _require_sound(found, raw.name)
    _save(found, out)
    return found


def run(workspace: Workspace, span: Span | None) -> tuple[list[Path], list[str]]:
    """Stage the stored trial balances that stand: the files written, and why any were refused."""
    company, staged, refusals = workspace.settings.company, [], []
    with workspace.database.read() as connection:
        decided = decisions.load(connection)
        for batch in (each for each in batches.current(connection, span) if each.kind == TrialBalance.kind):
            if (
                decided.value(Topic.SET_ASIDE, batch.subject)
                or documents.get(connection, batch.sha256).superseded_by
            ):
                continue
            found = batches.load(connection, batch.id, batch.reading_sha256)
            assert isinstance(found, TrialBalance)
            found = _with_dimensions(found, entity=company.name, currency=company.currency)
            try:
                _require_sound(found, batch.filename)
            except Refused as refusal:
                refusals.append(str(refusal))
                continue
            name = f"trial-balance-{slug(found.rows[0].entity)}-{found.rows[0].period}.csv"
            staged.append(workspace.folder / "staging" / name)
            _save(found, staged[-1])
    return staged, refusals


def check_staged(staging: Path) -> TrialBalance:
    header = ",".join(STAGING_COLUMNS)
    with staging.open("rb") as file:
        if file.readline(1000).rstrip(b"\r\n") != header.encode():
            raise Refused(f"{staging.name}: its first line must be exactly {header}")
    found = _read(staging, ColumnMap.model_validate({"map": {name: name for name in STAGING_COLUMNS}}), {})
    _require_sound(found, staging.name)
    return found


def _with_dimensions(found: TrialBalance, *, entity: str = "", currency: str = "") -> TrialBalance:
    """Where the export gives none."""
    rows = (
        replace(row, entity=row.entity or entity, currency=row.currency or currency) for row in found.rows
    )
    return replace(found, rows=tuple(rows))


def _save(found: TrialBalance, out: Path) -> None:
    with written_atomically(out) as path, path.open("w", encoding="utf-8", newline="") as file:
        write_staging(found.rows, file)


def _read(path: Path, column_map: ColumnMap | None, given: dict[str, str]) -> TrialBalance:
    try:
        readings = (read_trial_balance(grid, column_map, given) for grid in grids_in(path))
        found = [each for each in readings if each]
    except Unreadable as error:
        raise Refused(f"{path.name}: {error}") from None
    if len(found) > 1:
        raise Refused(f"{path.name} holds {len(found)} trial balances. Save each sheet as a file of its own.")
    if not found:
        wanted = [*column_map.map.values(), column_map.amount_column] if column_map else []
        names = ", ".join(str(heading) for heading in wanted if heading) or "an account, debit and credit"
        raise Refused(f"{path.name}: no row has the headings for {names}. Check the column map.")
    return found[0]


def _require_sound(found: TrialBalance, filename: str) -> None:
    problems = [query.told(filename) for query in validate(found).queries]
    for name, pattern in (("entity", ".+"), ("period", ".+"), ("currency", "[A-Z]{3}")):
        if lacking := [row for row in found.rows if not re.fullmatch(pattern, getattr(row, name), re.S)]:
            problems.append(
                f"{filename}, line {lacking[0].line}: there is no valid {name}. Give it with --{name}."
            )
    if problems:
        raise Refused("\n".join(problems))
