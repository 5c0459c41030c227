"""A Redis server of the tests' own, on a free loopback port."""

import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running_redis(password):
    """Its URL."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="redis-") as folder:
        settings, log = Path(folder, "redis.conf"), Path(folder, "log")
        settings.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\nlogfile log\n')
        log.touch()
        with subprocess.Popen(["redis-server", settings], cwd=folder) as process:
            try:
                while "Ready to accept" not in log.read_text():
                    assert process.poll() is None, log.read_text()
                    time.sleep(0.02)
                yield f"redis://:{password}@127.0.0.1:{port}/0"
            finally:
                process.terminate()
