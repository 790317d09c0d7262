"""Surges through a server and the backtest. tests/unit/detection/test_surges.c has the rules."""

import csv

import pytest

from habits import DAY, Present, findings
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
