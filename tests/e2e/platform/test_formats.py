"""What keep_formats.py wrote with each version of the formats still opens, whole."""

import shutil
import tarfile

import pytest

import batch_format
import segment_format
from node import NOW, START
from product import ROOT

pytestmark = pytest.mark.engine

KEPT = sorted((ROOT / "tests/formats").glob("*.tar.gz"))
assert KEPT


@pytest.fixture(params=KEPT, ids=lambda path: path.name)
def kept(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "kept")
    return tmp_path / "kept"


def test_the_store_its_segments_and_the_proof(blank, kept):
    blank.run("verify", "--proof", kept / "proof")
    blank.run("restore", kept / "backup")
    for _ in "as stored", "rebuilt":
        assert blank.columns("tenant meter quantity", "usage") == [
            ("alice", "card_time", "3600"), ("alice", "gpu_busy", "3240"),
            ("alice", "memory", "3600"), ("alice", "sm_active", "900"),
            ("bolt", "card_time", "21600"), ("bolt", "input_tokens", "2000000")]
        blank.run("rebuild")
    # An hour at 2.49 with 20% of tax; and 6 hours, and 2 million tokens at 1.
    assert blank.documents("tenant total") == [("alice", "2.99"), ("bolt", "16.94")]
    assert blank.columns("meter kind amount", "invoices", "breakdown", "--tenant", "bolt") == [
        ("card_time", "session", "14.94"), ("input_tokens", "no_key", "2.00")]
    assert {("approval_factor", "none"), ("detect_surges", "false")} <= set(
        blank.columns("setting value", "settings", "list"))


def test_the_spool_and_its_batches(blank, node, kept):
    blank.run("restore", kept / "backup")
    shutil.copytree(kept / "state", node.root / "state")
    archived = [batch for file in (kept / "backup/segments").iterdir()
                for _, _, batch in segment_format.entries(file.read_bytes())]
    acknowledged = node.spooled("sent")[0].read_bytes()
    assert acknowledged in archived and batch_format.verify(acknowledged, node.key()[1])

    node.gpu(0)
    node.clock[NOW] = (START + 4230) * 1000
    node.allow(4230)
    node.usage_after(blank, 4300)
    blank.close("2026-01")
    # 70 minutes come to 2.91, and their tax to 0.58.
    assert blank.documents("kind total", "--tenant", "alice") == [
        ("invoice", "2.99"), ("debit_note", "0.50")]


def test_shares_of_gpus_are_added_to_its_invoiced_month_only_on_request(blank, kept):
    blank.run("restore", kept / "backup")
    rows = [f"c|{job}|{job}|bolt|COMPLETED|{start}|{start + 3600}|3600|gres/mps=50"
            for job, start in enumerate([START, START + 31 * 86400])]
    assert "Left out 1 job " in blank.sacct(*rows).stderr
    assert blank.quantity("--tenant", "bolt") == 21600 + 1800
    blank.sacct(*rows, flags=["--rebill"])
    assert blank.quantity("--tenant", "bolt") == 21600 + 3600
