"""A small sound file for each reader, and the amounts that it was written from."""

import io
import zipfile
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple
from unittest.mock import patch

from PIL import Image, ImageDraw

from benchmarks import formats
from benchmarks.mutation_damage import Damage, anywhere, in_pdf, in_zip
from ingest_pipeline.demo import exports
from ingest_pipeline.demo.printing.invoice import printer as invoices
from ingest_pipeline.demo.printing.payslip import made_up_pay, print_payslip
from ingest_pipeline.demo.printing.sheet import Finish
from ingest_pipeline.demo.printing.statement.history import History
from ingest_pipeline.demo.printing.statement.printer import print_history
from ingest_pipeline.demo.trading import StripeLine
from ingest_pipeline_tests import builders
from ingest_pipeline_tests.extraction import tables
from ingest_pipeline_tests.extraction.invoice import electronic


class Sample(NamedTuple):
    data: bytes
    amounts: list[int]
    # What vouches for the amounts: stated totals, a balance beside each row, or too little to prove them.
    proof: Literal["totals", "running", "none"]
    damage: Damage = anywhere


_MOVES = (*builders.JUNE, builders.june(24, "SAMPLE GALLERY", 5130), builders.june(28, "EXAMPLE RAIL", -3099))
_AMOUNTS = [move.amount_minor for move in _MOVES]
_HISTORY = History.of(
    (move[:3] for move in _MOVES), opening_minor=100_000, start=date(2025, 6, 1), end=date(2025, 6, 30)
)
_CSV = builders.csv_export(_MOVES, _HISTORY.opening_minor)
_TABLE = [line.split(",") for line in _CSV.splitlines()]
_INVOICE = [10_000, 2_000, 12_000]
_TRIAL_BALANCE = b"""Trial Balance
Example Ltd
As at 31 May 2025
Account Code,Account,Debit,Credit
090,Example Bank,"1,200.50",
200,Sales,,"3,000.00"
469,Rent,"1,799.50",
Total,,"3,000.00","3,000.00"
"""
_uncompressed = patch("reportlab.rl_config.pageCompression", 0)


def _written(write: Callable[[Path, formats.Rows], None]) -> bytes:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, "sample"), list(_HISTORY.movements))
        return path.read_bytes()


def _word() -> Sample:
    """The body alone. The styles around it are never read, and are slow to pack."""
    name = "word/document.xml"
    body = zipfile.Path(io.BytesIO(tables.word(_TABLE)), name).read_bytes()
    return Sample(tables.zipped({name: body}), _AMOUNTS, "running", in_zip)


@_uncompressed
def _statement() -> Sample:
    printed = print_history(_HISTORY, 1, balances="every-row", decoys=(), finish=Finish())
    return Sample(printed.pdf, _AMOUNTS, "totals", in_pdf)


@_uncompressed
def _invoice() -> Sample:
    printed = invoices.generate(3, lines=2, language="en", finish=Finish())
    return Sample(printed.pdf, list(printed.truth.totals[:3]), "totals", in_pdf)


@_uncompressed
def _payslip() -> Sample:
    pay = made_up_pay(1)
    return Sample(print_payslip(pay, seed=1), [pay.gross, pay.tax, pay.ni, pay.net], "totals", in_pdf)


def _in_facturx(data: bytes, chance: Random) -> bytes:
    parts = [electronic.PAGE, electronic.CII]
    if (at := chance.choice([0, 1, 1, None])) is None:
        return anywhere(data, chance)
    parts[at] = anywhere(parts[at].encode(), chance).decode(errors="replace") or " "
    return electronic.pdf(*parts)


def _settlement() -> Sample:
    sales = [(2, 4500, 88), (3, 12_000, 200), (4, -4500, 0)]
    lines = [StripeLine(date(2025, 6, day), gross, fee, date(2025, 6, 9)) for day, gross, fee in sales]
    return Sample(exports.stripe_csv(lines), [gross - fee for _, gross, fee in sales], "none")


def _picture(format: str, **options: str) -> Sample:
    """Too small to be a document, since OCR of a page takes seconds: it tries the decoders."""
    image = Image.new("L", (96, 32), "white")
    ImageDraw.Draw(image).text((8, 4), "12.50", font_size=20)
    image.save(out := io.BytesIO(), format, **options)
    return Sample(out.getvalue(), [], "totals")


SAMPLES: dict[str, Callable[[], Sample]] = {
    "csv": lambda: Sample(_CSV.encode(), _AMOUNTS, "running"),
    "xlsx": lambda: Sample(_written(formats.xlsx), _AMOUNTS, "running", in_zip),
    "xls": lambda: Sample(tables.xls(_TABLE), _AMOUNTS, "running"),
    "ods": lambda: Sample(tables.ods(_TABLE), _AMOUNTS, "running", in_zip),
    "docx": _word,
    "html": lambda: Sample(tables.web_page(_TABLE), _AMOUNTS, "running"),
    "text": lambda: Sample(tables.blocks(_TABLE).replace(b"2026", b"2025"), _AMOUNTS, "running"),
    "ofx1": lambda: Sample(
        builders.ofx_export(_MOVES, closing=_HISTORY.closing_minor).encode(), _AMOUNTS, "none"
    ),
    "ofx2": lambda: Sample(exports.savings_ofx(_HISTORY).replace(b">CREDIT<", b">OTHER<"), _AMOUNTS, "none"),
    "qif": lambda: Sample(_written(formats.qif), _AMOUNTS, "none"),
    "camt053": lambda: Sample(_written(formats.camt), _AMOUNTS, "totals"),
    "mt940": lambda: Sample(_written(formats.mt940), _AMOUNTS, "totals"),
    "ubl": lambda: Sample(electronic.UBL.encode(), _INVOICE, "totals"),
    "cii": lambda: Sample(electronic.CII.encode(), _INVOICE, "totals"),
    "settlement": _settlement,
    "trial-balance": lambda: Sample(_TRIAL_BALANCE, [120_050, -300_000, 179_950], "totals"),
    "facturx": lambda: Sample(
        electronic.pdf(electronic.PAGE, electronic.CII), _INVOICE, "totals", _in_facturx
    ),
    "pdf-statement": _statement,
    "pdf-invoice": _invoice,
    "pdf-payslip": _payslip,
    "png": partial(_picture, "PNG"),
    "jpeg": partial(_picture, "JPEG"),
    "tiff": partial(_picture, "TIFF", compression="tiff_lzw"),
}
