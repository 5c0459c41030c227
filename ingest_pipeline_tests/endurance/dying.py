"""`ingest`, killed outright at its Nth step: `python dying.py N ARGUMENT...`

A step is a statement, a commit, or a change to a file. With N = 0 it lives, and prints the kind of each.
"""

import atexit
import os
import signal
import sys

from sqlalchemy import Engine, event

from ingest_pipeline.cli import main

FILE_EVENTS = ("shutil.copyfile", "os.mkdir", "os.rename", "os.remove")


def die_at(last):
    steps = []

    def step(kind):
        steps.append(kind)
        if len(steps) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    event.listen(Engine, "before_cursor_execute", lambda *_: step("statement"))
    event.listen(Engine, "commit", lambda *_: step("commit"))
    sys.addaudithook(lambda name, _: name in FILE_EVENTS and step(name))
    atexit.register(lambda: print("\n", *steps))


if __name__ == "__main__":
    die_at(int(sys.argv.pop(1)))
    main()
