#!/usr/bin/env python3
"""Set up .venv if it needs it, then run one task. Needs only Python 3.11 or later.

python3 dev.py demo     run the example company
python3 dev.py test     run the tests (further arguments go to pytest)
python3 dev.py lint     ruff, mypy and the import rules
python3 dev.py bench    the benchmarks (further arguments choose among them)
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")

TASKS = {
    "demo": [["ingest", "demo"]],
    "test": [["pytest", "-q", "-n", "auto"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    "bench": [["python", "-m", "benchmarks"]],
}


def run(program: str, *arguments: str) -> None:
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(VENV)}
    if code := subprocess.call([str(BIN / program), *arguments], cwd=ROOT, env=environment):
        sys.exit(code)


def install() -> None:
    stamp = VENV / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv. This takes a minute or two, once.", file=sys.stderr)
    if not VENV.exists():
        venv.create(VENV, symlinks=os.name != "nt")
    subprocess.run([BIN / "python", "-m", "ensurepip"], check=True, stdout=subprocess.DEVNULL)
    run("python", "-m", "pip", "install", "--quiet", "uv")
    run("uv", "pip", "install", "--quiet", "--compile-bytecode", "--editable", ".[dev]")
    stamp.write_text(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything has checked
        sys.exit("ingest-pipeline needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    install()
    for command in TASKS[sys.argv[1]]:
        run(*command, *sys.argv[2:])
