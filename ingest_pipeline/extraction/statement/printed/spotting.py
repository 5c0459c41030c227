"""Spots figures, dates and labels in a line of print. They stay text: the interpreter reads them."""

import re
from functools import cache, lru_cache

from ingest_pipeline.extraction.amounts import UNIT
from ingest_pipeline.extraction.dates import is_date
from ingest_pipeline.extraction.statement.notes import label_of
from ingest_pipeline.extraction.statement.vocabulary import meaning, plain, section, words_in

_SIGN = "[-+−–]"
_NUMBER = (
    r"(?:\d{1,3}(?:[,.'’]\d{2,3})+|\d*)[.,]\d ?\d|\d{1,3}(?: \d{3})+,\d\d|(?<![^\t])\d{1,3}(?: \d{3})+\.\d\d"
)
# Some fonts give [ for a pound sign.
_FIGURE = re.compile(
    rf"(?<![^ \t:=])(?P<body>(?:{_SIGN} ?)?\(?(?:(?:{UNIT}|\[) ?)?{_SIGN}?\(?(?:{_NUMBER})\)?)"
    rf"(?: ?(?:{UNIT})(?! ?-?\d))?(?:{_SIGN}| {_SIGN}(?![^\t]))?"
    r"(?: ?(?:CR|DR|OD|Cr|Dr|cr|dr)\.?|[ \t]?(?:CR|DR|OD|DB|Cr|Dr|D|C)(?![^\t]))?(?![^ \t])"
)
_PENCE = re.compile(r"[.,]\d ?\d")

_DAY, _NAME = r"\d\d?(?i:st|nd|rd|th|er)?", r"[^\W\d_]{3,10}\.?"
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAMED = rf"(?:{_DAY}\.?[ \t/-]?{_NAME}|{_NAME}[ \t-]?{_DAY})"
_YEAR = r"(?:,?[ /'-]?(?:19|20)\d\d|[ /'-]?\d\d)"
_NUMERIC = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d \d\d (?:20)?\d\d"
_DATE = re.compile(
    rf"{_WEEKDAY}(?P<date>{_NUMERIC}|\d\d?[-/.]\d\d?\.?|(?P<yearless>{_NAMED})(?P<year>{_YEAR})?)"
    r"(?:,? \d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?)?[*,.]?(?![^ \t])"
)
DATE_IN_TEXT = rf"(?<![\w/.])(?:{_NUMERIC}|\d\d?/\d\d?|{_NAMED}{_YEAR}?)(?![\w/]|[.,]\d)"
_CLIPPED = re.compile(r"\d\d/\d\d/20\d")  # its last digit has wrapped to the next line
_NOISE = re.compile(r"^(?:\d+ )*(?:your |the )?|(?: (?:\d+|on|at|as at|as of|dated))+$")
_LABEL_WORD = re.compile(r"bal|forw|fwd|tot|saldo|solde|[bc]/f|trag|turnover|limit|summe")


def figures_in(text: str) -> list[re.Match[str]]:
    """Amounts with their pence, signs and marks. The group `body` leaves out what hangs after the column."""
    found: list[re.Match[str]] = []
    done = 0
    for pence in _PENCE.finditer(text):
        if pence.start() >= done:
            start = max(text.rfind("\t", 0, pence.start()), done, pence.start() - 30)
            if figure := _FIGURE.search(text, start):
                found.append(figure)
                done = figure.end()
    return found


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text) is not None


def tidy_figure(text: str) -> str:
    text = text.replace("\t", " ").replace("[", "£")
    return re.sub(r"(?<=[.,]\d) (?=\d)", "", text) if " " in text else text


def date_at(text: str, start: int) -> re.Match[str] | None:
    found = _DATE.match(text, start)
    return found if found and tidy_date(found["date"]) else None


@lru_cache(maxsize=4096)
def tidy_date(text: str) -> str:
    """The date in a spelling that the interpreter reads, or nothing if it is not one."""
    text = re.sub(r"^(\d\d?)[-.](\d\d?)\.?$", r"\1/\2", text.replace("\t", " "))
    return text if is_date(text) or _CLIPPED.fullmatch(text) or _is_day_too_many(text) else ""


def _is_day_too_many(text: str) -> bool:
    """31 June is a date, though a wrong one."""
    return is_date(re.sub(r"^(?:29|3[01])(?!\d)", "28", text))


def has_part_of_date(text: str) -> bool:
    """A digit or the name of a month, one of which nearly every misread date keeps."""
    return any(map(str.isdigit, text)) or any(is_date(f"1 {word}") for word in re.findall(r"\w{3,}", text))


def dates_in(text: str) -> list[str]:
    found, start = [], 0
    while match := _compiled_date().search(text, start):
        is_one = bool(tidy_date(match[0]))
        found += [match[0]] * is_one
        start = match.end() if is_one else match.start() + 1
    return found


@cache
def _compiled_date() -> re.Pattern[str]:
    return re.compile(DATE_IN_TEXT)


@cache
def _unspaced() -> dict[str, str]:
    listed = (words for name in ("columns", "labels", "page_labels") for words in section(name).values())
    return {word.replace(" ", ""): word for words in listed for word in words_in(words) if "*" not in word}


def respaced(name: str) -> str:
    """A known heading or label whose letters were spaced out, or run together, as it should be written."""
    return _unspaced().get(name.replace(" ", ""), name)


def may_be_label(text: str) -> bool:
    """A quick test, for the labels that stand among a table's rows."""
    return _LABEL_WORD.search(text.replace(" ", "").lower()) is not None


@lru_cache(maxsize=4096)
def page_label(text: str) -> str | None:
    """The kind of label that the whole text is: a key of [page_labels] or [labels] in words.toml."""
    for day in dates_in(text):
        text = text.replace(day, " ")
    latin = re.sub(rf"[^\x00-\u024f’]|\b(?:in )?(?:{UNIT})\b|\(\W*\)", " ", text)
    name = respaced(_NOISE.sub("", plain(latin)))
    return meaning(name, "page_labels") or label_of(name) if name else None
