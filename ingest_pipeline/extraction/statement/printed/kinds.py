"""Whether pages are a bank's or a card's statement at all. A supplier's statement adds up just as well."""

import re
from collections.abc import Sequence
from typing import Literal

from ingest_pipeline.extraction.statement.headings import heading_name
from ingest_pipeline.extraction.statement.printed.entries import Entry
from ingest_pipeline.extraction.statement.printed.parts import Part
from ingest_pipeline.extraction.statement.vocabulary import fits, phrase, plain, section

Kind = Literal["bank", "card", "unsure"]

_LONGEST_TERM = 8  # words; small print mentions everything
_SAMPLE_ROWS = 200
_SAMPLE_NOTES = 400


def kind_of(part: Part, entries: Sequence[Entry]) -> Kind | None:
    texts = (piece.text for note in part.notes[:_SAMPLE_NOTES] for piece in note.phrases)
    terms = "\n|".join(plain(text) for text in texts if len(text.split()) <= _LONGEST_TERM).replace("|", "z ")
    said = {name: set(re.findall(phrase(name), terms)) for name in _TERMS}
    frames = [run.frame for run in part.runs]
    headings = {heading_name(box.text) for frame in frames[:5] for box in frame.money.values()}
    is_banks = any(fits(name, section("phrases")["bank_headings"]) for name in headings)
    has_number = bool(part.facts("card"))
    is_card = bool(said["card_terms"]) or (len(said["card_hints"]) + has_number > 2 and not said["trade_terms"])
    is_card &= not (part.facts("sort_code") and not has_number and not said["card_hints"])
    rows = [plain(entry.description) for entry in entries[:_SAMPLE_ROWS] if not entry.is_balance]
    billed = sum(re.match(phrase("trade_rows"), row) is not None for row in rows)
    if 4 * billed > len(rows) and (said["trade_terms"] or not is_banks):
        return None
    if said["trade_terms"] and not (is_banks or is_card or said["statement_titles"] - {"account statement", "account activity"}):
        return None
    labels = {fact.kind for fact in part.facts("opening", "closing", "brought", "carried")}
    labels |= {mark.label for mark in part.marks}
    has_ends = bool(labels & {"opening", "brought", "carried"} and labels & {"closing", "carried"})
    has_balances = has_ends or any("balance" in frame.roles for frame in frames)
    is_titled = bool(said["statement_titles"] or is_banks or said["card_terms"])
    if not rows or not any(frame.is_named for frame in frames):
        if not (has_balances and (is_titled or is_card or said["bank_terms"])):
            return None
    elif not (has_balances or is_titled):
        return None
    return "card" if is_card else "bank" if said["bank_terms"] or (is_banks and not has_number) else "unsure"


_TERMS = ("card_terms", "card_hints", "bank_terms", "statement_titles", "trade_terms")
