"""Every route that the server describes: who is let in, what a tenant sees, and what is replied."""

import json
import re
from itertools import chain
from urllib.parse import quote, urlencode

import jsonschema
import pytest

from batch_format import allocation, public_key_hex, sign
from product import JOBS, NEVER_LATE, SACCT, TOKENS, Gpumeter, assert_problem
from route_roles import ROLES_OF_ROUTES
from senders import HOUR, Agent, Gateway, event

pytestmark = pytest.mark.engine

ROLES = "admin", "viewer", "ingest", "events", "leases", "payments", "tenant", "enrol"
OPEN = {"/", "/console.js", "/console.css", "/icon.svg", "/licences.txt", "/healthz",
        "/readyz", "/api/v1/batches", "/api/v1/login-options", "/api/v1/link-requests",
        "/api/v1/answer-links/preview", "/api/v1/answer-links/confirm"}
NOT_COMMANDS = {"/api/v1/progress": {"admin", "viewer"},
                "/api/v1/operations": {"admin", "viewer", "tenant"},
                "/openapi.json": set(ROLES), "/metrics": {"admin", "viewer"},
                "/api/v1/login": {"admin", "viewer", "tenant"}}


class Site:
    """Two tenants with some of everything. All that is the second's has "rival" in its name."""

    def __init__(self, gpumeter):
        self.gpumeter = gpumeter
        gpumeter.run("init", *NEVER_LATE)
        gpumeter.run("settings", "set", "issuer_name", "Cloud")
        gpumeter.prices("card_time,*,2", "input_tokens,*,1", "card_time,rival-gpu,3,,rival")
        self.server = gpumeter.serve()
        for tenant in "own", "rival":
            self.add_tenant(tenant)
        gpumeter.close("2026-01")
        self.numbers = dict(gpumeter.documents("tenant number"))
        self.tokens = {role: gpumeter.credential(role) for role in ROLES[:-2]}
        self.tokens["tenant"] = gpumeter.credential("tenant", "--tenant", "own")
        self.tokens["enrol"] = gpumeter.run("nodes", "invite").stdout.strip()
        self.description = self.server.request("GET", "/openapi.json", self.tokens["viewer"]).json
        self.routes = {(method.upper(), path): entry for path, entries
                       in self.description["paths"].items() for method, entry in entries.items()}

    def add_tenant(self, tenant):
        run = self.gpumeter.run
        agent = Agent(self.gpumeter, f"{tenant}-node", self.server)
        agent.sees(tenant, f"{tenant}-job", 0, HOUR, device=f"{tenant}-card")
        self.gpumeter.jobs(f"{tenant}-lease,{tenant},{tenant}-gpu,1,2026-01-01,2026-01-02",
                           f"{tenant}-open,{tenant},{tenant}-gpu,1,2026-02-01,")
        Gateway(self.gpumeter, self.server).send(event(
            f"{tenant}-event", tenant, time=0, input_tokens=10**6, api_key=f"{tenant}-key"))
        run("contracts", "load", "-", stdin=f"tenant,from,discount\n{tenant},2026-01,0.1")
        run("wallets", "top-up", tenant, "--amount", 5, "--id", f"{tenant}-transfer")
        run("adjustments", "add", "--tenant", tenant, "--period", "2026-01", "--amount", 1,
            "--reason", f"{tenant}-reason")
        run("tenants", "freeze", tenant, "--reason", f"{tenant}-cause")
        run("tenants", "unfreeze", tenant)

    def ask(self, route, token, values, body=None):
        method, path = route
        url = re.sub(r"{(\w+)}", lambda name: quote(values.get(name[1], "x")), path)
        query = {name: value for name, value in values.items() if f"{{{name}}}" not in path}
        return self.server.request(method, f"{url}?{urlencode(query)}", token, body)

    def values(self, route, tenant, only_required=True):
        known = dict(tenant=tenant, number=self.numbers[tenant], session=f"{tenant}-job",
                     node=f"{tenant}-node", period="2026-01", search=tenant, id="1", amount="1",
                     name=f"{tenant}-job", **{"api-key": f"{tenant}-key"})
        return {each["name"]: known[each["name"]]
                for each in self.routes[route].get("parameters", []) if each["name"] in known
                and (each["required"] or each["name"] == "period" or not only_required)}


@pytest.fixture
def site(blank):
    return Site(blank)


def test_every_route_admits_the_roles_that_the_policy_gives_it_and_nobody_else(site):
    assert set(ROLES_OF_ROUTES) == {route for route in site.routes
                                    if route[1] not in {*OPEN, *NOT_COMMANDS}}
    assert {route[1] for route, entry in site.routes.items() if not entry["security"]} == OPEN
    for route, entry in site.routes.items():
        if route[1] in OPEN:
            continue
        allowed = ROLES_OF_ROUTES.get(route) or NOT_COMMANDS[route[1]]
        assert set(entry["security"][0]["token"]) == allowed, route
        for token in None, "gpm_wrong":
            assert_problem(site.ask(route, token, dict(tenant="own")), 401)
        for role in ROLES:  # An unknown parameter keeps those who get in from changing anything.
            status = site.ask(route, site.tokens[role], dict(tenant="own", unknown="1")).status
            assert status in ((200, 204, 400) if role in allowed else (403,)), (route, role)


def test_no_route_shows_a_tenant_anything_of_anothers(site):
    token, shown_to_its_owner = site.tokens["tenant"], 0
    rivals_token = site.gpumeter.credential("tenant", "--tenant", "rival")
    for route, entry in site.routes.items():
        if not entry["security"] or "tenant" not in entry["security"][0]["token"]:
            continue
        own = site.values(route, "own")
        if route[1].endswith("/answer"):
            assert_problem(site.ask(route, token, {"finding": "1", "as": "mine"}), 403)
            continue
        if route[0] == "POST" and "/budgets" in route[1]:
            own |= dict(label="user=ada", window="day")
            own |= {} if route[1].endswith("remove") else dict(amount="5")
        if route[1].endswith("freeze"):
            own |= {"api-key": "own-key", "reason": "own-reason"}
        reply = site.ask(route, token, own)
        assert reply.status in (200, 204) and b"rival" not in reply.body, route
        assert b"own-cause" not in reply.body, route  # The operator's reason for a freeze.
        shown_to_its_owner += b"rival" in site.ask(route, rivals_token,
                                                   site.values(route, "rival")).body
        for name, value in site.values(route, "rival", only_required=False).items():
            if name == "api-key" and name in own:
                continue  # A tenant may give its own key any id.
            reply = site.ask(route, token, own | {name: value})
            if name in ("tenant", "number"):
                assert_problem(reply, 403 if name == "tenant" else 404)
            elif reply.status == 200:
                assert b"rival" not in reply.body, (route, name)
            if name == "session":
                assert reply.status == 404 or reply.json["data"] == [], route
    assert shown_to_its_owner >= 15


def test_a_project_gets_only_the_routes_that_honour_its_limit_and_only_its_own_data(site):
    """All that is the tenant's, but not the project's, has "own-" in its name."""
    run = site.gpumeter.run
    run("import", "jobs", "-", stdin=JOBS.strip() + ",project,user\n"
        "ours,own,H100,1,2026-01-03,2026-01-03T02:00Z,vision,ann\n"
        "own-long,own,own-gpu,1,2026-01-31,2026-02-02,own-project,own-user")
    run("import", "tokens", "-", stdin=TOKENS.strip() + ",project,api_key\n"
        "ours,own,m,2026-01-03,3000000,0,vision,k\nown-call,own,m,2026-01-03,5000000,0,,k")
    token = site.gpumeter.credential("tenant", "--tenant", "own", "--project", "vision")
    admitted = {}
    for route, entry in site.routes.items():
        if route[1] in {*OPEN, *NOT_COMMANDS}:
            continue
        values = {name: "ours" if name == "session" else value
                  for name, value in site.values(route, "own").items()}
        reply = site.ask(route, token, values)
        if reply.status == 403:
            continue
        admitted[route[0] + " " + route[1].removeprefix("/api/v1/")] = reply.json
        assert b"own-" not in reply.body and reply.json["data"], route
        names = {each["name"] for each in entry["parameters"]}
        for name, value in [*site.values(route, "own", only_required=False).items(),
                            ("session", "own-long"), ("by", "user,project")]:
            other = site.ask(route, token, values | {name: value})
            if name in names and other.status != 404:
                assert b"own-" not in other.body and b"all_months" not in other.body, (route, name)
        for label in ("project=own-project", "project=") if "label" in names else ():
            assert_problem(site.ask(route, token, values | dict(label=label)), 403)
    assert set(admitted) == {f"GET {path}" for path in """
        usage costs labels sessions sessions/evidence events event-sums""".split()}
    assert admitted["GET sessions"]["sum"] == "3.60"  # 2 hours at $2, less 10%
    assert admitted["GET event-sums"]["total"]["amount"] == "3.00"
    assert admitted["GET costs"]["sum"] == "6.30"
    declared = site.server.request("GET", "/api/v1/operations", token).json["data"]
    assert sum(each["allowed"] for each in declared) == len(admitted)
    link = run("login", "--tenant", "own", "--project", "vision").stdout.strip().split("link=")[1]
    for secret in token, link:
        assert site.server.request("POST", "/api/v1/login", secret).json["project"] == "vision"
    assert "belongs to a tenant" in run("login", "--project", "vision", status=2).stderr


def changes(site, receiver):
    """A request that works, for each route that changes something, in an order that works."""
    def latest(column, *command):
        return site.gpumeter.rows(*command)[-1][column]
    own, why = dict(tenant="own"), dict(reason="why")
    yield "settings", dict(setting="approval_amount", value="0"), None
    yield "tenants", {}, "tenant,name\nown,Own"
    yield "meters", {"name": "images", "event-type": "image", "value-field": "n", "unit": "x"}, None
    yield "prices", {}, "meter,sku,price\nmemory,*,0"
    yield "prices/end", dict(meter="memory", sku="*", at="2190-01"), None
    yield "prices/preview", dict(period="2026-01"), "meter,sku,price\ncard_time,*,9"
    yield "contracts", {}, "tenant,from,discount\nown,2026-01,0.2"
    yield "gpu-costs", {}, "sku,cost\nH100,1.25"
    yield "aliases", {}, "model,sku\nodd,H100"
    yield "owners", {}, "owner,tenant\nsomeone,own"
    yield "imports/jobs", {}, JOBS + "j,own,H100,1,2026-01-03,2026-01-04"
    yield "imports/sacct", {}, SACCT + "c|1|1|own|COMPLETED|1767607200|1767607260|60|gres/gpu=1"
    yield "imports/tokens", {}, TOKENS + "t,own,m,2026-01-03,1,0"
    yield "events", {}, json.dumps(event("own-event", "own", time=0, input_tokens=2))
    yield "leases", dict(id="l", gpus="1", **own), None
    yield "leases/close", dict(id="l"), None
    yield "assignments", dict(session="j", tenant="rival"), None
    yield "classes", {"session": "j", "class": "spot"}, None
    yield "reconciliations", {}, None
    yield "approvals", dict(period="2026-01", **own), None
    yield "gaps/resolve", dict(all="true", **why), None
    yield "backtests", {}, JOBS + "j,own,H100,900,2026-01-03,2026-01-04"
    yield "rules", dict(rule="zero_week", state="off", **own), None
    yield "rules/{rule}/add", dict(rule="cap", measure="tokens", threshold="9000000"), None
    yield "rules/{rule}/change", dict(rule="cap", state="off"), None
    yield "rules/{rule}/remove", dict(rule="zero_week", **own), None
    yield "detections", {}, None
    yield "tenants/{tenant}/freeze", own, None
    yield "tenants/{tenant}/unfreeze", own, None
    yield "api-keys/freeze", {"api-key": "own-key", **own, **why}, None
    yield "budgets", dict(label="user=ada", window="day", amount="5", **own), None
    yield "budgets/remove", dict(label="user=ada", window="day", **own), None
    yield "api-keys/unfreeze", {"api-key": "own-key", **own}, None
    yield "exposure-limit/lower", dict(amount="1", **own), None
    yield "exposure-limit/reset", own, None
    yield "findings/resolve", {"all": "true", "as": "dismissed", **why}, None
    yield "findings/{id}/reopen", dict(id=next(
        row["id"] for row in site.gpumeter.rows("findings", "list", "--all")
        if row["state"] == "dismissed"), **why), None
    yield "bursts", {"from": "2036-01-01", "to": "2036-01-02", **own}, None
    yield "bursts/remove", {"from": "2036-01-01", **own}, None
    for noun, more in ("channels", dict(kind="slack")), ("hooks", {}):
        yield noun, dict(name=noun, url=receiver.url, **more), None
        yield noun + "/{name}/test", dict(name=noun), None
        if noun == "hooks":
            yield "outbox/retry", dict(hook=noun), None
        yield noun + "/{name}/remove", dict(name=noun), None
    yield "inbox/read", own, None
    yield "periods/{period}/close", dict(period="2025-12"), None
    yield "adjustments", dict(period="2026-03", amount="1", **own, **why), None
    for noun, amount in ("top-ups", "10000000"), ("grants", "1"), ("refunds", "1"):
        yield noun, dict(amount=amount, id=noun, tenant="rival"), None
    yield "payments", dict(number=site.numbers["own"], amount="1", id="paid"), None
    yield "invoices/{number}/void", dict(number=site.numbers["rival"], **why), None
    site.gpumeter.tokens("mistyped,own,llama,2026-03-05T00:00Z,1,1")
    yield "retractions", dict(id="mistyped", **why), None
    yield "changes/{id}/approve", dict(id=latest("id", "changes", "list")), None
    yield "changes/{id}/undo", dict(id=latest("id", "changes", "list"), **why), None
    yield "outbox/send", {}, None
    yield "proofs/verification", {}, site.gpumeter.run("invoices", "proof", "INV-000001").stdout
    yield "overdue/admissions", why, None
    yield "segments", {}, None
    yield "expiries", {}, None
    yield "rebuilds", {}, None
    yield "backups", dict(folder="today"), None
    yield "restorations", dict(folder="today", replace="true"), None
    yield "access-tokens", dict(role="viewer"), None
    yield "access-tokens/{id}/revoke", dict(id=next(
        row["id"] for row in site.gpumeter.rows("credentials", "list")
        if row["role"] == "ingest")), None
    yield "links", own, None
    yield "invitations", {}, None
    yield "nodes", dict(node="new", key=public_key_hex(b"n" * 32)), None
    yield "batches", {}, sign(b"n" * 32, "new", [allocation("own", "s", "card", 1767607200000,
                                                            1767607260000)], sequence=1)
    yield "nodes/{node}/resend", dict(node="new"), None
    yield "keys/{key}/revoke", dict(key=latest("key", "keys", "list", "--node", "new")), None
    yield "nodes/{node}/retire", dict(node="new"), None
    yield "login", {}, None


def closed(schema):
    """The schema, refusing members that it does not name."""
    if not isinstance(schema, dict):
        return schema
    is_listed = schema.get("type") == "object" and "properties" in schema
    return {name: closed(part) for name, part in schema.items()} | (
        dict(additionalProperties=False) if is_listed else {})


def check_reply(site, route, reply):
    responses = site.routes[route]["responses"]
    assert str(reply.status) in responses, (route, reply.body)
    if reply.status == 204:
        return
    described = {kind.split(";")[0]: body
                 for kind, body in responses[str(reply.status)]["content"].items()}
    body = described[reply.getheader("Content-Type").split(";")[0]]
    if "schema" in body:
        jsonschema.validate(reply.json, closed(body["schema"]))


def test_every_route_replies_as_it_is_described_and_logs_its_reason(site, receiver, prometheus):
    admin = site.tokens["admin"]
    site.gpumeter.run("settings", "set", "late_tolerance_seconds", 300)
    left = dict(site.routes)
    prometheus.add(1767607200, 1767607260, UUID="GPU-9", namespace="own", pod="p")
    history = {"url": prometheus.url, "from": "2026-01-05", "to": "2026-01-06"}
    for path, values, body in chain([("imports/prometheus", history, None)],
                                    changes(site, receiver)):
        route = "POST", f"/api/v1/{path}"
        names = [each["name"] for each in left.pop(route).get("parameters", [])]
        if "dry-run" in names:
            check_reply(site, route, site.ask(route, admin, values | {"dry-run": "true"}, body))
        reason = dict(reason=f"because of {path}.") if "reason" in names else {}
        check_reply(site, route, site.ask(route, admin, values | reason, body))
        assert not reason or site.gpumeter.sql("SELECT 1 FROM audit WHERE arguments LIKE ?",
                                               f"%{reason['reason']}%"), route
    del left["POST", "/api/v1/link-requests"]  # It needs an email channel.
    for path in ("questions/{finding}/answer", "answer-links/preview", "answer-links/confirm",
                 "findings/{id}/credit"):
        del left["POST", f"/api/v1/{path}"]  # They need a surge.
    del left["GET", "/api/v1/findings/{id}/cost"]
    assert [route for route in left if route[0] == "POST"] == []
    for route in left:
        check_reply(site, route, site.ask(route, admin, site.values(route, "own")))
    check_reply(site, ("GET", "/api/v1/tenants/{tenant}/access"),
                site.server.request("GET", "/api/v1/tenants/nobody/access", admin))
    refusal = site.server.request("GET", "/api/v1/usage").json
    jsonschema.validate(refusal, closed(site.description["components"]["schemas"]["Problem"]))
    with pytest.raises(jsonschema.ValidationError):
        check_reply(site, ("GET", "/api/v1/usage"),
                    site.server.request("GET", "/api/v1/tenants", admin))


def test_every_command_has_a_route_but_those_of_the_machine(tmp_path):
    product = Gpumeter(tmp_path)
    commands = re.findall(r"^  (\w+(?: [\w-]+)?)  ", product.run("--help").stdout, re.M)
    assert {command for command in commands if "In the API: " not in product.run(
        *command.split(), "--help").stdout} == {"init", "serve", "migrate", "completion"}
