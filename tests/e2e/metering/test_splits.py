"""One owner's usage, split among tenants."""

import csv
import json
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from functools import partial

import pytest

import proof_format
from product import NEVER_LATE, seeds
from receivers import wait_for
from senders import HOUR, START, Agent, Gateway, event, rfc3339


def owners(gpumeter, *lines, status=0):
    return gpumeter.run("owners", "load", "-", stdin="owner,tenant,share,from\n" + "\n".join(lines),
                        status=status).stderr


@pytest.mark.engine
def test_two_grants(gpumeter):
    gpumeter.prices("card_time,*,2.49")
    gpumeter.jobs(f"j,lab,H100,1,{START},{START + 10 * HOUR}")
    assert "add up to 90%" in owners(gpumeter, "lab,nsf,60", "lab,nih,30", status=1)
    assert "2 new" in owners(gpumeter, "lab,nsf,60%", "lab,nih,40%")
    for same in ("lab,nih,40", "lab,nsf,60"), ("lab,nsf,0.6", "lab,nih,0.4", "lab,doe,0"):
        assert "0 new, 2 already known" in owners(gpumeter, *same)
    listed = gpumeter.run("owners", "list", "--format", "csv").stdout
    assert "0 new, 2 already known" in gpumeter.run("owners", "load", "-", stdin=listed).stderr
    gpumeter.close("2026-01")
    assert gpumeter.documents("tenant total") == [("nih", "9.96"), ("nsf", "14.94")]

    proof = gpumeter.run("invoices", "proof", gpumeter.documents("number")[1][0]).stdout
    lines = proof_format.read(proof)
    assert "nih" not in proof and "nih" not in str(list(proof_format.records(lines)))
    (evidence,) = (value for name, value in lines if name == "evidence")
    ((start_ms, end_ms, _, _, shares),) = evidence["only"]["0"]
    assert proof_format.count_of_share(shares, int(start_ms), int(end_ms)) == 6 * HOUR * 1000

    owners(gpumeter, "lab,nsf,50", "lab,doe,50")
    assert gpumeter.sessions() == [("doe", "j", "18000"), ("nsf", "j", "18000")]
    gpumeter.run("changes", "undo", gpumeter.rows("changes", "list")[-1]["id"], "--reason", "slip")
    assert gpumeter.sessions() == [("nih", "j", "14400"), ("nsf", "j", "21600")]


def test_a_minimum_is_applied_once_and_then_split(gpumeter):
    gpumeter.run("prices", "load", "-",
                 stdin="meter,sku,price,minimum_seconds\ncard_time,*,10,3600")
    owners(gpumeter, "lab,a,70", "lab,b,30")
    gpumeter.jobs(f"j,lab,H100,1,{START},{START + 60}")
    gpumeter.close("2026-01")
    assert gpumeter.documents("tenant total") == [("a", "7.00"), ("b", "3.00")]


@pytest.mark.engine
def test_a_split_holds_through_matching_a_dry_run_the_archive_and_retention(blank):
    blank.run("init", *NEVER_LATE)
    blank.run("meters", "add", "egress", "--event-type", "net", "--value-field", "gb",
              "--unit", "GB")
    blank.prices("card_time,*,10", "memory,*,1", "egress,*,1", "output_tokens,*,1000",
                 "reasoning_tokens,*,2000", "unknown_requests,*,0")
    agent = Agent(blank)
    agent.sees("lab", "c/7", 0, 2 * HOUR, job="7", cluster="c")
    blank.sacct(f"c|7|7|lab|RUNNING|{START}|Unknown|3600|gres/gpu=1")
    blank.jobs(f"own,lab,H100,1,{START + 5 * HOUR},{START + 6 * HOUR}")
    Gateway(blank, agent.server).send(
        event("n", "lab", type="net", time=0, gb=8), event("u", "lab", time=0),
        event("r", "lab", time=0, usage=dict(
            prompt_tokens=0, completion_tokens=4000,
            completion_tokens_details=dict(reasoning_tokens=1000))))
    # 20 for the job's GPU, 2 for its memory, 8 for egress and 5 for tokens; and 10 for the other.
    split = "owner,tenant,share\nlab,a,75\nlab,b,25"
    dry = blank.run("owners", "load", "-", "--dry-run", "--format", "csv", stdin=split).stdout
    assert {row["tenant"]: row["after"] for row in csv.DictReader(dry.splitlines())} == {
        "a": "33.75", "b": "11.25", "lab": "0.00"}
    blank.run("owners", "load", "-", stdin=split)
    blank.run("sessions", "assign", "own", "--tenant", "a", "--reason", "a's own")
    assert blank.quantity(meter="unknown_requests") == 1
    blank.run("archive")
    blank.close("2026-01")
    assert blank.documents("tenant total") == [("a", "36.25"), ("b", "8.75")]
    for (number,) in blank.documents("number"):
        blank.check_proof(number)
    usage = blank.rows("usage")
    for (number,) in blank.columns("id", "findings", "list"):
        blank.run("findings", "resolve", number, "--as", "dismissed", "--reason", "it was off")
    blank.run("settings", "set", "evidence_months", 1)
    assert int(blank.rows("expire")[0]["batches_removed"]) > 0
    blank.run("rebuild")
    assert blank.rows("usage") == usage


def test_a_restated_part_has_its_shares(gpumeter):
    gpumeter.prices("card_time,*,10")
    owners(gpumeter, "lab,a,70", "lab,b,30", f"lab,c,,{START + HOUR}")
    gpumeter.jobs(f"j,lab,H100,1,{START},{START + 2 * HOUR}")
    gpumeter.close("2026-01")
    assert gpumeter.documents("total") == [("7.00",), ("3.00",), ("10.00",)]
    gpumeter.check_proof("INV-000002")
    lines = proof_format.read(gpumeter.run("invoices", "proof", "INV-000002").stdout)
    assert [value["shares"] for name, value in lines if name == "restated"] == ["70,30"]


def test_an_owner_stops_with_any_of_its_tenants_and_resumes_with_the_last(gpumeter, receiver):
    owners(gpumeter, "lab,a,50", "lab,b,50")
    gpumeter.jobs(f"j,lab,H100,1,{START},{START + 60}")
    gpumeter.run("hooks", "add", "plane", "--url", receiver.url)
    for verb in "freeze", "unfreeze":
        for tenant in "a", "b":
            gpumeter.run("tenants", verb, tenant, "--reason", "audit")
    gpumeter.serve()
    wait_for(lambda: len(receiver.requests) == 4)
    bodies = [json.loads(body) for _, _, body in receiver.requests]
    assert sorted((body["type"], body["data"]["owners"]) for body in bodies) == [
        ("tenant.resumed", ["a"]), ("tenant.resumed", ["b", "lab"]),
        ("tenant.suspended", ["a", "lab"]), ("tenant.suspended", ["b", "lab"])]


class Story:
    """Random splits and usage, and what the manual says that each tenant then pays for."""

    PRICES = {"card_time": Fraction("2.49") / HOUR, "cpu_time": Fraction("0.031") / HOUR,
              "ram": Fraction("0.007") / HOUR, "storage": Fraction("11.3") / (730 * HOUR),
              "memory": Fraction("0.5") / HOUR, "input_tokens": Fraction(900, 10**6),
              "output_tokens": Fraction(1700, 10**6)}

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.splits = {at: self.any_split() for at in [0, *self.random.sample(
            range(START + 1, START + 20 * HOUR), 2)]}
        self.expected, self.whole = Counter(), Counter()

    def any_split(self):
        tenants = sorted(self.random.sample(["a", "b,=%", "c", "d"], self.random.randint(2, 4)))
        cuts = [0, *sorted(self.random.sample(range(1, 10**6), len(tenants) - 1)), 10**6]
        return {tenant: Decimal(high - low) / 10**4
                for tenant, low, high in zip(tenants, cuts, cuts[1:])}

    def share_out(self, meter, level, at, first, end):
        split = self.splits[max(start for start in self.splits if start <= at)]
        self.whole[meter] += level * (end - first)
        for count, tenant in enumerate(split, 1):
            shares = ",".join(map(str, list(split.values())[:count]))
            self.expected[tenant, meter] += level * proof_format.count_of_share(shares, first, end)

    def hold(self, start_ms, end_ms, **levels):
        cuts = sorted({start_ms, end_ms} | {at * 1000 for at in self.splits
                                            if start_ms < at * 1000 < end_ms})
        for meter, level in levels.items():
            for first, end in zip(cuts, cuts[1:]):
                self.share_out(meter, Fraction(level) / 1000, first // 1000, first, end)

    def job(self, name):
        start_ms = START * 1000 + self.random.randrange(20 * HOUR * 1000)
        end_ms = start_ms + self.random.randrange(1, 10**self.random.randint(1, 8))
        gpus = self.random.choice(["0", "0.5", "3"])
        cpus, ram, storage = (Decimal(self.random.randrange(1, 9999)) / 100 for _ in range(3))
        self.hold(start_ms, end_ms, card_time=gpus, cpu_time=cpus, ram=ram, storage=storage)
        times = ",".join(f"{rfc3339(ms // 1000)[:-1]}.{ms % 1000:03}Z" for ms in (start_ms, end_ms))
        return f"{name},lab,H100,{gpus},{times},{cpus},{ram},{storage},c"

    def request(self, name):
        at, offset = START + self.random.randrange(20 * HOUR), 0
        for byte in name.encode():
            offset = (offset * 31 + byte) % 999983
        counts = [self.random.randrange(1, 10**self.random.randint(1, 5)) for _ in range(2)]
        for meter, count in zip(["input_tokens", "output_tokens"], counts):
            self.share_out(meter, 1, at, offset, offset + count)
        return f"{name},lab,llama,{at},{counts[0]},{counts[1]}"


@pytest.mark.engine
@pytest.mark.parametrize("seed", seeds(3))
def test_the_parts_add_up_in_any_order_and_every_window(blank, seed):
    blank.run("init", *NEVER_LATE, "--timezone", "Asia/Kathmandu")
    blank.run("prices", "load", "-", stdin="meter,sku,price,per\ncard_time,*,2.49,\n"
              "cpu_time,*,0.031,\nram,*,0.007,\nstorage,*,11.3,month\nmemory,*,0.5,\n"
              "input_tokens,*,900,\noutput_tokens,*,1700,")
    story, agent = Story(seed), Agent(blank)
    jobs = "\n".join(["id,tenant,gpu_model,gpus,start,end,cpus,ram_gib,storage_gib,cluster",
                      *(story.job(f"j{number}") for number in range(30))])
    steps = [partial(blank.run, "import", "jobs", "-", stdin=jobs),
             partial(blank.tokens, *(story.request(f"r{number}") for number in range(60))),
             *(partial(owners, blank, *(f'lab,"{tenant}",{share}%,{at or ""}'
                                        for tenant, share in split.items()))
               for at, split in story.splits.items())]
    seen_from = sorted(story.splits)[1] - START - 2000
    story.hold((START + seen_from) * 1000, (START + seen_from + 5003) * 1000, card_time=1, memory=1)
    steps += [partial(agent.send, batch) for batch in agent.batches(
        "lab", "pod", seen_from, seen_from + 5003, step=997, cluster="other")]
    story.random.shuffle(steps)
    for step in steps:
        step()

    def usage(*ranges):
        sums = Counter()
        for flags in ranges:
            for tenant, meter, quantity in blank.columns("tenant meter quantity", "usage", *flags):
                sums[tenant, meter] += Fraction(quantity)
        return sums

    assert story.whole == {meter: sum(part for (_, own), part in story.expected.items()
                                      if own == meter) for meter in story.PRICES}
    for window in "5m", "day", "session":
        assert usage(["--window", window]) == story.expected
    cut = rfc3339(START + seen_from + 1234)[:-1] + ".567Z"
    assert usage(["--to", cut], ["--from", cut]) == story.expected
    blank.run("rebuild")
    assert usage([]) == story.expected

    blank.close("2026-01")
    cents = Counter()
    for (tenant, meter), quantity in story.expected.items():
        cents[tenant] += int(quantity * story.PRICES[meter] * 100 + Fraction(1, 2))
    documents = blank.documents("tenant total number")
    assert {tenant: Decimal(total) * 100 for tenant, total, _ in documents} == cents
    blank.check_proof(documents[0][2])


def test_a_split_leaves_the_proofs_and_the_causes_of_other_months_alone(gpumeter):
    gpumeter.prices("card_time,*,1")
    gpumeter.jobs("jan,lab,H100,1,2026-01-05T00:00Z,2026-01-05T10:00Z",
                  "feb,lab,H100,1,2026-02-05T00:00Z,2026-02-05T10:00Z",
                  "mar,lab,H100,1,2026-03-05T00:00Z,2026-03-05T10:00Z",
                  "eve,lab,H100,1,2026-02-28T20:00Z,2026-03-01T06:00Z")
    owners(gpumeter, "lab,nsf,60,2026-03", "lab,nih,40,2026-03")
    for month in "2026-01", "2026-02", "2026-03":
        gpumeter.close(month)
    found = {}
    for number, tenant, period, total in gpumeter.documents("number tenant period total"):
        lines = proof_format.read(gpumeter.run("invoices", "proof", number).stdout)
        found[tenant, period] = (total, sum(name == "evidence" for name, _ in lines),
                                 [value["session"] for name, value in lines if name == "restated"])
    assert found == {("lab", "2026-01"): ("10.00", 1, []),
                     ("lab", "2026-02"): ("14.00", 1, ["eve"]),
                     ("nih", "2026-03"): ("6.40", 1, ["eve"]),
                     ("nsf", "2026-03"): ("9.60", 1, ["eve"])}

    gpumeter.run("changes", "undo", 3, "--reason", "a mistake")
    gpumeter.run("prices", "load", "-", stdin="meter,sku,price,until\ncard_time,H100,2,2026-02")
    gpumeter.run("reconcile")
    assert gpumeter.documents("total cause", "--period", "2026-01")[1:] == [("10.00", "price")]


def test_an_owner_that_looks_like_another_is_warned_of(gpumeter):
    def imported(job, owner):
        return gpumeter.jobs(f"{job},{owner},H100,1,{START},{START + HOUR}").stderr
    imported(1, "physics")
    assert '"Physics" and "physics" look alike' in owners(gpumeter, "Physics,a,50", "Physics,b,50")
    assert '"physics" and "Physics" look alike' in imported(2, "physics")
    assert "look alike" not in owners(gpumeter, "physics,a,50", "physics,b,50")
    assert "look alike" not in imported(3, "physics") + imported(4, "chem")
    assert "look alike" not in owners(gpumeter, "CHEM,chem") + imported(5, "chem")
