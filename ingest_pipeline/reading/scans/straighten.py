"""A page as a person would hold it: flat, level and the right way up."""

from typing import NamedTuple

import cv2
import numpy as np

from ingest_pipeline.reading.scans import rapid
from ingest_pipeline.reading.scans.ink import (
    Cell,
    Marks,
    Pixels,
    block,
    cells_in,
    cleaned,
    evenly_lit,
    ink_of,
    letter_height,
    marks_in,
    resized,
)

_MOST_PIXELS = 9_000_000  # A4 at 300 dpi
_SURVEY_PIXELS = 2_200_000  # A4 at 150 dpi, which is enough to measure the print
_LETTER = 19  # pixels: larger print takes longer and is read no better
_MOST_SKEW = 20  # degrees
_FEWEST_LETTERS = 12
_LONGEST_WORD = 15  # in heights of a letter


class Sheet(NamedTuple):
    image: Pixels
    clean: Pixels
    cells: list[Cell]
    letter: float  # the usual height of a letter, in pixels
    scale: float  # pixels here for each one of the original
    is_photo: bool


def straighten(original: Pixels) -> Sheet:
    corners = _corners_of_paper(original)
    image = original if corners is None else _flattened(original, corners)
    shrink = 1 / max(1, round((image.size / _SURVEY_PIXELS) ** 0.5))
    survey = resized(image, shrink)
    ink = ink_of(evenly_lit(cv2.GaussianBlur(survey, (3, 3), 0), 25))  # blurred, to join dotted print
    marks = marks_in(ink)
    if _is_sideways(ink, marks):
        image, marks = cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE), marks_in(np.rot90(ink, -1).copy())
    letter = letter_height(marks) / shrink
    scale = min(_LETTER / letter, (_MOST_PIXELS / image.size) ** 0.5, 3)
    image = _levelled(resized(image, scale), marks * (scale / shrink), letter * scale)
    letter *= scale
    clean = cleaned(image, letter)
    cells = cells_in(marks_in(ink_of(clean, least=190)), letter, clean.shape)
    if rapid.is_upside_down(clean, cells):
        image, clean = cv2.rotate(image, cv2.ROTATE_180), cv2.rotate(clean, cv2.ROTATE_180)
        down, across = image.shape
        cells = [Cell(across - c.right, down - c.bottom, across - c.left, down - c.top) for c in cells]
    return Sheet(image, clean, cells, letter, scale, corners is not None or _is_unevenly_lit(survey))


def _is_unevenly_lit(image: Pixels) -> bool:
    paper = cv2.dilate(image[::8, ::8], block(15, 15))
    return bool(np.percentile(paper, 10) < 190)


def _corners_of_paper(image: Pixels) -> Pixels | None:
    """Clockwise from the top left, where the paper lies on something darker and no print is beyond it."""
    step = max(1, max(image.shape) // 500)
    small = cv2.morphologyEx(image[::step, ::step], cv2.MORPH_CLOSE, block(9, 9))
    light = cv2.threshold(small, 0, 255, cv2.THRESH_OTSU)[1]
    rim = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    outlines, _ = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if rim.mean() > 100 or not outlines:
        return None
    outline = max(outlines, key=cv2.contourArea)
    hull = cv2.convexHull(outline)
    corners = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True).reshape(-1, 2)
    least = max(0.15 * light.size, 0.95 * cv2.countNonZero(light), 0.96 * cv2.contourArea(hull))
    if len(corners) != 4 or cv2.contourArea(corners) < least:
        return None
    # The edge of a shadow can look like the edge of the paper, but has print on its dark side.
    beyond = cv2.fillConvexPoly(np.full_like(light, 255), corners, (0,))
    printed = (image[::step, ::step] < 0.6 * small) & (small > 60) & (cv2.erode(beyond, block(9, 9)) > 0)
    if printed.sum() > 0.01 * cv2.countNonZero(beyond):
        return None
    around = corners - corners.mean(0)
    return (corners[np.argsort(np.arctan2(around[:, 1], around[:, 0]))] * step).astype(np.float32)


def _flattened(image: Pixels, corners: Pixels) -> Pixels:
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, 0), axis=1)
    width, height = int(max(top, bottom)), int(max(left, right))
    square = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return cv2.warpPerspective(image, cv2.getPerspectiveTransform(corners, square), (width, height))


def _is_sideways(ink: Pixels, marks: Marks) -> bool:
    """Letters stand closer than lines do, so a smear along the lines leaves fewer blots."""
    if len(marks) < _FEWEST_LETTERS:
        return False
    letter = letter_height(marks)
    # A table's rules would join all the letters that are smeared into them.
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(ink)
    letters = ink * (boxes[:, 2:4].max(1) < _LONGEST_WORD * letter)[labels]
    smears = block(0.45 * letter, 1), block(1, 0.45 * letter)
    across, down = (len(marks_in(cv2.dilate(letters, smear))) for smear in smears)
    return down < across


def _levelled(image: Pixels, marks: Marks, letter: float) -> Pixels:
    """Turned, and tilted where the lines fan out, until the letters fall into the sharpest rows."""
    marks = marks[(marks[:, 3] > 0.6 * letter) & (marks[:, 3] < 2 * letter)]
    if len(marks) < _FEWEST_LETTERS:
        return image
    down, across = image.shape
    centres = marks[:, :2] + marks[:, 2:] / 2 - (across / 2, down / 2)
    points = np.vstack([centres.T, np.ones(len(marks))])

    def transform(degrees: float, fan: float) -> Pixels:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return np.array([[cos, sin, 0], [-sin, cos, 0], [fan / across, 0, 1]])

    def sharpness(trial: tuple[float, float]) -> float:
        _, y, depth = transform(*trial) @ points
        y = y / depth
        rows = np.convolve(np.bincount(((y - y.min()) * 8 / letter).astype(int)), [1, 2, 3, 2, 1])
        return float(rows @ rows)

    rough, _ = max(((angle / 4, 0.0) for angle in range(-4 * _MOST_SKEW, 4 * _MOST_SKEW + 1)), key=sharpness)
    level = max(((rough + step / 40, 0.0) for step in range(-10, 11)), key=sharpness)
    fanned = max(((rough + a / 5, f / 100) for a in range(-5, 6) for f in range(-12, 13)), key=sharpness)
    best = fanned if sharpness(fanned) > 1.08 * sharpness(level) else level
    if sharpness(best) < 1.01 * sharpness((0, 0)):
        return image
    return _warped(image, transform(*best) @ [[1, 0, -across / 2], [0, 1, -down / 2], [0, 0, 1]])


def _warped(image: Pixels, transform: Pixels) -> Pixels:
    """On a canvas that loses no corner."""
    down, across = image.shape
    corners = np.array([[[0, 0], [across, 0], [across, down], [0, down]]], float)
    left, top, width, height = cv2.boundingRect(
        cv2.perspectiveTransform(corners, transform).astype(np.float32)
    )
    placed = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ transform
    paper = float(np.percentile(image[::8, ::8], 60))
    return cv2.warpPerspective(image, placed, (width, height), borderValue=(paper,))
