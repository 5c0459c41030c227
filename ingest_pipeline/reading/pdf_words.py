"""Characters with boxes to words. The gaps on the page decide where a word ends, not the file's spaces.

Boxes are rows of left, top, right and bottom. Every distance here is a share of the line's height.
"""

from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest_pipeline.model.page import Word

Array = NDArray[Any]

_SPACED_GAP = 0.05  # a space that takes less room than this is not seen
_BARE_GAP = 0.13  # a narrow font's space; no gap within a word is as wide
_MOST_OVERHANG = 0.5
_MOST_OVERHANG_BETWEEN_FIGURES = 0.15
_MOST_LETTER_SPACING = 0.6
_SAME_PLACE = 0.08
_TOUCHING = 0.03


def words_of(codes: Array, boxes: Array, follows_space: Array) -> list[Word]:
    """The characters are in the order that they were drawn, with the spaces taken out."""
    if not len(codes):
        return []
    starts = np.flatnonzero(np.append(True, _ends_word(codes, boxes, follows_space[1:])))
    text = codes.astype("<u4").tobytes().decode("utf-32-le", errors="replace")
    edges = [*starts.tolist(), len(codes)]
    texts = list(map(text.__getitem__, map(slice, edges, edges[1:])))
    return _mended(texts, _merged(boxes, starts), follows_space[starts])


def _merged(boxes: Array, starts: Array) -> Array:
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])


def _steps(boxes: Array) -> tuple[Array, Array, Array]:
    """From each box to the next: the gap between them, the move along, and the move up or down."""
    left, top, right, bottom = boxes.T
    heights, middles = bottom - top, (top + bottom) / 2
    height = np.maximum(np.maximum(heights[1:], heights[:-1]), 0.01)
    return (left[1:] - right[:-1]) / height, np.diff(left) / height, np.abs(np.diff(middles)) / height


def _ends_word(codes: Array, boxes: Array, is_spaced: Array) -> Array:
    gap, along, drop = _steps(boxes)
    is_figure = (codes >= ord("0")) & (codes <= ord("9"))
    overhang = np.where(is_figure[1:] & is_figure[:-1], _MOST_OVERHANG_BETWEEN_FIGURES, _MOST_OVERHANG)
    is_overprinted = (gap < -overhang) & (np.abs(along) > 1e-3)  # a ligature's letters share one box
    ends = (gap > np.where(is_spaced, _SPACED_GAP, _BARE_GAP)) | is_overprinted | (drop > 0.4)
    # Letter-spacing shows as a string of gaps, none wide, with one letter between each and the next.
    is_narrow = ends & (gap > 0) & (gap < 2.5 * _MOST_LETTER_SPACING) & (drop < _SAME_PLACE)
    if (is_narrow[1:] & is_narrow[:-1]).any():
        edges = np.flatnonzero(np.diff(is_narrow, prepend=False, append=False)).reshape(-1, 2)
        for start, end in edges[edges[:, 1] - edges[:, 0] > 1].tolist():
            is_letter_gap = gap[start:end] <= min(gap[start:end].min() + _SAME_PLACE, _MOST_LETTER_SPACING)
            is_whole = (start == 0 or ends[start - 1]) and ends[end : end + 1].all()
            is_unspaced = is_letter_gap.sum() > 1 and not is_spaced[start:end][is_letter_gap].any()
            if is_whole and (is_unspaced or is_letter_gap.sum() > 3):
                ends[start:end] = ~is_letter_gap
    return ends


def _mended(texts: list[str], boxes: Array, follows_space: Array) -> list[Word]:
    """Drop the second printing of fake bold, and join the pieces of a word that were drawn out of turn."""
    by_height = np.argsort(boxes[:, 3], kind="stable")
    lines = np.empty(len(texts), int)
    lines[by_height] = np.append(0, np.cumsum(_steps(boxes[by_height])[2] > _SAME_PLACE))
    order = np.lexsort((boxes[:, 0], lines))
    _, along, drop = _steps(boxes[order])
    is_echo = np.zeros(len(order), bool)
    for at in np.flatnonzero((np.abs(along) < _SAME_PLACE) & (drop < _SAME_PLACE)).tolist():
        is_echo[at + 1] = texts[order[at]] == texts[order[at + 1]]
    order = order[~is_echo]
    gap, _, drop = _steps(boxes[order])
    is_start = np.append(True, (np.abs(gap) > _TOUCHING) | (drop > _TOUCHING) | follows_space[order[1:]])
    texts = [texts[at] for at in order.tolist()]
    if not is_start.all():
        pieces = groupby(zip(np.cumsum(is_start).tolist(), texts, strict=True), key=lambda piece: piece[0])
        texts = ["".join(text for _, text in word) for _, word in pieces]
    return list(map(Word, texts, *_merged(boxes[order], np.flatnonzero(is_start)).round(2).T.tolist()))
