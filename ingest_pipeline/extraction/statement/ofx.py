"""OFX and QFX, versions 1 (SGML) and 2 (XML). Banks keep to neither, so tags are read and not nested."""

import datetime as dt
import html
import re
from dataclasses import dataclass, field

from ingest_pipeline.extraction.statement import bank_messages as shared
from ingest_pipeline.model.extraction import Excluded, Hints
from ingest_pipeline.model.query import Place, Query, Status
from ingest_pipeline.model.statement import Row, Statement
from ingest_pipeline.reading.errors import damaged
from ingest_pipeline.reading.source import Source

Fields = dict[str, str]

_STATEMENTS = {"STMTRS", "CCSTMTRS"}
_ENTRIES = {"STMTTRN", "STMTTRNP"}
_SECTIONS = {"LEDGERBAL", "AVAILBAL", "BALLIST", "INVSTMTRS", "LOANSTMTRS"}
_ENDS = {f"/{name}" for name in (*_STATEMENTS, *_ENTRIES, "LEDGERBAL")}
_FIELDS = (
    "CURDEF BANKID ACCTID DTSTART DTEND BALAMT DTASOF TRNTYPE DTPOSTED TRNAMT FITID NAME EXTDNAME MEMO "
    "CHECKNUM CURRENCY ORIGCURRENCY CURSYM CORRECTFITID CORRECTACTION"
)
_NAMES = "|".join(sorted({*_FIELDS.split(), *_STATEMENTS, *_ENTRIES, *_SECTIONS, *_ENDS}))
_TAG = re.compile(
    rf"<(?:({_NAMES})\s*>\s*+(?:<!\[CDATA\[(.*?)(?:\]\]>|\Z)|([^<]*+(?:<(?![/!]|[\w.]+\s*/?>)[^<]*+)*+))"
    r"|!--.*?(?:-->|\Z))",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_PAID_OUT = {"DEBIT", "POS", "ATM", "FEE", "SRVCHG", "CHECK", "DIRECTDEBIT", "CASH"}
_PAID_IN = {"CREDIT", "DEP", "DIRECTDEP"}


@dataclass
class _Account:
    is_card: bool
    about: Fields = field(default_factory=dict)
    ledger: Fields = field(default_factory=dict)
    entries: list[tuple[int, Fields]] = field(default_factory=list)


def read(source: Source, hints: Hints) -> list[Statement]:
    text = source.text()
    marks = re.findall(r"<(/?)OFX\b[^<>]*>", text, re.IGNORECASE)
    if not marks or marks != ["", "/"] * (len(marks) // 2):
        raise damaged("the OFX file is cut short: it has no closing </OFX>")
    return [_statement(account, hints) for account in _accounts(text)]


def _accounts(text: str) -> list[_Account]:
    accounts: list[_Account] = []
    account = _Account(False)  # one that is never listed takes whatever is outside a statement
    fields: Fields = {}
    line, counted = 1, 0
    for tag in _TAG.finditer(text):
        name, literal, value = tag.groups("")
        name = name.upper()
        if name in _ENTRIES:
            line, counted = line + text.count("\n", counted, tag.start()), tag.start()
            fields = {"ENTRY": name}
            account.entries.append((line, fields))
        elif name in _STATEMENTS or name in ("INVSTMTRS", "LOANSTMTRS", "/STMTRS", "/CCSTMTRS"):
            account = _Account(name == "CCSTMTRS")
            accounts += [account] if name in _STATEMENTS else []
            fields = account.about
        elif name in _ENDS:
            fields = account.about
        elif name in _SECTIONS:
            fields = account.ledger if name == "LEDGERBAL" else {}
        elif name == "TRNAMT" and (name in fields or "ENTRY" not in fields):
            raise damaged(f"an amount after line {line} belongs to no transaction of its own")
        elif name:
            if "&" in value:
                value = _ENTITY.sub(lambda entity: html.unescape(entity[0]), value)
            fields[name] = (literal or value).strip()
    return accounts


def _statement(account: _Account, hints: Hints) -> Statement:
    about = account.about
    booked = [(line, fields) for line, fields in account.entries if not _is_pending(fields)]
    # Under CURRENCY the amount is foreign; under ORIGCURRENCY it has been converted.
    priced = [(line, f.get("CURSYM", "").upper()) for line, f in booked if "ORIGCURRENCY" not in f]
    currency = about.get("CURDEF", "").upper() or (priced[0][1] if priced else "") or None
    rows = [_row(line, fields, currency) for line, fields in booked]
    types = [fields.get("TRNTYPE", "").upper() for _, fields in booked]
    in_doubt = _signs_in_doubt(rows, types, is_card=account.is_card)
    queries = [*shared.foreign_rows(priced, currency), *_corrections(booked)]
    if in_doubt:
        rows, doubts = _settle_signs(rows, types, hints)
        queries += doubts
    start, end = _period(about)
    if not rows and not end:  # a balance alone, which speaks for its own day
        end = shared.calendar_day(account.ledger.get("DTASOF", ""))
    closing = _closing(account, rows, currency)
    return Statement(
        route="ofx",
        layout="ofx card" if account.is_card else "ofx",
        queries=tuple(queries),
        open_to_hints=in_doubt,
        rows=shared.oldest_first(rows),
        excluded=tuple(Excluded(line, "pending") for line, fields in account.entries if _is_pending(fields)),
        account=_account_number(about),
        currency=currency,
        period_start=start,
        period_end=end,
        # Some issuers write a card's debt as positive, and nothing in the file tells that from a credit.
        closing_minor=None if in_doubt or (account.is_card and (closing or 0) > 0) else closing,
    )


def _is_pending(fields: Fields) -> bool:
    return fields["ENTRY"] == "STMTTRNP" or fields.get("TRNTYPE", "").upper() == "HOLD"


def _row(line: int, fields: Fields, currency: str | None) -> Row:
    payee = fields.get("EXTDNAME") or fields.get("NAME", "")
    cheque = fields.get("CHECKNUM", "")
    description = shared.describe(payee, fields.get("MEMO", ""), cheque if cheque.strip("0") else "")
    return Row(
        line,
        shared.calendar_day(fields.get("DTPOSTED", "")),
        description or fields.get("TRNTYPE", ""),
        shared.minor_units(fields.get("TRNAMT", ""), currency),
        payee=payee,
        bank_id=fields.get("FITID", ""),
    )


def _account_number(about: Fields) -> str | None:
    bank, number = about.get("BANKID", ""), about.get("ACCTID", "")
    return (number if bank in number else f"{bank} {number}") if number else None


def _period(about: Fields) -> tuple[dt.date | None, dt.date | None]:
    start, end = about.get("DTSTART", ""), about.get("DTEND", "")
    if start == end:  # some banks put the time of the download in both
        return None, None
    return shared.calendar_day(start), shared.calendar_day(end)


def _closing(account: _Account, rows: list[Row], currency: str | None) -> int | None:
    """LEDGERBAL is often the balance at the download. It closes the list only if nothing can lie between."""
    struck, ended = account.ledger.get("DTASOF", ""), account.about.get("DTEND", "")
    day, end = shared.calendar_day(struck), shared.calendar_day(ended)
    last = max((row.date for row in rows if row.date), default=None)
    if end and day == end != last and ended[8:14] == "000000" < struck[8:14]:
        return None  # the list stops at the midnight before
    latest = max(filter(None, [last, end]), default=day)
    if day is None or latest is None or not (last or day) <= day <= latest:
        return None
    return shared.minor_units(account.ledger.get("BALAMT", ""), currency)


def _signs_in_doubt(rows: list[Row], types: list[str], *, is_card: bool) -> bool:
    """Whether the amounts seem signed from the bank's side. The odd reversal is no sign of that."""
    signed = [(kind, row.amount_minor > 0) for row, kind in zip(rows, types, strict=True) if row.amount_minor]
    spending = [positive for kind, positive in signed if kind in _PAID_OUT]
    if spending:
        return sum(spending) * 2 >= len(spending)
    income = [positive for kind, positive in signed if kind in _PAID_IN]
    # A card that shows nothing but credits, several of them, has had its types made from its signs.
    return sum(income) * 2 < len(income) or (is_card and len(signed) >= 3 and all(p for _, p in signed))


def _settle_signs(rows: list[Row], types: list[str], hints: Hints) -> tuple[list[Row], list[Query]]:
    unsigned = all((row.amount_minor or 0) >= 0 for row in rows)
    if unsigned and _PAID_IN.intersection(types) and _PAID_OUT.intersection(types):
        message = (
            "no amount has a sign, so each row's type has been taken to say which way it went. "
            "Check them against the bank's statement, and accept them if they are right."
        )
        typed = [_negated(row) if kind in _PAID_OUT else row for row, kind in zip(rows, types, strict=True)]
        return typed, [Query("unsigned-amounts", message, Status.REVIEW, "V5")]
    if hints.spending:
        return list(map(_negated, rows)) if hints.spending == "positive" else rows, []
    message = (
        "spending seems to be written as positive. Say whether it is positive or negative in this account."
    )
    return rows, [Query("sign", message, Status.REVIEW, "V5")]


def _negated(row: Row) -> Row:
    return row._replace(amount_minor=row.amount_minor and -row.amount_minor)


def _corrections(booked: list[tuple[int, Fields]]) -> list[Query]:
    message = (
        "the bank says that this row replaces or deletes an earlier one, which may be in the books. "
        "Send a fresh export of the whole period, or correct the rows."
    )
    return [
        Query("bank-correction", message, Status.REVIEW, place=Place(line))
        for line, fields in booked
        if fields.get("CORRECTFITID", "") not in ("", fields.get("FITID"))
        or fields.get("CORRECTACTION", "").upper() == "DELETE"
    ]
