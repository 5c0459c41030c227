"""`ingest serve` under load: many clients, a kill in the middle, and Paperless-ngx calling meanwhile."""

import json
import os
import random
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import httpx

from benchmarks.harness import INGEST, UNMEASURED, Bench, Result, Timing, benchmark, within

UPLOADS, CLIENTS, ACCOUNTS, ROWS = 200, 20, 4, 10
TOKEN, WEBHOOK_TOKEN = "made-up-token", "made-up-webhook-token"
PATIENCE_SECONDS = 300
SETTINGS = '[company]\nname = "Example Ltd"\n' + "".join(
    f'[accounts.bank{number}]\ntype = "bank"\n' for number in range(ACCOUNTS)
)


class Server:
    def __init__(self, folder: Path, paperless_port: int) -> None:
        self.folder, self.port = folder, 0
        self._environment = os.environ | {
            "INGEST_API_TOKEN": TOKEN,
            "WEBHOOK_BEARER_TOKEN": WEBHOOK_TOKEN,
            "PAPERLESS_URL": f"http://127.0.0.1:{paperless_port}",
            "PAPERLESS_API_TOKEN": "made-up",
        }
        self._environment.pop("DB_CONNECTION_STRING", None)
        self.client = httpx.Client(
            headers={"Authorization": f"Bearer {TOKEN}"}, timeout=PATIENCE_SECONDS, trust_env=False
        )
        self.is_up = threading.Event()

    def start(self) -> None:
        self.process = subprocess.Popen(
            [INGEST, "--books", self.folder, "serve", "--port", "0"],
            env=self._environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.port = int(self.process.stdout.readline().rpartition(":")[2])
        self.client.get(self.url("/health"))
        self.is_up.set()

    def kill(self) -> None:
        self.is_up.clear()
        self.process.kill()
        self.process.communicate()

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.port}{path}"

    def ask(self, method: str, path: str, **options) -> dict:
        """As a careful client does: a request that got no answer is sent again."""
        while self.is_up.wait(PATIENCE_SECONDS):
            with suppress(httpx.NetworkError, httpx.RemoteProtocolError):
                return self.client.request(method, self.url(path), **options).raise_for_status().json()
        raise RuntimeError("the server did not come back")

    def upload(self, account: str, text: str) -> str:
        return self.ask("POST", "/statements", files={"file": text.encode()}, data={"account": account})["id"]

    def wait_for(self, session_id: str) -> None:
        while self.ask("GET", f"/statements/{session_id}/import-preview")["status"] in (
            "pending",
            "processing",
        ):
            time.sleep(0.2)


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    folder.mkdir()
    (folder / "ingest.toml").write_text(SETTINGS)
    with socket.socket() as closed:  # bound, and never listening: a Paperless-ngx that is down
        closed.bind(("127.0.0.1", 0))
        server = Server(folder, closed.getsockname()[1])
        server.start()
        try:
            yield server
        finally:
            server.process.terminate()
            server.process.communicate()


def statements(rng: random.Random, how_many: int) -> tuple[list[str], int]:
    """An account's exports, each following the last, and what they add up to."""
    texts, balance, days = [], 0, (date(2025, 1, 13) + timedelta(n) for n in count())
    for _ in range(how_many):
        lines = ["Date,Description,Amount,Balance"]
        for _ in range(ROWS):
            amount = rng.randrange(100, 90_000) * (-1 if balance > 90_000 else 1)
            balance += amount
            lines.append(
                f"{next(days)},SAMPLE PAYEE {rng.choice('ABCDE')},{amount / 100:.2f},{balance / 100:.2f}"
            )
        texts.append("\n".join(lines))
    return texts, balance


def _webhook_seconds(server: Server, is_done: threading.Event) -> list[float]:
    seconds, numbers = [], count(1)
    with httpx.Client(
        headers={"Authorization": f"Bearer {WEBHOOK_TOKEN}"}, timeout=60, trust_env=False
    ) as hook:
        while not is_done.wait(0.2):
            if server.is_up.is_set():
                with suppress(httpx.NetworkError, httpx.RemoteProtocolError):
                    answer = hook.post(server.url("/webhook"), json={"document_id": next(numbers)})
                    seconds.append(answer.raise_for_status().elapsed.total_seconds())
    return sorted(seconds)


@benchmark
def server_uploads(bench: Bench) -> Iterator[Result]:
    rng = random.Random(bench.seed)
    accounts = {f"bank{number}": statements(rng, UPLOADS // ACCOUNTS) for number in range(ACCOUNTS)}
    files = [
        (account, texts[at]) for at in range(UPLOADS // ACCOUNTS) for account, (texts, _) in accounts.items()
    ]
    commits, is_half_done, is_done = count(1), threading.Event(), threading.Event()

    def client(number: int) -> None:
        for account, text in files[number::CLIENTS]:
            session_id = server.upload(account, text)
            server.wait_for(session_id)
            server.ask("POST", f"/statements/{session_id}/import-commit")
            if next(commits) == UPLOADS // 2:
                is_half_done.set()

    with (
        serving(bench.folder / "books") as server,
        ThreadPoolExecutor(CLIENTS + 1) as threads,
        ExitStack() as end,
    ):
        end.callback(is_done.set)
        started, hooks = time.perf_counter(), threads.submit(_webhook_seconds, server, is_done)
        finished = threads.map(client, range(CLIENTS))
        is_half_done.wait(PATIENCE_SECONDS)
        server.kill()
        server.start()
        list(finished)
        took = time.perf_counter() - started
        statuses = [session["status"] for session in server.ask("GET", "/statements")]
    command = [INGEST, "--books", server.folder]
    balances = json.loads(
        subprocess.run([*command, "report", "balances", "--json"], capture_output=True).stdout
    )
    is_exact = (
        statuses == ["completed"] * UPLOADS
        and all(balances.get(account) == total for account, (_, total) in accounts.items())
        and subprocess.run([*command, "verify"], stdout=subprocess.DEVNULL).returncode == 0
    )
    work = f"{UPLOADS} uploads previewed and committed by {CLIENTS} clients, with a kill"
    yield Result(work, Timing(took, UNMEASURED), target="nothing lost or doubled", met=is_exact)
    seconds = hooks.result()
    for name, share in (("median", 0.5), ("95th centile", 0.95), ("slowest", 1)):
        found = seconds[round(share * (len(seconds) - 1))]
        work = f"Webhook meanwhile, {name} of {len(seconds)}: {found * 1000:.0f} ms"
        yield Result(work, Timing(found, UNMEASURED), target="within 100 ms", met=found <= 0.1)


@benchmark
def server_polling(bench: Bench) -> Iterator[Result]:
    """A preview takes the write lock, which the queue needs too."""
    rng, is_done = random.Random(bench.seed), threading.Event()

    def read_some(account: str) -> tuple[Timing, list[str]]:
        started = time.perf_counter()
        ids = [server.upload(account, text) for text in statements(rng, CLIENTS)[0]]
        while any(
            session["status"] in ("pending", "processing") for session in server.ask("GET", "/statements")
        ):
            time.sleep(0.1)
        return Timing(time.perf_counter() - started, UNMEASURED), ids

    def poll(session_id: str) -> None:
        while not is_done.is_set():
            server.wait_for(session_id)

    with (
        serving(bench.folder / "books") as server,
        ThreadPoolExecutor(CLIENTS) as threads,
        ExitStack() as end,
    ):
        end.callback(is_done.set)
        _, ids = read_some("bank0")  # this also warms the workers
        quiet, _ = read_some("bank1")
        polling = threads.map(poll, ids)
        polled, _ = read_some("bank2")
        is_done.set()
        list(polling)
    yield within(
        f"{CLIENTS} uploads read while {CLIENTS} clients poll previews", polled, "no polling", quiet, 5
    )
