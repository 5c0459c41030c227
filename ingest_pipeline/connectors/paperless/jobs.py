"""The documents still to fetch. Each is a small file, so recording one never waits for the database.

A job starts in new/, moves to started/, and ends deleted or in failed/. A webhook that comes during a
fetch makes a new job beside the started one, because the file may have changed since.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ingest_pipeline.storage.files import written_atomically

FOLDER = ".paperless"
MOST_ATTEMPTS = 12
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 5, 3600


@dataclass(frozen=True)
class Job:
    document_id: int
    attempts: int = 0
    due: float = 0  # seconds since the epoch
    reason: str = ""  # why the last attempt failed
    may_pass: bool = True  # whether trying again could help


class Jobs:
    def __init__(self, books_folder: Path) -> None:
        self.folder = books_folder / FOLDER

    def record(self, document_id: int) -> None:
        self._write("new", Job(document_id))

    def waiting(self) -> list[Job]:
        new = self._read("new")  # first, or one that starts meanwhile would be in neither list
        return list({job.document_id: job for job in self._read("started") + new}.values())

    def failed(self) -> list[Job]:
        return self._read("failed")

    def is_any_due(self) -> bool:
        return any(job.due <= time.time() for job in self.waiting())

    def start(self, most: int) -> list[Job]:
        """Fresh jobs together, or else one retry alone, so that a bad file cannot keep spoiling others.

        The attempt is counted now, in case it kills the process.
        """
        fresh = self._read("new")[:most]
        due = fresh or [job for job in self._read("started") if job.due <= time.time()][:1]
        started = []
        for job in due:
            if fresh:
                self._path("started", job.document_id).parent.mkdir(exist_ok=True)
                self._path("new", job.document_id).replace(self._path("started", job.document_id))
            if job.attempts >= MOST_ATTEMPTS:
                self.fail(job, job.reason, may_pass=False)
                continue
            started.append(replace(job, attempts=job.attempts + 1, reason="The fetch has not finished."))
            self._write("started", started[-1])
        return started

    def finish(self, document_id: int) -> None:
        for state in ("failed", "started"):
            self._path(state, document_id).unlink(missing_ok=True)

    def fail(self, job: Job, reason: str, *, may_pass: bool) -> None:
        job = replace(job, reason=reason, may_pass=may_pass)
        if may_pass and job.attempts < MOST_ATTEMPTS:
            pause = min(_FIRST_PAUSE_SECONDS * 2**job.attempts, _LONGEST_PAUSE_SECONDS)
            self._write("started", replace(job, due=time.time() + pause))
        else:
            self._write("failed", job)
            self._path("started", job.document_id).unlink(missing_ok=True)

    def _path(self, state: str, document_id: int) -> Path:
        return self.folder / state / f"{document_id}.json"

    def _write(self, state: str, job: Job) -> None:
        with written_atomically(self._path(state, job.document_id)) as path:
            path.write_text(json.dumps(asdict(job)), encoding="utf-8")

    def _read(self, state: str) -> list[Job]:
        jobs = []
        for path in (self.folder / state).glob("*.json"):
            if path.stem.isdecimal():
                with suppress(FileNotFoundError):  # it has just moved on
                    jobs.append(_job_in(path))
        return sorted(jobs, key=lambda job: job.document_id)


def _job_in(path: Path) -> Job:
    try:
        return Job(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):  # the name is enough to do the job
        return Job(int(path.stem))
