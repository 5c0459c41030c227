"""Other programs that do part of the same work. They go in a virtual environment of their own."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.harness import Unavailable

FOLDER = Path(__file__).resolve().parent.parent / ".venv" / "peers"

BEANGULP = """
import sys
from beancount.parser import printer
from beangulp.importers import csvbase
class Importer(csvbase.Importer):
    date = csvbase.Date("Date", "%d/%m/%Y")
    narration = csvbase.Column("Description")
    amount = csvbase.Amount("Amount")
    balance = csvbase.Amount("Balance")
    def identify(self, filepath):
        return True
printer.print_entries(Importer("Assets:Current", "GBP").extract(sys.argv[1], []))
"""
BANKSTATEMENTPARSER = """
import sys
from bankstatementparser import create_parser
assert len(create_parser(sys.argv[1]).parse())
"""


@cache
def installed(package: str) -> Path:
    """The folder of its programs."""
    uv, programs = [sys.executable, "-m", "uv", "--quiet"], FOLDER / "bin"
    steps = [["pip", "install", "--compile-bytecode", "--python", programs / "python", package]]
    for step in ([] if programs.exists() else [["venv", "--python", sys.executable, FOLDER]]) + steps:
        if subprocess.run([*uv, *step], capture_output=True, check=False).returncode:
            raise Unavailable(f"{package} could not be installed")
    return programs
