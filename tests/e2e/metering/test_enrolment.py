"""Enrolment, keys and TLS."""

import shutil
import stat
import subprocess
import time

import pytest

import batch_format
from node import LIMIT, NOW, START
from product import NEVER_LATE
from senders import START as SENDERS_START, Agent


@pytest.fixture
def gpumeter(blank, node):
    blank.run("init", "--simulated", *NEVER_LATE)
    node.gpu(0)
    node.job(0, 500, "alice")
    return blank


def invite(gpumeter, *flags):
    return gpumeter.run("nodes", "invite", *flags).stdout.strip()


def enrol(node, url, token, *flags, status=0):
    return node.run("enrol", "--server", url, "--credential", token, *flags, status=status).stderr


@pytest.mark.engine
def test_one_command_enrols_and_a_credential_serves_once(gpumeter, node, new_node):
    url, token = gpumeter.serve().url, invite(gpumeter)
    enrol(node, url, token, "--interval", "5")
    enrol(node, url, token)
    assert "used up" in enrol(new_node("n2"), url, token, status=1)
    assert gpumeter.columns("node state key", "nodes", "list") == [
        ("n1", "enrolled", node.key()[1])]

    key_file = node.root / "state/node.key"
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    seed = key_file.read_text().strip()
    assert batch_format.public_key_hex(bytes.fromhex(seed)) == node.key()[1]
    for stored in gpumeter.stored_bytes(), (node.root / "state/settings").read_bytes():
        assert all(secret not in stored
                   for secret in (seed.encode(), bytes.fromhex(seed), token.encode()))

    node.start(None)
    node.run_until(60)
    assert gpumeter.columns("state", "nodes", "list") == [("reporting",)]
    assert "every 5 s" in node.stop() and gpumeter.quantity() == 60


def test_a_fleet_credential_adds_new_nodes_only_and_until_it_is_revoked(gpumeter, node, new_node):
    url, token = gpumeter.serve().url, invite(gpumeter, "--fleet")
    node.write("token", token + "\n")
    node.start(url, "--credential-file", node.root / "token")
    node.run_until(60)
    assert gpumeter.quantity() == 60
    enrol(new_node("n2"), url, token)
    reinstalled = new_node("n2")
    assert "another key" in enrol(reinstalled, url, token, status=1)
    assert "for the node n1" in enrol(reinstalled, url, invite(gpumeter, "--node", "n1"), status=1)
    enrol(reinstalled, url, invite(gpumeter, "--node", "n2"))
    assert gpumeter.columns("state", "keys", "list", "--node", "n2") == [("replaced",), ("active",)]
    gpumeter.run("credentials", "revoke", gpumeter.rows("credentials", "list")[0]["id"])
    assert "401" in enrol(new_node("n3"), url, token, status=1)


def test_a_key_is_rotated_with_no_gap_even_while_the_server_is_away(gpumeter, node):
    server = gpumeter.serve()
    enrol(node, server.url, invite(gpumeter))
    keys = [node.key()[1]]
    node.start(None)
    for seconds in 100, 200:
        node.run_until(seconds)
        server.stop()
        keys.append(node.run("rotate").stdout.split()[1])
    node.run_until(300)
    gpumeter.serve(server.port)
    node.run_until(400)
    node.stop()
    assert gpumeter.quantity() == 400 and node.key()[1] == keys[2]
    assert dict(gpumeter.columns("key state", "keys", "list", "--node", "n1")) == dict(
        zip(keys, ["replaced", "replaced", "active"]))
    assert gpumeter.rows("nodes", "gaps", "n1") == []
    by_id = {batch_format.key_id(key): key for key in keys}
    signers = {batch_format.verify(batch, by_id[key_id])[0]["key_id"]
               for key_id, batch in gpumeter.sql("SELECT key_id, batch FROM evidence")}
    assert signers == set(by_id)


@pytest.mark.engine
def test_a_store_put_back_to_before_a_rotation_catches_up(gpumeter, node):
    server = gpumeter.serve()
    enrol(node, server.url, invite(gpumeter))
    server.stop()
    gpumeter.run("backup", gpumeter.folder / "backup")
    server = gpumeter.serve(server.port)
    node.start(None)
    for seconds in 100, 200, 300:
        node.run("rotate")
        node.run_until(seconds)
    server.stop()
    gpumeter.run("restore", gpumeter.folder / "backup", "--replace")
    gpumeter.serve(server.port)
    node.run_until(600)
    node.stop()
    assert gpumeter.quantity() == 600


def test_a_revoked_key_signs_no_more_and_what_it_signed_stays(gpumeter, node):
    url = gpumeter.serve().url
    enrol(node, url, invite(gpumeter))
    node.start(None)
    node.run_until(60)
    gpumeter.run("keys", "revoke", node.key()[1])
    node.run_until(120)
    assert "revoked" in node.stop(refused=2)
    assert gpumeter.quantity() == 60
    assert gpumeter.columns("state refusal", "nodes", "list", "--troubled") == [
        ("revoked", "revoked_key")]
    assert "--node" in enrol(node, url, invite(gpumeter), status=1)
    assert "making a new one" in enrol(node, url, invite(gpumeter, "--node", "n1"))
    node.start(None)
    node.run_until(180)
    assert gpumeter.quantity() == 120


def test_a_node_is_in_trouble_while_all_its_batches_are_refused(blank):
    blank.run("init")
    agent = Agent(blank)

    def troubles():
        return blank.columns("state refusal", "nodes", "list", "--troubled")

    def send_altered():
        batch = next(agent.batches("acme", "s", now - 60, now))
        assert agent.server.request("POST", "/api/v1/batches", body=batch + b"x").status == 400

    now = int(time.time()) - SENDERS_START
    assert troubles() == []
    send_altered()
    assert troubles() == [("enrolled", "altered")]
    assert blank.columns("troubled_nodes", "overview") == [("1",)]
    agent.sees("acme", "s", now - 60, now)
    send_altered()
    assert troubles() == []


def test_a_cloned_image_is_detected_and_repaired_by_enrolling(gpumeter, node, new_node):
    url = gpumeter.serve().url
    enrol(node, url, invite(gpumeter))
    clone = new_node("n1", "c10ec10e")
    shutil.copytree(node.root / "state", clone.root / "state")
    clone.gpu(1)
    clone.job(1, 500, "bob")
    for each in node, clone:
        each.start(None)
    for seconds in 60, 120:
        for each in node, clone:
            each.run_until(seconds)
    assert gpumeter.columns("state", "nodes", "list") == [("cloned",)]
    assert gpumeter.columns("kind node", "mismatches", "list") == [("cloned_key", "n1")]
    assert gpumeter.quantity() == 240

    clone.stop()
    assert "copied" in enrol(clone, url, invite(gpumeter), "--node", "n2")
    node.run("rotate")
    node.run_until(240)
    assert gpumeter.columns("node state", "nodes", "list") == [
        ("n1", "reporting"), ("n2", "enrolled")]


def test_a_restart_is_no_clone(fleet, node):
    node.gpu(0)
    for boot in "aaaa", "bbbb":
        node.write("proc/sys/kernel/random/boot_id", boot)
        node.clock[NOW] = node.clock[LIMIT] = START * 1000  # a clock that starts anew each time
        node.usage_after(fleet, 120)
    assert fleet.rows("mismatches", "list") == []


def certificate(folder, name, *flags):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                    f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem", *flags],
                   cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


def test_the_agent_verifies_the_server(gpumeter, node, tmp_path):
    authority, stranger = certificate(tmp_path, "ca"), certificate(tmp_path, "stranger")
    own = certificate(tmp_path, "meter", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext",
                      "subjectAltName=IP:127.0.0.1")
    url = gpumeter.serve(0, "--tls-cert", own, "--tls-key", tmp_path / "meter.key").url
    token = invite(gpumeter)
    for address, flags in ((url, ()), (url, ("--ca-file", stranger)),
                           (url.replace("127.0.0.1", "localhost"), ("--ca-file", authority))):
        assert "cannot verify the server" in enrol(node, address, token, *flags, status=1)
    enrol(node, url, token, "--ca-file", authority)
    node.start(None)
    node.run_until(60)
    assert gpumeter.quantity() == 60

    serve = "serve", "--listen", "127.0.0.1:0", "--tls-cert", own
    assert "--tls-key" in gpumeter.run(*serve, status=2).stderr
    assert "certificate" in gpumeter.run(*serve, "--tls-key", tmp_path / "ca.key", status=1).stderr


def test_plain_http_beyond_loopback_needs_the_flag(gpumeter):
    done = gpumeter.run("serve", "--listen", "0.0.0.0:0", status=2)
    assert "--allow-plain-http" in done.stderr
