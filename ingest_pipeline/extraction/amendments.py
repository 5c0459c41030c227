"""A person's correction to a document's own fields, such as an invoice's total or a statement's period."""

from dataclasses import fields, replace
from datetime import date
from typing import Any, get_type_hints

from ingest_pipeline.model.errors import BadInput
from ingest_pipeline.model.extraction import Extraction
from ingest_pipeline.model.invoice import TOTALS, Invoice, Receipt
from ingest_pipeline.model.money import typed_amount
from ingest_pipeline.model.payslip import Payslip
from ingest_pipeline.model.query import Query

_KINDS = {kind.kind: kind for kind in (Invoice, Receipt, Payslip)}
_TOTALS = set(TOTALS)
_YES_OR_NO = ("reverse_charge", "disclaims_vat")


def amendable(extraction: Extraction) -> dict[str, str]:
    """The name that a person types for each field that they may set, and the field's own name."""
    types, common = get_type_hints(type(extraction)), {field.name for field in fields(Extraction)}
    return {
        field.name.removesuffix("_minor"): field.name
        for field in fields(extraction)
        if field.name in _YES_OR_NO
        or (field.name not in common and types[field.name] in (str | None, int | None, date | None))
    }


def amended(extraction: Extraction, typed: dict[str, str]) -> Extraction:
    """`kind` turns a page that could not be read into a document whose fields are all typed in."""
    typed = dict(typed)
    if kind := typed.pop("kind", None):
        if kind not in _KINDS:
            raise BadInput(f"{kind!r} is not a kind that can be typed in. Choose from: {', '.join(_KINDS)}.")
        if kind != extraction.kind:
            extraction = _KINDS[kind](route=extraction.route)
    names = amendable(extraction)
    if unknown := [name for name in typed if name not in names]:
        raise BadInput(f"{unknown[0]!r} cannot be set here. Choose from: {', '.join(['kind', *names])}.")
    currency = typed.get("currency", "").upper() or getattr(extraction, "currency", None)
    values = {names[name]: _value(extraction, names[name], text, currency) for name, text in typed.items()}
    queries = tuple(query for query in extraction.queries if not _settles(values, query))
    changed = tuple(dict.fromkeys([*extraction.amended, *values]))
    if isinstance(extraction, Invoice) and values.keys() & _TOTALS:
        values["vat_is_derived"] = extraction.vat_is_derived and "vat_minor" not in values
        if (
            values.keys() >= _TOTALS
        ):  # a person has read all three, and that outranks our reading of the lines
            values |= {"rates": (), "items_minor": ()}
    return replace(extraction, queries=queries, amended=changed, **values)


def _settles(values: dict[str, Any], query: Query) -> bool:
    return bool(query.fields) and (
        values.keys() >= set(query.fields) or values.keys() >= _TOTALS >= set(query.fields)
    )


def _value(extraction: Extraction, name: str, text: str, currency: str | None) -> Any:
    text, kind = text.strip(), get_type_hints(type(extraction))[name]
    if name in _YES_OR_NO:
        if text.lower() not in ("yes", "no"):
            raise BadInput(f"{text!r} does not answer {name}. Write yes or no.")
        return text.lower() == "yes"
    if not text:
        return None
    if kind == int | None:
        return typed_amount(text, currency)
    if name == "currency":
        if not (len(text) == 3 and text.isalpha()):
            raise BadInput(f"{text!r} is not a currency. Write its code, such as USD.")
        return currency
    try:
        return date.fromisoformat(text) if kind == date | None else text
    except ValueError:
        raise BadInput(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None
