"""gpumeter import sacct."""

from datetime import datetime

import pytest

from product import capture

START = 1767607200  # 2026-01-05T10:00Z
SONAR = {1: "JobID", 2: "JobIDRaw", 3: "User", 4: "Account", 5: "State", 6: "Start", 7: "End",
         13: "ElapsedRaw", 23: "Submit", 24: "Suspended", 28: "NodeList", 30: "AllocTRES",
         32: "JobName"}


def job(job_id, resources="gres/gpu=1", start=0, elapsed=100, state="COMPLETED", end=0, raw=0):
    end = end or ("Unknown" if state == "RUNNING" else START + start + elapsed)
    return f"c|{job_id}|{raw or job_id}|lab|{state}|{START + start}|{end}|{elapsed}|{resources}"


def test_steps_are_not_jobs(gpumeter):
    path = capture("slurm/sonar-2024.sacct")
    assert "--columns" in gpumeter.run("import", "sacct", path, status=1).stderr
    columns = ",".join(SONAR.get(place, f"other{place}") for place in range(1, 33))
    done = gpumeter.run("import", "sacct", path, "--columns", columns.rsplit(",", 2)[0], status=1)
    assert "--columns must" in done.stderr
    for _ in range(2):
        gpumeter.run("import", "sacct", path, "--columns", columns)
        assert gpumeter.quantity() == 3007


def test_rows_with_line_breaks_and_a_separator_of_two_characters(gpumeter):
    gpumeter.run("import", "sacct", capture("slurm/gcm-multiline.sacct"))
    assert gpumeter.quantity() == 1024 * 79396 + 256 * 87356


def test_output_with_no_resources_is_refused_by_name(gpumeter):
    done = gpumeter.run("import", "sacct", capture("slurm/gcm-states.sacct"), status=1)
    assert "AllocTRES" in done.stderr


def test_captured_arrays_steps_and_requeues_once_they_have_resources(gpumeter):
    header, *rows = capture("slurm/gcm-states.sacct").read_text().splitlines()
    gpumeter.run("import", "sacct", "-", stdin="\n".join(
        [header + "|Account|AllocTRES", *(row + "|lab|gres/gpu=1" for row in rows)]))
    runs = {(job_id, start): datetime.fromisoformat(end) - datetime.fromisoformat(start)
            for job_id, _, start, end in (row.split("|") for row in rows) if "." not in job_id}
    assert len(gpumeter.rows("leases", "list")) == len(runs) > 100
    assert gpumeter.quantity() == sum(length.total_seconds() for length in runs.values())


@pytest.mark.parametrize("resources, used", [
    ("cpu=4,gres/gpu:a100=1,gres/gpu=1", [("a100", "100")]),
    ("gres/gpu:a100=2,gres/gpu:v100=1", [("a100", "200"), ("v100", "100")]),
    ("gres/gpu=3,gres/gpu:a100=2", [("a100", "200"), ("gpu", "100")]),
    ("gres/gpu:a100_3g.20gb=1,gres/gpu=1", [("a100-3g.20gb", "100")]),
    ("gres/gpu:nvidia_h100_80gb_hbm3=8", [("h100", "800")]),
    ("CPU=4, GRES/GPU=2", [("gpu", "200")]),
    ("gres/gpumem=40G,gres/gpuutil=90", []),
])
def test_typed_and_untyped_gpus(gpumeter, resources, used):
    gpumeter.sacct(job(1, resources))
    assert gpumeter.columns("sku quantity", "usage") == used


def test_arrays_requeues_suspension_and_jobs_that_never_ran(gpumeter):
    gpumeter.sacct(job("5_0", raw=6), job("5_1", raw=5), job("5_1.batch"), job("9+1", raw=10),
                   job(7, state="REQUEUED"), job(7, start=500, elapsed=200),
                   job(8, end=START + 5000),
                   "c|5_[2-9]|5|lab|PENDING|Unknown|Unknown|0|",
                   f"c|11|11|lab|CANCELLED by 1|None|{START}|0|gres/gpu=1")
    assert gpumeter.sessions() == [("lab", f"c/{name}@{START + start}", seconds) for name, start,
                                   seconds in [("5_0", 0, "100"), ("5_1", 0, "100"), (7, 0, "100"),
                                               (7, 500, "200"), (8, 0, "100"), ("9+1", 0, "100")]]


def test_sacct_as_people_run_it(gpumeter):
    done = gpumeter.run("import", "sacct", "-", "--timezone", "Asia/Shanghai", stdin=(
        "JobID|JobName|Account|Start|Elapsed|AllocTRES|\n"
        '1|say "hi|lab|2026-01-05T18:00:00|1-02:03:04|gres/gpu=1|\n'))
    assert gpumeter.columns("start end", "leases", "list") == [
        ("2026-01-05T10:00:00Z", "2026-01-06T12:03:04Z")]
    assert "free text" in done.stderr and "free text" not in gpumeter.sacct(job(2)).stderr


def test_a_job_that_changes_needs_amend(gpumeter):
    gpumeter.sacct(job(1))
    assert "--amend" in gpumeter.sacct(job(1, elapsed=50), status=1).stderr
    gpumeter.sacct(job(1, elapsed=50), flags=["--amend"])
    assert gpumeter.quantity() == 50


def test_one_alias_table_serves_every_source(gpumeter):
    gpumeter.sacct(job(1, "gres/gpu:ampere=1"))
    gpumeter.jobs(f"j,lab,NVIDIA A100-SXM4-80GB,1,{START},{START + 10}")
    gpumeter.run("aliases", "load", "-", stdin="Model;SKU\nAMPERE;A100")
    assert gpumeter.columns("sku quantity", "usage") == [("A100", "110")]
    gpumeter.run("aliases", "load", "-", stdin="model,sku\nampere,")
    assert gpumeter.columns("sku quantity", "usage") == [("A100", "10"), ("ampere", "100")]


@pytest.mark.engine
def test_shares_are_fractions_and_a_gres_of_unknown_size_raises_a_finding(gpumeter):
    rows = (job(1, "gres/shard:l40s=4,gres/shard=4", elapsed=7200), job(2, "gres/mps=50"),
            job(3, "gres/npu:910b=2,gres/npu=2"), job(4, "cpu=2"))
    for _ in range(2):
        assert "--gres-per-gpu shard=N" in gpumeter.sacct(*rows, status=3).stderr
    assert gpumeter.columns("code", "findings", "list") == [("review.gres",)]
    gpumeter.sacct(*rows, flags=["--gres-per-gpu", "shard=16"])
    assert "0 new, 4 already known" in gpumeter.sacct(*rows).stderr
    assert gpumeter.columns("sku quantity", "usage") == [
        ("910b", "200"), ("gpu", "50"), ("l40s", "1800")]


@pytest.mark.engine
def test_a_gres_of_unknown_size_beside_a_gpu_raises_the_finding_too(gpumeter):
    row = job(1, "gres/gpu=1,gres/xpu=2")
    gpumeter.sacct(row, flags=["--gres-per-gpu", "xpu=0"])
    assert gpumeter.rows("findings", "list") == []
    assert "1 already known" in gpumeter.sacct(row).stderr
    assert gpumeter.columns("code", "findings", "list") == [("review.gres",)]


def test_close_names_the_jobs_that_its_month_lacks(gpumeter):
    said = gpumeter.sacct(job(1, "gres/shard=1"), job(2, "gres/mps=50"), status=3,
                          flags=["--gres-per-gpu", "shards=4,mps=100"]).stderr
    assert 'names "shards"' in said and 'names "mps"' not in said
    gpumeter.prices("card_time,*,1")
    assert "gres/shard" not in gpumeter.run("close", "2025-12").stderr
    assert "finding 1 is open: Slurm jobs of 2026-01" in gpumeter.run("close", "2026-01").stderr


def test_a_job_across_the_autumn_change_is_told_to_give_its_zone(gpumeter):
    row = "c|1|1|lab|COMPLETED|2025-10-26T02:45:00|2025-10-26T02:15:00|1800|gres/gpu=1"
    assert "--timezone" in gpumeter.sacct(row, status=1).stderr
    gpumeter.sacct(row, flags=["--timezone", "Europe/Berlin"])
    assert gpumeter.quantity() == 1800


def test_a_cluster_that_records_no_gpus_is_told_how_to(gpumeter):
    assert "AccountingStorageTRES" in gpumeter.sacct(job(1, "cpu=8,mem=1G")).stderr
    assert "AccountingStorageTRES" not in gpumeter.sacct(job(1, "cpu=8"), job(2)).stderr


def test_a_row_that_is_cut_short_is_taken_only_as_a_repeat(gpumeter):
    assert "cut it short" in gpumeter.sacct(job(1, "gres/gpu=1,me+"), status=1).stderr
    gpumeter.sacct(job(1))
    assert "1 already known" in gpumeter.sacct(job(1, "gres/gpu=1,me+")).stderr


@pytest.mark.engine
def test_a_job_that_is_imported_in_two_time_zones_is_billed_once(gpumeter):
    rows = ["c|1|1|lab|COMPLETED|2026-01-05T18:00:00|2026-01-05T20:00:00|7200|gres/gpu=1",
            "c|2|2|lab|COMPLETED|2026-01-05T18:00:00|2026-01-06T04:00:00|36000|gres/gpu=1"]
    zone = "--timezone", "Asia/Shanghai"
    gpumeter.sacct(*rows)
    assert "another time zone" in gpumeter.sacct(rows[0], flags=zone, status=1).stderr
    assert "0 new, 0 already known, 2 changed" in gpumeter.sacct(
        *rows, flags=[*zone, "--amend"]).stderr
    assert "2 already known" in gpumeter.sacct(job(1, elapsed=7200), job(2, elapsed=36000)).stderr
    assert gpumeter.columns("start", "leases", "list") == [("2026-01-05T10:00:00Z",)] * 2
    assert gpumeter.quantity() == 12 * 3600
    gpumeter.run("changes", "undo", gpumeter.rows("changes", "list")[-1]["id"], "--reason", "UTC")
    assert gpumeter.columns("start", "leases", "list") == [("2026-01-05T18:00:00Z",)] * 2


def test_hourly_runs_of_one_job_are_all_billed(gpumeter):
    for hour in range(2):
        gpumeter.sacct(job(1, start=hour * 3600))
    assert gpumeter.quantity() == 200


def test_a_job_that_starts_in_the_repeated_hour_is_billed_once(gpumeter):
    row = "c|1|1|lab|{}|2025-10-26T02:30:00|{}|{}|gres/gpu=1"
    zone = "--timezone", "Europe/Berlin"
    assert "an hour off" in gpumeter.sacct(row.format("RUNNING", "Unknown", 60), flags=zone).stderr
    for _ in range(2):
        gpumeter.sacct(row.format("COMPLETED", "2025-10-26T03:10:00", 2400), flags=zone)
    assert gpumeter.quantity() == 2400
