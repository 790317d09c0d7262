"""Labels on jobs, leases, events and tenants, and usage grouped by them."""

import json

import pytest

from product import SACCT, add_up
from senders import HOUR, START, Gateway, event

JOBS = "id,tenant,gpu_model,gpus,start,end"
TOKENS = "id,tenant,model,time,input_tokens,output_tokens"
DAY = "2026-01-05T"


def load(gpumeter, kind, *lines, flags=(), status=0):
    return gpumeter.run("import", kind, "-", *flags, stdin="\n".join(lines), status=status).stderr


def grouped(gpumeter, names, *flags, meter="card_time"):
    rows = gpumeter.rows("usage", "--by", names, *flags)
    return [(*(row[name] for name in names.split(",")), int(row["quantity"]))
            for row in rows if row["meter"] == meter]


def leases(gpumeter):
    return dict(gpumeter.columns("id labels", "leases", "list"))


def undo_last(gpumeter):
    last = [id for id, undone in gpumeter.columns("id undone", "changes", "list") if not undone][-1]
    gpumeter.run("changes", "undo", last, "--reason", "a mistake")


@pytest.mark.engine
def test_users_in_an_account_and_every_grouping_adds_up(gpumeter):
    gpumeter.prices("card_time,*,2")
    gpumeter.tenants("tenant,Label.Cost Centre,project", "lab,7,shared")
    load(gpumeter, "jobs", JOBS + ",User,项目", f"1,lab,H100,1,{DAY}10:00Z,{DAY}13:00Z,alice,",
         f'2,lab,H100,1,{DAY}10:02Z,{DAY}15:02Z,bob,"a, 50%"')
    assert grouped(gpumeter, "user") == [("alice", 3 * HOUR), ("bob", 5 * HOUR)]
    assert grouped(gpumeter, "project,cost_centre,none") == [("a, 50%", "7", "", 5 * HOUR),
                                                             ("shared", "7", "", 3 * HOUR)]
    assert grouped(gpumeter, "user", "--label", "project=a, 50%") == [("bob", 5 * HOUR)]
    assert grouped(gpumeter, "user", "--label", "user=") == []
    for window in "5m", "hour", "day", "month", "session":
        rows = gpumeter.rows("usage", "--by", "user", "--window", window)
        assert add_up(rows, "quantity") == 8 * HOUR
    server, token, paged, after = gpumeter.serve(), gpumeter.credential("admin"), [], ""
    while after is not None:
        path = f"/api/v1/usage?by=user&window=hour&limit=3{after}"
        page = server.request("GET", path, token).json
        paged += [(row["start"][11:13], row["user"]) for row in page["data"]]
        after = page.get("next") and "&after=" + page["next"]
    assert paged == sorted([(str(hour), "alice") for hour in range(10, 13)]
                           + [(str(hour), "bob") for hour in range(10, 16)])
    assert "label.sku" in gpumeter.run("usage", "--by", "sku", status=2).stderr
    gpumeter.close("2026-01")
    assert gpumeter.columns("quantity amount", "invoices", "show", "--tenant", "lab", "--period",
                            "2026-01") == [(str(8 * HOUR), "16.00")]

    opening = dict(id="r", tenant="lab", gpus=1, start="2026-02-01", label=["user=al", "team=x"])
    opened = server.request("POST", "/api/v1/leases", token, json.dumps(opening),
                            {"Content-Type": "application/json"})
    assert opened.json["data"][0]["labels"] == "team=x,user=al"
    again = "leases", "open", "r", "--tenant", "lab", "--gpus", 1
    gpumeter.run(*again)
    assert "--amend" in gpumeter.run(*again, "--label", "user=bo", status=1).stderr
    gpumeter.run("leases", "close", "r", "--end", "2026-02-02", "--label", "state=NODE_FAIL")
    gpumeter.run(*again, "--label", "user=bo", "--label", "team=", "--amend")
    assert leases(gpumeter)["r"] == "state=NODE_FAIL,user=bo"
    assert gpumeter.quantity("--label", "user=bo") == 24 * HOUR
    too_many = [word for number in range(33) for word in ("--label", f"n{number}=x")]
    assert "limit of 32 labels" in gpumeter.run(*again, *too_many, status=2).stderr


@pytest.mark.engine
def test_known_rows_take_labels_only_by_an_amendment_which_can_be_undone(gpumeter):
    job, request = f"1,lab,H100,1,{DAY}10:00Z,{DAY}11:00Z", f"r,lab,llama,{DAY}10:00Z,100,0"
    load(gpumeter, "jobs", JOBS, job)
    load(gpumeter, "tokens", TOKENS, request)
    load(gpumeter, "events", json.dumps(event("e", "lab", time=0, input_tokens=5)))
    files = dict(jobs=(JOBS + ",user", job + ",alice"),
                 tokens=(TOKENS + ",user", request + ",alice", f"s,lab,llama,{DAY}11:00Z,20,0,bo"),
                 events=[json.dumps(event("e", "lab", input_tokens=5, labels=dict(user="cy")))])

    def users():
        return grouped(gpumeter, "user") + grouped(gpumeter, "user", meter="input_tokens")
    assert "1 already known" in load(gpumeter, "tokens", *files["tokens"][:2])
    assert "1 already known" in load(gpumeter, "events", *files["events"])
    assert "Give --amend" in load(gpumeter, "jobs", *files["jobs"])
    assert users() == [("", HOUR), ("", 105)]
    for kind, lines in files.items():
        load(gpumeter, kind, *lines, flags=["--amend"])
    amended = [("alice", HOUR), ("alice", 100), ("bo", 20), ("cy", 5)]
    assert users() == amended
    gpumeter.run("rebuild")
    assert "2 already known." in load(gpumeter, "tokens", *files["tokens"], flags=["--amend"])
    assert (users(), gpumeter.quantity(meter="input_tokens")) == (amended, 125)
    assert gpumeter.columns("id labels", "events", "list", "--label", "user=cy") == [
        ("e", "user=cy")]
    for _ in files:
        undo_last(gpumeter)
    assert (users(), gpumeter.quantity(meter="input_tokens")) == ([("", HOUR), ("", 105)], 105)
    assert "1 new, 1 already known" in load(gpumeter, "tokens", *files["tokens"])


def test_what_cannot_be_a_label_loses_no_usage(gpumeter):
    job, long = f"1,lab,H100,1,{DAY}10:00Z,{DAY}11:00Z", "x" * 256
    assert "255 bytes" in load(gpumeter, "jobs", JOBS + ",label.a", f"{job},{long}", status=1)
    assert "were left out" in load(gpumeter, "jobs", JOBS + ",user,project", f"{job},{long},p")
    assert "1 already known" in load(gpumeter, "jobs", JOBS + ",label.a", f"{job},{long}")
    assert leases(gpumeter) == {"1": "project=p"}
    Gateway(gpumeter).send(
        event("a", input_tokens=1, api_key="k", labels={"Tier": "batch", "n": 7, "bad": long}),
        event("b", input_tokens=2, labels=["cat", "dog"]))
    assert gpumeter.columns("id labels", "events", "list") == [("a", "api_key=k,n=7,tier=batch"),
                                                               ("b", "")]
    assert "limit of 255 bytes" in gpumeter.run("findings", "list").stdout


def test_a_slurm_job_has_its_last_state(gpumeter):
    def run(job, state, end, elapsed, *flags):
        load(gpumeter, "sacct", SACCT.strip() + "|User|Partition|QOS",
             f"c|{job}|{job}|lab|{state}|{START}|{end}|{elapsed}|gres/gpu=1|al|gpu|high",
             flags=flags)
        return leases(gpumeter)[f"c/{job}@{START}"].removeprefix("partition=gpu,qos=high,")
    assert run(1, "RUNNING", "Unknown", 60) == "state=RUNNING,user=al"
    assert run(1, "CANCELLED by 123", START + 90, 90) == "state=CANCELLED,user=al"
    assert run(1, "RUNNING", "Unknown", 60, "--amend") == "state=CANCELLED,user=al"
    assert run(2, "OUT_OF_ME+", START + 90, 90) == "state=OUT_OF_MEMORY,user=al"
    load(gpumeter, "sacct", json.dumps(dict(jobs=[dict(
        job_id=3, cluster="c", account="lab", user="bo", partition="p", qos="low",
        state=dict(current=["NODE_FAIL"]), time=dict(start=START, end=START + 5, elapsed=5),
        tres=dict(allocated=[dict(type="gres", name="gpu", count=1)]))])))
    assert leases(gpumeter)[f"c/3@{START}"] == "partition=p,qos=low,state=NODE_FAIL,user=bo"


def test_a_jobs_file_has_slurms_labels_and_is_told_how_to_keep_other_columns(gpumeter):
    def imported(header, row, *flags):
        return gpumeter.run("import", "jobs", "-", *flags, stdin="id,tenant,gpu_model,gpus,start,"
                            f"end{header}\n{row}").stderr
    slurm, done = ",QOS,Partition,State", "1,lab,H100,1,2026-01-05,2026-01-06"
    imported("", done)
    assert "1 already known" in imported(slurm, done + ",high,gpu,CANCELLED by 12")
    imported(slurm, done + ",high,gpu,CANCELLED by 12", "--amend")
    imported(slurm, "2,lab,H100,1,2026-01-05,,low,gpu,RUNNING")
    imported(slurm, "2,lab,H100,1,2026-01-05,2026-01-06,low,gpu,node_fail")
    assert gpumeter.columns("labels", "leases", "list") == [
        ("partition=gpu,qos=high,state=CANCELLED",), ("partition=gpu,qos=low,state=NODE_FAIL",)]
    assert "`ram_gib`" in imported(",RAM (GB)", done + ",64")
    said = imported(",Program", done + ",arts")
    assert "`label.NAME`" in said and "`ram_gib`" not in said
    assert "`label.NAME`" in gpumeter.tenants("tenant,Department", "lab,arts").stderr
