"""A PostgreSQL server of the tests' own, reached only through a socket in a private folder."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

INITDB = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
# Like most real servers, it does not sort text by its bytes.
_LOCALE = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-GB"]
_SETTINGS = ["listen_addresses=", "fsync=off", "full_page_writes=off", "autovacuum=off"]


class Server:
    def __init__(self, folder):
        self.folder = folder
        self._numbers = count(1)

    def url(self, name, user="postgres"):
        return f"postgresql://{user}@/{name}?host={self.folder}&port=5432"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self, template="template0"):
        """The name of a new database, which is dropped afterwards."""
        name = f"books_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield name
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running_server():
    # Not under pytest's own folder, which is too long for a socket and closed to other users.
    with tempfile.TemporaryDirectory(prefix="pg-") as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL will not run as root
            shutil.chown(folder, "postgres")
            options |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        subprocess.run(
            [INITDB, "data", "-U", "postgres", "-A", "trust", "-N", *_LOCALE], check=True, **options
        )
        address = ["-p", "5432", "-U", "postgres"]
        start = [INITDB.with_name("postgres"), "-D", "data", "-k", folder, *address[:2]]
        log = Path(folder, "log")
        with (
            log.open("w") as errors,
            subprocess.Popen([*start, *(f"--{s}" for s in _SETTINGS)], stderr=errors, **options) as process,
        ):
            try:
                while subprocess.call([INITDB.with_name("pg_isready"), "-q", "-h", folder, *address]):
                    assert process.poll() is None, log.read_text()
                    time.sleep(0.05)
                yield Server(folder)
            finally:
                process.send_signal(signal.SIGINT)
