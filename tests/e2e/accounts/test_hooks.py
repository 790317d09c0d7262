"""The outbox, and the example hooks. nginx is real; docker and kubectl are stand-ins."""

import base64
import hmac
import json
import os

import pytest

from nginx import Nginx
from product import BUILD, ENVIRONMENT, ROOT
from receivers import wait_for
from senders import HOUR, START, Gateway, event

HOOKS = ROOT / "examples/hooks"


@pytest.fixture
def gpumeter(blank):
    blank.run("init", "--grace-seconds", 0)
    blank.tenants("tenant,prepaid", "acme,yes")
    blank.prices("card_time,*,1", "input_tokens,llama,1")
    top_up(blank, 10)
    return blank


def top_up(gpumeter, amount):
    gpumeter.run("wallets", "top-up", "acme", "--amount", amount, "--id", amount)


def run_out(gpumeter):
    gpumeter.jobs(f"spent,acme,H100,10,{START},{START + HOUR}")


def test_a_webhook_is_signed_and_tried_in_order_until_it_confirms(gpumeter, receiver):
    ((secret,),) = gpumeter.columns("secret", "hooks", "add", "plane", "--url", receiver.url)
    gpumeter.owners("physics,acme", "gone,acme", "gone,bolt,,2026-01-01", "hpc,acme,other")
    receiver.status = 503
    run_out(gpumeter)
    server = gpumeter.serve()
    wait_for(lambda: gpumeter.columns("failure", "outbox", "list") == [("it answered 503",)])
    server.stop()
    top_up(gpumeter, 1000)
    receiver.status = 200
    gpumeter.serve(), gpumeter.serve()
    wait_for(lambda: not gpumeter.rows("outbox", "list", "--waiting"))
    assert receiver.confirmed() == [("tenant.suspended", "no_funds"), ("tenant.resumed", "ok")]
    assert len({headers["webhook-id"] for _, headers, _ in receiver.requests}) == 2
    for _, headers, body in receiver.requests:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
        assert headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()
        assert json.loads(body)["data"]["owners"] == ["acme", "physics"]
    for command in "hooks", "audit":
        assert "secret-path" not in gpumeter.run(command, "list").stdout


def test_a_resumption_names_the_owners_that_its_suspension_did(gpumeter, receiver):
    gpumeter.run("hooks", "add", "plane", "--url", receiver.url)
    gpumeter.owners("physics,acme")
    run_out(gpumeter)
    gpumeter.run("outbox", "send")
    gpumeter.owners("physics,bolt")
    top_up(gpumeter, 1000)
    gpumeter.run("outbox", "send")
    assert [body["data"]["owners"] for body in receiver.bodies()] == [["acme", "physics"]] * 2


def test_warnings_come_once_and_unpriced_usage_alerts(gpumeter, receiver):
    gpumeter.run("hooks", "add", "plane", "--url", receiver.url)
    gateway = Gateway(gpumeter)
    gateway.send(event("a", prompt_tokens=10**6), event("b", model="new", prompt_tokens=1))
    wait_for(lambda: len(receiver.requests) == 2)
    gpumeter.run("outbox", "send")
    assert sorted(receiver.confirmed()) == [
        ("tenant.warned", "low_balance"),
        ("tenant.warned", "unpriced"),
    ]
    assert "input_tokens on new" in gpumeter.run("findings", "list", "--kind", "books").stdout


def test_a_new_hook_hears_of_suspensions_in_force(gpumeter, receiver):
    run_out(gpumeter)
    gpumeter.run("outbox", "send")
    for _ in range(2):
        gpumeter.run("hooks", "add", "plane", "--url", receiver.url)
    gpumeter.run("hooks", "test", "plane")
    receiver.status = 500
    gpumeter.run("hooks", "test", "plane", status=3)
    gpumeter.run("outbox", "send", status=3)
    assert gpumeter.columns("type attempts", "outbox", "list") == [("tenant.suspended", "1")]
    gpumeter.run("hooks", "remove", "plane")
    assert gpumeter.rows("outbox", "list") == []


def test_a_command_gets_names_as_text_and_comes_only_from_the_command_line(gpumeter, tmp_path):
    script, name = tmp_path / "a hook", "$(touch x); `id` -rf"
    script.write_text(
        f'#!/bin/sh\nprintf "%s|%s" "$GPUMETER_EVENT" "$GPUMETER_TENANT" >"{script}.out"'
    )
    gpumeter.run("hooks", "add", "h", "--command", script, status=1)
    gpumeter.run("hooks", "add", "h", "--url", "file:///etc/hosts", status=1)
    script.chmod(0o755)
    gpumeter.run("hooks", "add", "h", "--command", script)
    gpumeter.tenants("tenant,prepaid", f"{name},yes")
    gpumeter.jobs(f"j,{name},H100,1,{START},{START + HOUR}")
    gpumeter.run("outbox", "send")
    assert (tmp_path / "a hook.out").read_text() == f"tenant.suspended|{name}"
    assert (
        gpumeter.serve()
        .request("POST", "/api/v1/hooks?name=h&command=/bin/true", gpumeter.credential("admin"))
        .status
        == 400
    )


@pytest.fixture
def stand_in(gpumeter, tmp_path, monkeypatch):
    """Puts a script in a program's place. Returns what gives the calls since it last did."""
    folder, log = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    for name, value in dict(
        PATH=f"{folder}:{BUILD}:{os.environ['PATH']}",
        GPUMETER_STORE=gpumeter.store,
        GPUMETER_HOOK_STATE=tmp_path / "state",
    ).items():
        monkeypatch.setitem(ENVIRONMENT, name, str(value))

    def calls():
        gpumeter.run("outbox", "send")
        lines = log.read_text().splitlines()
        log.unlink()
        return lines

    def make(program, script):
        (folder / program).write_text(f'#!/bin/sh\necho "$*" >>{log}\n{script}\n')
        (folder / program).chmod(0o755)
        return calls

    return make


def test_the_docker_hook_stops_containers_and_closes_leases(gpumeter, stand_in):
    calls = stand_in("docker", '[ "$1" != ps ] || printf "c1\\nc2\\n"')
    gpumeter.run("hooks", "add", "docker", "--command", HOOKS / "docker")
    gpumeter.run(
        "leases", "open", "r", "--tenant", "acme", "--cards", "GPU-0,GPU-1", "--class", "spot"
    )
    run_out(gpumeter)
    assert calls() == ["ps --quiet --filter label=gpumeter.tenant=acme", "stop c1 c2"]
    assert gpumeter.rows("leases", "list", "--state", "open") == []
    top_up(gpumeter, 1000)
    assert calls() == ["start c1 c2"]
    assert gpumeter.columns("tenant cards class", "leases", "list", "--state", "open") == [
        ("acme", "GPU-0,GPU-1", "spot")
    ]


def test_the_kubernetes_hook_takes_the_accelerators_alone(gpumeter, stand_in):
    def pod(name, resource, kind="containers", phase="Running", **spec):
        spec |= {"containers": [{}], kind: [{}, dict(resources=dict(limits={resource: "1"}))]}
        return dict(kind="Pod", metadata=dict(name=name), spec=spec, status=dict(phase=phase))

    objects = json.dumps(dict(items=[
        pod("train", "nvidia.com/gpu"), pod("slice", "nvidia.com/mig-1g.10gb"), pod("web", "cpu"),
        pod("start", "amd.com/gpu", "initContainers"), pod("storage", "rdma/hca"),
        pod("claim", "cpu", resourceClaims=[{}]),
        pod("done", "nvidia.com/gpu", phase="Succeeded")]))
    nodes = json.dumps(dict(items=[dict(status=dict(capacity={"huawei.com/Ascend910": 8}))]))
    calls = stand_in(
        "kubectl",
        f"""case "$*" in
        *namespaces*) echo namespace/acme; echo namespace/other ;;
        *"get nodes"*) echo '{nodes}' ;;
        *"get quota"*) echo {{}} ;;
        *"get pods"*) echo '{objects}' ;; esac""",
    )
    gpumeter.owners("not-a-namespace,acme")
    gpumeter.run("hooks", "add", "k8s", "--command", HOOKS / "kubernetes")
    run_out(gpumeter)
    made = calls()
    assert all(call.startswith("--namespace acme ") for call in made[2:])
    assert [call.split()[5] for call in made if "--hard" in call] == [
        "--hard=count/resourceclaims.resource.k8s.io=0,requests.amd.com/gpu=0,"
        "requests.huawei.com/Ascend910=0,requests.nvidia.com/gpu=0,"
        "requests.nvidia.com/mig-1g.10gb=0"]
    assert made[-1].split()[2:-2] == ["delete", "pod", "train", "slice", "start", "claim"]
    top_up(gpumeter, 1000)
    assert calls()[1:] == ["--namespace acme delete quota gpumeter-suspended --ignore-not-found"]


def test_nginx_lets_through_only_who_may_run(gpumeter, receiver, tmp_path, monkeypatch):
    server = gpumeter.serve()
    with Nginx(gpumeter, server, receiver, tmp_path, monkeypatch) as nginx:
        def statuses():
            return nginx.status("key-of-acme"), nginx.status("second-key-of-acme")
        assert (statuses(), nginx.status("other")) == ((200, 200), 403)
        gpumeter.run("api-keys", "freeze", "acme", "batch", "--reason", "test")
        assert statuses() == (200, 403)
        run_out(gpumeter)
        assert statuses() == (403, 403)
        server.stop()
        assert statuses() == (200, 200)
        gpumeter.run("hooks", "add", "nginx", "--command", HOOKS / "nginx", "--api-keys")
        gpumeter.run("outbox", "send")
        wait_for(lambda: statuses() == (403, 403))
        top_up(gpumeter, 1000)
        gpumeter.run("outbox", "send")
        wait_for(lambda: statuses() == (200, 403))
        gpumeter.run("api-keys", "unfreeze", "acme", "batch")
        gpumeter.run("outbox", "send")
        wait_for(lambda: statuses() == (200, 200))
