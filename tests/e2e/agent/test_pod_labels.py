"""The labels of pods, with a stand-in for the API server."""

import http.server
import json
import ssl
import subprocess
import threading

import pytest

from node import START
from senders import rfc3339


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        api = self.server
        api.asked.append(self.path)
        status = (401 if self.headers["Authorization"] != "Bearer secret"
                  else 200 if self.path in api.pods else 404)
        self.send_response_only(status)
        body = json.dumps(dict(metadata=api.pods.get(self.path))).encode()
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def api(node):
    node.write("account/token", "expired")
    folder = node.root / "account"
    subprocess.run("openssl req -x509 -newkey ed25519 -nodes -subj /CN=api -keyout key -out ca.crt "
                   "-addext subjectAltName=IP:127.0.0.1 -days 1".split(), cwd=folder, check=True,
                   capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.crt", folder / "key")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.pods, server.asked = {}, []
        server.flags = ("--labels", "project=example.com/team", "--service-account-dir", folder,
                        "--kubernetes-api", f"https://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_pods_are_billed_while_their_labels_cannot_be_read_and_get_them_later(fleet, node, api):
    uids = [node.pod(number, "birch") for number in range(3)]
    for number in range(3):
        node.gpu(number)
    node.checkpoint([(uid, {"-1": [f"GPU-{number}"]}) for number, uid in enumerate(uids)])
    for number, uid in (0, uids[0]), (1, "another-pod-of-that-name"):
        api.pods[f"/api/v1/namespaces/birch/pods/train-{number}"] = dict(
            uid=uid, labels={"example.com/team": "vision", "other": "x"})
    assert node.probe("tenant labels", *api.flags, status=3) == [("birch", "")] * 3
    assert "labels of pods" in node.messages and "401" in node.messages
    assert node.probe("tenant", "--labels", "team", status=3) == [("birch",)] * 3
    assert "give --kubernetes-api" in node.messages

    node.start(fleet.serve().url, *api.flags)
    node.run_until(100)
    node.write("account/token", "secret\n")
    api.asked.clear()
    node.run_until(200)
    node.stop()
    assert len(api.asked) == 3
    assert [row for row in fleet.columns("meter project quantity", "usage", "--by", "project")
            if row[0] == "card_time"] == [("card_time", "", "400"), ("card_time", "vision", "200")]
    versions = [batch[3] for batch, in fleet.sql("SELECT batch FROM evidence WHERE kind = 1 "
                                                 "ORDER BY sequence")]
    assert versions[0] == 1 and 2 in versions


class FirstRelease(http.server.BaseHTTPRequestHandler):
    """It calls a batch of version 2 malformed."""

    def do_POST(self):
        is_new = self.rfile.read(int(self.headers["Content-Length"]))[3] > 1
        self.send_response_only(400 if is_new else 200)
        self.send_header("Gpumeter-Outcome", "malformed" if is_new else "accepted")
        self.end_headers()


def test_a_server_that_cannot_read_labels_yet_loses_no_usage(fleet, node, api):
    node.gpu(0)
    uid = node.pod(0, "birch")
    node.checkpoint([(uid, {"-1": ["GPU-0"]})])
    node.write("account/token", "secret")
    api.pods["/api/v1/namespaces/birch/pods/train-0"] = dict(
        uid=uid, labels={"example.com/team": "vision"})
    with http.server.HTTPServer(("127.0.0.1", 0), FirstRelease) as old:
        threading.Thread(target=old.serve_forever, args=[0.01], daemon=True).start()
        node.start(f"http://127.0.0.1:{old.server_port}", *api.flags)
        node.run_until(100)
        assert "too old to read labels" in node.stop()
        old.shutdown()
    node.start(fleet.serve().url, *api.flags)
    node.run_until(200)
    node.stop()
    assert fleet.quantity("--label", "project=vision", "--to", rfc3339(START + 100)) == 100
