"""The demo's made-up fleet: its tenants, prices, history and nodes."""

import random
import time
from pathlib import Path

# A column `simulated` keeps a file out of any real store.
TENANTS = """tenant,name,timezone,tax_rate,daily_card_hours,prepaid,simulated
aurora,Aurora Vision (simulated),America/New_York,0,,no,yes
bluefin,Bluefin Bio (simulated),Europe/London,0.2,,yes,yes
qingyun,青云科技 (simulated),Asia/Shanghai,0.06,,no,yes
tern,Tern Robotics (simulated),UTC,0,240,no,yes
"""
PRICES = """meter,sku,price,simulated
card_time,B200,4.99,yes
card_time,H100,2.49,yes
card_time,A100,1.29,yes
input_tokens,*,0.27,yes
output_tokens,*,1.10,yes
"""
*OWNERS, STEADY = [line.split(",")[0] for line in TENANTS.splitlines()[1:]]
NODES = {"node-1": "NVIDIA H100 80GB HBM3", "node-2": "NVIDIA A100-SXM4-80GB"}
GPUS_PER_NODE = 4
HOUR_SECONDS = 3600


def jobs(from_seconds: int, to_seconds: int) -> str:
    chance = random.Random(1)
    lines = ["id,tenant,gpu_model,gpus,start,end,simulated"]
    for start in range(from_seconds, to_seconds, 2 * HOUR_SECONDS):
        end = min(start + chance.randint(600, 20 * HOUR_SECONDS), to_seconds)
        lines.append(f"job-{len(lines)},{chance.choice(OWNERS)},{chance.choice(['H100', 'A100'])},"
                     f"{chance.choice(['0.5', '1', '1', '2', '4'])},{start},{end},yes")
    return "\n".join(lines)


def steady_jobs(from_seconds: int, to_seconds: int, month_seconds: int) -> str:
    """Four GPUs all the time, with one unusual day and a later day over the limit."""
    def day(number: int) -> str:
        start = month_seconds + (number - 1) * 24 * HOUR_SECONDS
        return f"{start},{start + 24 * HOUR_SECONDS}"
    return ("id,tenant,gpu_model,gpus,start,end,simulated\n"
            f"serving,{STEADY},A100,4,{from_seconds},{to_seconds},yes\n"
            f"sweep,{STEADY},A100,3,{day(9)},yes\n"
            f"retraining,{STEADY},A100,8,{day(21)},yes")


def requests(from_seconds: int, to_seconds: int) -> str:
    chance = random.Random(2)
    lines = ["id,tenant,model,time,input_tokens,output_tokens,api_key,simulated"]
    for moment in range(from_seconds, to_seconds, 600):
        lines.append(f"request-{len(lines)},{OWNERS[0]},llama-70b,{moment},"
                     f"{chance.randint(500, 90000)},{chance.randint(50, 4000)},"
                     f"{'nightly' if moment % (4 * HOUR_SECONDS) == 0 else 'website'},yes")
    return "\n".join(lines)


def make_host(root: Path, node: str) -> None:
    """Writes what an agent reads on a node: its GPUs, its processes and its users."""
    files = {
        "proc/sys/kernel/random/boot_id": "0de40de4\n",
        "etc/passwd": "".join(f"{owner}:x:{1000 + number}:100::/:/bin/sh\n"
                              for number, owner in enumerate(OWNERS)),
        "gpus": "",
    }
    for gpu in range(GPUS_PER_NODE):
        pid, sm_percent = 4000 + gpu, 60 + 8 * gpu if "H100" in NODES[node] else -1
        files[f"proc/{pid}/status"] = f"Name:\ttrain\nUid:\t{1000 + gpu % len(OWNERS)}\n"
        files[f"proc/{pid}/stat"] = f"{pid} (train) R" + " 1" * 49
        uuid = f"GPU-simulated-{node}-{gpu}"
        files["gpus"] += (
            f"card {uuid} ok 97 {sm_percent} {NODES[node]}\n"
            f"process {uuid} compute {pid} {20480 + 8192 * gpu} 0 {2 * int(time.time())}\n")
    files["gpus"] += f"card GPU-simulated-{node}-spare ok 0 -1 {NODES[node]}\n"
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
