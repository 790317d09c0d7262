"""Spending by day, the state of each GPU, and the checklist."""

from decimal import Decimal

import pytest

from batch_format import allocation, sample
from node import START
from product import add_up
from senders import Agent

pytestmark = pytest.mark.engine


def nonzero(rows, column):
    return {int(row["day"]): row[column] for row in rows if Decimal(row[column] or 0)}


def test_days_add_up_under_tiers_tax_zones_and_commitments(set_clock, blank):
    set_clock("2026-04-21T12:00Z")
    blank.run("init", "--daily-card-hours", 0)
    blank.tenants("tenant,tax_rate,timezone", "tiered,0.2,", "east,,Asia/Shanghai", "bound,,")
    blank.run("prices", "load", "-", stdin="meter,sku,price,above\ncard_time,H100,3,0\n"
              "card_time,H100,1,100\ncard_time,L4,0.004,0\ninput_tokens,*,2,0")
    blank.run("contracts", "load", "-", stdin="tenant,from,commitment\nbound,2026-03,500")
    blank.jobs("a,tiered,H100,5,2026-04-18T12:00Z,2026-04-19T22:00Z",
               "b,east,H100,1,2026-03-31T14:00Z,2026-03-31T19:00Z",
               "c,bound,H100,1,2026-03-02T00:00Z,2026-03-02T10:00Z",
               "d,bound,H100,1,2026-04-20T00:00Z,2026-04-20T07:00Z",
               *(f"e{day},east,L4,1,2026-04-0{day}T00:00Z,2026-04-0{day}T01:00Z" for day in "2345"))
    blank.tokens("t,east,llama,2026-04-21T01:00Z,4000000,0")
    blank.run("adjustments", "add", "--tenant", "east", "--period", "2026-04", "--amount=-5",
              "--reason", "goodwill")
    rows = blank.rows("daily-spending")

    # East's April starts at 16:00 UTC, and its hours at $0.004 reach half a cent twice.
    # Tiered uses 60 hours at $3, and then 40 at $3 and 70 at $1, each with 20% tax.
    assert nonzero(rows, "spent") == {1: "9.00", 3: "0.01", 5: "0.01", 18: "216.00", 19: "228.00",
                                      20: "21.00", 21: "3.00"}
    assert nonzero(rows, "last_month") == {2: "30.00", 31: "476.00"}
    assert rows[20]["total"] == str(add_up(blank.rows("spending"), "spent")) == "477.02"
    assert rows[21]["total"] == rows[19]["forecast"] == rows[30]["forecast"] == ""
    # The last 7 days cost $465, so 10 days cost $664.29, of which today has had $8. Bound is
    # expected to reach $51 of its $500.
    assert Decimal(rows[29]["forecast"]) == Decimal("477.02") + Decimal("656.29") + 449
    blank.run("close", "2026-03")
    assert Decimal(rows[30]["last_month_total"]) == add_up(blank.rows("invoices", "list"), "total")


def test_each_gpu_of_a_real_agent_has_its_state_and_its_user(set_clock, fleet, node):
    for number, busy in enumerate([80, 0, 0, -1, 0, 0, 60]):
        node.gpu(number, busy=busy)
    node.gpus("state", "GPU-5", "lost", START + 20, START + 10**6)
    node.gpus("card", "GPU-7", "mig", -1, 0, "NVIDIA A100-SXM4-40GB")
    for instance in 1, 2:
        node.gpus("slice", f"MIG-{instance}", "GPU-7", instance, 20 * (instance - 1), "3g.20gb")
    for pid, (gpu, user) in enumerate([(0, "ada"), (1, "bo"), (3, "ada"), (6, "ada"), (6, "bo"),
                                       ("MIG-2", "bo")], 100):
        node.job(gpu, pid, user, memory_mib=1000)
    node.job(2, 200, "ada", to_seconds=30, memory_mib=1000)
    set_clock(START + 150)
    fleet.run("leases", "open", "rental", "--tenant", "cy", "--gpus", 1, "--cards", "GPU-4")
    server = fleet.serve()
    node.start(server.url)
    node.run_until(130)
    node.kill()

    assert fleet.columns("device sku state sessions tenant", "gpus", "list") == [
        ("GPU-0", "H100", "busy", "1", "ada"), ("GPU-1", "H100", "idle", "1", "bo"),
        ("GPU-2", "H100", "free", "0", ""), ("GPU-3", "H100", "unknown", "1", "ada"),
        ("GPU-4", "H100", "idle", "1", "cy"), ("GPU-5", "H100", "silent", "0", ""),
        ("GPU-6", "H100", "busy", "2", ""), ("GPU-7", "A100", "busy", "1", "bo")]
    assert fleet.columns("busy", "gpus", "list", "--state", "busy") == [
        ("0.8",), ("0.6",), ("1",)]
    assert fleet.columns("device session", "gpus", "list", "--state", "idle")[1] == (
        "GPU-4", "rental")
    counts = "sku gpus busy idle unknown free silent", "gpus", "count"
    assert fleet.columns(*counts) == [("A100", *"110000"), ("H100", *"722111")]
    server.stop()
    set_clock(START + 600)
    assert fleet.columns(*counts) == [("A100", *"100001"), ("H100", *"700007")]
    fleet.run("nodes", "retire", "n1")
    assert fleet.columns(*counts) == []


def test_an_agent_with_no_inventory_shows_the_gpus_that_it_has_used(set_clock, gpumeter):
    set_clock(START + 120)
    agent = Agent(gpumeter)
    for minute, device in enumerate(["GPU-b,=", "GPU-a"]):
        span = (START + minute * 60) * 1000, (START + minute * 60 + 60) * 1000
        agent.send(agent.sign([allocation("acme", f"s{minute}", device, *span),
                               sample("acme", *span, sm_active=10)]))
    assert gpumeter.columns("device state session", "gpus", "list") == [
        ("GPU-a", "busy", "s1"), ("GPU-b,=", "free", "")]


def test_the_checklist_follows_the_store_and_closing_warns_of_no_issuer(set_clock, blank):
    def states():
        return " ".join(row["state"] for row in blank.rows("checklist"))

    set_clock("2026-04-21T12:00Z")
    blank.run("init")
    assert states() == "open open open open"
    blank.tenants("tenant,timezone", "east,Asia/Shanghai")
    blank.prices("card_time,*,2")
    blank.jobs("a,east,H100,1,2026-03-31T17:00Z,2026-03-31T18:00Z")
    assert blank.columns("state command waits_until", "checklist")[3] == (
        "waiting", "close 2026-04", "2026-04-30T16:05:00Z")
    assert "issuer" not in blank.run("close", "2026-03", "--dry-run").stderr
    blank.jobs("b,west,H100,1,2026-03-31T17:00Z,2026-03-31T18:00Z")
    assert states() == "open done done open"

    for words in ("invoices", "drafts", "--period", "2026-03"), ("close", "2026-03", "--dry-run"):
        assert "would name no issuer" in blank.run(*words).stderr
    assert "name no issuer" in blank.run("close", "2026-03").stderr
    blank.run("settings", "set", "issuer_name", "Example Cloud")
    assert states() == "done done done done"
