"""What providers' counts cost, the parts that can be priced apart, and counts that do not add up.
tests/unit/metering/test_events.c has every form."""

import gzip
import json

import pytest

import proof_format
from batch_format import verify
from senders import HOUR, START, Gateway, event, rfc3339

LINES = "meter quantity amount", "invoices", "show"


def load(gpumeter, *events):
    return gpumeter.run("import", "events", "-", stdin=json.dumps(events)).stderr


def reasoning(name, subject="acme", time=0, tokens=600_000):
    return event(name, subject, time=time, prompt_tokens=0, completion_tokens=1_000_000,
                 completion_tokens_details=dict(reasoning_tokens=tokens))


def test_cache_hits_reasoning_and_compaction_are_billed(gpumeter):
    gpumeter.prices("input_tokens,*,100", "cache_read_tokens,*,10", "output_tokens,*,400")
    passes = [dict(input_tokens=150000, output_tokens=4000),
              dict(input_tokens=20000, output_tokens=1000)]
    usages = dict(
        deepseek=dict(prompt_tokens=100000, completion_tokens=1000, prompt_cache_hit_tokens=90000),
        grok=dict(prompt_tokens=10000, completion_tokens=1000, total_tokens=20000,
                  completion_tokens_details=dict(reasoning_tokens=9000)),
        long=dict(passes[1], cache_read_input_tokens=0, iterations=passes),
        ollama=dict(prompt_eval_count=10000, eval_count=1000))
    load(gpumeter, *(event(name, name, time=0, usage=usage) for name, usage in usages.items()))
    gpumeter.close("2026-01")
    assert gpumeter.documents("tenant total") == [
        ("deepseek", "2.30"), ("grok", "5.00"), ("long", "19.00"), ("ollama", "1.40")]
    assert gpumeter.rows("findings", "list") == []


@pytest.mark.engine
def test_a_part_stays_in_its_count_and_its_tiers_until_it_has_a_price(gpumeter):
    gpumeter.run("prices", "load", "-", stdin=f"""meter,sku,price,above,tenant,from
        output_tokens,*,10,0,,
        output_tokens,*,4,1.5,,
        reasoning_tokens,another,99,,,
        reasoning_tokens,*,20,,bolt,{rfc3339(START + HOUR + 1)}""")
    load(gpumeter, *(reasoning(f"{tenant}{n}", tenant, HOUR + 2 * n)
                     for tenant in ("acme", "bolt") for n in range(2)))
    load(gpumeter, reasoning("mistake", "bolt", 2 * HOUR))
    gpumeter.run("events", "retract", "--id", "mistake", "--source", "gateway", "--reason", "test")
    usage = [("acme", "output_tokens", "2000000"), ("bolt", "output_tokens", "1400000"),
             ("bolt", "reasoning_tokens", "600000")]
    for window in (), ("--window", "day"):
        assert gpumeter.columns("tenant meter quantity", "usage", *window) == usage
    gpumeter.run("archive", "--to", "2026-02-01")
    gpumeter.close("2026-01")
    assert gpumeter.columns(*LINES, "INV-000001") == [
        ("output_tokens", "1500000", "15.00"), ("output_tokens", "500000", "2.00")]
    assert gpumeter.columns(*LINES, "INV-000002") == [
        ("output_tokens", "1400000", "14.00"), ("reasoning_tokens", "600000", "12.00")]
    assert gpumeter.columns("output_tokens reasoning_tokens", "events", "sum", "--tenant", "bolt",
                            "--period", "2026-01") == [("2000000", "1200000")]
    gpumeter.check_proof("INV-000001")


def test_a_token_file_gives_parts_and_a_total(gpumeter):
    gpumeter.prices("input_tokens,*,1000", "audio_input_tokens,*,8000", "output_tokens,*,2000",
                    "audio_output_tokens,*,9000")
    said = gpumeter.run("import", "tokens", "-", stdin="""\
        id,tenant,model,time,input_tokens,output_tokens,cache_write_tokens,audio_input_tokens,\
audio_output_tokens,cache_write_1h_tokens,total_tokens
        a,acme,llama,2026-01-05,3000,2000,5000,1000,2000,4000,10000
        b,acme,llama,2026-01-06,1000,0,,,,,1500
        c,acme,llama,2026-01-07,1000,0,,1001,,,""").stderr
    assert "Stored 2 requests whose token counts do not add up" in said
    assert gpumeter.columns("id problem stated_total", "events", "list", "--problems") == [
        ("b", "total_differs", "1500"), ("c", "invalid_count", "")]
    gpumeter.close("2026-01")
    assert gpumeter.columns(*LINES, "INV-000001") == [
        ("audio_input_tokens", "1000", "8.00"), ("audio_output_tokens", "2000", "18.00"),
        ("cache_write_tokens", "5000", "5.00"), ("input_tokens", "4000", "4.00")]


@pytest.mark.parametrize("column", ["cached_tokens", "cache_read_input_tokens"])
def test_cached_tokens_in_a_column_that_is_not_read_raise_a_finding(gpumeter, column):
    gpumeter.run("import", "tokens", "-", stdin=f"""\
        id,tenant,model,time,input_tokens,output_tokens,{column}
        a,acme,llama,2026-01-05,100,20,90
        b,acme,llama,2026-01-06,100,20,0""")
    assert gpumeter.columns("id", "events", "list", "--problems") == [("a",)]
    assert gpumeter.columns("code", "findings", "list") == [("review.token_detail",)]


@pytest.mark.engine
def test_counts_that_miss_their_total_are_billed_and_raise_one_finding(gpumeter):
    gateway = Gateway(gpumeter)
    for name in "ab":
        gateway.send(event(name, prompt_tokens=100, completion_tokens=20, total_tokens=900))
    (message,), = gpumeter.columns("message", "findings", "list")
    assert "llama" in message and "do not add up" in message
    assert gpumeter.quantity(meter="output_tokens") == 40


@pytest.mark.engine
def test_an_operators_meter_keeps_a_name_that_is_now_built_in(gpumeter):
    def add(name, status=0):
        return gpumeter.run("meters", "add", name, "--event-type", "request", "--unit", "thoughts",
                            "--value-field", "completion_tokens_details.reasoning_tokens",
                            status=status)
    add("reasoning_tokens")
    gpumeter.prices("reasoning_tokens,*,0.5", "output_tokens,*,10", "audio_input_tokens,*,1")
    assert "has prices" in add("audio_input_tokens", status=1).stderr
    assert [unit for name, unit in gpumeter.columns("meter unit", "meters", "list")
            if name == "reasoning_tokens"] == ["thoughts"]
    load(gpumeter, reasoning("a", tokens=6))
    gpumeter.close("2026-01")
    assert gpumeter.columns(*LINES, "INV-000001") == [
        ("output_tokens", "1000000", "10.00"), ("reasoning_tokens", "6", "3.00")]


@pytest.mark.engine
def test_what_the_first_release_read_of_an_event_makes_it_a_repeat(gpumeter):
    """The first events have only what that release read. tests/released runs the real one."""
    plain = dict(prompt_tokens=100, completion_tokens=20)
    load(gpumeter, event("a", **plain), event("b"), reasoning("c", tokens=5))
    assert "0 new, 2 already known" in load(
        gpumeter, event("a", **plain, prompt_cache_hit_tokens=90), event("b", eval_count=7))
    gpumeter.run("import", "events", "-", stdin=json.dumps(reasoning("c", tokens=6)), status=3)


def test_only_what_is_new_needs_version_2(gpumeter):
    cases = dict(
        a=(dict(prompt_tokens=9, prompt_cache_hit_tokens=4), 1, dict(cache_read_tokens=4)),
        b=(dict(prompt_eval_count=9), 2, dict(dialect=8)),
        c=(dict(prompt_tokens=9, completion_tokens=7, reasoning_tokens=1, audio_input_tokens=2,
                audio_output_tokens=3, cache_creation_input_tokens=5, cache_write_1h_tokens=4,
                total_tokens=99, client_address="::1"), 2,
           dict(reasoning_tokens=1, audio_input_tokens=2, audio_output_tokens=3,
                cache_write_1h_tokens=4, stated_total=99)))
    gpumeter.prices("input_tokens,*,100000")
    for name, (data, *_) in cases.items():
        load(gpumeter, event(name, name, time=0, **data))
    gpumeter.close("2026-01")
    (key,), = gpumeter.columns("key", "signing-keys", "list")
    batches = gpumeter.sql("SELECT batch FROM evidence WHERE kind = 3")
    read = {record["id"]: (header, record)
            for header, (record,) in (verify(bytes(batch), key) for batch, in batches)}
    for name, number in gpumeter.documents("tenant number"):
        (header, record), (_, version, fields) = read.pop(name), cases[name]
        assert header["version"] == version and record == record | fields
        assert len(record["network"]) == (12 if name == "c" else 0)
        proof = proof_format.read(gpumeter.run("invoices", "proof", number).stdout)
        assert proof[0][1]["version"] == version
    assert not read


def test_quoted_headers_and_gzip(gpumeter):
    gateway = Gateway(gpumeter)
    headers = {"ce-specversion": "1.0", "ce-source": "gateway", "ce-type": "request",
               "ce-id": "a", "ce-subject": "acme"}
    body = b'{"prompt_tokens": 1, "prompt": "\\u0000"}'
    gateway.post(body, headers)
    gateway.post(body, {name: f'"{value}"' for name, value in headers.items()})
    gateway.post(gzip.compress(body),
                 headers | {"ce-id": r'"b \"%32\""', "Content-Encoding": "gzip"})
    assert gpumeter.columns("tenant id", "events", "list") == [("acme", "a"), ("acme", 'b "2"')]
    for body, coding, cause in [(gzip.compress(body)[:-9], "gzip", "cut short"),
                                (b"\x28\xb5\x2f\xfd", "zstd", "send it in gzip"),
                                (gzip.compress(b" " * 2**20) * 65, "gzip", "64 MiB")]:
        assert cause in gateway.post(body, {"Content-Encoding": coding}, status=400).json["detail"]
    assert sorted(gpumeter.columns("problem requests", "refusals", "list")) == [
        ("body_too_large", "1"), ("not_json", "2")]
