"""Slurm jobs that the released programs skipped or stored, imported again after the upgrade. It
builds the released server, so only `make test-released` runs it."""

import os
from pathlib import Path

import pytest

import release
from node import START, Node
from product import BUILD, NEVER_LATE, Gpumeter

SIZES = "--gres-per-gpu", "shard=4"


def job(number, resources, account="lab", day="2026-01-05"):
    return f"c|{number}|{number}|{account}|COMPLETED|{day}T10:00:00|{day}T11:00:00|3600|{resources}"


JANUARY = [job(1, "gres/gpu=1"), job(2, "gres/shard=1"), job(3, "gres/mps=50"),
           job(4, "gres/npu=2", account="ascend"), job(5, "gres/gpu=1,gres/npu=1"),
           job(6, "gres/gpu=1,mem=1+"), job(7, "gres/shard=2")]


@pytest.mark.skipif(not os.environ.get("GPUMETER_BUILD_RELEASED"), reason="see make test-released")
def test_they_are_repeats_and_no_bill_changes_until_asked(tmp_path: Path) -> None:
    source = release.unpack() or pytest.skip(release.MISSING)
    gpumeter, node = Gpumeter(tmp_path), Node(tmp_path / "node")
    gpumeter.build = release.build_program(source, "gpumeter").parent
    gpumeter.run("init", "--simulated", *NEVER_LATE)
    gpumeter.prices("card_time,*,4")
    # The released agent bills job 7 for a whole GPU.
    node.command[0] = release.build_program(source, "gpumeter-agent")
    node.gpu(0)
    node.write("run/gpumeter-slurm/7-0.job", "[job]\nid=7\ncluster=c\naccount=lab\ngpus=0\n"
               f"start={START}\nend={START + 3600}\n")
    node.usage_after(gpumeter, 3700, "--token", gpumeter.run("nodes", "invite").stdout.strip())
    gpumeter.stop_servers()
    assert "3 new, 0 already known, 4 with no GPUs" in gpumeter.sacct(*JANUARY).stderr
    gpumeter.close("2026-01")
    assert gpumeter.documents() == [("invoice", "16.00")]

    gpumeter.build = BUILD
    for flags in (), SIZES, (*SIZES, "--amend"):
        said = gpumeter.sacct(*JANUARY, flags=flags).stderr
        # An amendment adds the label of each job's state, which changes no bill.
        assert ("3 changed" if "--amend" in flags else "3 already known") in said
        assert "0 new" in said and "Left out 5 jobs" in said
    gpumeter.run("reconcile", "--from", "2026-01-01")
    assert gpumeter.documents() == [("invoice", "16.00")]
    assert "another time zone" in gpumeter.sacct(
        JANUARY[0], flags=["--timezone", "Asia/Shanghai"], status=1).stderr
    gpumeter.sacct(job(8, "gres/shard=1", day="2026-02-01"), flags=SIZES)
    assert gpumeter.quantity("--from", "2026-02-01") == 900

    # lab gains 0.25, 0.5 and 1 GPU-hours, and job 7 falls from 1 to 0.5.
    gpumeter.sacct(*JANUARY, flags=[*SIZES, "--rebill"])
    gpumeter.close("2026-01")
    assert sorted(gpumeter.documents("tenant kind total")) == [
        ("ascend", "invoice", "8.00"), ("lab", "debit_note", "5.00"), ("lab", "invoice", "16.00")]
    gpumeter.check_whole()
