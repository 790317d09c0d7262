"""Usage: close_month.py BUILD. Closes a month of a million sessions, for 10,000 tenants."""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TENANTS, SESSIONS, FILES = 10_000, 1_000_000, 4
JANUARY, DAY_SECONDS = 1767225600, 86400
SKUS = ["H100", "A100", "L40S"]
PRICES = {
    "flat prices": "meter,sku,price\ncard_time,*,2.49\n",
    "tiers, classes and increments": "meter,sku,price,above,class,increment_seconds\n" + "".join(
        f"card_time,{sku},2.49,0,,60\ncard_time,{sku},1.99,100,,\ncard_time,{sku},0.99,0,spot,60\n"
        for sku in SKUS)}


class Store:
    def __init__(self, program: Path, folder: Path | str) -> None:
        self.command = [str(program), "--store", str(folder)]

    def run(self, *words: str, file: str = "") -> str:
        return subprocess.run([*self.command, *words], input=file, check=True, capture_output=True,
                              text=True).stdout

    def measure(self, title: str, *words: str) -> None:
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", *self.command, *words], check=True, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        memory_mb = int(done.stderr.split()[-1]) * 1024 / 1e6
        print(f"| {title} | {time.perf_counter() - start:.2f} s | {memory_mb:.0f} MB |", flush=True)

    def invoices(self) -> list[tuple[str, str, str]]:
        rows = csv.DictReader(self.run("invoices", "list", "--format", "csv").splitlines())
        return [(row["number"], row["tenant"], row["total"]) for row in rows]


def fill(store: Store, first: int = JANUARY, span_seconds: int = 30 * DAY_SECONDS) -> None:
    chance = random.Random(1)
    store.run("init")
    store.run("tenants", "load", "-", file="tenant,tax_rate,prepaid\n" + "".join(
        f"tenant-{number},0.2,yes\n" for number in range(TENANTS)))
    for part in range(FILES):
        rows = ["id,tenant,gpu_model,gpus,start,end,class"]
        for number in range(part, SESSIONS, FILES):
            start = first + chance.randrange(span_seconds)
            rows.append(f"job-{number},tenant-{chance.randrange(TENANTS)},{chance.choice(SKUS)},"
                        f"{chance.choice([1, 2, 8])},{start},{start + chance.randrange(1, 20_000)},"
                        f"{chance.choice(['', '', 'spot'])}")
        store.run("import", "jobs", "-", file="\n".join(rows))


def kill_halfway(store: Store) -> int:
    """Returns how many invoices there were by then."""
    with subprocess.Popen([*store.command, "close", "2026-01"], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and len(store.invoices()) < TENANTS // 3:
            time.sleep(0.1)
        run.kill()
    return len(store.invoices())


def main(program: Path, folder: Path) -> None:
    fill(Store(program, folder / "filled"))
    print("| Step | Time | Peak memory |\n|---|---|---|")
    for title, prices in PRICES.items():
        whole, killed = (Store(program, shutil.copytree(folder / "filled", folder / title / name))
                         for name in ("whole", "killed"))
        for store in whole, killed:
            store.run("prices", "load", "-", file=prices)
        whole.measure(f"every live balance, {title}", "wallets", "list")
        whole.measure(f"`close`, {title}", "close", "2026-01")
        issued = kill_halfway(killed)
        killed.measure(f"the rest, after a kill at {issued:,} invoices", "close", "2026-01")
        invoices = killed.invoices()
        if not 0 < issued < TENANTS or invoices != whole.invoices() or [
                row[0] for row in invoices] != [f"INV-{n:06}" for n in range(1, TENANTS + 1)]:
            sys.exit("The kill missed, or the invoices differ from those of the whole run.")
    whole.measure("`verify`", "verify")
    whole.measure("one proof", "invoices", "proof", "INV-000001")
    whole.measure("one statement", "invoices", "statement", "INV-000001")
    whole.measure("one breakdown", "invoices", "breakdown", "INV-000001")
    whole.measure("one PDF", "invoices", "pdf", "INV-000001")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) / "gpumeter", Path(scratch))
