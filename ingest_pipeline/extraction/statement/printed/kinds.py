"""Whether pages are a bank's or a card's statement at all. A supplier's statement adds up just as well."""

import re
from collections.abc import Sequence
from typing import Literal

from ingest_pipeline.extraction.statement.headings import heading_name
from ingest_pipeline.extraction.statement.printed.entries import Entry
from ingest_pipeline.extraction.statement.printed.parts import Part
from ingest_pipeline.extraction.statement.printed.summary import balances_of
from ingest_pipeline.extraction.statement.vocabulary import fits, phrase, plain, section

Kind = Literal["bank", "card", "unsure"]

_LONGEST_TERM = 8  # words; small print mentions everything
_SAMPLE_ROWS = 200
_SAMPLE_NOTES = 400
_LISTS = ("card_terms", "card_hints", "bank_terms", "bank_proof", "statement_titles", "trade_terms")


def kind_of(part: Part, entries: Sequence[Entry], before: Kind | None) -> Kind | None:
    """`before` is the kind of the statement before it in the file."""
    said = _said(part)
    frames = [run.frame for run in part.runs]
    headings = {heading_name(box.text) for frame in frames[:5] for box in frame.money.values()}
    has_bank_headings = any(fits(name, section("phrases")["bank_headings"]) for name in headings)
    is_card = _is_card(part, said)
    is_bank = has_bank_headings or bool(said["bank_proof"])
    rows = [plain(entry.description) for entry in entries[:_SAMPLE_ROWS] if not entry.is_balance]
    is_billed = 3 * sum(re.match(phrase("trade_rows"), row) is not None for row in rows) > len(rows)
    is_trade = bool(said["trade_terms"] or said["ageing"])
    if (is_billed and is_trade) or ((is_billed or is_trade) and not (is_bank or is_card)):
        return None
    has_balances = _has_ends(part) or any("balance" in frame.roles for frame in frames)
    is_titled = is_bank or bool(said["statement_titles"] or said["card_terms"] or before)
    has_table = bool(rows) and any(frame.is_named for frame in frames)
    if not (
        (has_balances or is_titled) if has_table else (has_balances and (is_titled or said["bank_terms"]))
    ):
        return None
    is_bank |= bool(said["statement_titles"] and said["bank_terms"])
    return "card" if is_card else "bank" if is_bank and not part.facts("card") else before or "unsure"


def _said(part: Part) -> dict[str, set[str]]:
    """The words of each list that stand in a short phrase."""
    texts = {piece.text for note in part.notes[:_SAMPLE_NOTES] for piece in note.phrases}
    names = [plain(text) for text in texts if len(text.split()) <= _LONGEST_TERM]
    together = " _ ".join(names)
    said = {name: set(re.findall(phrase(name), together)) for name in _LISTS}
    return {**said, "ageing": {name for name in names if fits(name, section("phrases")["ageing"])}}


def _is_card(part: Part, said: dict[str, set[str]]) -> bool:
    hints = len(said["card_hints"]) + bool(part.facts("card"))
    has_limit = "credit limit" in said["card_hints"]
    has_balances = any("balance" in run.frame.roles for run in part.runs)
    # A bank advertises its cards, and a card names a sort code to pay into.
    if part.facts("sort_code") and (not hints or (has_balances and not has_limit)):
        return False
    if said["bank_proof"] and not (has_limit or part.facts("card")):
        return False
    is_hinted = hints > 2 or bool(part.facts("card") and has_limit)
    return bool(said["card_terms"]) or (is_hinted and not said["trade_terms"] and not said["bank_proof"])


def _has_ends(part: Part) -> bool:
    labels = {mark.label for mark in part.marks} | {fact.kind for fact in balances_of(part)}
    return bool(labels & {"opening", "carried"} and labels & {"closing", "carried"})
