"""Chooses, from all that a statement says of itself, what the interpreter is told."""

import re
from collections.abc import Iterator, Sequence

from ingest_pipeline.extraction.amounts import (
    CURRENCY_NAME,
    MARKS,
    amount_parser,
    currency_in,
    distinct_units,
    units_in,
)
from ingest_pipeline.extraction.statement.printed.facts import Fact
from ingest_pipeline.extraction.statement.printed.parts import Part

_TOTALS = {"total_in": "money_in", "total_out": "money_out"}
# A name counts only as a whole phrase: "Euro" also starts the names of firms and of other products.
_NAMED = rf"(?:{CURRENCY_NAME})(?: (?:business|current|currency|savings))*"
_NAMES_CURRENCY = re.compile(
    rf"(?:^|\t)(?:(?:account )?currency[: \t]+(?:{CURRENCY_NAME}|[$¥])"
    rf"|{_NAMED}(?: account)? statement)(?:\t|$)|^{_NAMED} account$",
    re.IGNORECASE,
)


def size_of(text: str) -> int:
    """Good only for comparing one printed figure with another."""
    return abs(next(filter(None, (amount_parser(mark)(text) for mark in MARKS)), 0))


def account_of(part: Part, is_card: bool) -> str | None:
    """The last number named above the rows: a file's first page may list other accounts."""

    def named(kind: str) -> str | None:
        found = part.head.facts(kind)
        on_last_page = [fact for fact in found if fact.page == found[-1].page]
        return next((fact.text for fact in (*on_last_page, *part.facts(kind))), None)

    code, number = named("sort_code"), named("number")
    if is_card:
        return named("card") or number
    return f"{code} {number}" if code and number else named("iban") or number


def period_of(part: Part) -> tuple[str, str] | None:
    first_page = part.runs[0].lines[0].page if part.runs else part.pages[-1]
    if stated := [fact for fact in part.facts("period") if fact.page <= first_page]:
        return stated[0].text, stated[0].day
    starts, ends = part.facts("start"), part.facts("end")
    if starts and ends:
        return starts[0].text, ends[0].text
    days = [fact.day for fact in balances_of(part) if re.search(r"\d{4}", fact.day)]
    return (days[0], days[-1]) if len(set(days)) == 2 else None


def currency_of(part: Part) -> str | None:
    """From the headings, the stated balances, or a line that names it. Failing a code, a sign such as $."""
    headings = [box.text for run in part.runs[:1] for box in run.frame.money.values()]
    lines = (" ".join(phrase.text for phrase in note.phrases) for note in part.notes)
    named = [
        line
        for line in lines
        if re.search(r"(?i)\bcurrency\b(?! \w+ \w)|^\w{3} (\w+ )?(statement|account)", line)
    ]
    stated = [fact.text for fact in part.facts("opening", "closing", "total_in", "total_out")]
    sources = (headings, stated, [line for line in named if len(line) < 60][-1:])
    if code := next(filter(None, (currency_in(" ".join(texts)) for texts in sources)), None):
        return code
    phrased = ("\t".join(phrase.text for phrase in note.phrases) for note in part.head.notes)
    titles = [found[0] for line in phrased if (found := _NAMES_CURRENCY.search(line))]
    return next(iter(distinct_units(units_in(" | ".join([*headings, *stated, *titles[-1:]])))), None)


def balances_of(part: Part) -> list[Fact]:
    """The opening and closing balances of the summary. Two that are only dated are taken in their order."""
    found = []
    dated = list({fact.day: fact for fact in part.facts("balance") if fact.day}.values())
    # Above the first row, balances brought and carried forward are those of the whole statement.
    forwarded = {"opening": part.head.facts("brought"), "closing": part.head.facts("carried")}
    for kind, place in (("opening", 0), ("closing", 1)):
        stated = part.facts(kind) or [fact._replace(kind=kind) for fact in forwarded[kind]]
        beside = [fact for fact in stated if not fact.is_stacked]
        found += beside or stated[:1] or ([dated[place]._replace(kind=kind)] if len(dated) == 2 else [])
    return found


def amount_due(part: Part) -> str | None:
    """A card that names no closing balance may end its rows with the total owed."""
    labels = {fact.kind for fact in balances_of(part)} | {mark.label for mark in part.marks}
    due = [mark.cells.figures.get("amount") for mark in part.marks if mark.label == "due"]
    return due[-1] if due and "closing" not in labels else None


def totals_of(part: Part, is_card: bool) -> dict[str, str]:
    """The totals paid in and out, unless the statement shows that they cover only some of the rows."""
    stated: dict[str, dict[int, str]] = {kind: {} for kind in _TOTALS}
    for kind, text in _stated_totals(part, is_card):
        stated[kind][size_of(text)] = text
    # Beside the totals of its pages or sections, the greatest is that of the whole.
    totals = {kind: texts[max(texts)] for kind, texts in stated.items() if texts}
    is_split = any(len(texts) > 2 or _is_paged(part, texts) for texts in stated.values())
    ends = {fact.kind: size_of(fact.text) for fact in balances_of(part)}
    if len(totals) == len(ends) == 2:
        net = abs(size_of(totals["total_in"]) - size_of(totals["total_out"]))
        if net in (abs(ends["closing"] - ends["opening"]), ends["closing"] + ends["opening"]):
            return totals
    return {} if is_split or _has_other_sums(part) else totals


def _is_paged(part: Part, texts: dict[int, str]) -> bool:
    return len(texts) == 2 and not part.facts(*_TOTALS)


def _stated_totals(part: Part, is_card: bool) -> Iterator[tuple[str, str]]:
    kinds = {"payments": "total_in" if is_card else "total_out", **{kind: kind for kind in _TOTALS}}
    facts = part.facts(*kinds)
    totalled = {kinds[fact.kind] for fact in facts if fact.is_total}
    facts = [fact for fact in facts if fact.is_total or kinds[fact.kind] not in totalled]
    for fact in [fact for fact in facts if not fact.is_stacked] or facts:
        yield kinds[fact.kind], fact.text
    for label, cells in part.marks:
        if label in kinds and len(cells.figures) == 1:
            yield kinds[label], next(iter(cells.figures.values()))
        elif label in ("total", "turnover", *kinds):
            yield from (
                (kind, cells.figures[role]) for kind, role in _TOTALS.items() if role in cells.figures
            )


def _has_other_sums(part: Part) -> bool:
    """Whether fees, interest, cheques or the like are summed apart."""
    if any(mark.label == "part" for mark in part.marks):
        return True
    ends: Sequence[Fact] = [*part.facts("opening")[:1], *part.facts("closing")]
    return any(
        size_of(fact.text)
        for fact in part.facts("figure", "part")
        for end in ends[1:]
        if fact.page == ends[0].page == end.page and ends[0].top <= fact.top <= end.top
    )
