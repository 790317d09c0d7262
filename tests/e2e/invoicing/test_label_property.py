"""Random labels and prices, against a calculation in Python that follows docs/labels.md.

GPUMETER_LABEL_SEEDS runs more seeds.
"""

import os
import random
from collections import Counter, defaultdict
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

from product import seeds
from senders import HOUR, rfc3339

VALUES = dict(qos=["high", "low"], state=["COMPLETED", "NODE_FAIL"], user=["al", "bo", "c,y"])
ZONES = dict(acme="UTC", bolt="Asia/Kathmandu", core="America/Los_Angeles")
JANUARY, DAY = 1767225600, 24 * HOUR
SKUS = dict(card_time=["H100", "A100"], input_tokens=["llama", "qwen"])
UNIT = dict(card_time=HOUR, input_tokens=10**6)
LABEL_COLUMNS = ",".join(f"label.{name}" for name in VALUES)


def some_labels(chance, odds):
    return {name: chance.choice(VALUES[name]) for name in VALUES if chance.random() < odds}


def cells(labels):
    return ",".join(f'"{labels.get(name, "")}"' for name in VALUES)


def invent_prices(chance):
    prices = {}
    for number in range(24):
        meter, is_base = list(SKUS)[number % 2], number < 2
        price = dict(meter=meter, sku="*", tenant="", plan="", spot=False, labels={}, start=0)
        if not is_base:
            whom = chance.choice([{}, {}, dict(tenant=chance.choice(list(ZONES))), dict(plan="p")])
            price |= whom | dict(sku=chance.choice(["*", *SKUS[meter]]),
                                 spot=meter == "card_time" and chance.random() < 0.2,
                                 labels=some_labels(chance, 0.4),
                                 start=chance.choice([0, JANUARY + chance.randrange(31 * DAY)]))
        tiers = [(above, chance.randrange(900)) for above in chance.choice([[0], [0], [0, 20]])]
        prices[str(price)] = price | dict(tiers=tiers, is_volume=chance.random() < 0.5)
    in_the_future = dict(plan="p", tenant="", start=JANUARY + 99 * DAY, is_volume=False)
    return [*prices.values(), dict(price, tiers=[(0, 1)], **in_the_future)]


def invent_usage(chance):
    for number in range(90):
        meter = list(SKUS)[number % 2]
        start = JANUARY - DAY + chance.randrange(33 * DAY)
        is_job = meter == "card_time"
        yield dict(id=number, meter=meter, tenant=chance.choice(list(ZONES)),
                   sku=chance.choice(SKUS[meter]), start=start, labels=some_labels(chance, 0.6),
                   end=start + (chance.randrange(1, DAY) if is_job else 1),
                   rate=chance.randrange(1, 5 if is_job else 10**7),
                   spot=is_job and chance.random() < 0.3)


def price_of(prices, use, labels, time):
    def rank(numbered):
        number, price = numbered
        return ("state" in price["labels"], price["spot"], bool(price["tenant"]),
                bool(price["plan"]), len(price["labels"]), price["sku"] != "*", price["start"],
                number)
    return max(((number, price) for number, price in enumerate(prices)
                if price["meter"] == use["meter"] and price["sku"] in ("*", use["sku"])
                and price["tenant"] in ("", use["tenant"]) and price["start"] <= time
                and (not price["plan"] or use["tenant"] == "core") and price["spot"] <= use["spot"]
                and price["labels"].items() <= labels.items()), key=rank)[1]


def bill(tenant, own_labels, prices, usage):
    first, last = (int(datetime(2026, month, 1, tzinfo=ZoneInfo(ZONES[tenant])).timestamp())
                   for month in (1, 2))
    cuts = sorted({first, last, *(min(max(first, price["start"]), last) for price in prices)})
    series = defaultdict(lambda: defaultdict(Fraction))
    for use in (use for use in usage if use["tenant"] == tenant):
        for start, end in zip(cuts, cuts[1:]):
            if (length := min(end, use["end"]) - max(start, use["start"])) > 0:
                price = price_of(prices, use, own_labels | use["labels"], start)
                key = use["meter"], use["sku"], price["spot"], str(price["labels"])
                quantity = Fraction(length * use["rate"], UNIT[use["meter"]])
                series[key][start, prices.index(price)] += quantity
    lines = Counter()
    for (meter, sku, *_), pieces in series.items():
        before = 0
        for (_, number), quantity in sorted(pieces.items()):
            tiers = prices[number]["tiers"]
            (_, cents), (above, tier_cents) = tiers[0], tiers[-1]
            over = min(quantity, max(0, before + quantity - above))
            if prices[number]["is_volume"]:
                over = quantity if sum(pieces.values()) > above else 0
            lines[meter, sku, cents] += quantity - over
            lines[meter, sku, tier_cents] += over
            before += quantity
    amounts = (int(cents * quantity + Fraction(1, 2)) for (*_, cents), quantity in lines.items())
    return Decimal(sum(amounts)) / 100


@pytest.mark.engine
@pytest.mark.parametrize("seed", seeds(int(os.environ.get("GPUMETER_LABEL_SEEDS", 3))))
def test_drafts_invoices_and_groupings_follow_the_labels(gpumeter, seed):
    chance = random.Random(seed)
    prices, usage = invent_prices(chance), list(invent_usage(chance))
    tenants = {tenant: some_labels(chance, 0.4) for tenant in ZONES}

    def load(command, header, rows, *flags):
        gpumeter.run(*command.split(), "-", *flags,
                     stdin="\n".join([f"{header},{LABEL_COLUMNS}", *rows]))

    def load_prices():
        load("prices load", "meter,sku,price,tenant,plan,class,from,above,tier_mode", (
            f"{price['meter']},{price['sku']},{cents / 100},{price['tenant']},{price['plan']},"
            f"{'spot' * price['spot']},{rfc3339(price['start']) * bool(price['start'])},{above},"
            f"{'volume' * price['is_volume']},{cells(price['labels'])}"
            for price in prices for above, cents in price["tiers"]))

    def load_usage(*flags):
        load("import jobs", "id,tenant,gpu_model,gpus,start,end,class", (
            f"{use['id']},{use['tenant']},{use['sku']},{use['rate']},{use['start']},{use['end']},"
            f"{'spot' * use['spot']},{cells(use['labels'])}" for use in usage[::2]), *flags)
        load("import tokens", "id,tenant,model,input_tokens,time,output_tokens", (
            f"{use['id']},{use['tenant']},{use['sku']},{use['rate']},{use['start']},0,"
            f"{cells(use['labels'])}" for use in usage[1::2]), *flags)

    def load_tenants():
        load("tenants load", "tenant,timezone,daily_card_hours",
             (f"{tenant},{ZONES[tenant]},0,{cells(own)}" for tenant, own in tenants.items()))

    def expected():
        return {tenant: bill(tenant, own, prices, usage) for tenant, own in tenants.items()}

    def billed(*command):
        totals = Counter()
        for tenant, total in gpumeter.columns("tenant total", "invoices", *command):
            totals[tenant] += Decimal(total)
        return totals

    for step in chance.sample([load_prices, load_usage, load_tenants], 3):
        step()
    gpumeter.run("contracts", "load", "-", stdin="tenant,from,plan\ncore,2025-12,p")
    assert billed("drafts", "--period", "2026-01") == expected()
    gpumeter.check_breakdown("draft", "--tenant", "core", "--period", "2026-01")
    gpumeter.close("2026-01")
    assert billed("list") == expected()

    for use in chance.sample(usage, 30):
        use["labels"] = some_labels(chance, 0.6)
    tenants = {tenant: some_labels(chance, 0.4) for tenant in ZONES}
    load_usage("--amend")
    load_tenants()
    gpumeter.run("reconcile")
    assert billed("list") == expected()

    for number, in gpumeter.documents("number", "--tenant", list(ZONES)[seed % 3]):
        gpumeter.check_breakdown(number)
        gpumeter.check_proof(number)

    groups = Counter()
    for use in usage:
        labels = tenants[use["tenant"]] | use["labels"]
        key = use["tenant"], use["meter"], labels.get("user", ""), labels.get("qos", "")
        groups[key] += use["rate"] * (use["end"] - use["start"])
    window = ["hour", "day", "session"][seed % 3]
    for *key, quantity in gpumeter.columns("tenant meter user qos quantity", "usage", "--by",
                                           "user,qos", "--window", window):
        groups[tuple(key)] -= int(quantity)
    assert set(groups.values()) == {0}
