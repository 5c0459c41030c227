"""Printed statements: long PDFs and a scan, read and proved."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import INGEST, Bench, Result, Timing, benchmark, faster, program, timed
from ingest_pipeline.demo.printing.scanner import choose_damage, scan
from ingest_pipeline.demo.printing.sheet import Finish
from ingest_pipeline.demo.printing.statement.printer import Printed, generate

LIST_WORDS = """
import sys, pdfplumber
for path in sys.argv[1:]:
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            page.extract_words()
            page.close()
"""
OCR_LOOP = """
import sys, pypdfium2, pytesseract
for page in pypdfium2.PdfDocument(sys.argv[1]):
    pytesseract.image_to_data(page.render(scale=300 / 72, grayscale=True).to_pil(), config="--psm 6")
"""


def statement(seed: int, pages: int) -> Printed:
    """Upright and unlocked, so that the peers can read it too."""
    return generate(seed, pages=pages, is_card=False, balances="every-row", signs="columns", finish=Finish())


def scanned(printed: Printed, seed: int) -> bytes:
    return scan(printed.pdf, seed, format="pdf", damage=choose_damage(seed)._replace(dpi=300)).data


def time_proof(path: Path, printed: Printed, repeats: int = 5) -> Timing:
    """A quick answer counts only if it is the right one."""
    command: list[str | Path] = [INGEST, "extract", path, "--json"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    found = [json.loads(line) for line in answer.stdout.splitlines()]
    read = [(document["status"], [row["amount_minor"] for row in document["rows"]]) for document in found]
    if read != [("ready", [movement.amount_minor for movement in printed.truth[0].movements])]:
        queries = [query["message"] for document in found for query in document["queries"]]
        raise RuntimeError(f"{path.name} was not read and ready: {queries[:3] or answer.stderr[-500:]}")
    return timed(command, repeats=repeats)


@benchmark
def pdf_text(bench: Bench) -> Iterator[Result]:
    printed, path = statement(bench.seed, 100), bench.folder / "statement.pdf"
    path.write_bytes(printed.pdf)
    ours = time_proof(path, printed)
    theirs = timed([sys.executable, "-c", LIST_WORDS, path])
    yield faster("`extract`, 100-page PDF", ours, "pdfplumber listing its words", theirs, 4)


@benchmark
def pdf_scan(bench: Bench) -> Iterator[Result]:
    program("tesseract")
    printed, path = statement(bench.seed, 10), bench.folder / "scan.pdf"
    path.write_bytes(scanned(printed, bench.seed))
    ours = time_proof(path, printed, repeats=1)
    theirs = timed([sys.executable, "-c", OCR_LOOP, path], repeats=1, environment={"OMP_THREAD_LIMIT": "1"})
    yield faster("`extract`, 10-page scan", ours, "one-thread pytesseract loop", theirs, 2)


@benchmark
def pdf_memory(bench: Bench) -> Iterator[Result]:
    printed, path = statement(bench.seed, 1000), bench.folder / "long.pdf"
    path.write_bytes(printed.pdf)
    ours = time_proof(path, printed, repeats=1)
    yield Result("`extract`, 1,000-page PDF", ours, target="under 500 MB", met=ours.peak_mb < 500)
