"""A payslip, as `ingest extract` shows it."""

import dataclasses
import json
from collections.abc import Iterator
from typing import Any

from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.money import format_minor
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.period import spell

_NOT_FIELDS = {"lines", *(field.name for field in dataclasses.fields(Extraction))}


def fields(slip: Payslip) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(slip) if field.name not in _NOT_FIELDS]
    return {name: getattr(slip, name) for name in [*names, "tax_year"]}


def rows(slip: Payslip) -> Iterator[str]:
    for line in slip.lines:
        row = {"side": line.side, "description": line.description, "amount_minor": line.amount_minor}
        yield json.dumps(row | {"page": line.place.page, "box": line.place.box})


def describe(slip: Payslip) -> list[str]:
    who = f"Payslip of {slip.employee or 'someone unnamed'} from {slip.employer or 'an unnamed employer'}"
    figures = {"Gross": slip.gross_minor, "tax": slip.tax_minor, "NI": slip.ni_minor, "net": slip.net_minor}
    shown = [f"{name} {format_minor(minor)}" for name, minor in figures.items() if minor is not None]
    return [f"{who}, {spell(slip.pay_date) if slip.pay_date else 'undated'}", ", ".join(shown)]
