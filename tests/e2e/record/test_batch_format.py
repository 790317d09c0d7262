"""docs/batch-format.md, the Python verifier written from it, and what the product stores agree."""

import re

import pytest

from batch_format import (Refused, excerpt, allocation, public_key_hex, sample, sign, split, verify,
                          verify_chain, verify_excerpt)
from product import ROOT

PAGE = (ROOT / "docs" / "batch-format.md").read_text(encoding="utf-8")
EXAMPLE, SALT_AND_HASH = (bytes.fromhex(re.sub("#.*", "", block))
                          for block in re.findall("```hex\n(.*?)```", PAGE, re.DOTALL))
SEED = bytes(range(32))
KEY = public_key_hex(SEED)
START_MS = 1772323200000
RECORDS = [
    allocation("acme", "7", "GPU-0", START_MS, START_MS + 20000),
    sample("acme", START_MS, START_MS + 10000, 40960, 500),
    sample("acme", START_MS + 10000, START_MS + 20000, 40960, 450),
    allocation("bolt", "8", "GPU-1", START_MS + 5000, START_MS + 20000, 250),
]


def changes_of(data):
    return (data[:i] + bytes([data[i] ^ 1]) + data[i + 1:] for i in range(len(data)))


def test_the_example_says_what_the_page_does():
    assert KEY in PAGE
    assert sign(SEED, "node-1", RECORDS, salt_seed=bytes(range(0xa0, 0xb0))) == EXAMPLE
    header, records = verify(EXAMPLE, KEY)
    assert (header["node"], header["covers"]) == ("node-1", (START_MS, START_MS + 20000))
    assert records == RECORDS


def test_a_changed_or_cut_batch_is_refused():
    for damaged in [*changes_of(EXAMPLE), *(EXAMPLE[:size] for size in range(len(EXAMPLE)))]:
        with pytest.raises(Refused):
            verify(damaged, KEY)


def test_an_excerpt_verifies_and_hides_the_other_owner():
    shown = excerpt(EXAMPLE, "bolt")
    assert verify_excerpt(shown, KEY)[1] == RECORDS[3:]
    assert shown["salt"] + shown["hashes_before"][0] == SALT_AND_HASH
    disclosed = b"".join(b"".join(item) if isinstance(item, list) else item
                         for item in shown.values())
    _, _, salt_seed, _ = split(EXAMPLE)
    for secret in salt_seed, excerpt(EXAMPLE, "acme")["salt"], b"acme", b"GPU-0":
        assert secret not in disclosed


def test_a_changed_excerpt_is_refused():
    shown = excerpt(EXAMPLE, "bolt")
    damages = [{name: changed} for name in ("header", "signature", "part", "salt")
               for changed in changes_of(shown[name])]
    damages += [dict(hashes_before=[]), dict(hashes_before=[], hashes_after=shown["hashes_before"])]
    for damage in damages:
        with pytest.raises(Refused):
            verify_excerpt(shown | damage, KEY)


def server_key(gpumeter):
    (key,), = gpumeter.sql("SELECT public_key FROM signing_keys WHERE node = '(server)'")
    return key


@pytest.mark.engine
def test_what_the_server_signs_reads_back_as_it_was_imported(gpumeter):
    gpumeter.tenants("tenant,timezone", "acme,Asia/Shanghai")
    gpumeter.jobs("1,acme,H100,0.5,1700000000,", "2,acme,A100,8,1700000060,1700003660")
    gpumeter.tokens("a,北京,llama,1700000000,100,5", "b,北京,llama,1700000001,0,5")
    batches = gpumeter.sql("SELECT batch FROM evidence ORDER BY arrived_ms")
    zone, *usage = (record for batch, in batches
                    for record in verify(batch, server_key(gpumeter))[1])
    assert (zone["owner"], zone["zone"], zone["revision"]) == ("acme", "Asia/Shanghai", 1)
    lease = dict(type=3, owner="acme", revision=0, job="", job_state=0, suspended_ms=0, cluster="",
                 node="", gpus="", labels="", cpu_steps=0, ram_steps=0, storage_steps=0)
    request = dict(type=4, owner="北京", sku="llama", source="(file)", api_key="", dialect=1,
                   needs_mapping=0, output_tokens=5, cache_read_tokens=0, cache_write_tokens=0,
                   reasoning_tokens=0, audio_input_tokens=0, audio_output_tokens=0,
                   cache_write_1h_tokens=0, stated_total=0, network="", labels="", revision=0,
                   skew_ms=0)
    assert sorted(usage, key=lambda record: (record["type"], record["from_ms"])) == [
        dict(lease, session="1", sku="H100", milligpus=500, from_ms=1700000000000, duration_ms=-1),
        dict(lease, session="2", sku="A100", milligpus=8000, from_ms=1700000060000,
             duration_ms=3600000),
        dict(request, id="a", from_ms=1700000000000, input_tokens=100),
        dict(request, id="b", from_ms=1700000001000, input_tokens=0),
    ]


@pytest.mark.parametrize("chain", ["ledger", "audit"])
@pytest.mark.engine
def test_a_chain_verifies_only_whole_and_unchanged(gpumeter, chain):
    gpumeter.prices("card_time,*,2")
    gpumeter.jobs("1,acme,H100,1,2023-11-01,2023-11-02")
    gpumeter.run("close", "2023-11")
    rows = gpumeter.sql(f"SELECT * FROM {chain} ORDER BY position")
    head, = gpumeter.sql("SELECT * FROM chain_heads WHERE name = ?", chain)
    key = server_key(gpumeter)
    assert verify_chain(rows, head, key) == len(rows) >= 2

    redated = (rows[0][0], rows[0][1] + 1, *rows[0][2:])
    earlier_head = (chain, len(rows) - 1, rows[-2][-1], *head[3:])
    for damaged in (rows[1:], head), (rows[:-1], head), ([redated, *rows[1:]], head), \
            (rows[:-1], earlier_head):
        with pytest.raises(Refused):
            verify_chain(*damaged, key)
