"""python -m benchmarks.accuracy KIND [--count N] [--seed S] [-v]: read generated documents, and score them.

Read: every figure, date and description is right. Ready: it would post by itself.
Wrong yet ready: it would post a wrong figure or date, or a document that does not add up.
"""

import argparse
import os
import random
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.invoice_scoring import score_invoice
from benchmarks.scoring import Score, score_statements
from ingest_pipeline.demo.printing.invoice import printer as invoices
from ingest_pipeline.demo.printing.scanner import scan
from ingest_pipeline.demo.printing.statement.printer import Printed, generate, tampered


def text_statement(make: Callable[[int], Printed], seed: int, folder: Path) -> Score:
    printed = make(seed)
    path = folder / f"{seed}.pdf"
    path.write_bytes(printed.pdf)
    return score_statements(path, printed, password=printed.password)


def scanned_statement(make: Callable[[int], Printed], seed: int, folder: Path) -> Score:
    printed = make(seed)
    scanned = scan(printed.pdf, seed, password=printed.password)
    path = folder / f"{seed}.{scanned.format}"
    path.write_bytes(scanned.data)
    score = score_statements(path, printed, likeness=80)
    return score._replace(traits=f"{scanned.format}, {scanned.damage}, {score.traits}")


def text_invoice(make: Callable[[int], invoices.Printed], seed: int, folder: Path) -> Score:
    printed = make(seed)
    path = folder / f"{seed}.pdf"
    path.write_bytes(printed.pdf)
    return score_invoice(path, printed)


KINDS: dict[str, Callable[[int, Path], Score]] = {
    "text": partial(text_statement, generate),
    "scans": partial(scanned_statement, generate),
    "tampered": partial(text_statement, tampered),
    "tampered-scans": partial(scanned_statement, tampered),
    "invoices": partial(text_invoice, invoices.generate),
    "tampered-invoices": partial(text_invoice, invoices.tampered),
}


def attempt(kind: str, folder: Path, seed: int) -> Score:
    try:
        return KINDS[kind](seed, folder)
    except Exception as error:  # one crash is a result, and the other seeds still count
        return Score(read=False, ready=False, wrong=False, passed=False, faults=[f"crashed: {error!r}"])


def report(seed: int, score: Score, verbose: bool) -> None:
    label = "WRONG YET READY" if score.wrong else "ready" if score.ready else "not ready"
    if verbose:
        print(f"seed {seed}: {label}", *score.faults[:8], f"traits: {score.traits}", sep="\n    ", flush=True)
    else:
        print(f"seed {seed}: {label}: {'; '.join(score.faults)[:150]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="the first; fresh by default"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the documents in this folder")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each failure's faults and traits")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    scores = []
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(os.cpu_count()) as pool:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed, score in zip(seeds, pool.map(partial(attempt, arguments.kind, folder), seeds), strict=True):
            scores.append(score)
            if not score.passed:
                report(seed, score, arguments.verbose)
    read, ready, wrong, passed = (sum(score[column] for score in scores) for column in range(4))
    print(
        f"{arguments.kind}, {len(seeds)} seeds from {seeds.start}: read {read}, ready {ready}, "
        f"wrong yet ready {wrong}; passed {passed} ({passed / len(seeds):.1%})"
    )
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
