"""LiteLLM's real proxy, in front of a stand-in for a model server, reports through the settings
that docs/events.md gives."""

import hashlib
import http.server
import json
import os
import re
import secrets
import shutil
import subprocess
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from product import BUILD, ROOT, Gpumeter

LITELLM = os.environ.get("LITELLM", BUILD / "litellm/bin/litellm")
ACME, BOLT = "sk-acme-website-0123456789abcdefghij", "sk-bolt-batch-0123456789abcdefghijkl"
PROMPT, REPLY = "a-private-question", "a-private-answer"
CHAT = dict(prompt_tokens=1_000_000, completion_tokens=50_000, total_tokens=1_050_000,
            prompt_tokens_details=dict(cached_tokens=900_000),
            completion_tokens_details=dict(reasoning_tokens=20_000))
MESSAGES = dict(input_tokens=100_000, output_tokens=10_000, cache_read_input_tokens=500_000,
                cache_creation_input_tokens=70_000,
                cache_creation=dict(ephemeral_5m_input_tokens=30_000,
                                    ephemeral_1h_input_tokens=40_000))


class Model(http.server.BaseHTTPRequestHandler):
    """Every reply has the same id, as the replies of some real servers do."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        head = dict(id="reply-1", model=request["model"], created=1)
        said = dict(role="assistant", content=REPLY)
        if request["model"] == "broken":
            self.answer(500, "application/json", '{"error": {"message": "broken"}}')
        elif request.get("stream"):
            chunks = [dict(choices=[dict(index=0, delta=said)]),
                      dict(choices=[dict(index=0, delta={}, finish_reason="stop")]),
                      dict(choices=[], usage=CHAT)]
            self.answer(200, "text/event-stream", "".join(
                f"data: {json.dumps(head | chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n")
        else:
            self.answer(200, "application/json", json.dumps(head | {
                "completions": dict(usage=CHAT, choices=[
                    dict(index=0, message=said, finish_reason="stop")]),
                "messages": dict(usage=MESSAGES, type="message", role="assistant",
                                 content=[dict(type="text", text=REPLY)], stop_reason="end_turn"),
                "embeddings": dict(usage=dict(prompt_tokens=30_000, total_tokens=30_000), data=[
                    dict(object="embedding", index=0, embedding=[0.5])], object="list"),
            }[self.path.rsplit("/", 1)[1]]))

    def answer(self, status, media_type, body):
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return result


@pytest.fixture
def model():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def gpumeter(tmp_path):
    product = Gpumeter(tmp_path)
    product.run("init")
    yield product
    product.stop_servers()
    product.check_whole()


@pytest.fixture(params=["true", "false"], ids=["as the manual says", "with prompts"])
def proxy(gpumeter, model, tmp_path, request):
    settings = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/events.md").read_text(), re.S)[1]
    assert "turn_off_message_logging: true" in settings
    models = [dict(model_name=name,
                   litellm_params=dict(model=upstream, api_base=model, api_key="x"))
              for name, upstream in dict(llama="openai/llama-70b", claude="anthropic/claude-stub",
                                         embed="openai/embed-1", broken="openai/broken").items()]
    (tmp_path / "config.yaml").write_text(
        settings.replace("logging: true", f"logging: {request.param}")
        + f"model_list: {json.dumps(models)}\nrouter_settings: {{num_retries: 0}}\n"
        + "general_settings: {custom_auth: keys.check}\n")
    shutil.copy(Path(__file__).with_name("keys.py"), tmp_path)
    log = tmp_path / "litellm.log"
    with log.open("w") as output, subprocess.Popen(
        [LITELLM, "--config", "config.yaml", "--host", "127.0.0.1", "--port", "0",
         "--telemetry", "False"], cwd=tmp_path, stdout=output, stderr=output,
        env=dict(PATH=os.environ["PATH"], LITELLM_LOCAL_MODEL_COST_MAP="True",
                 LITELLM_MASTER_KEY=f"sk-{secrets.token_hex(32)}",
                 GENERIC_LOGGER_ENDPOINT=f"{gpumeter.serve().url}/api/v1/events",
                 GENERIC_LOGGER_HEADERS=f"Authorization=Bearer {gpumeter.credential('events')}"),
    ) as process:
        def address():
            assert process.poll() is None, log.read_text()
            return re.search(r"running on (http://127\.0\.0\.1:\d+)", log.read_text())
        try:
            yield wait_for(address, 300)[1]
        finally:
            process.kill()


def test_two_keys_are_billed_with_their_cached_tokens(gpumeter, proxy):
    def call(key, model, route="chat/completions", text=PROMPT, **more):
        asked = dict(input=text) if model == "embed" else dict(
            messages=[dict(role="user", content=text)], max_tokens=5)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        body = json.dumps(dict(model=model, **asked, **more)).encode()
        urllib.request.urlopen(urllib.request.Request(f"{proxy}/v1/{route}", body, headers)).read()

    gpumeter.prices("input_tokens,*,1", "cache_read_tokens,*,0.1", "output_tokens,*,4",
                    "cache_write_tokens,*,1.25", "cache_write_1h_tokens,*,2")
    with pytest.raises(urllib.error.HTTPError):
        call(ACME, "broken")
    call(ACME, "llama", user="somebody-else")
    call(ACME, "llama", stream=True, text=f"{PROMPT} \0 " * 100_000)
    call(BOLT, "claude")
    call(BOLT, "claude", "messages")
    call(BOLT, "embed", "embeddings")
    wait_for(lambda: len(gpumeter.rows("events", "list")) >= 5, 90)

    acme, bolt = (hashlib.sha256(key.encode()).hexdigest() for key in (ACME, BOLT))
    (network,), = set(gpumeter.columns("network", "events", "list"))
    assert len(network) == 12
    assert sorted(gpumeter.columns(
        "tenant api_key sku input_tokens output_tokens cache_read_tokens cache_write_tokens "
        "reasoning_tokens cache_write_1h_tokens network", "events", "list")) == [
        *[("acme", acme, "llama", "100000", "50000", "900000", "0", "20000", "0", network)] * 2,
        *[("bolt", bolt, "claude", "100000", "10000", "500000", "70000", "0", "40000",
           network)] * 2,
        ("bolt", bolt, "embed", "30000", "0", "0", "0", "0", "0", network)]
    # 2 x (0.10 + 0.09 + 0.20), and 2 x (0.10 + 0.05 + 0.0375 + 0.08 + 0.04) + 0.03.
    assert sorted(gpumeter.columns("tenant total", "invoices", "drafts")) == [
        ("acme", "0.78"), ("bolt", "0.65")]
    assert gpumeter.rows("refusals", "list") == gpumeter.rows("findings", "list") == []
    stored = gpumeter.stored_bytes()
    assert not any(secret.encode() in stored for secret in (PROMPT, REPLY, ACME, "somebody-else"))
