"""One partition a month, keyed YYYY-MM, up to and including the current one."""

from pathlib import Path

import dagster as dg

from ingest_pipeline.model.errors import Refused
from ingest_pipeline.settings import Company
from ingest_pipeline.settings.file import load_settings

TIMEZONE = "Europe/London"


def monthly_partitions(folder: Path) -> dg.TimeWindowPartitionsDefinition:
    try:
        company = load_settings(folder).company
    except Refused:  # the definitions still load, and each tick and run says what is wrong
        company = Company()
    return dg.MonthlyPartitionsDefinition(company.first_month, fmt="%Y-%m", timezone=TIMEZONE, end_offset=1)
