"""A real Slurm of one node, with fake devices. `make test-slurm` gives it its own namespaces."""

import os
import socket
import stat
import subprocess
import time
from pathlib import Path

import pytest

from product import ROOT

HOME = Path("/run/slurm-test")
HOOK = ROOT / "packaging/slurm/gpumeter-slurm-hook"
# The GPUs' minor numbers, in NVML's order. There are so many that no job waits, because Slurm 22.05
# gives a waiting job a whole GPU as soon as one of the jobs that share it has ended.
MINORS = [2, 3, 4, 5, 6, 0, 1]
FILES = {
    "slurm.conf": f"""
        ClusterName=test
        SlurmctldHost={socket.gethostname().split(".")[0]}(127.0.0.1)
        SlurmUser=root
        StateSaveLocation={HOME}/state
        SlurmdSpoolDir={HOME}/spool
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        MpiDefault=none
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU_Memory
        DefMemPerCPU=256
        SchedulerParameters=batch_sched_delay=0,sched_interval=1
        SlurmdParameters=config_overrides
        AuthInfo=cred_expire=5
        AccountingStorageType=accounting_storage/slurmdbd
        AccountingStorageHost=127.0.0.1
        AccountingStorageTRES=gres/gpu,gres/gpu:h100,gres/shard,gres/npu
        AccountingStorageEnforce=limits
        GresTypes=gpu,shard,npu
        Prolog={HOOK}
        Epilog={HOOK}
        PrologFlags=Alloc
        NodeName=n1 NodeAddr=127.0.0.1 CPUs=20 RealMemory=64000 Gres=gpu:h100:7,shard:28,npu:2
        PartitionName=all Nodes=n1 Default=YES State=UP
        PartitionName=cpu Nodes=n1 State=UP""",
    "gres.conf": f"AutoDetect=nvml\nNodeName=n1 Name=npu File={HOME}/davinci[0-1]",
    # Slurm reads this in place of NVML. The -1 among a GPU's links is at its index.
    "fake_gpus.conf": "\n".join(
        f"h100|20|0-19|{','.join(str(-(other == minor)) for other in MINORS)}|{HOME}/nvidia{minor}"
        for minor in MINORS),
    "slurmdbd.conf": """
        DbdHost=localhost
        SlurmUser=root
        StorageType=accounting_storage/mysql
        StorageHost=127.0.0.1
        StorageUser=root""",
}


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, cwd=HOME, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def await_output(wanted, *command):
    deadline = time.monotonic() + 120
    while (done := subprocess.run(command, capture_output=True, text=True)).returncode != 0 \
            or not wanted(done.stdout):
        if time.monotonic() > deadline:
            logs = (f"{log}:\n{log.read_text()[-2000:]}" for log in HOME.glob("*.log"))
            pytest.fail("\n".join([str(done), *logs]), pytrace=False)
        time.sleep(0.2)


def start(*command):
    """It ends with this process, which is the first of its PID namespace."""
    with open(HOME / f"{command[0]}.log", "w") as log:
        subprocess.Popen(command, stdout=log, stderr=log)


@pytest.fixture(scope="session")
def slurm():
    assert os.getpid() == 1, "run this with `make test-slurm`"
    # Slurm resolves no address, not even its own, on a host that has only 127.0.0.1.
    subprocess.run("ip link set lo up && ip address add 127.0.0.2/8 dev lo && "
                   "mount -t tmpfs -o mode=755 tmpfs /run", shell=True, check=True)
    for folder in HOME, Path("/run/munge"), Path("/run/mysqld"):
        folder.mkdir()
    os.environ.update(SLURM_CONF=f"{HOME}/slurm.conf", SLURM_TIME_FORMAT="%s")
    for name, text in FILES.items():
        (HOME / name).write_text(text + "\n")
    (HOME / "slurmdbd.conf").chmod(0o600)
    for name in *(f"nvidia{minor}" for minor in MINORS), "davinci0", "davinci1":
        os.mknod(HOME / name, stat.S_IFCHR | 0o600, os.makedev(1, 3))

    run("mungekey", "--keyfile", HOME / "munge.key")
    start("munged", "--foreground", "--force", "--key-file", HOME / "munge.key", "--seed-file",
          HOME / "munge.seed")
    database = "--no-defaults", "--user=root", f"--datadir={HOME}/database"
    run("mariadb-install-db", *database)
    start("mariadbd", *database, "--skip-grant-tables", "--bind-address=127.0.0.1")
    await_output(bool, "mariadb-admin", "--no-defaults", "-h", "127.0.0.1", "status")
    start("slurmdbd", "-D")
    await_output(bool, "sacctmgr", "-i", "add", "cluster", "test")
    run("sacctmgr", "-i", "add", "account", "physics,biology")
    run("sacctmgr", "-i", "add", "user", "root,daemon", "account=physics,biology")
    start("slurmctld", "-D")
    start("slurmd", "-D", "-N", "n1")
    await_output(lambda text: "idle" in text, "sinfo")
