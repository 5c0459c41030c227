"""Write a made-up VAT quarter from a seed, and say what its books should come to."""

from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path
from string import Template

from ingest_pipeline.demo.paperwork import history, paperwork
from ingest_pipeline.demo.trading import Trading
from ingest_pipeline.model.period import month_span

FIRST_MONTH = "2025-04"


@dataclass(frozen=True, kw_only=True)
class Quarter:
    start: date
    end: date
    papers: Path
    files: tuple[Path, ...]
    balances: dict[str, int]  # pence, debits positive, without the accounts that come to nil
    vat_boxes: dict[int, int]
    misprinted_minor: int | None  # what the wrong row of the last card statement should say


def write_quarter(
    books: Path,
    seed: int,
    *,
    first_month: str = FIRST_MONTH,
    size: int = 1,
    faults: bool = False,
    papers: Path | None = None,
) -> Quarter:
    """Write ingest.toml in `books`, and the documents in `papers`, by default `books/paperwork`.

    There are 28 documents and 12 for each step of `size`. Files that are there already are left alone.
    A sound quarter raises no query. With `faults`, a card statement has a wrong amount, an invoice has no
    VAT number and a payment is unexplained; the figures are then those once the amount is corrected.
    """
    trading = Trading(seed, month_span(first_month).start, size, faults)
    misprinted = history(trading, "card", *trading.months[-1]).movements[1] if faults else None
    papers = papers or books / "paperwork"
    documents = {papers / name: content for name, content in paperwork(trading, misprinted).items()}
    for path, content in {books / "ingest.toml": settings(first_month), **documents}.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return Quarter(
        start=trading.start,
        end=trading.end,
        papers=papers,
        files=tuple(sorted(documents)),
        balances={account: minor for account, minor in trading.balances.items() if minor},
        vat_boxes=trading.vat_boxes(),
        misprinted_minor=misprinted.amount_minor if misprinted else None,
    )


def settings(first_month: str = FIRST_MONTH) -> bytes:
    template = Template(files(__package__).joinpath("settings.toml").read_text(encoding="utf-8"))
    return template.substitute(first_month=first_month).encode()
