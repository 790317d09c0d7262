"""Cores, RAM and storage."""

import json
import time
from decimal import Decimal

import pytest

import proof_format
from pdfs import pdf_text
from product import NEVER_LATE, capture
from senders import HOUR, START, Agent

JOBS = "id,tenant,gpu_model,gpus,start,end,cpus,ram_gib,storage_gib\n"
TEN_HOURS = f"{START},{START + 10 * HOUR}"
PRICES = "card_time,*,1", "cpu_time,*,0.02", "ram,*,0.005"


def jobs(gpumeter, *lines, flags=(), status=0):
    return gpumeter.run("import", "jobs", "-", *flags, stdin=JOBS + "\n".join(lines),
                        status=status).stderr


def prices_per(gpumeter, *lines, status=0):
    return gpumeter.run("prices", "load", "-", stdin="meter,sku,price,per\n" + "\n".join(lines),
                        status=status).stderr


def hours(gpumeter):
    return {meter: Decimal(quantity) / HOUR
            for meter, quantity in gpumeter.columns("meter quantity", "usage")}


@pytest.mark.engine
def test_cpu_and_ram(gpumeter):
    jobs(gpumeter, f"j,acme,H100,4,{TEN_HOURS},32,256,100")
    assert hours(gpumeter) == {"card_time": 40}
    gpumeter.prices(*PRICES)
    assert hours(gpumeter) == {"card_time": 40, "cpu_time": 320, "ram": 2560}
    gpumeter.run("settings", "set", "issuer_name", "Cloud")
    gpumeter.close("2026-01")  # 320 core-hours would be past the daily limit, were they GPUs.
    ((number, total),) = gpumeter.documents("number total")
    assert total == "59.20"
    assert gpumeter.columns("ServiceName PricingUnit BilledCost", "export", "focus") == [
        ("GPU", "GPU-Hours", "40.00"), ("CPU", "Core-Hours", "6.40"), ("RAM", "GiB-Hours", "12.80")]
    (lease,) = proof_format.records(proof_format.read(
        gpumeter.run("invoices", "proof", number).stdout))
    assert (lease["cpu_steps"], lease["ram_steps"]) == (32000, 256 * 25600)

    gpumeter.prices("storage,*,1,2026-02-01")  # It neither bills January nor holds it.
    for said in "1 changed", "1 already known":
        assert said in jobs(gpumeter, f"j,acme,H100,0,{TEN_HOURS},32,256,100", flags=["--amend"])
    assert hours(gpumeter) == {}
    gpumeter.run("changes", "undo", gpumeter.rows("changes", "list")[-1]["id"], "--reason", "slip")
    gpumeter.run("reconcile")
    assert gpumeter.documents() == [("invoice", "59.20")]


def test_the_first_price_of_a_meter_explains_its_correction(gpumeter):
    jobs(gpumeter, f"j,acme,H100,4,{TEN_HOURS},32,256,100")
    gpumeter.prices("card_time,*,1")
    gpumeter.close("2026-01")
    gpumeter.prices("cpu_time,*,0.02")
    gpumeter.run("reconcile")
    assert gpumeter.documents("status total cause")[1] == ("issued", "6.40", "price")


@pytest.mark.engine
def test_a_stopped_instances_disk(gpumeter):
    gpumeter.tenants("tenant,prepaid,language", "acme,yes,zh")
    gpumeter.run("wallets", "top-up", "acme", "--amount", 10000, "--id", "first")
    prices_per(gpumeter, "storage,*,0.10,month")
    listed = gpumeter.run("prices", "list", "--format", "csv").stdout
    assert "GiB-month" in listed
    assert "1 already known" in gpumeter.run("prices", "load", "-", stdin=listed).stderr
    for name, gib in ("disk-1", 400), ("disk-2", 100):
        gpumeter.run("leases", "open", name, "--tenant", "acme", "--storage-gib", gib,
                     "--start", "2026-04-01")
    gpumeter.close("2026-04")
    ((number, total),) = gpumeter.documents("number total")
    assert total == "49.32"  # 500 x 720 / 730 x 0.10
    assert gpumeter.columns("name total", "invoices", "statement", number) == [
        ("disk-1", "39.45"), ("disk-2", "9.87")]  # 39.452 and 9.863
    assert "GiB·月" in pdf_text(gpumeter, number)
    (wallet,) = gpumeter.rows("wallets", "list")
    assert abs(Decimal(wallet["burn_per_hour"]) - Decimal(50) / 730) <= Decimal("0.01")
    spent = Decimal(time.time() - 1775001600) / HOUR * 50 / 730
    assert abs(10000 - spent - Decimal(wallet["balance"])) < 1


def test_a_job_with_no_gpu_hides_no_allocation(blank):
    blank.run("init", *NEVER_LATE)
    blank.prices(*PRICES)
    agent = Agent(blank)
    said = blank.sacct(f"c|7|7|lab|COMPLETED|{START}|{START + HOUR}|3600|cpu=8,mem=1.50G,node=1",
                       f"c|8|8|lab|COMPLETED|{START}|{START - HOUR}|3600|cpu=8").stderr
    assert "1 new" in said and "is before the start" in said and "it is left out" in said
    blank.run("leases", "open", "volume", "--tenant", "lab", "--storage-gib", 9, "--start", START)
    agent.sees("lab", "c/7", 0, HOUR, job="7", cluster="c")
    agent.sees("lab", "container", 0, HOUR, device="GPU-1", lease="volume")
    assert hours(blank) == {"card_time": 2, "cpu_time": 8, "ram": Decimal("1.5"), "memory": 2}
    assert blank.rows("mismatches", "list") == []


def test_a_known_job_gains_resources_only_by_an_amendment(gpumeter):
    gpumeter.prices(*PRICES)
    gpumeter.jobs(f"j,acme,H100,1,{TEN_HOURS}")
    assert "1 already known" in jobs(gpumeter, f"j,acme,H100,1,{TEN_HOURS},many,,")
    assert 'cpus: "many"' in jobs(gpumeter, f"k,acme,H100,1,{TEN_HOURS},many,,", status=1)
    row = f"j,acme,H100,1,{TEN_HOURS},2,0.01,"
    assert "Give --amend to add them" in jobs(gpumeter, row)
    assert hours(gpumeter) == {"card_time": 10}
    jobs(gpumeter, row, flags=["--amend"])
    assert "2 cores" in jobs(gpumeter, f"j,acme,H100,1,{TEN_HOURS},3,,", status=1)
    gpumeter.jobs(f"j,acme,H100,2,{TEN_HOURS}", flags=["--amend"])
    assert hours(gpumeter) == {"card_time": 20, "cpu_time": 20, "ram": Decimal("0.1")}
    assert "give its GPUs again" in gpumeter.run(
        "leases", "open", "j", "--tenant", "acme", "--cpus", 4, "--amend", status=1).stderr


def test_captured_jobs_are_billed_as_sacct_says(gpumeter):
    rows = [line.split("|") for line in capture("slurm/sonar-2024.sacct").read_text().splitlines()]
    runs = {row[0]: (int(row[12]), dict(item.split("=") for item in row[29].split(",")))
            for row in rows if "." not in row[0] and row[29]}
    gpumeter.prices(*PRICES)
    gpumeter.sacct(*("|".join(["c", *(row[at] for at in (0, 1, 3, 4, 5, 6, 12, 29))])
                     for row in rows))
    assert gpumeter.quantity(meter="cpu_time") == sum(
        seconds * int(tres["cpu"]) for seconds, tres in runs.values())
    assert gpumeter.quantity(meter="ram") == sum(
        seconds * Decimal(tres["mem"][:-1]) / {"M": 1024, "G": 1}[tres["mem"][-1]]
        for seconds, tres in runs.values())


def test_json_gives_memory_in_mib(gpumeter):
    gpumeter.prices(*PRICES)
    allocated = [dict(type="cpu", name="", count=4), dict(type="mem", name="", count=3072),
                 dict(type="gres", name="gpu:a", count=1), dict(type="gres", name="gpu:b", count=1)]
    gpumeter.run("import", "sacct", "-", stdin=json.dumps({"jobs": [dict(
        job_id=1, account="lab", tres=dict(allocated=allocated),
        time=dict(start=START, end=START + HOUR, elapsed=HOUR))]}))
    assert [gpumeter.quantity(meter=meter) / HOUR for meter in ("card_time", "cpu_time", "ram")] \
        == [2, 4, 3]


def test_a_stores_own_meter_keeps_the_name(gpumeter):
    gpumeter.run("meters", "add", "storage", "--event-type", "disk", "--value-field", "gb",
                 "--unit", "GB")
    assert "per GB" in prices_per(gpumeter, "storage,*,1,month", status=1)
    gpumeter.prices("storage,*,1")
    jobs(gpumeter, f"disk,acme,,0,{TEN_HOURS},,,500")
    gpumeter.close("2026-01")
    assert gpumeter.rows("usage") == gpumeter.documents() == []


@pytest.mark.engine
def test_resources_with_no_price_raise_no_finding_and_do_not_stop_retention(gpumeter):
    jobs(gpumeter, f"j,acme,,0,{TEN_HOURS},5000,,")
    gpumeter.run("detect")
    gpumeter.close("2026-01")
    assert gpumeter.rows("findings", "list") == gpumeter.documents() == []
    gpumeter.run("settings", "set", "evidence_months", 1)
    assert "2026-01 is kept" not in gpumeter.run("expire").stderr
    assert gpumeter.sql("SELECT 1 FROM evidence WHERE kind = 7")


def test_a_gpu_model_needs_a_count(gpumeter):
    lease = "leases", "open", "t2", "--tenant", "bolt", "--cpus", 8, "--gpu-model", "H100"
    assert "give their number with --gpus" in gpumeter.run(*lease, status=2).stderr
    assert gpumeter.rows("leases", "list") == []
    assert gpumeter.columns("gpus cpus", *lease, "--gpus", 2) == [("2", "8")]
