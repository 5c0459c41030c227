"""The one place that calls pandera, and how its failures become queries."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pandera.pandas as pa
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaErrorReason, SchemaErrors

from ingest_pipeline.model.query import NOWHERE, Outcome, Query
from ingest_pipeline.validation.errors import Uncheckable

MOST_NAMED = 5


def rule(name: str, holds: Callable[[Any], Any]) -> pa.Check:
    """A check that answers for each row. A missing value is judged too, never skipped."""
    return pa.Check(holds, name=name, ignore_na=False, n_failure_cases=1)


def failures(schema: pa.DataFrameSchema, frame: pd.DataFrame) -> defaultdict[str, list[int]]:
    """The index labels that break each rule, by the rule's name."""
    found: defaultdict[str, list[int]] = defaultdict(list)
    try:
        # Left alone, pandera lets environment variables switch validation off.
        with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            schema.validate(frame, lazy=True, inplace=True)
    except SchemaErrors as errors:
        for error in errors.schema_errors:
            if error.reason_code is not SchemaErrorReason.DATAFRAME_CHECK:
                raise Uncheckable(f"{schema.name}: {error.reason_code.name}") from None
            found[error.check.name] += frame.index[~error.check_output.to_numpy(bool)].tolist()
    return found


def warm_up() -> None:
    """pandera loads its backend at the first check, which is better done while files are being read."""
    failures(pa.DataFrameSchema({"a": pa.Column("int64", rule("a", pd.notna))}), pd.DataFrame({"a": [0]}))


def outcome(*, applies: bool, failed: bool = False) -> Outcome:
    if failed:
        return Outcome.FAILED
    return Outcome.PASSED if applies else Outcome.NOT_APPLICABLE


def first_few(positions: Sequence[int], describe: Callable[[int], Query], fault: str) -> list[Query]:
    """A query for each of the first rows, then one that counts the rest."""
    queries = [describe(position) for position in positions[:MOST_NAMED]]
    if rest := len(positions) - len(queries):
        rows = "1 more row has" if rest == 1 else f"{rest:,} more rows have"
        message = f"{rows} {fault}. Settle those above first, or send a fresh export from the bank."
        queries.append(replace(queries[0], message=message, place=NOWHERE))
    return queries
