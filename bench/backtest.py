"""Usage: backtest.py BUILD. Times the backtest on real traces, and scores the response to leaks."""

import csv
import importlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import ModuleType

TRACES = Path(__file__).resolve().parents[2] / "shared/traces"
SCORED = ["philly", "theta", "venus"]
SEEDS = [1, 2, 3]


def scorer(name: str) -> ModuleType:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(TRACES))
    return importlib.import_module(name)


def run(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True)


def time_jobs(command: list[str]) -> None:
    print("| Trace | Time | Findings per tenant-month | Freezes |\n|---|---|---|---|")
    for name in [*SCORED, "openb"]:
        start = time.perf_counter()
        done = run(*command, "backtest", TRACES / f"{name}.jobs.csv.gz")
        ((rate, freezes),) = re.findall(r"([\d.]+) per tenant-month. Freezes: (\d+)", done.stderr)
        print(f"| {name} | {time.perf_counter() - start:.2f} s | {rate} | {freezes} |", flush=True)


def count_priced_responses(command: list[str]) -> None:
    run(*command, "prices", "load", TRACES / "prices.csv")
    for name in SCORED:
        done = run(*command, "backtest", TRACES / f"{name}.jobs.csv.gz", "--format", "csv")
        rows = list(csv.DictReader(done.stdout.splitlines()))
        frozen = {row["tenant"] for row in rows if row["action"] == "freeze"}
        questions = sum(row["action"] == "ask" for row in rows)
        print(f"{name}, with prices: {len(frozen)} tenants frozen, {questions} questions")


def score_leaks(program: str) -> None:
    jobs, tokens = scorer("leaks"), scorer("token_leaks")
    for names, seed in [*((SCORED, seed) for seed in SEEDS), (["openb"], 1)]:
        total = jobs.score(program, [TRACES / f"{name}.jobs.csv.gz" for name in names], seed)
        print(f"{', '.join(names)}, seed {seed}: {jobs.summary(total)}", flush=True)
    for seed in SEEDS:
        total = tokens.score(program, TRACES / "servegen.tokens.csv.gz", seed)
        print(f"servegen, seed {seed}: {tokens.summary(total)}", flush=True)


def main(program: str, store: str) -> None:
    command = [program, "--store", store]
    run(*command, "init")
    time_jobs(command)
    count_priced_responses(command)
    score_leaks(program)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(f"{sys.argv[1]}/gpumeter", f"{folder}/store")
