"""Wallets, payments, budgets and the access check."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from decimal import Decimal

import pytest

from senders import HOUR, START, Gateway, event, rfc3339

FEBRUARY = 1769904000


@pytest.fixture
def gpumeter(blank):
    blank.run("init", "--grace-seconds", 0)
    blank.tenants("tenant,prepaid", "acme,yes", "bolt,no")
    blank.prices("card_time,*,1", "input_tokens,llama,1")
    return blank


def use(gpumeter, amount, name="a", start=START, tenant="acme", flags=()):
    gpumeter.jobs(f"{name},{tenant},H100,{amount},{start},{start + HOUR}", flags=flags)


def move(gpumeter, command, amount, *flags, name=None, status=0, tenant="acme"):
    return gpumeter.run("wallets", command, tenant, f"--amount={amount}", "--id", name or amount,
                        *flags, status=status)


def pay(gpumeter, number, amount, status=0):
    return gpumeter.run("payments", "add", number, f"--amount={amount}", "--id", amount,
                        status=status)


def wallet(gpumeter, names="balance", tenant="acme"):
    return gpumeter.columns(names, "wallets", "list", "--tenant", tenant)[0]


def access(gpumeter, state, allowed):
    row, = gpumeter.rows("tenants", "access", "acme", status=0 if allowed else 3)
    assert row["state"] == state


@pytest.mark.engine
def test_closing_draws_on_the_wallet_once(gpumeter):
    move(gpumeter, "top-up", 7600)
    use(gpumeter, 8000)
    assert wallet(gpumeter, "ledger unbilled balance") == ("7600.00", "8000.00", "-400.00")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: gpumeter.run("close", "2026-01"), range(3)))
    assert wallet(gpumeter, "balance due") == ("0.00", "400.00")
    assert gpumeter.documents("status total due") == [("issued", "8000.00", "400.00")]
    assert "paid $400.00" in move(gpumeter, "top-up", 1000).stderr
    assert wallet(gpumeter, "balance due") == ("600.00", "0.00")
    assert gpumeter.documents("status") == [("paid",)]


@pytest.mark.engine
def test_a_top_up_counts_once(gpumeter):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: move(gpumeter, "top-up", 50, name="pi_1"), range(4)))
    assert "is taken" in move(gpumeter, "top-up", 60, name="pi_1", status=1).stderr
    move(gpumeter, "top-up", 50, name="pi_1", tenant="bolt", status=1)
    move(gpumeter, "top-up", 1, tenant="nobody", status=1)
    for amount in "0", "1.005", "ten", "1" + "0" * 20:
        move(gpumeter, "top-up", amount, status=2)
    assert wallet(gpumeter) == ("50.00",)


def test_the_live_balance_has_tax_a_burn_rate_and_time_left(gpumeter):
    gpumeter.tenants("tenant,tax_rate", "acme,0.25")
    move(gpumeter, "top-up", 1000)
    use(gpumeter, 160)
    assert wallet(gpumeter, "balance burn_per_hour hours_left") == ("800.00", "0.00", "")
    gpumeter.run("leases", "open", "r", "--tenant", "acme", "--gpus", 8, "--gpu-model", "H100")
    burn, hours = wallet(gpumeter, "burn_per_hour hours_left")
    assert burn == "10.00" and 79.9 < Decimal(hours) <= 80
    Gateway(gpumeter).send(event("a", prompt_tokens=32_000_000))
    assert wallet(gpumeter, "burn_per_hour state") == ("50.00", "low_balance")


def test_a_grant_covers_only_usage_before_it_expires(gpumeter):
    move(gpumeter, "top-up", 100)
    move(gpumeter, "grant", 50, "--expires", rfc3339(START + HOUR // 2))
    use(gpumeter, 60)
    assert wallet(gpumeter, "ledger unbilled expired balance") == (
        "150.00", "60.00", "20.00", "70.00")
    gpumeter.run("close", "2026-01")
    assert wallet(gpumeter, "ledger expired balance") == ("70.00", "0.00", "70.00")
    use(gpumeter, 25, "late", START - HOUR)
    assert wallet(gpumeter) == ("65.00",)
    gpumeter.run("reconcile")
    assert wallet(gpumeter, "ledger balance due") == ("65.00", "65.00", "0.00")


def test_a_grant_never_becomes_cash(gpumeter):
    use(gpumeter, 100)
    gpumeter.run("close", "2026-01")
    pay(gpumeter, "INV-000001", 100)
    move(gpumeter, "grant", 50)
    use(gpumeter, 1, "late")
    gpumeter.run("reconcile")
    assert wallet(gpumeter, "balance refundable") == ("49.00", "0.00")
    use(gpumeter, 0, flags=["--amend"])
    gpumeter.run("reconcile")
    assert wallet(gpumeter, "balance refundable") == ("149.00", "100.00")


def test_only_unused_cash_is_refunded(gpumeter):
    move(gpumeter, "top-up", 100)
    move(gpumeter, "grant", 10)
    use(gpumeter, 40)
    assert "only $70.00" in move(gpumeter, "refund", "70.01", status=1).stderr
    for _ in range(2):
        move(gpumeter, "refund", 70)
    assert wallet(gpumeter) == ("0.00",)
    access(gpumeter, "no_funds", False)


def test_payments_and_what_is_overdue(gpumeter):
    gpumeter.tenants("tenant,payment_days", "bolt,14")
    use(gpumeter, 100, tenant="bolt")
    gpumeter.run("close", "2026-01")
    issued, due_date = gpumeter.documents("issued due_date")[0]
    assert date.fromisoformat(due_date) == date.fromisoformat(issued[:10]) + timedelta(14)
    day_after = date.fromisoformat(due_date) + timedelta(1)

    def overdue(at=day_after):
        return gpumeter.columns("number due", "invoices", "overdue", "--at", at)
    assert gpumeter.rows("invoices", "overdue") == overdue(f"{due_date}T23:59:59Z") == []
    pay(gpumeter, "inv-000001", 30)
    assert overdue() == [("INV-000001", "70.00")]
    assert "$5.00 more" in pay(gpumeter, "INV-000001", 75).stderr
    assert overdue() == [] and gpumeter.documents("status") == [("paid",)]
    pay(gpumeter, "INV-000001", -106, status=1)
    pay(gpumeter, "INV-000001", -75)
    assert overdue() == [("INV-000001", "70.00")] and wallet(gpumeter, tenant="bolt") == ("0.00",)

    use(gpumeter, 20, tenant="bolt", flags=["--amend"])
    gpumeter.run("reconcile")
    assert overdue() == [] and wallet(gpumeter, "balance due", "bolt") == ("10.00", "0.00")
    assert "credit note" in pay(gpumeter, "CN-000001", 1, status=1).stderr
    pay(gpumeter, "INV-000009", 1, status=1)


def test_suspension_waits_for_the_grace_and_a_top_up_lifts_it(gpumeter):
    gpumeter.run("settings", "set", "grace_seconds", 3600)
    access(gpumeter, "no_funds", False)
    gpumeter.tenants("tenant,low_balance", "acme,20")
    move(gpumeter, "top-up", 100)
    access(gpumeter, "ok", True)
    use(gpumeter, 80)
    access(gpumeter, "low_balance", True)
    use(gpumeter, 30, "b")
    gpumeter.run("outbox", "send")
    access(gpumeter, "grace", True)
    gpumeter.run("settings", "set", "grace_seconds", 1)
    time.sleep(1)
    access(gpumeter, "no_funds", False)
    move(gpumeter, "top-up", 10)
    access(gpumeter, "no_funds", False)
    move(gpumeter, "top-up", 21)
    access(gpumeter, "ok", True)


def test_a_budget_is_for_the_running_month(gpumeter):
    gpumeter.tenants("tenant,prepaid,monthly_budget", "acme,no,10")
    gpumeter.run("contracts", "load", "-", stdin="tenant,from,commitment\nacme,2026-01,500")
    use(gpumeter, 999)
    gateway = Gateway(gpumeter)
    for name, millions, state in ("a", 7, "ok"), ("b", 1, "near_budget"), ("c", 2, "over_budget"):
        gateway.send(event(name, prompt_tokens=millions * 10**6))
        access(gpumeter, state, state != "over_budget")
    gpumeter.tenants("tenant,monthly_budget", "acme,100")
    access(gpumeter, "ok", True)


def test_the_access_route_answers_200_or_403(gpumeter):
    gpumeter.tenants("tenant", "a/b c")
    server, token = gpumeter.serve(), gpumeter.credential("ingest")

    def ask(tenant, token=token):
        return server.request("GET", f"/api/v1/tenants/{tenant}/access?model=x", token)
    assert ask("bolt").status == ask("a%2Fb%20c").status == 200 and ask("bolt").json["allowed"]
    refusal = ask("acme")
    assert (refusal.status, refusal.json["state"]) == (403, "no_funds")
    assert "top-up" in refusal.json["detail"]
    for tenant in "nobody", "", "%01", "x" * 300, "(unattributed)", "Bolt":
        assert ask(tenant).status == 403
    assert ask("bolt", None).status == 401
    assert ask("bolt", gpumeter.credential("tenant", "--tenant", "acme")).status == 403
    body = '{"tenant": "acme", "amount": 19.99, "id": "pi_1"}'
    admin = gpumeter.credential("admin")
    assert server.request("POST", "/api/v1/top-ups", admin, body).status == 200
    assert ask("acme").status == 200 and wallet(gpumeter) == ("19.99",)


@pytest.mark.parametrize("change", ["UPDATE movements SET amount = 9900", "DELETE FROM movements",
                                    "UPDATE movements SET expires_ms = expires_ms + 1"])
@pytest.mark.engine
def test_verify_names_a_changed_wallet_transaction(gpumeter, change):
    move(gpumeter, "grant", 50, "--expires", FEBRUARY)
    gpumeter.sql(change)
    assert [row["item"] for row in gpumeter.rows("verify", status=3)
            if row["state"] == "wrong"] == ["MOV-000001"]


@pytest.fixture
def used(blank):
    """A prepaid tenant that has used 100 in March."""
    blank.run("init", "--grace-seconds", 0)
    blank.tenants("tenant,prepaid", "a,yes")
    blank.prices("card_time,H100,1")
    blank.jobs("j,a,H100,1,2026-03-01T00:00Z,2026-03-05T04:00Z")
    return blank


def standing(gpumeter):
    return gpumeter.columns("state balance due", "wallets", "list")[0]


def say(gpumeter, words, status=0):
    return gpumeter.run(*words.split(), status=status)


def test_a_new_price_leaves_a_settled_month_alone(used):
    used.tokens("t,a,llama,2026-03-02,5,5")
    say(used, "wallets top-up a --amount 100 --id 1")
    used.run("close", "2026-03")
    say(used, "adjustments add --tenant a --period 2026-03 --amount=-150 --reason sla")
    used.prices("input_tokens,*,1,2026-06-01", "card_time,A100,1")
    assert standing(used) == ("ok", "150.00", "0.00")
    used.run("reconcile")
    assert standing(used) == ("ok", "150.00", "0.00")


def test_a_grant_lets_nobody_run_who_owes_more(used):
    say(used, "wallets top-up a --amount 60 --id 1")
    used.run("close", "2026-03")
    say(used, "wallets grant a --amount 40 --id g")
    assert standing(used) == ("no_funds", "40.00", "40.00")
    say(used, "wallets grant a --amount 1 --id h")
    assert standing(used)[0] == "ok"


def test_a_chargeback_and_a_mistaken_grant_are_taken_back(used):
    say(used, "wallets top-up a --amount 100 --id pi")
    used.run("close", "2026-03")
    say(used, "payments add INV-000001 --amount 100 --id pi", status=1)
    say(used, "wallets grant a --amount 5000 --id g")
    say(used, "wallets grant a --amount=-5001 --id undo --of g", status=1)
    say(used, "wallets grant a --amount=-4995 --id undo --of g")
    say(used, "wallets top-up a --amount=-101 --id dispute", status=1)
    say(used, "wallets top-up a --amount=-100 --id dispute")
    assert standing(used) == ("no_funds", "-95.00", "0.00")
    used.jobs("k,a,H100,1,2026-04-01T00:00Z,2026-04-01T20:00Z")
    used.run("close", "2026-04")
    say(used, "wallets top-up a --amount 120 --id again")
    assert standing(used) == ("ok", "5.00", "0.00")


def test_a_preview_of_a_price_in_a_months_last_hours(used):
    used.jobs("k,a,H100,1,2026-03-31T12:00Z,2026-03-31T22:00Z")
    done = used.run("prices", "preview", "-", "--period", "2026-03", "--format", "csv",
                    stdin="meter,sku,price,from\ncard_time,H100,5,2026-03-31 12:00")
    assert "a,110.00,150.00" in done.stdout
