"""Login links that tenants ask for by email. The SMTP server is real."""

import json
import re

import pytest

from product import assert_problem
from receivers import wait_for

pytestmark = pytest.mark.engine


def ask(server, address, client="192.0.2.1", media_type="application/json"):
    return server.request("POST", "/api/v1/link-requests", None, json.dumps(dict(email=address)), {
        "Content-Type": media_type, "X-Forwarded-For": client, "Host": "other.example"})


def is_offered(server):
    return server.request("GET", "/api/v1/login-options").json["links_by_email"]


def test_an_address_gets_a_link_to_each_of_its_tenants_and_nobody_else_can_read_it(gpumeter, mail):
    gpumeter.tenants("tenant,email,language", "a,boss@x.example; Ada <Ada@x.example>,zh",
                     "b,ada@x.example,", "c,nada@x.example,")
    mail.start()
    gpumeter.run("notify", "add", "mail", *mail.flags())
    server, other = gpumeter.serve(), gpumeter.serve()
    assert not is_offered(server)
    assert_problem(ask(server, "ada@x.example"), 404)
    gpumeter.run("settings", "set", "console_url", "https://meter.example.com")
    wait_for(lambda: is_offered(server))

    unknown, known = ask(server, "da@x.example"), ask(server, " ADA＠x.example ")
    assert (unknown.status, unknown.body) == (known.status, known.body) == (204, b"")
    wait_for(lambda: mail.received)
    ((to, message),) = mail.received
    assert (to, message["Subject"]) == ("Ada@x.example", "账单门户登录链接")
    secrets = re.findall(r"^https://meter\.example\.com/#/login\?link=(\w+)&confirm=yes\r?$",
                         message.get_content(), re.M)
    readable = gpumeter.stored_bytes() + str(gpumeter.rows("outbox", "list")).encode()
    assert not any(secret[-32:].encode() in readable for secret in secrets)
    logins = [other.request("POST", "/api/v1/login", secret).json for secret in secrets]
    assert [(each["tenant"], each["tenant_language"]) for each in logins] == [
        ("a", "zh"), ("b", None)]
    assert len(gpumeter.rows("audit", "list", "--code", "link.requested")) == 2
    assert len(gpumeter.rows("outbox", "list")) == 1

    mail.refusals = {("DATA", "nada@x.example"): f"554 5.7.1 Bad URL {secrets[0]}"}
    ask(server, "nada@x.example")
    wait_for(lambda: gpumeter.rows("outbox", "list", "--given-up"))
    assert gpumeter.columns("failure", "outbox", "list", "--given-up") == [
        ("it answered 554: 5.7.1 Bad URL gpm_link_...",)]


def test_requests_are_limited_for_each_address_each_client_and_overall(blank, mail):
    blank.run("init", "--console-url", "https://meter.example.com", "--proxy-count", 1,
              "--link-requests-per-hour", 16)
    blank.tenants("tenant,email", "a,ada@x.example")
    mail.start()
    blank.run("notify", "add", "mail", *mail.flags())
    servers = blank.serve(), blank.serve()

    def statuses(*requests):
        return [ask(servers[n % 2], *request).status for n, request in enumerate(requests)]
    assert statuses(["ada"], [7], ["a" * 250 + "@x.example"], ["a" * 5000],
                    ["ada@x.example", "", "text/plain"]) == [422, 400, 422, 413, 400]
    for address in "ada@x.example", "nobody@x.example":
        assert statuses(*[[address]] * 4) == [204] * 3 + [429]
    assert statuses(*([f"{n}@x.example", f"198.51.100.{n}, 192.0.2.1"] for n in range(5))) == [
        204] * 4 + [429]
    assert statuses(*([f"{n}@y.example", f"192.0.2.{n + 2}"] for n in range(7))) == [
        204] * 6 + [429]
    assert ask(servers[0], "late@x.example").getheader("Retry-After") == "3600"
    wait_for(lambda: len(mail.received) == 3)
    blank.sql("UPDATE link_requests SET time_ms = time_ms - 3600000")
    wait_for(lambda: not blank.sql("SELECT 1 FROM link_requests"))
    assert statuses(["ada@x.example"]) == [204]
