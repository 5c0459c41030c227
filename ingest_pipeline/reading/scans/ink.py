"""Telling print from paper, and finding the runs of print. Measures here are in pixels."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # grey levels: 0 is black, 255 white
Marks = NDArray[Any]  # a row for each blot of ink: left, top, width, height

_USUAL_LETTER = 16.0


class Cell(NamedTuple):
    """A run of print on one line, with no wide gap in it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def cut(self, image: Pixels, across: float, down: float) -> Pixels:
        """With margins, which are white beyond the edge of the image."""
        x, y = round(across), round(down)
        size = self.width + 2 * x, self.height + 2 * y
        shift = np.array([[1, 0, x - self.left], [0, 1, y - self.top]], float)
        return cv2.warpAffine(image, shift, size, flags=cv2.INTER_NEAREST, borderValue=(255,))


def block(width: float, height: float) -> Pixels:
    """A shape for morphology, odd in size so that it shifts nothing."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def resized(image: Pixels, scale: float) -> Pixels:
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 0.6 else cv2.INTER_CUBIC)


def evenly_lit(image: Pixels, reach: float) -> Pixels:
    """White paper everywhere: shadows and tints broader than `reach` are divided out."""
    paper = cv2.morphologyEx(
        cv2.blur(resized(image, 0.5), (3, 3)), cv2.MORPH_CLOSE, block(reach / 2, reach / 2)
    )
    return cv2.divide(image, cv2.resize(paper, image.shape[::-1]), scale=255)


def ink_of(lit: Pixels, least: int = 150) -> Pixels:
    """255 where there is print, which is at least everything darker than `least`."""
    level, _ = cv2.threshold(lit[::3, ::3], 0, 255, cv2.THRESH_OTSU)
    return cv2.threshold(lit, min(max(level, least), 220), 255, cv2.THRESH_BINARY_INV)[1]


def inked_columns(image: Pixels, cell: Cell) -> Pixels:
    darkest = cell.cut(image, 0, 0).min(0).astype(int)
    return cell.left + np.flatnonzero(darkest < (darkest.min() + darkest.max()) / 2)


def spaces_in(image: Pixels, cell: Cell) -> list[float]:
    """The middles of the gaps that are clearly wider than those between letters."""
    inked = inked_columns(image, cell)
    gaps = np.diff(inked) - 1
    usual = np.median(gaps[gaps > 0]) if gaps.any() else 0
    wide = gaps > max(0.3 * cell.height, 2.2 * usual)
    return list(inked[:-1][wide] + 1 + gaps[wide] / 2)


def marks_in(ink: Pixels) -> Marks:
    """From outlines, which on a mostly empty page is several times quicker than labelling each pixel."""
    outlines, nesting = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [cv2.boundingRect(each) for at, each in enumerate(outlines) if nesting[0, at, 3] < 0]
    return np.array(boxes, int).reshape(-1, 4)


def letter_height(marks: Marks) -> float:
    width, height = marks[:, 2], marks[:, 3]
    heights = height[(height >= 6) & (height < 150) & (width < 8 * height) & (height < 8 * width)]
    return float(np.percentile(heights, 60)) if len(heights) else _USUAL_LETTER


def cleaned(image: Pixels, letter: float) -> Pixels:
    """Black print on white, without shading or ruled lines."""
    lit = evenly_lit(_dark_on_light(image, letter), 1.3 * letter)
    faint = cv2.threshold(lit, 215, 255, cv2.THRESH_BINARY_INV)[1]
    # Blurred print can run together into a line too, but never one as thin as a rule.
    across = cv2.morphologyEx(faint, cv2.MORPH_OPEN, block(6 * letter, 1))
    near_print = cv2.morphologyEx(faint, cv2.MORPH_OPEN, block(1, 0.6 * letter))
    across = cv2.morphologyEx(cv2.subtract(across, near_print), cv2.MORPH_OPEN, block(1.2 * letter, 1))
    down = cv2.morphologyEx(faint, cv2.MORPH_OPEN, block(1, 3.5 * letter))
    return cv2.max(lit, cv2.dilate(cv2.max(across, down), block(3, 3)))


def _dark_on_light(image: Pixels, letter: float) -> Pixels:
    """Bands and panels that carry light print, such as a table's headings, in negative."""
    paper = float(np.percentile(image[::8, ::8], 80))
    dark = cv2.threshold(image, 0.72 * paper, 255, cv2.THRESH_BINARY_INV)[1]
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, block(3 * letter, 3))
    if not cv2.countNonZero(solid):
        return image
    solid = cv2.morphologyEx(solid, cv2.MORPH_CLOSE, block(1, 1.7 * letter))
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, block(3 * letter, 1.3 * letter))
    image = image.copy()
    solid = cv2.dilate(solid, block(5, 5))  # its blurred edge too
    for left, top, width, height in marks_in(solid):
        area = np.s_[top : top + height, left : left + width]
        inside = solid[area] > 0
        core = cv2.erode(solid[area], block(11, 11), borderValue=(0,)) > 0
        if not core.any():
            continue
        darkest, ground, lightest = np.percentile(image[area][core], [1, 50, 99.5])
        if ground < 0.72 * paper and lightest - ground > max(30, ground - darkest):
            turned = np.interp(np.arange(256), [ground, lightest], [paper, 0]).astype(np.uint8)
            image[area] = np.where(core, turned[image[area]], np.where(inside, paper, image[area]))
    return image


def cells_in(marks: Marks, letter: float, shape: tuple[int, ...]) -> list[Cell]:
    """Marks joined by bars through their middles, so that lines that nearly touch stay apart."""
    width, height = marks[:, 2], marks[:, 3]
    is_dash = (width >= 0.25 * letter) & (width >= 1.3 * height) & (width < 2 * letter)
    is_star = np.minimum(width, height) >= 0.3 * letter  # as in a card's number
    is_letter = (height >= 0.45 * letter) | is_dash | (is_star & (width >= 0.8 * height))
    stops = marks[~is_letter & (np.minimum(width, height) >= 0.14 * letter) & (width < letter)]
    is_rule = (height > 1.7 * letter) & (height > 7 * width)
    marks = marks[is_letter & ~is_rule & (height < 5 * letter)]
    bars = np.zeros((shape[0] // 2 + 1, shape[1] // 2 + 1), np.uint8)
    for x, y, w, h in marks.tolist():
        reach, half = 0.8 * max(min(h, 2 * letter), letter), 0.2 * min(max(h, 0.7 * letter), 1.5 * letter)
        rows = slice(max(0, int(y + h / 2 - half) // 2), int(y + h / 2 + half) // 2 + 1)
        bars[rows, max(0, int(x - reach) // 2) : int(x + w + reach) // 2 + 1] = 1
    labels = cv2.connectedComponents(bars, connectivity=4)[1]
    runs: dict[int, list[tuple[int, int, int, int]]] = {}
    for x, y, w, h in marks.tolist():
        runs.setdefault(int(labels[(y + h // 2) // 2, (x + w // 2) // 2]), []).append((x, y, x + w, y + h))
    for x, y, w, h in stops.tolist():  # full stops and commas, which stand below the bar
        if label := int(labels[max(0, int(y - 0.3 * letter)) // 2, x // 2]):
            runs[label].append((x, y, x + w, y + h))
    cells = (Cell(*np.min(run, 0)[:2].tolist(), *np.max(run, 0)[2:].tolist()) for run in runs.values())
    return [cell for cell in cells if cell.height >= 0.55 * letter and not _is_fallen(cell, letter)]


def _is_fallen(cell: Cell, letter: float) -> bool:
    """A lone letter on its side, from the small print that runs up a margin."""
    return cell.height < 0.85 * cell.width and cell.width < 1.15 * letter


def type_lines(image: Pixels, cell: Cell) -> tuple[float, float]:
    """Top and bottom as a PDF gives them, from the baseline: the same with or without a g or a comma."""
    ink = 255 - cell.cut(image, 0, 0).astype(int)
    rows = (ink > (ink.min() + ink.max()) / 2).sum(1)
    top = int(np.argmax(rows > 0))
    baseline = int(np.flatnonzero(rows >= 0.4 * np.percentile(rows, 75))[-1]) + 1
    capital = max(baseline - top, 0.6 * cell.height)
    return cell.top + baseline - 1.15 * capital, cell.top + baseline + 0.3 * capital
