"""Questions to tenants, their answers, and setting the exposure limit. The SMTP server is real, and
Twilio and Aliyun are stand-ins."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest

from product import ENVIRONMENT, ROOT, assert_problem
from receivers import wait_for
from senders import Gateway, event

JSON = {"Content-Type": "application/json"}


class Shop:
    """New tenants, of whom nothing is expected. A million tokens cost $1, and the limit is $100."""

    def __init__(self, gpumeter, *settings):
        gpumeter.run("init", "--detect-seconds", 0, *settings)
        gpumeter.prices("input_tokens,*,1")
        gpumeter.tenants("tenant,name,email,phone,language,exposure_limit",
                         "acme,Acme,ada@x.example,+15550100123,,100",
                         "yun,云,li@x.example,+8613800000000,zh,100", "mute,,,,,100")
        self.gpumeter, self.gateway, self.ids = gpumeter, Gateway(gpumeter), count()
        self.server = self.gateway.server

    def spend(self, tenant, dollars, **key):
        self.gateway.send(event(f"e{next(self.ids)}", tenant, input_tokens=dollars * 10**6, **key))
        self.gpumeter.run("detect")

    def click(self, link, step="confirm", server=None):
        return (server or self.server).request("POST", f"/api/v1/answer-links/{step}", None,
                                               json.dumps(dict(link=link)), JSON)

    def may_run(self, tenant, key=""):
        query = f"?api-key={key}" if key else ""
        return self.server.request("GET", f"/api/v1/tenants/{tenant}/access{query}",
                                   self.gateway.token).status == 200

    def log_in(self, secret):
        """The headers of a browser that has logged in with a link's secret or a credential."""
        reply = self.server.request("POST", "/api/v1/login", secret)
        return {"Cookie": reply.getheader("Set-Cookie").split(";")[0],
                "Gpumeter-Csrf": reply.json["csrf"]}

    def person(self, tenant):
        link = self.gpumeter.run("login", "--tenant", tenant).stdout.strip()
        return self.log_in(link.split("=")[1])

    def answer(self, finding, answer, token=None, headers=()):
        return self.server.request("POST", f"/api/v1/questions/{finding}/answer?as={answer}", token,
                                   headers=headers)

    def surges(self, names):
        return self.gpumeter.columns(names, "findings", "list", "--all", "--kind", "surge")


def links_in(text):
    return re.findall(r"https://meter\.example\.com/#/answer/([\w-]+)", text)


def questions_in(mail):
    return [message.get_content().replace("\r", "") for _, message in mail.received
            if "#/answer/" in message.get_content()]


@pytest.fixture
def shop(blank, mail):
    shop = Shop(blank, "--console-url", "https://meter.example.com")
    mail.start()
    blank.run("notify", "add", "mail", *mail.flags())
    return shop


@pytest.mark.engine
def test_a_link_answers_once_and_a_stop_may_follow_mine(shop, mail, receiver):
    gpumeter = shop.gpumeter
    gpumeter.run("notify", "add", "sms", "--kind", "twilio", "--url", receiver.origin, "--login",
                 "AC1", "--secret", "s", "--sender", "+15550100000", "--per-minute", 6000)
    shop.spend("acme", 60, api_key="prod-7")
    wait_for(lambda: mail.received and receiver.requests)
    assert mail.subjects() == [("ada@x.example", "Is this usage of Acme yours?")]
    (text,) = questions_in(mail)
    for part in ("API key prod-7 has spent $60.00 more", "frozen when that amount reaches $100.00",
                 "for a 7-day period"):
        assert part in text
    mine, stop = links_in(text)
    (sms,) = receiver.forms()
    assert sms["Body"].startswith("Acme: API key prod-7 spent $60.00 more than expected.\n")
    assert (sms["To"], links_in(sms["Body"])) == ("+15550100123", [mine, stop])

    assert shop.server.request("GET", f"/api/v1/answer-links/confirm?link={stop}").status == 401
    assert "freezes the key at once" in shop.click(stop, "preview").json["effect"]
    for wrong in "s" + mine[1:], mine[:-1], mine + "0", "", "m99999999999999999999-0":
        assert_problem(shop.click(wrong), 404, "not valid")
    assert shop.server.request("POST", "/api/v1/login", mine).status == 401
    assert gpumeter.columns("answer", "questions", "list") == [("",)]

    servers = [shop.server, gpumeter.serve()] * 3
    with ThreadPoolExecutor(len(servers)) as pool:
        replies = list(pool.map(lambda server: shop.click(mine, server=server), servers))
    assert sorted(reply.status for reply in replies) == [200] + [409] * 5
    assert not any(reply.getheader("Set-Cookie") for reply in replies)
    assert shop.surges("state") == [("planned",)]
    shop.spend("acme", 50, api_key="prod-7")
    assert shop.may_run("acme", "prod-7")

    assert shop.click(stop).status == 200
    assert (shop.may_run("acme", "prod-7"), shop.may_run("acme", "other")) == (False, True)
    assert shop.surges("state severity") == [("open", "high")]
    assert_problem(shop.click(stop), 409, "has been used")
    assert [row["message"] for row in gpumeter.rows("audit", "list", "--code", "question.answered")
            ] == [f'recorded that acme answered "{answer}" to finding 1, by a link'
                  for answer in ("This is mine", "Stop it")]


def test_no_credential_of_a_gateway_or_a_tenant_answers_or_reads_a_link(shop, mail, receiver):
    gpumeter = shop.gpumeter
    gpumeter.run("hooks", "add", "gateway", "--url", receiver.origin + "/hook", "--api-keys")
    gpumeter.run("notify", "add", "relay", "--kind", "webhook", "--url", receiver.origin + "/relay",
                 "--tenants", "email")
    shop.spend("acme", 120, api_key="prod-7")
    wait_for(lambda: {row["state"] for row in gpumeter.rows("outbox", "list")} == {"delivered"})
    (text,) = questions_in(mail)
    assert '"This is mine" lifts this freeze' in text
    links = links_in(text)
    assert {(path, links[0].encode() in body) for path, (_, _, body)
            in zip(receiver.paths, receiver.requests)} == {
        ("/hook", False), ("/relay", False), ("/relay", True)}

    own, admin = gpumeter.credential("tenant", "--tenant", "acme"), gpumeter.credential("admin")
    replies = [shop.server.request("GET", f"/api/v1/{route}", token)
               for token, routes in ((own, "inbox questions account-status"),
                                     (admin, "inbox questions outbox audit findings/1"))
               for route in routes.split()]
    assert all(reply.status == 200 for reply in replies) and b"$120.00" in replies[0].body
    readable = gpumeter.stored_bytes() + b"".join(reply.body for reply in replies)
    assert not any(link[-24:].encode() in readable for link in links)

    assert_problem(shop.answer(1, "mine", shop.gateway.token), 403)
    assert_problem(shop.answer(1, "mine", own), 403, "cannot answer")
    assert_problem(shop.answer(1, "mine", headers=shop.log_in(own)), 403, "cannot answer")
    assert_problem(shop.answer(1, "mine", headers=shop.person("yun")), 404)
    assert not shop.may_run("acme", "prod-7")
    person = shop.person("acme")
    assert shop.answer(1, "mine", headers=person).status == 200
    assert shop.may_run("acme", "prod-7") and shop.may_run("acme")

    assert shop.answer(1, "stop", headers=person).status == 200
    assert_problem(shop.answer(1, "mine", headers=person), 409, "Only your provider")
    assert_problem(shop.click(links[0]), 409, "Only your provider")
    gpumeter.run("questions", "answer", 1, "--as", "mine", "--reason", "Ada phoned")
    assert shop.may_run("acme", "prod-7")
    assert gpumeter.columns("answer answered_via", "questions", "list") == [("mine", "operator")]


@pytest.mark.engine
def test_mine_lifts_a_tenants_freeze_only_if_it_came_from_silence(blank):
    shop = Shop(blank)
    for tenant in "acme", "yun", "mute":
        shop.spend(tenant, 60)
    assert blank.columns("obstacles", "questions", "list", "--tenant", "mute") == [(
        "The messages have no links, because the setting console_url is not a URL. No email was "
        "sent, because the tenant has no email address. No SMS was sent, because the tenant has no "
        "phone number.",)]
    assert "no channel reaches tenants by email" in blank.rows("questions", "list")[0]["obstacles"]
    assert "请在客户门户答复" in blank.rows("inbox", "list", "--tenant", "yun")[0]["text"]

    blank.run("tenants", "freeze", "yun")
    for tenant in "acme", "yun", "mute":
        shop.spend(tenant, 60)
        assert not shop.may_run(tenant)
    blank.run("tenants", "freeze", "mute")
    for finding, tenant in blank.columns("finding tenant", "questions", "list"):
        assert shop.answer(finding, "mine", headers=shop.person(tenant)).status == 200
        assert shop.may_run(tenant) == (tenant == "acme")
    assert shop.surges("tenant state") == [("acme", "planned"), ("yun", "open"), ("mute", "open")]
    blank.run("questions", "answer", 1, "--as", "stop")
    assert not shop.may_run("acme")


@pytest.mark.engine
def test_the_messages_at_the_limit_agree_and_a_hook_gets_the_spending(blank, receiver):
    shop = Shop(blank)
    blank.run("hooks", "add", "old", "--url", receiver.origin)
    shop.spend("acme", 120, api_key="prod-7")
    shop.spend("mute", 130)
    shop.spend("yun", 140)
    wait_for(lambda: len(receiver.requests) == 3)
    assert sorted((data["tenant"], data["spent"], data["balance"]) for data in (
        json.loads(body)["data"] for _, _, body in receiver.requests)) == [
        ("acme", "120.00", "-120.00"), ("mute", "130.00", "-130.00"), ("yun", "140.00", "-140.00")]

    def who_lifts(*command):
        return [("tenant" if '"This is mine"' in text else "")
                + ("provider" if re.search("provider (can lift|to unfreeze|resumes)", text) else "")
                for text, in blank.columns("text", *command)]
    for tenant in "acme", "mute":
        assert who_lifts("inbox", "list", "--tenant", tenant) == ["tenant", "tenant"]
        assert who_lifts("tenants", "status", tenant) == ["tenant"]
    assert "即可解除冻结" in blank.rows("tenants", "status", "yun", "--language", "zh")[0]["text"]
    blank.run("questions", "answer", 1, "--as", "stop")
    blank.run("tenants", "freeze", "mute")
    for tenant in "acme", "mute":
        assert who_lifts("tenants", "status", tenant) == ["provider"]


def test_aliyun_gets_the_key_and_the_amount_but_no_link(blank, receiver, monkeypatch):
    for name, value in dict(ALIYUN_SMS_ENDPOINT=receiver.origin, no_proxy="127.0.0.1",
                            ALIYUN_SMS_TEMPLATE_KEY_QUESTION="SMS_7").items():
        monkeypatch.setitem(ENVIRONMENT, name, value)
    receiver.reply = dict(Code="OK")
    shop = Shop(blank, "--console-url", "https://meter.example.com")
    blank.run("notify", "add", "sms", "--kind", "command", "--tenants", "phone", "--command",
              ROOT / "examples/hooks/aliyun_sms.py")
    shop.spend("yun", 60, api_key="team-a/prod-0042")
    wait_for(lambda: receiver.paths)
    query = dict(parse_qsl(urlsplit(receiver.paths[0]).query))
    assert (query["TemplateCode"], json.loads(query["TemplateParam"])) == (
        "SMS_7", dict(name="云", key="prod0042", amount="60.00"))


@pytest.mark.engine
def test_a_tenant_lowers_its_exposure_limit_and_only_an_operator_raises_it(blank):
    shop = Shop(blank)
    person = shop.person("acme")

    def lower(amount):
        return shop.server.request("POST", f"/api/v1/exposure-limit/lower?amount={amount}",
                                   headers=person)

    def limit():
        return blank.columns("exposure_limit set_by", "exposure", "show", "acme")[0]
    assert lower(30).status == 200
    for amount in "30.01", "0", "-1":
        assert_problem(lower(amount), 422, "at most $30.00")
    blank.tenants("租户,风险限额 (USD)", 'acme,"$1,000"')
    assert limit() == ("30.00", "tenant")
    shop.spend("acme", 31)
    assert not shop.may_run("acme")
    blank.run("exposure", "reset", "acme")
    assert limit() == ("1000.00", "operator")
    blank.tenants("tenant,exposure_limit", "acme,")
    assert limit()[1] == "history"
    assert len(blank.rows("audit", "list", "--code", "exposure_limit.lowered")) == 1
