"""An edit that is based on a stale page is refused, and says who changed what."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from product import JOBS, assert_problem
from senders import event, Gateway

pytestmark = pytest.mark.engine


class Editor:
    def __init__(self, gpumeter, server, role="admin"):
        self.server, self.token, self.headers = server, gpumeter.credential(role), {}
        self.name = "token:" + gpumeter.sql(
            "SELECT id FROM access_tokens ORDER BY created_ms DESC")[0][0]

    def read(self):
        reply = self.server.request("GET", "/api/v1/tenants", self.token)
        self.headers["Gpumeter-Based-On"] = reply.getheader("Gpumeter-Position")

    def edit(self, path, values, reason="checked"):
        """The values are parameters, or the text of a file."""
        body, values = (values, {}) if isinstance(values, str) else (None, values)
        url = f"/api/v1/{path}?{urlencode(dict(values, reason=reason))}"
        return self.server.request("POST", url, self.token, body, self.headers)


def edits(url):
    """Alice's edit, Bob's of the same thing, what he is told, and his edit of a neighbour."""
    def rows(path, header, first, same, told, other):
        return (*((path, f"{header}\n{row}") for row in (first, same)), told,
                (path, f"{header}\n{other}"))

    def forms(path, base, first, same, told, other):
        return (path, base | first), (path, base | same), told, (path, base | other)

    yield forms("findings/resolve", {"ids": 1, "as": "planned"}, {"as": "confirmed"}, {},
                "closed finding 1 as confirmed", dict(ids=2))
    yield forms("rules", dict(rule="zero_week", threshold=4), dict(threshold=5), {},
                "set the rule zero_week for *", dict(tenant="acme"))
    yield forms("settings", dict(setting="issuer_name", value="B"), dict(value="A"), {},
                "changed issuer_name", dict(setting="issuer_address"))
    yield (("tenants", "tenant,name\nacme,A"), ("tenants", "tenant,name\nbolt,B\nacme,B"),
           'changed name of tenant acme from "" to "A"',
           ("tenants", "tenant,phone\nacme,+15550100"))
    yield (("tenants", "tenant,daily_card_hours\nacme,900"),
           ("rules", dict(rule="daily_card_hours", tenant="acme", threshold=800)),
           "changed daily_card_hours of tenant acme",
           ("rules", dict(rule="daily_card_hours", tenant="bolt", threshold=800)))
    yield rows("prices", "meter,sku,price,from", "card_time,H100,3,2190-01",
               "card_time,H100,4,2190-02", "priced card_time on H100", "card_time,A100,4,2190-02")
    yield rows("contracts", "tenant,from,discount", "acme,2190-01,0.1", "acme,2190-01,0.2",
               "changed the contract of acme", "bolt,2190-01,0.2")
    yield rows("owners", "owner,tenant", "lab,acme", "lab,bolt", "mapped owner lab", "den,bolt")
    yield rows("aliases", "model,sku", "odd,H100", "odd,A100", "the SKU of odd", "even,A100")
    for path, more in ("hooks", {}), ("channels", dict(kind="slack")):
        yield ((path, dict(name=path, url=url, **more)), (path + f"/{path}/remove", {}),
               f"the hook {path}", (path, dict(name=path + "-2", url=url, **more)))
    yield forms("payments", dict(number="INV-000001", amount=2, id="b"), dict(amount=1, id="a"), {},
                "payment of $1.00", dict(number="INV-000002", id="c"))
    yield (("payments", dict(number="INV-000001", amount=3, id="d")),
           ("invoices/INV-000001/void", {}), "payment of $3.00", ("invoices/INV-000002/void", {}))
    yield forms("adjustments", dict(tenant="acme", period="2026-02", amount=-5), {}, {},
                "for acme in 2026-02", dict(period="2026-03"))
    yield forms("top-ups", dict(tenant="acme", amount=7, id="f"), dict(id="e"), {},
                "top-up of $7.00", dict(tenant="bolt", id="g"))


def test_of_two_edits_of_one_thing_the_one_from_the_older_page_is_refused(gpumeter, receiver):
    gpumeter.prices("card_time,*,2")
    gpumeter.jobs(*(f"{name},{name},H100,11,2026-01-05,2026-01-06" for name in ("acme", "bolt")))
    gpumeter.close("2026-01")
    server = gpumeter.serve()
    alice, bob = Editor(gpumeter, server), Editor(gpumeter, server)
    for first, same, told, other in edits(receiver.url):
        bob.read()
        assert alice.edit(*first, reason="I asked them").status == 200, first
        refusal = bob.edit(*same, reason="never stored")
        assert_problem(refusal, 409, told)
        assert alice.name in refusal.json["detail"] and "I asked them" in refusal.json["detail"]
        assert bob.edit(*other).status == 200, other
    assert not gpumeter.sql("SELECT 1 FROM audit WHERE arguments LIKE '%never stored%'")
    assert gpumeter.columns("tenant name", "tenants", "list") == [("acme", "A"), ("bolt", "")]
    assert gpumeter.columns("state", "findings", "show", 1) == [("confirmed",)]
    bob.read()
    assert bob.edit(*same).status == 200


def test_only_another_editors_change_makes_a_page_stale(gpumeter):
    gpumeter.prices("card_time,*,2", "input_tokens,*,1")
    gpumeter.tenants("tenant", "acme")
    server = gpumeter.serve()
    alice, cashier = Editor(gpumeter, server), Editor(gpumeter, server, "payments")

    def rename(name):
        return alice.edit("tenants", f"tenant,name\nacme,{name}", reason="they rebranded")

    alice.read()
    Gateway(gpumeter, server).send(event("e", "acme", input_tokens=5))
    gpumeter.run("import", "jobs", "-", stdin=JOBS + "j,acme,H100,1,2026-01-05,2026-01-06")
    gpumeter.close("2026-01")
    assert [rename(name).status for name in "AB"] == [200, 200]

    alice.headers["Gpumeter-Editor"] = "second-tab"
    assert_problem(rename("C"), 409, 'from "A" to "B"')
    position = alice.headers["Gpumeter-Based-On"]
    alice.headers = {"Gpumeter-Based-On": "99999"}  # as after a backup is restored
    assert_problem(rename("C"), 409, "out of date")
    alice.headers = {"Gpumeter-Based-On": "yesterday"}
    assert_problem(rename("C"), 400, '"yesterday"')
    alice.headers = {}
    assert rename("C").status == 200

    # Whoever may not read the audit log learns nothing of it.
    assert alice.edit("top-ups", dict(tenant="acme", amount=1, id="a"), "a secret").status == 200
    cashier.headers["Gpumeter-Based-On"] = position
    refusal = cashier.edit("top-ups", dict(tenant="acme", amount=1, id="b"))
    assert_problem(refusal, 409, "out of date")
    assert alice.name.encode() not in refusal.body and b"secret" not in refusal.body
    tenant = gpumeter.credential("tenant", "--tenant", "acme")
    reply = server.request("GET", "/api/v1/tenants", tenant)
    assert (reply.status, reply.getheader("Gpumeter-Position")) == (200, None)


def test_of_edits_that_reach_two_servers_at_once_exactly_one_is_stored(gpumeter):
    editors = [Editor(gpumeter, server) for server in (gpumeter.serve(), gpumeter.serve()) * 2]
    with ThreadPoolExecutor(len(editors)) as pool:
        for attempt in range(5):
            for editor in editors:
                editor.read()
            statuses = list(pool.map(lambda editor: editor.edit("settings", dict(
                setting="issuer_name", value=f"{editor.name} {attempt}")).status, editors))
            assert sorted(statuses) == [200, 409, 409, 409]
            assert gpumeter.sql("SELECT value FROM settings WHERE name = 'issuer_name'") == [
                (f"{editors[statuses.index(200)].name} {attempt}",)]


def test_a_change_that_only_adds_replaces_nothing(gpumeter, receiver):
    editor = Editor(gpumeter, gpumeter.serve())
    editor.headers["If-None-Match"] = "*"
    for path, name, first, second in [
            ("tenants", "acme", "tenant,name\nacme,A", "tenant,phone\nbolt,\nacme,+15550100"),
            ("owners", "lab", "owner,tenant\nlab,acme", "owner,tenant\nlab,other"),
            ("aliases", "odd", "model,sku\nodd,H100", "model,sku\nodd,A100"),
            ("rules/zero_week/change", "zero_week",
             *[dict(tenant="acme", threshold=days) for days in (3, 4)]),
            ("bursts", "2190-01-01T00:00:00Z",
             *[{"tenant": "acme", "from": "2190-01-01", "to": f"2190-01-0{day}"} for day in "93"]),
            ("hooks", "shop", *[dict(name="shop", url=receiver.url + end) for end in "12"]),
            ("channels", "chat", *[dict(name="chat", kind="slack", url=receiver.url)] * 2)]:
        assert editor.edit(path, first).status == 200, path
        assert_problem(editor.edit(path, second), 409, f'"{name}" exists already')
    assert gpumeter.columns("tenant name phone", "tenants", "list") == [("acme", "A", "")]
