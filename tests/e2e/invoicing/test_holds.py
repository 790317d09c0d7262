"""High findings and unexplained drift keep a month's invoice on hold."""

import time
from contextlib import contextmanager

import pytest

from product import BUILD, ENVIRONMENT
from senders import HOUR, START, Gateway, event

FEBRUARY = 1769904000


def resolve(gpumeter, *which, state="dismissed", status=0):
    return gpumeter.run("findings", "resolve", *which, "--as", state, "--reason", "looked into",
                        status=status)


@contextmanager
def clock_at(monkeypatch, seconds):
    with monkeypatch.context() as then:
        then.setitem(ENVIRONMENT, "LD_PRELOAD", str(BUILD / "tests/libshifted_clock.so"))
        then.setitem(ENVIRONMENT, "CLOCK_SHIFT_SECONDS", str(seconds - int(time.time())))
        then.setitem(ENVIRONMENT, "ASAN_OPTIONS", "exitcode=99:verify_asan_link_order=0")
        yield


@pytest.mark.parametrize("is_exempt", ["no", "yes"])
def test_an_open_high_finding_holds_the_month_that_it_touches(gpumeter, monkeypatch, is_exempt):
    gpumeter.prices("card_time,*,1")
    gpumeter.tenants("tenant,freeze_exempt,exposure_limit", f"acme,{is_exempt},50")
    noon = START + 12 * HOUR
    gpumeter.jobs(f"usual,acme,H100,1,{START - 34 * 24 * HOUR},{START}",
                  f"other,bolt,H100,1,{START},{START + HOUR}")
    with clock_at(monkeypatch, noon):
        gpumeter.run("leases", "open", "leak", "--tenant", "acme", "--gpus", 100, "--gpu-model",
                     "H100", "--start", noon - HOUR)
        gpumeter.run("detect")
        gpumeter.run("leases", "close", "leak")
    spike, = gpumeter.rows("findings", "list", "--severity", "high")

    gpumeter.run("close", "2025-12")
    assert f"findings resolve {spike['id']}" in gpumeter.run("close", "2026-01", status=3).stderr
    assert gpumeter.documents("tenant period status finding") == [
        ("acme", "2025-12", "issued", ""), ("acme", "2026-01", "held", spike["id"]),
        ("bolt", "2026-01", "issued", "")]
    resolve(gpumeter, spike["id"], state="confirmed")
    assert gpumeter.documents("status") == [("issued",)] * 3


def test_a_mistyped_event_holds_the_invoice_until_it_is_retracted(gpumeter, monkeypatch):
    gpumeter.prices("input_tokens,*,1")
    gpumeter.tokens(*(f"r{day},acme,llama,{START - day * 24 * HOUR},1000000,0"
                      for day in range(35)))
    with clock_at(monkeypatch, START + HOUR):
        Gateway(gpumeter).send(event("typo", time=HOUR - 60, input_tokens=10**12))
        gpumeter.stop_servers()
        gpumeter.run("detect")
    spike, = gpumeter.rows("findings", "list", "--severity", "high")
    gpumeter.run("close", "2026-01", status=3)
    done = gpumeter.run("events", "retract", "--source", "gateway", "--id", "typo", "--reason", "x")
    assert f"findings resolve {spike['id']}" in done.stderr
    resolve(gpumeter, spike["id"])
    assert gpumeter.documents("status total") == [("issued", "5.00")]


@pytest.fixture
def used(gpumeter):
    gpumeter.prices("card_time,*,2")
    gpumeter.jobs(*(f"{tenant}-{start},{tenant},H100,1,{start},{start + 10 * HOUR}"
                    for tenant in ("acme", "bolt", "cleo")
                    for start in (START, FEBRUARY + 100 * HOUR)))
    return gpumeter


@pytest.mark.engine
def test_drift_holds_each_month_that_it_is_in_until_a_person_resolves_it(used):
    used.sql("UPDATE usage_windows SET quantity = 2 * quantity WHERE tenant <> 'cleo'"
             " AND start_ms < ?", FEBRUARY * 1000)
    for period in "2026-01", "2026-02":
        used.run("close", period, status=3)
    assert used.documents("tenant period", "--held") == [("acme", "2026-01"), ("bolt", "2026-01")]
    assert len(used.rows("inbox", "list")) == 1
    resolve(used, "--kind", "books")
    assert used.documents("status total") == [("issued", "20.00")] * 6


@pytest.mark.parametrize("way_out", ["rebuild", "resolve"])
def test_sessions_that_differ_hold_the_invoice_until_they_agree_or_are_accepted(used, way_out):
    used.sql("UPDATE charges SET millicards = 3000 WHERE lease = ?", f"acme-{START}")
    for _ in range(2):
        used.run("close", "2026-01", status=3)
    assert used.documents("tenant", "--held") == [("acme",)]
    finding, = used.rows("findings", "list", "--kind", "books")
    if way_out == "rebuild":
        used.run("rebuild")
        used.run("reconcile")
    else:
        resolve(used, finding["id"])
    assert used.documents("status total") == [("issued", "20.00")] * 3
    assert used.rows("findings", "list", "--kind", "books") == []
