"""XLSX, XLS and ODS workbooks: a grid for each sheet."""

import datetime as dt
from collections.abc import Iterator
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
from ingest_pipeline.reading.source import Source


def read(source: Source) -> Iterator[Grid]:
    route = "ods" if "content.xml" in source.members else "xlsx" if source.members else "xls"
    limits.require_within(source.size, limits.MAX_WHOLE_BYTES, "bytes for this format")
    try:
        # Given a path, calamine would go by the extension.
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    if sheet.end:
                        _require_modest(sheet.end[0] + 1, sheet.end[1] + 1)
                        yield Grid(route, partial(_lines, sheet), about.name)
    except PasswordError as error:
        raise Unreadable("password", "the workbook has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise damaged("the file is a damaged workbook, or an Office file of another kind") from error


def _require_modest(rows: int, columns: int) -> None:
    limits.require_within(rows * columns, limits.MAX_SHEET_CELLS, "cells in a sheet")


def _lines(sheet: CalamineSheet) -> Iterator[Line]:
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True), 1):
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
