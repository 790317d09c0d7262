"""Staff whom a sign-on proxy names. The headers are written here as oauth2-proxy writes them."""

import base64
import http.client
from contextlib import closing

import pytest

from product import assert_problem

SECRET = "0123456789abcdef" * 2
LOGIN, FREEZE = "/api/v1/login", "/api/v1/tenants/a/freeze"


def claimed(user, groups):
    return {"X-Forwarded-Email": user, "X-Forwarded-Groups": groups}


def signed_on(user, groups, secret=SECRET):
    password = base64.b64encode(f"id:7:{secret}".encode()).decode()
    return claimed(user, groups) | {"Authorization": f"Basic {password}"}


def with_csrf(server, headers):
    return headers | {"Gpumeter-Csrf": server.request("GET", LOGIN, headers=headers).json["csrf"]}


@pytest.fixture
def flags(tmp_path):
    (tmp_path / "secret").write_text(SECRET + "\r\n")
    return "--sign-on-secret-file", tmp_path / "secret"


@pytest.fixture
def server(gpumeter, flags):
    gpumeter.tenants("tenant", "a", "b")
    return gpumeter.serve(0, *flags, "--admin-groups", "ops, root", "--viewer-groups", "finance")


def test_the_headers_count_only_with_the_secret_and_only_once(gpumeter, server):
    ada = signed_on("ada@example.com", "ops")
    assert server.request("GET", LOGIN, headers=ada).json["role"] == "admin"
    assert_problem(gpumeter.serve().request("GET", LOGIN, headers=ada), 401, "no credential")
    for headers in claimed("ada", "ops"), signed_on("ada", "ops", "0" * 32), signed_on("", "ops"):
        assert_problem(server.request("GET", LOGIN, headers=headers), 401, "is ignored")
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.putrequest("GET", LOGIN)
        for header in ("x-forwarded-groups", "ops"), *signed_on("bo", "finance").items():
            connection.putheader(*header)
        connection.endheaders()
        response = connection.getresponse()
        assert response.status == 403 and b"came twice" in response.read()


@pytest.mark.engine
def test_each_request_has_its_own_groups_and_the_audit_log_has_the_name(gpumeter, server):
    ada, bo = (with_csrf(server, signed_on(user, "staff,root")) for user in ("ada", "bo"))
    for headers in signed_on("ada", "ops"), ada | {"Gpumeter-Csrf": bo["Gpumeter-Csrf"]}:
        assert_problem(server.request("POST", FREEZE, headers=headers), 403, "Gpumeter-Csrf")
    demoted, removed = (ada | signed_on("ada", groups) for groups in ("finance", "staff"))
    assert_problem(server.request("POST", FREEZE, headers=demoted), 403, "the role viewer")
    refusal = server.request("GET", "/api/v1/usage", headers=removed)
    assert_problem(refusal, 403, "signed in as ada, but none of your groups (staff)")
    assert refusal.json["logout_url"] == "oauth2/sign_out"

    for path in FREEZE, "/api/v1/access-tokens?role=viewer", "/api/v1/links?role=viewer":
        assert server.request("POST", path, headers=ada).status == 200
        assert gpumeter.rows("audit", "list")[-1]["actor"] == "sso:ada"
    assert sorted(gpumeter.columns("kind user", "credentials", "list", "--logins")) == [
        ("link", "sso:ada"), ("token", "sso:ada")]


def test_credentials_and_tenants_logins_work_beside_it(gpumeter, server):
    through_proxy = {"Gpumeter-Proxy-Secret": SECRET}
    ada = claimed("ada", "ops") | through_proxy
    assert server.request("GET", LOGIN, headers=ada).json["user"] == "ada"
    viewer = server.request("GET", LOGIN, gpumeter.credential("viewer"), headers=ada).json
    assert (viewer["role"], viewer["user"], viewer["logout_url"]) == ("viewer", None, None)

    link = gpumeter.run("login", "--tenant", "a").stdout.strip().split("link=")[1]
    assert_problem(server.request("POST", LOGIN, link, headers=ada), 403, "console_url")
    cookie = server.request("POST", LOGIN, link).getheader("Set-Cookie").split(";")[0]
    assert [server.request("GET", LOGIN, headers=others | {"Cookie": cookie}).json["role"]
            for others in (claimed("ada", "ops"), through_proxy, ada)] == [
        "tenant", "tenant", "admin"]


def test_half_a_configuration_is_refused(gpumeter, flags):
    for words, cause in (flags, "--admin-groups"), (["--admin-groups", "ops"], "secret-file"):
        assert cause in gpumeter.run("serve", "--listen", "127.0.0.1:0", *words, status=2).stderr
