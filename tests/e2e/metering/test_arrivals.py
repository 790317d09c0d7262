"""Balances and detection count an event when it arrives, once, whatever its sender's clock."""

import pytest

from batch_format import verify
from clock import Clock
from habits import DAY, detect, findings
from product import TOKENS
from senders import HOUR, Gateway

MILLION = 10**6


@pytest.fixture
def clock(monkeypatch, tmp_path):
    return Clock(monkeypatch, tmp_path, "2026-03-31T20:00:30+00:00")


@pytest.fixture
def gateway(clock, blank):
    blank.run("init", "--detect-seconds", 3600)
    blank.prices("input_tokens,*,1")
    return Gateway(blank)


def wallet(gpumeter, tenant="acme"):
    return gpumeter.columns("unbilled spent burn_per_hour", "wallets", "list", "--tenant", tenant)


def has_history(gpumeter, clock):
    """A million tokens in each hour of 30 days, up to three hours ago."""
    gpumeter.run("import", "tokens", "-", stdin=TOKENS + "\n".join(
        f"{back},acme,llama,{clock.now - back * HOUR},{MILLION},0" for back in range(3, 30 * 24)))


def stored_sums(gpumeter):
    return (sorted(gpumeter.sql("SELECT * FROM arrived_usage")),
            sorted(gpumeter.sql("SELECT * FROM hourly_events WHERE events <> 0")))


@pytest.mark.parametrize("offset", [-600, 8 * HOUR])  # The second is in April.
def test_a_balance_and_a_budget_count_an_event_at_once_and_once(blank, clock, gateway, offset):
    blank.tenants("tenant,monthly_budget", "acme,5")
    gateway.send(clock.event("a", 5 * MILLION, offset))
    assert blank.quantity(meter="input_tokens") == (0 if offset < 0 else 5 * MILLION)
    for _ in "before", "after":
        assert wallet(blank) == [("5.00", "5.00", "5.00")]
        blank.run("tenants", "access", "acme", status=3)
        blank.run("reconcile")
    assert blank.columns("start quantity", "usage", "--window", "month") == [
        (f"2026-0{3 if offset < 0 else 4}-01T00:00:00Z", "5000000")]


@pytest.mark.parametrize("offset, text", [(-8 * HOUR, "480 minutes slow"),
                                          (8 * HOUR, "480 minutes fast")])
def test_a_wrong_clock_hides_no_surge_and_is_reported(blank, clock, gateway, offset, text):
    has_history(blank, clock)
    for name in "abc":
        gateway.send(clock.event(name, 1, offset))
        clock.advance(20)
    gateway.send(clock.event("leak", 900 * MILLION, offset))
    for _ in "before", "after":
        assert ("high", "freeze") in detect(blank, "severity action")
        blank.run("reconcile")
    (message,), = findings(blank, "message", "--kind", "skew")
    assert f"the source gateway is {text}" in message

    gateway.send(clock.event("right", 1))
    gateway.server.stop()
    clock.advance(300)
    assert detect(blank, "state", "--kind", "skew", "--all") == [("cleared",)]


def test_a_backlog_is_no_surge_and_no_wrong_clock(blank, clock, gateway):
    blank.run("import", "tokens", "-", stdin=TOKENS + "\n".join(
        f"{back},acme,llama,{clock.now - back * HOUR},{100 * MILLION},0"
        for back in range(20, 30 * 24)))
    for first in range(19, 0, -4):
        gateway.send(*(clock.event(f"late-{back}", 100 * MILLION, -back * HOUR)
                       for back in range(first, first - 4, -1)))
        clock.advance(5)
    assert detect(blank) == []
    assert wallet(blank) == [("72000.00", "72000.00", "100.00")]


@pytest.mark.engine
def test_sums_follow_mappings_prices_retractions_undo_and_rebuild(blank, clock, gateway):
    gateway.send(clock.event("late", MILLION, -HOUR, api_key="k1", labels=dict(tier="batch")),
                 clock.event("later", 2 * MILLION, -2 * HOUR, api_key="k2"),
                 clock.event("ahead", 4 * MILLION, HOUR, api_key="k2", client_address="::1"))
    gateway.server.stop()

    def check(acme, bolt):
        assert [wallet(blank, tenant)[0][0] for tenant in ("acme", "bolt")] == [acme, bolt]
        sums = stored_sums(blank)
        blank.run("rebuild")
        assert stored_sums(blank) == sums

    blank.owners("k2,bolt")
    check("1.00", "6.00")
    blank.run("prices", "load", "-", stdin="meter,sku,price,label.tier\ninput_tokens,*,0.5,batch")
    blank.run(*"events retract --id later --source gateway --reason test".split())
    check("0.50", "4.00")
    blank.run("changes", "undo", blank.rows("changes", "list")[-1]["id"], "--reason", "test")
    blank.run("reconcile")
    check("0.50", "6.00")
    assert sorted(blank.sql("SELECT series, quantity FROM arrived_usage")) == [
        ("keys", MILLION), ("keys", 2 * MILLION), ("keys", 4 * MILLION),
        ("skew", -4 * MILLION), ("skew", 4 * MILLION)]
    clock.advance(41 * DAY)
    blank.run("detect")
    assert stored_sums(blank) == ([], []) and blank.sql("SELECT * FROM sender_clocks") == []


def test_only_a_digest_of_the_callers_network_is_kept(blank, clock, gateway):
    addresses = "198.51.100.7", "198.51.100.201:443", "203.0.113.7"
    gateway.send(*(clock.event(each[-3:] + each[:3], 1, client_address=each) for each in addresses))
    gateway.send(clock.event("bad", "many", client_address="192.0.2.55"), status=400)
    networks = dict(blank.columns("id network", "events", "list"))
    assert networks["0.7198"] == networks["443198"] != networks["3.7203"] != ""
    gateway.server.stop()
    (key,), = blank.columns("key", "signing-keys", "list")
    signed = [record for batch, in blank.sql("SELECT batch FROM evidence WHERE kind = 3")
              for record in verify(bytes(batch), key)[1]]
    assert {record["id"]: record["network"] for record in signed} == networks
    everything = blank.stored_bytes() + (gateway.server.log + repr(signed)).encode()
    assert not any(part in everything for part in (b"198.51.100", b"203.0.113", b"192.0.2"))
