"""Credentials, links and the browser's cookie."""

import re
import time

import pytest

from product import assert_problem

pytestmark = pytest.mark.engine

LOGIN = "/api/v1/login"


@pytest.fixture
def server(gpumeter):
    gpumeter.tenants("tenant", "a", "b")
    return gpumeter.serve()


def secret_of(link):
    return re.search(r"#/login\?link=([^&\s]+)", link)[1]


def log_in(server, secret):
    """The headers that the console then sends."""
    reply = server.request("POST", LOGIN, secret)
    return {"Cookie": reply.getheader("Set-Cookie").split(";")[0],
            "Gpumeter-Csrf": reply.json["csrf"]}


def test_a_link_logs_one_browser_in_and_is_good_for_nothing_else(gpumeter, server):
    link = server.request("POST", "/api/v1/links?tenant=a&page=/invoices",
                          gpumeter.credential("admin")).json["data"][0]["url"]
    assert link.startswith(f"{server.url}/#/login?") and link.endswith("&page=/invoices")
    assert_problem(server.request("GET", "/api/v1/usage", secret_of(link)), 401)
    headers = log_in(server, secret_of(link))
    assert_problem(server.request("POST", LOGIN, secret_of(link)), 401)
    rows = server.request("GET", "/api/v1/tenants", headers=headers).json["data"]
    assert [row["tenant"] for row in rows] == ["a"]
    assert_problem(server.request("POST", LOGIN, headers=headers), 403, "prolong")
    secrets = secret_of(link), headers["Cookie"].split("=")[1]
    assert not any(secret.encode() in gpumeter.stored_bytes() for secret in secrets)


def test_the_cookie_is_hidden_from_scripts_and_other_sites(gpumeter, server):
    for headers, is_secure in ({}, False), ({"X-Forwarded-Proto": "https"}, True):
        reply = server.request("POST", LOGIN, gpumeter.credential("viewer"), headers=headers)
        attributes = reply.getheader("Set-Cookie").split("; ")
        assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
        assert ("Secure" in attributes) == is_secure
    policy = server.request("GET", "/").getheader("Content-Security-Policy")
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy


def test_a_change_needs_the_header_of_its_own_login(gpumeter, server):
    mine, other = (log_in(server, secret_of(gpumeter.run("login", "--user", "ada").stdout))
                   for _ in range(2))
    path = "/api/v1/tenants/a/freeze"
    for headers in {"Cookie": mine["Cookie"]}, other | {"Cookie": mine["Cookie"]}:
        assert_problem(server.request("POST", path, headers=headers), 403, "Gpumeter-Csrf")
    assert server.request("POST", path, headers=mine).status == 200
    assert gpumeter.rows("audit", "list")[-1]["actor"] == "console:ada"
    assert server.request("DELETE", LOGIN, headers=mine).status == 204
    assert_problem(server.request("GET", LOGIN, headers=mine), 401)
    assert server.request("GET", LOGIN, headers=other).status == 200


def test_the_longest_name_of_a_user_can_sign_evidence(gpumeter, server):
    assert "limit of 247 bytes" in gpumeter.run("login", "--user", "x" * 248, status=2).stderr
    headers = log_in(server, secret_of(gpumeter.run("login", "--user", "x" * 247).stdout))
    assert server.request("POST", "/api/v1/leases?id=l&tenant=a&gpus=1",
                          headers=headers).status == 200


def test_revoking_a_credential_ends_its_links_and_logins(gpumeter, server):
    token = gpumeter.credential("admin")
    opened, unopened = (secret_of(server.request("POST", "/api/v1/links?role=admin", token)
                                  .json["data"][0]["url"]) for _ in range(2))
    logins = log_in(server, token), log_in(server, opened)
    gpumeter.run("credentials", "revoke", gpumeter.rows("credentials", "list")[0]["id"])
    for secret in token, unopened:
        assert_problem(server.request("POST", LOGIN, secret), 401)
    for headers in logins:
        assert_problem(server.request("GET", LOGIN, headers=headers), 401)


def test_revoking_a_login_ends_what_it_let_in(gpumeter, server):
    first = log_in(server, secret_of(gpumeter.run("login").stdout))
    link = server.request("POST", "/api/v1/links?tenant=a&user=ada", headers=first).json["data"][0]
    assert "for console:ada" in str(gpumeter.rows("audit", "list")[-1])
    second = log_in(server, secret_of(link["url"]))
    logins = gpumeter.columns("kind role id", "credentials", "list", "--logins")
    gpumeter.run("credentials", "revoke",
                 next(row[2] for row in logins if row[:2] == ("login", "admin")))
    assert_problem(server.request("GET", LOGIN, headers=second), 401)
    assert set(gpumeter.columns("state", "credentials", "list", "--logins")) == {("ended",)}


def test_a_site_that_loses_its_tenants_name_gets_no_admins_link(gpumeter, server):
    for body in "{}", '{"tenant": null}':
        reply = server.request("POST", "/api/v1/links", gpumeter.credential("admin"), body,
                               {"Content-Type": "application/json"})
        assert_problem(reply, 400, "give a tenant")


def test_credentials_links_and_logins_expire(gpumeter, server):
    token = gpumeter.credential("viewer", "--hours", 2)
    link = secret_of(gpumeter.run("login").stdout)
    headers = log_in(server, secret_of(gpumeter.run("login").stdout))
    ends = gpumeter.sql("SELECT expires_ms FROM access_tokens ORDER BY 1")
    assert [round((end / 1000 - time.time()) / 600) for end, in ends] == [1, 12, 72]
    gpumeter.sql("UPDATE access_tokens SET expires_ms = expires_ms - 12 * 3600000")
    for secret in token, link:
        assert_problem(server.request("POST", LOGIN, secret), 401)
    assert_problem(server.request("GET", LOGIN, headers=headers), 401)


def test_a_link_that_no_longer_works_says_why(gpumeter, server):
    def refusal(secret):
        return server.request("POST", LOGIN, secret).json["detail"]
    expired, revoked, used = (secret_of(gpumeter.run("login").stdout) for _ in range(3))
    ids = [row["id"] for row in gpumeter.rows("credentials", "list", "--logins")]
    gpumeter.sql("UPDATE access_tokens SET expires_ms = created_ms WHERE id = ?", ids[0])
    gpumeter.run("credentials", "revoke", ids[1])
    before = [refusal(expired), refusal(revoked)]
    log_in(server, used)  # This removes the links that have ended.
    after = [refusal(secret) for secret in (expired, revoked, used, used[:-9])]
    assert before == after[:2]
    for text, cause in zip(after, ("has expired", "was revoked", "has been used", "copied whole")):
        assert cause in text
