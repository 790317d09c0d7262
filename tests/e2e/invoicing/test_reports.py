"""The reports of money, against the exported ledger as hledger reads it."""

import csv
import io
import os
import random
import subprocess
from collections import Counter
from decimal import Decimal

import pytest

from product import JOBS, add_up, seeds

TENANTS = "acme", "bolt", "cern"
MONTHS = "2026-01", "2026-02", "2026-03"
AGES = "not_due", "days_1_30", "days_31_60", "days_61_90", "days_over_90", "unapplied"


def hledger(journal, *query):
    """The balances that are not zero, by the parts of each account's name."""
    report = subprocess.check_output(["hledger", "-f", "-", "balance", "--no-total", "-O", "csv",
                                      *query], text=True, input=journal)
    return {tuple(account.split(":")): Decimal(amount.split()[0])
            for account, amount in list(csv.reader(io.StringIO(report)))[1:]}


def sums(rows, column, *names):
    """The sums that are not zero, by the values of these columns."""
    found = Counter()
    for row in rows:
        found[tuple(row[name] for name in names)] += Decimal(row[column])
    return {key: amount for key, amount in found.items() if amount}


def import_jobs(gpumeter, chance, month, count):
    lines = [f"j{chance.random()},{tenant},{chance.choice(['H100', 'A100'])},"
             f"{chance.randint(1, 8)},{month}-{chance.randint(2, 9):02}T00:00Z,"
             f"{month}-10T{chance.randint(0, 23):02}:{chance.randint(0, 59):02}Z,"
             + chance.choice(["vision", "speech", ""]) for tenant in TENANTS for _ in range(count)]
    gpumeter.run("import", "jobs", "-", stdin=JOBS.strip() + ",project\n" + "\n".join(lines))


def make_history(gpumeter, set_clock, chance, includes_tax):
    def amount():
        return Decimal(chance.randint(100, 90_000)) / 100

    def invoice(tenant, month):
        return [row for row in gpumeter.rows("invoices", "list", "--tenant", tenant)
                if (row["period"], row["kind"]) == (month, "invoice")][-1]

    def pay(number, paid, *flags):
        gpumeter.run("payments", "add", number, f"--amount={paid}", "--id", chance.random(), *flags)

    def wallet(verb, tenant, moved, *flags):
        gpumeter.run("wallets", verb, tenant, "--amount", moved, "--id", chance.random(), *flags)

    set_clock("2026-04-02T12:00Z")
    gpumeter.run("init", "--daily-card-hours", 0, *["--prices-include-tax"] * includes_tax)
    gpumeter.tenants("tenant,tax_rate,timezone,label.unit", "acme,0.19,Asia/Shanghai,east",
                     "bolt,0.08875,America/New_York,west", "cern,0,UTC,west")
    gpumeter.prices("card_time,H100,2.49", "card_time,A100,1.137", "output_tokens,*,1.1")
    gpumeter.run("contracts", "load", "-", stdin="tenant,from,discount,commitment\n"
                 "acme,2026-01,0.125,\ncern,2026-02,,99999")
    for month in MONTHS:
        import_jobs(gpumeter, chance, month, 3)
    gpumeter.tokens("t,acme,llama,2026-01-09,0,7654321")
    wallet("grant", "bolt", 9 * amount(), "--expires", "2026-01-05")
    wallet("grant", "acme", 900_000, "--expires", "2026-01-04")
    wallet("top-up", "cern", 500_000 + amount(), "--time", "2026-03-20")
    gpumeter.run("close", "2026-01")

    set_clock("2026-05-10T12:00Z")
    gpumeter.run("close", "2026-02")
    first = invoice("acme", "2026-01")
    pay(first["number"], 50 + amount())
    pay(invoice("bolt", "2026-02")["number"], amount(), "--time", "2026-04-20")
    import_jobs(gpumeter, chance, "2026-01", 1)
    gpumeter.run("reconcile")
    gpumeter.run("adjustments", "add", "--tenant", "bolt", "--period", "2026-01",
                 f"--amount={-amount() / 10:.2f}", "--reason", "outage")

    set_clock("2026-06-20T12:00Z")
    gpumeter.run("close", "2026-03")
    pay(first["number"], -50)
    wallet("refund", "cern", amount())
    wallet("grant", "cern", amount())
    import_jobs(gpumeter, chance, "2026-02", 1)
    mistake = gpumeter.rows("changes", "list")[-1]["id"]
    gpumeter.run("reconcile")
    gpumeter.run("invoices", "void", first["number"], "--reason", "the address is wrong")

    set_clock("2026-08-15T12:00Z")
    gpumeter.run("changes", "undo", mistake, "--reason", "a test file")
    gpumeter.run("close", "2026-01")
    gpumeter.run("invoices", "void", invoice("cern", "2026-03")["number"], "--reason", "disputed")


@pytest.mark.engine
@pytest.mark.parametrize("seed", seeds(int(os.environ.get("REPORT_SEEDS", 1))))
def test_revenue_receivables_and_liability_tie_to_the_ledger(set_clock, blank, seed):
    make_history(blank, set_clock, random.Random(seed), seed % 2 == 0)
    journal = blank.run("export", "journal").stdout

    revenue = blank.rows("reports", "revenue")
    assert {row["meter"] for row in revenue} == {"card_time", "output_tokens", "discount",
                                                 "commitment", "adjustment"}
    by_tenant = blank.rows("reports", "revenue", "--per", "tenant")
    for month in MONTHS:
        posted = [dict(period=month, meter=meter, tenant=tenant, amount=-amount)
                  for (_, meter, tenant), amount
                  in hledger(journal, "revenue", f"tag:period={month}").items()]
        for rows, name in (revenue, "meter"), (by_tenant, "tenant"):
            own = [row for row in rows if row["period"] == month]
            assert sums(own, "amount", name) == sums(posted, "amount", name)
    assert blank.rows("reports", "revenue", "--period", "2026-02", "--through", "2026-03") == [
        row for row in revenue if row["period"] != "2026-01"]
    by_label = blank.rows("reports", "revenue", "--by", "project,unit")
    key = "period", "meter", "sku", "currency"
    assert sums(by_label, "amount", *key) == sums(revenue, "amount", *key)
    assert sums(blank.rows("reports", "revenue", "--label", "project=vision"), "amount", *key) == (
        sums([row for row in by_label if row["project"] == "vision"], "amount", *key)) != {}
    assert sums(blank.rows("reports", "margin", "--period", "2026-01", "--through", "2026-02"),
                "revenue", "period") == {period: amount for period, amount in sums(
                    revenue, "amount", "period").items() if period != ("2026-03",)}

    ages = set()
    for date in "2026-04-01", "2026-05-01", "2026-06-20", "2026-07-01", None:
        at, end = (("--at", date), ("--end", date)) if date else ((), ())
        posted = hledger(journal, *end)
        owed, held = (blank.rows("reports", name, *at) for name in ("receivables", "liability"))
        for rows, column, account, sign in ((owed, "total", "receivable", 1),
                                            (held, "cash", "wallet", -1),
                                            (held, "grants", "grants", -1)):
            assert sums(rows, column, "tenant") == {
                (tenant,): sign * amount for (kind, name, tenant), amount in posted.items()
                if name == account and kind != "expenses"}, (date, account)
        ages |= {age for row in owed for age in AGES if Decimal(row[age])}
    assert ages >= {"not_due", "days_1_30", "days_31_60", "unapplied"}
    west = blank.rows("reports", "receivables", "--per", "total", "--label", "unit=west")
    others = [row for row in owed if row["tenant"] != "acme"]
    assert add_up(west, "total") == add_up(others, "total")

    for flags, query in ((("--period", "2026-01"), ("--date2", "--period", "2026-01")),
                         (("--period", "2026-05"), ("--date2", "--period", "2026-05")),
                         (("--from", "2026-05-01", "--to", "2026-07-01"),
                          ("--begin", "2026-05-01", "--end", "2026-07-01"))):
        assert sums(blank.rows("ledger", "list", *flags), "amount", "account", "tenant") == {
            (f"{kind}:{name}", tenant): amount
            for (kind, name, tenant), amount in hledger(journal, *query).items()} != {}
    assert blank.columns("tenant kind", "payments", "list", "--period", "2026-03") == [
        ("cern", "top_up")]
    assert blank.columns("kind", "payments", "list", "--tenant", "bolt", "--from", "2026-04-03",
                         "--to", "2026-05-01") == [("payment",)]


def test_revenue_by_label_follows_corrections_and_shares_the_discount(gpumeter):
    def job(name, hours, project):
        gpumeter.run("import", "jobs", "-", stdin=JOBS.strip() + ",project\n"
                     f"{name},acme,H100,1,2026-01-05T00:00Z,2026-01-05T{hours:02}:00Z,{project}")

    def revenue():
        return gpumeter.columns("meter sku project amount", "reports", "revenue", "--period",
                                "2026-01", "--by", "project")
    gpumeter.prices("card_time,*,2")
    gpumeter.tenants("tenant", "acme")
    gpumeter.run("contracts", "load", "-", stdin="tenant,from,discount\nacme,2026-01,0.1")
    job("a", 10, "vision")
    assert "once it is invoiced" in gpumeter.run("reports", "revenue").stderr
    gpumeter.run("close", "2026-01")
    job("b", 5, "speech")
    assert revenue() == [("card_time", "H100", "vision", "20.00"),
                         ("discount", "", "vision", "-2.00")]
    gpumeter.run("reconcile")
    assert revenue() == [("card_time", "H100", "speech", "10.00"),
                         ("card_time", "H100", "vision", "20.00"),
                         ("discount", "", "speech", "-1.00"), ("discount", "", "vision", "-2.00")]
    for flags, status, cause in (
            (("revenue", "--through", "2026-01"), 2, "give its first month"),
            (("idle", "--period", "2026-02", "--through", "2026-01"), 2, "range is reversed"),
            (("margin", "--period", "2000-01", "--through", "2026-01"), 2, "at most 120 months"),
            (("utilisation", "--from", "2026-02-01", "--to", "2026-01-01"), 2, "range is empty"),
            (("liability", "--tenant", "acne"), 1, "there is no tenant")):
        assert cause in gpumeter.run("reports", *flags, status=status).stderr


def test_history_is_no_loss_and_reports_say_what_they_lack(gpumeter):
    gpumeter.run("settings", "set", "billing_start", "2026-01-05T06:00Z")
    gpumeter.prices("card_time,*,2")
    gpumeter.run("gpu-costs", "load", "-", stdin="sku,cost\n*,0.5")
    gpumeter.run("import", "jobs", "-", stdin=JOBS.strip() + ",nodes,user\n"
                 "old,acme,H100,8,2025-12-05T00:00Z,2025-12-05T10:00Z,g1,ada\n"
                 "new,acme,H100,1,2026-01-05T00:00Z,2026-01-05T10:00Z,g1,ada")
    gpumeter.close("2026-01")
    months = "--period", "2025-12", "--through", "2026-01"
    assert gpumeter.columns("period sold revenue cost", "reports", "margin", *months) == [
        ("2026-01", "14400", "8.00", "2.00")]
    assert "has no node" in gpumeter.run("reports", "utilisation", *months, "--per=node").stderr
    assert gpumeter.run("reports", "utilisation", *months).stderr == ""
    for command in "usage", "reports revenue", "invoices statement INV-000001":
        said = gpumeter.run(*command.split(), "--by", "user,departmnet").stderr
        assert 'No row has the label "departmnet"' in said and '"user"' not in said
