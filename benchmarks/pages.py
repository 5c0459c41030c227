"""The review desk: each page on books of 200,000 rows."""

import io
import os
import subprocess
import time
from collections.abc import Iterator
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.exports import start_books, write_csv
from benchmarks.harness import INGEST, UNMEASURED, Bench, Result, Timing, benchmark
from ingest_pipeline.books import Books

_TOKEN = "benchmark"


def _seconds(url: str) -> float:
    time.sleep(0.5)  # as a person would; the server spaces out previews that come without a pause
    request, start = Request(url, headers={"Authorization": f"Bearer {_TOKEN}"}), time.perf_counter()
    with build_opener(ProxyHandler({})).open(request) as response:
        response.read()
    return time.perf_counter() - start


@benchmark
def desk_pages(bench: Bench) -> Iterator[Result]:
    """The quickest of three requests. The server's memory is not measured."""
    folder = bench.folder / "books"
    start_books(folder)
    with Books(folder) as books:
        summary = books.run([write_csv(bench.folder / "bank.csv", 200_000, bench.seed)], account="current")
        last = books.account_lines("current", None, 1)[0].ref
        month = "".join(f"{day:02}/04/2026,EXAMPLE STATIONERS,-{day}.00\n" for day in range(1, 31))
        upload = io.BytesIO(f"Date,Description,Amount\n{month}".encode())
        session, _ = books.imports.receive(upload, "april.csv", "current")
        books.imports.claim()
        assert books.imports.process(session.id).status == "preview"
    paths = {
        "the desk": "/",
        "a query": f"/queries/{summary.queries[0].id}",
        "balances": "/balances",
        "an account": "/accounts/current",
        "VAT": "/vat",
        "a VAT box": "/vat?box=7",
        "the file's last entry": f"/entries/{last}",
        "payroll": "/payroll",
        "the next month's import": f"/imports/{session.id}",
    }
    command = [INGEST, "--books", str(folder), "serve", "--port", "0"]
    environment = {**os.environ, "INGEST_API_TOKEN": _TOKEN}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            address = next(server.stdout or iter(())).split()[-1]
            for name, path in paths.items():
                took = Timing(min(_seconds(address + path) for _ in range(3)), UNMEASURED)
                yield Result(f"Page: {name}", took, target="within 300 ms", met=took.seconds <= 0.3)
        finally:
            server.terminate()
