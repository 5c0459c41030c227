"""The same documents through each interface, from a file to the journal, at three sizes."""

import re
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.exports import write_csv
from benchmarks.harness import (
    INGEST,
    UNMEASURED,
    Bench,
    Result,
    Timing,
    benchmark,
    beside_command,
    through_dagster,
    timed,
)
from benchmarks.server import serving
from benchmarks.statements import scanned, statement
from ingest_pipeline.books import Books
from ingest_pipeline.demo.quarter import write_quarter

PYTHON = "import sys; from ingest_pipeline.books import Books; Books(sys.argv[1]).run()"
# Everything dated earlier goes with the first month, so one Dagster run takes all the documents.
MONTH = "2026-12"


def _account_inbox(books: Path) -> Path:
    (inbox := books / "documents/inbox/current").mkdir(parents=True)
    (books / "ingest.toml").write_text('[company]\n[accounts.current]\ntype = "bank"\n')
    return inbox


def _export(size: int, seed: int, books: Path) -> None:
    write_csv(_account_inbox(books) / "bank.csv", size, seed)


def _printed(size: int, seed: int, books: Path) -> None:
    (_account_inbox(books) / "bank.pdf").write_bytes(statement(seed, size).pdf)


def _scanned(size: int, seed: int, books: Path) -> None:
    (_account_inbox(books) / "bank.pdf").write_bytes(scanned(statement(seed, size), seed))


def _quarter(size: int, seed: int, books: Path) -> None:
    write_quarter(books, seed, size=size, papers=books / "documents/inbox")


WORK = {
    "CSV of {:,} rows": (_export, (50, 1000, 10_000)),
    "{}-page PDF": (_printed, (1, 5, 50)),
    "{}-page scan": (_scanned, (1, 10)),
    "quarter of size {}": (_quarter, (1, 10)),
}


def _balances(books: Path) -> object:
    with Books(books) as opened:
        return opened.balances()


def _over_http(original: Path, books: Path) -> Timing:
    """On a server that is already running: upload everything, wait for each preview, and commit."""
    shutil.rmtree(books)
    with serving(books) as server:
        shutil.copy(original / "ingest.toml", books)
        time.sleep(3)  # its reading process starts meanwhile
        started, inbox, ids = time.perf_counter(), original / "documents/inbox", []
        for file in sorted(path for path in inbox.rglob("*") if path.is_file()):
            data = {"account": file.parent.name} if file.parent != inbox else {}
            ids.append(
                server.ask("POST", "/statements", files={"file": (file.name, file.read_bytes())}, data=data)[
                    "id"
                ]
            )
        for session_id in ids:
            while server.ask("GET", f"/statements/{session_id}")["status"] in ("pending", "processing"):
                time.sleep(0.05)
            server.ask("POST", f"/statements/{session_id}/import-commit")
        return Timing(time.perf_counter() - started, UNMEASURED)


@benchmark
def doors(bench: Bench) -> Iterator[Result]:
    for name, (write, sizes) in WORK.items():
        for size in sizes:
            write(size, bench.seed, original := bench.folder / name.format(size))
            yield from _through_each(original.name, original, bench.folder / "books")


def _through_each(name: str, original: Path, books: Path) -> Iterator[Result]:
    settings = original / "ingest.toml"
    text = re.sub("first_month.*\n", "", settings.read_text())
    settings.write_text(text.replace("[company]\n", f'[company]\nfirst_month = "{MONTH}"\n'))

    def fresh() -> None:
        shutil.rmtree(books, ignore_errors=True)
        shutil.copytree(original, books)

    def settled() -> None:
        fresh()
        time.sleep(2)  # Dagster takes only files that have stopped changing

    def same(timing: Timing) -> Timing:
        if _balances(books) != expected:
            raise RuntimeError(f"{name}: the interfaces disagree")
        return timing

    command = timed([INGEST, "--books", books, "run"], before=fresh, repeats=2)
    expected, against = _balances(books), "the command line"
    python = timed([sys.executable, "-c", PYTHON, books], before=fresh, repeats=2)
    yield Result(f"Python, {name}", same(python), against, command)
    dagster = through_dagster(books, MONTH, settled)
    yield beside_command(f"Dagster, {name}", same(dagster), command)
    yield Result(f"HTTP, {name}", same(_over_http(original, books)), against, command)
