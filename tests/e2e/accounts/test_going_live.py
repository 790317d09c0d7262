"""The billing start, grants that start later, long windows, and a store's own unit."""

import pytest

import proof_format
from pdfs import pdf_text
from product import NEVER_LATE
from senders import HOUR, START, Agent, rfc3339

# 48 hours, of which 24 lie before 10 January in UTC, and 16 before that date in Shanghai.
ACROSS = "H100,1,2026-01-09T00:00Z,2026-01-11T00:00Z"


@pytest.fixture
def site(blank):
    blank.run("init", "--grace-seconds", 0, *NEVER_LATE)
    blank.tenants("tenant,prepaid", "acme,yes")
    blank.prices("card_time,*,2", "input_tokens,*,3")
    return blank


def start(site, text, *flags, status=0):
    return site.run("settings", "set", "billing_start", text, *flags, status=status)


def wallet(site, names):
    return site.columns(names, "wallets", "list", "--tenant", "acme")[0]


def billed(site):
    site.run("reconcile")
    return [total for total, in site.documents("total")]


@pytest.mark.engine
def test_history_is_shown_but_neither_billed_nor_a_cause_of_suspension(site):
    site.run("wallets", "top-up", "acme", "--amount", 100, "--id", "card")
    warning = site.jobs("over-the-limit,acme,H100,64,2026-01-09T00:00Z,2026-01-10T00:00Z",
                        "old,acme,H100,1,2025-11-01T00:00Z,2025-11-01T01:00Z",
                        f"a,acme,{ACROSS}").stderr
    assert "settings set billing_start" in warning
    site.tokens("t1,acme,llama,2026-01-09T23:59:59Z,1000000,0",
                "t2,acme,llama,2026-01-10T00:00:00Z,2000000,0")
    site.run("tenants", "access", "acme", status=3)

    start(site, "2026-01-10")
    assert wallet(site, "unbilled balance state") == ("54.00", "46.00", "ok")  # 24 x 2 + 2 x 3
    site.run("tenants", "access", "acme")
    assert site.quantity() == (64 * 24 + 1 + 48) * HOUR
    assert "billing_start" in site.close("2025-12").stderr
    site.close("2026-01")
    assert site.documents("period status total") == [("2026-01", "paid", "54.00")]
    lines = dict(proof_format.read(site.run("invoices", "proof", "INV-000001").stdout))
    assert (lines["proof"]["version"], lines["billing_start"]) == (2, "1768003200000")


def test_a_tenant_s_own_start_and_zone_come_first_and_history_fills_no_tier(site):
    start(site, "2026-01-10")
    site.tenants("tenant,timezone,billing_start", "east,Asia/Shanghai,", "all,,none",
                 "late,,2026/1/10 18:00", "tiers,,", "promise,,2026-01-17 00:00:00",
                 "next,,2026-02")
    site.run("prices", "load", "-", stdin="meter,sku,price,tenant,above\n"
             "card_time,*,2,tiers,0\ncard_time,*,1,tiers,20")
    site.run("contracts", "load", "-", stdin="tenant,from,commitment\n"
             "promise,2026-01,310\nnext,2026-01,310")
    site.jobs(*(f"{name},{name},{ACROSS}" for name in ("east", "all", "late", "tiers", "next")))
    site.close("2026-01")
    assert dict(site.documents("tenant total")) == dict(
        east="64.00", all="96.00", late="12.00", tiers="44.00", promise="150.00")  # 15 of 31 days
    for number, in site.documents("number"):
        site.check_proof(number)
        site.check_breakdown(number)
    assert "billing_start" in site.tenants("tenant,billing_start", "east,soon", status=1).stderr
    start(site, "1999-01-01", status=2)


def test_an_agent_s_samples_are_cut_at_the_start(site):
    site.prices("memory,*,10")
    start(site, rfc3339(START + 18 * 60))
    Agent(site).sees("acme", "pod", 0, HOUR)
    assert wallet(site, "unbilled") == ("8.40",)  # 42 minutes at 2 and at 10
    site.close("2026-01")
    assert site.documents("total") == [("8.40",)]


@pytest.mark.engine
def test_moving_the_start_corrects_invoices_and_is_guarded_and_undone(site):
    site.jobs(f"a,acme,{ACROSS}")
    site.close("2026-01")
    assert site.columns("before after", "settings", "set", "billing_start", "2026-01-10",
                        "--dry-run") == [("96.00", "48.00")]
    start(site, "2026-01-10")
    assert billed(site) == ["96.00", "-48.00"]
    assert site.documents("cause")[-1] == ("billing_start",)
    site.run("changes", "undo", 4, "--reason", "too late")
    assert billed(site)[2:] == ["48.00"]

    file = site.folder / "tenants.csv"
    file.write_text("tenant,billing_start,备注\nacme,2026/1/11 7:00,上线", encoding="gbk")
    site.run("tenants", "load", file, "--encoding", "gbk", "--timezone", "Asia/Shanghai", status=3)
    assert billed(site)[3:] == []
    site.run("changes", "approve", 5)
    assert billed(site)[3:] == ["-94.00"]
    site.run("changes", "undo", 5, "--reason", "a slip")
    assert billed(site)[4:] == ["94.00"]
    for number, in site.documents("number"):
        site.check_proof(number)
    site.sql("UPDATE billing_starts SET start = '2026-03-01'")
    assert "billing_starts" in [row["part"] for row in site.rows("verify", status=3)
                                if row["state"] == "wrong"]


@pytest.mark.engine
def test_a_grant_pays_only_from_its_start(site):
    def grant(name, amount, *flags, status=0):
        return site.run("wallets", "grant", "acme", "--amount", amount, "--id", name, *flags,
                        status=status)

    grant("next", 500, "--starts", "2190-04", "--expires", "2190-07")
    assert wallet(site, "ledger upcoming balance") == ("500.00", "500.00", "0.00")
    site.run("tenants", "access", "acme", status=3)
    status = site.run("tenants", "status", "acme").stdout
    assert "A grant of $500.00 starts on 2190-04-01 00:00 (" in status
    assert "is taken" in grant("next", 500, "--expires", "2190-07-01", status=1).stderr
    grant("never", 1, "--starts", "2190-04-01", "--expires", "2190-04-01", status=2)

    grant("now", 100, "--starts", "2026-01-10T06:00Z")
    site.jobs(f"a,acme,{ACROSS}")
    assert wallet(site, "unbilled balance") == ("96.00", "4.00")
    site.close("2026-01")
    assert site.documents("total due") == [("96.00", "60.00")]  # the grant paid for 18 hours
    site.run("verify")
    site.sql("UPDATE movements SET starts_ms = 0")
    site.run("verify", status=3)


def test_quarters_and_years_follow_the_tenant_s_calendar(site):
    site.tenants("tenant,timezone", "acme,Asia/Shanghai")
    site.jobs("a,acme,H100,1,2025-09-30T15:00Z,2025-09-30T18:00Z",
              "b,acme,H100,1,2025-12-31T12:00Z,2025-12-31T21:00Z")
    for window, expected in (
            ("quarter", [("2025-07", "2025-10", 1), ("2025-10", "2026-01", 6),
                         ("2026-01", "2026-04", 5)]),
            ("year", [("2025-01", "2026-01", 7), ("2026-01", "2027-01", 5)])):
        assert site.columns("start end quantity", "usage", "--window", window) == [
            (f"{first}-01T00:00:00+08:00", f"{end}-01T00:00:00+08:00", str(hours * HOUR))
            for first, end, hours in expected]


@pytest.mark.parametrize("unit, price", [("SU", "25 SU"), ("机时", "25机时")])
def test_a_store_counts_in_its_own_unit(blank, unit, price):
    for wrong in "SU", "unit:USD", "unit:", "unit:a b", "unit:1x", "unit:" + "x" * 16:
        assert "unit:SU" in blank.run("init", "--currency", wrong, status=2).stderr
    blank.run("init", "--currency", f"unit:{unit}", "--issuer-name", "Centre")
    blank.prices("card_time,*,$25", status=1)
    blank.prices(f"card_time,*,{price}")
    blank.jobs(f"a,acme,{ACROSS}")
    blank.run("close", "2026-01")
    for text in blank.run("invoices", "show", "INV-000001").stdout, pdf_text(blank, "INV-000001"):
        assert f"1,200.00 {unit}" in text and "$" not in text
    assert blank.columns("amount currency", "ledger", "list")[0] == ("1200.00", unit)
    assert blank.columns("BilledCost BillingCurrency x_BillingUnit", "export", "focus") == [
        ("1200.00", "XXX", unit)]
    blank.run("settings", "set", "currency", "USD", status=1)
