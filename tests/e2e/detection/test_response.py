"""One incident of each severity from end to end, and what keeps honest tenants from a freeze.

These stores judge volume, as an upgraded one does. test_surges.py has the default policy."""

import re
from collections import defaultdict

import pytest

from batch_format import allocation
import habits
from habits import DAY, detect, findings, is_frozen
from product import NEVER_LATE
from receivers import wait_for
from senders import HOUR, START, Agent, Gateway

NAME = 'A&B "Labs" <b>'
NO_LIMIT = "--daily-card-hours", 0


class Present(habits.Present):
    def __init__(self, gpumeter, *flags):
        super().__init__(gpumeter, *flags)
        gpumeter.run("settings", "set", "detect_surges", "false")


def add_channels(gpumeter, mail, sms, web):
    gpumeter.tenants(
        "tenant,name,email,phone,language",
        'acme,"A&B ""Labs"" <b>",it@acme.example,+86 138-0000-0000,zh',
    )
    gpumeter.run("notify", "add", "mail", *mail.flags(), "--to", "ops@example.com")
    gpumeter.run(
        "notify",
        "add",
        "sms",
        "--kind",
        "twilio",
        "--url",
        sms.origin,
        "--login",
        "AC1",
        "--secret",
        "token",
        "--sender",
        "+15550100000",
        "--to",
        "+15550100123",
    )
    gpumeter.run("notify", "add", "web", "--kind", "webhook", "--url", web.url)


def outlast_an_outage(gpumeter, server, mail, web, count):
    """The mail server and the webhook are down at first, and the server is killed meanwhile."""

    def failed():
        return [row for row in gpumeter.rows("outbox", "list", "--waiting") if row["failure"]]

    wait_for(lambda: len(failed()) == count)
    server.kill()
    gpumeter.sql("UPDATE outbox SET next_ms = 0")  # One that the kill met in flight waits 70 s.
    gpumeter.is_damaged = False
    mail.start()
    web.status = 200
    server = gpumeter.serve()
    wait_for(lambda: not gpumeter.rows("outbox", "list", "--waiting"))
    return server


@pytest.mark.parametrize("meter", ["card_time", "tokens"])
@pytest.mark.engine
def test_high_freezes_and_tells_everyone_once(blank, mail, new_receiver, meter):
    present = Present(blank, *NO_LIMIT, "--detect-seconds", 1)
    sms, web, plane = new_receiver(), new_receiver(), new_receiver()
    add_channels(blank, mail, sms, web)
    blank.run("hooks", "add", "plane", "--url", plane.url)
    present.uses_a_gpu("acme") if meter == "card_time" else present.asks_daily("acme")
    web.status = 503
    server, token = blank.serve(), blank.credential("tenant", "--tenant", "acme")
    assert server.request("GET", "/api/v1/tenants/acme/access", token).status == 200

    if meter == "card_time":
        present.leak()
    else:
        Gateway(blank, server).send(
            *(present.request(f"r{n}", 10**6, key_id="new") for n in range(9))
        )
    server = outlast_an_outage(blank, server, mail, web, 3)

    access = server.request("GET", "/api/v1/tenants/acme/access", token)
    assert (access.status, access.json["state"]) == (403, "frozen")
    (finding,) = blank.rows("findings", "list")
    assert [finding[name] for name in "kind severity action cause sessions keys".split()] == [
        "spike",
        "high",
        "freeze",
        *(
            ("real_work", "leak-acme-100", "")
            if meter == "card_time"
            else ("leaked_key", "", "new")
        ),
    ]
    # The excess: 100 GPUs for an hour at 2; or 9 million tokens at 1, less next to nothing.
    assert float(finding["amount"]) == pytest.approx(198 if meter == "card_time" else 9, rel=0.05)
    english, chinese = f"The account {NAME} is frozen", f"账户 {NAME} 已被冻结"
    assert mail.subjects() == [("it@acme.example", chinese), ("ops@example.com", english)]
    assert "tenants unfreeze acme" in mail.text("ops@example.com")
    assert "unfreeze" not in mail.text("it@acme.example")
    assert sorted((form["To"], form["Body"].split("\n")[0]) for form in sms.forms()) == [
        ("+15550100123", english),
        ("+8613800000000", chinese),
    ]
    assert {body["data"]["title"] for body in web.bodies()} == {english}
    assert len({headers["webhook-id"] for _, headers, _ in web.requests}) == 1
    assert [row["title"] for row in server.request("GET", "/api/v1/inbox", token).json["data"]] == [
        chinese
    ]
    assert blank.columns("title", "inbox", "list") == [(english,)]
    assert "daily mean" in mail.text("ops@example.com")
    (told,) = server.request("GET", "/api/v1/inbox?language=en", token).json["data"]
    assert told["text"].startswith("This account was frozen because of unusual usage.")
    for text in told["text"], mail.text("it@acme.example"):
        assert not re.search(r"\d|leak|泄露", re.sub(r"\d{4}-\d\d-\d\d .*?\)", "", text))
    for path, entries in server.request("GET", "/openapi.json", token).json["paths"].items():
        route = entries.get("get", {})
        if "operationId" in route and "tenant" in str(route["security"]):
            path = path.format_map(defaultdict(lambda: "draft", tenant="acme"))
            body = server.request("GET", path, token).body
            assert not re.search(rb"daily mean|leaked|real.work", body), path

    blank.run("wallets", "top-up", "acme", "--amount", 1000, "--id", 1)
    assert is_frozen(blank)
    blank.run("tenants", "unfreeze", "acme", "--reason", "key rotated")
    blank.run("detect")
    wait_for(lambda: len(plane.requests) == 2)
    assert plane.confirmed() == [("tenant.suspended", "frozen"), ("tenant.resumed", "ok")]
    assert not is_frozen(blank)
    assert blank.columns("reason", "audit", "list", "--code", "tenant.unfrozen") == [
        ("key rotated",)
    ]


def test_medium_blocks_until_the_missing_batches_have_come(blank, mail, new_receiver):
    blank.run("init", "--detect-seconds", 1)
    blank.prices("card_time,*,2")
    sms, web = new_receiver(), new_receiver()
    add_channels(blank, mail, sms, web)
    web.status = 503
    agent = Agent(blank, stays=True)
    first, *lost, last = agent.batches("acme", "s", 0, 10 * HOUR)
    end = (START + 10 * HOUR) * 1000
    for batch in first, last, agent.sign([], covers=(end, end + 1000), signs_off=True):
        agent.send(batch)
    held = blank.run("close", "2026-01", status=3)
    assert "8 GPU-hours on n1 may have gone unmetered" in held.stderr
    agent.server = outlast_an_outage(blank, agent.server, mail, web, 2)

    (finding,) = blank.rows("findings", "list", "--severity", "medium")
    assert [finding[name] for name in "kind action amount cause nodes sessions".split()] == [
        "gap",
        "block",
        "16.00",
        "data_loss",
        "n1",
        "s",
    ]
    assert mail.subjects() == [("ops@example.com", f"Billing of {NAME} is on hold")]
    assert sms.requests == [] and not is_frozen(blank)
    blank.run("findings", "resolve", finding["id"], "--as", "dismissed", "--reason", "x", status=1)

    reply = agent.server.request("POST", "/api/v1/batches", body=lost[0])
    assert reply.getheader("Gpumeter-Resend") == f"{START + HOUR}000 {START + 9 * HOUR}000"
    for batch in lost[1:]:
        agent.send(batch)
    blank.run("detect")
    assert blank.documents("status total") == [("issued", "20.00")]
    assert findings(blank, "state", "--all", "--kind", "gap") == [("cleared",)]
    assert ("card_time", "7200") in blank.columns(
        "meter quantity", "findings", "snapshot", finding["id"]
    )


@pytest.mark.engine
def test_low_waits_for_a_reviewer_and_touches_nothing(blank, mail, new_receiver):
    present = Present(blank, "--detect-seconds", 1)
    sms, web = new_receiver(), new_receiver()
    add_channels(blank, mail, sms, web)
    mail.start()
    present.uses_a_gpu("acme")
    blank.jobs(f"odd,acme,H100,2,{present.day(1)},{present.day(0)}")
    server = blank.serve()
    wait_for(lambda: findings(blank))
    server.kill()
    server = blank.serve()
    assert detect(blank, "kind severity action amount sessions") == [
        ("baseline", "low", "review", "96.00", "odd, usual-0")
    ]
    assert "72 GPU-hours on" in findings(blank, "message")[0][0]
    assert blank.rows("outbox", "list") == blank.rows("inbox", "list") == mail.received == []
    assert not is_frozen(blank)
    done = server.request(
        "POST", "/api/v1/findings/resolve?ids=1&as=planned&reason=launch", blank.credential("admin")
    )
    assert [row["state"] for row in done.json["data"]] == ["planned"]
    assert detect(blank) == []
    assert blank.columns("after reason", "audit", "list", "--code", "finding.closed") == [
        ("planned", "launch")
    ]


@pytest.fixture
def present(blank):
    present = Present(blank, *NO_LIMIT)
    present.uses_a_gpu("acme")
    return present


@pytest.mark.parametrize(
    "command, text, spared",
    [
        (("tenants", "load", "-"), "tenant,freeze_exempt\nacme,yes", "exempt"),
        (("settings", "set", "notify_only", "true"), None, "notify_only"),
    ],
)
def test_a_spared_tenant_is_only_reported(blank, present, command, text, spared):
    blank.run(*command, stdin=text)
    present.leak()
    assert detect(blank, "severity action spared") == [("high", "review", spared)]
    assert len(blank.rows("inbox", "list")) == 1 and not is_frozen(blank)
    assert blank.rows("inbox", "list", "--tenant", "acme") == []


@pytest.mark.parametrize("days, expected", [(5, []), (20, [("high", "new_tenant")])])
def test_a_new_tenant_is_not_frozen(blank, days, expected):
    present = Present(blank, *NO_LIMIT)
    present.uses_a_gpu("acme", days=days)
    present.leak()
    assert detect(blank, "severity spared") == expected and not is_frozen(blank)


def test_an_announced_burst_is_planned_until_it_is_taken_back(blank, present):
    blank.run("bursts", "add", "acme", "--from", present.day(0), "--to", present.now + DAY)
    present.leak()
    assert detect(blank, "state spared", "--all") == [("planned", "burst")]
    assert not is_frozen(blank) and blank.rows("inbox", "list") == []
    blank.run("bursts", "remove", "acme", "--from", present.day(0))
    assert detect(blank) == [("spike", "high", "freeze")]


def test_a_spike_with_no_more_evidence_freezes_only_under_the_plain_rule(blank, present):
    present.leak(gpus=30)
    assert detect(blank, "id severity") == [("1", "low")] and not is_frozen(blank)
    blank.run("settings", "set", "freeze_on_any_spike", "true")
    assert detect(blank, "id severity") == [("1", "high")] and is_frozen(blank)
    blank.run("findings", "resolve", 1, "--as", "dismissed", "--reason", "a paper is due")
    assert detect(blank) == [] and not is_frozen(blank)


def test_a_rate_that_the_tenant_has_had_freezes_only_once_that_is_confirmed_abuse(blank, present):
    blank.jobs(f"earlier,acme,H100,100,{present.day(9)},{present.day(9) + 5 * HOUR}")
    blank.run("detect", "--from", present.day(10), "--to", present.day(7))
    present.leak()
    assert "high" not in dict(detect(blank, "severity id"))
    assert blank.columns("mean peak_hour", "baselines", "list")[0] == ("40.67", "101")
    blank.run("findings", "resolve", 1, "--as", "confirmed", "--reason", "mining")
    assert blank.columns("days mean peak_hour", "baselines", "list")[0] == ("29", "24", "1")
    assert detect(blank) == [("spike", "high", "freeze")]


def test_the_breaker_stops_many_freezes_and_alerts(blank):
    present = Present(blank, *NO_LIMIT, "--freeze-breaker-tenants", 2)
    present.uses_a_gpu(*"abcde")
    for leaking in "a", "bc", "d":
        for tenant in leaking:
            present.leak(tenant)
        blank.run("detect")
    assert findings(blank, "tenant action spared") == [
        ("a", "freeze", ""),
        ("", "review", ""),
        *((name, "review", "breaker") for name in "bcd"),
    ]
    assert ("Automatic freezing has stopped",) in blank.columns("title", "inbox", "list")
    blank.run(
        "findings", "resolve", "--kind", "breaker", "--as", "dismissed", "--reason", "checked"
    )
    blank.run(*"findings resolve --tenant b --as dismissed --reason honest".split())
    present.leak("e")
    blank.run("detect")
    assert [tenant for tenant in "abcde" if is_frozen(blank, tenant)] == list("acde")


@pytest.mark.parametrize("plain", ["false", "true"])
@pytest.mark.parametrize("way", ["jobs", "open job", "tokens", "assigned"])
def test_imported_and_moved_use_freezes_nobody(blank, present, way, plain):
    blank.run("settings", "set", "freeze_on_any_spike", plain)
    if "job" in way:
        blank.jobs(f"big,acme,H100,500,{present.now - HOUR},{present.now if way == 'jobs' else ''}")
    elif way == "tokens":
        blank.tokens(f"big,acme,llama,{present.now},90000000,0")
    else:
        present.leak("other")
        blank.run("sessions", "assign", "leak-other-100", "--tenant", "acme")
    assert detect(blank) == [("spike", "low", "review")] and not is_frozen(blank)


def see_cards(agent, present, count, owner="acme", **facts):
    span = (present.now - HOUR) * 1000, present.now * 1000
    agent.send(agent.sign([allocation(owner, "s", f"GPU-{gpu:03}", *span, **facts)
                           for gpu in range(count)]))


def test_what_agents_see_live_freezes_though_its_job_was_imported(blank, present):
    blank.sacct(f"c|7|7|acme|RUNNING|{present.now - HOUR}|Unknown|3600|gres/gpu=100")
    assert detect(blank) == [("spike", "low", "review")]
    see_cards(Agent(blank), present, 100, job="7", cluster="c")
    assert detect(blank, "severity nodes") == [("high", "n1")]


def test_doubled_counting_is_corrected_and_freezes_nobody(blank, present):
    server = blank.serve()
    for number in range(8):
        see_cards(Agent(blank, f"n{number}", server, stays=True), present, 8)
    assert set(detect(blank, "kind action cause")) == {("mismatch", "correct", "double_counting")}
    assert blank.quantity("--from", present.now - HOUR) == 8 * HOUR and not is_frozen(blank)


def test_a_lease_that_bills_what_agents_see_again_freezes_nobody(blank, present):
    cards = ",".join(f"GPU-misspelt-{gpu}" for gpu in range(30))
    present.leak("acme", 30, HOUR, "--cards", cards)
    see_cards(Agent(blank), present, 30)
    assert detect(blank, "action cause", "--kind", "spike") == [("block", "double_counting")]
    assert not is_frozen(blank)


@pytest.mark.engine
def test_a_live_sum_that_no_evidence_backs_is_repaired_and_freezes_nobody(blank):
    present = Present(blank, *NEVER_LATE)
    present.asks_daily("acme")
    Gateway(blank).send(present.request("r", 1000))
    blank.sql(
        "UPDATE usage_windows SET quantity = 90000000 WHERE quantity = 1000 AND width_ms = 300000"
    )
    blank.run("detect", status=3)
    assert findings(blank, "action cause", "--kind", "spike") == [("correct", "double_counting")]
    assert blank.quantity("--from", present.now - HOUR, meter="input_tokens") == 1000
    assert not is_frozen(blank)


@pytest.mark.parametrize(
    "keys, data, clue",
    [
        (("a", "b"), dict(key_id="a"), "one of several keys"),
        (("a",), dict(key_id="a", model="opus"), "a model that is new"),
        (("a",), dict(key_id="a"), "real work"),
    ],
)
def test_the_likely_cause_of_a_spike(blank, keys, data, clue):
    present = Present(blank)
    present.asks_daily("acme", keys=keys)
    Gateway(blank).send(present.request("r", 9000000, **data))
    blank.run("detect")
    assert clue in blank.run("findings", "show", 1).stdout


def test_a_spike_in_money_alone(blank):
    present = Present(blank, "--freeze-floor-amount", 50)
    blank.prices("input_tokens,opus,1000")
    present.asks_daily("acme")
    Gateway(blank).send(present.request("r", 60000, model="opus"))
    ((action, message),) = detect(blank, "action message")
    assert action == "freeze" and message.startswith("$60.00 spent in one hour")


def test_a_far_larger_leak_just_after_an_unfreezing_freezes_again(blank, present):
    present.leak()
    blank.run("detect")
    blank.run("tenants", "unfreeze", "acme")
    present.leak("acme", 5000, 60)
    assert detect(blank) == [("spike", "high", "freeze")] and is_frozen(blank)


def test_an_import_hides_no_use_that_was_live(blank):
    present = Present(blank)
    present.asks_daily("acme")
    Gateway(blank).send(present.request("r", 20000000))
    blank.tokens(f"small,acme,llama,{present.now},1,0")
    assert detect(blank) == [("spike", "high", "freeze")]


def test_a_freezing_rule_counts_only_live_use_and_freezes_again_as_that_grows(blank):
    present = Present(blank, *NO_LIMIT)
    blank.run(*"rules set cap --measure card_hours --threshold 50 --action freeze".split())
    blank.jobs(f"open,acme,H100,5000,{present.now - 600},")
    assert detect(blank) == [("rule", "medium", "block")]
    present.leak()
    blank.jobs(f"small,acme,H100,1,{present.now - 60},{present.now}")
    assert detect(blank) == [("rule", "high", "freeze")]
    blank.run("tenants", "unfreeze", "acme")
    blank.run("detect")
    assert not is_frozen(blank) and "release the invoice" in findings(blank, "remedy")[0][0]
    present.leak("acme", 900)
    assert len(detect(blank)) == 1 and is_frozen(blank)


def test_a_new_store_can_start_with_the_rules_on_volume(blank):
    blank.run("init", "--detect-surges", "false")
    assert ("detect_surges", "false") in blank.columns("setting value", "settings", "list")
