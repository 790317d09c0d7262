"""Late data, drift, and the recount."""

import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import ROUND_HALF_UP, Decimal
from functools import partial

import pytest

from batch_format import allocation, sample
from node import LIMIT, NOW
from product import ENVIRONMENT, seeds
from senders import HOUR, START, Agent, Gateway, event

FIGURES = "live recount overdue unexplained"
FEBRUARY = 1769904000 - START


def report(gpumeter, *flags, status=0, sum="total", meter="card_time"):
    return [tuple(row[name] for name in FIGURES.split())
            for row in gpumeter.rows("reconcile", *flags, status=status)
            if (row["sum"], row["meter"]) == (sum, meter)]


def test_late_data_waits_and_then_explains_the_difference(gpumeter):
    agent = Agent(gpumeter)
    gateway, now = Gateway(gpumeter, agent.server), int(time.time()) - START
    agent.sees("acme", "s", now - 260, now - 200)
    agent.sees("acme", "s", now - 4000, now - 400)
    gateway.send(event("a", time=now - 200, prompt_tokens=1),
                 event("b", time=now - 400, prompt_tokens=10))
    assert (gpumeter.quantity(), gpumeter.quantity(meter="input_tokens")) == (60, 1)
    waiting = gpumeter.rows("overdue", "list")
    assert sorted((row["kind"], row["owner"]) for row in waiting) == [
        ("events", "acme"), ("readings", "acme")]
    assert all("tolerance" in row["reason"] and Decimal(row["late_seconds"]) >= 399
               for row in waiting)

    assert report(gpumeter) == [("60", "3660", "3600", "0")]
    assert (gpumeter.quantity(), gpumeter.quantity(meter="input_tokens")) == (3660, 11)
    assert gpumeter.rows("overdue", "list") == []
    assert gpumeter.rows("findings", "list", "--kind", "books") == []
    run, = gpumeter.rows("reconciliations", "list")
    assert (run["overdue_batches"], run["repaired"], run["result"]) == ("2", "0", "late_data")
    assert ("60", "3660", "3600", "0") in gpumeter.columns(FIGURES, "reconciliations", "show",
                                                           run["id"])

    gpumeter.run("settings", "set", "late_tolerance_seconds", 600)
    gateway.send(event("c", time=now - 400, prompt_tokens=100))
    assert gpumeter.quantity(meter="input_tokens") == 111


@pytest.mark.parametrize("per_myriad, threshold, status", [
    (5, "0.1", 0), (-5, "0.1", 0), (10, "0.1", 0), (20, "0.1", 3), (-20, "0.1", 3),
    (5, "0.01", 3), (20, "none", 0)])
def test_all_drift_is_repaired_and_only_a_large_one_alerts(gpumeter, per_myriad, threshold, status):
    gpumeter.run("settings", "set", "drift_alert_percent", threshold)
    gpumeter.jobs(f"j,acme,H100,1,{START},{START + 10000}")
    gpumeter.sql("UPDATE usage_windows SET quantity = quantity + ?", per_myriad * 10**6)
    assert gpumeter.quantity() == 10000 + per_myriad
    assert report(gpumeter, status=status, sum="day") == [
        (str(10000 + per_myriad), "10000", "0", str(-per_myriad))]
    assert gpumeter.quantity() == 10000
    assert gpumeter.columns("before after", "audit", "list", "--code", "usage.repaired") == [
        (str(10000 + per_myriad), "10000")]
    assert gpumeter.columns("result", "reconciliations", "list") == [
        ("drifted" if status else "repaired",)]
    reviews = gpumeter.rows("findings", "list", "--kind", "books")
    assert len(reviews) == bool(status)
    for review in reviews:
        gpumeter.run("findings", "resolve", review["id"], "--as", "dismissed", "--reason", "a test")
    assert gpumeter.rows("findings", "list", "--kind", "books") == []
    assert report(gpumeter, "--from", "2026-01-05") == [("10000", "10000", "0", "0")]


@pytest.mark.parametrize("damage", [
    "DELETE FROM usage_windows", "DELETE FROM usage_sessions",
    "UPDATE usage_windows SET quantity = 2 * quantity WHERE width_ms = 300000",
    "UPDATE usage_windows SET tenant = 'bolt'", "UPDATE usage_windows SET sku = 'A100'"])
@pytest.mark.engine
def test_any_sum_is_repaired(gpumeter, damage):
    now = int(time.time()) - START
    gpumeter.tenants("tenant", "bolt")
    Agent(gpumeter).sees("acme", "s", now - 1000, now)
    views = [("usage", "--window", window) for window in ("5m", "day", "session")]
    before = [gpumeter.rows(*view) for view in views]
    gpumeter.sql(damage)
    assert [gpumeter.rows(*view) for view in views] != before
    gpumeter.run("reconcile", status=3)
    assert [gpumeter.rows(*view) for view in views] == before


@pytest.mark.engine
def test_a_bill_comes_from_the_recount_whatever_the_live_meter_says(gpumeter):
    gpumeter.prices("card_time,*,2")
    gpumeter.jobs(f"j,acme,H100,1,{START},{START + 10 * HOUR}")
    gpumeter.sql("UPDATE charges SET millicards = 3000")
    gpumeter.run("close", "2026-01", status=3)
    assert gpumeter.documents("total") == [("20.00",)]
    assert "rebuild" in gpumeter.run("findings", "list", "--kind", "books").stdout
    gpumeter.run("rebuild")
    assert gpumeter.sessions() == [("acme", "j", "36000")]
    gpumeter.run("reconcile", "--from", "2026-01-01")


@pytest.mark.engine
def test_damaged_evidence_repairs_and_bills_nothing(gpumeter):
    gpumeter.prices("card_time,*,2")
    gpumeter.jobs(f"j,acme,H100,1,{START},{START + HOUR}")
    gpumeter.sql("DELETE FROM evidence")
    assert "does not verify" in gpumeter.run("close", "2026-01", status=3).stderr
    assert gpumeter.quantity() == HOUR and gpumeter.documents() == []
    assert gpumeter.columns("result", "reconciliations", "list") == [("flawed",)]


@pytest.mark.engine
def test_a_report_gives_the_worth_of_its_differences_and_the_documents_that_it_issued(gpumeter):
    gpumeter.prices("card_time,*,2", "input_tokens,*,0.5")
    gpumeter.tenants("tenant,tax_rate", "acme,0.2")
    gpumeter.jobs(f"j,acme,H100,1,{START},{START + HOUR}")
    gpumeter.close("2026-01")
    Gateway(gpumeter).send(event("late", time=0, prompt_tokens=140 * 10**6))
    gpumeter.run("reconcile")
    gpumeter.run("reconcile")
    closing, late, idle = gpumeter.columns("id result documents billed", "reconciliations", "list")
    assert [run[1:] for run in (closing, late, idle)] == [
        ("agrees", "1", "2.40"), ("late_data", "1", "84.00"), ("agrees", "0", "0.00")]
    assert gpumeter.columns("kind total", "reconciliations", "documents", late[0]) == [
        ("debit_note", "84.00")]
    assert gpumeter.columns("sum amount", "reconciliations", "show", late[0], "--differences") == [
        ("total", ""), ("day", "70.00")]


def test_an_agent_that_is_cut_off_for_three_hours_over_a_months_end(blank, node):
    blank.run("init", "--simulated")
    blank.run("nodes", "add", *node.key())
    blank.overlook_silence()
    blank.tenants("tenant,tax_rate", "alice,0.2")
    blank.prices("card_time,*,2.49")
    node.clock[NOW] = node.clock[LIMIT] = (START + FEBRUARY - 5 * HOUR) * 1000
    for gpu in range(3):
        node.gpu(gpu)
        node.job(gpu, 500, "alice")
    server = blank.serve()
    node.start(server.url)
    node.run_until(FEBRUARY - 2 * HOUR)
    server.stop()
    node.run_until(FEBRUARY + HOUR)
    blank.run("close", "2026-01")
    blank.serve(server.port)
    node.run_until(FEBRUARY + 2 * HOUR)
    node.stop()
    assert "may correct an invoice" in blank.rows("overdue", "list")[0]["reason"]
    for _ in range(2):
        blank.run("reconcile")
    blank.run("close", "2026-02")

    # 15 GPU-hours in January are 37.35 and 7.47 of tax; 9 of them were in time.
    assert blank.documents("period kind subtotal tax corrects cause") == [
        ("2026-01", "invoice", "22.41", "4.48", "", ""),
        ("2026-01", "debit_note", "14.94", "2.99", "SIMULATED-INV-000001", "late_data"),
        ("2026-02", "invoice", "14.94", "2.99", "", "")]
    assert blank.rows("gaps", "list", "--to", "2026-02-01T02:00:00Z") == []
    blank.check_proof("SIMULATED-DN-000001")


@pytest.mark.engine
def test_reconciling_during_heavy_ingest_finds_no_drift_and_loses_nothing(gpumeter):
    server, now = gpumeter.serve(), int(time.time()) - START
    agents = [Agent(gpumeter, f"n{number}", server) for number in range(3)]
    gateway, done = Gateway(gpumeter, server), threading.Event()

    def flood(send):
        sent = 0
        while sent < 3000 and (sent < 100 or not done.is_set()):
            send(sent, now - 4000 * (sent % 2) - sent // 20)  # Every other one is overdue.
            sent += 1
        return sent

    def send_hold(agent, number, at):
        agent.sees(f"t{number % 7}", f"{agent.node}/{number}", at, at + 1, f"{agent.node}-{number}")

    def send_events(number, at):
        gateway.send(*(event(f"{number}/{n}", f"t{n}", time=at, prompt_tokens=1) for n in range(5)))

    with ThreadPoolExecutor() as pool:
        floods = [pool.submit(flood, send)
                  for send in [send_events, *(partial(send_hold, agent) for agent in agents)]]
        try:
            for _ in range(8):
                pair = [subprocess.Popen(gpumeter.command("reconcile"), env=ENVIRONMENT,
                                         stdout=subprocess.DEVNULL) for _ in range(2)]
                assert [process.wait() for process in pair] == [0, 0]
        finally:
            done.set()
    events, *holds = (each.result() for each in floods)
    gpumeter.run("reconcile")
    runs = gpumeter.rows("reconciliations", "list")
    assert {(run["repaired"], run["alerts"]) for run in runs} == {("0", "0")}
    assert sum(run["overdue_batches"] != "0" for run in runs) > 2
    assert gpumeter.quantity() == sum(holds)
    assert gpumeter.quantity(meter="input_tokens") == 5 * events


PRICES = dict(card_time=Decimal("2.49") / HOUR, memory=Decimal("0.11") / HOUR,
              input_tokens=Decimal("0.27") / 10**6)


def invent(chance):
    """Stretches of agents' holds and of jobs, and requests, all around the end of January."""
    def stretches():
        cuts = sorted(chance.sample(range(FEBRUARY - 4 * HOUR, FEBRUARY + 4 * HOUR), 5))
        return [(chance.choice("ab"), *pair) for pair in zip(cuts, cuts[1:])]
    return ({f"GPU-{gpu}": stretches() for gpu in range(2)},
            [("c", start, end, chance.randint(1, 8)) for _, start, end in stretches()],
            [(chance.choice("abc"), chance.randrange(FEBRUARY - HOUR, FEBRUARY + HOUR),
              chance.randrange(10**8)) for _ in range(20)])


def orderly_usage(holds, jobs, requests):
    used = Counter()
    timed = [(owner, start, end, meter, 1) for each in holds.values() for owner, start, end in each
             for meter in ("card_time", "memory")]
    for owner, start, end, meter, rate in timed + [(*job[:3], "card_time", job[3]) for job in jobs]:
        used[owner, "2026-01", meter] += rate * max(0, min(end, FEBRUARY) - start)
        used[owner, "2026-02", meter] += rate * max(0, end - max(start, FEBRUARY))
    for owner, at, tokens in requests:
        used[owner, "2026-01" if at < FEBRUARY else "2026-02", "input_tokens"] += tokens
    return +used


def orderly_totals(used):
    def cents(amount):
        return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
    subtotals = Counter()
    for (tenant, period, meter), quantity in used.items():
        subtotals[tenant, period] += cents(round(quantity * PRICES[meter], 15))
    return {key: amount + cents(amount * Decimal("0.19")) for key, amount in subtotals.items()}


def pieces(chance, items):
    items = chance.sample(items, len(items))
    cuts = [0, *sorted(chance.sample(range(1, len(items)), 2)), len(items)]
    return [items[start:end] for start, end in zip(cuts, cuts[1:])]


@pytest.mark.parametrize("seed", seeds(10))
def test_evidence_shuffled_delayed_repeated_and_split_gives_the_orderly_bill(gpumeter, seed):
    chance = random.Random(seed)
    holds, jobs, requests = story = invent(chance)
    gpumeter.tenants("tenant,tax_rate", "a,0.19", "b,0.19", "c,0.19")
    gpumeter.prices("card_time,*,2.49", "memory,*,0.11", "input_tokens,*,0.27")
    agent = Agent(gpumeter)
    gateway = Gateway(gpumeter, agent.server)

    cuts = [FEBRUARY - 4 * HOUR]
    while cuts[-1] < FEBRUARY + 4 * HOUR:
        cuts.append(cuts[-1] + chance.randint(1, HOUR))
    chores = []
    for first, last in zip(cuts, cuts[1:]):
        seen = sorted((owner, f"{device}@{start}", device, (START + max(start, first)) * 1000,
                       (START + min(end, last)) * 1000) for device in holds
                      for owner, start, end in holds[device] if start < last and first < end)
        chores.append(partial(agent.send, agent.sign(
            [record for each in seen
             for record in (allocation(*each), sample(each[0], *each[3:], memory_mib=1024))],
            covers=((START + first) * 1000, (START + last) * 1000))))
    for _ in range(2):
        chores += [partial(gpumeter.jobs, *rows) for rows in pieces(chance, [
            f"{start},{owner},H100,{gpus},{START + start},{START + end}"
            for owner, start, end, gpus in jobs])]
        chores += [partial(gateway.send, *events) for events in pieces(chance, [
            event(str(number), owner, time=at, prompt_tokens=tokens)
            for number, (owner, at, tokens) in enumerate(requests)])]
    chores += chance.sample(chores, 8) + [partial(gpumeter.run, "reconcile")] * 3
    chores += [partial(gpumeter.run, "close", period) for period in ("2026-01", "2026-02")]
    chores += [partial(gpumeter.run, "settings", "set", "late_tolerance_seconds", seconds)
               for seconds in (300, 10**9)]
    for chore in chance.sample(chores, len(chores)):
        chore()
    gpumeter.run("settings", "set", "late_tolerance_seconds", 300)
    for command in ["reconcile"], ["close", "2026-01"], ["close", "2026-02"]:
        gpumeter.run(*command)

    expected, used, billed = orderly_usage(*story), Counter(), Counter()
    for row in gpumeter.rows("usage", "--window", "month"):
        used[row["tenant"], row["start"][:7], row["meter"]] += Decimal(row["quantity"])
    for number, tenant, period, total in gpumeter.documents("number tenant period total"):
        billed[tenant, period] += Decimal(total)
        gpumeter.check_proof(number)
    assert (used, billed) == (expected, orderly_totals(expected))
    assert {run["repaired"] for run in gpumeter.rows("reconciliations", "list")} == {"0"}
