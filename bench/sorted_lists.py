"""A store of 10,000 tenants with wallets and invoices, and the console's sorted pages of it."""

import json
import random
import urllib.request
from datetime import datetime, timezone

from close_month import DAY_SECONDS, PRICES, SKUS, TENANTS, Store

CLOSED_MONTHS, SESSIONS_A_MONTH = 3, 5
PAGE = "limit=50&count=true"
REQUESTS = [f"{path}&{PAGE}" for path in (
    "wallets?recent=true",
    "wallets?recent=true&sort=-due&where=due>0",
    "wallets?recent=true&sort=-spent&where=prepaid=yes",
    "wallets?recent=true&sort=balance&search=nt-9",
    "wallets?recent=true&sort=name&where=state!=ok",
    "spending?recent=true&sort=-burn_per_hour",
    "tenants?sort=-name&where=prepaid=no",
    "invoices?sort=-due&where=due>0",
    "invoices?sort=-total&period={period}",
    "invoices?sort=-total&tenant=tenant-5000",
    "invoices?sort=number&search=nt-9",
    "arrears?sort=-due&at=2100-01-01",
    "payments?sort=-amount&where=kind!=draw",
    "adjustments?sort=-amount",
    "ledger?sort=-amount&where=amount>0",
    "ledger/balances?sort=-balance",
    "findings?sort=-severity",
    "leases?sort=-start&where=gpus>1",
    "audit?sort=-time&where=actor!=schedule&newest-first=true")] + [
    f"{path}&limit=50" for path in (
        "invoices?newest-first=true", "leases?where=gpus>1",
        "ledger?sort=position&where=amount>0", "audit?sort=position&where=actor!=schedule")]


def month_start(months_ago: int) -> datetime:
    now = datetime.now(timezone.utc)
    year, month = divmod(now.year * 12 + now.month - 1 - months_ago, 12)
    return datetime(year, month + 1, 1, tzinfo=timezone.utc)


def add_tenants(store: Store) -> None:
    """Half of them are prepaid."""
    store.run("init")
    store.run("prices", "load", "-", file=PRICES["flat prices"])
    store.run("tenants", "load", "-", file="tenant,name,tax_rate,prepaid\n" + "".join(
        f"tenant-{number},Lab {number * 7919 % TENANTS},0.2,{['no', 'yes'][number % 2]}\n"
        for number in range(TENANTS)))


def add_money(url: str, credential: str) -> None:
    """Each tenant tops up. Most run out, and then owe on their invoices."""
    chance = random.Random(1)

    def post(path: str, **members: object) -> None:
        urllib.request.urlopen(urllib.request.Request(
            f"{url}/api/v1/{path}", json.dumps(members).encode(),
            {"Authorization": f"Bearer {credential}", "Content-Type": "application/json"})).close()

    for number in range(TENANTS):
        post("top-ups", tenant=f"tenant-{number}", id=f"t{number}", amount=chance.randrange(1, 600))
        if number % 10 == 0:
            post("adjustments", tenant=f"tenant-{number}", period=f"{month_start(0):%Y-%m}",
                 amount=chance.randrange(1, 50), reason="Support")


def add_months(store: Store) -> None:
    chance = random.Random(1)
    for months_ago in range(CLOSED_MONTHS, -1, -1):
        first = int(month_start(months_ago).timestamp())
        span = max(1, min(27 * DAY_SECONDS, int(datetime.now().timestamp()) - first - 20_000))
        rows = ["id,tenant,gpu_model,gpus,start,end"]
        for number in range(TENANTS * SESSIONS_A_MONTH):
            start = first + chance.randrange(span)
            rows.append(f"job-{months_ago}-{number},tenant-{number % TENANTS},"
                        f"{chance.choice(SKUS)},{chance.choice([1, 2, 8])},{start},"
                        f"{start + chance.randrange(1, 20_000)}")
        store.run("import", "jobs", "-", file="\n".join(rows))
        if months_ago:
            store.run("close", f"{month_start(months_ago):%Y-%m}")
