import os
import subprocess
import sys
from importlib.metadata import version

import pytest

MAIN = "from ingest_pipeline.cli import main; main()"


def test_help_loads_no_heavy_library():
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); {MAIN}"
    ran = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True)
    loaded = set(ran.stderr.split())
    assert "open-items" in ran.stdout
    assert "typer" in loaded
    assert not loaded & {"pandas", "pyarrow", "pydantic", "sqlalchemy", "dagster", "numpy"}


def test_version(ingest):
    assert ingest("--version") == (0, f"ingest {version('ingest-pipeline')}\n", "")


def test_a_reader_that_has_gone_away_is_no_error_to_show(june):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", MAIN, "extract", "--json", june]
    ran = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (1, b"")


def test_a_bug_is_a_plain_message(ingest, monkeypatch, june):
    monkeypatch.setattr("ingest_pipeline.inspection.validate_many", lambda _: 1 / 0)
    ran = ingest("extract", june)
    assert ran.code == 1
    assert ran.err.startswith("ingest stopped unexpectedly (ZeroDivisionError")


@pytest.mark.parametrize("command", ["run", "queries --json", "report balances", "verify", "export journal"])
def test_a_folder_without_books_is_refused_and_left_alone(ingest, tmp_path, command):
    ran = ingest(*command.split())
    assert (ran.code, ran.out, list(tmp_path.iterdir())) == (2, "", [])
    assert "ingest init" in ran.err
