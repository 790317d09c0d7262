"""The same load on a store with five million samples, and on one with fifty. Usage: BUILD"""

import statistics
import sys
import tempfile
from pathlib import Path

from metered import BATCHES, MINUTES, NODES, Metered

TURNS, TURN_MINUTES = 5, 120


def take_turn(server: Metered) -> tuple[float, float, float]:
    start_seconds = server.start()
    cost = server.send(TURN_MINUTES)
    megabytes = server.peak_megabytes()
    server.stop()
    return NODES * TURN_MINUTES / cost.seconds, start_seconds * 1000, megabytes


def fill(server: Metered, times: int) -> None:
    server.enrol(NODES)
    for _ in range(times):
        server.send(MINUTES)
    server.run("reconcile")
    server.stop()


def main(build: Path, folder: Path) -> None:
    with Metered(build, folder / "short") as short, Metered(build, folder / "long") as long:
        fill(short, 1)
        fill(long, 10)
        turns = [(take_turn(short), take_turn(long)) for _ in range(TURNS)]
    print(f"{'history':>20}{BATCHES:>12,}{10 * BATCHES:>12,} batches; medians of {TURNS} turns")
    for i, name in enumerate(["batches a second", "start-up, ms", "peak memory, MB"]):
        before, after = (statistics.median(turn[j][i] for turn in turns) for j in range(2))
        print(f"{name:>20}{before:>12,.0f}{after:>12,.0f}  ratio {after / before:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
