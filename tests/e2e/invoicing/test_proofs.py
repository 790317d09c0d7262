"""A bill that the customer can check."""

import base64
import gzip
import random

import pytest

import proof_format
from batch_format import ALLOCATION, REQUEST, digest, allocation, public_key_hex, sample, split
from product import Gpumeter
from senders import HOUR, START, Agent, Gateway, event


@pytest.fixture
def proof(gpumeter):
    """Of acme's invoice. It shares a node, a GPU, a gateway and a file with the tenant rival."""
    gpumeter.tenants("tenant,tax_rate", "acme,0.2")
    gpumeter.prices("card_time,*,2", "input_tokens,*,1", "card_time,*,0.777,,rival")
    agent = Agent(gpumeter)
    for hour in range(3):
        span = (START + hour * HOUR) * 1000, (START + (hour + 1) * HOUR) * 1000
        agent.send(agent.sign([allocation("acme", "s", "GPU-0", *span, 500),
                               sample("acme", *span, 1024),
                               allocation("rival", "rival-job", "GPU-0", *span, 500),
                               allocation("rival", "rival-job", "GPU-rival", *span)]))
    Gateway(gpumeter, agent.server).send(event("a", time=0, prompt_tokens=4 * 10**6),
                                         event("rival-event", "rival", time=0, prompt_tokens=9))
    gpumeter.jobs(f"j,acme,H100,1,{START - HOUR},{START}",
                  f"rival-lease,rival,H100,1,{START - HOUR},{START}")
    gpumeter.run("close", "2026-01")
    return gpumeter.run("invoices", "proof", "INV-000001").stdout


@pytest.fixture
def check(tmp_path):
    """Checks as a customer does, with no store. Gives the rows that are wrong, or else all."""
    customer = Gpumeter(tmp_path / "customer")

    def run(content, *flags, status=0):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        rows = customer.rows("verify", "--proof", tmp_path / "file", *flags, status=status)
        assert not customer.folder.exists()
        return [row for row in rows if row["state"] == ("wrong" if status else "ok")]
    return run


def disclosed(proof):
    return proof.encode() + b"".join(base64.b64decode(value["excerpt"]) for name, value
                                     in proof_format.read(proof) if name == "evidence")


def test_the_total_is_worked_out_again(proof, check):
    # 2.5 GPU-hours at 2, 4 million tokens at 1, and 20%.
    assert "10.80 USD is stated, and 10.80 worked out again" in check(proof)[-1]["detail"]
    records = list(proof_format.records(proof_format.read(proof)))
    assert sum(each["milligpus"] * each["duration_ms"] for each in records
               if each["type"] == ALLOCATION) == 1500 * HOUR * 1000
    assert [each["input_tokens"] for each in records if each["type"] == REQUEST] == [4 * 10**6]
    assert check(proof.replace("\n", "\r\n")) == check(proof)
    assert check(gzip.compress(proof.encode())) == check(proof)


def test_keys_are_checked_against_the_fingerprints_given(gpumeter, proof, check):
    published = dict(gpumeter.columns("node fingerprint", "keys", "list"))
    assert {row["item"]: row["detail"] for row in check(proof) if row["part"] == "key"} == published
    server, node, stranger = published["(server)"], published["n1"], digest(b"").hex()
    check(proof, "--fingerprint", server)
    check(proof, "--fingerprint", f"{node}, {server.upper()}")
    assert len(check(proof, "--fingerprint", stranger, status=3)) == 2
    wrong, = check(proof, "--fingerprint", f"{server},{stranger}", status=3)
    assert wrong["item"] == "n1"


@pytest.mark.engine
def test_nothing_of_another_tenant_shows(gpumeter, proof):
    assert b"rival" not in disclosed(proof) and b"777000000" not in disclosed(proof)
    assert not any(split(batch)[2] in disclosed(proof)
                   for batch, in gpumeter.sql("SELECT batch FROM evidence"))
    server, token = gpumeter.servers[0], gpumeter.credential("tenant", "--tenant", "acme")
    assert server.request("GET", "/api/v1/invoices/INV-000001/proof", token).body.decode() == proof
    assert server.request("GET", "/api/v1/invoices/INV-000002/proof", token).status == 404


def test_nor_where_one_owner_is_billed_to_two_tenants(gpumeter, check):
    gpumeter.prices("card_time,*,2", "input_tokens,*,1")
    gpumeter.owners("key-1,acme", "rival-key,rival")
    agent, span = Agent(gpumeter), (START * 1000, (START + HOUR) * 1000)
    agent.send(agent.sign([allocation("root", "rival-job", "GPU-rival", *span),
                           allocation("root", "s", "GPU-0", *span)]))
    Gateway(gpumeter, agent.server).send(*(
        event(key, "proxy", time=0, prompt_tokens=10**6, key_id=key)
        for key in ("key-1", "rival-key")))
    gpumeter.run("reconcile")
    for session, tenant in ("s", "acme"), ("rival-job", "rival"):
        gpumeter.run("sessions", "assign", session, "--tenant", tenant)
    gpumeter.run("close", "2026-01")
    proof = gpumeter.run("invoices", "proof", "--tenant", "acme").stdout
    assert b"rival" not in disclosed(proof)
    evidence, total = check(proof)[-2:]
    assert "restated by the server: 2" in evidence["detail"] and "3.00 worked" in total["detail"]
    assert "Restated usage is billed on the operator's word" in evidence["detail"]


def test_a_proof_stays_the_same_whatever_comes_later(gpumeter, proof):
    gpumeter.prices("card_time,*,3")
    gpumeter.jobs(f"j,acme,H100,9,{START - HOUR},{START}", flags=["--amend"])
    gpumeter.owners("acme,rival,,2026-01-05T11:00:00Z")
    gpumeter.run("reconcile")
    assert gpumeter.run("invoices", "proof", "INV-000001").stdout == proof
    for number, in gpumeter.documents("number"):
        gpumeter.check_proof(number)


def test_a_changed_byte_or_a_missing_line_is_named(proof, check):
    content, chance = proof.encode(), random.Random(1)
    for position in chance.sample(range(len(content)), 100):
        changed = bytearray(content)
        changed[position] ^= 1 << chance.randrange(8)
        line = content.count(b"\n", 0, position) + 1
        assert [row["item"] for row in check(bytes(changed), status=3)] == [f"line {line}"]
    lines = proof.splitlines(keepends=True)
    for number in range(len(lines)):
        wrong, = check("".join(lines[:number] + lines[number + 1:]), status=3)
        assert wrong["item"] == f"line {min(number + 1, len(lines) - 1)}"


def first(lines, name):
    return next(value for each, value in lines if each == name)


def raise_total(lines):
    first(lines, "document").update(total="1081", subtotal="901")


def raise_price(lines):
    first(lines, "price").update(nanos="3000000000")


def repeat_evidence(lines):
    lines.append(("evidence", first(lines, "evidence")))


def drop_evidence(lines):
    lines.remove(("evidence", first(lines, "evidence")))


def stretch_a_hold(lines):
    first(lines, "evidence")["only"] = {"0": [[f"{START}000", f"{START + 2 * HOUR}000", "H100"]]}


def alter_a_record(lines):
    evidence = first(lines, "evidence")
    evidence["excerpt"] = base64.b64encode(
        base64.b64decode(evidence["excerpt"]).replace(b"H100", b"H200")).decode()


def swap_a_key(lines):
    next(value for name, value in lines if name == "key" and value["node"] == "n1").update(
        public_key=public_key_hex(b"x" * 32))


@pytest.mark.parametrize("forge, cause", [
    (raise_total, "10.81 USD is stated"), (raise_price, "is off by"), (drop_evidence, "is off by"),
    (repeat_evidence, "counts twice"), (stretch_a_hold, "than was signed"),
    (alter_a_record, "batch 1 of n1"), (swap_a_key, "batch 1 of n1")])
def test_the_servers_own_signature_does_not_make_a_wrong_bill_pass(gpumeter, proof, check, forge,
                                                                   cause):
    seed = bytes.fromhex((gpumeter.key_folder / "server.key").read_text())
    lines = proof_format.read(proof)
    check(proof_format.write(lines, seed))
    assert "signature" in check(proof_format.write(lines, b"x" * 32), status=3)[0]["detail"]
    forge(lines)
    assert cause in check(proof_format.write(lines, seed), status=3)[0]["detail"]


def test_an_amended_job_and_an_alias_of_another_tenant_stay_hidden(gpumeter, check):
    gpumeter.prices("card_time,*,2")
    gpumeter.run("aliases", "load", "-", stdin="model,sku\nrival-model,H100\nown-model,H100")
    gpumeter.jobs(f"mine,acme,own-model,1,{START},{START + HOUR}",
                  f"rival-job,acme,H100,1,{START},{START + HOUR}")
    gpumeter.jobs(f"rival-job,rival,rival-model,1,{START},{START + HOUR}", flags=["--amend"])
    gpumeter.run("close", "2026-01")
    proof = gpumeter.run("invoices", "proof", "INV-000001").stdout
    assert b"rival" not in disclosed(proof) and check(proof + "\n\n")
