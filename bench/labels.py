"""Usage: labels.py BUILD [ROWS]. Measures whether a label's number of values slows ingest or the
balance. Each store gets the same requests, and differs only in their labels and prices."""

import csv
import io
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from metered import goal

BALANCE_RUNS = 15
PRICES = "meter,sku,price,label.tier,user\ninput_tokens,*,2,,\n"
LABEL_PRICES = PRICES + "input_tokens,*,1,batch,\ninput_tokens,*,2,,u0\n"


def run(command: list[str], stdin: str = "") -> tuple[float, str]:
    """Processor seconds, which other work on the machine hardly changes, and the output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, input=stdin, check=True, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def requests(rows: int, users: int) -> str:
    """Over the last week. One in four is a batch request, unless there are no labels."""
    now = int(time.time())
    return "id,tenant,model,time,input_tokens,output_tokens,label.tier,user\n" * bool(users) \
        + "id,tenant,model,time,input_tokens,output_tokens\n" * (not users) + "".join(
            f"r{row},acme,llama,{now - 604800 * (rows - row) // rows},1000,0"
            + (f",{'' if row % 4 else 'batch'},u{row % users}\n" if users else "\n")
            for row in range(rows))


def measure(program: Path, title: str, rows: int, users: int, prices: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as store:
        command = [str(program), "--store", store]
        run([*command, "init"])
        run([*command, "prices", "load", "-"], prices)
        ingest, _ = run([*command, "import", "tokens", "-"], requests(rows, users))
        balances = [run([*command, "wallets", "list", "--tenant", "acme", "--format", "csv"])
                    for _ in range(BALANCE_RUNS)]
    # The price for a user comes before that for a tier, so the batches of u0 cost the full price.
    batches = sum(row % users != 0 for row in range(0, rows, 4)) if prices == LABEL_PRICES else 0
    wallet, = csv.DictReader(io.StringIO(balances[0][1]))
    assert abs(Decimal(wallet["unbilled"]) - Decimal(2 * rows - batches) / 1000) <= Decimal("0.02")
    balance = statistics.median(seconds for seconds, _ in balances)
    print(f"| {title} | {ingest:.1f} s | {balance * 1000:.0f} ms |", flush=True)
    return ingest, balance


def main(program: Path, rows: int) -> None:
    print(f"Processor time for {rows:,} requests.\n")
    print("| Labels | Import | One balance |\n|---|---|---|")
    measure(program, "none", rows, 0, PRICES)
    few = measure(program, "10 users, with prices by tier and user", rows, 10, LABEL_PRICES)
    many = measure(program, f"{rows:,} users, with those prices", rows, rows, LABEL_PRICES)
    goal("Import with a value for each request, against 10", many[0] / few[0], most=1.25)
    goal("Balance with a value for each request, against 10", many[1] / few[1], most=1.25)


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "gpumeter", int(sys.argv[2]) if len(sys.argv) > 2 else 1000000)
