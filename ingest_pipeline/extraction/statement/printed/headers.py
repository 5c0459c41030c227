"""Finds a table's line of headings, which may be stacked, spaced out, or printed twice side by side."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ingest_pipeline.extraction.statement.headings import DATE_ROLES, MOVEMENT_ROLES, heading_name, roles_of
from ingest_pipeline.extraction.statement.printed.spotting import figures_in, is_figure, respaced
from ingest_pipeline.extraction.statement.vocabulary import fits, section, words_in
from ingest_pipeline.model.page import Word
from ingest_pipeline.reading.layout import TextLine, joined, overlap

FIGURE_ROLES = (*MOVEMENT_ROLES, "balance")

_TABLE_ROLES = (*DATE_ROLES, *FIGURE_ROLES, "description", "payee", "type", "bank_id")
_OTHER_SIDE = {"money_in": "money_out", "money_out": "money_in"}
_MOST_WORDS = 7
_STACKED = 1.75  # the furthest apart that two lines of one heading stand, in heights of the text
# "Date Description" is two headings, but "Payment Type" is one.
_MAY_FOLLOW = {
    **dict.fromkeys(DATE_ROLES, (*DATE_ROLES, "description", "type", "amount")),
    "description": ("money_in", "money_out"),
    "amount": ("description", "balance"),
    "money_in": ("money_out", "balance"),
    "money_out": ("money_in", "balance"),
}
_HINT = re.compile("dat|desc|d[eé]tail|fecha|buch|post|trans|partic|narr|omsch|libel")
_WORD = re.compile(r"[^ .]+\.?")


class Heading(NamedTuple):
    role: str  # "text" for a column that holds neither dates nor the account's money
    box: Word


class Header(NamedTuple):
    panels: list[list[Heading]]  # more than one where the table is printed two-up
    first: int  # its lines on the page
    last: int


@lru_cache(maxsize=4096)
def _role(text: str) -> tuple[str, bool]:
    """A heading's role, and whether it is listed word for word."""
    name = respaced(heading_name(re.sub(r"[^\x00-\u024f£€]", " ", text)))
    if not name or len(name.split()) > _MOST_WORDS or re.search(r"\d\d|^statement", name):
        return "", False
    role = next(iter(roles_of(name)), "")
    if not role and fits(name, section("headings")["cheque"]):
        return "bank_id", False
    return role, bool(role) and name in words_in(section("columns")[role])


def _split(phrase: Word) -> list[Word]:
    """Headings set so close that they read as one phrase."""
    if _role(phrase.text)[1] or len(phrase.text) > 60:
        return [phrase]
    letter = (phrase.right - phrase.left) / len(phrase.text)
    for word in reversed(list(_WORD.finditer(phrase.text))[:-1]):
        cut = word.end()
        if _role(phrase.text[:cut])[1]:
            rest = _split(
                phrase._replace(text=phrase.text[cut:].strip(), left=phrase.left + (cut + 1) * letter)
            )
            role, is_listed = _role(rest[0].text)
            if is_listed and role in _MAY_FOLLOW.get(_role(phrase.text[:cut])[0], ()):
                return [phrase._replace(text=phrase.text[:cut], right=phrase.left + cut * letter), *rest]
    return [phrase]


def _phrases(line: TextLine) -> list[Word]:
    """Those that might be headings: a figure and its label belong to a panel beside the table."""
    phrases = line.phrases()
    labels = {one for one, after in pairwise(phrases) if is_figure(after.text)}
    return [part for p in phrases if p not in labels and not figures_in(p.text) for part in _split(p)]


def header_at(lines: Sequence[TextLine], index: int) -> Header | None:
    line = lines[index]
    if line.text[0].isdigit() or not _may_head(line.text):
        return None
    stacks = [[phrase] for phrase in _phrases(line)]
    base = [stack[0] for stack in stacks]
    roles = {_role(phrase.text)[0] for phrase in base}
    if not roles & {*DATE_ROLES, "description"}:
        return None
    first, last = (_stack(lines, index, step, base, stacks) for step in (-1, 1))
    headings = _trimmed(sorted((_named(stack, base) for stack in stacks), key=lambda each: each.box.left))
    found = [heading.role for heading in headings]
    money = {*found} & {*FIGURE_ROLES}
    if not (money and {*found} & {*DATE_ROLES}) and not (len(money) > 1 and "description" in found):
        return None
    return Header([_settled(panel) for panel in _panels(headings)], first, last)


def _trimmed(headings: list[Heading]) -> list[Heading]:
    """Without the words of a panel beside the table, though one of them may be "Charges"."""
    known = [place for place, heading in enumerate(headings) if heading.role in _TABLE_ROLES]
    if not known:
        return []
    *before, last = (headings[place].role for place in known)
    if last in _OTHER_SIDE:
        has_partner = _OTHER_SIDE[last] in before
        if last in before if has_partner else {"amount", "balance"} & {*before}:
            return _trimmed(headings[: known[-1]])
    return headings[known[0] : known[-1] + 1]


def _may_head(text: str) -> bool:
    """A quick test, which nearly every other line fails."""
    letters = text.replace(" ", "").lower()
    return ("\t" in text or letters.startswith("date")) and _HINT.search(letters) is not None


def _stack(
    lines: Sequence[TextLine], index: int, step: int, base: list[Word], stacks: list[list[Word]]
) -> int:
    """Adds the lines above or below to the headings that they are part of, and returns the furthest."""
    reached = index
    for at in (index + step, index + 2 * step):
        if not 0 <= at < len(lines):
            break
        line = lines[at]
        if abs(line.middle - lines[at - step].middle) > _STACKED * lines[index].height:
            break
        within = line.text[line.offset_at(base[0].left) : line.offset_at(base[-1].right + line.height)]
        if re.search(r"\d", within):
            break
        phrases = [p for p in _phrases(line) if sum(overlap(p, heading) > 0 for heading in base) < 2]
        for phrase in phrases:
            stack = next((stack for stack in stacks if overlap(stack[0], phrase) > 0), None)
            if stack is not None:
                stack.append(phrase)
            elif len(phrases) > 1 or phrase.left > base[0].left:
                stacks.append(stack := [phrase])
            whole = joined(sorted(stack or [phrase], key=lambda word: word.top)).text
            if stack and _role(whole)[0] in (*DATE_ROLES, *FIGURE_ROLES):
                reached = at
    return reached


def _named(stack: list[Word], base: list[Word]) -> Heading:
    """The longest run of the stacked phrases that is a listed heading or, failing that, fits one."""
    down = sorted(stack, key=lambda word: word.top)
    own = down.index(stack[0])
    runs = [joined(down[start:end]) for start in range(own + 1) for end in range(own + 1, len(down) + 1)]
    never = {*words_in(section("headings")["never"])} - {"type", "number", "no", "account", "card", "name"}
    if len(down) > 1 and _role(stack[0].text)[0] in FIGURE_ROLES and down[0].text.lower() in never:
        return Heading("text", joined(down))
    best = max(runs, key=lambda run: (_role(run.text)[1], bool(_role(run.text)[0]), len(run.text)))
    role, is_listed = _role(best.text)
    return Heading(role if stack[0] in base or is_listed or len(stack) > 1 else "", best)


def _panels(headings: list[Heading]) -> list[list[Heading]]:
    roles = [heading.role for heading in headings]
    ends = [place + 1 for place, role in enumerate(roles) if role in FIGURE_ROLES]
    panels = [headings[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    is_repeated = len(panels) > 1 and all(any(h.role in DATE_ROLES for h in panel) for panel in panels)
    return panels if is_repeated else [headings]


def _settled(headings: list[Heading]) -> list[Heading]:
    """Each role once, and what a heading means beside the others."""
    roles = [heading.role if heading.role in (*DATE_ROLES, *FIGURE_ROLES) else "text" for heading in headings]
    names = [heading_name(heading.box.text) for heading in headings]
    if roles.count("money_out") == 2 and "money_in" not in roles:  # a card's purchases and payments
        roles = [
            "money_in" if name.startswith("payment") else r for r, name in zip(roles, names, strict=True)
        ]
    if {"money_in", "money_out"} <= {*roles} and "amount" in roles:
        is_last = roles.index("amount") > max(roles.index("money_in"), roles.index("money_out"))
        roles[roles.index("amount")] = "balance" if is_last and "balance" not in roles else "text"
    for place, role in enumerate(roles):
        if role == "amount" and role in roles[place + 1 :]:  # the foreign amount comes first
            roles[place] = "text"
        elif role != "text" and role in roles[:place]:
            roles[place] = "other_date" if role in DATE_ROLES and "other_date" not in roles else "text"
    return [Heading(role, heading.box) for role, heading in zip(roles, headings, strict=True)]
