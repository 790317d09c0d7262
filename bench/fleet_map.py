"""Usage: fleet_map.py BUILD. Times the requests of the overview's map, with 100,000 GPUs."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from metered import FIRST_MINUTE, Metered

NODES, NODES_AT_ONCE = 12_500, 500
PATHS = ["overview?limit=1", "gpu-counts?limit=100", "gpus?limit=192", "gpus?limit=192&state=idle",
         "gpus?limit=192&state=silent"]


def main(build: Path, folder: Path) -> None:
    with Metered(build, folder / "fleet") as server:
        server.enrol(NODES)
        for first_node in range(0, NODES, NODES_AT_ONCE):
            subprocess.check_output(server.load("send", NODES_AT_ONCE, FIRST_MINUTE, 1, 1,
                                                server.port, server.clock, first_node))
        print("| Request | Rows | First | Again |\n|---|---|---|---|")
        for path in PATHS:
            times = []
            for _ in range(2):
                start = time.perf_counter()
                rows = server.ask("GET", path)
                times.append(f"{(time.perf_counter() - start) * 1000:.0f} ms")
            print(f"| `{path}` | {len(rows)} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
