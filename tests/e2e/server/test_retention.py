"""What retention removes, what it must not, and what comes for a month that it has passed."""

import pytest

from product import NEVER_LATE
from senders import HOUR, Agent, Gateway, event

pytestmark = pytest.mark.engine

DAY = 24 * HOUR
BILLS = [("acme", "2026-01", "11.00"), ("bolt", "2026-01", "48.00"),
         ("acme", "2026-02", "5.00"), ("bolt", "2026-02", "24.00")]


@pytest.fixture
def site(blank):
    """January and February, with a job that crosses from one to the other."""
    blank.run("init", *NEVER_LATE)
    blank.prices("card_time,*,2", "memory,*,0.5", "input_tokens,*,1000")
    blank.agent = Agent(blank)
    blank.sent = list(blank.agent.batches("acme", "a", 0, 4 * HOUR))
    for batch in blank.sent:
        blank.agent.send(batch)
    blank.agent.sees("acme", "b", 40 * DAY, 40 * DAY + 2 * HOUR)
    blank.gateway = Gateway(blank, blank.agent.server)
    blank.gateway.send(event("e", time=0, input_tokens=1000))
    blank.jobs("j,bolt,H100,1,2026-01-31T00:00:00Z,2026-02-01T12:00:00Z")
    return blank


def settle(site, period):
    """The node's silences are findings."""
    site.close(period)
    for number, in site.columns("id", "findings", "list"):
        site.run("findings", "resolve", number, "--as", "dismissed", "--reason", "it was off")


def expire(site):
    done = site.run("expire", "--format", "csv")
    return done.stdout.splitlines()[1].split(",")[0], done.stderr


def test_by_default_all_evidence_stays(site):
    settle(site, "2026-01")
    settle(site, "2026-02")
    count = site.sql("SELECT count(*) FROM evidence")
    assert site.rows("expire")[0]["batches_removed"] == "0"
    assert site.sql("SELECT count(*) FROM evidence") == count
    assert site.sql("SELECT count(*) FROM usage_windows WHERE width_ms = 300000") == [(0,)]
    assert site.quantity("--to", "2026-01-05T10:05Z", meter="memory") == 300


def test_an_uninvoiced_month_and_an_open_finding_keep_theirs(site):
    site.run("settings", "set", "evidence_months", 1)
    settle(site, "2026-02")
    month, why = expire(site)
    assert month == "" and "2026-01 is kept" in why and "no invoice" in why
    settle(site, "2026-01")
    site.run("rules", "set", "any", "--measure", "card_hours", "--window", "day", "--threshold", 20,
             "--action", "review")
    site.run("reconcile", "--from", "2026-01-01")
    month, why = expire(site)
    assert month == "" and "is open" in why
    assert site.sql("SELECT count(*) FROM evidence WHERE kind = 1") == [(6,)]


@pytest.mark.parametrize("is_sealed", [False, True])
def test_a_rebuild_after_expiry_refunds_nothing(site, is_sealed):
    site.run("settings", "set", "evidence_months", 1)
    settle(site, "2026-01")
    breakdown = site.check_breakdown("INV-000001")
    if is_sealed:
        site.run("archive")
        assert site.rows("invoices", "breakdown", "INV-000001") == breakdown
    usage = site.rows("usage", "--window", "day")
    assert expire(site)[0] == "2026-01"
    assert site.sql("SELECT count(*) FROM evidence WHERE kind IN (1, 3)") == [
        (2 * (not is_sealed),)]
    assert len(list(site.key_folder.glob("segments/*"))) == is_sealed
    site.run("verify")
    site.run("rebuild")
    site.run("reconcile", "--from", "2026-01-01")
    settle(site, "2026-02")
    assert site.documents("tenant period total") == BILLS
    assert [row["quantity"] for row in site.rows("usage", "--window", "day")] == [
        row["quantity"] for row in usage]
    for command in "proof", "breakdown":
        assert "final" in site.run("invoices", command, "INV-000001", status=1).stderr
    assert site.run("invoices", "pdf", "INV-000001", "--output", site.folder / "first.pdf")


def test_a_void_month_keeps_its_evidence_and_a_final_one_cannot_be_voided(site):
    site.run("settings", "set", "evidence_months", 1)
    settle(site, "2026-01")
    site.run("invoices", "void", "INV-000001", "--reason", "wrong address")
    settle(site, "2026-02")
    month, why = expire(site)
    assert month == "" and "the void invoice of acme has no replacement" in why
    settle(site, "2026-01")
    assert expire(site)[0] >= "2026-02"
    documents = site.documents("number status total")
    refusal = site.run("invoices", "void", "INV-000002", "--reason", "too late", status=1)
    assert "cannot be voided and issued again, because 2026-01 is final" in refusal.stderr
    assert site.documents("number status total") == documents


def test_evidence_that_vanishes_cannot_pass_for_expired(site):
    site.run("settings", "set", "evidence_months", 1)
    settle(site, "2026-01")
    site.run("expire")
    site.sql("DELETE FROM evidence WHERE kind = 1")
    site.sql("DELETE FROM evidence_index WHERE kind = 1")
    assert "expire" in site.run("verify", status=3).stdout


def test_what_is_older_than_the_keys_is_kept_and_billed_only_by_a_decision(site):
    site.run("settings", "set", "duplicate_key_months", 1)
    settle(site, "2026-01")
    site.run("expire")
    assert site.sql("SELECT count(*) FROM event_keys") == [(0,)]
    site.gateway.send(event("late", time=60, input_tokens=3000))
    site.run("reconcile")
    assert len(site.documents()) == 2
    assert site.columns("code", "findings", "list") == [("review.set_aside",)]
    assert site.rows("overdue", "admit", "--reason", "the gateway's log")[0]["admitted"] == "1"
    site.run("reconcile")
    assert site.documents()[1] == ("debit_note", "3.00")


def test_a_repeat_of_an_expired_batch_is_not_billed_again(site):
    site.run("settings", "set", "evidence_months", 1)
    settle(site, "2026-01")
    site.run("expire")
    site.agent.send(site.sent[0])
    assert site.rows("overdue", "admit", "--reason", "try")[0] == dict(admitted="0", set_aside="1")
    site.run("reconcile")
    assert site.documents("tenant period total") == BILLS[:2]
