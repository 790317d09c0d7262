"""Random prices, usage and corrections, against the rules of docs/documents.md in fractions."""

import random
from collections import Counter, defaultdict
from copy import deepcopy
from decimal import Decimal
from fractions import Fraction
from math import floor

import pytest

from product import TOKENS, seeds

pytestmark = pytest.mark.engine

FIRST, LAST = 1767225600, 1769904000  # of January 2026
DRAFT = "draft", "--tenant", "acme", "--period", "2026-01"
# For each meter, the steps in what a price is per, and in the unit of a quantity.
STEPS = {"card_time": (3_600_000_000, 1_000_000), "input_tokens": (1_000_000, 1)}


def rounded(value):
    return floor(value + Fraction(1, 2))


def largest_remainders(total, exact):
    amounts = {name: floor(value) for name, value in exact.items()}
    order = sorted(exact, key=lambda name: (amounts[name] - exact[name], name))
    for name in order[:total - sum(amounts.values())]:
        amounts[name] += 1
    return amounts


def rounded_parts(total, exact):
    """The names of sessions start with "job", and sort before those of API keys."""
    keys = {name: value for name, value in exact.items() if not name.startswith("job")}
    amounts = largest_remainders(
        total, {**{name: exact[name] for name in exact.keys() - keys}, "~": sum(keys.values())})
    return {**largest_remainders(amounts.pop("~"), keys), **amounts}


def first_steps(uses, wanted):
    """Who has the first steps of some uses, each (name, from_ms, to_ms, steps per ms)."""
    taken, instants = Counter(), sorted({instant for use in uses for instant in use[1:3]})
    for start, end in zip(instants, instants[1:]):
        running = sorted((name, rate) for name, low, high, rate in uses if low <= start < high)
        whole_ms = min(end - start, wanted // (sum(rate for _, rate in running) or 1))
        for name, rate in running:
            taken[name] += rate * whole_ms
            wanted -= rate * whole_ms
        for name, rate in running if whole_ms < end - start else ():
            taken[name] += min(rate, wanted)
            wanted -= min(rate, wanted)
    return taken


class Model:
    """One tenant's January. Amounts are in cents."""

    def __init__(self):
        self.prices, self.jobs, self.requests = {meter: {} for meter in STEPS}, {}, []
        self.discount = self.commitment = self.adjustment = 0

    def lots(self, meter):
        """In the order in which tiers count them, each (its line's meter, price, uses)."""
        uses = self.requests if meter == "input_tokens" else [
            (name, start * 1000, end * 1000, rate)
            for name, (rate, start, end) in self.jobs.items()]
        starts = sorted(self.prices[meter])
        for start, until in zip(starts, [*starts[1:], LAST]):
            price, low, high = self.prices[meter][start], max(start, FIRST) * 1000, until * 1000
            yield meter, price, [(name, max(begin, low), min(end, high), rate)
                                 for name, begin, end, rate in uses if begin < high and end > low]
            yield "card_time_rounding", price, [
                (name, end - 1, end, rate * (
                    max(price["minimum_ms"], end - begin + (begin - end) % price["step_ms"])
                    - (end - begin)))
                for name, begin, end, rate in uses if meter == "card_time" and low < end <= high]

    def lines(self, meter):
        """By the line's meter and price, the steps of each name."""
        lines, before, lots = defaultdict(Counter), 0, list(self.lots(meter))
        sizes = [sum((end - begin) * rate for _, begin, end, rate in uses) for *_, uses in lots]
        for (kind, price, uses), size in zip(lots, sizes):
            bounds = [above * STEPS[meter][0] for above, _ in price["tiers"]] + [10**30]
            for (_, cents), low, high in zip(price["tiers"], bounds, bounds[1:]):
                if not price["is_volume"]:
                    lines[kind, cents] += (first_steps(uses, max(0, high - before))
                                           - first_steps(uses, max(0, low - before)))
                elif low < sum(sizes) <= high:
                    lines[kind, cents] += first_steps(uses, size)
            before += size
        return lines

    def rows(self):
        """By the line's meter, its price and a name, the quantity and the amount."""
        rows, costs = {}, Counter()
        for meter, (per, unit) in STEPS.items():
            for (kind, cents), steps in self.lines(meter).items():
                exact = {name: count * cents / per for name, count in steps.items()}
                for name, amount in rounded_parts(rounded(sum(exact.values())), exact).items():
                    rows[kind, cents, name] = Fraction(steps[name], unit), amount
                    costs[name] += amount
        cost = sum(costs.values())
        discount = rounded(Fraction(cost * self.discount, 100))
        exact = {name: Fraction(discount * own, cost or 1) for name, own in costs.items()}
        for name, amount in rounded_parts(discount, exact).items():
            rows["discount", 0, name] = 0, -amount
        rows["commitment", 0, ""] = 0, max(0, self.commitment - cost + discount)
        rows["adjustment", 0, ""] = 0, self.adjustment
        return {key: value for key, value in rows.items() if any(value)}


def added_up(rows):
    sums = defaultdict(lambda: (0, 0))
    for row in rows:
        key = (row["meter"], Fraction(row["price"] or 0) * 100,
               "" if row["kind"] == row["meter"] else row["name"])
        sums[key] = (sums[key][0] + Fraction(row["quantity"] or 0),
                     sums[key][1] + Fraction(row["amount"]) * 100)
    return {key: value for key, value in sums.items() if any(value) and key[0] != "tax"}


class Operator:
    """Does each thing to the product and to the model."""

    def __init__(self, gpumeter, chance):
        self.gpumeter, self.chance, self.model = gpumeter, chance, Model()
        gpumeter.run("init", "--approval-factor", "none",
                     *["--prices-include-tax"] * (chance.random() < 0.3))
        gpumeter.tenants("tenant,tax_rate", "acme,0.08875")
        for meter in STEPS:
            self.price(meter, 0)

    def price(self, meter=None, start=None):
        chance = self.chance
        meter = meter or chance.choice(list(STEPS))
        start = chance.choice([0, FIRST + chance.randrange(10**5)]) if start is None else start
        minimum, step = chance.choice([0, 7200]), chance.choice([1, 900])
        aboves = [0, *sorted(chance.sample(range(1, 60), chance.choice([0, 1, 2, 2])))]
        price = self.model.prices[meter][start] = {
            "tiers": [(above, Fraction(chance.randrange(1, 50_000), 100)) for above in aboves],
            "is_volume": chance.random() < 0.25,
            "minimum_ms": minimum * 1000, "step_ms": step * 1000}
        rounding = f"{minimum},{step}" if meter == "card_time" else ","
        self.gpumeter.run("prices", "load", "-", stdin="\n".join([
            "meter,sku,from,tier_mode,minimum_seconds,increment_seconds,above,price",
            *(f"{meter},*,{start or ''},{'volume' * price['is_volume']},{rounding},{above},"
              f"{Decimal(int(cents * 100)) / 10_000}" for above, cents in price["tiers"])]))

    def jobs(self):
        lines = []
        for name in (f"job-{number}" for number in self.chance.sample(range(10), 3)):
            start = FIRST + self.chance.randrange(10**5)
            end = start + self.chance.randrange(1, 40_000)
            milligpus = self.chance.choice([250, 3000])
            self.model.jobs[name] = milligpus, start, end
            lines.append(f"{name},acme,H100,{milligpus / 1000},{start},{end}")
        self.gpumeter.jobs(*lines, flags=["--amend"])

    def requests(self):
        lines = []
        for _ in range(5):
            key, count = "key-" + self.chance.choice("abc"), self.chance.randrange(10**7)
            time = FIRST + self.chance.randrange(20) * 5000
            self.model.requests.append((key, time * 1000, time * 1000 + 1, count))
            lines.append(f"{self.chance.getrandbits(64)},acme,llama,{time},{count},0,{key}")
        self.gpumeter.run("import", "tokens", "-",
                          stdin="\n".join([TOKENS.strip() + ",api_key", *lines]))

    def contract(self):
        discount, commitment = self.chance.choice([0, 7, 33]), self.chance.choice([0, 300])
        self.model.discount, self.model.commitment = discount, commitment * 100
        self.gpumeter.run("contracts", "load", "-", stdin="tenant,from,discount,commitment\n"
                          f"acme,2026-01,{discount}%,{commitment}")

    def adjustment(self):
        cents = self.chance.choice([-1, 1]) * self.chance.randrange(1, 999)
        self.model.adjustment += cents
        self.gpumeter.run("adjustments", "add", *DRAFT[1:], f"--amount={Decimal(cents) / 100}",
                          "--reason", "support")

    def mistake(self):
        """A change that is billed and then undone."""
        before = deepcopy(self.model)
        self.requests()
        self.gpumeter.run("reconcile")
        self.gpumeter.run("changes", "undo", self.gpumeter.rows("changes", "list")[-1]["id"],
                          "--reason", "the wrong file")
        self.model = before

    def void(self):
        invoices = [row for row in self.gpumeter.documents("kind number") if row[0] == "invoice"]
        self.gpumeter.run("invoices", "void", invoices[-1][1], "--reason", "the wrong address")


@pytest.mark.parametrize("seed", seeds(5))
def test_each_line_is_the_sum_of_its_rows_and_each_session_of_its_documents(blank, seed):
    chance = random.Random(seed)
    operator, issued = Operator(blank, chance), {}
    for step in "jobs", "requests", "contract", "price", "jobs":
        getattr(operator, step)()
    assert added_up(blank.check_breakdown(*DRAFT)) == operator.model.rows()
    steps = ["price", "jobs"] * 2 + ["requests", "contract", "adjustment", "mistake", "void"]
    for step in [None, *chance.sample(steps, 7)]:
        if step:
            getattr(operator, step)()
        blank.run("close", "2026-01")
        fresh = [row for row in blank.documents("number total") if row[0] not in issued]
        for number, total in fresh:
            issued[number] = blank.check_breakdown(number)
            assert sum(Decimal(row["amount"]) for row in issued[number]) == Decimal(total)
        if fresh:  # A change that leaves the total as it was issues nothing.
            assert added_up(sum(issued.values(), [])) == operator.model.rows()
    assert len(issued) > 2
    for number, rows in issued.items():
        assert blank.rows("invoices", "breakdown", number) == rows
