"""An Extraction as it is stored: its fields as JSON, and a statement's rows as Parquet."""

import hashlib
import json
from dataclasses import fields
from functools import cache
from typing import Any, NamedTuple, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.invoice import Invoice, Receipt
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.settlement import Settlement
from ingest_pipeline.model.statement import ROW_SCHEMA, Rows, Statement
from ingest_pipeline.model.trial_balance import TrialBalance

_KINDS: dict[str, type[Extraction]] = {
    kind.kind: kind for kind in (Extraction, Statement, Invoice, Receipt, Payslip, Settlement, TrialBalance)
}


class Reading(NamedTuple):
    fields: str
    rows_parquet: bytes | None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.fields.encode() + (self.rows_parquet or b"")).hexdigest()


@cache
def _adapters(kind: str) -> dict[str, TypeAdapter[Any]]:
    types = get_type_hints(_KINDS[kind])
    return {f.name: TypeAdapter(types[f.name]) for f in fields(_KINDS[kind]) if types[f.name] is not Rows}


def pack(extraction: Extraction) -> Reading:
    values = {
        name: adapter.dump_python(getattr(extraction, name), mode="json")
        for name, adapter in _adapters(extraction.kind).items()
    }
    rows = None
    if isinstance(extraction, Statement):
        sink = pa.BufferOutputStream()
        pq.write_table(extraction.rows.table, sink, store_schema=False, write_statistics=False)
        rows = sink.getvalue().to_pybytes()
    return Reading(json.dumps({"kind": extraction.kind, **values}), rows)


def unpack(reading: Reading) -> Extraction:
    stored = json.loads(reading.fields)
    kind = stored.pop("kind")
    values = {name: _adapters(kind)[name].validate_python(value) for name, value in stored.items()}
    if reading.rows_parquet is not None:
        table = pq.ParquetFile(pa.BufferReader(reading.rows_parquet)).read(use_threads=False)
        values["rows"] = Rows(table.cast(ROW_SCHEMA))
    return _KINDS[kind](**values)
