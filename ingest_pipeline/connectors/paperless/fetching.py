"""Fetch documents and put them through the books. The books know a file by its hash, never by its id."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from ingest_pipeline.books import Books
from ingest_pipeline.connectors.paperless.client import NotFetched, Original, Paperless, Unavailable
from ingest_pipeline.connectors.paperless.config import Config
from ingest_pipeline.connectors.paperless.jobs import Job, Jobs
from ingest_pipeline.model.errors import Refused
from ingest_pipeline.stages.progress import Progress, silent
from ingest_pipeline.storage.files import written_atomically

GROUP = 25
_MOST_FAILURES_RUNNING = 3  # after which Paperless is taken to be down
_MOST_NAME_BYTES = 200
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')


@dataclass
class Tally:
    new: int = 0
    already_stored: int = 0
    entries_posted: int = 0
    failed: dict[int, str] = field(default_factory=dict)  # why, by document id


def backfill(books: Books, config: Config, tag: str | None, progress: Progress = silent) -> Tally:
    """Every document with this tag, or with None every document."""
    tally = Tally()
    with Paperless(config) as paperless:
        todo = [Job(document_id, attempts=1) for document_id in paperless.listing(tag)]
        for done in range(0, len(todo), GROUP):
            progress("paperless", done, len(todo))
            if not _take(books, paperless, todo[done : done + GROUP], tally):
                untried = (job.document_id for job in todo[done + GROUP :])
                tally.failed |= dict.fromkeys(untried, "Not tried, because Paperless keeps failing.")
                break
    return tally


def poll(folder: Path, config: Config) -> None:
    """Record a job for each tagged document that is new or modified, or that an outage lost.

    Whole lists are compared, because a tag or a permission can be given without `modified` moving.
    """
    jobs = Jobs(folder)
    with Paperless(config) as paperless:
        listing = paperless.listing(config.tag)
    memory = jobs.folder / "polled.json"
    try:
        before = json.loads(memory.read_bytes())
    except (FileNotFoundError, ValueError):
        before = {}
    lost = {job.document_id for job in jobs.failed() if job.may_pass}
    lost -= {job.document_id for job in jobs.waiting()}
    for document_id, modified in listing.items():
        if before.get(str(document_id)) != modified or document_id in lost:
            jobs.record(document_id)
    with written_atomically(memory) as path:
        path.write_text(json.dumps(listing), encoding="utf-8")


def work_once(folder: Path, config: Config) -> Tally | None:
    """Do one group of jobs. None if nothing is due, or another process is at work on them."""
    jobs, tally = Jobs(folder), Tally()
    try:
        lock = FileLock(jobs.folder / "lock").acquire(blocking=False)
    except Timeout:
        return None
    with lock:
        if not (started := jobs.start(GROUP)):
            return None
        try:
            with Books(folder) as books, Paperless(config) as paperless:
                _take(books, paperless, started, tally)
        except Exception as fault:  # the queue must go on; a fault's text could quote a document
            reason = str(fault) if isinstance(fault, Refused) else f"It stopped ({type(fault).__name__})."
            for job in started:
                if job.document_id not in tally.failed:
                    jobs.fail(job, reason, may_pass=True)
                    tally.failed[job.document_id] = reason
    return tally


def _take(books: Books, paperless: Paperless, group: Sequence[Job], tally: Tally) -> bool:
    """Finish or fail each job. False if Paperless seems to be down."""
    jobs = Jobs(books.folder)

    def fail(job: Job, error: NotFetched) -> None:
        jobs.fail(job, str(error), may_pass=error.may_pass)
        tally.failed[job.document_id] = str(error)

    outage: list[NotFetched] = []
    fetched: dict[Job, Path] = {}
    with books.scratch() as scratch:
        for job in group:
            if len(outage) == _MOST_FAILURES_RUNNING:
                fail(job, outage[-1])
                continue
            try:
                fetched[job] = _save(paperless.original(job.document_id), scratch, job.document_id)
                outage = []
            except NotFetched as error:
                fail(job, error)
                outage += [error] if error.may_pass else []
        if fetched:
            summary = books.run(fetched.values(), inbox=False)
            tally.entries_posted += summary.posted.entries
            for job, arrival in zip(fetched, summary.arrivals, strict=True):
                if arrival.problem:
                    fail(job, Unavailable(f"The file came, but {arrival.problem}."))
                    continue
                tally.new += arrival.is_new
                tally.already_stored += not arrival.is_new
                jobs.finish(job.document_id)
    return len(outage) < _MOST_FAILURES_RUNNING


def _save(original: Original, scratch: Path, document_id: int) -> Path:
    """Under its own name, as far as any file system allows it."""
    name = _NOT_IN_A_NAME.sub("_", original.name).encode()[-_MOST_NAME_BYTES:].decode(errors="ignore")
    path = scratch / str(document_id) / (name.strip(". ") or f"paperless-{document_id}")
    path.parent.mkdir()
    path.write_bytes(original.content)
    return path
