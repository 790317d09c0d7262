"""Token events in batches of 100, into gpumeter and PostgreSQL. Usage: BUILD"""

import json
import random
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from metered import FIRST_MINUTE, Metered, goal
from postgres_peer import Postgres

BATCHES, BATCH_EVENTS = 5000, 100
EVENTS = BATCHES * BATCH_EVENTS
TENANTS = [f"tenant-{number:02}" for number in range(50)]
TIME = datetime.fromtimestamp(FIRST_MINUTE * 60, timezone.utc).isoformat()


class Event(NamedTuple):
    id: str
    tenant: str
    model: str
    input_tokens: int
    output_tokens: int


def make_batches() -> list[list[Event]]:
    """Random ids, 50 tenants and 4 models. One batch in 20 is an earlier one, sent again."""
    chance = random.Random(1)
    batches: list[list[Event]] = []
    for number in range(1, BATCHES + 1):
        batches.append(chance.choice(batches) if number % 20 == 0 else [
            Event(str(uuid.UUID(int=chance.getrandbits(128))), chance.choice(TENANTS),
                  f"model-{chance.randrange(4)}", chance.randrange(1, 8000),
                  chance.randrange(1, 2000)) for _ in range(BATCH_EVENTS)])
    return batches


def as_json(batch: list[Event], **more: str) -> bytes:
    events = [dict(
        specversion="1.0", id=event.id, source="gateway", type="request", subject=event.tenant,
        time=TIME, data=dict(model=event.model, input_tokens=event.input_tokens,
                             output_tokens=event.output_tokens, **more)) for event in batch]
    return json.dumps(events, separators=(",", ":")).encode()


def as_sql(batch: list[Event]) -> str:
    rows = ",".join(f"('gateway','{TIME}',{repr(tuple(event))[1:]}" for event in batch)
    return f"INSERT INTO events VALUES {rows} ON CONFLICT DO NOTHING;\n"


def into_gpumeter(server: Metered, shares: list[list[list[Event]]],
                  **more: str) -> tuple[float, int]:
    def send(bodies: list[bytes]) -> None:
        connection = server.connect()
        for body in bodies:
            server.ask("POST", "events", body, connection)

    bodies = [[as_json(batch, **more) for batch in share] for share in shares]
    start = time.perf_counter()
    with ThreadPoolExecutor(len(shares)) as senders:
        list(senders.map(send, bodies))
    seconds = time.perf_counter() - start
    return seconds, sum(int(row["quantity"]) for row in server.ask("GET", "usage"))


def into_postgres(peer: Postgres, shares: list[list[list[Event]]]) -> tuple[float, int]:
    peer.run("CREATE TABLE events (source text, time timestamptz, id text, tenant text, model text,"
             " input_tokens bigint, output_tokens bigint, PRIMARY KEY (source, id))")
    scripts = [Path(peer.folder, f"{i}.sql") for i in range(len(shares))]
    for script, share in zip(scripts, shares):
        script.write_text("".join(map(as_sql, share)))
    start = time.perf_counter()
    for sender in [subprocess.Popen(peer.psql(f"-f{script}")) for script in scripts]:
        sender.wait()
    seconds = time.perf_counter() - start
    return seconds, int(peer.run("SELECT sum(input_tokens + output_tokens) FROM events"))


def compare_budgets(build: Path, folder: Path, batches: list[list[Event]]) -> None:
    """Every event has an API key. The runs alternate, so that a drift of the machine shows."""
    for run, has_budgets in enumerate([False, True] * 2):
        with Metered(build, folder / f"budgets-{run}") as server:
            server.ask("POST", "prices", b"meter,sku,price\ninput_tokens,*,1\noutput_tokens,*,4\n")
            server.ask("POST", "tenants", "\n".join(["tenant", *TENANTS]).encode())
            for tenant in TENANTS if has_budgets else []:
                server.run("budgets", "set", tenant, "--label", "api_key=k", "--window", "month",
                           "--amount", "1000000")
            before = server.processor_seconds()
            seconds, _ = into_gpumeter(server, [batches[i::32] for i in range(32)], api_key="k")
            used_seconds = server.processor_seconds() - before
            if has_budgets and not all(float(row["spent"]) for row in server.ask("GET", "budgets")):
                sys.exit("A budget counted nothing.")
        print(f"With {'a' if has_budgets else 'no'} budget on each key: {EVENTS / seconds:,.0f} "
              f"events a second, and {used_seconds / EVENTS * 1e6:.1f} µs of processor time each.")


def main(build: Path, folder: Path) -> None:
    batches = make_batches()
    expected = sum(event.input_tokens + event.output_tokens
                   for event in {event for batch in batches for event in batch})
    for senders in 8, 32, 64:
        shares = [batches[i::senders] for i in range(senders)]
        with Metered(build, folder / str(senders)) as server:
            seconds, tokens = into_gpumeter(server, shares)
        with Postgres() as peer:
            peer_seconds, peer_tokens = into_postgres(peer, shares)
        if not tokens == peer_tokens == expected:
            sys.exit(f"The totals differ: {tokens}, {peer_tokens} and {expected}.")
        print(f"{EVENTS:,} events from {senders} senders give the same total in both. "
              f"PostgreSQL stores {EVENTS / peer_seconds:,.0f} a second.")
        goal("Events a second", EVENTS / seconds, least=50000)
        goal("Events, times PostgreSQL's rate", peer_seconds / seconds, least=1)
    compare_budgets(build, folder, batches)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
