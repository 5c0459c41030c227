"""XLSX, XLS and ODS workbooks: a grid for each sheet."""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
)

from ingest_pipeline.reading import limits
from ingest_pipeline.reading.errors import Unreadable, damaged
from ingest_pipeline.reading.grid import Grid, Line
from ingest_pipeline.reading.sheet_sizes import CELLS, require_small
from ingest_pipeline.reading.source import Source

_DAMAGED = "the file is a damaged workbook, or an Office file of another kind"


def read(source: Source) -> Iterator[Grid]:
    route = "ods" if "content.xml" in source.members else "xlsx" if source.members else "xls"
    limits.require_holdable(source.size)
    require_small(source)
    try:
        # Given a path, calamine would go by the extension.
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    if sheet.end:
                        cells = (sheet.end[0] + 1) * (sheet.end[1] + 1)
                        limits.require_within(cells, limits.MAX_SHEET_CELLS, CELLS)
                        yield Grid(route, partial(_lines, sheet), about.name)
    except PasswordError as error:
        raise Unreadable("password", "the workbook has a password. Save a copy without one.") from error
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise limits.exceeded(limits.MAX_SHEET_CELLS, CELLS) from error
        raise damaged(_DAMAGED) from error
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # from Rust: it cannot be imported, and is no Exception
            raise
        raise damaged(_DAMAGED) from error


def _lines(sheet: CalamineSheet) -> Iterator[Line]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows, 1):
        yield number, [cell if isinstance(cell, str) else _text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return _plain(cell)
    if isinstance(cell, dt.datetime):
        return cell.isoformat(" ", "seconds")
    # An error such as #REF! stays visible: as an empty cell it would pass for nothing paid.
    return cell.value if isinstance(cell, CellError) else str(cell)


def _plain(number: float) -> str:
    """The decimal that a spreadsheet means: 15 digits at most, less the noise that its sums leave."""
    text = f"{round(number, 7) + 0.0:.15g}"
    return f"{Decimal(text):f}" if "e" in text else text
