"""The real agent, on simulated GPUs, with a real server."""

import http.server
import shutil
import stat
import subprocess
import threading

import pytest

import batch_format
from node import NOW, START, Node, wait_until
from product import ENVIRONMENT


@pytest.fixture
def node(tmp_path):
    node = Node(tmp_path / "node")
    yield node
    node.kill()


@pytest.fixture
def gpumeter(blank, node):
    blank.run("init", "--simulated")
    blank.run("nodes", "add", *node.key())
    return blank


def usage_after(gpumeter, node, seconds, **options):
    node.start(gpumeter.serve().url, **options)
    node.run_until(seconds)
    node.messages = node.stop()
    return gpumeter.columns("tenant meter quantity", "usage")


def test_the_invoice_is_exact_though_the_server_is_killed_in_the_middle(gpumeter, node):
    gpumeter.tenants("tenant,tax_rate", "alice,0.2")
    gpumeter.prices("card_time,H100,2.49", "memory,*,0.01")
    for card in 0, 1:
        node.card(card, busy=90, sm=25)
        node.job(card, 500, "alice", 600, 600 + 3 * 3600, memory_mib=40960)
    server = gpumeter.serve()
    node.start(server.url)
    for hour in 1, 2, 3:
        node.allow(hour * 3600)
        wait_until(lambda: node.clock[NOW] >= (START + hour * 3600 - 2700) * 1000)
        server.kill()
        node.run_until(hour * 3600 + 300)
        assert len(node.spooled()) >= 4
        server = gpumeter.serve(server.port)
    node.run_until(4 * 3600)
    assert "cannot reach the server" in node.stop()
    assert node.spooled() == []

    # 6 GPU-hours at 2.49, 240 GiB-hours at 0.01, and 20% of their 17.34.
    assert gpumeter.columns("tenant subtotal tax total", "close", "2026-01") == [
        ("alice", "17.34", "3.47", "20.81")]
    session = "n1/b007b007/500-22", "2026-01-05T10:10:00Z", "2026-01-05T13:10:00Z"
    assert gpumeter.columns("meter quantity session start end", "usage", "--window", "session") == [
        ("card_time", "21600", *session), ("gpu_busy", "19440", *session),
        ("memory", "864000", *session), ("sm_active", "5400", *session)]

    evidence = [batch_format.verify(batch, node.key()[1]) for batch, in
                gpumeter.sql("SELECT batch FROM evidence ORDER BY sequence")]
    assert [header["sequence"] for header, _ in evidence] == list(range(1, len(evidence) + 1))
    assert sum(record["duration_ms"] * record["millicards"] for _, records in evidence
               for record in records if record["type"] == batch_format.HOLD) == 21600 * 10**6


def test_the_spool_outlives_a_killed_agent(gpumeter, node):
    node.card(0)
    node.job(0, 500, "alice", 0, 300)
    server = gpumeter.serve()
    server.stop()
    node.start(server.url)
    node.run_until(600)
    node.kill()
    assert usage_after(gpumeter, node, 660) == [("alice", "card_time", "300")]


def test_a_stopping_agent_sends_what_it_has_seen(gpumeter, node):
    node.card(0)
    node.job(0, 500, "alice", 0, 9999)
    assert usage_after(gpumeter, node, 25) == [("alice", "card_time", "25")]


def test_an_idle_holder_is_billed_and_unknown_readings_are_not_zero(gpumeter, node):
    node.card(0, busy=0)
    node.job(0, 500, "alice", 0, 100)
    assert usage_after(gpumeter, node, 200) == [
        ("alice", "card_time", "100"), ("alice", "gpu_busy", "0")]


@pytest.mark.parametrize("library", ["simulated", "tests/r535"])
def test_a_shared_card_is_split_by_owner(gpumeter, node, library):
    node.card(0)
    for pid in range(500, 560):
        node.job(0, pid, "alice", 0, 200)
    node.job(0, 600, "bob", 100, 200)
    node.job(0, 700, "root", 0, 200, kind="graphics")
    assert usage_after(gpumeter, node, 200, library=library) == [
        ("alice", "card_time", "150"), ("bob", "card_time", "50")]


def test_a_process_that_cannot_be_found_is_unattributed(gpumeter, node):
    node.card(0)
    node.job(0, 500, None, 0, 100)
    assert usage_after(gpumeter, node, 100) == [("(unattributed)", "card_time", "100")]


def test_a_card_that_cannot_be_metered_is_reported_once_and_stops_no_other(gpumeter, node):
    for card, state in enumerate(["lost", "mig", "ok"]):
        node.card(card, state)
        node.job(card, 500, "alice", 0, 100)
    assert usage_after(gpumeter, node, 100) == [("alice", "card_time", "100")]
    assert node.messages.count("card 0 cannot be read") == node.messages.count("MIG mode") == 1


def test_a_driver_that_is_away_leaves_a_gap(gpumeter, node):
    node.card(0)
    node.job(0, 500, "alice", 0, 300)
    node.start(gpumeter.serve().url)
    for seconds, old_name, new_name in (100, "gpus", "away"), (195, "away", "gpus"):
        node.run_until(seconds)
        (node.root / old_name).rename(node.root / new_name)
    node.run_until(300)
    assert "no card can be read" in node.stop()
    assert gpumeter.quantity() == 200


def test_batches_wait_until_the_node_is_added(blank, node):
    blank.run("init", "--simulated")
    node.card(0)
    node.job(0, 500, "alice", 0, 100)
    node.start(blank.serve().url)
    node.run_until(200)
    blank.run("nodes", "add", *node.key())
    node.run_until(300)
    assert "gpumeter nodes add" in node.stop()
    assert blank.quantity() == 100


def test_a_real_store_takes_nothing_from_simulated_gpus(blank, node):
    blank.run("init")
    blank.run("nodes", "add", *node.key())
    node.card(0)
    node.job(0, 500, "alice", 0, 100)
    assert usage_after(blank, node, 60) == []
    assert "never mixed" in node.messages and len(node.spooled("refused")) == 1


def test_a_200_from_something_else_discards_nothing(node):
    class Portal(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()

    node.card(0)
    with http.server.HTTPServer(("127.0.0.1", 0), Portal) as portal:
        threading.Thread(target=portal.serve_forever, daemon=True).start()
        node.start(f"http://127.0.0.1:{portal.server_port}")
        node.run_until(120)
        assert "not as gpumeter does" in node.stop()
        portal.shutdown()
    assert len(node.spooled()) == 2


def test_a_failing_spool_keeps_batches_in_memory(gpumeter, node):
    node.card(0)
    node.job(0, 500, "alice", 0, 200)
    node.start(gpumeter.serve().url)
    node.run_until(30)
    shutil.rmtree(node.root / "state/spool")
    node.run_until(200)
    assert "in memory only" in node.stop()
    assert gpumeter.quantity() == 200


def test_the_key_is_private_and_serves_one_agent(gpumeter, node):
    assert node.key() == node.key()
    assert stat.S_IMODE((node.root / "state/node.key").stat().st_mode) == 0o600
    url = gpumeter.serve().url
    node.start(url)
    node.run_until(0)
    second = Node(node.root.with_name("second"))
    second.command = node.command
    second.start(url)
    assert "another agent" in second.process.communicate(timeout=60)[1]


@pytest.mark.parametrize("words, cause", [
    ("", "key or run"),
    ("run", "--server"),
    ("run --server meter:8480", "needs a URL"),
    ("run --server http://meter.invalid", "--allow-plain-http"),
    ("run --server http://127.0.0.1 --interval 0", "from 1 to 60"),
])
def test_wrong_usage(node, words, cause):
    done = subprocess.run([*node.command, *words.split()], capture_output=True, text=True,
                          env=ENVIRONMENT)
    assert done.returncode == 2 and cause in done.stderr
