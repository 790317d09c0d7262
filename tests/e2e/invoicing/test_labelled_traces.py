"""Real traces with seeded labels, cores and splits, against a calculation in Python.

GPUMETER_TRACES names other traces, as in "philly.jobs azure-conv.tokens".
"""

import csv
import gzip
import io
import os
import random
from collections import Counter
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from functools import reduce

import pytest

from traces import TRACES

pytestmark = pytest.mark.skipif(not TRACES.exists(), reason="there is no ../shared/traces")

EPOCH, MILLISECOND = datetime(1970, 1, 1, tzinfo=timezone.utc), timedelta(milliseconds=1)
NAMES = "user", "qos", "state", "department"
SHARES = {"grant-a": 333333, "grant-b": 166667, "grant-c": 500000}  # in millionths
# Timed usage is counted here in thousandths times milliseconds.
STEPS_PER_QUANTITY = dict(card_time=10**6, cpu_time=10**6, input_tokens=1, output_tokens=1)
STEPS_PER_PRICE = dict(card_time=3600 * 10**6, cpu_time=3600 * 10**6, input_tokens=10**6,
                       output_tokens=10**6)
# For every meter, and the most specific first.
PRICES = [(dict(state="NODE_FAIL"), 0), (dict(qos="high", department="physics"), 277),
          (dict(qos="high"), 311), ({}, 249)]


def to_ms(text):
    time = datetime.fromisoformat(text)
    return (time.replace(tzinfo=time.tzinfo or timezone.utc) - EPOCH) // MILLISECOND


def month_of(instant_ms):
    """Its name and its end."""
    time = EPOCH + instant_ms * MILLISECOND
    return f"{time:%Y-%m}", to_ms(f"{time.year + time.month // 12}-{time.month % 12 + 1:02}-01")


def parts(first, last):
    """How a range of things is split, by the rule of docs/owners.md."""
    left = 10**6
    for tenant, share in SHARES.items():
        before, after = first * share // left, last * share // left
        yield tenant, after - before
        first, last, left = first - before, last - after, left - share


def uses(row, split_from_ms):
    """Each is a tenant, a month, a meter and its steps."""
    if "time" in row:
        time = to_ms(row["time"])
        first = reduce(lambda number, byte: (31 * number + byte) % 999983, row["id"].encode(), 0)
        for meter in "input_tokens", "output_tokens":
            whole = [(row["tenant"], int(row[meter]))]
            for tenant, count in \
                    whole if time < split_from_ms else parts(first, first + int(row[meter])):
                yield tenant, month_of(time)[0], meter, count
        return
    start, end = to_ms(row["start"]), to_ms(row["end"])
    while start < end:
        month, cut = month_of(start)
        cut = min(cut, end, split_from_ms if start < split_from_ms else end)
        whole = [(row["tenant"], cut - start)]
        for tenant, length in whole if start < split_from_ms else parts(start, cut):
            yield tenant, month, "card_time", int(Decimal(row["gpus"]) * 1000) * length
            yield tenant, month, "cpu_time", row["cpus"] * 1000 * length
        start = cut


def load(gpumeter, command, rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    gpumeter.run(*command.split(), "-", stdin=text.getvalue())


def as_columns(labels):
    return {f"label.{name}": value for name, value in labels.items()}


@pytest.mark.more_data
@pytest.mark.parametrize("trace", os.environ.get("GPUMETER_TRACES", "theta.jobs").split())
def test_groupings_add_up_and_invoices_are_right(blank, trace):
    chance, kind = random.Random(trace), trace.split(".")[1]
    with gzip.open(TRACES / f"{trace}.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row |= as_columns(dict(user=f"u{chance.randrange(40)}", qos=chance.choice(["high", ""]),
                               state=chance.choice(["NODE_FAIL", *["COMPLETED"] * 9])))
        row |= dict(cpus=chance.choice([0, 8, 96])) if kind == "jobs" else {}
    owners = [owner for owner, _ in Counter(row["tenant"] for row in rows).most_common()]
    tenants = {tenant: dict(department=chance.choice(["physics", "biology", ""]),
                            qos=chance.choice(["high", "low", ""]))
               for tenant in [*owners, *SHARES]}
    starts = sorted(to_ms(row.get("start") or row["time"]) for row in rows)
    splits = {owner: chance.choice(starts[:len(starts) // 2]) for owner in owners[::3]}

    blank.run("init", "--daily-card-hours", 0)
    load(blank, "tenants load", [dict(tenant=tenant, **as_columns(labels))
                                 for tenant, labels in tenants.items()])
    load(blank, f"import {kind}", rows)
    load(blank, "owners load", [
        {"owner": owner, "tenant": tenant, "share": f"{Decimal(share) / 10**4}%",
         "from": (EPOCH + from_ms * MILLISECOND).isoformat()}
        for owner, from_ms in splits.items() for tenant, share in SHARES.items()])
    load(blank, "prices load", [dict(meter=meter, sku="*", price=cents / 100, **as_columns(labels))
                                for meter in STEPS_PER_PRICE for labels, cents in PRICES])

    used, lines, unsplit = Counter(), Counter(), Counter()
    for row in rows:
        for tenant, month, meter, steps in uses(row, splits.get(row["tenant"], 2**62)):
            labels = {name: row.get(f"label.{name}") or tenants[tenant].get(name, "")
                      for name in NAMES}
            cents = next(cents for wanted, cents in PRICES if wanted.items() <= labels.items())
            used[tenant, meter, *labels.values()] += steps
            lines[tenant, month, meter, cents] += steps
        for *_, meter, steps in uses(row, 2**62):
            unsplit[meter] += steps

    for names, window in [((), "month"), (NAMES, "month"), (("user",), "day"),
                          (("department", "qos"), "session")]:
        shown, expected, totals = Counter(), Counter(), Counter()
        for row in blank.rows("usage", "--window", window,
                              *["--by", ",".join(names)] * bool(names)):
            steps = Decimal(row["quantity"]) * STEPS_PER_QUANTITY[row["meter"]]
            shown[row["tenant"], row["meter"], *(row[name] for name in names)] += steps
            totals[row["meter"]] += steps
        for (tenant, meter, *values), steps in used.items():
            expected[tenant, meter, *(values[NAMES.index(name)] for name in names)] += steps
        assert (shown, totals) == (expected, unsplit), names

    due = Counter()
    for (tenant, month, meter, cents), steps in lines.items():
        unit = STEPS_PER_PRICE[meter]
        due[tenant, month] += Decimal((2 * steps * cents + unit) // (2 * unit)) / 100
    for month in sorted({month for _, month in due}):
        blank.run("close", month)
    invoices = blank.documents("tenant period total number")
    assert Counter({(tenant, month): Decimal(total) for tenant, month, total, _ in invoices}) == due
    *_, number = next(invoice for invoice in invoices if invoice[0] == "grant-b")
    blank.check_proof(number)
    blank.check_breakdown(number)
