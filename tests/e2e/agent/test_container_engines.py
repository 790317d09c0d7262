"""Who the agent finds on a GPU through Docker and Podman, with a stand-in for their API."""

import http.server
import json
import socketserver
import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from node import START

CONTAINER = "c0ffee" + "0" * 58
ACME = {"gpumeter.tenant": "acme"}
# The states that each engine lists unless it is asked for all.
DOCKER, PODMAN = ["running", "paused", "restarting"], ["running"]


@pytest.fixture
def engine(node):
    """A stand-in for Docker's API. It gives the flags that point an agent at it."""
    replies, container = {}, {}

    class Engine(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            query, state = parse_qs(url.query), container["state"]
            wanted = json.loads(query.get("filters", ["{}"])[0]).get("status", [state])
            is_listed = state in wanted and ("all" in query or state in container["listed"])
            replies["/containers/json"] = [dict(Id=CONTAINER, State=state)] * is_listed
            self.send_response_only(200 if url.path in replies else 404)
            self.end_headers()
            self.wfile.write(json.dumps(replies.get(url.path)).encode())

    def run(labels, host_config, image_labels=None, state="running", listed=DOCKER):
        container.update(state=state, listed=listed)
        replies.update({
            "/images/sha256:1/json": dict(Config=dict(Labels=image_labels)),
            f"/containers/{CONTAINER}/json": dict(
                Image="sha256:1", HostConfig=host_config,
                Config=dict(Labels=labels, Env=["NVIDIA_VISIBLE_DEVICES=all"]))})
        return "--container-socket", node.root / "s"

    with socketserver.UnixStreamServer(str(node.root / "s"), Engine) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield run
        server.shutdown()


@pytest.mark.parametrize("host_config, held", [
    (dict(DeviceRequests=[dict(Driver="nvidia", Count=-1)]), "111"),
    (dict(DeviceRequests=[dict(Count=2, DeviceIDs=None)]), "110"),
    (dict(DeviceRequests=[dict(Count=0, DeviceIDs=["0", "GPU-2"])]), "101"),
    (dict(DeviceRequests=[dict(Driver="cdi", DeviceIDs=["nvidia.com/gpu=1"])]), "010"),
    (dict(Devices=[dict(PathOnHost="/dev/nvidia2"), dict(PathOnHost="/dev/nvidiactl")]), "001"),
    ({}, "000"),
])
def test_a_labelled_container_holds_the_gpus_that_it_was_given(node, engine, host_config, held):
    for gpu in range(3):
        node.gpu(gpu)
    flags = engine({"gpumeter.tenant": "acme"}, host_config)
    assert node.probe("tenant", *flags) == [("acme" * int(digit),) for digit in held]


def requested(*ids, **request):
    return dict(DeviceRequests=[dict(DeviceIDs=ids, **request)])


@pytest.mark.parametrize("state, listed, tenant", [
    ("restarting", DOCKER, ""), ("exited", DOCKER, ""), ("paused", DOCKER, "acme"),
    ("paused", PODMAN, "acme")])
def test_a_container_has_its_gpu_while_it_runs_or_is_paused(node, engine, state, listed, tenant):
    node.gpu(0)
    flags = engine(ACME, requested(Count=-1), state=state, listed=listed)
    assert node.probe("tenant", *flags) == [(tenant,)]


@pytest.mark.parametrize("host_config, held", [
    (requested("amd.com/gpu=all", Driver="cdi"), "011"),
    (requested("amd.com/gpu=1", "example.com/nic=0", Driver="cdi"), "001"),
    (requested("runtime.nvidia.com/gpu=all", Driver="cdi"), "100"),
    (requested(Driver="amd", Count=-1), "011"),
    (requested(Driver="nvidia", Count=-1), "100"),
    (dict(Devices=[dict(PathOnHost="/dev/kfd"), dict(PathOnHost="/dev/dri/")]), "011"),
    (dict(Devices=[dict(PathOnHost="/dev/dri/renderD136")]), "001"),
    (dict(Devices=[dict(PathOnHost="/dev/dri/by-path/pci-0000:80:00.0-render")]), "010"),
])
def test_a_request_names_only_its_own_vendors_gpus(node, engine, host_config, held):
    node.gpu(0)
    node.amd_gpu(128, "a")
    node.amd_gpu(136, "b")
    assert node.probe("tenant", "--sources", "nvml,amd", *engine(ACME, host_config)) == [
        ("acme" * int(digit),) for digit in held]


@pytest.mark.parametrize("device", ["intel.com/gpu=all", "nvidia.com/gpu=1", "GPU-9"])
def test_a_gpu_that_cannot_be_placed_is_named(node, engine, device):
    node.gpu(0)
    assert node.probe("tenant", *engine(ACME, requested(device)), status=3) == [("",)]
    assert f"has {device}, which matches no GPU" in node.messages


@pytest.mark.parametrize("parent, user, tenant", [
    ("system.slice/train.service", "root", "acme"),
    ("system.slice/train.service", "alice", "acme"),
    ("system.slice/alices-own.service", "alice", "alice"),
    ("user.slice/user-1001.slice/user@1001.service/app.slice/train.service", "alice", "alice"),
])
def test_quadlet_and_rootless_containers(node, engine, parent, user, tenant):
    node.gpu(0)
    node.job(0, 500, user, cgroup=f"0::/{parent}/libpod-payload-{CONTAINER}")
    flags = engine(ACME | dict(PODMAN_SYSTEMD_UNIT="train.service"), {})
    assert node.probe("tenant", *flags) == [(tenant,)]


def test_a_label_from_the_image_names_nobody(node, engine):
    node.gpu(0)
    node.job(0, 500, "root", cgroup=f"0::/machine.slice/libpod-{CONTAINER}.scope/container")
    labels = {"gpumeter.tenant": "victim"}
    (tenant, why), = node.probe("tenant why", *engine(labels, {}, labels), status=3)
    assert tenant == "" and "not believed" in why
    assert node.probe("tenant", *engine({"team": "acme"}, {}, labels), "--tenant-label",
                      "team") == [("acme",)]


@pytest.mark.parametrize("lease, labels", [(("--cards", "GPU-0"), {}),
                                           (("--gpus", "1"), {"gpumeter.session": "r1"})])
def test_a_rented_container_is_billed_once(fleet, node, engine, lease, labels):
    node.gpu(0)
    node.job(0, 500, "root", memory_mib=1024, cgroup=f"0::/docker/{CONTAINER}")
    fleet.run("leases", "open", "r1", "--tenant", "acme", "--start", START, *lease)
    node.usage_after(fleet, 3600, *engine(labels, {}))
    fleet.run("leases", "close", "r1", "--end", START + 3600)
    assert fleet.columns("tenant sku meter quantity", "usage") == [
        ("acme", "H100", "card_time", "3600"), ("acme", "H100", "memory", "3600")]
    assert fleet.rows("mismatches", "list") == []


def test_listed_labels_group_usage_but_set_no_price_and_never_cost_usage(fleet, node, engine):
    node.gpu(0)
    labels = ACME | {"Team": "a, b", "qos": "free", "note": "x" * 256, "odd": "a\0b", "own": "x"}
    flags = *engine(labels, requested(Count=-1)), "--labels", "project=Team, qos,note,odd,absent"
    assert node.probe("labels", *flags) == [("project=a%2C b,qos=free",)]
    fleet.run("prices", "load", "-",
              stdin="meter,sku,price,qos\ncard_time,*,36,\ncard_time,*,0,free")
    assert ("acme", "card_time", "100") in node.usage_after(fleet, 100, *flags)
    assert "label note of" in node.messages and "label odd of" in node.messages
    assert fleet.columns("project qos total", "costs", "--tenant", "acme", "--period", "2026-01",
                         "--by", "project,qos") == [("a, b", "free", "1.00")]
    for wrong, advice in ("a=", "no key"), ("a:b", "NAME=KEY"), ("a," * 33, "limit of 32"):
        assert advice in node.run("probe", "--labels", wrong, status=2).stderr
