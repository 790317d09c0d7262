"""A node for the real agent to run on: simulated GPUs, processes and users, and a virtual clock."""

import mmap
import subprocess
import time

from product import BUILD, ENVIRONMENT

START = 1767607200  # 2026-01-05T10:00Z
NOW, LIMIT, WAITING_AT = range(3)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.002)


class Node:
    def __init__(self, root):
        self.root, self.process, self.users = root, None, {}
        self.command = [BUILD / "gpumeter-agent", "--node", "n1", "--state-dir", root / "state"]
        self.write("proc/sys/kernel/random/boot_id", "b007b007-0000\n")
        self.write("clock", "\0" * 24)
        with open(root / "clock", "r+b") as file:
            self.clock = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self.clock[NOW] = self.clock[LIMIT] = START * 1000

    def write(self, name, text, mode="w"):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        with open(self.root / name, mode) as file:
            file.write(text)

    def card(self, number, state="ok", busy=-1, sm=-1, model="NVIDIA H100 80GB HBM3"):
        self.write("gpus", f"card GPU-{number} {state} {busy} {sm} {model}\n", "a")

    def job(self, card, pid, user, from_seconds, to_seconds, memory_mib=-1, kind="compute"):
        """Times count from START. A job with no user has no entry in /proc."""
        self.write("gpus", f"process {card} {kind} {pid} {memory_mib} {START + from_seconds} "
                           f"{START + to_seconds}\n", "a")
        if user:
            uid = self.users.setdefault(user, 1000 + len(self.users))
            self.write("etc/passwd", f"{user}:x:{uid}:100::/:/bin/sh\n", "a")
            self.write(f"proc/{pid}/status", f"Name:\tUid:\\t0\nUid:\t{uid}\t0\t0\t0\n")
            self.write(f"proc/{pid}/stat", f"{pid} (a) b) R " + " ".join(map(str, range(4, 53))))

    def key(self):
        return subprocess.check_output([*self.command, "key"], text=True, env=ENVIRONMENT).split()

    def start(self, url, library="simulated"):
        environment = dict(
            ENVIRONMENT, LD_LIBRARY_PATH=BUILD / library, SIMULATED_GPUS=self.root / "gpus",
            LD_PRELOAD=BUILD / "tests/libvirtual_clock.so", VIRTUAL_CLOCK=self.root / "clock",
            ASAN_OPTIONS="exitcode=99:verify_asan_link_order=0")
        self.clock[WAITING_AT] = 0
        self.process = subprocess.Popen(
            [*self.command, "run", "--server", url, "--host-root", self.root], env=environment,
            stderr=subprocess.PIPE, text=True)

    def allow(self, seconds):
        self.clock[LIMIT] = (START + seconds) * 1000

    def run_until(self, seconds):
        self.allow(seconds)
        wait_until(lambda: self.clock[WAITING_AT] == self.clock[LIMIT] or self.process.poll())
        assert self.process.poll() is None, self.process.stderr.read()

    def spooled(self, folder="."):
        return list((self.root / "state/spool" / folder).glob("*.batch"))

    def stop(self):
        """Returns the agent's messages."""
        self.process.terminate()
        _, messages = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, messages
        return messages

    def kill(self):
        if self.process and self.process.returncode is None:
            self.process.kill()
            self.process.communicate()
