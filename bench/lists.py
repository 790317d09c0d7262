"""Usage: lists.py BUILD [sorted]. Times the console's requests, with 10,000 tenants.

First come sorted and filtered pages, on SQLite and on PostgreSQL, in the store of sorted_lists.py.
Unless `sorted` is given, a million sessions follow: in the running month, and in a closed one."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from urllib.parse import quote

import sorted_lists
from close_month import JANUARY, PRICES, Store, fill
from postgres_peer import Postgres

RUNS, SORTED_RUNS = 5, 5
OF_A_RUNNING_MONTH = [
    "daily-spending?limit=31", "checklist",
    "overview?limit=1", "spending?limit=8", "tenants?limit=50", "wallets?limit=50&search=nt-999",
    "wallets?tenant=tenant-5000", "wallets?limit=50", "sessions?tenant=tenant-5000&limit=50",
    "usage?tenant=tenant-5000&window=day", "baselines/days?tenant=tenant-5000",
    "findings?limit=50", "leases?limit=50", "usage?window=session&limit=50"]
OF_A_CLOSED_MONTH = [
    "invoices?limit=50", "invoices?limit=50&held=true", "invoices/INV-005000",
    "sessions?tenant=tenant-5000&period=2026-01&order=cost&limit=50",
    "audit?limit=50&newest-first=true"]


@contextmanager
def serving(store: Store) -> Iterator[tuple[str, int]]:
    """Yields the server's URL and process id."""
    with subprocess.Popen([*store.command, "serve", "--listen", "127.0.0.1:0"], text=True,
                          stderr=subprocess.PIPE) as server:
        try:
            address = server.stderr and re.search(r"http://\S+", server.stderr.readline())
            yield (address[0], server.pid) if address else sys.exit("The server did not start.")
        finally:
            server.kill()


def measure(store: Store, paths: list[str]) -> None:
    credential = store.run("credentials", "create", "--role", "viewer").strip()
    headers = {"Authorization": f"Bearer {credential}"}
    with serving(store) as (url, _):
        for path in paths:
            times_ms = []
            for _ in range(RUNS):
                start = time.perf_counter()
                with urllib.request.urlopen(urllib.request.Request(f"{url}/api/v1/{path}",
                                                                   headers=headers)) as reply:
                    rows = len(json.load(reply)["data"])
                times_ms.append((time.perf_counter() - start) * 1000)
            print(f"| `{path}` | {rows} | {times_ms[0]:.0f} ms "
                  f"| {statistics.median(times_ms[1:]):.0f} ms |", flush=True)


def cpu_ms(processes: list[int]) -> float:
    """The processor time of these processes and their children, with all their threads."""
    total = 0.0
    for process in processes:
        for task in Path(f"/proc/{process}/task").glob("*"):
            with suppress(OSError):  # It has just ended.
                total += int((task / "schedstat").read_text().split()[0]) / 1e6
                total += cpu_ms([*map(int, (task / "children").read_text().split())])
    return total


def measure_sorted(store: Store, engine: str, helpers: list[int]) -> None:
    """The server's scheduled jobs run meanwhile, so the least processor time is the request's."""
    credential = store.run("credentials", "create", "--role", "viewer").strip()
    period = f"{sorted_lists.month_start(1):%Y-%m}"
    with serving(store) as (url, server):
        def ask(path: str) -> dict[str, int]:
            with urllib.request.urlopen(urllib.request.Request(
                    f"{url}/api/v1/{quote(path.format(period=period), '/?&=')}",
                    headers={"Authorization": f"Bearer {credential}"})) as reply:
                return dict(json.load(reply))

        while "as_of" not in ask("wallets?recent=true&limit=1"):
            time.sleep(0.1)
        counts = {path: ask(path).get("matching", 0) for path in sorted_lists.REQUESTS}
        times: dict[str, list[tuple[float, float]]] = {path: [] for path in counts}
        for path in [*counts] * SORTED_RUNS:
            before_ms, start = cpu_ms([server, *helpers]), time.perf_counter()
            ask(path)
            elapsed_ms = (time.perf_counter() - start) * 1000
            times[path].append((cpu_ms([server, *helpers]) - before_ms, elapsed_ms))
    print(f"| Request on {engine} | Matching rows | Processor | Elapsed |\n|---|---|---|---|")
    for path, runs in times.items():
        print(f"| `{path}` | {counts[path] or 'not counted'} "
              f"| {min(run[0] for run in runs):.0f} ms "
              f"| {statistics.median(run[1] for run in runs):.0f} ms |", flush=True)


def fill_sorted(store: Store) -> None:
    sorted_lists.add_tenants(store)
    credential = store.run("credentials", "create", "--role", "admin").strip()
    with serving(store) as (url, _):
        sorted_lists.add_money(url, credential)
    sorted_lists.add_months(store)


def measure_both_engines(program: Path, folder: Path) -> None:
    store = Store(program, folder / "sorted")
    fill_sorted(store)
    measure_sorted(store, "SQLite", [])
    os.environ["XDG_DATA_HOME"] = str(folder / "home")
    with Postgres() as postgres:
        store.run("migrate", "--to", postgres.url)
        postgres.run("VACUUM ANALYZE")
        postmaster = int(Path(postgres.folder, "postmaster.pid").read_text().split()[0])
        measure_sorted(Store(program, postgres.url), "PostgreSQL", [postmaster])


def measure_sessions(program: Path, folder: Path) -> None:
    now = datetime.now(timezone.utc)
    month_start = int(now.replace(day=1, hour=0, minute=0, second=0).timestamp())
    print("| Request | Rows | First | Again |\n|---|---|---|---|")
    running, closed = Store(program, folder / "running"), Store(program, folder / "closed")
    fill(running, month_start, max(1, int(now.timestamp()) - month_start - 20_000))
    running.run("prices", "load", "-", file=PRICES["flat prices"])
    measure(running, OF_A_RUNNING_MONTH)
    fill(closed, JANUARY)
    closed.run("prices", "load", "-", file=PRICES["flat prices"])
    closed.run("close", "2026-01")
    measure(closed, OF_A_CLOSED_MONTH)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure_both_engines(Path(sys.argv[1]) / "gpumeter", Path(scratch))
        if sys.argv[2:] != ["sorted"]:
            measure_sessions(Path(sys.argv[1]) / "gpumeter", Path(scratch))
