"""Utilisation, idle cost and margin. Every expected figure is worked out by hand."""

from decimal import Decimal

import pytest

from batch_format import allocation, sample
from product import JOBS, NEVER_LATE
from senders import HOUR, START, Agent, rfc3339

JANUARY = "--period", "2026-01"
MIG = "NVIDIA A100-SXM4-40GB MIG 3g.20gb"


def at(hours):
    return rfc3339(START + hours * HOUR)


def report(gpumeter, name, columns, *flags):
    """Each row as text, with GPU time in hours and ? for what is unknown."""
    def shown(column, cell):
        is_time = column in ("available", "unreported", "sold", "measured", "busy", "idle")
        return f"{(Decimal(cell) / HOUR).normalize():f}" if cell and is_time else cell or "?"
    return [" ".join(shown(column, row[column]) for column in columns.split())
            for row in gpumeter.rows("reports", name, *JANUARY, *flags)]


@pytest.fixture
def site(blank):
    """n1 has two H100 and reports for hours 0 to 2 and 3 to 4. n2 has one H100 and an A100, and
    reports for hours 0 to 7."""
    def send(agent, hours, *uses):
        for hour in range(*hours):
            span = [(START + edge * HOUR) * 1000 for edge in (hour, hour + 1)]
            agent.send(agent.sign([
                record for owner, session, device, busy, facts in uses
                for record in (allocation(owner, session, device, *span, **facts),
                               sample(owner, *span, 1, busy=busy))]))

    blank.run("init", *NEVER_LATE)
    blank.prices("card_time,*,2", "output_tokens,*,1")
    one = Agent(blank, "n1")
    two = Agent(blank, "n2", one.server)
    blank.run("leases", "open", "wide", "--tenant", "acme", "--gpus", 2, "--gpu-model", "h100",
              "--start", at(0), "--label", "project=vision")
    blank.run("leases", "close", "wide", "--end", at(2))
    leased = dict(lease="wide")
    send(one, (0, 2), ("acme", "w0", "GPU-0", 1000, leased), ("bolt", "half", "GPU-1", 100,
                                                              dict(milligpus=500)))
    send(one, (3, 4), ("", "nobody", "GPU-0", 1000, {}))
    send(two, (0, 2), ("acme", "w1", "GPU-2", 500, leased))
    send(two, (2, 7), ("cern", "slice", "MIG-0", -1, dict(sku=MIG, whole="GPU-3", milligpus=700)))
    blank.jobs(f"unseen,dyno,L40S,3,{at(0)},{at(1)}")
    return blank


@pytest.mark.engine
def test_utilisation_and_idle_cost(site):
    figures, until = "available unreported sold measured busy", ("--to", at(7))
    assert report(site, "utilisation", f"sku {figures} sold_share busy_share", *until) == [
        "A100 7 0 1.5 0 ? 0.2143 ?", "H100 13 8 5 5 3.2 0.3846 0.64", "L40S ? ? 3 0 ? ? ?"]
    assert report(site, "utilisation", f"sku node {figures}", "--per", "node", *until) == [
        "A100 n2 7 0 1.5 0 ?", "H100 n1 6 8 3 3 2.2", "H100 n2 7 0 2 2 1", "L40S ? ? ? 3 0 ?"]
    assert report(site, "utilisation", f"project {figures}", "--per", "total", "--by", "project",
                  "--from", at(1)) == ["? ? ? 2 0.5 0.1", "vision ? ? 2 2 1.5"]

    idle = "sold idle idle_share idle_cost"
    assert report(site, "idle", f"session {idle}") == [
        "wide 4 1 0.25 2.00", "half 1 0.8 0.8 1.60", "slice 3.5 ? ? ?", "unseen 3 ? ? ?"]
    assert report(site, "idle", f"project {idle}", "--per", "total", "--by", "project") == [
        "vision 4 1 0.25 2.00", "? 7.5 0.8 0.8 1.60"]

    site.run("gpu-costs", "load", "-", stdin="sku,cost\nH100,1.5\nA100,0.7")
    margins = report(site, "margin", "sku sold revenue cost margin unsold_cost")
    assert [row.upper() for row in margins] == [
        "A100 1.5 7.00 1.05 5.95 3.85", "H100 5 10.00 7.50 2.50 12.00", "L40S 3 6.00 ? ? ?"]


@pytest.mark.engine
def test_margin_by_gpu_and_by_served_model_follows_dated_costs(gpumeter):
    def load(text, *flags):
        return gpumeter.run("gpu-costs", "load", "-", *flags, stdin=text).stderr

    def margin(names, *flags):
        return report(gpumeter, "margin", f"{names} sold revenue cost margin", *flags)
    gpumeter.prices("card_time,*,2", "card_time,*,0,,serving", "output_tokens,*,1")
    gpumeter.tenants("tenant", "acme")
    gpumeter.run("contracts", "load", "-", stdin="tenant,from,discount\nacme,2026-01,0.1")
    gpumeter.run("import", "jobs", "-", stdin=JOBS.strip() + """,label.model
        rent,acme,H100,1,2026-01-09,2026-01-11,
        big,serving,H100,2,2026-01-02,2026-01-03,llama
        small,serving,A100,1,2026-01-02,2026-01-03,Llama""")
    gpumeter.tokens("1,acme,llama,2026-01-05,0,300000000", "2,bolt,qwen,2026-01-05,0,5000000")
    costs = "sku,cost,from\nh100,1,\nH100,1.5,2026-01-10\n*,0.25,2026-01"
    assert "3 new" in load(costs, "--dry-run") and gpumeter.rows("gpu-costs", "list") == []
    assert "A100, H100 has no cost" in gpumeter.run("reports", "margin", *JANUARY).stderr
    assert "3 new" in load(costs) and "3 already known" in load(costs)

    # Less the discount, llama earns $270, of which H100 has 48 hours in 72.
    # The rental earns $86.40.
    by_gpu = ["? 0 5.00 ? ?", "A100 24 90.00 6.00 84.00", "H100 96 266.40 108.00 158.40"]
    assert margin("provisional sku") == [f"yes {row}" for row in by_gpu]
    gpumeter.run("close", "2026-01")
    assert margin("provisional sku") == [f"no {row}" for row in by_gpu]
    assert [row.lower() for row in margin("model", "--per", "model")] == [
        "? 48 86.40 60.00 26.40", "llama 72 270.00 54.00 216.00", "qwen 0 5.00 ? ?"]
    assert margin("margin_share", "--per", "total") == ["0.6846 120 361.40 114.00 247.40"]
    assert margin("sku", "--label", "model=llama") == ["H100 48 0.00 48.00 -48.00"]

    assert "1 changed" in load("GPU Model;Cost (USD/hour);From\nH100;2,5;2026-01-10")
    assert gpumeter.columns("cost", "gpu-costs", "list") == [("0.25",), ("1.00",), ("2.50",)]
    assert margin("sku")[-1] == "H100 96 266.40 132.00 134.40"
    change = gpumeter.rows("changes", "list", "--kind", "costs")[-1]["id"]
    gpumeter.run("changes", "undo", change, "--reason", "the wrong quote")
    assert margin("sku") == by_gpu
    for text, cause in (("sku,cost\nH100-1g.10gb,1", "part of a GPU"),
                        ("sku,cost\nH*,1", "stand alone"), ("sku,cost\nH100,1\nh100,2", "line 2"),
                        ("sku,cost\nH100,1\nA100,2\nTotal,3", "row of totals"),
                        ("sku,cost,per\nH100,900,month", "one GPU for one hour"),
                        ("sku,cost,node\nH100,1,n1", "where the row applies"),
                        ("sku,cost,currency\nH100,1,EUR", "currency"),
                        ("meter,sku,price\ncard_time,H100,1", "prices load")):
        assert cause in gpumeter.run("gpu-costs", "load", "-", stdin=text, status=1).stderr
