import json
import sys
from typing import NamedTuple

import pytest

from ingest_pipeline.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def words(self):
        """Standard output, however it was wrapped."""
        return " ".join(self.out.split())


@pytest.fixture
def ingest(monkeypatch, capsys, tmp_path):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("INGEST_BOOKS", "INGEST_DEBUG", "DB_CONNECTION_STRING"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ingest", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def june(tmp_path):
    file = tmp_path / "june.csv"
    file.write_text(
        "Date,Description,Amount,Balance\n"
        "13/06/2025,EXAMPLE STATIONERS,-12.50,987.50\n"
        "17/06/2025,SAMPLE CUSTOMER,200.00,1187.50\n"
        "23/06/2025,EXAMPLE STATIONERS,-7.25,1180.25\n"
    )
    return file


@pytest.fixture
def books(ingest, tmp_path):
    (tmp_path / "ingest.toml").write_text(
        '[company]\nname = "Example Ltd"\n[accounts.current]\ntype = "bank"\n'
        '[[rules]]\nmatch = "STATIONERS"\naccount = "purchases"\n'
        '[[rules]]\nmatch = "CUSTOMER"\naccount = "sales"\n'
    )
    return tmp_path
