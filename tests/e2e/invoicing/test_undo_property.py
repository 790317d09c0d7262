"""For any inputs, with any of them undone later and months closed in between, each tenant's
documents add up to those of a store that never had the undone inputs.

GPUMETER_UNDO_SEEDS runs more seeds.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count

import pytest

from product import JOBS, NEVER_LATE, TOKENS, Gpumeter, seeds
from senders import HOUR, START, rfc3339

TENANTS = "acme", "bolt", "core"
OWNERS = *TENANTS, "team"
MONTHS = "2026-01", "2026-02"
STEPS, SET_UP_CHANGES = 45, 3
JOBS, TOKENS = JOBS.strip() + ",cpus,label.qos\n", TOKENS.strip() + ",label.qos\n"


@dataclass
class Input:
    arguments: tuple
    stdin: str = None
    revises: set = field(default_factory=set)  # the jobs and events that it stores or changes
    creates: set = field(default_factory=set)
    needs: set = field(default_factory=set)  # those that must exist for it
    change: str = None

    def give(self, gpumeter):
        gpumeter.run(*self.arguments, stdin=self.stdin)


class Story:
    """Makes inputs that never repeat each other's rows, and knows which of them stand."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count(1)
        self.standing, self.undone = [], []
        self.requests = {}  # their rows, without the label

    def qos(self):
        return self.random.choice(["", "high", "low"])

    def time(self):
        return START + self.random.randrange(50 * 24) * HOUR

    def stored(self, prefix):
        return sorted(name for each in self.standing for name in each.creates
                      if name.startswith(prefix))

    def job_row(self, name):
        start = self.time()
        end = start + self.random.randrange(1, 300) * HOUR + next(self.numbers)
        return ",".join([name, self.random.choice(OWNERS), self.random.choice(["H100", "A100"]),
                         self.random.choice(["0.5", "1", "4"]), rfc3339(start), rfc3339(end),
                         self.random.choice(["0", "16"]), self.qos()])

    def jobs(self):
        new = [f"job-{next(self.numbers)}" for _ in range(self.random.randrange(1, 4))]
        return Input(("import", "jobs", "-"), JOBS + "\n".join(map(self.job_row, new)),
                     set(new), set(new))

    def amendment(self):
        name = self.random.choice(self.stored("job"))
        return Input(("import", "jobs", "-", "--amend"), JOBS + self.job_row(name), {name})

    def assignment(self):
        name = self.random.choice(self.stored("job"))
        return Input(("sessions", "assign", name, "--tenant", self.random.choice(TENANTS)),
                     needs={name})

    def classification(self):
        name = self.random.choice(self.stored("job"))
        return Input(("sessions", "classify", name, "--class",
                      self.random.choice(["spot", "reserved", "on_demand"])), needs={name})

    def tokens(self):
        new = [f"request-{next(self.numbers)}" for _ in range(self.random.randrange(1, 4))]
        for name in new:
            self.requests[name] = (f"{name},{self.random.choice(OWNERS)},llama,"
                                   f"{rfc3339(self.time())},{self.random.randrange(10**8)},0")
        rows = [f"{self.requests[name]},{self.qos()}" for name in new]
        return Input(("import", "tokens", "-"), TOKENS + "\n".join(rows), creates=set(new))

    def relabelling(self):
        name = self.random.choice(self.stored("request"))
        return Input(("import", "tokens", "-", "--amend"),
                     f"{TOKENS}{self.requests[name]},{self.qos()}", creates={name}, needs={name})

    def tenant_label(self):
        return Input(("tenants", "load", "-"),
                     f"tenant,label.qos\n{self.random.choice(TENANTS)},{self.qos()}")

    def retraction(self):
        name = self.random.choice(self.stored("request"))
        return Input(("events", "retract", "--id", name, "--reason", "wrong"), needs={name})

    def prices(self):
        choose = self.random.choice
        meter, sku, price_class = choose([("card_time", "*", ""), ("card_time", "H100", ""),
                                          ("card_time", "*", "spot"), ("input_tokens", "*", ""),
                                          ("cpu_time", "*", "")])
        scope = (f"{meter},{sku},{choose(['', '2026-01-20', '2026-02-10'])},"
                 f"{choose(['', '', *TENANTS])},{price_class},{self.qos()}")
        rows = [f"{scope},{above},{choose('123')}.{next(self.numbers):04}"
                for above in choose([[0], [0, 50]])]
        return Input(("prices", "load", "-"),
                     "meter,sku,from,tenant,class,qos,above,price\n" + "\n".join(rows))

    def contract(self):
        row = (f"{self.random.choice(TENANTS)},{self.random.choice(MONTHS)},"
               f"0.{next(self.numbers):03},{self.random.choice([0, 500])}")
        return Input(("contracts", "load", "-"), "tenant,from,discount,commitment\n" + row)

    def alias(self):
        return Input(("aliases", "load", "-"),
                     f"model,sku\nA100,{self.random.choice(['H100', 'L4'])}")

    def mapping(self):
        choose = self.random.choice
        scope = f"{choose(OWNERS)},{choose(['', '2026-01-15', '2026-02-05'])}"
        shares = zip(self.random.sample(TENANTS, 3), choose([[100], [60, 40], [33, 33, 34]]))
        return Input(("owners", "load", "-"), "owner,from,tenant,share\n" + "\n".join(
            f"{scope},{tenant},{share}%" for tenant, share in shares))

    def reload(self):
        earlier = self.random.choice(self.reloadable())
        return Input(earlier.arguments, earlier.stdin, earlier.revises, earlier.creates)

    def reloadable(self):
        return [each for each in self.undone
                if not each.needs and each.creates - set(self.stored(""))]

    def next_input(self):
        makers = [self.jobs, self.tokens, self.prices, self.contract, self.alias, self.mapping,
                  self.tenant_label]
        makers += [self.amendment, self.assignment, self.classification] * bool(self.stored("job"))
        makers += [self.retraction, self.relabelling] * bool(self.stored("request"))
        makers += [self.reload] * bool(self.reloadable())
        return self.random.choice(makers)()

    def is_built_on(self, earlier):
        return any(later.revises & earlier.revises or later.needs & earlier.creates
                   for later in self.standing[self.standing.index(earlier) + 1:])


def set_up(gpumeter):
    gpumeter.run("init", *NEVER_LATE, "--daily-card-hours", 0,
                 "--approval-factor", "none")
    gpumeter.run("settings", "set", "late_tolerance_seconds", 300)
    gpumeter.tenants("tenant,tax_rate,timezone", "acme,0.2,UTC", "bolt,0,Asia/Shanghai",
                     "core,0.06,America/Los_Angeles")
    gpumeter.prices("card_time,*,2", "input_tokens,*,1")
    gpumeter.jobs(f"first,bolt,H100,1,{START},{START + 900 * HOUR}")


def billed(gpumeter):
    totals = Counter()
    for tenant, period, status, total in gpumeter.documents("tenant period status total"):
        assert status == "issued"
        totals[tenant, period] += Decimal(total)
    return {key: total for key, total in totals.items() if total}


def give_next(story, gpumeter):
    """An input that stores nothing repeats another, and is left out."""
    given = story.next_input()
    given.give(gpumeter)
    given.change = gpumeter.sql("SELECT max(id) FROM changes")[0][0]
    if given.change not in [SET_UP_CHANGES,
                            *(each.change for each in story.standing + story.undone)]:
        story.standing.append(given)


def undo_one(story, gpumeter):
    chosen = story.random.choice(story.standing)
    is_refused = story.is_built_on(chosen)
    done = gpumeter.run("changes", "undo", chosen.change, "--reason", "wrong", status=is_refused)
    assert ("undo that change first" in done.stderr) == is_refused
    if not is_refused:
        story.standing.remove(chosen)
        story.undone.append(chosen)


@pytest.mark.engine
@pytest.mark.parametrize("seed", seeds(int(os.environ.get("GPUMETER_UNDO_SEEDS", 5))))
def test_undone_inputs_leave_no_trace_in_the_bills(blank, tmp_path, seed):
    story = Story(seed)
    chores = [("reconcile",), ("archive",), ("rebuild",), *(("close", each) for each in MONTHS)]
    set_up(blank)
    for step in range(STEPS):
        chance = story.random.random()
        if step == STEPS * 3 // 4:  # From here on, a reconciliation alone must find what changed.
            for month in MONTHS:
                blank.run("close", month)
            chores = chores[:3]
        elif chance < 0.2:
            blank.run(*story.random.choice(chores))
        elif chance < 0.45 and story.standing:
            undo_one(story, blank)
        else:
            give_next(story, blank)

    clean = Gpumeter(tmp_path, tmp_path / "clean")
    set_up(clean)
    for each in story.standing:
        each.give(clean)
    for flags in ("--window", "day"), ("--by", "qos"):
        assert blank.rows("usage", *flags) == clean.rows("usage", *flags)
    blank.run("reconcile")
    for month in MONTHS:
        clean.run("close", month)
    assert story.undone and billed(blank) == billed(clean) != {}
    for number, in blank.documents("number")[::4]:
        blank.check_proof(number)
