"""A leaked API key from its first request to the credit. nginx and the SMTP server are real."""

import json
import time
from decimal import Decimal
from itertools import count

import pytest

from clock import Clock
from habits import DAY
from nginx import Nginx
from product import JOBS
from receivers import wait_for
from senders import HOUR, START, Gateway, event, rfc3339

MILLION = 10**6
OFFSETS = dict(right=0, slow=-600, fast=8 * HOUR)


def frozen_surge(gpumeter, tenant="acme"):
    rows = gpumeter.columns("id action", "findings", "list", "--kind", "surge", "--tenant", tenant)
    (finding,) = [finding for finding, action in rows if action == "freeze"]
    return finding


def confirm(gpumeter, tenant="acme"):
    finding = frozen_surge(gpumeter, tenant)
    gpumeter.run("findings", "resolve", finding, "--as", "confirmed", "--reason", "it leaked")
    return finding


def credit(gpumeter, finding, *flags, status=0):
    return gpumeter.rows("findings", "credit", finding, "--reason", "Leaked key", *flags,
                         status=status)


def test_behind_nginx_only_the_leaked_key_is_refused_whatever_the_gateways_clock(
        blank, receiver, mail, tmp_path, monkeypatch):
    """Each tenant's gateway has its own clock. Detection has its default settings. It is 7
    minutes past the hour, so the slow clock's events are dated in the hour before."""
    clock = Clock(monkeypatch, tmp_path, rfc3339(time.time() // HOUR * HOUR + HOUR + 420))
    blank.run("init")
    blank.prices("input_tokens,*,1")
    blank.tenants("tenant,email,exposure_limit",
                  *(f"{each},{each}@x.example,100" for each in OFFSETS))
    mail.start()
    blank.run("notify", "add", "mail", *mail.flags())
    blank.run("hooks", "add", "old", "--url", receiver.origin + "/old")
    blank.run("hooks", "add", "new", "--url", receiver.origin + "/new", "--api-keys")
    gateway, ids, leaked = Gateway(blank), count(), dict.fromkeys(OFFSETS, 0)

    def call(tenant, key, key_id, tokens):
        """As a gateway does, it reports each request that nginx lets through."""
        status = nginx.status(f"{key}-of-{tenant}")
        if status == 200:
            gateway.send(event(f"e{next(ids)}", tenant, tenant, input_tokens=tokens, api_key=key_id,
                               time=clock.now + OFFSETS[tenant] - START))
        return status

    with Nginx(blank, gateway.server, receiver, tmp_path, monkeypatch, OFFSETS) as nginx:
        for tenant in OFFSETS:
            assert call(tenant, "key", "website", 250000) == 200
            assert call(tenant, "second-key", "batch", 101 * MILLION) == 200
            leaked[tenant] += 101
        crossed, running = time.monotonic(), set(OFFSETS)
        while running:
            assert time.monotonic() - crossed < 10, running
            for tenant in sorted(running):
                if call(tenant, "second-key", "batch", 3 * MILLION) == 403:
                    running.remove(tenant)
                else:
                    leaked[tenant] += 3
            time.sleep(0.1)
        for tenant in OFFSETS:
            assert call(tenant, "key", "website", 250000) == 200
            assert nginx.status(f"second-key-of-{tenant}") == 403

    def told(path):
        return sorted((message["type"], message["data"]["tenant"], message["data"].get("api_key"))
                      for to, (_, _, body) in zip(receiver.paths, receiver.requests) if to == path
                      for message in [json.loads(body)])
    wait_for(lambda: len(told("/old") + told("/new")) == 6)
    assert told("/old") == [("tenant.suspended", each, None) for each in sorted(OFFSETS)]
    assert told("/new") == [("api_key.suspended", each, "batch") for each in sorted(OFFSETS)]
    for tenant in OFFSETS:
        wait_for(lambda: (f"{tenant}@x.example", f"The API key batch of {tenant} is frozen")
                 in mail.subjects())
        text = "".join(text for text, in blank.columns("text", "inbox", "list", "--tenant", tenant))
        assert any(f"had spent ${amount}.00 more" in text
                   for amount in range(101, leaked[tenant] + 1, 3))
        blank.run("tenants", "access", tenant, status=3)
        rows = credit(blank, confirm(blank, tenant))
        assert sum(Decimal(row["credited"]) for row in rows) == leaked[tenant]
    assert blank.columns("unbilled", "wallets", "list") == [("0.50",)] * 3


@pytest.fixture
def clock(monkeypatch, tmp_path):
    return Clock(monkeypatch, tmp_path, "2026-03-31T20:00:30+00:00")


@pytest.mark.engine
def test_a_credit_leaves_the_bills_that_there_would_have_been_with_no_leak(clock, blank):
    blank.run("init", "--detect-seconds", 0, "--issuer-name", "Cloud")
    blank.run("prices", "load", "-",
              stdin="meter,sku,price,above\ninput_tokens,*,3,\ninput_tokens,*,2,100")
    blank.tenants("tenant,tax_rate,exposure_limit", "acme,0.2,100")
    blank.run("contracts", "load", "-", stdin="tenant,from,discount\nacme,2026-03,0.1")
    gateway = Gateway(blank)
    gateway.send(clock.event("own", 10 * MILLION, api_key="website"),
                 clock.event("leak", 200 * MILLION, api_key="batch"))
    blank.run("detect")
    gateway.send(clock.event("in April", 20 * MILLION, 8 * HOUR, api_key="batch"))
    gateway.server.stop()
    finding = frozen_surge(blank)
    assert "only a confirmed leak" in blank.run(
        "findings", "credit", finding, "--reason", "x", status=1).stderr
    confirm(blank)
    # March is 100 x $3 + 110 x $2 with the leak, and 10 x $3 without. April is 20 x $3. Less 10%.
    assert blank.columns("period cost usual leaked credited", "findings", "cost", finding) == [
        ("2026-03", "441.00", "0.00", "441.00", "0.00"),
        ("2026-04", "54.00", "0.00", "54.00", "0.00")]
    assert [(row["before"], row["after"]) for row in credit(blank, finding, "--dry-run")] == [
        ("561.60", "32.40"), ("64.80", "0.00")]
    assert blank.rows("adjustments", "list") == []
    credit(blank, finding, "--amount", "495.01", status=1)
    credit(blank, finding, "--percent", 101, status=2)
    assert [row["credited"] for row in credit(blank, finding, "--percent", 50)] == [
        "220.50", "27.00"]

    clock.advance(2 * DAY)
    blank.close("2026-03")
    for flags in [], [], ["--amount", 0]:
        credit(blank, finding, *flags)
    assert blank.documents() == [("invoice", "297.00"), ("credit_note", "-264.60"),
                                 ("debit_note", "529.20")]
    blank.check_whole()


def test_the_usual_spending_of_gpus_is_not_credited(clock, blank):
    blank.run("init", "--detect-seconds", 0, "--daily-card-hours", 0)
    blank.prices("card_time,*,2")
    blank.tenants("tenant,exposure_limit", "acme,100")
    hour = clock.now // HOUR * HOUR
    blank.run("import", "jobs", "-",
              stdin=JOBS + f"usual,acme,H100,1,{hour - 40 * DAY},{hour + HOUR}")
    blank.run("leases", "open", "leak", "--tenant", "acme", "--gpu-model", "H100",
              "--gpus", 100, "--start", hour)
    clock.advance(HOUR)
    blank.run("leases", "close", "leak", "--end", hour + HOUR)
    blank.run("detect")
    (row,) = credit(blank, confirm(blank))
    assert row["cost"] == "202.00" and "2.00" < row["usual"] < "2.10"  # The hour, and half a minute
    assert Decimal(row["credited"]) == 202 - Decimal(row["usual"])


def test_usage_in_a_keys_leak_and_in_its_tenants_is_credited_once(clock, blank):
    blank.run("init", "--detect-seconds", 0)
    blank.prices("input_tokens,*,1")
    blank.tenants("tenant,exposure_limit", "acme,100")
    gateway = Gateway(blank)
    for name, key in ("a", dict(api_key="batch")), ("b", {}):
        gateway.send(clock.event(name, 150 * MILLION, **key))
        blank.run("detect")
        clock.advance(60)
    findings = blank.columns("id api_key", "findings", "list", "--kind", "surge")
    assert sorted(key for _, key in findings) == ["", "batch"]
    for finding, _ in findings:
        blank.run("findings", "resolve", finding, "--as", "confirmed", "--reason", "it leaked")
    assert [credit(blank, finding)[0]["credited"] for finding, _ in findings] == ["150.00"] * 2
