"""Statements, breakdowns, live costs and the FOCUS export, by labels."""

import csv
import io
import json
from decimal import Decimal

import pytest

from product import JOBS, TOKENS, add_up

JANUARY = "--tenant", "lab", "--period", "2026-01"
DAY = "2026-01-05T"


def load(gpumeter, kind, columns, *lines, flags=()):
    heading = dict(jobs=JOBS, tokens=TOKENS)[kind].strip() + "," + columns
    gpumeter.run("import", kind, "-", *flags, stdin="\n".join([heading, *lines]))


def focus(gpumeter, *flags):
    rows = csv.DictReader(io.StringIO(gpumeter.run("export", "focus", *flags).stdout))
    return [row | dict(Tags=json.loads(row["Tags"] or "{}")) for row in rows]


@pytest.fixture
def lab(gpumeter):
    """The project vision costs $6 + $1 + $3, speech costs $10 + $0.32 + $5, and $2 has none."""
    gpumeter.run("settings", "set", "issuer_name", "University")
    gpumeter.prices("card_time,*,2", "cpu_time,*,0.02", "input_tokens,*,1")
    gpumeter.tenants("tenant,tax_rate,label.department", "lab,0.1,physics")
    load(gpumeter, "jobs", "project,user,cpus",
         f"1,lab,H100,1,{DAY}00:00Z,{DAY}03:00Z,vision,ann,",
         f"2,lab,H100,0.5,{DAY}00:00Z,{DAY}01:00Z,vision,bob,",
         f"3,lab,H100,1,{DAY}00:00Z,{DAY}05:00Z,speech,ann,",
         f"4,lab,,0,{DAY}00:00Z,{DAY}02:00Z,speech,bob,8",
         f"5,lab,H100,1,{DAY}00:00Z,{DAY}01:00Z,,,")
    load(gpumeter, "tokens", "project,api_key", "a,lab,m,2026-01-05,3000000,0,vision,web",
         "b,lab,m,2026-01-05,5000000,0,speech,web")
    gpumeter.close("2026-01")
    return gpumeter


def test_each_view_gives_a_project_the_same_cost(lab):
    expected = [("", "2.00", "2.20"), ("speech", "15.32", "16.85"), ("vision", "10.00", "11.00")]
    for command in ("invoices", "statement"), ("costs",):
        assert lab.columns("project subtotal total", *command, *JANUARY, "--by",
                           "project") == expected
        assert lab.columns("user subtotal", *command, *JANUARY, "--by", "user", "--label",
                           "project=vision") == [("", "3.00"), ("ann", "6.00"), ("bob", "1.00")]
    statement, breakdown = ("invoices", "statement", *JANUARY), ("invoices", "breakdown", *JANUARY)
    assert lab.columns("department total", *statement, "--by", "department") == [
        ("physics", "30.05")]
    assert lab.columns("name labels subtotal", *statement, "--label", "project=speech") == [
        ("3", "department=physics,project=speech,user=ann", "10.00"),
        ("4", "department=physics,project=speech,user=bob", "0.32"), ("", "project=speech", "5.00")]
    assert lab.columns("meter project amount", *breakdown, "--by", "project") == [
        ("card_time", "speech", "10.00"), ("card_time", "vision", "7.00"),
        ("card_time", "", "2.00"), ("cpu_time", "speech", "0.32"),
        ("input_tokens", "speech", "5.00"), ("input_tokens", "vision", "3.00"), ("tax", "", "2.73")]
    assert lab.columns("name amount", *breakdown, "--label", "user=bob") == [
        ("2", "1.00"), ("4", "0.32")]
    assert lab.columns("api_key project amount", "events", "sum", *JANUARY, "--by", "project") == [
        ("web", "speech", "5.00"), ("web", "vision", "3.00")]
    assert lab.columns("name value", "labels", "list", "--label", "user=bob") == [
        ("department", "physics"), ("project", "speech"), ("project", "vision"), ("user", "bob")]

    rows = focus(lab)
    assert add_up(rows, "BilledCost") == Decimal("30.05")
    assert [(row["Tags"], row["ConsumedUnit"], row["PricingQuantity"], row["PricingUnit"])
            for row in rows if row["ServiceName"] == "CPU"] == [
        (dict(department="physics", project="speech", user="bob"), "Core-Seconds", "16",
         "Core-Hours")]
    assert [(row["Tags"], row["BilledCost"])
            for row in focus(lab, "--by", "project", "--label", "project=vision")] == [
        (dict(project="vision"), "7.00"), (dict(project="vision"), "3.00")]


def test_later_labels_reach_an_invoice_and_a_credit_goes_where_its_charge_went(lab):
    def by_project(number):
        return lab.columns("project subtotal", "invoices", "statement", number, "--by", "project")

    load(lab, "jobs", "project", f"6,lab,H100,1,{DAY}00:00Z,{DAY}02:00Z,late")
    change = lab.rows("changes", "list")[-1]["id"]
    lab.run("reconcile")
    load(lab, "jobs", "project", f"5,lab,H100,1,{DAY}00:00Z,{DAY}01:00Z,vision", flags=["--amend"])
    load(lab, "tokens", "project,api_key", "b,lab,m,2026-01-05,5000000,0,vision,web",
         flags=["--amend"])
    lab.run("changes", "undo", change, "--reason", "a mistake")
    lab.run("reconcile")
    assert by_project("INV-000001") == [("speech", "10.32"), ("vision", "17.00")]
    assert by_project("DN-000001") == [("late", "4.00"), *by_project("INV-000001")]
    assert [(row["InvoiceId"], row["BilledCost"]) for row in focus(lab, "--label", "project=late")
            ] == [("DN-000001", "4.00"), ("CN-000001", "-4.00")]


def test_many_tiny_sets_of_labels_each_pay_their_part(gpumeter):
    """Each request of one project costs 0.3 cents, and each of the other 0.4."""
    gpumeter.run("settings", "set", "issuer_name", "University")
    gpumeter.prices("input_tokens,*,1")
    load(gpumeter, "tokens", "project,user", *(
        f"{project}{n},lab,m,2026-01-05,{tokens},0,{project},{n}"
        for project, tokens in (("a", 3000), ("b", 4000)) for n in range(100)))
    gpumeter.close("2026-01")
    rows = focus(gpumeter)
    assert [add_up([row for row in rows if row["Tags"]["project"] == project], "BilledCost")
            for project in "ab"] == [Decimal("0.30"), Decimal("0.40")]
