"""Quicken's interchange format: a grid for each account. Dates and amounts stay as written."""

from collections.abc import Iterator
from functools import partial

from ingest_pipeline.reading.errors import damaged
from ingest_pipeline.reading.grid import Grid, Line
from ingest_pipeline.reading.source import Source

_HEADER = ["Date", "Payee", "Memo", "Number", "Amount"]
# Every other section is a list: categories, classes, memorised payees, securities, investments.
_REGISTERS = {"bank", "cash", "ccard", "creditcard", "otha", "othl", "checking", "savings"}

Record = dict[str, str]


def read(source: Source) -> list[Grid]:
    accounts: dict[tuple[str, str], list[Line]] = {}
    account = ""
    for section, number, record in _records(source.text()):
        if section == "account":
            account = record.get("N", "")
        elif section in _REGISTERS and record.keys() & {"D", "T", "U"}:
            if record.get("P", "").lower() == "opening balance" and record.get("L", "").startswith("["):
                account = account or record["L"].strip("[]")  # how Quicken names a lone account
            accounts.setdefault((account, section), []).append((number, _cells(record)))
    return [
        Grid("qif", partial(_lines, name, rows), spending="negative") for (name, _), rows in accounts.items()
    ]


def _records(text: str) -> Iterator[tuple[str, int, Record]]:
    """Each record with its section and first line. The last may lack its closing `^`."""
    section, start = "bank", 0
    record: Record = {}
    for number, line in enumerate([*text.split("\n"), "^"], 1):
        line = line.strip()
        code, value = line[:1], line[1:].strip()
        if code in ("^", "!"):
            if record:
                yield section, start, record
            record = {}
            if code == "!" and not value.lower().startswith(("option", "clear")):
                section = value.lower().replace(" ", "").removeprefix("type").lstrip(":")
        elif code.isalpha():
            if code == "T" and code in record and section in _REGISTERS:
                raise damaged(f"line {number} gives a second amount for one record, so a ^ line is missing")
            start = start if record else number
            record[code] = value


def _cells(record: Record) -> list[str]:
    # What is missing is written as text that cannot be read, or the record would pass for a note.
    amount = record.get("T") or record.get("U") or "(none)"
    return [record.get("D") or "(none)", *(record.get(code, "") for code in "PMN"), amount]


def _lines(account: str, rows: list[Line]) -> Iterator[Line]:
    first = rows[0][0]
    if account:
        yield first, ["Account:", account]
    yield first, list(_HEADER)
    yield from ((number, list(cells)) for number, cells in rows)
