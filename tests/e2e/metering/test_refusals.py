"""Refused events: what the operator is shown, and what a sender gets that keeps the valid ones."""

import json

import jsonschema
import pytest

from product import assert_problem
from senders import Gateway, event

PROMPT = "the patient's diagnosis"
COLUMNS = "outcome problem field requests events position id subject"


@pytest.fixture
def gateway(gpumeter):
    return Gateway(gpumeter)


def keep_valid(gateway, *events):
    """An event is a dictionary, or text that goes in as it is."""
    body = ",".join(each if isinstance(each, str) else json.dumps(each) for each in events)
    return gateway.server.request("POST", "/api/v1/events?keep_valid=true", gateway.token,
                                  f"[{body}]")


def refusals(gpumeter):
    return sorted(gpumeter.columns(COLUMNS, "refusals", "list"))


def good(name, tokens=1):
    return event(name, input_tokens=tokens, prompt=PROMPT)


@pytest.mark.engine
def test_refused_requests_are_counted_and_listed_without_their_data(gpumeter, gateway):
    for name in "first", "again":
        gateway.send(good("a"), event(name, input_tokens=PROMPT), good("c"), status=400)
    gateway.send(good("d") | dict(subject=None), status=400)
    gateway.post(f'{{"data": {{"prompt": "{PROMPT}" oops', status=400)
    gateway.post(b"\xff", status=400)
    gateway.send(good("stored", 9))

    assert gpumeter.quantity(meter="input_tokens") == 9
    assert refusals(gpumeter) == [
        ("refused", "invalid_field", "data.input_tokens", "2", "6", "2", "again", "acme"),
        ("refused", "missing_field", "subject", "1", "1", "1", "d", ""),
        ("refused", "not_json", "", "2", "1", "", "", "")]
    (credential,), = gpumeter.columns("id", "credentials", "list")
    assert set(gpumeter.columns("sender", "refusals", "list")) == {(f"token:{credential}",)}
    viewer = gpumeter.credential("viewer")
    metrics = gateway.server.request("GET", "/metrics", viewer).body.decode().splitlines()
    assert 'gpumeter_refused_event_requests_total{outcome="refused"} 5' in metrics
    assert 'gpumeter_refused_events_total{outcome="refused"} 8' in metrics
    assert 'gpumeter_refused_events_total{outcome="partial"} 0' in metrics
    assert gpumeter.columns("recent_refusals", "overview") == [("3",)]
    gateway.server.stop()
    assert b"diagnosis" not in gpumeter.stored_bytes()
    assert "diagnosis" not in gateway.server.log


@pytest.mark.engine
def test_a_sender_can_have_the_valid_events_kept_and_the_others_returned(gpumeter, gateway):
    gpumeter.run("meters", "add", "images", "--event-type", "request", "--value-field", "images",
                 "--unit", "images")
    reply = keep_valid(
        gateway, good("a", 5), event("b", input_tokens="NaN", images=3), good("c", 7), "42",
        json.dumps(event("e", input_tokens=float("nan"))), event("f", prompt="x" * 2**20),
        event("g", input_tokens=-1), good("h", 100))
    assert (reply.status, reply.json["accepted"], reply.json["refused"]) == (200, 3, 5)
    assert [(row["position"], row["id"], row["problem"]) for row in reply.json["data"]] == [
        (2, "b", "invalid_field"), (4, None, "not_an_event"), (5, None, "not_json"),
        (6, None, "event_too_large"), (7, "g", "invalid_field")]
    assert 'data.input_tokens: "NaN"' in reply.json["data"][0]["detail"]
    described = gateway.server.request("GET", "/openapi.json", gateway.token).json["paths"]
    content = described["/api/v1/events"]["post"]["responses"]["200"]["content"]
    jsonschema.validate(reply.json, content["application/json"]["schema"])
    assert gpumeter.columns("meter quantity", "usage") == [("input_tokens", "112")]
    assert refusals(gpumeter) == [
        ("partial", "event_too_large", "", "1", "1", "6", "", ""),
        ("partial", "invalid_field", "data.input_tokens", "1", "2", "7", "g", "acme"),
        ("partial", "not_an_event", "", "1", "1", "4", "", ""),
        ("partial", "not_json", "", "1", "1", "5", "", "")]

    assert keep_valid(gateway, good("a", 5), good("b", 1000)).json == dict(
        accepted=2, refused=0, data=[], state="done")
    assert gpumeter.quantity(meter="input_tokens") == 1112


def test_some_faults_refuse_even_a_sender_that_keeps_the_valid_events(gpumeter, gateway):
    assert_problem(keep_valid(gateway, good("a"), '{"id": "6" wide"}', good("c")), 400, "not JSON")
    assert_problem(keep_valid(gateway, good("a"), *["0"] * 10_001), 400, "more than 10000")
    gpumeter.run("meters", "add", "egress", "--event-type", "network", "--value-field", "bytes",
                 "--unit", "bytes")
    overflowing = [event(f"x{n}", type="network", bytes=10**10) for n in range(1000)]
    assert_problem(keep_valid(gateway, good("a"), "0", *overflowing), 422)
    assert gpumeter.rows("usage") == []
    assert sorted(gpumeter.columns("outcome problem events", "refusals", "list")) == [
        ("refused", "not_json", "2"), ("refused", "sum_too_large", "1002"),
        ("refused", "too_many_invalid", "10002")]


@pytest.mark.engine
def test_a_new_problem_pushes_the_oldest_out_of_a_full_list(gpumeter, gateway):
    gpumeter.sql("WITH RECURSIVE each (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each"
                 " WHERE n < 1000) INSERT INTO refused_events SELECT 'token:' || n, 'refused',"
                 " 'not_json', '', 1, 0, n, n, 0, '', '', '' FROM each")
    gateway.post("[", status=400)
    senders = [sender for sender, in gpumeter.columns("sender", "refusals", "list")]
    assert senders[1:] == [f"token:{n}" for n in range(1000, 1, -1)]


def test_a_file_can_be_imported_without_its_invalid_events(gpumeter):
    text = "\n".join(map(json.dumps, [good("a", 5), event("b", input_tokens="x"), good("c", 7)]))
    gpumeter.run("import", "events", "-", stdin=text, status=1)
    assert gpumeter.quantity(meter="input_tokens") == 0
    done = gpumeter.run("import", "events", "-", "--keep-valid", stdin=text, status=3)
    assert 'event 2 (id "b"): data.input_tokens' in done.stderr
    assert gpumeter.quantity(meter="input_tokens") == 12
