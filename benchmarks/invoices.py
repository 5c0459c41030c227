"""A thousand one-page invoices, read and proved."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import INGEST, Bench, Result, benchmark, faster, timed
from benchmarks.statements import LIST_WORDS
from ingest_pipeline.demo.printing.invoice.printer import generate

COUNT = 1000


@benchmark
def invoices(bench: Bench) -> Iterator[Result]:
    paths = [bench.folder / f"{number}.pdf" for number in range(COUNT)]
    for number, path in enumerate(paths):
        path.write_bytes(generate(bench.seed + number, lines=1 + number % 7).pdf)
    command: list[str | Path] = [INGEST, "extract", *paths, "--json"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    ready = sum(json.loads(line)["status"] == "ready" for line in answer.stdout.splitlines())
    if ready < 0.98 * COUNT:  # a quick answer counts only if the work was done
        raise RuntimeError(f"only {ready} of {COUNT} invoices were ready: {answer.stderr[-500:]}")
    ours = timed(command, repeats=1)
    theirs = timed([sys.executable, "-c", LIST_WORDS, *paths], repeats=1)
    yield faster("`extract`, 1,000 invoices", ours, "pdfplumber listing their words", theirs, 2)
