"""Surges through a server and the backtest. tests/unit/detection/test_surges.c has the rules."""

import csv

import pytest

from habits import DAY, Present, detect, findings, is_frozen
from product import TOKENS
from receivers import wait_for
from senders import HOUR, START, Gateway, rfc3339

MILLION = 10**6


@pytest.mark.engine
def test_a_server_asks_and_freezes_one_key_between_its_scans(blank):
    present = Present(blank, "--detect-seconds", 3600)
    present.asks_daily("acme", keys=("shop", "lab"))
    gateway = Gateway(blank)

    def access(key):
        path = f"/api/v1/tenants/acme/access?api-key={key}"
        return gateway.server.request("GET", path, gateway.token).status

    gateway.send(present.request("first", 100 * MILLION, api_key="lab"))
    wait_for(lambda: findings(blank, "kind action api_key") == [("surge", "ask", "lab")])
    assert access("lab") == 200
    gateway.send(present.request("second", 360 * MILLION, api_key="lab"))
    wait_for(lambda: access("lab") == 403)
    assert access("shop") == 200
    ((amount, limit),) = findings(blank, "amount exposure_limit")
    assert 459.95 <= float(amount) <= 460 and limit == "450.00"


def test_the_backtest_takes_a_tokens_file(blank):
    blank.run("init")
    blank.prices("input_tokens,*,1", "input_tokens,opus,10")
    leak = START + 10 * DAY
    rows = [(tenant, "llama", START + day * DAY, MILLION, "usual")
            for tenant in ("dear", "loud", "stolen") for day in range(10)]
    for time in range(leak, leak + 6 * HOUR, 600):  # $120 an hour
        rows += [("dear", "opus", time, 2 * MILLION, "usual"),
                 ("loud", "llama", time, 20 * MILLION, "usual"),
                 ("stolen", "llama", time, 20 * MILLION, "spare")]
    text = TOKENS.replace("\n", ",api_key\n") + "".join(
        f"{number},{tenant},{model},{time},{tokens},0,{key}\n"
        for number, (tenant, model, time, tokens, key) in enumerate(rows))
    done = blank.run("backtest", "-", "--format", "csv", stdin=text)
    # The second request passes the floor of $25, and the 23rd the limit of $450.
    assert [(row["time"], row["tenant"], row["action"], row["api_key"])
            for row in csv.DictReader(done.stdout.splitlines())
            if row["kind"] == "surge" and row["time"] <= rfc3339(leak + 225 * 60)] == [
        (rfc3339(leak + 15 * 60), "dear", "freeze", "usual"),
        (rfc3339(leak + 15 * 60), "loud", "ask", "usual"),
        (rfc3339(leak + 15 * 60), "stolen", "freeze", "spare"),
        (rfc3339(leak + 225 * 60), "loud", "freeze", "usual"),
    ]
    assert blank.rows("tenants", "list") == []


def test_the_breaker_holds_back_freezes_at_the_limit_until_it_is_resolved(blank):
    present = Present(blank, "--freeze-breaker-tenants", 1, "--daily-card-hours", 0)
    for tenant in "ab":
        present.leak(tenant, gpus=300)
    for _ in range(2):
        assert sorted(detect(blank, "action spared", "--kind", "surge")) == [("ask", "breaker")] * 2
    blank.run(*"findings resolve --kind breaker --as dismissed --reason checked".split())
    blank.run("detect")
    assert is_frozen(blank, "a") and is_frozen(blank, "b")
