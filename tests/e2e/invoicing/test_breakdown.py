"""The breakdown of a document's lines, and the cost of each API key."""

import json

from product import TOKENS

JANUARY = "--tenant", "acme", "--period", "2026-01"


def requests(gpumeter, *lines):
    gpumeter.run("import", "tokens", "-", stdin="\n".join([TOKENS.strip() + ",api_key", *lines]))


def test_tiers_split_a_session_and_a_note_shows_what_moved(gpumeter):
    def breakdown(*words):
        return [(line, name, int(seconds) // 3600, amount) for line, name, seconds, amount
                in gpumeter.columns("line name quantity amount", "invoices", "breakdown", *words)]

    gpumeter.run("prices", "load", "-",
                 stdin="meter,sku,above,price\ncard_time,*,0,3\ncard_time,*,100,1")
    gpumeter.jobs("c,acme,H100,8,2026-01-05T00:00Z,2026-01-05T10:00Z",
                  "b,acme,H100,8,2026-01-06T00:00Z,2026-01-06T10:00Z",
                  "a,acme,H100,1,2026-01-07T00:00Z,2026-01-07T10:00Z")
    gpumeter.run("close", "2026-01")
    gpumeter.jobs("late,acme,H100,1,2026-01-02T00:00Z,2026-01-02T05:00Z")
    gpumeter.run("reconcile")
    assert breakdown("INV-000001") == [("1", "c", 80, "240.00"), ("1", "b", 20, "60.00"),
                                       ("2", "b", 60, "60.00"), ("2", "a", 10, "10.00")]
    assert gpumeter.columns("start end", "invoices", "breakdown", "INV-000001", "--name", "b") == [
        ("2026-01-06T00:00:00Z", "2026-01-06T02:30:00Z"),
        ("2026-01-06T02:30:00Z", "2026-01-06T10:00:00Z")]
    assert breakdown("DN-000001", "--line", 1) == [
        ("1", "late", 5, "15.00"), ("1", "b", -5, "-15.00"), ("1", "b", 5, "5.00")]
    assert gpumeter.columns("session total", "sessions", "list", *JANUARY) == [
        ("a", "10.00"), ("b", "110.00"), ("c", "240.00"), ("late", "15.00")]
    assert "no line 2, since its last is 1" in gpumeter.run(
        "invoices", "breakdown", "DN-000001", "--line", 2, status=1).stderr

    # One job takes the place of another, on a line that the next note does not have.
    gpumeter.jobs("a,acme,H100,0,2026-01-07T00:00Z,2026-01-07T10:00Z",
                  "z,acme,H100,1,2026-01-07T00:00Z,2026-01-07T10:00Z",
                  "other,acme,A100,1,2026-01-07T00:00Z,2026-01-07T01:00Z", flags=["--amend"])
    gpumeter.run("settings", "set", "approval_amount", 1)
    gpumeter.run("reconcile", status=3)
    assert breakdown("latest", *JANUARY) == breakdown("draft", *JANUARY) == [
        ("1", "other", 1, "3.00"), ("", "z", 10, "10.00"), ("", "a", -10, "-10.00")]


def test_a_key_has_its_cost_and_its_requests_as_each_document_billed_them(gpumeter):
    gpumeter.prices("input_tokens,*,1", "output_tokens,*,10")
    requests(gpumeter, "r1,acme,llama-70b,2026-01-05,1004000,100000,web",
             "r2,acme,llama-70b,2026-01-06,2003000,0,web", "r3,acme,llama-70b,2026-01-06,500000,0,",
             "r4,acme,llama-70b-instruct,2026-01-07,7000000,0,batch")
    gpumeter.run("close", "2026-01")
    requests(gpumeter, "late,acme,llama-70b,2026-01-08,4000000,0,web")
    gpumeter.run("reconcile")
    line = "invoices", "breakdown", "INV-000001", "--line", 1
    assert gpumeter.columns("sku kind name quantity amount", *line) == [
        ("llama-70b", "key", "web", "3007000", "3.01"),
        ("llama-70b", "no_key", "", "500000", "0.50")]
    assert gpumeter.columns("id amount", *line, "--events", "--name", "web") == [
        ("r2", "2.00"), ("r1", "1.01")]
    assert gpumeter.columns("id amount", *line, "--events") == [("r3", "0.50")]
    assert gpumeter.columns("id amount", "invoices", "breakdown", "DN-000001", "--events", "--name",
                            "web") == [("late", "4.00")]
    month = json.loads(gpumeter.run("events", "sum", *JANUARY, "--sku", "llama-70b", "--format",
                                    "json").stdout)
    assert [(row["api_key"], row["amount"]) for row in month["data"]] == [
        (None, "0.50"), ("web", "8.01")]
    assert (month["total"]["requests"], month["total"]["amount"]) == (4, "8.51")
