"""python -m benchmarks.mutation [READER...]: damage a sound file in many ways, and judge what is read."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.mutation_outcomes import Outcome, capped
from benchmarks.mutation_samples import SAMPLES, Sample
from ingest_pipeline.reading import pool
from ingest_pipeline.reading.errors import Unreadable

_SECONDS_AN_INPUT = 30


def inputs(sample: Sample, count: int, seed: int) -> Iterator[bytes]:
    """Each differs from the sample and from the others."""
    chance, seen = Random(seed), {sample.data}
    while len(seen) <= count:
        if (data := sample.damage(sample.data, chance)) not in seen:
            seen.add(data)
            yield data


def _outcomes(reader: str, count: int, seed: int, worker: pool.Worker, folder: Path) -> Iterator[Outcome]:
    """An input that fails is left in the folder."""
    sample = SAMPLES[reader]()
    for number, data in enumerate(inputs(sample, count, seed)):
        (path := folder / f"{reader}-{number}").write_bytes(data)
        found = worker.make(pool.Call(partial(capped, path, sample.amounts, sample.proof), _SECONDS_AN_INPUT))
        outcome, cause = (Outcome.FAILED, str(found)) if isinstance(found, Unreadable) else found
        if outcome is Outcome.FAILED:
            print(f"{path}: {cause}", file=sys.stderr)
            if "memory" in cause:
                worker.stop()  # its peak must not count against the next input
        else:
            path.unlink()
        yield outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Readers: {' '.join(SAMPLES)}")
    parser.add_argument("readers", nargs="*", metavar="READER")
    parser.add_argument("--inputs", type=int, default=2000, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.readers) - set(SAMPLES):
        parser.error(f"no such reader: {', '.join(sorted(unknown))}")
    print(f"| Reader | Inputs | {' | '.join(Outcome)} | Seconds |\n|---|{'--:|' * (len(Outcome) + 2)}")
    worker, folder, failures = pool.Worker(), Path(tempfile.mkdtemp(prefix="mutation-")), 0
    try:
        for reader in arguments.readers or SAMPLES:
            start = time.monotonic()
            counts = Counter(_outcomes(reader, arguments.inputs, arguments.seed, worker, folder))
            cells = [
                reader,
                counts.total(),
                *(counts[each] for each in Outcome),
                round(time.monotonic() - start),
            ]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
            failures += counts[Outcome.FAILED]
    finally:
        worker.retire()
    if not failures:
        folder.rmdir()
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
