"""Budgets of API keys, projects and users, and what a stopped key does to checks and hooks."""

import json

import pytest

from clock import Clock
from product import JOBS, TOKENS, assert_problem
from senders import HOUR, START, Agent, Gateway

MILLION = 10**6


@pytest.fixture
def clock(monkeypatch, tmp_path):
    """It is 23:00 in Shanghai."""
    return Clock(monkeypatch, tmp_path, "2026-03-30T15:00:30+00:00")


@pytest.fixture
def gpumeter(clock, blank):
    blank.run("init", "--detect-seconds", 0)
    blank.tenants("tenant,timezone", "acme,Asia/Shanghai")
    blank.prices("input_tokens,*,1", "card_time,*,2")
    return blank


def budget(gpumeter, label, amount, window="day", status=0):
    return gpumeter.run("budgets", "set", "acme", "--label", label, "--amount", amount,
                        "--window", window, status=status)


def spent(gpumeter):
    return {f"{label} {window}": amount for label, window, amount
            in gpumeter.columns("label window spent", "budgets", "list")}


def state(gpumeter, *flags, status=0):
    return gpumeter.rows("tenants", "access", "acme", *flags, status=status)[0]["state"]


def heard(receiver, path):
    messages = [json.loads(body) for to, (_, _, body) in zip(receiver.paths, receiver.requests)
                if to == path]
    return [(each["type"], each["data"].get("label"), each["data"].get("amount"))
            for each in messages]


@pytest.mark.engine
def test_a_spent_budget_stops_only_its_key_until_the_tenants_midnight(gpumeter, clock, receiver):
    gpumeter.run("hooks", "add", "old", "--url", receiver.origin + "/old")
    gpumeter.run("hooks", "add", "new", "--url", receiver.origin + "/new", "--api-keys")
    gateway = Gateway(gpumeter)
    gateway.send(clock.event("yesterday", 50 * MILLION, -24 * HOUR, api_key="k1"),
                 clock.event("before", 2 * MILLION, api_key="k1"),
                 clock.event("other", 9 * MILLION, api_key="k2"))
    budget(gpumeter, "api_key=k1", 10)
    budget(gpumeter, "api_key=k1", 100, "month")
    gateway.send(clock.event("late", 4 * MILLION, -HOUR, api_key="k1"))
    assert state(gpumeter, "--api-key", "k1") == "ok"
    gateway.send(clock.event("tomorrow", 4 * MILLION, 8 * HOUR, api_key="k1"))
    refusal = gateway.server.request("GET", "/api/v1/tenants/acme/access?api-key=k1", gateway.token)
    assert (refusal.status, refusal.json["state"], refusal.json["reason"]) == (
        403, "over_budget",
        "the API key k1 of acme has spent $10.00, and its daily budget is $10.00")
    assert state(gpumeter, "--api-key", "k2") == state(gpumeter) == "ok"
    gateway.server.stop()
    for command in "outbox send", "reconcile", "rebuild", "outbox send":
        gpumeter.run(*command.split())
        assert spent(gpumeter) == {"api_key=k1 day": "10.00", "api_key=k1 month": "60.00"}
    (text,), = gpumeter.columns("text", "inbox", "list", "--tenant", "acme")
    assert "k1 has spent $10.00" in text and "until 2026-03-31 00:00 (Asia/Shanghai)" in text

    gpumeter.run("api-keys", "freeze", "acme", "k2", "--reason", "test")
    assert (state(gpumeter, "--api-key", "k2", status=3), state(gpumeter)) == ("frozen", "ok")
    clock.advance(HOUR)
    assert state(gpumeter, "--api-key", "k1") == "ok"
    gpumeter.run("outbox", "send")
    assert heard(receiver, "/old") == []
    assert heard(receiver, "/new") == [("api_key.suspended", "api_key=k1", "10.00"),
                                       ("api_key.suspended", "api_key=k2", ""),
                                       ("api_key.resumed", "api_key=k1", "")]


def test_a_check_takes_each_spelling_and_a_dry_run_names_what_would_stop(gpumeter, clock):
    tokens = TOKENS.strip() + ",project,user\n{},acme,m,%d,5000000,0,search,\"a,b=c\"" % clock.now
    gpumeter.run("import", "tokens", "-", stdin=tokens.format("a"))

    def would_stop(*words, **more):
        reply = gpumeter.run(*words, "--dry-run", "--format", "json", **more)
        labels = [each["label"] for each in json.loads(reply.stdout)["suspended_labels"]]
        assert all(f"acme with {label} would be suspended" in reply.stderr for label in labels)
        return labels
    project = "budgets", "set", "acme", "--label", "project=search", "--window", "day", "--amount"
    freeze = "api-keys", "freeze", "acme", "k1", "--reason", "test"
    assert (would_stop(*project, 5), would_stop(*project, "5.01")) == (["project=search"], [])
    assert would_stop(*freeze) == ["api_key=k1"]
    assert gpumeter.rows("budgets", "list") == gpumeter.rows("api-keys", "list") == []
    gpumeter.run(*freeze)
    gpumeter.run(*project, 10)
    assert would_stop("import", "tokens", "-", stdin=tokens.format("b")) == ["project=search"]
    gpumeter.run(*project, 5)
    budget(gpumeter, "user=a%2Cb=c", 5)

    gateway = Gateway(gpumeter)
    for outcome, queries in {
        "frozen": "api-key=k1 api_key=k1 apikey=k1 apiKey=k1 label=api_key=k1 apikey=k1&api-key=k1",
        "over_budget": "project=search label.project=search label=project=search user=a,b=c "
                       "user=bo&api_key=k2&project=search",
        "ok": "api_key=k2 user=a model=k1&tenant=x api_key=&user=&label=",
        None: "label=ada api-key=k2&api_key=k1 user=a&user=b user=%01 label.=x",
    }.items():
        for query in queries.split():
            reply = gateway.server.request("GET", f"/api/v1/tenants/acme/access?{query}",
                                           gateway.token)
            assert (query, reply.status, reply.json.get("state")) == (
                query, 200 if outcome == "ok" else 403, outcome)


def test_projects_and_users_come_from_leases_events_and_the_tenant_but_no_pod(gpumeter, clock):
    gpumeter.tenants("tenant,project", "acme,main")
    gpumeter.prices("memory,*,5")
    began = (clock.now // HOUR - 3) * HOUR
    gpumeter.run("import", "jobs", "-", stdin=JOBS.strip() + ",project,user\n"
                 f"a,acme,H100,1,{began - 24 * HOUR},{began},\"a,b\",ada\n"
                 f"b,acme,H100,1,{began},{began + HOUR},,ada")
    gpumeter.run("import", "tokens", "-", stdin=TOKENS.strip() + ",project\n"
                 f"c,acme,m,{began},{3 * MILLION},0,\"a,b\"\nd,acme,m,{began},{MILLION},0,")
    agent = Agent(gpumeter, "node")
    agent.sees("acme", "pod", began + HOUR - START, began + 2 * HOUR - START,
               labels="project=mine,user=ada")
    gpumeter.run("reconcile")
    for label in "project=a,b", "project=main", "project=mine", "user=ada":
        budget(gpumeter, label, 43)
    assert spent(gpumeter) == {"project=a%2Cb day": "43.00",  # 20 hours today, and 3 of tokens
                               "project=main day": "10.00",  # 2 for b, 1 for d, 2 + 5 for the pod
                               "project=mine day": "0.00", "user=ada day": "42.00"}
    assert state(gpumeter, "--label", "project=a,b", status=3) == "over_budget"
    assert state(gpumeter, "--label", "user=ada") == state(gpumeter) == "ok"
    gpumeter.run("changes", "undo", gpumeter.columns("id", "changes", "list", "--where",
                                                     "kind=tokens")[0][0], "--reason", "test")
    assert state(gpumeter, "--label", "project=a,b") == "ok"


def test_a_key_bears_its_share_of_the_tiers_the_discount_and_the_tax(gpumeter, clock):
    gpumeter.run("prices", "load", "-",
                 stdin="meter,sku,price,above\ninput_tokens,m,0,\ninput_tokens,m,4,100")
    gpumeter.run("contracts", "load", "-", stdin="tenant,from,discount\nacme,2026-03,0.1")
    gpumeter.tenants("tenant,tax_rate", "acme,0.2")
    gpumeter.run("import", "tokens", "-", stdin=TOKENS.strip() + ",api_key\n"
                 f"a,acme,m,2026-03-02,{150 * MILLION},0,k1\n"
                 f"b,acme,m,{clock.now},{50 * MILLION},0,k2")
    budget(gpumeter, "api_key=k1", 500, "month")
    budget(gpumeter, "api_key=k2", 500)
    # The month costs 100 x $4, less 10%, plus 20%, which is $432.
    assert spent(gpumeter) == {"api_key=k1 month": "324.00", "api_key=k2 day": "108.00"}


@pytest.mark.engine
def test_a_tenant_sets_its_own_budgets_and_cannot_lift_an_operators(gpumeter, clock):
    gateway, token = Gateway(gpumeter), gpumeter.credential("tenant", "--tenant", "acme")
    gateway.send(clock.event("a", 7 * MILLION, api_key="k1"))

    def post(path):
        return gateway.server.request(
            "POST", f"/api/v1/budgets{path}&tenant=acme&label=api_key%3Dk1&window=day", token)
    assert post("?amount=5").status == 200
    assert gpumeter.columns("api_key cause", "api-keys", "list") == [("k1", "budget")]
    assert post("?amount=50").status == 200
    assert gpumeter.rows("api-keys", "list") == []
    budget(gpumeter, "api_key=k1", 7)
    assert post("/remove?set-by=tenant").status == 200
    assert_problem(post("/remove?set-by=operator"), 403, "only your provider")
    assert state(gpumeter, "--api-key", "k1", status=3) == "over_budget"
    gpumeter.run(*"budgets remove acme --label api_key=k1 --window day".split())
    assert gpumeter.rows("api-keys", "list") == gpumeter.sql("SELECT * FROM budgeted_labels") == []

    for label, amount in ("qos=high", 5), ("user=", 5), ("user=a,project=b", 5), ("user=a", 0):
        budget(gpumeter, label, amount, status=2)
    secret = "sk-" + "a1B2c3D4e5F6g7H8i9J0k1L2m3"
    assert secret not in budget(gpumeter, f"api_key={secret}", 5).stdout
    assert secret.encode() not in gpumeter.stored_bytes()
