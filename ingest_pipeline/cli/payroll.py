"""ingest report payroll"""

from itertools import groupby

import typer

from ingest_pipeline.cli.closing import warn_if_incomplete
from ingest_pipeline.cli.options import AsJson, open_books
from ingest_pipeline.cli.output import heading, say, show_json, table
from ingest_pipeline.model.money import format_minor

_COLUMNS = {
    "Gross": "gross_minor",
    "RSU vests": "rsu_vest_minor",
    "Tax on cash": "cash_tax_minor",
    "Tax on RSUs": "rsu_tax_minor",
    "NI": "ni_minor",
    "Net": "net_minor",
}


def payroll(context: typer.Context, as_json: AsJson = False) -> None:
    """Pay for each tax year and employee, with tax split between cash pay and RSU vests."""
    with open_books(context.obj) as books:
        years = books.payroll()
        warn_if_incomplete(books.completeness(), as_json=as_json)
    if as_json:
        return show_json(years)
    if not years:
        say("No payslip has been accepted.")
    for title, group in groupby(years, lambda year: (year.tax_year, year.employer, year.is_own)):
        tax_year, employer, is_own = title
        heading(f"{tax_year}: {employer or 'unnamed employer'}" + ("" if is_own else " (recorded only)"))
        rows = (
            [year.employee or "", *(format_minor(getattr(year.total, name)) for name in _COLUMNS.values())]
            for year in group
        )
        table(["Employee", *_COLUMNS], rows, figures=list(_COLUMNS))
        say()
    return None
