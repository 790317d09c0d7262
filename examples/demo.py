"""Usage: demo.py BUILD [--stay]

Runs a server and live agents on a throw-away store of simulated data. On a terminal, or with
--stay, they keep running until the demo is interrupted."""

import csv
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Optional

import demo_fleet as fleet

EXIT_NEEDS_ATTENTION = 3
BATCHES_AWAITED = 3
WAIT_SECONDS_MAX = 60


class Demo:
    def __init__(self, build: Path, cleanup: ExitStack) -> None:
        self.build, self.cleanup = build.resolve(), cleanup
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gpumeter-")))
        self.command = [str(self.build / "gpumeter"), "--store", str(self.folder / "store")]

    def run(self, *words: str, file: Optional[str] = None) -> str:
        done = subprocess.run([*self.command, *words], input=file, capture_output=True,
                              encoding="utf-8")
        if done.returncode not in (0, EXIT_NEEDS_ATTENTION):
            sys.exit(done.stderr)
        return done.stdout

    def show(self, title: str, *words: str) -> None:
        print(f"\n== {title}\n$ gpumeter {' '.join(words)}\n{self.run(*words)}", end="", flush=True)

    def start(self, command: list[str], **environment: str) -> str:
        """Starts a program that runs until the demo ends, and returns its first message."""
        process = self.cleanup.enter_context(subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env={**os.environ, **environment},
            start_new_session=True))
        self.cleanup.callback(process.communicate)
        self.cleanup.callback(process.terminate)
        assert process.stderr
        return str(process.stderr.readline())

    def start_server(self) -> str:
        greeting = self.start([*self.command, "serve", "--listen", "127.0.0.1:0"])
        address = re.search(r"http://\S+", greeting)
        return address[0] if address else sys.exit(greeting)

    def start_agent(self, node: str, url: str) -> None:
        host = self.folder / node
        fleet.make_host(host, node)
        agent = [str(self.build / "gpumeter-agent"), "--node", node, "--state-dir", f"{host}/state"]
        self.start([*agent, "run", "--server", url, "--host-root", str(host), "--interval", "1",
                    "--batch-interval", "1", "--credential", self.run("nodes", "invite").strip()],
                   LD_LIBRARY_PATH=str(self.build / "simulated"), SIMULATED_GPUS=f"{host}/gpus")

    def await_batches(self) -> None:
        deadline = time.monotonic() + WAIT_SECONDS_MAX
        while time.monotonic() < deadline:
            counts = csv.DictReader(self.run("batches", "count", "--format", "csv").splitlines())
            if len(fleet.NODES) == sum(row["outcome"] == "accepted"
                                       and int(row["count"]) >= BATCHES_AWAITED for row in counts):
                return
            time.sleep(0.2)
        sys.exit("The agents' batches did not arrive.")


def month_before(moment: datetime) -> datetime:
    return (moment.replace(day=1) - timedelta(days=1)).replace(day=1, hour=0, minute=0, second=0)


def present_incidents(demo: Demo, now: datetime) -> None:
    demo.run("tenants", "load", "-", file=f"tenant,exposure_limit\n{fleet.OWNERS[0]},100\n")
    demo.run("leases", "open", "stolen-key", "--tenant", fleet.OWNERS[0], "--gpu-model", "B200",
             "--gpus", "128", "--start", str(int(now.timestamp()) - fleet.HOUR_SECONDS))
    demo.run("detect")
    for title, tenant, severity in (
            ("A high finding: a stolen API key starts 128 GPUs, and passes the exposure limit",
             fleet.OWNERS[0], "high"),
            ("A medium finding: a day over the tenant's limit puts its invoice on hold",
             fleet.STEADY, "medium"),
            ("A low finding: an unusual day waits for review", fleet.STEADY, "low")):
        listed = demo.run("findings", "list", "--tenant", tenant, "--severity", severity,
                          "--format", "csv")
        demo.show(title, "findings", "show", next(csv.DictReader(listed.splitlines()))["id"])
    demo.show("A scheduler asks whether the frozen tenant may run",
              "tenants", "access", fleet.OWNERS[0])


def present_console(demo: Demo, url: str) -> None:
    def link(*flags: str) -> str:
        return demo.run("login", "--url", url, "--minutes", "1440", *flags).strip()
    print(f"\n== The console and the portal. Each link logs one browser in.\n"
          f"As the operator:  {link()}\n"
          f"As a tenant:      {link('--tenant', fleet.OWNERS[0])}\n"
          f"For more links:   {' '.join(demo.command)} login --url {url}", flush=True)


def present(demo: Demo, stays: bool) -> None:
    print("This fleet is SIMULATED: its GPUs, tenants and history are made up.\n"
          "The server, the agents and their signatures are real.", flush=True)
    now = datetime.now(timezone.utc)
    last_month = month_before(now)
    first_month = month_before(last_month)
    history = int(first_month.timestamp()), int(now.timestamp())
    demo.run("init", "--simulated", "--daily-card-hours", "0",
             "--issuer-name", "Example Cloud (simulated)")
    demo.run("tenants", "load", "-", file=fleet.TENANTS)
    demo.run("prices", "load", "-", file=fleet.PRICES)
    demo.run("wallets", "top-up", fleet.OWNERS[1], "--amount", "25000", "--id", "transfer-1")
    demo.run("import", "jobs", "-", file=fleet.jobs(*history))
    demo.run("import", "jobs", "-", file=fleet.steady_jobs(*history, int(last_month.timestamp())))
    demo.run("import", "tokens", "-", file=fleet.requests(*history))
    url = demo.start_server()
    for node in fleet.NODES:
        demo.start_agent(node, url)

    demo.run("close", f"{first_month:%Y-%m}")
    demo.show("Closing last month issues three invoices, and puts one on hold",
              "close", f"{last_month:%Y-%m}")
    demo.show("A prepaid tenant's invoice, paid from its wallet",
              "invoices", "show", "--tenant", fleet.OWNERS[1])
    demo.await_batches()
    demo.show("Two agents report from simulated nodes", "nodes", "list")
    demo.show("Live totals: this month so far", "usage", "--window", "running")
    present_incidents(demo, now)
    present_console(demo, url)

    print("\nAll of this was simulated, and its store is removed when the demo ends.", flush=True)
    if stays:
        print("The agents keep reporting. Ctrl-C stops the demo.", flush=True)
        signal.pause()
    else:
        print("There is no terminal, so the demo ends now and its links stop working.\n"
              "`make demo STAY=1` keeps it running.")


if __name__ == "__main__":
    for stop in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        on_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        present(Demo(Path(sys.argv[1]), stack), on_terminal or "--stay" in sys.argv[2:])
