"""Words into lines and phrases, by where they stand and never by the order in which they were drawn."""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import itemgetter, sub

from ingest_pipeline.model.page import Word

# Distances are in heights of the text.
_SAME_LINE = 0.42
_SAME_PHRASE = 0.75
_MOST_LAYERS = 3
_WIDEST_SPACE = 1.45  # in characters, for a typewriter's face

# Leaders, rules and spaces, which part words and say nothing.
_FILLER = re.compile(r"\s+|[.·…_]{3,}|[|¦]")
_LEFT = itemgetter(1)
_MARKS = frozenset(".,'`‘’\"~_;·")
_PHRASE = re.compile(r"[^\t ](?:[^\t]*[^\t ])?")


class TextLine:
    """One line of a page. In `text`, a space parts words and a tab parts phrases."""

    __slots__ = ("_starts", "bottom", "height", "is_overprinted", "middle", "text", "top", "words")

    def __init__(self, words: list[Word]) -> None:
        words.sort(key=_LEFT)
        texts, lefts, tops, rights, bottoms = zip(*words, strict=True)
        centre = len(words) // 2
        self.words = words
        self.top: float = sorted(tops)[(len(words) - 1) // 2]
        self.bottom: float = sorted(bottoms)[centre]
        self.height = max(self.bottom - self.top, 1.0)
        self.middle = (self.top + self.bottom) / 2
        self._starts = [0, *accumulate([len(text) + 1 for text in texts])]
        letter = (sum(rights) - sum(lefts)) / (self._starts[-1] - len(words))
        space = max(_SAME_PHRASE * self.height, _WIDEST_SPACE * letter)
        gaps = list(map(sub, lefts[1:], rights))
        self.is_overprinted = bool(gaps) and min(gaps) < -letter
        spaced = [("\t" if gap > space else " ") + text for text, gap in zip(texts[1:], gaps, strict=True)]
        self.text: str = texts[0] + "".join(spaced)

    def piece(self, start: int, end: int) -> Word:
        """A stretch of `text`, with its box."""
        starts, words = self._starts, self.words
        first = bisect_right(starts, start) - 1
        last = bisect_right(starts, end - 1, first) - 1
        left = words[first][1] if start == starts[first] else self._inside(first, start)
        right = words[last][3] if end + 1 >= starts[last + 1] else self._inside(last, end)
        return Word._make((self.text[start:end], left, self.top, right, self.bottom))

    def phrases(self, start: int = 0, end: int = sys.maxsize) -> list[Word]:
        return [self.piece(*phrase.span()) for phrase in _PHRASE.finditer(self.text, start, end)]

    def offset_at(self, x: float) -> int:
        """Where in `text` the first word that reaches past `x` starts."""
        for word, start in zip(self.words, self._starts, strict=False):
            if word.right > x:
                return start
        return len(self.text)

    def _inside(self, index: int, offset: int) -> float:
        word = self.words[index]
        return word.left + (word.right - word.left) * (offset - self._starts[index]) / len(word.text)


def lines_of(words: Sequence[Word]) -> list[TextLine]:
    """The lines from top to bottom, without leaders, rules or specks."""
    kept = [word for word in _parted(words) if word[0] and word[0] not in _MARKS]
    if not kept:
        return []
    reach = 2 * _SAME_LINE * sorted([word[4] - word[2] for word in kept])[len(kept) // 2]
    kept.sort(key=lambda word: word[2] + word[4])
    lines: list[list[Word]] = []
    line: list[Word] = []
    total = 0.0
    for word in kept:
        level = word[2] + word[4]
        if not line or level - total / len(line) > reach:
            line, total = [], 0.0
            lines.append(line)
        line.append(word)
        total += level
    return [each for line in lines for each in _unpicked(TextLine(line))]


def _unpicked(line: TextLine) -> list[TextLine]:
    """Two lines printed over each other, such as a footer over a row, differ in their type."""
    if not line.is_overprinted:
        return [line]
    layers: dict[tuple[int, int], list[Word]] = {}
    for word in dict.fromkeys(line.words):
        layers.setdefault((round(word.top), round(word.bottom)), []).append(word)
    return [TextLine(words) for words in layers.values()] if len(layers) <= _MOST_LAYERS else [line]


def _parted(words: Sequence[Word]) -> Iterable[Word]:
    if not _FILLER.search("\0".join([word[0] for word in words])):
        return words
    return (part for word in words for part in _parts(word))


def _parts(word: Word) -> Iterator[Word]:
    start, letter = 0, (word.right - word.left) / max(len(word.text), 1)
    for end, after in [*(filler.span() for filler in _FILLER.finditer(word.text)), (len(word.text), 0)]:
        yield Word(
            word.text[start:end], word.left + start * letter, word.top, word.left + end * letter, word.bottom
        )
        start = after


def joined(words: Sequence[Word]) -> Word:
    """The texts in the order given, in one box."""
    texts, lefts, tops, rights, bottoms = zip(*words, strict=True)
    return Word(" ".join(texts), min(lefts), min(tops), max(rights), max(bottoms))


def overlap(one: Word, other: Word) -> float:
    """The width that two boxes share. Negative for the gap between them."""
    return min(one.right, other.right) - max(one.left, other.left)
