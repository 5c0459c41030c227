"""ISO 20022 CAMT.053, every version: a row for each booked entry, even one that sums a batch."""

import datetime as dt
import re
from typing import NamedTuple

from ingest_pipeline.extraction.statement import bank_messages as shared
from ingest_pipeline.model.extraction import Excluded, Hints
from ingest_pipeline.model.query import Query, Status
from ingest_pipeline.model.statement import Row, Statement
from ingest_pipeline.reading import xml
from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.source import Source
from ingest_pipeline.reading.xml import Element

_NOT_BOOKED = {"PDNG": "pending", "INFO": "for information", "FUTR": "future"}
_SIGNS = {"CRDT": 1, "DBIT": -1}
_NOTES = ("{*}Ustrd", "{*}Ref", "{*}AddtlTxInf", "{*}AddtlNtryInf")
_DECLARATION = re.compile(r"<\?xml[^<>]*>")


class _Balance(NamedTuple):
    code: str
    day: dt.date | None
    minor: int | None
    line: int
    is_interim: bool  # where one page of a long statement hands over to the next


def read(source: Source, _: Hints) -> list[Statement]:
    # The text is decoded already, and banks put blank lines before the declaration.
    root = xml.parse(_DECLARATION.sub("", source.text(), 1).encode())
    statements = [_statement(element) for element in root.iter("{*}Stmt")]
    if not statements:
        message = "this is an interim report or a notice, with no statement in it. Send the bank's CAMT.053."
        raise Unreadable("no-statement", message)
    return statements


def _find(element: Element, path: str) -> Element | None:
    return element.find("{*}" + path.replace("/", "/{*}"))


def _text(element: Element | None) -> str:
    """A value, whether it stands in the element itself or, as in later versions, inside a choice."""
    while element is not None and len(element):
        element = element[0]
    return "" if element is None else (element.text or "").strip()


def _parts(element: Element) -> dict[str, Element]:
    return {child.tag.rpartition("}")[2]: child for child in element}


def _currency(amount: Element | None) -> str:
    return "" if amount is None else amount.get("Ccy", "").strip().upper()


def _signed(parts: dict[str, Element], currency: str | None) -> int | None:
    """CdtDbtInd is the way the money went, in a reversal too."""
    minor = shared.minor_units(_text(parts.get("Amt")), currency)
    sign = _SIGNS.get(_text(parts.get("CdtDbtInd")).upper())
    if minor is None or sign is None or (minor < 0 < sign):
        return None
    return sign * abs(minor)


def _statement(element: Element) -> Statement:
    amounts = (_find(element, path) for path in ("Bal/Amt", "Ntry/Amt"))
    stated = _text(_find(element, "Acct/Ccy")).upper()
    currency = next((code for code in (stated, *map(_currency, amounts)) if code not in ("", "XXX")), None)
    rows, excluded, priced = [], [], []
    for entry in element.iterchildren("{*}Ntry"):
        parts, line = _parts(entry), xml.line_of(entry)
        if reason := _NOT_BOOKED.get(_text(parts.get("Sts")).upper()):
            excluded.append(Excluded(line, reason))
        else:
            rows.append(_row(entry, parts, currency))
            priced.append((line, _currency(parts.get("Amt")).replace("XXX", "")))
    balances = [_balance(balance, currency) for balance in element.iterchildren("{*}Bal")]
    opening, closing = _ends(balances)
    queries = shared.foreign_rows(priced, currency)
    queries += [shared.unread_balance(end.line) for end in (opening, closing) if end and end.minor is None]
    if closing and closing.is_interim:
        message = "this is one page of a longer statement. Accept it once you have sent the pages after it."
        queries.append(Query("missing-page", message, Status.REVIEW))
    start, end = shared.between_balances(
        opening.day if opening else None, closing.day if closing else None, rows
    )
    paid_in, paid_out = (
        # Whether a bank's totals count what is not booked is not known.
        None if excluded else shared.minor_units(_text(_find(element, f"TxsSummry/{total}/Sum")), currency)
        for total in ("TtlCdtNtries", "TtlDbtNtries")
    )
    return Statement(
        route="camt053",
        layout="camt053",
        queries=tuple(queries),
        rows=shared.oldest_first(rows),
        excluded=tuple(excluded),
        account=_text(_find(element, "Acct/Id")) or None,
        currency=currency,
        period_start=shared.calendar_day(_text(_find(element, "FrToDt/FrDtTm"))) or start,
        period_end=shared.calendar_day(_text(_find(element, "FrToDt/ToDtTm"))) or end,
        opening_minor=opening.minor if opening else None,
        closing_minor=closing.minor if closing else None,
        total_in_minor=paid_in,
        total_out_minor=paid_out and -abs(paid_out),
    )


def _row(entry: Element, parts: dict[str, Element], currency: str | None) -> Row:
    minor = _signed(parts, currency)
    # A reversal names the parties as the payment that it undoes did.
    is_reversal = _text(parts.get("RvslInd")).lower() in ("true", "1")
    other_party = "{*}Cdtr" if ((minor or 0) < 0) != is_reversal else "{*}Dbtr"
    names = {_text(name) for party in entry.iter(other_party) for name in party.iter("{*}Nm")}
    payee = names.pop() if len(names) == 1 else ""
    notes = [note.text or "" for note in entry.iter(*_NOTES)][:20]  # a batch can have thousands
    return Row(
        xml.line_of(entry),
        shared.calendar_day(_text(parts.get("BookgDt", parts.get("ValDt")))),
        shared.describe(payee, *notes),
        minor,
        payee=payee,
        bank_id=_text(parts.get("AcctSvcrRef")) or _text(parts.get("NtryRef")),
    )


def _balance(element: Element, currency: str | None) -> _Balance:
    parts = _parts(element)
    return _Balance(
        _text(parts.get("Tp")).upper(),
        shared.calendar_day(_text(parts.get("Dt"))),
        _signed(parts, currency),
        xml.line_of(element),
        _text(_find(element, "Tp/SubTp")) == "INTM",
    )


def _ends(balances: list[_Balance]) -> tuple[_Balance | None, _Balance | None]:
    """The first booked opening balance and the last booked closing one. Available balances prove nothing."""
    dated = sorted(balances, key=lambda balance: balance.day or dt.date.min)
    openings = [balance for code in ("OPBD", "PRCD") for balance in dated if balance.code == code]
    closings = [balance for balance in dated if balance.code == "CLBD"]
    return next(iter(openings), None), next(reversed(closings), None)
