"""Usage: backtest.py BUILD. Times the backtest on real traces, and scores the freeze policy."""

import re
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TRACES = Path(__file__).resolve().parents[2] / "shared/traces"
SCORED = ["philly", "theta", "venus"]
SEEDS = [1, 2, 3]


def main(program: str, store: str) -> None:
    command = [program, "--store", store]
    subprocess.run([*command, "init"], check=True, capture_output=True)
    print("| Trace | Time | Findings per tenant-month | Freezes |\n|---|---|---|---|")
    for name in [*SCORED, "openb"]:
        start = time.perf_counter()
        done = subprocess.run(
            [*command, "backtest", str(TRACES / f"{name}.jobs.csv.gz")],
            check=True,
            capture_output=True,
            text=True,
        )
        ((rate, freezes),) = re.findall(r"([\d.]+) per tenant-month. Freezes: (\d+)", done.stderr)
        print(f"| {name} | {time.perf_counter() - start:.2f} s | {rate} | {freezes} |", flush=True)

    sys.dont_write_bytecode = True
    sys.path.insert(0, str(TRACES))
    leaks = runpy.run_path(str(TRACES / "leaks.py"))
    for names, seed in [*((SCORED, seed) for seed in SEEDS), (["openb"], 1)]:
        total = leaks["score"](program, [TRACES / f"{name}.jobs.csv.gz" for name in names], seed)
        print(f"{', '.join(names)}, seed {seed}: {leaks['summary'](total)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(f"{sys.argv[1]}/gpumeter", f"{folder}/store")
