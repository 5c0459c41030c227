import dagster as dg
import pytest

from ingest_pipeline.orchestration import assets, sensors
from ingest_pipeline.orchestration.build import build_definitions

SETTINGS = """\
[company]
name = "Example Ltd"
first_month = "2025-01"
[accounts.current]
type = "bank"
[[rules]]
match = "STATIONERS"
account = "purchases"
[[rules]]
match = "CUSTOMER"
account = "sales"
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Books with an empty inbox, where a file counts as whole at once."""
    monkeypatch.delenv("DB_CONNECTION_STRING", raising=False)
    for module in (assets, sensors):
        monkeypatch.setattr(module, "SETTLED_SECONDS", 0)
    (tmp_path / "ingest.toml").write_text(SETTINGS)
    (tmp_path / "documents/inbox/current").mkdir(parents=True)
    return tmp_path


@pytest.fixture
def defs(folder):
    return build_definitions(folder)


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as instance:
        yield instance


@pytest.fixture
def drop(folder):
    """Drop a month's statement: it opens at 1,000.00, and adds up unless `closing` is changed."""

    def write(month, closing="1180.25", payee="EXAMPLE STATIONERS"):
        file = folder / f"documents/inbox/current/export-{month}.csv"
        file.write_text(
            "Date,Description,Amount,Balance\n"
            f"{month}-13,EXAMPLE STATIONERS,-12.50,987.50\n"
            f"{month}-17,SAMPLE CUSTOMER,200.00,1187.50\n"
            f"{month}-23,{payee},-7.25,{closing}\n"
        )
        return file

    return write
