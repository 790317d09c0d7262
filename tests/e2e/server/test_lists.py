"""Sorting, filtering, counting and exporting, against Python's own sort of the whole list."""

import operator
import random
import re
from datetime import datetime
from decimal import Decimal
from urllib.parse import urlencode

import pytest

from product import assert_problem
from receivers import wait_for
from test_routes import Site

COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
               ">": operator.gt, ">=": operator.ge}
# These change from one request to the next, since time passes and each request is a use.
MOVING = {f"/api/v1/{name}" for name in ("nodes", "gaps", "overview", "credentials", "clock")}


def reader(name, rows):
    """What turns a column's text into a value that Python orders as the column is ordered."""
    texts = [str(row[name]) for row in rows if row[name] is not None]
    if name == "severity":
        return ["low", "medium", "high"].index
    if all(re.fullmatch(r"-?\d+(\.\d+)?", text) for text in texts):
        return Decimal
    if all(re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)", text) for text in texts):
        return datetime.fromisoformat
    return lambda text: (text.encode()[:300].lower(), text.encode()[:300])


def expected_rows(rows, sort, conditions):
    readers = {name: reader(name, rows) for name in rows[0]}
    for name, sign, text in conditions:
        read = readers[name]
        rows = [row for row in rows if (
            sign == "!=" if row[name] is None else COMPARISONS[sign](read(row[name]), read(text)))]
    for name, descends in reversed(sort):
        filled = [row for row in rows if row[name] is not None]
        rows = (sorted(filled, key=lambda row: readers[name](row[name]), reverse=descends)
                + [row for row in rows if row[name] is None])
    return rows


def read_pages(ask, query):
    rows, after = [], []
    while True:
        page = ask(query + after)
        assert "data" in page, (query, page)
        rows += page["data"]
        if "next" not in page:
            return rows, page.get("matching")
        after = [("after", page["next"])]


def check_list(ask, rows, dice):
    filled = [name for name in rows[0] if any(row[name] is not None for row in rows)
              and not any("\n" in str(row[name]) for row in rows)]
    sort = [(name, dice.random() < 0.5)
            for name in dice.sample(filled, min(len(filled), dice.choice([0, 1, 1, 2])))]
    conditions = [(name, dice.choice([*COMPARISONS, "!=", ">="]),
                   dice.choice([row[name] for row in rows if row[name] is not None]))
                  for name in dice.sample(filled, min(len(filled), dice.choice([0, 1, 1, 2])))]
    counts = dice.random() < 0.5
    query = [("limit", dice.randint(len(rows) // 5 + 1, len(rows) // 2 + 1)),
             *(("where", "".join(map(str, condition))) for condition in conditions)]
    query += [("sort", ",".join("-" * down + name for name, down in sort))] if sort else []
    query += [("count", "true")] if counts else []
    expected = expected_rows(rows, sort, conditions)
    assert read_pages(ask, query) == (expected, len(expected) if counts else None), query


@pytest.mark.engine
def test_the_pages_of_every_list_add_up_to_the_sorted_and_filtered_whole(blank):
    site, dice = Site(blank), random.Random(1)
    for node, in blank.columns("node", "nodes", "list"):  # A silent node's gap would keep growing.
        blank.run("nodes", "retire", node)
    blank.run("detect")
    for tenant in "own", "rival":
        blank.run("leases", "close", f"{tenant}-open", "--end", "2026-02-02")
    names = ["acme", "Acme", "zeta", "Beta", "北京", "a b", "9", "10"]
    blank.tenants("tenant,name,timezone", *(
        f"t{i},{dice.choice(names)},{dice.choice(['UTC', 'Asia/Shanghai'])}" for i in range(12)))
    blank.jobs(*(f"job-{i},t{dice.randrange(12)},H100,{dice.choice([1, 2, 0.5])},"
                 f"2026-03-0{dice.randint(2, 4)},2026-03-0{dice.randint(5, 9)}" for i in range(30)))
    blank.close("2026-03")
    blank.jobs(*(f"april-{i},t{i},H100,{i % 4 + 1},2026-04-01,2026-04-02" for i in range(9)))
    checked = set()
    for (method, path), entry in site.routes.items():
        parameters = [each["name"] for each in entry.get("parameters", [])]
        assert len(parameters) == len(set(parameters)), path
        if method != "GET" or "sort" not in parameters or path in MOVING or "{" in path:
            continue
        needed = {each["name"] for each in entry["parameters"] if each["required"]}
        given = [pair for pair in site.values((method, path), "own").items() if pair[0] in needed]
        given += [("period", "2026-04")] * path.endswith("/drafts")
        given += [("newest-first", "true")] * ("newest-first" in parameters and dice.randrange(2))

        def ask(query):
            url = f"{path}?{urlencode([*given, *query, ('format', 'json')])}"
            return site.server.request("GET", url, site.tokens["admin"]).json

        rows = ask([]).get("data", [])
        for _ in range(5 if len(rows) > 1 else 0):
            check_list(ask, rows, dice)
            checked.add(path.removeprefix("/api/v1/"))
        if path.endswith("/audit"):  # One of these is the order of the key, which is not sorted.
            for sort, descends in ("position", False), ("-position", True):
                assert read_pages(ask, [("sort", sort), ("limit", 40)])[0] == sorted(
                    rows, key=lambda row: row["position"], reverse=descends)
    assert checked >= {"tenants", "wallets", "invoices", "usage", "leases", "audit", "ledger",
                       "drafts"}

    # A tenant counts only its own rows, and cannot sort by a column that it is not given.
    token = site.tokens["tenant"]
    reply = site.server.request("GET", "/api/v1/wallets?count=true&where=tenant!%3Down", token)
    assert (reply.json["matching"], reply.getheader("Gpumeter-Matching")) == (0, "0")
    assert_problem(site.server.request("GET", "/api/v1/usage?sort=session", token), 400,
                   'no column "session"')


def test_a_command_sorts_filters_and_exports_for_a_spreadsheet(gpumeter):
    gpumeter.prices("card_time,H100,2")
    gpumeter.tenants("tenant,name", "a,=1+1", "b,北京", "c,Cern")
    gpumeter.jobs(*(f"{tenant},{tenant},H100,{gpus},2026-01-05T10:00Z,2026-01-05T11:00Z"
                    for tenant, gpus in [("a", 4.5), ("b", 5), ("c", 1)]))
    gpumeter.close("2026-01")
    flags = "--sort", "-hours_left,-due", "--where", "due>2", "--where", "due<=10"
    assert gpumeter.columns("tenant due name", "wallets", "list", *flags) == [
        ("b", "10.00", "北京"), ("a", "9.00", "'=1+1")]
    plain = gpumeter.run("wallets", "list", "--format", "csv").stdout
    assert gpumeter.run("wallets", "list", "--format", "csv", "--bom").stdout == "\ufeff" + plain
    assert "only to CSV" in gpumeter.run("wallets", "list", "--bom", status=2).stderr

    # The totals of a document still follow its lines.
    assert (gpumeter.run("invoices", "show", "INV-000001", "--sort", "amount").stdout
            == gpumeter.run("invoices", "show", "INV-000001").stdout)


@pytest.mark.engine
def test_many_tenants_are_sorted_by_what_they_owe_and_a_payment_counts_at_once(gpumeter):
    """Past 50 tenants a server caches balances, and past 120 it reads all payments at once."""
    gpumeter.prices("card_time,H100,1")
    gpumeter.run("settings", "set", "daily_card_hours", 0)
    gpumeter.jobs(*(f"job-{i},t{i:03},H100,{i},2026-01-05T10:00Z,2026-01-05T11:00Z"
                    for i in range(1, 126)))
    gpumeter.close("2026-01")
    gpumeter.run("payments", "add", "INV-000124", "--amount", "100.50", "--id", "first")
    gpumeter.run("payments", "add", "INV-000124", "--amount", "20", "--id", "second")
    gpumeter.run("adjustments", "add", "--tenant", "t123", "--period", "2026-01", "--amount=-3",
                 "--reason", "goodwill")
    flags = "--where", "tenant>=t123", "--sort", "due"
    assert gpumeter.documents("tenant kind paid due", *flags) == [
        ("t123", "credit_note", "0.00", "0.00"), ("t124", "invoice", "120.50", "3.50"),
        ("t123", "invoice", "0.00", "120.00"), ("t125", "invoice", "0.00", "125.00")]

    server, token = gpumeter.serve(), gpumeter.credential("viewer")

    def debtors():
        return server.request("GET", "/api/v1/wallets?recent=true&sort=-due&limit=2", token).json

    wait_for(lambda: "as_of" in debtors())
    assert [(row["tenant"], row["due"]) for row in debtors()["data"]] == [
        ("t125", "125.00"), ("t122", "122.00")]
    gpumeter.run("payments", "add", "INV-000125", "--amount", "125", "--id", "third")
    gpumeter.run("tenants", "freeze", "t121")
    assert [(row["tenant"], row["due"], row["state"]) for row in debtors()["data"]] == [
        ("t122", "122.00", "ok"), ("t121", "121.00", "frozen")]
