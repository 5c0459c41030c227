"""RapidOCR's models, run straight from its wheel: nothing is downloaded, logged or reported."""

import os
import threading
from functools import cache
from importlib.metadata import distribution
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np

from ingest_pipeline.model.page import Word
from ingest_pipeline.reading.scans.ink import Cell, Pixels, block, resized, spaces_in

_FINDER = "PP-OCRv6_det_small"
_READER = "PP-OCRv6_rec_small"
_TURNER = "ch_ppocr_mobile_v2.0_cls_mobile"
_LINE_HEIGHT = 48  # pixels, as the reader and the turner were trained
_WIDEST_LINE = 4_000
_FINDER_LETTER = 10  # pixels
_FINDER_PIXELS = 2_500_000
_LOADING = threading.Lock()


class Reading(NamedTuple):
    words: list[Word]
    confidence: float  # of the least sure character, from 0 to 1

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@cache
def _model(name: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pages run side by side instead
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = name != _FINDER  # which would keep a whole page's working for good
    path = distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _run(name: str, image: Pixels) -> Pixels:
    with _LOADING:
        model = _model(name)
    levels = image.astype(np.float32) / 127.5 - 1
    return model.run(None, {"x": np.repeat(levels[None, None], 3, 1)})[0][0]


@cache
def _alphabet() -> tuple[list[str], Pixels]:
    """The characters that the reader may choose, and their outputs. The first stands for none."""
    known = ["", *_model(_READER).get_modelmeta().custom_metadata_map["character"].split("\n")]
    known = [*filter(None, known), " "]
    latin = [(at, each) for at, each in enumerate(known, 1) if each < "\u0180" or each in "€₹–—−’•"]
    return ["", *(each for _, each in latin)], np.array([0, *(at for at, _ in latin)])


def read(image: Pixels, cell: Cell, margin: float = 0.25, stretch: float = 1) -> Reading:
    across = round(0.4 * cell.height)
    line = cell.cut(image, across, margin * cell.height)
    width = int(np.clip(stretch * line.shape[1] * _LINE_HEIGHT / line.shape[0], 32, _WIDEST_LINE))
    sized = cv2.resize(line, (width, _LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
    chances = _run(_READER, cv2.normalize(sized, sized, 0, 255, cv2.NORM_MINMAX))
    characters, outputs = _alphabet()
    chances = chances[:, outputs]
    best = chances.argmax(1)
    steps = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    places = cell.left - across + (steps + 0.5) * line.shape[1] / len(best)
    text = "".join(characters[at] for at in best[steps])
    sure = [float(chances[step].max()) for step, each in zip(steps, text, strict=True) if each.isalnum()]
    return Reading(_words(text, places.tolist(), cell, spaces_in(image, cell)), min(sure, default=0))


def _words(text: str, places: list[float], cell: Cell, spaces: list[float]) -> list[Word]:
    """Parted at spaces, and at gaps that the reader passed over in silence."""

    def is_parted(before: str, start: float, after: str, end: float) -> bool:
        pair = before + after  # narrow digits and points stand apart even within a number, or 31st
        is_wording = pair.isalnum() and not (before.isdigit() and not after.isupper())
        return end - start > 1.8 * cell.height or (is_wording and any(start < at < end for at in spaces))

    runs: list[list[tuple[str, float]]] = [[]]
    for character, place in zip(text, places, strict=True):
        if character == " " or (runs[-1] and is_parted(*runs[-1][-1], character, place)):
            runs.append([])
        if character != " ":
            runs[-1].append((character, place))
    runs = [run for run in runs if run]
    if not runs:
        return []
    half = 0.35 * cell.height
    edges: list[float] = [cell.left]
    for before, after in pairwise(runs):
        end, start = before[-1][1], after[0][1]
        reach = min(half, (start - end) / 3)
        edges += [end + reach, start - reach]
    edges.append(cell.right)
    return [
        Word("".join(each for each, _ in run), left, cell.top, max(left + 1, right), cell.bottom)
        for run, left, right in zip(runs, edges[::2], edges[1::2], strict=True)
    ]


def find_cells(image: Pixels, letter: float) -> list[Cell]:
    """Slower than joining blots of ink, but not misled by creases, patterns or faded print."""
    small = resized(image, min(_FINDER_LETTER / letter, (_FINDER_PIXELS / image.size) ** 0.5))
    padded = np.pad(small, [(0, -size % 32) for size in small.shape], "edge")
    chances = _run(_FINDER, padded)[0]
    cores = cv2.dilate((chances > 0.3).astype(np.uint8), block(3, 1))
    scale = image.shape[0] / small.shape[0]
    cells = []
    for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(outline)
        if min(w, h) >= 3 and chances[y : y + h, x : x + w].max() > 0.6:
            grow = 0.35 * cv2.contourArea(outline) / w + 0.5  # the model marks only the core of a line
            cells.append(Cell(*(round(v * scale) for v in (x - grow, y - grow, x + w + grow, y + h + grow))))
    return cells


def is_upside_down(image: Pixels, cells: list[Cell]) -> bool:
    """The quick model raises the doubt, and the reader settles it."""
    longest = sorted(cells, key=lambda cell: -min(cell.width / cell.height, 12))[:12]
    samples = [cell._replace(right=min(cell.right, cell.left + 7 * cell.height)) for cell in longest]
    lines = [cell.cut(image, 2, 0.25 * cell.height) for cell in samples]
    doubts = [_run(_TURNER, cv2.resize(line, (192, _LINE_HEIGHT)))[1] for line in lines]
    if not doubts or np.mean(doubts) < 0.2:
        return False
    turned = [np.rot90(line, 2).copy() for line in lines[:6]]
    return sum(map(_legibility, turned)) > sum(map(_legibility, lines[:6]))


def _legibility(line: Pixels) -> float:
    reading = read(line, Cell(0, 0, line.shape[1], line.shape[0]), margin=0)
    return reading.confidence * len(reading.text)
