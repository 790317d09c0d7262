"""Jobs on a real Slurm, seen by the real agent through the real hook, on the real clock."""

import csv
import re
import subprocess
from collections import Counter
from decimal import Decimal

from conftest import HOME, MINORS, await_output, run
from node import Node
from product import Gpumeter

COLUMNS = "Cluster,JobID,JobIDRaw,Account,State,Start,End,ElapsedRaw,AllocTRES,User,Partition"
OTHER_USER = "--uid=daemon", "--output=/dev/null"
# A whole number of cents for each second, and for each quarter of a GPU.
PRICES = """meter,sku,price,partition,user
card_time,*,14400,,
card_time,*,7200,,daemon
cpu_time,*,36,,
cpu_time,*,108,cpu,
ram,*,36,cpu,"""
REQUEUE_ONCE = """sleep 3.4
[ -n "$SLURM_RESTART_COUNT" ] || { scontrol requeue $SLURM_JOB_ID; sleep 60; }"""


def submit(account, gpus, script, *flags):
    script = "echo $SLURM_JOB_GPUS >gpus.$SLURM_JOB_ID\n" + script
    return run("sbatch", "--parsable", "-A", account, f"--gres={gpus}", "--wrap", script, *flags)


def allocated(row):
    return dict(item.split("=") for item in row["AllocTRES"].split(","))


def gpus_in(row):
    """The node has four shards on each GPU."""
    counts = allocated(row)
    return sum(Decimal(counts.get(f"gres/{name}", 0)) / size
               for name, size in dict(gpu=1, npu=1, shard=4).items())


def devices_by_number():
    """slurmd lists its GPUs' files in its own order."""
    listing = subprocess.run(["slurmd", "-G", "-N", "n1"], capture_output=True, text=True).stderr
    minors = [int(minor) for minor in re.findall(r"Name=gpu .* File=\S*nvidia(\d)", listing)]
    assert sorted(minors) == sorted(MINORS) and minors != sorted(minors), listing
    return [f"GPU-{MINORS.index(minor)}" for minor in minors]


def run_jobs():
    submit("physics", "shard:1", "sleep 4.4")
    submit("biology", "shard:1", "sleep 2.4")
    submit("biology", "shard:2", "sleep 3.4")
    submit("physics", "npu:1", "sleep 2.4", *OTHER_USER)
    submit("physics", "gpu:2", "srun sleep 2; srun sleep 2.25")
    submit("biology", "gpu:h100:1", "sleep 3.4", "--array=0-2")
    submit("biology", "none", "sleep 2.4", "-p", "cpu", "-c", "3", "--mem=2G", *OTHER_USER)
    run("salloc", "-A", "biology", "--gres=gpu:1", "sleep", "4.4")  # nothing runs on the node
    await_output(lambda text: not text, "squeue", "-h")
    # Alone, since Slurm 22.05 can skip the second prolog if another job has just ended there.
    submit("physics", "gpu:1", REQUEUE_ONCE, "--requeue")
    await_output(lambda text: not text, "squeue", "-h")
    await_output(lambda text: text.count("COMPLETED") == 11, "sacct", "-aX")
    return run("sacct", "-aDP", "--noconvert", "-S", "now-1hours", "-o", COLUMNS)


def check_users_and_partitions(gpumeter, form, jobs):
    """Bills one form of sacct's output by itself, with cores, RAM and prices by label."""
    gpumeter.run("init")
    gpumeter.run("prices", "load", "-", stdin=PRICES)
    gpumeter.run("import", "sacct", "-", "--gres-per-gpu", "shard=4", stdin=form)
    used, due = Counter(), Counter()
    for job in jobs:
        amounts = dict(card_time=gpus_in(job), cpu_time=int(allocated(job)["cpu"]),
                       ram=Decimal(allocated(job).get("mem", "0").removesuffix("M")) / 1024)
        is_cpu = job["Partition"] == "cpu"
        cents = dict(card_time=200 if job["User"] == "daemon" else 400,
                     cpu_time=3 if is_cpu else 1, ram=1 if is_cpu else 0)
        for meter, amount in amounts.items():
            used[job["User"], job["Partition"], meter] += amount * int(job["ElapsedRaw"])
            due[job["Account"]] += Decimal(cents[meter] * amount * int(job["ElapsedRaw"])) / 100
    assert used["daemon", "cpu", "ram"] and used["daemon", "all", "card_time"]
    for *key, quantity in gpumeter.columns("user partition meter quantity", "usage", "--by",
                                           "user,partition"):
        used[tuple(key)] -= Decimal(quantity)
    assert set(used.values()) == {0}
    assert {tenant: Decimal(amount) for tenant, amount
            in gpumeter.columns("tenant unbilled", "wallets", "list")} == due
    gpumeter.check_whole()


def test_jobs_are_billed_as_sacct_says_and_once(slurm, tmp_path):
    gpumeter, node = Gpumeter(tmp_path), Node(tmp_path / "node")
    gpumeter.run("init", "--simulated")
    for gpu, minor in enumerate(MINORS):
        node.gpu(gpu)
        node.gpus("minor", f"GPU-{gpu}", minor)
    node.write("npus", "".join(f'npu_chip_info_utilization{{id="{npu}"}} 0\n' for npu in range(2)))
    agent = subprocess.Popen(
        [*node.command, "--host-root", "/", "run", "--server", gpumeter.serve().url, "--credential",
         gpumeter.run("nodes", "invite").stdout.strip(), "--npu-exporter", node.root / "npus"],
        env=node.environment("simulated"))
    await_output(lambda text: "reporting" in text, *gpumeter.command("nodes", "list"))
    account = run_jobs()
    agent.terminate()
    assert agent.wait() == 0

    jobs = [row for row in csv.DictReader(account.splitlines(), delimiter="|")
            if "." not in row["JobID"]]
    runs = {}
    for row in jobs:
        if gpus_in(row):
            session = f"test/{row['JobIDRaw']}"
            runs[session + "#1" * (session in runs)] = row | dict(gpus=gpus_in(row))
    assert len(runs) == 11 and sum("#" in session for session in runs) == 1

    seen = {session: (tenant, Decimal(seconds)) for tenant, session, seconds in gpumeter.sessions()}
    assert set(seen) == set(runs)
    for session, row in runs.items():
        tenant, seconds = seen[session]
        print(f"{session}: sacct {row['ElapsedRaw']} s, the agent {seconds / row['gpus']} s")
        assert tenant == row["Account"] and abs(seconds / row["gpus"] - int(row["ElapsedRaw"])) <= 1

    allocations, devices = gpumeter.columns("session device", "holds", "list"), devices_by_number()
    given = {f"test/{path.suffix[1:]}": {devices[int(number)] for number in numbers.split(",")}
             for path in HOME.glob("gpus.*") if (numbers := path.read_text().strip())}
    given = {session + "#1" * (session + "#1" in runs): gpus for session, gpus in given.items()}
    assert len(given) == 8 and given["test/1"] == given["test/2"]
    for session, gpus in given.items():
        assert {device for other, device in allocations if other == session} == gpus

    widths = re.sub(r"\w+", r"\g<0>%90", COLUMNS)
    forms = (run("env", "-u", "SLURM_TIME_FORMAT", "sacct", "-aD", "--json"), account,
             run("sacct", "-aD", "-o", widths))
    for number, form in enumerate(forms):
        check_users_and_partitions(Gpumeter(tmp_path, tmp_path / str(number)), form, jobs)
        gpumeter.run("import", "sacct", "-", "--gres-per-gpu", "shard=4", stdin=form)
        assert [(*names, Decimal(seconds)) for *names, seconds in gpumeter.sessions()] == sorted(
            (row["Account"], f"test/{row['JobID']}@{row['Start']}",
             row["gpus"] * int(row["ElapsedRaw"])) for row in runs.values())
    assert {sku.upper() for meter, sku in gpumeter.columns("meter sku", "usage")
            if meter == "card_time"} == {"H100", "NPU"}
    assert "cut it short" in gpumeter.run("import", "sacct", "-", status=1,
                                          stdin=run("sacct", "-aX", "-o", COLUMNS)).stderr
    assert {row["standing"] for row in gpumeter.rows("holds", "list")} == {"leased"}
    gpumeter.stop_servers()
