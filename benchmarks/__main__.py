"""python -m benchmarks [--seed N] [WORD...]: run the benchmarks whose names hold a word, or all of them."""

import argparse
import importlib
import pkgutil
import random
import tempfile
from pathlib import Path

import benchmarks
from benchmarks.harness import BENCHMARKS, UNMEASURED, Bench, Result, Timing, Unavailable


def megabytes(timing: Timing) -> str:
    return "" if timing.peak_mb == UNMEASURED else f"{timing.peak_mb:.0f}"


def row(result: Result) -> str:
    ours, theirs = result.ours, result.theirs
    cells = [result.work, f"{ours.seconds:.2f}", megabytes(ours), result.against, "", "", "", ""]
    if theirs:
        cells[4:7] = f"{theirs.seconds:.2f}", megabytes(theirs), f"{theirs.seconds / ours.seconds:.2f}"
    if result.target:
        cells[7] = f"{result.target}: {'met' if result.met else 'MISSED'}"
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments = parser.parse_args()
    for module in pkgutil.iter_modules(benchmarks.__path__):
        importlib.import_module(f"benchmarks.{module.name}")
    print(f"Seed {arguments.seed}\n")
    print("| Work | Seconds | MB | Against | Seconds | MB | Theirs ÷ ours | Target |")
    print("|---|--:|--:|---|--:|--:|--:|---|")
    for name, measure in BENCHMARKS.items():
        if not arguments.words or any(word in name for word in arguments.words):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    for result in measure(Bench(Path(folder), arguments.seed)):
                        print(row(result), flush=True)
                except Unavailable as reason:
                    print(f"| {name} | | | skipped: {reason} | | | | |")


if __name__ == "__main__":
    main()
