"""Real nginx with the example set-up. It listens on a socket in the test's own folder."""

import http.client
import os
import socket
import subprocess

from product import ENVIRONMENT, ROOT
from receivers import wait_for


class Nginx:
    def __init__(self, gpumeter, server, model_server, folder, monkeypatch, tenants=("acme",)):
        self.path = folder / "nginx.sock"
        text = "".join(
            "".join(line.replace("acme", tenant) for tenant in tenants) if "of-acme" in line
            else line for line in (ROOT / "examples/hooks/nginx.conf").open())
        for old, new in (("127.0.0.1:8080", f"unix:{self.path}"),
                         ("1:8000;", f"1:{model_server.server_port};"),
                         (":8480/", f":{server.port}/"), ("TOKEN", gpumeter.credential("events"))):
            assert old in text
            text = text.replace(old, new)
        folders = "".join(f"{kind}_temp_path {folder};"
                          for kind in "client_body proxy fastcgi uwsgi scgi".split())
        (folder / "nginx.conf").write_text("pid nginx.pid; daemon off; error_log stderr; events {}"
                                           f"\nhttp {{ access_log off; {folders}\n{text} }}")
        monkeypatch.setitem(ENVIRONMENT, "NGINX_PREFIX", str(folder))
        monkeypatch.setitem(ENVIRONMENT, "PATH", os.environ["PATH"] + ":/usr/sbin")
        self.process = subprocess.Popen(
            ["/usr/sbin/nginx", "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"])

    def __enter__(self):
        wait_for(lambda: self.process.poll() is not None or self.status(""))
        assert self.process.poll() is None
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def status(self, key):
        """The client's own query names another key, which must not reach the check."""
        connection = http.client.HTTPConnection("gateway")
        with socket.socket(socket.AF_UNIX) as connection.sock:
            try:
                connection.sock.connect(str(self.path))
                connection.request("POST", "/v1/chat?api-key=other", b"{}",
                                   {"Authorization": f"Bearer {key}"})
                return connection.getresponse().status
            except OSError:
                return None
