"""Bank exports: a long CSV read, proved and posted."""

import random
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from benchmarks.harness import INGEST, Bench, Result, Timing, benchmark, program, timed

PAYEES = [f"{a} {b} LTD" for a in ("ALPHA", "BRAVO", "DELTA", "ECHO", "KILO") for b in "PQRSTU"]
RULED = PAYEES[:20]


def history(rows: int, seed: int, days: int = 2190) -> Iterator[tuple[date, str, int, int]]:
    """One account, by default for six years: date, description, amount and balance."""
    chance, balance = random.Random(seed), 1_000_000
    for index in range(rows):
        amount = chance.randint(1, 90_000) if chance.random() < 0.25 else -chance.randint(1, 30_000)
        balance += amount
        day = date(2020, 4, 1) + timedelta(index * days // rows)
        yield day, f"{chance.choice(PAYEES)} REF {chance.randrange(10**7)}", amount, balance


def pounds(minor: int) -> str:
    return f"{'-' if minor < 0 else ''}{abs(minor) // 100}.{abs(minor) % 100:02}"


def write_csv(path: Path, rows: int, seed: int) -> Path:
    with path.open("w") as file:
        file.write("Date,Description,Amount,Balance\n")
        for day, text, amount, balance in history(rows, seed):
            file.write(f"{day:%d/%m/%Y},{text},{pounds(amount)},{pounds(balance)}\n")
    return path


def start_books(folder: Path) -> None:
    """Empty books with one account and 20 rules."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    rules = "".join(f'[[rules]]\nmatch = "{payee}"\naccount = "purchases"\n' for payee in RULED)
    (folder / "ingest.toml").write_text(f'[accounts.current]\ntype = "bank"\n{rules}')


def time_run(bench: Bench, export: Path, repeats: int = 3) -> Timing:
    books = bench.folder / "books"
    command: list[str | Path] = [INGEST, "--books", books, "run", export, "--account", "current"]
    return timed(command, before=lambda: start_books(books), repeats=repeats)


@benchmark
def csv_run(bench: Bench) -> Iterator[Result]:
    export = write_csv(bench.folder / "bank.csv", 100_000, bench.seed)
    ours = time_run(bench, export)

    million = time_run(bench, write_csv(bench.folder / "long.csv", 1_000_000, bench.seed), repeats=1)
    met = million.seconds <= 11 * ours.seconds and million.peak_mb < 600
    yield Result("`run`, 1,000,000 rows", million, "100,000 rows", ours, "within 11x, under 600 MB", met)

    rules = "".join(f"if {payee}\n  account2 purchases\n" for payee in RULED)
    fields = "skip 1\nfields date, description, amount, balance\ndate-format %d/%m/%Y\naccount1 current\n"
    export.with_suffix(".csv.rules").write_text(fields + rules)
    theirs = timed([program("hledger"), "-f", export, "print"], repeats=1)
    met = theirs.seconds >= 8 * ours.seconds and ours.peak_mb < theirs.peak_mb / 2
    yield Result("`run`, 100,000 rows, 20 rules", ours, "`hledger print`", theirs, "8x, half the memory", met)
